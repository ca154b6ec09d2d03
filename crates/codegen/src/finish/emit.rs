//! Encodes the steps and their pauses, and resolves the branches.
//!
//! Needs code with all its pauses. Leaves bytes that lack only the addresses of variables.

use amdgpu_isa::{AluWait, Counters, Form, Gpu, Inst, NULL, Op, Operand, Waitcnt};
use amdgpu_object::CodeFixup;
use cranelift_codegen::entity::EntityRef;

use super::code::{Code, Counts, Filler, Pause, Role, Step};
use super::indexed;
use super::islands::{Branch, Islands, STRETCH};
use super::{MachineCode, Mark, Settings};
use crate::Error;

/// The most wait states that one `s_nop` gives on every GPU.
const NOP_WAIT_STATES: u8 = 16;

#[derive(Default)]
pub(crate) struct Emitter {
    block_offsets: Vec<u32>,
    /// Until all blocks are placed, each target is a block's number.
    branches: Vec<Branch>,
    /// Where islands go, if any are needed.
    cuts: Vec<u32>,
}

impl Emitter {
    pub fn run(
        &mut self,
        gpu: Gpu,
        settings: Settings,
        code: &Code,
        output: &mut MachineCode,
    ) -> Result<(), Error> {
        output.bytes.clear();
        output.fixups.clear();
        self.branches.clear();
        self.cuts.clear();
        self.block_offsets.resize(code.blocks.len(), 0);

        let mut encoder = Encoder { gpu, output, program_counter: 0 };
        let mut next_cut = STRETCH;
        for &id in &code.order {
            self.block_offsets[id.index()] = encoder.offset();
            let mut steps = &code.steps[code.blocks[id].steps.clone()];
            while let Some(step) = steps.first() {
                if encoder.offset() >= next_cut {
                    self.cuts.push(encoder.offset());
                    next_cut = encoder.offset() + STRETCH;
                }
                let start = encoder.offset();
                if step.pause != Pause::default() {
                    encoder.pause(&step.pause)?;
                }
                if settings.keeps_marks && step.inst.mods.tag.is_set() && !step.is_marker() {
                    let (offset, op, tag) = (encoder.offset(), step.inst.op, step.inst.mods.tag);
                    encoder.output.marks.push(Mark { start, offset, op, tag });
                }
                if let Role::Branch(target) = step.role {
                    self.branches.push(Branch { at: encoder.offset(), target: target.as_u32() });
                }
                encoder.instruction(steps)?;
                steps = &steps[step.issue_width()..];
            }
        }
        self.resolve_branches(gpu, output)
    }

    fn resolve_branches(&mut self, gpu: Gpu, output: &mut MachineCode) -> Result<(), Error> {
        for branch in &mut self.branches {
            branch.target = self.block_offsets[branch.target as usize];
        }
        if self.branches.iter().all(|branch| branch.distance().is_some()) {
            return self.branches.iter().try_for_each(|branch| branch.patch(&mut output.bytes));
        }
        let mut jump = MachineCode::default();
        Encoder { gpu, output: &mut jump, program_counter: 0 }.control(Op::s_branch, 0)?;
        let islands = Islands::plan(&self.cuts, &self.branches);
        output.bytes = islands.build(&output.bytes, &self.branches, &jump.bytes)?;
        for mark in &mut output.marks {
            (mark.start, mark.offset) = (islands.moved(mark.start), islands.moved(mark.offset));
        }
        for fixup in &mut output.fixups {
            fixup.offset = islands.moved(fixup.offset);
            // It is the end of `s_getpc_b64`, even if an island comes next.
            fixup.anchor = islands.moved(fixup.anchor - 1) + 1;
        }
        Ok(())
    }
}

struct Encoder<'a> {
    gpu: Gpu,
    output: &'a mut MachineCode,
    /// The offset whose address the last `s_getpc_b64` returned.
    program_counter: u32,
}

impl Encoder<'_> {
    fn offset(&self) -> u32 {
        self.output.bytes.len() as u32
    }

    /// Encodes the instruction that `steps` start with.
    fn instruction(&mut self, steps: &[Step]) -> Result<(), Error> {
        let Step { inst, role, .. } = &steps[0];
        if steps[0].is_marker() {
            return Ok(());
        }
        if *role == Role::Indexed {
            return self.encode(&indexed::narrow(self.gpu, inst));
        }
        if inst.form == Form::Dual {
            let encoded = self.gpu.encode_dual(inst, &steps[1].inst, &mut self.output.bytes);
            return encoded.map_err(|error| unencodable(inst, error));
        }
        self.encode(inst)?;
        if inst.op == Op::s_getpc_b64 {
            self.program_counter = self.offset();
        }
        if let (&Role::AddDistance { variable, high }, Operand::Literal(addend)) =
            (role, inst.srcs[1])
        {
            let offset = self.offset() - 4;
            self.output.fixups.push(CodeFixup {
                offset,
                anchor: self.program_counter,
                variable: variable as usize,
                addend: (addend as i32).into(),
                high,
            });
        }
        Ok(())
    }

    fn pause(&mut self, pause: &Pause) -> Result<(), Error> {
        if self.gpu.features().counters == Counters::Split {
            self.split_counts(pause.counts)?;
        } else {
            self.combined_counts(pause.counts)?;
        }
        let mut wait_states = pause.wait_states;
        while wait_states != 0 {
            let given = wait_states.min(NOP_WAIT_STATES);
            self.control(Op::s_nop, i32::from(given) - 1)?;
            wait_states -= given;
        }
        if pause.alu_waits != 0 {
            self.control(Op::s_waitcnt_depctr, AluWait::NONE & !i32::from(pause.alu_waits))?;
        }
        match pause.filler {
            Some(Filler::Nop) => {
                self.encode(&Inst::new(Op::v_nop, &[], &[]).with_form(Form::Short))?
            }
            Some(Filler::Move(number)) => {
                let vgpr = [Operand::vgprs(number, 1)];
                self.encode(&Inst::new(Op::v_mov_b32, &vgpr, &vgpr).with_form(Form::Short))?;
            }
            None => {}
        }
        if pause.delay != 0 {
            self.control(Op::s_delay_alu, pause.delay.into())?;
        }
        Ok(())
    }

    fn combined_counts(&mut self, counts: Counts) -> Result<(), Error> {
        let combined = Waitcnt { vm: counts.loads, lgkm: counts.lds, ..Waitcnt::NONE };
        if combined != Waitcnt::NONE {
            self.control(Op::s_waitcnt, combined.pack(self.gpu))?;
        }
        if counts.stores != Counts::ANY {
            let wait = Inst::new(Op::s_waitcnt_vscnt, &[], &[Operand::sgprs(NULL, 1)]);
            self.encode(&wait.with_imm(counts.stores.into()))?;
        }
        Ok(())
    }

    fn split_counts(&mut self, counts: Counts) -> Result<(), Error> {
        let mut lds = counts.lds;
        for (count, alone, with_lds) in [
            (counts.loads, Op::s_wait_loadcnt, Op::s_wait_loadcnt_dscnt),
            (counts.stores, Op::s_wait_storecnt, Op::s_wait_storecnt_dscnt),
        ] {
            if count != Counts::ANY && lds != Counts::ANY {
                self.control(with_lds, Counters::pack_with_lds(count, lds))?;
                lds = Counts::ANY;
            } else {
                self.count(alone, count)?;
            }
        }
        self.count(Op::s_wait_dscnt, lds)?;
        self.count(Op::s_wait_kmcnt, counts.scalar)
    }

    fn count(&mut self, op: Op, count: u8) -> Result<(), Error> {
        if count == Counts::ANY { Ok(()) } else { self.control(op, count.into()) }
    }

    fn control(&mut self, op: Op, imm: i32) -> Result<(), Error> {
        self.encode(&Inst::new(op, &[], &[]).with_imm(imm))
    }

    fn encode(&mut self, inst: &Inst) -> Result<(), Error> {
        self.gpu.encode(inst, &mut self.output.bytes).map_err(|error| unencodable(inst, error))
    }
}

#[cold]
fn unencodable(inst: &Inst, error: impl std::fmt::Display) -> Error {
    let Inst { op, defs, srcs, .. } = inst;
    Error::internal(format!("cannot encode {} {defs:?}, {srcs:?}: {error}", op.name()))
}
