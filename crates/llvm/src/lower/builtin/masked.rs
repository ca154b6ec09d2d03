//! `llvm.masked.*`: vector accesses that leave out the elements whose mask is false.
//!
//! Neighbouring elements with the same mask share one branch and one access.

use cranelift_amdgpu::cranelift_codegen::ir::types::I32;
use cranelift_amdgpu::cranelift_codegen::ir::{BlockArg, InstBuilder, Value};
use smallvec::SmallVec;

use crate::error::{Result, bail, unsupported};
use crate::lower::Lowering;
use crate::lower::memory::Place;
use crate::lower::value::{Lowered, Scalar, container};
use crate::syntax::{Instruction, Operand};
use crate::types::{Type, TypeId, space};

#[derive(Clone, Copy, PartialEq)]
pub struct Masked {
    stores: bool,
    elements: Elements,
}

/// Where the elements lie in memory.
#[derive(Clone, Copy, PartialEq)]
enum Elements {
    Adjacent,
    /// Each at its own pointer.
    Scattered,
    /// Side by side, with no room for those that are left out.
    Packed,
}

impl Masked {
    /// By what follows `llvm.masked.`.
    pub fn named(name: &str) -> Option<Self> {
        let (stores, elements) = match name {
            "load" => (false, Elements::Adjacent),
            "store" => (true, Elements::Adjacent),
            "gather" => (false, Elements::Scattered),
            "scatter" => (true, Elements::Scattered),
            "expandload" => (false, Elements::Packed),
            "compressstore" => (true, Elements::Packed),
            _ => return None,
        };
        Some(Self { stores, elements })
    }
}

impl Lowering<'_, '_> {
    pub(super) fn masked_access(
        &mut self,
        Masked { stores, elements }: Masked,
        call: &Instruction,
        arguments: &[Operand],
    ) -> Result<Option<Lowered>> {
        // Until LLVM 22 the alignment was an argument.
        let (data, pointer, align, mask) = match (stores, arguments) {
            (false, [pointer, mask, data]) | (true, [data, pointer, mask]) => {
                (data, pointer, call.align.map_or(1, u64::from), mask)
            }
            (false, [pointer, align, mask, data]) | (true, [data, pointer, align, mask]) => {
                (data, pointer, 1 << self.immediate(align)?.max(1).trailing_zeros(), mask)
            }
            _ => bail!(call.at, "this intrinsic takes 3 or 4 arguments"),
        };
        let (data, element) = self.vector(data)?;
        let bits = self.lane_bits(element);
        if bits != container(bits).bits() {
            unsupported!(
                call.at,
                "masked accesses of `{}` are not supported",
                self.types.show(element)
            );
        }
        let (mask_type, bytes) = (self.types.shaped_like(data.ty, TypeId::I1), u64::from(bits / 8));
        self.expect_type(mask, mask_type)?;
        let one_pointer = self.types.lanes(pointer.ty).1;
        let pointer_type = match elements {
            Elements::Scattered => self.types.shaped_like(data.ty, one_pointer),
            Elements::Adjacent | Elements::Packed => one_pointer,
        };
        self.expect_type(pointer, pointer_type)?;
        let space = self.space(&Operand { ty: one_pointer, ..*pointer })?;
        let (mask, pointers) = (self.operand(mask)?, self.pointers(pointer)?);
        let place_of = |this: &mut Self, lane| Place {
            constant: space == space::CONSTANT,
            ..Place::new(this.address(pointers, lane, space), align)
        };

        let (mut parts, mut first) = (SmallVec::<[Lowered; 8]>::new(), 0);
        let mut next = place_of(self, 0);
        while first < data.len as usize {
            let most = if elements == Elements::Scattered { 1 } else { data.len as usize - first };
            let is_alike = |&lane: &usize| self.scalar(mask, lane) == self.scalar(mask, first);
            let count = (first..).take(most).take_while(is_alike).count();
            let ty = self.types.derive(|types| types.intern(Type::Vector(count as u32, element)));
            let part = data.part(ty, first, count);
            let place = if elements == Elements::Scattered { place_of(self, first) } else { next };
            let access = |this: &mut Self| match stores {
                true => {
                    this.write_value(place, part);
                    Ok(None)
                }
                false => this.read_value(place, ty).map(Some),
            };
            let loaded = match self.scalar(mask, first) {
                Scalar::Constant(0) => Some(part),
                Scalar::Constant(_) => access(self)?,
                _ => {
                    let condition = self.lane(mask, first);
                    self.only_if(condition, (!stores).then_some(part), access)?
                }
            };
            parts.extend(loaded);
            let size = count as u64 * bytes;
            next = if elements == Elements::Packed {
                let (condition, [step, none]) =
                    (self.lane(mask, first), [size, 0].map(|it| self.emit.constant(I32, it)));
                let step = self.emit.ins().select(condition, step, none);
                self.indexed(next, step, bytes)
            } else {
                self.further(next, size)
            };
            first += count;
            self.check_budget()?;
        }
        Ok((!stores).then(|| self.join(data.ty, &parts)))
    }

    /// What `body` gives if the condition holds. If not, it doesn't run.
    fn only_if(
        &mut self,
        condition: Value,
        otherwise: Option<Lowered>,
        body: impl FnOnce(&mut Self) -> Result<Option<Lowered>>,
    ) -> Result<Option<Lowered>> {
        let passing = |this: &mut Self, value: Option<Lowered>| {
            let mut pieces = SmallVec::<[BlockArg; 8]>::new();
            value
                .into_iter()
                .for_each(|it| this.split_into_pieces(it, |piece| pieces.push(piece.into())));
            pieces
        };
        let [then, join] = [(); 2].map(|()| self.emit.func.dfg.make_block());
        let skipped = passing(self, otherwise);
        self.emit.ins().brif(condition, then, &[], join, &skipped);
        self.emit.switch_to(then);
        let result = body(self)?;
        let result = passing(self, result);
        self.emit.ins().jump(join, &result);
        self.emit.switch_to(join);
        otherwise.map(|value| self.block_parameter(join, value.ty)).transpose()
    }
}
