//! The scalar ALU.

use amdgpu_isa::{EXEC, Inst, Operand, Regs};

use super::operand::{Output, Place, Source, scalar_of};
use super::{Context, Machine, Prepared, unknown};
use crate::alu::{Alu, SccRule};
use crate::error::Checked;
use crate::mnemonic::{Mnemonic, Type};
use crate::wave::{Mode, RegisterCounts, Wave};

pub(super) fn prepare(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Prepared> {
    if let Some(indexed) = name.strip("movrel") {
        return indexed_move(machine, inst, indexed);
    }
    let saves_exec = name.stem.strip_suffix("_saveexec");
    let mut operands = inst.srcs;
    let immediate = match name.source.is_signed() {
        true => Operand::Literal(inst.mods.imm as i16 as u32),
        false => Operand::Literal((inst.mods.imm as u16).into()),
    };
    match name.stem {
        "movk" => operands[0] = immediate,
        "cmovk" => (operands[0], operands[1]) = (immediate, inst.defs[0]),
        "addk" | "mulk" => (operands[0], operands[1]) = (inst.defs[0], immediate),
        stem if stem.starts_with("cmpk") => operands[1] = immediate,
        _ if saves_exec.is_some() => operands[1] = Operand::Scalar(Regs { first: EXEC, count: 2 }),
        _ => {}
    }
    let stem =
        if name.stem.starts_with("cmov") { "cselect" } else { saves_exec.unwrap_or(name.stem) };
    let (alu, scc_rule) = Alu::scalar(Mnemonic { stem, ..name }).ok_or_else(|| unknown(inst))?;
    let sources = operands.iter().zip(alu.sources).enumerate();
    let sources = sources.filter(|(_, (operand, _))| **operand != Operand::None);
    let sources = sources.map(|(index, (&operand, ty))| {
        let bit = |bits: u8| (bits >> index) & 1 != 0;
        Ok(Source::new(operand, ty)?.signs(bit(inst.mods.abs), bit(inst.mods.neg)))
    });
    let operation = Operation {
        sources: sources.collect::<Checked<_>>()?,
        output: Output::new(alu.result, inst.mods.omod, inst.mods.clamp)?,
        destination: scalar_of(inst.defs[0])?,
        saves_exec: saves_exec.is_some(),
        alu,
        scc_rule,
    };
    Ok(Prepared::new(machine.costs.scalar, move |context| operation.run(context)))
}

struct Operation {
    alu: Alu,
    sources: Vec<Source>,
    output: Output,
    destination: usize,
    scc_rule: SccRule,
    /// The result goes to EXEC, and the old EXEC to the destination.
    saves_exec: bool,
}

impl Operation {
    fn run(&self, Context { wave, lanes: [lanes, _], .. }: &mut Context) -> Checked {
        for (source, column) in self.sources.iter().zip(&mut lanes.sources) {
            source.fetch(wave, self.alu.denormals, &mut column[..1]);
        }
        lanes.count = 1;
        lanes.conditions = wave.scc.into();
        lanes.ieee_mode = wave.mode.has(Mode::IEEE);
        (self.alu.apply)(lanes);
        self.output.finish(wave.mode, self.alu.denormals, &mut lanes.results[..1])?;
        let result = lanes.results[0] & self.alu.result.mask();
        let wide = self.alu.result.bits == 64;
        if self.saves_exec {
            wave.set_scalar(self.destination, wide, lanes.sources[1][0]);
            wave.set_scalar(EXEC.into(), wide, result);
        } else {
            wave.set_scalar(self.destination, wide, result);
        }
        match self.scc_rule {
            SccRule::Unchanged => {}
            SccRule::NonZero => wave.scc = result != 0,
            SccRule::Flag => wave.scc = lanes.flags != 0,
        }
        Ok(())
    }
}

/// `s_movrels` and `s_movreld` add M0 to the number of their source or destination.
fn indexed_move(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Prepared> {
    let wide = name.source == Type::U64;
    let (source, destination) = (Place::of(inst.srcs[0], name.source)?, scalar_of(inst.defs[0])?);
    let indexes_source = name.stem == "s";
    let indexed = move |wave: &Wave, base: usize| -> Checked<usize> {
        let first = base + wave.m0() as usize;
        let end = first + 1 + usize::from(wide);
        wave.declared.must_hold(&RegisterCounts { sgprs: end, ..RegisterCounts::default() })?;
        wave.waits.must_be_ready(first..end)?;
        Ok(first)
    };
    Ok(Prepared::new(machine.costs.scalar, move |Context { wave, .. }| {
        let (source, destination) = match source {
            Place::Scalar(base) if indexes_source => {
                (Place::Scalar(indexed(wave, base)?), destination)
            }
            _ => (source, indexed(wave, destination)?),
        };
        wave.set_scalar(destination, wide, source.read(wave, wide, 0));
        Ok(())
    }))
}
