//! Makes one piece of code of a kernel and the functions that it calls, and adds up their needs.

use rustc_hash::FxHashMap;

use crate::link::CompiledKernel;

/// In a fixup, the module's functions are numbered after its variables.
pub(super) fn called_by(code: &CompiledKernel, variables: usize) -> impl Iterator<Item = usize> {
    code.code.fixups.iter().filter_map(move |fixup| fixup.variable.checked_sub(variables))
}

/// `callees` has each function's index, and comes before its callers unless they are on a cycle.
pub(super) fn join(
    mut kernel: CompiledKernel,
    callees: Vec<(usize, CompiledKernel)>,
    variables: usize,
) -> CompiledKernel {
    let mut depths = FxHashMap::<usize, u32>::default();
    let mut is_recursive = false;
    let mut depth_of = |function: &CompiledKernel, depths: &FxHashMap<usize, u32>| {
        let below = called_by(function, variables).map(|callee| depths.get(&callee).copied());
        let deepest = below.inspect(|depth| is_recursive |= depth.is_none()).max().flatten();
        function.scratch_bytes.saturating_add(deepest.unwrap_or(0))
    };
    for (index, callee) in &callees {
        depths.insert(*index, depth_of(callee, &depths));
    }
    kernel.scratch_bytes = depth_of(&kernel, &depths);
    kernel.has_dynamic_stack |= is_recursive;

    let mut starts = FxHashMap::default();
    for (index, mut callee) in callees {
        let start = kernel.code.bytes.len() as u32;
        starts.insert(index, start);
        for fixup in &mut callee.code.fixups {
            (fixup.offset, fixup.anchor) = (fixup.offset + start, fixup.anchor + start);
        }
        callee.lines.iter_mut().for_each(|row| row.offset += start);
        callee.sites.iter_mut().flatten().for_each(|site| site.offset += start);
        kernel.lines.extend(callee.lines);
        kernel.sites.iter_mut().zip(callee.sites).for_each(|(all, more)| all.extend(more));
        kernel.code.bytes.extend(callee.code.bytes);
        kernel.code.fixups.extend(callee.code.fixups);
        kernel.sgprs = kernel.sgprs.max(callee.sgprs);
        kernel.vgprs = kernel.vgprs.max(callee.vgprs);
        kernel.agprs = kernel.agprs.max(callee.agprs);
        kernel.spills = [0, 1].map(|bank| kernel.spills[bank] + callee.spills[bank]);
        kernel.has_dynamic_stack |= callee.has_dynamic_stack;
        kernel.needs.inputs.include(&callee.needs.inputs);
    }
    let code = &mut kernel.code;
    code.fixups.retain(|fixup| {
        let Some(callee) = fixup.variable.checked_sub(variables) else { return true };
        let distance = i64::from(starts[&callee]) - i64::from(fixup.anchor);
        let half = if fixup.high { distance >> 32 } else { distance } as u32;
        code.bytes[fixup.offset as usize..][..4].copy_from_slice(&half.to_le_bytes());
        false
    });
    kernel
}
