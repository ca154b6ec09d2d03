//! Gives a callee its prologue and epilogue, and a kernel the top of its stack.
//!
//! Needs an allocated function of a kernel that has a [convention](crate::ir::convention). A callee
//! puts back every register that it writes, so to its caller a call is one more instruction.
//!
//! Ordinary vector registers are saved for the active lanes, which are all that it writes of them.
//! Whole-wave registers are saved for every lane. SGPRs go through the lanes of the carrier.

use amdgpu_isa::{AluWait, Gpu, Inst, Op, Operand, Regs, VCC};

use crate::ir::convention::{Reserved, STACK_ALIGN};
use crate::ir::mir::allocated::{Block, Exit, Item, Kernel, constant, scratch_access};
use crate::ir::mir::{self, Pseudo};

pub(crate) fn run(gpu: Gpu, func: &mir::Function, kernel: &mut Kernel) {
    let Some(reserved) = func.reserved else { return };
    let frame_bytes = kernel.scratch_bytes.next_multiple_of(STACK_ALIGN);
    if !func.is_callee {
        kernel.scratch_bytes = frame_bytes;
        let start = Inst::new(Op::s_mov_b32, &[reserved.stack_top()], &[constant(frame_bytes)]);
        return kernel.prepend(vec![start]);
    }
    let saved = Saved::new(gpu, reserved, kernel);
    let align = func.stack_align.max(STACK_ALIGN);
    let saved_bytes = (4 * saved.dwords()).next_multiple_of(align);
    kernel.scratch_bytes = align - STACK_ALIGN + saved_bytes + frame_bytes;
    kernel.prepend(saved.prologue(align, saved_bytes, frame_bytes));

    let (epilogue, start) = (kernel.blocks.next_key(), kernel.items.len() as u32);
    kernel.items.extend(saved.epilogue(saved_bytes).into_iter().map(Item::Inst));
    kernel.items.push(Item::Pseudo {
        tag: Default::default(),
        pseudo: Pseudo::Return(reserved),
        def: Operand::None,
        imm: 0,
    });
    for block in kernel.blocks.values_mut().filter(|block| block.exit == Exit::End) {
        block.exit = Exit::Jump(epilogue);
    }
    let items = start..kernel.items.len() as u32;
    kernel.blocks.push(Block { items, exit: Exit::End, loop_depth: 0 });
}

/// The registers to save, in the order in which they lie below the frame.
struct Saved {
    gpu: Gpu,
    reserved: Reserved,
    /// In tuples that one access takes.
    per_lane: Vec<Operand>,
    whole_wave: Vec<Operand>,
    scalars: Vec<Operand>,
}

impl Saved {
    fn new(gpu: Gpu, reserved: Reserved, kernel: &Kernel) -> Self {
        let tuples = |first: u16, end: u16, file: fn(Regs) -> Operand| {
            let tuple =
                move |first: u16| Regs { first: first as u8, count: (end - first).min(4) as u8 };
            (first..end).step_by(4).map(move |first| file(tuple(first)))
        };
        let per_lane = tuples(reserved.vgprs(), kernel.first_whole_wave, Operand::Vector)
            .chain(tuples(0, kernel.agprs, Operand::Accumulator));
        let whole_wave =
            (kernel.first_whole_wave..kernel.vgprs).map(|it| Operand::vgprs(it as u8, 1));
        let special = [
            reserved.return_address(),
            reserved.temporary(gpu.mask_dwords()),
            reserved.stack_top(),
            reserved.frame_base(),
            Operand::sgprs(VCC, 2),
        ];
        let special = special.into_iter().flat_map(|operand| match operand {
            Operand::Scalar(regs) => regs.range(),
            _ => 0..0,
        });
        let scalars = special.chain(reserved.sgprs().into()..kernel.sgprs.into());
        Self {
            gpu,
            reserved,
            per_lane: per_lane.collect(),
            whole_wave: whole_wave.collect(),
            scalars: scalars.map(|register| Operand::sgprs(register as u8, 1)).collect(),
        }
    }

    fn carried(&self) -> std::slice::Chunks<'_, Operand> {
        self.scalars.chunks(self.gpu.wave_size() as usize)
    }

    fn dwords(&self) -> u32 {
        let vectors = self.per_lane.iter().chain(&self.whole_wave).copied().map(width);
        vectors.sum::<u32>() + self.carried().len() as u32
    }

    /// The stores or the loads of the ordinary registers, and those that need every lane.
    fn transfers(&self, is_load: bool) -> [Vec<Inst>; 2] {
        let (mut offset, carrier) = (0, self.reserved.carrier());
        let mut access = |data: &Operand| {
            offset += 4 * width(*data) as i32;
            scratch_access(
                *data,
                self.reserved.address(),
                offset - 4 * width(*data) as i32,
                is_load,
            )
        };
        let ordinary = self.per_lane.iter().map(&mut access).collect();
        let mut whole: Vec<_> = self.whole_wave.iter().map(&mut access).collect();
        for scalars in self.carried() {
            let lanes = scalars.iter().zip((0..).map(constant));
            if is_load {
                whole.push(access(&carrier));
                whole.extend(
                    lanes.map(|(&it, lane)| Inst::new(Op::v_readlane_b32, &[it], &[carrier, lane])),
                );
            } else {
                let write =
                    |(&it, lane)| Inst::new(Op::v_writelane_b32, &[carrier], &[it, lane, carrier]);
                whole.extend(lanes.map(write));
                whole.push(access(&carrier));
            }
        }
        [ordinary, whole]
    }

    fn move_mask(&self, to: Operand, from: Operand) -> Inst {
        let op = if self.gpu.mask_dwords() == 1 { Op::s_mov_b32 } else { Op::s_mov_b64 };
        Inst::new(op, &[to], &[from])
    }

    /// Runs `insts` in every lane, and then sets EXEC from the temporary.
    fn in_every_lane(&self, insts: Vec<Inst>) -> impl Iterator<Item = Inst> + use<> {
        let (exec, kept) = (self.gpu.exec(), self.reserved.temporary(self.gpu.mask_dwords()));
        let all = Operand::small_integer(-1).expect("it is an inline constant");
        [self.move_mask(exec, all)].into_iter().chain(insts).chain([self.move_mask(exec, kept)])
    }

    fn prologue(&self, align: u32, saved_bytes: u32, frame_bytes: u32) -> Vec<Inst> {
        let Self { gpu, reserved, .. } = *self;
        let (address, top, frame) =
            (reserved.address(), reserved.stack_top(), reserved.frame_base());
        let add = |to, from, bytes| Inst::new(Op::s_add_u32, &[to], &[from, constant(bytes)]);
        let mut insts = Vec::new();
        if gpu.hazards().sgpr_rewrite {
            // The call has just written the return address.
            let wait = AluWait::NONE & !(AluWait::ScalarSgpr as i32);
            insts.push(Inst::new(Op::s_waitcnt_depctr, &[], &[]).with_imm(wait));
        }
        insts.push(add(address, top, align - STACK_ALIGN));
        if align > STACK_ALIGN {
            insts.push(Inst::new(
                Op::s_and_b32,
                &[address],
                &[address, constant(align.wrapping_neg())],
            ));
        }
        let [ordinary, whole] = self.transfers(false);
        insts.extend(ordinary);
        insts.push(self.move_mask(reserved.temporary(gpu.mask_dwords()), gpu.exec()));
        insts.extend(self.in_every_lane(whole));
        insts.extend([add(frame, address, saved_bytes), add(top, frame, frame_bytes)]);
        insts
    }

    fn epilogue(&self, saved_bytes: u32) -> Vec<Inst> {
        let sources = [self.reserved.frame_base(), constant(saved_bytes)];
        let find = Inst::new(Op::s_sub_u32, &[self.reserved.address()], &sources);
        let [ordinary, whole] = self.transfers(true);
        [find].into_iter().chain(self.in_every_lane(whole)).chain(ordinary).collect()
    }
}

fn width(tuple: Operand) -> u32 {
    tuple.vector_range().map_or(0, |range| range.len() as u32)
}
