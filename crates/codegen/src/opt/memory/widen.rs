//! Makes one access of the byte or 16-bit accesses that fill a dword, within a block.
//!
//! The machine IR then merges neighbouring dwords, so sixteen loads can become one. Loads meet at
//! the first of them, and stores at the last. Memory takes any alignment.

use cranelift_codegen::ir::{InstBuilder, MemFlagsData};

use crate::analysis::locations::{Location, Locations};
use crate::analysis::pointers::{Operation, Space};
use crate::ir::context::Context;
use crate::ir::edit::{Emit, Values, cursor_at, resolve_aliases};
use crate::ir::memory::PlainAccess;
use crate::sort::SortCompactly;

#[derive(Clone, Copy)]
struct Member {
    access: PlainAccess,
    location: Location,
    position: usize,
}

pub(crate) fn run(cx: &mut Context, locations: &mut Locations) -> bool {
    let mut members = Vec::new();
    for position in 0..locations.pointers.operations.len() {
        let operation = locations.pointers.operations[position];
        let is_narrow = |access: &PlainAccess| {
            access.ty.bytes() < 4 && !access.ty.is_vector() && access.is_simple(cx.func)
        };
        if let Some(access) = operation.plain_access(cx.func).filter(is_narrow)
            && locations.pointers.access(access.inst).space != Space::Flat
        {
            members.push(Member {
                access,
                location: locations.of(cx.subject(), &access),
                position,
            });
        }
    }
    let kind = |member: &Member| {
        let node = locations.pointers.operations[member.position].node;
        let PlainAccess { stored, ty, .. } = member.access;
        (node, member.location.base, stored.is_some(), ty.bytes(), ty.is_int())
    };
    members.sort_compactly_by_key(|member| (kind(member), member.location.offset));
    let groups: Vec<&[Member]> =
        members.chunk_by(|left, right| kind(left) == kind(right)).collect();
    let mut changed = false;
    for mut group in groups {
        let size = group[0].location.bytes;
        while let Some((dword, rest)) = group.split_at_checked(4 / size as usize) {
            let follows = |pair: &[Member]| {
                pair[1].location.offset - pair[0].location.offset == i64::from(size)
            };
            let is_merged = dword.windows(2).all(follows) && merge(cx, locations, dword);
            group = if is_merged { rest } else { &group[1..] };
            changed |= is_merged;
        }
    }
    if changed {
        resolve_aliases(cx.func);
    }
    changed
}

/// The members lie side by side, the lowest first.
fn merge(cx: &mut Context, locations: &mut Locations, members: &[Member]) -> bool {
    let first = *members.iter().min_by_key(|member| member.position).expect("there are members");
    let last = *members.iter().max_by_key(|member| member.position).expect("there are members");
    let stores = first.access.stored.is_some();
    let host = if stores { last } else { first };
    // A later load may be guarded by a trap.
    let blocks = |it: &Operation| it.changes | if stores || it.may_trap { it.observes } else { 0 };
    let may_move = |member: &Member| {
        let passed = if stores {
            member.position + 1..last.position
        } else {
            first.position..member.position
        };
        !locations.may_touch(cx.subject(), member.location, passed, blocks)
    };
    let distance = (host.location.offset - members[0].location.offset) as i32;
    let Some(offset) =
        host.access.offset.checked_sub(distance).filter(|_| members.iter().all(may_move))
    else {
        return false;
    };
    let ty = first.access.ty.by(members.len() as u32).expect("a dword is a vector of its parts");
    let mut flags = MemFlagsData::new();
    if members.iter().all(|member| member.access.flags.readonly()) {
        flags.set_readonly();
    }
    let (func, address) = (&mut *cx.func, host.access.address);
    let mut cursor = cursor_at(func, host.access.inst);
    let merged = if stores {
        let lanes: Values =
            members.iter().map(|member| member.access.contents(&mut cursor)).collect();
        let vector = cursor.vector(&lanes);
        let store = cursor.ins().store(flags, vector, address, offset);
        members.iter().for_each(|member| func.layout.remove_inst(member.access.inst));
        store
    } else {
        let vector = cursor.ins().load(ty, flags, address, offset);
        for (lane, member) in (0..).zip(members) {
            let bits = cursor_at(func, member.access.inst).ins().extractlane(vector, lane);
            member.access.finish_load(func, bits);
        }
        func.dfg.value_def(vector).unwrap_inst()
    };
    locations.pointers.replace(host.position, merged);
    true
}
