//! From the CLIF instruction that each machine instruction came from, to line tables and to the
//! sanitizer's sites.

use amdgpu_isa::{Flags, Op};
use amdgpu_object::{self as object, Row, Site, SiteScope};
use cranelift_codegen::ir::{Inst, InstructionData};

use crate::analysis::Subject;
use crate::analysis::bases::{Base, Bases};
use crate::finish::Mark;
use crate::ir::memory::{MemoryInst, fence};
use crate::lower::Addresses;
use crate::{BufferAccess, GpuOp, Order, Scope, SourceLines, VariableKind};

fn origin(mark: &Mark) -> Option<Inst> {
    mark.tag.number().map(Inst::from_u32)
}

/// Code that has no place of its own shares that of the code before it.
pub(super) fn rows(subject: Subject, lines: &SourceLines, marks: &[Mark]) -> Vec<Row> {
    let place = |location| Some(lines.place(location)?.0.clone());
    let first = place(subject.func.params.base_srcloc()).unwrap_or_default();
    let mut rows = vec![Row { offset: 0, place: first }];
    for mark in marks {
        let found = origin(mark).map(|inst| place(subject.func.srcloc(inst)));
        let Some(place) = found.unwrap_or(Some(Default::default())) else { continue };
        rows.pop_if(|last| last.offset == mark.start);
        if rows.last().is_none_or(|last| last.place != place) {
            rows.push(Row { offset: mark.start, place });
        }
    }
    rows
}

pub(super) fn sites(subject: Subject, addresses: &Addresses, marks: &[Mark]) -> Vec<Site> {
    let Subject { func, symbols, .. } = subject;
    let bases = Bases::new(subject);
    let site = |mark: &Mark| {
        let (inst, plain) = (origin(mark)?, Site { offset: mark.offset, ..Site::default() });
        if mark.op == Op::s_nop {
            return Some(Site { is_fence: true, ..ordered(plain, fence(func, symbols, inst)?) });
        }
        let memory = MemoryInst::of(func, symbols, inst)?;
        // Programs use volatile accesses as they would relaxed atomics.
        let is_volatile = matches!(
            symbols.op_of(func, inst),
            Some(GpuOp::VolatileLoad | GpuOp::VolatileStore)
                | Some(GpuOp::BufferLoad(BufferAccess::Volatile))
                | Some(GpuOp::BufferStore(BufferAccess::Volatile))
        );
        let atomic = match memory.atomic {
            // LLVM's buffer atomics state no scope, and have their reach from their cache bits.
            Some((order, Scope::Wave)) if memory.in_buffer.is_some() => {
                Some((order, Scope::Device))
            }
            atomic => atomic.or(is_volatile.then_some((Order::Relaxed, Scope::System))),
        };
        let site = Site {
            is_invariant: matches!(func.dfg.insts[inst],
                InstructionData::Load { flags, .. } if func.dfg.mem_flags[flags].readonly()),
            base: describe(subject, addresses, bases.of(memory.address)),
            ..atomic.map_or(plain, |atomic| ordered(plain, atomic))
        };
        mark.op.is(Flags::LOAD | Flags::STORE | Flags::ATOMIC).then_some(site)
    };
    marks.iter().filter_map(site).collect()
}

fn ordered(site: Site, (order, scope): (Order, Scope)) -> Site {
    let scope = match scope {
        Scope::Thread | Scope::Wave => SiteScope::Wave,
        Scope::Workgroup => SiteScope::Workgroup,
        Scope::Device | Scope::System => SiteScope::Device,
    };
    Site { scope: Some(scope), acquires: order.acquires(), releases: order.releases(), ..site }
}

fn describe(subject: Subject, addresses: &Addresses, base: Base) -> object::Base {
    let Subject { module, kernel, func, symbols, .. } = subject;
    let local =
        |start: u32, size: u32| object::Base::Local { start, end: start.saturating_add(size) };
    match base {
        // A callee's frame has no fixed place.
        Base::Slot(slot) if !symbols.needs.is_callee => {
            local(addresses.of_slot(slot), func.sized_stack_slots[slot].size)
        }
        Base::Variable(index) if let Some(start) = addresses.of_variable(index) => {
            let variable = &module.variables[index];
            let is_dynamic = variable.kind == VariableKind::DynamicLds;
            local(start, if is_dynamic { u32::MAX } else { variable.size as u32 })
        }
        Base::Argument(index) => {
            let crate::Argument { readonly, noalias, .. } = *kernel.argument(index);
            object::Base::Argument { index: index as u32, readonly, noalias }
        }
        _ => object::Base::Unknown,
    }
}
