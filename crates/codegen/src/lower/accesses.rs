//! Emits memory instructions, whose operands are arranged differently for each kind of memory.

use amdgpu_isa::{self as isa, Flags, Form, Format, Mods, NULL, Op};

use super::Lowering;
use super::builder::{Action, Recipe};
use super::known::Known;
use super::legalise::Operands;
use super::operands::{Sgpr, Src, Vgpr};
use super::rules::{self, Address};
use crate::ir::mir::selection::{AccessForms, TwoAddress};
use crate::ir::mir::{Bank, Effect, Kind, Operand};

impl Lowering<'_> {
    /// An LDS or vector memory instruction. Gives what it loads, if `returns`.
    pub(super) fn access(
        &mut self,
        op: Op,
        address: Address,
        data: [Src; 2],
        returns: bool,
        cache: i64,
    ) -> Src {
        let builder = &mut self.builder;
        let [first, second] = match builder.pool.constant(data[0]) {
            _ if !op.info().loads_to_lds() => data.map(|data| builder.in_bank(Bank::Vector, data)),
            // This goes to M0.
            Some(bits) => [Operand::Fixed(constant(bits)), Operand::NONE],
            None => [builder.in_bank(Bank::Scalar, data[0]), Operand::NONE],
        };
        let (vector, last, offset, cache) = match address {
            Address::Lds { vector, offset } => (vector, second, offset, 0),
            Address::Flat { vector, offset } => (vector, Operand::NONE, offset, cache),
            Address::Global { vector, scalar, offset }
            | Address::Scratch { vector, scalar, offset } => {
                (vector, builder.in_bank(Bank::Scalar, scalar.0), offset, cache)
            }
            Address::Buffer { vector, resource, offset, .. } => {
                (vector, builder.in_bank(Bank::Scalar, resource.0), offset, cache)
            }
        };
        let base = builder.in_bank(Bank::Vector, vector.0);
        if let (Format::Lds, Some(part)) = (op.info().format, base.part()) {
            builder.out.alignment[part.vreg] = builder.pool.known(vector.0).trailing_zeros() as u8;
        }
        let cache = if cache == 0 { 0 } else { builder.gpu.cache_bits(op, cache as u8) };
        let mods = Mods { imm: offset as i32, cache, ..Mods::default() };
        let mut srcs = Operands::from_slice(&[base, first, last]);
        if let Address::Buffer { scalar, .. } = address {
            srcs.push(match builder.pool.constant(scalar.0) {
                Some(0) if builder.gpu.features().null_register => {
                    Operand::Fixed(isa::Operand::sgprs(NULL, 1))
                }
                Some(0) => Operand::Fixed(isa::Operand::ZERO),
                _ => builder.in_bank(Bank::Scalar, scalar.0),
            });
        }

        if op.is(Flags::STORE | Flags::ATOMIC) && self.scalar_reach != 0 {
            let inst = self.inst.expect("an access is being lowered");
            self.overwrites_scalar_loads |=
                self.source.pointers.access(inst).reach.0 & self.scalar_reach != 0;
        }
        let builder = &mut self.builder;
        if !returns && op.info().format != Format::Lds {
            builder.push(Kind::Machine(op, Form::Full), self.effect, &[], &srcs, mods);
            return Src::ABSENT;
        }
        let [result, _] = builder.push_machine(op, self.effect, &srcs, mods);
        if let Some(first) = builder.pool.get_mut(result).first_mut() {
            first.known = extension_of(op);
        }
        result
    }

    pub(super) fn load_scalar(&mut self, op: Op, base: Src, index: Src, offset: i64) -> Src {
        let mut recipe = Recipe::new(Action::Machine(op), &[base, index]);
        recipe.mods.imm = offset as i32;
        match self.effect {
            Effect::Memory { reach } => {
                self.scalar_reach |= reach;
                self.builder.emit(&recipe, self.effect)[0]
            }
            _ => self.builder.build(recipe),
        }
    }
}

impl AccessForms for Lowering<'_> {
    fn is_narrow(&self, access: Op) -> bool {
        is_narrow(access)
    }

    fn wide(&mut self, format: Format, stores: bool, bytes: i64) -> Op {
        let (vector, scalar, offset) = (Vgpr(Src::ABSENT), Sgpr(Src::ABSENT), 0);
        let kind = match format {
            Format::Smem => return rules::constructor_scalar_load_op(self, bytes),
            Format::Lds => Address::Lds { vector, offset },
            Format::Flat => Address::Flat { vector, offset },
            Format::Scratch => Address::Scratch { vector, scalar, offset },
            Format::Buffer => Address::Buffer { vector, resource: scalar, scalar, offset },
            _ => Address::Global { vector, scalar, offset },
        };
        if stores {
            rules::constructor_store_op(self, &kind, bytes)
        } else {
            rules::constructor_load_op(self, &kind, bytes, false)
        }
    }

    fn two_address(&mut self, stores: bool, size: i64, low: i64, high: i64) -> Option<TwoAddress> {
        rules::constructor_two_address(self, stores, size, low, high)
    }
}

fn constant(bits: i64) -> isa::Operand {
    isa::Operand::constant(bits as u64, isa::Value::B32).expect("a literal is any dword")
}

/// What a narrow load puts in the rest of its dword.
fn extension_of(load: Op) -> Known {
    use Op::*;
    match load {
        ds_load_u8 | global_load_u8 | flat_load_u8 | scratch_load_u8 | buffer_load_u8 => {
            Known::at_most(0xff)
        }
        ds_load_u16 | global_load_u16 | flat_load_u16 | scratch_load_u16 | buffer_load_u16 => {
            Known::at_most(0xffff)
        }
        ds_load_i8 | global_load_i8 | flat_load_i8 | scratch_load_i8 | buffer_load_i8 => {
            Known::signed(8)
        }
        ds_load_i16 | global_load_i16 | flat_load_i16 | scratch_load_i16 | buffer_load_i16 => {
            Known::signed(16)
        }
        _ => Known::NOTHING,
    }
}

/// Whether a load or store moves less than a dword.
fn is_narrow(access: Op) -> bool {
    use Op::*;
    extension_of(access) != Known::NOTHING
        || matches!(access, ds_store_b8 | global_store_b8 | flat_store_b8 | scratch_store_b8)
        || matches!(access, ds_store_b16 | global_store_b16 | flat_store_b16 | scratch_store_b16)
        || matches!(access, ds_store_b16_d16_hi | global_store_d16_hi_b16)
        || matches!(access, flat_store_d16_hi_b16 | scratch_store_d16_hi_b16)
        || matches!(access, buffer_store_b8 | buffer_store_b16 | buffer_store_d16_hi_b16)
}
