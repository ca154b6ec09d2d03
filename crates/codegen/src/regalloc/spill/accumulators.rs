//! Moves values to the accumulation registers (AGPRs), where the VGPRs are too few.
//!
//! Matrix instructions, loads and stores can name AGPRs, and other instructions need a copy. The
//! dwords of an operand are all in one file, and so are a matrix instruction's C and result, and a
//! parameter and its arguments. So values move in *families*, and those that need the fewest copies
//! for the time that they live go first.

use std::cmp::Reverse;

use cranelift_codegen::entity::EntityRef;

use super::profile::{Profile, peak, raise};
use crate::analysis::sets::DisjointSets;
use crate::regalloc::program::{Action, Program, Role, Step, Storage, Value, span};
use crate::sort::SortCompactly;

/// One wave fits a SIMD however many AGPRs it has, so a family that needs no copies also moves to
/// leave this much room for placement.
const ROOM: i32 = 16;

/// Adds to `added` the copies that this takes.
pub(super) fn run(
    program: &mut Program,
    profile: &mut Profile,
    budget: u32,
    added: &mut Vec<(u32, Step)>,
) {
    let families = Families::of(program);
    let chosen = choose(program, &families, profile, budget);
    apply(program, &families, &chosen, added);
}

/// A family is named after its first value.
struct Families {
    of_value: Vec<usize>,
    /// For each dword that may be an AGPR, the family that decides whether it is.
    of_dword: Vec<Option<usize>>,
}

impl Families {
    fn of(program: &Program) -> Self {
        // Each operand is a member too, since it may have nothing but constants.
        let mut sets = DisjointSets::default();
        sets.reset(program.value_count());
        let mut operands = vec![None; program.dwords.len()];
        for dwords in &program.flexible {
            let operand = sets.add();
            operands[span(dwords)].fill(Some(operand));
            // A constant is set again in whichever file wants it.
            for &value in &program.dwords[span(dwords)] {
                if program.constant(value).is_none() {
                    sets.join(operand, value.as_u32());
                }
            }
        }
        for pair in program.constrained.windows(2).filter(|pair| pair[0].role == Role::TiedOrLate) {
            if let [Some(addend), Some(result)] =
                [pair[0], pair[1]].map(|operand| operands[operand.first as usize])
            {
                sets.join(addend, result);
            }
        }
        for (arg, param) in program.passed() {
            sets.join(arg.as_u32(), param.as_u32());
        }
        let mut find = |member| sets.find(member) as usize;
        let of_value: Vec<_> = (0..program.value_count() as u32).map(&mut find).collect();
        let of_dword = operands.iter().map(|operand| operand.map(&mut find));
        let has_value = |family: &usize| *family < of_value.len();
        Self { of_dword: of_dword.map(|family| family.filter(has_value)).collect(), of_value }
    }
}

/// How often a family's dwords are named, with each loop taken as eight iterations.
#[derive(Clone, Copy, Default)]
struct Traffic {
    direct: u64,
    copied: u64,
}

fn traffic(program: &Program, families: &Families) -> Vec<Traffic> {
    let mut traffic = vec![Traffic::default(); program.value_count()];
    for block in &program.blocks {
        let steps = program.steps[span(&block.steps)].iter();
        let insts = steps.filter(|step| matches!(step.action, Action::Inst | Action::Load));
        for dword in insts.flat_map(|step| step.uses.start as usize..step.defs.end as usize) {
            match families.of_dword[dword] {
                Some(family) => traffic[family].direct += block.weight(),
                None => {
                    let family = families.of_value[program.dwords[dword].index()];
                    traffic[family].copied += block.weight();
                }
            }
        }
    }
    traffic
}

/// For each family, whether it moves.
fn choose(program: &Program, families: &Families, profile: &mut Profile, budget: u32) -> Vec<bool> {
    let Profile { lives, excess } = profile;
    let traffic = traffic(program, families);
    // The others do better to stay in VGPRs between their spills.
    let gains = |family: usize| traffic[family].direct > traffic[family].copied;
    let lives =
        lives.iter().map(|(value, steps)| (families.of_value[value.index()], steps.clone()));
    let mut lives: Vec<_> = lives.filter(|(family, _)| gains(*family)).collect();
    lives.sort_compactly_by_key(|(family, steps)| (*family, steps.start, steps.end));

    let mut candidates: Vec<_> = lives.chunk_by(|first, second| first.0 == second.0).collect();
    candidates.sort_compactly_by_key(|lives| {
        let length: u64 = lives.iter().map(|(_, steps)| steps.len() as u64).sum();
        ((traffic[lives[0].0].copied << 16).div_ceil(length.max(1)), Reverse(length))
    });
    let mut chosen = vec![false; program.value_count()];
    let mut taken = vec![0; excess.len()];
    for lives in candidates {
        let family = lives[0].0;
        let tuples = || lives.chunk_by(PartialEq::eq).map(|same| (&same[0].1, same.len() as i32));
        let goal = if traffic[family].copied == 0 { -ROOM } else { 0 };
        if !tuples().any(|(steps, _)| peak(excess, steps) > goal) {
            continue;
        }
        tuples().for_each(|(steps, width)| raise(&mut taken, steps, width));
        chosen[family] = tuples().all(|(steps, _)| peak(&taken, steps) <= budget as i32);
        let relieved = if chosen[family] { &mut *excess } else { &mut taken };
        tuples().for_each(|(steps, width)| raise(relieved, steps, -width));
    }
    chosen
}

fn apply(
    program: &mut Program,
    families: &Families,
    chosen: &[bool],
    added: &mut Vec<(u32, Step)>,
) {
    let storage = |family: Option<usize>| match family {
        Some(family) if chosen[family] => Storage::Accumulator,
        _ => Storage::Register,
    };
    for (value, &family) in families.of_value.iter().enumerate() {
        program.set_storage(Value::new(value), storage(Some(family)));
    }
    for index in 0..program.steps.len() as u32 {
        let step = program.steps[index as usize].clone();
        if !matches!(step.action, Action::Inst | Action::Load) {
            continue;
        }
        for dword in step.uses.start as usize..step.defs.end as usize {
            let (value, wanted) = (program.dwords[dword], storage(families.of_dword[dword]));
            if program.storage(value) == wanted {
                continue;
            }
            let stand_in = program.add_value(wanted);
            program.dwords[dword] = stand_in;
            added.push(match program.constant(value) {
                _ if dword >= step.defs.start as usize => {
                    (index + 1, program.copy_step(value, stand_in))
                }
                Some(constant) => (index, program.set_step(stand_in, constant)),
                None => (index, program.copy_step(stand_in, value)),
            });
        }
    }
}
