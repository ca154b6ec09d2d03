//! The exchange between lanes that follows a transposing load.
//!
//! Each lane loads from its own address. Laid end to end, what a group of lanes loaded is a matrix
//! with a column for each lane, and each lane is left with its column.

use amdgpu_isa::Inst;

use super::operand::row_of;
use crate::error::{Checked, FaultKind};
use crate::mnemonic::low_bits;
use crate::wave::Wave;

#[derive(Clone, Copy)]
pub(super) struct Transposition {
    row: usize,
    dwords: usize,
    element_bits: usize,
    /// The lanes in a group.
    width: usize,
}

impl Transposition {
    pub fn of(inst: &Inst) -> Checked<Option<Self>> {
        let (dwords, element_bits, width) = match inst.op.name() {
            "ds_read_b64_tr_b4" => (2, 4, 16),
            "ds_read_b96_tr_b6" => (3, 6, 16),
            "ds_read_b64_tr_b8" => (2, 8, 16),
            "ds_read_b64_tr_b16" => (2, 16, 16),
            "global_load_tr_b64" => (2, 8, 8),
            "global_load_tr_b128" => (4, 16, 8),
            _ => return Ok(None),
        };
        Ok(Some(Self { row: row_of(inst.defs[0])?, dwords, element_bits, width }))
    }

    pub fn run(self, wave: &mut Wave) -> Checked {
        let Self { row, dwords, element_bits, width } = self;
        if wave.exec() == 0 {
            return Ok(());
        }
        if wave.exec() != wave.all_lanes() {
            let message = "a transposing load needs every lane to be active";
            return Err(FaultKind::IllegalInstruction.because(message));
        }
        let (rows, count) = (&mut wave.vectors[row..][..dwords], 32 * dwords / element_bits);
        let loaded: Vec<u128> = (0..wave.size)
            .map(|lane| rows.iter().rfold(0, |bits, row| bits << 32 | u128::from(row[lane])))
            .collect();
        for lane in 0..wave.size {
            let column = (0..count).rfold(0, |column, index| {
                let position = index * width + lane % width;
                let holder = loaded[lane - lane % width + position / count];
                let element = holder >> (position % count * element_bits);
                column << element_bits | element & u128::from(low_bits(element_bits as u32))
            });
            for (dword, row) in rows.iter_mut().enumerate() {
                row[lane] = (column >> (32 * dword)) as u32;
            }
        }
        Ok(())
    }
}
