//! `alloca`: a stack slot where one will do, and else memory that is allocated as the code runs.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{
    InstBuilder, InstructionData, StackSlotData, StackSlotKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::address::{Address, Home};
use super::builtin::Builtins;
use super::memory::WIDEST_ACCESS;
use super::value::{Lowered, Scalar};
use crate::error::{Result, over_limit, unsupported};
use crate::syntax::{Cast, Instruction, LocalId, Opcode, Operand, Term};
use crate::types::{Type, space};

impl Lowering<'_, '_> {
    pub(super) fn alloca(
        &mut self,
        alloca: &Instruction,
        space: u32,
        count: Option<&Operand>,
    ) -> Result<Lowered> {
        if space != space::PRIVATE && space != space::FLAT {
            unsupported!(alloca.at, "an `alloca` must be in address space 5 or 0, not {space}");
        }
        let layout = self.layout(alloca.ty)?;
        let align = alloca.align.map_or(layout.align, u64::from);
        let bits = count.map(|count| self.integer_bits(count)).transpose()?;
        let size = match count.map_or(Term::Bits(1), |count| count.term) {
            Term::Bits(count) => Some(layout.size.saturating_mul(count)),
            _ => None,
        };
        let address = match (size, count.zip(bits)) {
            (Some(size), _) if !self.needs_new_memory_each_time(alloca) => {
                self.stack_slot(size, align)?
            }
            (_, count) => {
                let mut bytes = self.emit.constant(I32, self.stack_bytes(layout.size)?.into());
                if let Some((count, bits)) = count {
                    let count = self.value(count, self.types.lanes(count.ty).1)?;
                    let count = self.emit.convert(count, bits, 32, false);
                    bytes = self.emit.ins().imul(bytes, count);
                }
                let align = self.emit.constant(I32, align.min(1 << 31));
                Address::object(self.emit.gpu(GpuOp::StackAlloc, I64, &[bytes, align]), Home::Stack)
            }
        };
        let ty = self.types.intern(Type::Pointer(space));
        Ok(self.single(ty, Scalar::Address(address)))
    }

    /// In a loop, a slot serves only if no iteration can see the address from an earlier one.
    fn needs_new_memory_each_time(&mut self, alloca: &Instruction) -> bool {
        let cyclic = || self.graph.cyclic_blocks(self.syntax, self.function);
        if self.block == 0 || !self.cyclic.get_or_insert_with(cyclic)[self.block] {
            return false;
        }
        if self.kept_allocas.is_none() {
            self.kept_allocas = Some(self.find_kept_allocas());
        }
        self.kept_allocas.iter().any(|kept| alloca.result.is_some_and(|it| kept.contains(&it.0)))
    }

    /// Those whose address goes anywhere but to accesses, which always mean the latest allocation.
    fn find_kept_allocas(&self) -> FxHashSet<u32> {
        let (syntax, builtins): (_, &Builtins) = (self.syntax, &self.shared.builtins);
        let (mut roots, mut kept) = (FxHashMap::default(), FxHashSet::default());
        let blocks = &syntax.blocks[self.function.blocks.range()];
        let all = || self.graph.order.iter().flat_map(|&block| syntax.instructions(&blocks[block]));
        let root_of = |roots: &FxHashMap<u32, u32>, operand: &Operand| match operand.term {
            Term::Local(LocalId(local)) => roots.get(&local).copied(),
            _ => None,
        };
        let derives = |opcode| {
            matches!(opcode, Opcode::GetElementPtr | Opcode::Cast(Cast::Bits | Cast::AddressSpace))
        };
        for instruction in all() {
            let Some(LocalId(result)) = instruction.result else { continue };
            let root = match instruction.opcode {
                Opcode::Alloca(_) => Some(result),
                opcode if derives(opcode) => {
                    root_of(&roots, &syntax.operands(instruction.operands)[0])
                }
                _ => None,
            };
            roots.extend(root.map(|root| (result, root)));
        }
        for instruction in all() {
            let operands = syntax.operands(instruction.operands);
            let published = match instruction.opcode {
                Opcode::Store(_) => &operands[..1],
                Opcode::Load(_) | Opcode::ICmp(_) => &[],
                Opcode::Call if builtins.keeps_no_pointer(&operands[0]) => &[],
                opcode if derives(opcode) => &[],
                _ => operands,
            };
            kept.extend(published.iter().filter_map(|operand| root_of(&roots, operand)));
        }
        kept
    }

    fn stack_bytes(&self, size: u64) -> Result<u32> {
        let Ok(size) = i32::try_from(size) else {
            over_limit!(self.emit.at, "{size} bytes do not fit on the stack");
        };
        Ok(size as u32)
    }

    pub(super) fn stack_slot(&mut self, size: u64, align: u64) -> Result<Address> {
        let slot = StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            self.stack_bytes(size)?,
            align.ilog2() as u8,
        );
        let slot = self.emit.func.create_sized_stack_slot(slot);
        Ok(Address::object(self.emit.ins().stack_addr(I64, slot, 0), Home::Stack))
    }

    /// Older releases put a size before the pointer, and let it be less than the whole.
    pub(super) fn start_lifetime(&mut self, arguments: &[Operand]) -> Result<()> {
        let Some((pointer, size)) = arguments.split_last() else { return Ok(()) };
        if self.locals.contains(pointer) {
            return self.operand(pointer).map(drop);
        }
        let Address { base, offset, .. } = self.pointer(pointer)?;
        let func = &self.emit.func;
        let made_by = func.dfg.value_def(base).inst().map(|inst| func.dfg.insts[inst]);
        let Some(InstructionData::StackAddr { stack_slot, .. }) = made_by else { return Ok(()) };
        let bytes = func.sized_stack_slots[stack_slot].size.into();
        let is_whole =
            size.iter().all(|size| matches!(size.term, Term::Bits(size) if size >= bytes));
        if offset == 0 && is_whole && bytes > WIDEST_ACCESS {
            self.emit.gpu_effect(GpuOp::Discard, &[base]);
        }
        Ok(())
    }
}
