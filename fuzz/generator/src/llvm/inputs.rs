//! What every generated kernel is given: eight pointers into one block of memory, and four numbers.
//!
//! | Argument | Points at |
//! |---|---|
//! | `%outputs` | A row for each work-item, where it writes what is to be compared |
//! | `%first`, `%second` | A window for each work-item. Its two may overlap, or be the same. |
//! | `%begin`, `%end` | The same two places. They are never accessed. |
//! | `%counters` | Cells that all work-items update atomically, each with one operation |
//! | `%stash` | A row for each work-item's pointers, which differ from machine to machine |
//! | `%inputs` | A row for each work-item, which nothing writes. It ends where the memory does. |

use std::ops::Range;

use cranelift_codegen::ir::types::{F16, F32, F64, I16, I32, I64};

use crate::choices::Choices;
use crate::failure::{Failure, compare};
use crate::{Setup, edges};

pub const POINTERS: [&str; 8] =
    ["%outputs", "%first", "%second", "%begin", "%end", "%counters", "%stash", "%inputs"];
/// The widths and names of the other arguments. The first is a zero that the compiler can't know.
pub const NUMBERS: [(u32, &str); 4] = [(32, "%zero"), (32, "%word"), (64, "%long"), (16, "%short")];

pub const MAX_WORKGROUP_SIZE: u32 = 130;
pub const OUTPUT_ROW_BYTES: u32 = 1024;
pub const WINDOW_BYTES: u32 = 64;
pub const WINDOW_ROW_BYTES: u32 = 2 * WINDOW_BYTES;
pub const STASH_ROW_BYTES: u32 = 128;
/// The first half is random, for integers, and the second is zero, for floats.
pub const COUNTERS_BYTES: u32 = 1024;

/// A row of inputs has a sector of small `i32`s, and then one of edge values for each of these.
pub const SECTOR_TYPES: [cranelift_codegen::ir::Type; 7] = [I32, I32, I64, I16, F16, F32, F64];
pub const SECTOR_BYTES: u32 = 32;
pub const SMALL_INPUTS: Range<u32> = 0..16;
pub const INPUT_ROW_BYTES: u32 = (1 + SECTOR_TYPES.len() as u32) * SECTOR_BYTES;

/// How many bytes `%second` is past `%first`.
pub fn distance(setup: &Setup) -> u32 {
    [0, 16, 32, WINDOW_BYTES, WINDOW_BYTES][setup.input_seed as usize % 5]
}

pub struct Inputs {
    pub memory: Vec<u8>,
    /// As offsets in the memory.
    pub pointers: [u64; POINTERS.len()],
    pub numbers: [u64; NUMBERS.len()],
}

impl Inputs {
    pub fn new(setup: &Setup) -> Self {
        let mut rng = fastrand::Rng::with_seed(setup.input_seed.into());
        let mut random = |bytes: u32| {
            let mut buffer = vec![0; bytes as usize];
            rng.fill(&mut buffer);
            buffer
        };
        let (zeros, items) = (|bytes: u32| vec![0; bytes as usize], setup.work_items());
        let entropy = random((items + 1) * 4 * INPUT_ROW_BYTES);
        let mut choices = Choices::new(&entropy);
        let [word, long, short] = [I32, I64, I16].map(|ty| edges::value(&mut choices, ty) as u64);
        let rows = (0..items).flat_map(|_| input_row(&mut choices)).collect();

        let mut memory = Vec::new();
        let mut place = |contents: Vec<u8>| {
            let start = memory.len() as u64;
            memory.extend(contents);
            start
        };
        let outputs = place(zeros(items * OUTPUT_ROW_BYTES));
        let counters = place([random(COUNTERS_BYTES / 2), zeros(COUNTERS_BYTES / 2)].concat());
        let first = place(random(items * WINDOW_ROW_BYTES));
        let second = first + u64::from(distance(setup));
        let (stash, inputs) = (place(zeros(items * STASH_ROW_BYTES)), place(rows));
        let pointers = [outputs, first, second, first, second, counters, stash, inputs];
        Self { memory, pointers, numbers: [0, word, long, short] }
    }

    /// Compares everything but the stash.
    pub fn compare(&self, expected: &[u8], actual: &[u8]) -> Result<(), Failure> {
        let [outputs, first, _, _, _, counters, stash, inputs] =
            self.pointers.map(|at| at as usize);
        let regions = [
            ("outputs", Some(OUTPUT_ROW_BYTES), outputs..counters),
            ("counters", None, counters..first),
            ("first", Some(WINDOW_ROW_BYTES), first..stash),
            ("inputs", Some(INPUT_ROW_BYTES), inputs..self.memory.len()),
        ];
        regions.into_iter().try_for_each(|(name, row_bytes, bytes)| {
            compare(name, row_bytes, &expected[bytes.clone()], &actual[bytes])
        })
    }
}

fn input_row(choices: &mut Choices) -> Vec<u8> {
    let small = (0..SECTOR_BYTES / 4).map(|_| choices.below(SMALL_INPUTS.end));
    let mut row: Vec<u8> = small.flat_map(u32::to_le_bytes).collect();
    for ty in SECTOR_TYPES {
        for _ in 0..SECTOR_BYTES / ty.bytes() {
            row.extend(&edges::value(choices, ty).to_le_bytes()[..ty.bytes() as usize]);
        }
    }
    row
}
