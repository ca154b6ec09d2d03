//! Gives a kernel's LDS variables and stack slots their addresses.

use std::cmp::Reverse;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{GlobalValue, InstructionData, StackSlot};

use super::Source;
use crate::sort::SortCompactly;
use crate::{Error, VariableKind};

/// The widest LDS access. A variable that could be read so is aligned for it.
const WIDEST_ACCESS: u64 = 16;

#[derive(Default)]
pub(crate) struct Addresses {
    /// By the variables' indices in the module, in ascending order.
    lds: Vec<(usize, u32)>,
    /// Dynamic LDS starts here.
    pub lds_bytes: u32,
    stack: SecondaryMap<StackSlot, Option<u32>>,
    pub stack_bytes: u32,
    pub stack_align: u32,
}

impl Addresses {
    /// Only what the kernel uses takes room.
    pub(super) fn new(source: Source, symbols: &[GlobalValue]) -> Result<Self, Error> {
        let mut addresses = Self::default();
        addresses.lay_out_lds(source, symbols)?;
        if !source.func.sized_stack_slots.is_empty() {
            addresses.lay_out_stack(source)?;
        }
        Ok(addresses)
    }

    pub fn of_variable(&self, index: usize) -> Option<u32> {
        let position = self.lds.binary_search_by_key(&index, |&(index, _)| index).ok()?;
        Some(self.lds[position].1)
    }

    pub fn of_slot(&self, slot: StackSlot) -> u32 {
        self.stack[slot].expect("each slot whose address is taken has a place")
    }

    fn lay_out_lds(&mut self, source: Source, symbols: &[GlobalValue]) -> Result<(), Error> {
        let variables = source.module.variables();
        let used = symbols.iter().filter_map(|&symbol| source.symbols.symbol(symbol).variable());
        let used = used.chain(source.convention.iter().flat_map(|it| &it.variables).copied());
        self.lds
            .extend(used.filter(|&index| variables[index].kind.is_lds()).map(|index| (index, 0)));

        let is_dynamic = |index: usize| variables[index].kind == VariableKind::DynamicLds;
        let align = |index: usize| {
            let variable = &variables[index];
            let natural = 1 << variable.size.clamp(1, WIDEST_ACCESS).ilog2();
            u64::from(variable.align).max(natural)
        };
        // Dynamic variables all start where the static ones end, so the strictest goes first.
        self.lds
            .sort_compactly_by_key(|&(index, _)| (is_dynamic(index), Reverse(align(index)), index));
        self.lds.dedup();
        let mut end = 0u64;
        for (index, address) in &mut self.lds {
            end = end.next_multiple_of(align(*index));
            *address = end as u32;
            end += variables[*index].size.min(u32::MAX.into());
        }
        self.lds.sort_compactly();

        let limit = source.gpu.features().lds_bytes;
        self.lds_bytes =
            u32::try_from(end).ok().filter(|&bytes| bytes <= limit).ok_or_else(|| {
                let gpu = source.gpu.name();
                let message =
                    format!("the variables need {end} bytes of LDS, but {gpu} has {limit}");
                Error::over_limit(message).in_function(source.func)
            })?;
        Ok(())
    }

    fn lay_out_stack(&mut self, source: Source) -> Result<(), Error> {
        let func = source.func;
        let limit = source.gpu.features().max_scratch_bytes;
        let mut end = 0u64;
        for inst in func.layout.blocks().flat_map(|block| func.layout.block_insts(block)) {
            if let InstructionData::StackAddr { stack_slot, .. } = func.dfg.insts[inst]
                && self.stack[stack_slot].is_none()
            {
                let slot = &func.sized_stack_slots[stack_slot];
                // Cranelift aligns every slot to at least a word.
                let align = 1 << slot.align_shift.clamp(3, 31);
                self.stack_align = self.stack_align.max(align);
                let start = end.next_multiple_of(align.into());
                end = start + u64::from(slot.size);
                if end > limit.into() {
                    let message = format!(
                        "the stack slots need {end} bytes of scratch memory a lane, but the limit is {limit}"
                    );
                    return Err(Error::over_limit(message).at(func, inst));
                }
                self.stack[stack_slot] = Some(start as u32);
            }
        }
        self.stack_bytes = end.next_multiple_of(4) as u32;
        Ok(())
    }
}
