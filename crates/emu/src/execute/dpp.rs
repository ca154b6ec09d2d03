//! Data-parallel primitives: a source that each lane reads from another lane.

use amdgpu_isa::Dpp;

use crate::alu::Column;
use crate::error::{Checked, FaultKind};
use crate::wave::{MAX_LANES, lanes};

pub(super) struct Permutation {
    /// The lane that each lane reads, if it has one.
    pub origins: [Option<u8>; MAX_LANES],
    /// The lanes that the row and bank masks leave on.
    pub unmasked: u64,
    /// Whether a lane that is off can be read.
    pub reads_inactive: bool,
    /// Whether a lane with nothing to read reads 0. Otherwise it keeps its destination.
    pub zero_fills: bool,
}

impl Permutation {
    pub fn from_fn(origin: impl Fn(usize) -> usize) -> Self {
        let origins = std::array::from_fn(|lane| Some(origin(lane) as u8));
        Self { origins, unmasked: u64::MAX, reads_inactive: false, zero_fills: true }
    }

    /// A row is 16 lanes, and a bank is the same four lanes of each row.
    pub fn of(dpp: Dpp) -> Checked<Self> {
        let (mut origins, mut unmasked) = ([None; MAX_LANES], 0);
        for (lane, slot) in origins.iter_mut().enumerate() {
            *slot = origin(dpp.control.into(), lane)?.map(|origin| origin as u8);
            let is_on = (dpp.row_mask >> (lane / 16)) & (dpp.bank_mask >> (lane / 4 % 4)) & 1;
            unmasked |= u64::from(is_on) << lane;
        }
        Ok(Self {
            origins,
            unmasked,
            reads_inactive: dpp.fetch_inactive,
            zero_fills: dpp.bound_ctrl,
        })
    }

    /// Permutes `column`, and returns the lanes that are to be written.
    pub fn apply(&self, exec: u64, column: &mut Column) -> u64 {
        let before = *column;
        let readable = if self.reads_inactive { u64::MAX } else { exec };
        let mut enabled = exec & self.unmasked;
        for lane in lanes(enabled) {
            match self.origins[lane].filter(|origin| (readable >> origin) & 1 != 0) {
                Some(origin) => column[lane] = before[usize::from(origin)],
                None if self.zero_fills => column[lane] = 0,
                None => enabled &= !(1 << lane),
            }
        }
        enabled
    }
}

fn origin(control: usize, lane: usize) -> Checked<Option<usize>> {
    let (row, column, amount) = (lane & !15, lane & 15, control & 15);
    Ok(match control {
        // quad_perm
        0..=0xff => Some((lane & !3) | (control >> (lane % 4 * 2)) & 3),
        // row_shl, row_shr, row_ror
        0x101..=0x10f => (column + amount < 16).then_some(lane + amount),
        0x111..=0x11f => column.checked_sub(amount).map(|column| row + column),
        0x121..=0x12f => Some(row + (column + 16 - amount) % 16),
        // wave_shl, wave_rol, wave_shr, wave_ror
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        // row_mirror, row_half_mirror
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        // row_bcast:15, row_bcast:31
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        // row_share or row_newbcast, row_xmask
        0x150..=0x15f => Some(row + amount),
        0x160..=0x16f => Some(lane ^ amount),
        _ => {
            let message = format_args!("{control:#x} is no DPP control");
            return Err(FaultKind::IllegalInstruction.because(message));
        }
    })
}
