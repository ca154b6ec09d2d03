//! Computes cheap values again where they are used, rather than hold them.
//!
//! Constants need no decision, since the plan just drops them. This is for one integer operation on
//! one value and constants: typically the many addresses at fixed distances from one base.

use std::cmp::Reverse;

use amdgpu_isa::{self as isa, Form, Op};
use cranelift_codegen::entity::EntityRef;
use rustc_hash::FxHashMap;

use super::profile::{Profile, peak, raise};
use crate::ir::mir::{Bank, Effect, Function, Inst, Kind, Operand};
use crate::regalloc::program::{Action, Program, Step, Storage, Value, span};
use crate::sort::SortCompactly;

/// Uses within so many steps of each other share one computation.
const REUSE: u32 = 16;
/// The results need registers too, which the profile does not show.
const ROOM: i32 = 2;

#[derive(Clone, Copy)]
struct Recipe {
    base: Value,
    /// The step that defines the value, and its position in the function.
    step: u32,
    position: u32,
}

type Recipes = FxHashMap<Value, Recipe>;

/// Adds to `added` the steps that this takes.
pub(super) fn run(
    function: &Function,
    program: &mut Program,
    profile: &mut Profile,
    added: &mut Vec<(u32, Step)>,
) {
    let chosen = choose(program, &recipes(function, program), profile);
    if chosen.is_empty() {
        return;
    }
    for block in 0..program.blocks.len() {
        let steps = program.blocks[block].steps.clone();
        // What each value was last called in this block, and at which step.
        let mut recent = FxHashMap::default();
        for index in steps.clone() {
            for dword in span(&program.steps[index as usize].uses) {
                let value = program.dwords[dword];
                let Some(recipe) = chosen.get(&value) else { continue };
                let original = steps.contains(&recipe.step).then_some((value, recipe.step));
                let name = match recent.get(&value).copied().or(original) {
                    Some((name, step)) if index - step <= REUSE => name,
                    _ => {
                        let name = program.add_value(Storage::Register);
                        let step = program.rebuild_step(name, recipe.base, recipe.position);
                        added.push((index, step));
                        name
                    }
                };
                recent.insert(value, (name, index));
                program.dwords[dword] = name;
            }
        }
    }
}

fn recipes(function: &Function, program: &Program) -> Recipes {
    let recipe = |(step, index): (&Step, u32)| {
        let (&[base], &[value]) =
            (&program.dwords[span(&step.uses)], &program.dwords[span(&step.defs)])
        else {
            return None;
        };
        let is_cheap = step.action == Action::Inst
            && is_cheap(function, &function.insts[step.position as usize]);
        is_cheap.then_some((value, Recipe { base, step: index, position: step.position }))
    };
    program.steps.iter().zip(0..).filter_map(recipe).collect()
}

/// The result of a float operation may depend on a mode that changes.
fn is_cheap(function: &Function, inst: &Inst) -> bool {
    use Op::*;
    let is_plain = |source: &Operand| match source {
        Operand::Reg(part) => part.bank == Bank::Vector,
        Operand::Fixed(fixed) => {
            matches!(fixed, isa::Operand::Inline(_) | isa::Operand::Literal(_))
        }
        Operand::WholeWave(_) => false,
    };
    let Kind::Machine(op, Form::Full) = inst.kind else { return false };
    #[rustfmt::skip]
    let is_integer = matches!(
        op,
        v_add_nc_u32 | v_sub_nc_u32 | v_subrev_nc_u32 | v_and_b32 | v_or_b32 | v_xor_b32
            | v_lshlrev_b32 | v_lshrrev_b32 | v_ashrrev_i32 | v_bfe_u32 | v_bfe_i32 | v_mul_u32_u24
            | v_mad_u32_u24 | v_lshl_add_u32 | v_add_lshl_u32 | v_lshl_or_b32 | v_and_or_b32
    );
    is_integer && inst.effect == Effect::None && function.list(inst.srcs).iter().all(is_plain)
}

/// Takes the least used first, until the pressure fits.
fn choose(program: &Program, recipes: &Recipes, profile: &mut Profile) -> Recipes {
    let Profile { lives, excess } = profile;
    let mut lives_of = FxHashMap::<Value, Vec<_>>::default();
    lives_of
        .extend(recipes.iter().flat_map(|(&value, it)| [value, it.base]).map(|it| (it, vec![])));
    for (value, steps) in lives.iter().filter(|life| program.storage(life.0) == Storage::Register) {
        lives_of.entry(*value).and_modify(|lives| lives.push(steps.clone()));
    }
    // Where it would be long enough out of its register, and that register is wanted.
    let relieves = |value: &Value, excess: &[i32]| {
        let length: usize = lives_of[value].iter().map(|steps| steps.len()).sum();
        length > REUSE as usize && lives_of[value].iter().any(|steps| peak(excess, steps) > -ROOM)
    };
    let has_base = |value: &&Value| !lives_of[&recipes[value].base].is_empty();
    let mut costs: FxHashMap<Value, u64> = recipes
        .keys()
        .filter(has_base)
        .filter(|it| relieves(it, excess))
        .map(|&it| (it, 0))
        .collect();
    let mut dependents = FxHashMap::<Value, u32>::default();
    costs.keys().for_each(|value| *dependents.entry(recipes[value].base).or_default() += 1);
    for block in program.blocks.iter().filter(|_| !dependents.is_empty()) {
        let uses = program.steps[span(&block.steps)].iter().flat_map(|step| span(&step.uses));
        for dword in uses {
            costs.entry(program.dwords[dword]).and_modify(|cost| *cost += block.weight());
        }
    }

    let mut candidates: Vec<_> = costs.into_iter().collect();
    // A base stays as it is once something is rebuilt from it, so the derived come first.
    candidates.sort_compactly_by_key(|&(value, cost)| {
        (dependents.get(&value).is_some_and(|&count| count > 1), cost, Reverse(value))
    });
    let (mut chosen, mut is_base) = (Recipes::default(), vec![false; program.value_count()]);
    for (value, _) in candidates {
        let recipe = recipes[&value];
        let end = |value| lives_of[&value].last().map(|steps| steps.end);
        // The base lives on in its place, which gains nothing unless it does so anyway or is shared.
        let gains = dependents[&recipe.base] > 1 || end(recipe.base) >= end(value);
        let is_free = !is_base[value.index()] && !chosen.contains_key(&recipe.base);
        if gains && is_free && relieves(&value, excess) {
            let was_base = std::mem::replace(&mut is_base[recipe.base.index()], true);
            if was_base || end(recipe.base) >= end(value) {
                lives_of[&value].iter().for_each(|steps| raise(excess, steps, -1));
            }
            chosen.insert(value, recipe);
        }
    }
    chosen
}
