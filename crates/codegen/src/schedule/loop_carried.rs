//! Lets a value for a loop's next iteration take the register of the one that it replaces.
//!
//! If the new value is computed while the old one is still needed, the back edge needs a copy, and
//! so a block and a branch of its own. Computing it after the old one's last use avoids all three.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::packed_option::PackedOption;

use super::bundles::{Bundles, Class};
use super::pressure::Pressure;
use crate::ir::mir::{Exit, Function, Kind, LaneExit, VReg};

/// How many bundles a definition may move down. This keeps the pass linear.
const WINDOW: usize = 32;

/// For a value of a loop's next iteration, the one whose register it should take.
pub(super) type Replacements = SecondaryMap<VReg, PackedOption<VReg>>;

/// Rearranges `order`, which has moved bundles only within their regions, and fills `replaces`.
pub(super) fn run(
    function: &Function,
    bundles: &Bundles,
    pressure: &Pressure,
    order: &mut [u32],
    replaces: &mut Replacements,
) {
    replaces.clear();
    let scalar = function.blocks.iter().filter_map(|(id, block)| match block.exit {
        Exit::Jump { target, args } if target <= id => Some((args, function.blocks[target].params)),
        _ => None,
    });
    let vector = function.lane_blocks.iter().filter_map(|(id, block)| match block.exit {
        LaneExit::Jump { target, args } if target <= id => {
            Some((args, function.lane_blocks[target].params))
        }
        _ => None,
    });
    for (args, params) in scalar.chain(vector) {
        for (arg, param) in function.list(args).iter().zip(function.list(params)) {
            let (Some(new), Some(old)) = (arg.part(), param.part()) else { continue };
            // A tuple is only a name for its sources.
            let range = pressure.live_range(new.vreg);
            let definition =
                range.is_result.then(|| &function.insts[bundles.insts(range.start as usize).start]);
            let pieces = match definition {
                Some(inst) if inst.kind == Kind::Tuple => function.list(inst.srcs),
                _ => std::slice::from_ref(arg),
            };
            for piece in pieces.iter().filter_map(|piece| piece.part()) {
                replaces[piece.vreg] = old.vreg.into();
                postpone(bundles, pressure, order, piece.vreg, old.vreg);
            }
        }
    }
}

fn postpone(bundles: &Bundles, pressure: &Pressure, order: &mut [u32], new: VReg, old: VReg) {
    let (range, last_use) = (pressure.live_range(new), pressure.live_range(old).end);
    let definition = range.start;
    if !range.is_result
        || last_use <= definition
        || bundles.get(definition as usize).class != Class::Pure
    {
        return;
    }
    // A bundle that is not where it was has moved up for a load, and stays there.
    let near = definition as usize..order.len().min(definition as usize + WINDOW);
    let Some(from) = near.clone().find(|&place| order[place] == definition) else { return };
    let results = bundles.writes(definition as usize);
    let mut passable = (from + 1..near.end).take_while(|&place| {
        let reads = bundles.reads(order[place] as usize);
        !bundles.get(place).starts_region
            && !reads.iter().any(|register| results.contains(register))
    });
    if let Some(to) = passable.find(|&place| order[place] == last_use) {
        order[from..=to].rotate_left(1);
    }
}
