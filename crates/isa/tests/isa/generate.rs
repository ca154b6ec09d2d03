//! Random legal instructions.
//!
//! Knowing little of the rules, the generator changes one operand or modifier at a time and keeps
//! what `validate` accepts. So whatever `validate` wrongly accepts soon reaches LLVM's assembler.

use cranelift_amdgpu_isa::*;
use fastrand::Rng;

/// Every operation of a GPU, in each form that stands alone.
pub fn rows(gpu: Gpu) -> impl Iterator<Item = (Op, Form)> {
    let pairs = Op::ALL.iter().flat_map(|&op| Form::ALL.map(|form| (op, form)));
    pairs.filter(move |&(op, form)| {
        let repeats_short = form == Form::Full && op.is(Flags::SHORT_ONLY);
        form != Form::Dual && !repeats_short && gpu.has_form(op, form)
    })
}

/// The plainest instruction of a row, which must be legal, and then `count` variations.
pub fn variations(gpu: Gpu, op: Op, form: Form, count: usize, rng: &mut Rng) -> Vec<Inst> {
    let mut inst = plain(gpu, op, form);
    assert_eq!(gpu.validate(&inst), Ok(()), "{gpu}: {}", gpu.display(&inst));
    let mut all = vec![inst];
    for _ in 0..count {
        for _ in 0..40 {
            let changed = mutate(gpu, inst, rng);
            if gpu.validate(&changed).is_ok() {
                inst = changed;
            }
        }
        all.push(inst);
    }
    all
}

/// Legal dual-issue pairs, `count` for each two operations that can pair.
pub fn pairs(gpu: Gpu, count: usize, rng: &mut Rng) -> Vec<(Inst, Inst)> {
    let halves = || Op::ALL.iter().copied().filter(|&op| gpu.has_form(op, Form::Dual));
    let mut all = Vec::new();
    for first in halves().filter(|op| op.info().dual_opcode < Some(16)) {
        for second in halves() {
            let before = all.len();
            let mut half = |op| variations(gpu, op, Form::Short, 1, rng)[1].with_form(Form::Dual);
            let candidates = (0..2000).map(|_| {
                let (first, mut second) = (half(first), half(second));
                // Two literals would hardly ever be equal by chance.
                for src in &mut second.srcs {
                    if let (Operand::Literal(_), Some(literal)) = (*src, first.literal()) {
                        *src = Operand::Literal(literal);
                    }
                }
                (first, second)
            });
            all.extend(
                candidates.filter(|pair| gpu.validate_dual(&pair.0, &pair.1).is_ok()).take(count),
            );
            assert_eq!(all.len() - before, count, "{first:?} does not pair with {second:?}");
        }
    }
    all
}

fn plain(gpu: Gpu, op: Op, form: Form) -> Inst {
    let info = op.info();
    let mut inst = Inst::new(op, &[], &[]).with_form(form);
    let operand = |kind: &OperandType, first: u8| {
        let count = kind.value.dwords(gpu.wave_size());
        match kind.place {
            _ if kind.value == Value::Mask => gpu.vcc(),
            Place::Scalar if op.unit() == Unit::VectorAlu => Operand::ZERO,
            Place::Sgpr | Place::Scalar => Operand::sgprs(first, count),
            Place::Agpr => Operand::Accumulator(Regs { first, count }),
            Place::Literal => Operand::Literal(0x1234),
            Place::M0 => Operand::sgprs(M0, 1),
            Place::Absent => Operand::None,
            _ => Operand::vgprs(first, count),
        }
    };
    for (index, kind) in info.defs.iter().enumerate() {
        inst.defs[index] = operand(kind, 16 * index as u8);
    }
    for (index, kind) in info.srcs.iter().enumerate() {
        inst.srcs[index] = operand(kind, 32 + 16 * index as u8);
    }
    match info.format {
        Format::Global | Format::Scratch => inst.srcs[2] = Operand::None,
        Format::Valu if op.is(Flags::WRITES_EXEC) && !gpu.features().cmpx_has_result => {
            inst.defs[0] = Operand::None;
        }
        _ if op == Op::s_waitcnt_vscnt => inst.srcs[0] = Operand::sgprs(NULL, 1),
        _ if op == Op::s_barrier_signal => inst.srcs[0] = Operand::ZERO,
        _ => {}
    }
    tie(inst)
}

fn tie(mut inst: Inst) -> Inst {
    let tied =
        inst.srcs.iter_mut().zip(inst.op.info().srcs).filter(|(_, kind)| kind.place == Place::Tied);
    for ((src, _), def) in tied.zip(inst.defs) {
        *src = def;
    }
    if inst.op.info().returns_in_place() && inst.defs[0] != Operand::None {
        inst.defs[0] = inst.srcs[1];
    }
    inst
}

/// An instruction with one thing changed, legal or not.
pub fn mutate(gpu: Gpu, mut inst: Inst, rng: &mut Rng) -> Inst {
    let info = inst.op.info();
    let mods = &mut inst.mods;
    let mut width = |kind: Option<&OperandType>| match kind {
        Some(kind) if rng.u8(..8) != 0 => kind.value.dwords(gpu.wave_size()),
        _ => rng.u8(1..3),
    };
    let source = |index| info.source(index, mods.imm);
    let widths =
        [0, 1, 2, 3, 4].map(|index| (width(info.defs.get(index)), width(source(index).as_ref())));
    match rng.usize(..22) {
        index @ 0..2 => inst.defs[index] = operand(widths[index].0, rng),
        2..10 => {
            let index = rng.usize(..info.srcs.len().max(4));
            inst.srcs[index] = operand(widths[index].1, rng);
        }
        // Formats and the widths of factors change together.
        10 if info.takes_formats() => {
            mods.imm = immediate(rng) & !0x78;
            for (index, src) in inst.srcs[..2].iter_mut().enumerate() {
                let count = info.source(index, mods.imm).map_or(1, |kind| kind.value.dwords(64));
                *src = Operand::vgprs(2 * rng.u8(..100), count);
            }
        }
        10 => mods.imm = immediate(rng),
        11 => mods.neg ^= 1 << rng.u8(..4),
        12 => mods.abs ^= 1 << rng.u8(..4),
        13 => mods.op_sel ^= 1 << rng.u8(..4),
        14 => mods.op_sel_hi ^= 1 << rng.u8(..4),
        15 => mods.omod = rng.u8(..5),
        16 => mods.clamp ^= true,
        17 => mods.cache ^= 1 << rng.u8(..6),
        18 => {
            mods.dpp = Dpp {
                control: if rng.bool() { rng.u16(..0x180) } else { rng.u16(0x130..0x144) },
                row_mask: rng.u8(..17),
                bank_mask: rng.u8(..17),
                bound_ctrl: rng.bool(),
                fetch_inactive: rng.bool(),
            };
        }
        19 => match rng.usize(..5) {
            index @ 0..2 => mods.sdwa.srcs[index] = Part::ALL[rng.usize(..7)],
            2 => mods.sdwa.dst = Part::ALL[rng.usize(..7)],
            3 => mods.sdwa.unused = Unused::ALL[rng.usize(..3)],
            _ => mods.sdwa.sext = rng.u8(..4),
        },
        // Some operands can only change together.
        20 => (inst.srcs[0], inst.srcs[2]) = (operand(1, rng), operand(widths[2].1, rng)),
        _ => {
            for operand in inst.defs.iter_mut().chain(&mut inst.srcs[1..]) {
                *operand = match *operand {
                    Operand::Vector(regs) => Operand::Accumulator(regs),
                    Operand::Accumulator(regs) => Operand::Vector(regs),
                    other => other,
                };
            }
        }
    }
    tie(inst)
}

/// A number at or near a power of two, where ranges end.
fn immediate(rng: &mut Rng) -> i32 {
    let power = 1 << rng.u8(..25);
    let magnitude = if rng.bool() { power + rng.i32(-1..=1) } else { rng.i32(0..power) };
    if rng.u8(..3) == 0 { -magnitude } else { magnitude }
}

fn operand(count: u8, rng: &mut Rng) -> Operand {
    match rng.u8(..16) {
        0..5 => Operand::vgprs(rng.u8(..), count),
        5 => Operand::Accumulator(Regs { first: rng.u8(..), count }),
        6..9 => Operand::sgprs(rng.u8(..128), count),
        9 => Operand::sgprs([VCC, VCC + 1, M0, NULL, EXEC, FLAT_SCRATCH][rng.usize(..6)], count),
        10 => Operand::Inline(rng.u8(127..210)),
        11 => Operand::Inline(rng.u8(239..250)),
        12 => Operand::Literal(rng.u32(..)),
        13 => Operand::Literal(immediate(rng) as u32),
        14 => Operand::None,
        _ => [Operand::SharedBase, Operand::PrivateBase, Operand::Scc][rng.usize(..3)],
    }
}
