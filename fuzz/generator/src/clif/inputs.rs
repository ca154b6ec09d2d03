//! What every generated kernel is given, and the memory that it starts with.
//!
//! Its arguments are three pointers, a zero that the compiler can't know, some numbers, and the
//! third pointer again.

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::types::*;

use crate::choices::Choices;
use crate::clif::Case;
use crate::edges;

/// Each work-item has a row of inputs, with a cell of each of these types.
pub const INPUT_TYPES: &[Type] = &[
    I8, I8, I16, I16, I32, I32, I32, I64, I64, I128, F16, F16, F32, F32, F64, F64, I8X16, I16X8,
    I32X4, I64X2, F16X8, F32X4, F64X2,
];
/// The types of the arguments after the zero.
pub const NUMBER_TYPES: &[Type] = &[I8, I16, I32, I32, I64, F32, F64];
pub const ALIAS_ARGUMENT: usize = 4 + NUMBER_TYPES.len();
pub const CELL_BYTES: u32 = 16;
pub const INPUT_ROW_BYTES: u32 = INPUT_TYPES.len() as u32 * CELL_BYTES;
/// Each work-item has a row of outputs as well.
pub const OUTPUT_CELLS: u32 = 64;
pub const OUTPUT_ROW_BYTES: u32 = OUTPUT_CELLS * CELL_BYTES;

/// LDS, the shared buffer and the stack slot are divided into windows. A workgroup has one that is
/// common, and then one for each work-item.
pub const WINDOW_BYTES: u32 = 32;
pub const MAX_WORKGROUP_SIZE: u32 = 160;
pub const WORKGROUP_BYTES: u32 = (1 + MAX_WORKGROUP_SIZE) * WINDOW_BYTES;
/// In LDS each window has a twin this far on, in reach of only the stride-64 instructions.
pub const TWIN_DISTANCE: u32 = WORKGROUP_BYTES.next_multiple_of(64 * 8);
pub const LDS_BYTES: u32 = TWIN_DISTANCE + WORKGROUP_BYTES;

pub struct Inputs {
    /// The outputs, the inputs and the shared buffer, in the order of the arguments.
    pub buffers: [Vec<u8>; 3],
    pub lds: Vec<u8>,
    numbers: Vec<(Type, u128)>,
}

impl Inputs {
    pub fn new(case: &Case) -> Self {
        let mut rng = fastrand::Rng::with_seed(case.setup.input_seed.into());
        let mut random = |bytes: u32| {
            let mut buffer = vec![0; bytes as usize];
            rng.fill(&mut buffer);
            buffer
        };
        let work_items = case.setup.work_items();
        let entropy = random((work_items + 1) * INPUT_ROW_BYTES);
        let mut choices = Choices::new(&entropy);
        let mut numbers = vec![(I32, 0)];
        numbers.extend(NUMBER_TYPES.iter().map(|&ty| (ty, edges::value(&mut choices, ty))));
        let mut rows = Vec::new();
        for &ty in (0..work_items).flat_map(|_| INPUT_TYPES) {
            rows.extend(edges::value(&mut choices, ty).to_le_bytes());
        }
        let outputs = vec![0; (work_items * OUTPUT_ROW_BYTES) as usize];
        let lds = random(LDS_BYTES);
        // A tally of atomics' results follows the windows.
        let shared = random(case.setup.workgroups * WORKGROUP_BYTES + CELL_BYTES);
        Self { buffers: [outputs, rows, shared], lds, numbers }
    }

    /// For buffers at these addresses. A saved case may leave out the last.
    pub fn arguments(&self, case: &Case, addresses: [u64; 3]) -> Vec<(Type, u128)> {
        let pointers = addresses.map(|address| (I64, address.into()));
        let mut arguments = [&pointers, &self.numbers[..], &pointers[2..]].concat();
        arguments.truncate(case.module.kernels()[0].function().signature.params.len());
        arguments
    }
}
