//! Global variables: their addresses, and the bytes that they start with.

use cranelift_amdgpu as back_end;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{
    self, ExternalName, GlobalValueData, InstBuilder, Value,
};

use super::address::{Address, Home};
use super::call::{helper_name, refuse_kernel};
use super::emit::{Emitter, Shared};
use super::value::{Lowered, Scalar};
use super::{Lowering, Needed};
use crate::error::{Position, Result, bail, over_limit, unsupported};
use crate::lexer::{plain_name, unescape};
use crate::limits;
use crate::syntax::{Cast, Global, GlobalId, GlobalKind, Opcode, Operand, Syntax, Term, Variable};
use crate::types::{Type, TypeId, Types, space};

/// Dynamic LDS that needs no alignment starts exactly where the static LDS ends.
const END_OF_STATIC_LDS: &str = "llvm.amdgcn.groupstaticsize";

pub fn end_of_static_lds() -> back_end::Variable {
    back_end::Variable::dynamic_lds(END_OF_STATIC_LDS).with_align(1)
}

/// Whether the host can look the variable up, so that it must exist even if no kernel uses it.
pub fn host_sees(variable: &Variable) -> bool {
    variable.exported && variable.initializer.is_some() && variable.space != space::LDS
}

/// A runtime runs these lists through kernels that LLVM adds, and nothing here would.
pub fn refuse_constructors(syntax: &Syntax<'_>, types: &Types<'_>) -> Result<()> {
    for Global { name, at, kind } in &syntax.globals {
        if let GlobalKind::Variable(list) = kind
            && matches!(*name, "llvm.global_ctors" | "llvm.global_dtors")
            && matches!(types.get(list.ty), Type::Array(1.., _))
            && matches!(list.initializer, Some(Operand { term: Term::Members(_), .. }))
        {
            unsupported!(*at, "`@{name}` is not supported: call its functions from a kernel");
        }
    }
    Ok(())
}

/// The global that a constant pointer points into, and how many bytes in.
pub fn resolve(
    syntax: &Syntax<'_>,
    types: &Types<'_>,
    pointer: &Operand,
) -> Option<(GlobalId, i64)> {
    let (mut pointer, mut offset) = (pointer, 0_i64);
    // The bound stops aliases that form a circle.
    for _ in 0..limits::NESTING {
        pointer = match pointer.term {
            Term::Global(global) => match &syntax[global].kind {
                GlobalKind::Alias(target) => target,
                _ => return Some((global, offset)),
            },
            Term::Expression(index) => {
                let expression = &syntax.expressions[index as usize];
                let operands = syntax.operands(expression.operands);
                match expression.opcode {
                    Opcode::Cast(
                        Cast::Bits | Cast::AddressSpace | Cast::PtrToInt | Cast::IntToPtr,
                    ) => {}
                    Opcode::GetElementPtr => {
                        offset = offset.wrapping_add(constant_offset(
                            types,
                            expression.ty,
                            &operands[1..],
                        )?);
                    }
                    _ => return None,
                }
                // An address that passes through fewer bits is no longer that address.
                operands.first().filter(|inner| types.scalar_bits(inner.ty) == Some(64))?
            }
            _ => return None,
        };
    }
    None
}

fn constant_offset(types: &Types<'_>, mut ty: TypeId, indices: &[Operand]) -> Option<i64> {
    let mut offset = 0_i64;
    for (position, index) in indices.iter().enumerate() {
        let Term::Bits(bits) = index.term else { return None };
        let spare = 64 - types.scalar_bits(index.ty)?;
        let number = ((bits << spare) as i64) >> spare;
        match types.get(ty) {
            _ if position == 0 => {}
            Type::Array(_, element) | Type::Vector(_, element) => ty = element,
            _ => {
                let member = types.member(ty, bits)?;
                (ty, offset) = (member.ty, offset.wrapping_add(member.offset as i64));
                continue;
            }
        }
        offset = offset.wrapping_add(number.wrapping_mul(types.layout(ty)?.size as i64));
    }
    Some(offset)
}

fn as_variable<'a>(global: &'a Global<'_>, at: Position) -> Result<&'a Variable> {
    match &global.kind {
        GlobalKind::Variable(variable) => Ok(variable),
        GlobalKind::Refused(error) => Err(error.clone()),
        _ => unsupported!(at, "`@{}` has no body, and so no address", global.name),
    }
}

impl Emitter {
    pub fn symbol(&mut self, name: &str, ty: ir::Type) -> Value {
        let name = ExternalName::testcase(name);
        let symbol =
            GlobalValueData::Symbol { name, offset: 0.into(), colocated: false, tls: false };
        let symbol = self.func.create_global_value(symbol);
        self.ins().symbol_value(ty, symbol)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn global_address(
        &mut self,
        global: GlobalId,
        operand: &Operand,
    ) -> Result<Lowered> {
        let (global, offset) = resolve(self.syntax, self.types, operand).unwrap_or((global, 0));
        if let GlobalKind::Function(index) = self.syntax[global].kind {
            let function =
                self.function_pointer(&self.syntax.functions[index as usize], operand)?;
            let pointer = self.emit.add_constant(function, offset);
            return Ok(self.unpack(operand.ty, pointer));
        }
        let variable = as_variable(&self.syntax[global], operand.at)?;
        let name = self.syntax[global].name;
        if self.space(operand)? != variable.space {
            bail!(operand.at, "`@{name}` is in address space {}", variable.space);
        }
        self.shared.needed.add(global);
        let (ty, home) =
            if variable.space == space::LDS { (I32, Home::Lds) } else { (I64, Home::Global) };
        let base =
            self.emit.shared(Shared::Variable(global), |emit| emit.symbol(&plain_name(name), ty));
        let address = self.displace(Address::object(base, home), offset as u64);
        Ok(self.single(operand.ty, Scalar::Address(address)))
    }

    pub(super) fn static_lds_size(&mut self) -> Value {
        self.shared.needed.end_of_static_lds = true;
        self.emit.symbol(END_OF_STATIC_LDS, I32)
    }
}

/// Translates a variable. `total_bytes` counts those of all the variables so far.
pub fn define(
    syntax: &Syntax<'_>,
    types: &Types<'_>,
    global: GlobalId,
    needed: &mut Needed,
    total_bytes: &mut u64,
) -> Result<back_end::Variable> {
    let (at, name) = (syntax[global].at, plain_name(syntax[global].name));
    let variable = as_variable(&syntax[global], at)?;
    let layout = types.sized(variable.ty, at)?;
    *total_bytes = total_bytes.saturating_add(layout.size);
    if *total_bytes > limits::VARIABLE_BYTES {
        over_limit!(
            at,
            "with `@{name}`, the variables pass the limit of {} bytes",
            limits::VARIABLE_BYTES
        );
    }
    // Like LLVM, align a variable for the widest access that fits in it.
    let useful_align = layout.size.next_power_of_two().min(16) as u32;
    // Unless it is asked for, a long vector's alignment stops at what the loader gives.
    let align = variable.align.unwrap_or(layout.align.min(256) as u32).max(useful_align);

    let defined = match (variable.space, variable.initializer) {
        (space::LDS, _) if layout.size == 0 => back_end::Variable::dynamic_lds(name),
        (space::LDS, None | Some(Operand { term: Term::Undefined, .. })) => {
            back_end::Variable::lds(name, layout.size)
        }
        (space::LDS, Some(initializer)) => {
            unsupported!(
                initializer.at,
                "LDS can't be initialised: give `@{name}` the value `poison`"
            )
        }
        (space::FLAT | space::GLOBAL | space::CONSTANT, Some(initializer)) => {
            let mut image = Image { syntax, types, bytes: Vec::new(), pointers: Vec::new() };
            image.write(&initializer, 0)?;
            let mut defined = if variable.constant {
                back_end::Variable::constant(name, image.bytes).with_size(layout.size)
            } else {
                back_end::Variable::global(name, layout.size).with_bytes(image.bytes)
            };
            for (offset, target, addend) in image.pointers {
                let name = match syntax[target].kind {
                    GlobalKind::Function(index) => {
                        refuse_kernel(syntax, &syntax.functions[index as usize], at)?;
                        helper_name(syntax, target)
                    }
                    _ => plain_name(syntax[target].name),
                };
                needed.add(target);
                defined = defined.with_pointer(offset, name, addend);
            }
            defined
        }
        (space::FLAT | space::GLOBAL | space::CONSTANT, None) => {
            unsupported!(
                at,
                "`@{name}` is external, and there is no linker to find it: give it a value"
            )
        }
        (space, _) => unsupported!(at, "variables in address space {space} are not supported"),
    };
    Ok(defined.with_align(align))
}

/// The first bytes of a variable, up to its last one that may not be zero.
struct Image<'a, 'text> {
    syntax: &'a Syntax<'text>,
    types: &'a Types<'text>,
    bytes: Vec<u8>,
    /// Where the loader puts which variable's address, plus what.
    pointers: Vec<(u64, GlobalId, i64)>,
}

impl Image<'_, '_> {
    /// Sets bits, counted from the variable's start because vectors of odd widths are bit-packed.
    fn set_bits(&mut self, first_bit: u64, mut value: u128) {
        let (mut index, mut shift) = ((first_bit / 8) as usize, first_bit % 8);
        while value != 0 {
            if self.bytes.len() <= index {
                self.bytes.resize(index + 1, 0);
            }
            self.bytes[index] |= (value as u8) << shift;
            (value, index, shift) = (value >> (8 - shift), index + 1, 0);
        }
    }

    fn write(&mut self, constant: &Operand, first_bit: u64) -> Result<()> {
        let (syntax, types) = (self.syntax, self.types);
        let (lanes, lane) = types.lanes(constant.ty);
        let lane_bits = u64::from(types.scalar_bits(lane).unwrap_or(0));
        match constant.term {
            Term::Assembly { .. } => return Err(self.types.wrong_constant(constant)),
            Term::Zero | Term::Undefined => {}
            Term::Bits(bits) => self.set_bits(first_bit, bits.into()),
            Term::Wide(index) => self.set_bits(first_bit, syntax.wide_integers[index as usize]),
            Term::Limbs(span) => {
                let mut limbs = (0..).zip(syntax.operands(span));
                limbs.try_for_each(|(index, limb)| self.write(limb, first_bit + 32 * index))?;
            }
            Term::String(index) => {
                let text = unescape(syntax.strings[index as usize]);
                if types.get(constant.ty) != Type::Array(text.len() as u64, TypeId::I8) {
                    return Err(types.wrong_constant(constant));
                }
                for (index, &byte) in text.iter().enumerate() {
                    self.set_bits(first_bit + 8 * index as u64, byte.into());
                }
            }
            Term::Splat(index) => {
                let value = &syntax.operands[index as usize];
                if value.ty != lane || lane == constant.ty {
                    return Err(types.wrong_constant(constant));
                }
                (0..lanes as u64)
                    .try_for_each(|index| self.write(value, first_bit + index * lane_bits))?;
            }
            Term::Members(span) => {
                types.check_members(constant, syntax.operands(span))?;
                for (index, member) in (0..).zip(syntax.operands(span)) {
                    let field = types.member(constant.ty, index);
                    self.write(
                        member,
                        first_bit + field.map_or(index * lane_bits, |field| 8 * field.offset),
                    )?;
                }
            }
            Term::Global(_) | Term::Expression(_) | Term::Local(_) => {
                let target = resolve(syntax, types, constant)
                    .filter(|_| lane == constant.ty && lane_bits == 64);
                let Some((target, addend)) = target else {
                    unsupported!(
                        constant.at,
                        "an initialiser may hold only literals and addresses in device memory"
                    );
                };
                self.pointers.push((first_bit / 8, target, addend));
            }
        }
        Ok(())
    }
}
