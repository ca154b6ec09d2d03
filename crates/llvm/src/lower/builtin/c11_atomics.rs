//! OpenCL 2's atomics and fences, whose order and scope are arguments.

use cranelift_amdgpu::cranelift_codegen::ir::InstBuilder;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::{AtomicOp, GpuOp, Order, Scope};

use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::memory::Place;
use crate::lower::value::Lowered;
use crate::syntax::{Atomicity, Flags, Instruction, Operand, RmwOp, Term};
use crate::types::TypeId;

#[derive(Clone, Copy, PartialEq)]
pub enum AtomicFn {
    Init,
    Load,
    Store,
    Update(RmwOp),
    CompareExchange,
    TestAndSet,
    Clear,
    Fence,
    /// Of the workgroup, or else of the subgroup.
    Barrier(Scope),
}

/// The order that an argument names. One that is not a literal counts as the strongest.
fn order(argument: Option<&Operand>) -> Order {
    match argument.map(|it| it.term) {
        Some(Term::Bits(0)) => Order::Relaxed,
        Some(Term::Bits(2)) => Order::Acquire,
        Some(Term::Bits(3)) => Order::Release,
        Some(Term::Bits(4)) => Order::AcqRel,
        _ => Order::SeqCst,
    }
}

fn scope(argument: Option<&Operand>, default: Scope) -> Scope {
    match argument.map(|it| it.term) {
        None => default,
        Some(Term::Bits(0)) => Scope::Thread,
        Some(Term::Bits(1)) => Scope::Workgroup,
        Some(Term::Bits(2)) => Scope::Device,
        Some(Term::Bits(4)) => Scope::Wave,
        Some(_) => Scope::System,
    }
}

impl Lowering<'_, '_> {
    pub(super) fn atomic_function(
        &mut self,
        function: AtomicFn,
        call: &Instruction,
        arguments: &[Operand],
    ) -> Result<Option<Lowered>> {
        let (pointer, access) =
            (*self.argument_at(arguments, 0)?, Instruction { align: None, ..*call });
        let from = |first: usize| Atomicity {
            order: order(arguments.get(first)),
            scope: scope(arguments.get(first + 1), Scope::Device),
        };
        let flag = |bits| Operand { ty: TypeId::I32, at: call.at, term: Term::Bits(bits) };
        match function {
            AtomicFn::Load => return self.atomic_load(&access, from(1), &pointer).map(Some),
            AtomicFn::Update(op) => {
                return self
                    .c11_update(op, from(2), [pointer, *self.argument_at(arguments, 1)?])
                    .map(Some);
            }
            AtomicFn::TestAndSet => {
                let old =
                    self.c11_update(RmwOp::Native(AtomicOp::Xchg), from(1), [pointer, flag(1)])?;
                let old = self.lane(old, 0);
                let was_set = self.emit.compare_constant(IntCC::NotEqual, old, 0);
                return Ok(Some(self.unpack(TypeId::I1, was_set)));
            }
            AtomicFn::CompareExchange => return self.c11_compare_exchange(arguments).map(Some),
            AtomicFn::Init => self.store(&access, &[*self.argument_at(arguments, 1)?, pointer])?,
            AtomicFn::Store => {
                self.atomic_store(&access, from(2), &[*self.argument_at(arguments, 1)?, pointer])?
            }
            AtomicFn::Clear => self.atomic_store(&access, from(1), &[flag(0), pointer])?,
            AtomicFn::Fence if from(1).order == Order::Relaxed => {}
            AtomicFn::Fence => self.fence(from(1), Flags::empty())?,
            AtomicFn::Barrier(among) => {
                let barrier =
                    if among == Scope::Wave { GpuOp::WaveBarrier } else { GpuOp::BarrierUnfenced };
                let scope = scope(arguments.get(1), among);
                for op in [
                    GpuOp::Fence(Order::Release, scope),
                    barrier,
                    GpuOp::Fence(Order::Acquire, scope),
                ] {
                    self.emit.gpu_effect(op, &[]);
                }
            }
        }
        Ok(None)
    }

    /// Only at the scope of all devices may OpenCL's atomics be on the host's memory.
    fn c11_update(
        &mut self,
        op: RmwOp,
        atomicity: Atomicity,
        operands: [Operand; 2],
    ) -> Result<Lowered> {
        let flags =
            if atomicity.scope == Scope::System { Flags::empty() } else { Flags::COARSE_MEMORY };
        self.atomic_rmw(op, atomicity, flags, None, &operands)
    }

    fn c11_compare_exchange(&mut self, arguments: &[Operand]) -> Result<Lowered> {
        let replacement = self.operand(self.argument_at(arguments, 2)?)?;
        let align = self.layout(replacement.ty)?.align;
        let [object, expected] = [self.pointer(&arguments[0])?, self.pointer(&arguments[1])?];
        let (object, expected) = (Place::new(object, align), Place::new(expected, align));
        let order = match [3, 4].map(|index| order(arguments.get(index))) {
            [Order::Relaxed, failure] => failure,
            [Order::Release, Order::Acquire] => Order::AcqRel,
            [_, Order::SeqCst] => Order::SeqCst,
            [success, _] => success,
        };
        let atomicity = Atomicity { order, scope: scope(arguments.get(5), Scope::Device) };
        let values = [self.read_value(expected, replacement.ty)?, replacement];
        let outcome = self.compare_exchange_at(object, atomicity, None, values)?;
        let swapped = outcome.part(TypeId::I1, outcome.len as usize - 1, 1);
        let swapped_bit = self.lane(swapped, 0);
        let failed = self.emit.ins().bxor_imm_u(swapped_bit, 1);
        self.when(failed, [], |this| {
            this.write_value(expected, outcome.part(replacement.ty, 0, replacement.len as usize));
            []
        });
        Ok(swapped)
    }
}
