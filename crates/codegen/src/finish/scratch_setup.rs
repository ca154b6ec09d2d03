//! Tells a wave where its scratch memory is, on GPUs whose hardware doesn't.
//!
//! Needs an allocated kernel that was given [`inputs`], if it uses scratch memory. Leaves the
//! scratch base set before any other instruction.

use amdgpu_isa::{self as isa, Gpu, Inst, Op, Operand, ScratchSetup};
use amdgpu_object::{InputSgpr, SgprLayout};

use crate::ir::mir::allocated::Kernel;

const INPUTS: [InputSgpr; 2] = [InputSgpr::FlatScratchInit, InputSgpr::ScratchWaveOffset];

/// `s_setreg` operands for all 32 bits of the two halves of the scratch base.
const HARDWARE_REGISTERS: [i32; 2] = [31 << 11 | 20, 31 << 11 | 21];

/// The inputs that [`insert`] needs: none, where the hardware does its work.
pub(crate) fn inputs(gpu: Gpu) -> &'static [InputSgpr] {
    if gpu.features().scratch.setup == ScratchSetup::Architected { &[] } else { &INPUTS }
}

/// Goes before the first instruction, when the inputs' registers still hold them. They count as the
/// kernel's own from here on.
pub(crate) fn insert(gpu: Gpu, layout: &SgprLayout, kernel: &mut Kernel) {
    kernel.sgprs = kernel.sgprs.max(layout.count() as u16);
    let [Some(base), Some(wave_offset)] = INPUTS.map(|input| layout.get(input)) else { return };
    let register = |number: u32| Operand::sgprs(number as u8, 1);
    let halves = [register(base), register(base + 1)];
    let uses_setreg = gpu.features().scratch.setup == ScratchSetup::Setreg;
    let sum = if uses_setreg {
        halves
    } else {
        [0, 1].map(|half| Operand::sgprs(isa::FLAT_SCRATCH + half, 1))
    };

    let mut prologue = vec![
        Inst::new(Op::s_add_u32, &[sum[0]], &[halves[0], register(wave_offset)]),
        Inst::new(Op::s_addc_u32, &[sum[1]], &[halves[1], Operand::ZERO]),
    ];
    if uses_setreg {
        let write = |(half, target)| Inst::new(Op::s_setreg_b32, &[], &[half]).with_imm(target);
        prologue.extend(sum.into_iter().zip(HARDWARE_REGISTERS).map(write));
    }

    kernel.prepend(prologue);
}
