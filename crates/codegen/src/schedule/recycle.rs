//! Lets a value for a loop's next iteration take the register of the one that it replaces.
//!
//! If the new value is computed while the old one is still needed, the back edge needs a copy, and
//! so a block and a branch of its own. Computing it after the old one's last use avoids all three.

use super::pressure::Pressure;
use super::units::{Class, Units};
use crate::ir::mir::{Exit, Function, Kind, LaneExit, VReg};

/// How many units a definition may move down. This keeps the pass linear.
const WINDOW: usize = 32;

/// Rearranges `order`, which has moved units only within their regions.
pub(super) fn run(function: &Function, units: &Units, pressure: &Pressure, order: &mut [u32]) {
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
            let life = pressure.life(new.vreg);
            let definition =
                life.is_result.then(|| &function.insts[units.insts(life.start as usize).start]);
            let pieces = match definition {
                Some(inst) if inst.kind == Kind::Tuple => function.list(inst.srcs),
                _ => std::slice::from_ref(arg),
            };
            for piece in pieces.iter().filter_map(|piece| piece.part()) {
                postpone(units, pressure, order, piece.vreg, old.vreg);
            }
        }
    }
}

fn postpone(units: &Units, pressure: &Pressure, order: &mut [u32], new: VReg, old: VReg) {
    let (life, last_use) = (pressure.life(new), pressure.life(old).end);
    let definition = life.start;
    if !life.is_result
        || last_use <= definition
        || units.get(definition as usize).class != Class::Pure
    {
        return;
    }
    // A unit that is not where it was has moved up for a load, and stays there.
    let near = definition as usize..order.len().min(definition as usize + WINDOW);
    let Some(from) = near.clone().find(|&place| order[place] == definition) else { return };
    let results = units.writes(definition as usize);
    let mut passable = (from + 1..near.end).take_while(|&place| {
        let reads = units.reads(order[place] as usize);
        !units.get(place).starts_region && !reads.iter().any(|register| results.contains(register))
    });
    if let Some(to) = passable.find(|&place| order[place] == last_use) {
        order[from..=to].rotate_left(1);
    }
}
