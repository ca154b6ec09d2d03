//! LLVM values as lists of scalars, which become CLIF values only when something needs them. CLIF has
//! no type for an aggregate, nor for most of LLVM's vectors.
//!
//! | LLVM | CLIF |
//! |---|---|
//! | `iN` | the next integer type that holds it, with the spare bits zero; so `i1` is 0 or 1 |
//! | `iN` above `i128` | 32-bit limbs, and a narrower one for the rest |
//! | `bfloat` | its bits in an `i16` |
//! | `ptr addrspace(3)` | `i32` |
//! | `ptr addrspace(7)` | two scalars: an `i32` offset, and a resource |
//! | `ptr addrspace(8)` | `i128` |
//! | any other pointer | `i64`; a private one is its flat address, and 32 bits only in memory |

use std::ops::Range;

use cranelift_amdgpu::ErrorKind;
use cranelift_amdgpu::cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_amdgpu::cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_amdgpu::cranelift_codegen::ir::types::{F16, F32, F64, I8, I16, I32, I64, I128};
use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, Value};
use smallvec::SmallVec;

use super::Lowering;
use super::address::Address;
use super::emit::Emitter;
use super::memory::WIDEST_ACCESS;
use crate::error::{Position, Result, bail, error, error_of_kind, over_limit, unsupported};
use crate::lexer::unescape;
use crate::limits;
use crate::syntax::{LocalId, Operand, Term};
use crate::types::{Type, TypeId, Types, limb_widths, space};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Scalar {
    Value(Value),
    /// An encoding, zero-extended.
    Constant(u64),
    /// A lane of a CLIF vector. Lanes that stay together never leave it.
    Lane(Value, u8),
    Address(Address),
}

/// A value of any type: a run in the function's scalars.
#[derive(Clone, Copy)]
pub struct Lowered {
    pub ty: TypeId,
    pub start: u32,
    pub len: u32,
}

impl Lowered {
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    /// The part of type `ty` that starts at scalar `first`.
    pub fn part(self, ty: TypeId, first: usize, len: usize) -> Self {
        Self { ty, start: self.start + first as u32, len: len as u32 }
    }
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub value: Lowered,
    pub block: ir::Block,
}

/// A use outside its definition's block. Only the finished graph tells whether it is dominated.
pub struct DistantUse {
    definition: ir::Block,
    user: ir::Block,
    local: LocalId,
    at: Position,
}

/// Whether a computation also works on CLIF vectors. The back end decides which pairs of lanes become
/// packed instructions, and splits the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lanes {
    Singly,
    InPairs,
}

/// The smallest CLIF integer with at least this many bits.
pub fn container(bits: u32) -> ir::Type {
    match bits {
        ..=8 => I8,
        9..=16 => I16,
        17..=32 => I32,
        33..=64 => I64,
        _ => I128,
    }
}

/// The scalars and vectors that a type is made of, each with its offset in memory.
pub fn leaves(types: &Types<'_>, ty: TypeId) -> SmallVec<[(u64, TypeId); 4]> {
    fn walk(types: &Types<'_>, ty: TypeId, offset: u64, found: &mut SmallVec<[(u64, TypeId); 4]>) {
        match types.get(ty) {
            _ if types.layout(ty).is_none_or(|layout| layout.scalars == 0) => {}
            Type::Array(..) | Type::Struct(_) => {
                for member in (0..).map_while(|index| types.member(ty, index)) {
                    walk(types, member.ty, offset + member.offset, found);
                }
            }
            Type::Pointer(space::BUFFER) => {
                found.extend([(offset, TypeId::I32), (offset + 4, TypeId::I128)]);
            }
            Type::WideInt(bits) => {
                found.extend((offset..).step_by(4).zip(limb_widths(bits).map(|it| types.limb(it))));
            }
            _ => found.push((offset, ty)),
        }
    }
    let mut found = SmallVec::new();
    walk(types, ty, 0, &mut found);
    found
}

impl Lowering<'_, '_> {
    /// How a scalar, or a vector's lane, is held. The type has passed [`Self::count_scalars`].
    pub(super) fn clif_type(&self, ty: TypeId) -> ir::Type {
        match self.types.get(self.types.lanes(ty).1) {
            Type::Int(bits) => container(bits),
            Type::Half => F16,
            Type::BFloat => I16,
            Type::Float => F32,
            Type::Double => F64,
            Type::Pointer(space::LDS) => I32,
            Type::Pointer(space::RESOURCE) => I128,
            _ => I64,
        }
    }

    /// Checks that a value can have this type, and counts its scalars.
    pub(super) fn count_scalars(&self, ty: TypeId) -> Result<usize> {
        match self.types.get(ty) {
            Type::Int(_)
            | Type::Half
            | Type::BFloat
            | Type::Float
            | Type::Double
            | Type::Pointer(space::FLAT | space::GLOBAL | space::LDS..=space::PRIVATE) => Ok(1),
            _ => self.count_members(ty),
        }
    }

    fn count_members(&self, ty: TypeId) -> Result<usize> {
        let (at, shown) = (self.emit.at, self.types.show(ty));
        match self.types.get(ty) {
            Type::WideInt(bits) if bits > limits::INTEGER_BITS => {
                over_limit!(at, "`{shown}` passes the limit of {} bits", limits::INTEGER_BITS)
            }
            Type::Pointer(space::RESOURCE) => return Ok(1),
            Type::Pointer(space::BUFFER) => return Ok(2),
            Type::Pointer(space) => unsupported!(at, "address space {space} is not supported"),
            Type::Unsupported(name) => unsupported!(at, "`{name}` is not supported"),
            _ if self.is_vector_of_buffer_pointers(ty) => {
                return Err(self.refuse_vector_of_buffer_pointers(at));
            }
            _ => {}
        }
        let scalars = self.layout(ty)?.scalars;
        if scalars > limits::SCALARS_IN_VALUE {
            let limit = limits::SCALARS_IN_VALUE;
            over_limit!(at, "a value of type `{shown}` passes the limit of {limit} scalars");
        }
        for (_, leaf) in leaves(self.types, ty) {
            self.count_scalars(self.types.lanes(leaf).1)?;
        }
        Ok(scalars as usize)
    }

    pub(super) fn layout(&self, ty: TypeId) -> Result<crate::types::Layout> {
        self.types.sized(ty, self.emit.at)
    }

    pub(super) fn expect_type(&self, operand: &Operand, ty: TypeId) -> Result<()> {
        if operand.ty == ty {
            return Ok(());
        }
        Err(self.wrong_type(operand, &format!("`{}`", self.types.show(ty))))
    }

    #[cold]
    pub(super) fn wrong_type(&self, operand: &Operand, wanted: &str) -> cranelift_amdgpu::Error {
        let found = self.types.show(operand.ty);
        let kind = match self.types.get(self.types.lanes(operand.ty).1) {
            Type::Unsupported(_) | Type::WideInt(_) => ErrorKind::Unsupported,
            _ => ErrorKind::BadInput,
        };
        error_of_kind(
            kind,
            operand.at,
            format_args!("expected {wanted}, found a value of type `{found}`"),
        )
    }

    /// For an overload that LLVM may have.
    #[cold]
    pub(super) fn unsupported_type(
        &self,
        operand: &Operand,
        wanted: &str,
    ) -> cranelift_amdgpu::Error {
        self.wrong_type(operand, wanted).with_kind(ErrorKind::Unsupported)
    }

    pub(super) fn bind(&mut self, local: LocalId, value: Lowered) {
        self.bind_in(self.emit.block, local, value);
    }

    pub(super) fn bind_in(&mut self, block: ir::Block, local: LocalId, value: Lowered) {
        let index = local.0 - self.function.locals.start;
        self.bindings[index as usize] = Some(Binding { value, block });
    }

    pub(super) fn binding(&self, operand: &Operand) -> Option<Binding> {
        let Term::Local(local) = operand.term else { return None };
        self.bindings[(local.0 - self.function.locals.start) as usize]
    }

    #[inline(never)]
    pub(super) fn operand(&mut self, operand: &Operand) -> Result<Lowered> {
        let Term::Local(local) = operand.term else { return self.constant(operand) };
        let binding = match self.binding(operand) {
            Some(binding) if binding.value.ty == operand.ty => binding,
            _ => return Err(self.bad_use(operand, local)),
        };
        let (definition, user) = (binding.block, self.emit.block);
        let is_noted = |last: &DistantUse| (last.definition, last.user) == (definition, user);
        if definition != user
            && definition != self.emit.entry
            && !self.distant_uses.last().is_some_and(is_noted)
        {
            self.distant_uses.push(DistantUse { definition, user, local, at: operand.at });
        }
        Ok(binding.value)
    }

    #[cold]
    fn bad_use(&self, operand: &Operand, local: LocalId) -> cranelift_amdgpu::Error {
        if self.is_vector_of_buffer_pointers(operand.ty) {
            return self.refuse_vector_of_buffer_pointers(operand.at);
        }
        let (name, wanted) = (self.syntax[local].name, self.types.show(operand.ty));
        let message = match (self.binding(operand), self.syntax[local].definition) {
            (Some(Binding { value, .. }), _) => {
                format!("`{name}` has type `{}`, not `{wanted}`", self.types.show(value.ty))
            }
            (None, crate::syntax::Definition::Block(_)) => {
                format!("`{name}` is a label, not a value")
            }
            (None, _) => format!("the definition of `{name}` does not dominate this use"),
        };
        error(operand.at, message)
    }

    pub(super) fn check_dominance(&self) -> Result<()> {
        if self.distant_uses.is_empty() {
            return Ok(());
        }
        let func = &self.emit.func;
        let tree = DominatorTree::with_function(func, &ControlFlowGraph::with_function(func));
        for &DistantUse { definition, user, local, at } in &self.distant_uses {
            if !tree.block_dominates(definition, user) {
                bail!(
                    at,
                    "the definition of `{}` does not dominate this use",
                    self.syntax[local].name
                );
            }
        }
        Ok(())
    }

    fn constant(&mut self, operand: &Operand) -> Result<Lowered> {
        let (ty, count) = (operand.ty, self.count_scalars(operand.ty)?);
        let members: SmallVec<[Lowered; 4]> = match operand.term {
            Term::Bits(bits) => return Ok(self.single(ty, Scalar::Constant(bits))),
            Term::Wide(index) => {
                let bits = self.syntax.wide_integers[index as usize];
                let value = self.emit.wide_constant(I128, bits);
                return Ok(self.single(ty, Scalar::Value(value)));
            }
            Term::Global(global) => return self.global_address(global, operand),
            Term::Expression(index) => {
                let value = self.instruction(&self.syntax.expressions[index as usize])?;
                let value = value.filter(|value| value.ty == ty);
                return value.ok_or_else(|| self.types.wrong_constant(operand));
            }
            Term::String(index) => {
                let bytes = unescape(self.syntax.strings[index as usize]);
                if self.types.get(ty) != Type::Array(bytes.len() as u64, TypeId::I8) {
                    return Err(self.types.wrong_constant(operand));
                }
                return Ok(
                    self.collect(ty, bytes.iter().map(|&byte| Scalar::Constant(byte.into())))
                );
            }
            Term::Assembly { .. } => return Err(self.types.wrong_constant(operand)),
            Term::Splat(index) => {
                let lane = &self.syntax.operands[index as usize];
                self.expect_type(lane, self.types.lanes(ty).1)?;
                SmallVec::from_elem(self.operand(lane)?, count)
            }
            Term::Limbs(span) => {
                let limbs = self.syntax.operands(span);
                limbs.iter().map(|limb| self.operand(limb)).collect::<Result<_>>()?
            }
            Term::Members(span) => {
                let members = self.syntax.operands(span);
                self.types.check_members(operand, members)?;
                members.iter().map(|member| self.operand(member)).collect::<Result<_>>()?
            }
            Term::Zero | Term::Undefined | Term::Local(_) => {
                self.check_budget()?;
                return Ok(self.collect(ty, std::iter::repeat_n(Scalar::Constant(0), count)));
            }
        };
        Ok(self.join(ty, &members))
    }

    /// The value whose scalars were pushed since there were `start` of them.
    pub(super) fn since(&self, ty: TypeId, start: usize) -> Lowered {
        Lowered { ty, start: start as u32, len: (self.scalars.len() - start) as u32 }
    }

    pub(super) fn single(&mut self, ty: TypeId, scalar: Scalar) -> Lowered {
        self.scalars.push(scalar);
        self.since(ty, self.scalars.len() - 1)
    }

    pub(super) fn collect(&mut self, ty: TypeId, scalars: impl Iterator<Item = Scalar>) -> Lowered {
        let start = self.scalars.len();
        self.scalars.extend(scalars);
        self.since(ty, start)
    }

    pub(super) fn join(&mut self, ty: TypeId, parts: &[Lowered]) -> Lowered {
        let start = self.scalars.len();
        for part in parts {
            self.scalars.extend_from_within(part.range());
        }
        self.since(ty, start)
    }

    /// Scalar `index` of a vector. A scalar value stands for all lanes.
    pub(super) fn scalar(&self, value: Lowered, index: usize) -> Scalar {
        self.scalars[value.start as usize + if value.len == 1 { 0 } else { index }]
    }

    #[inline(never)]
    pub(super) fn lane(&mut self, value: Lowered, index: usize) -> Value {
        match self.scalar(value, index) {
            Scalar::Value(value) => value,
            other => self.materialize(other, self.types.lanes(value.ty).1),
        }
    }

    /// The CLIF value of an operand that must have the scalar type `ty`.
    pub(super) fn value(&mut self, operand: &Operand, ty: TypeId) -> Result<Value> {
        self.expect_type(operand, ty)?;
        let value = self.operand(operand)?;
        Ok(self.lane(value, 0))
    }

    #[inline(never)]
    pub(super) fn materialize(&mut self, scalar: Scalar, ty: TypeId) -> Value {
        match scalar {
            Scalar::Value(value) => value,
            Scalar::Lane(vector, lane) => self.emit.ins().extractlane(vector, lane),
            Scalar::Address(address) => self.address_value(address, ty),
            Scalar::Constant(bits) if self.types.get(ty) == Type::Pointer(space::PRIVATE) => {
                let offset = self.emit.constant(I32, bits);
                self.emit.gpu(cranelift_amdgpu::GpuOp::ScratchToFlat, I64, &[offset])
            }
            Scalar::Constant(bits) => self.emit.constant(self.clif_type(ty), bits),
        }
    }

    /// A value's lanes as one CLIF value. Their number must be one that CLIF has a vector for.
    pub(super) fn pack(&mut self, value: Lowered) -> Value {
        let lanes = &self.scalars[value.range()];
        let Some(ty) = self.clif_type(value.ty).by(value.len).filter(|ty| ty.is_vector()) else {
            return self.lane(value, 0);
        };
        if let Some(vector) = self.vector_of(lanes).filter(|&it| self.emit.type_of(it) == ty) {
            return vector;
        }
        // Narrow lanes that came in wide accesses move eight bytes at a time.
        let per_access = (WIDEST_ACCESS as u32 / ty.lane_type().bytes()) as usize;
        let is_narrow = ty.lane_bits() < 32 && lanes.len() > per_access;
        let whole = |lanes| self.vector_of(lanes).filter(|_| is_narrow);
        if let Some(parts) =
            lanes.chunks(per_access).map(whole).collect::<Option<SmallVec<[_; 4]>>>()
            && let Some(wide) = I64.by(2 * parts.len() as u32)
        {
            let mut vector = None;
            for (part, index) in parts.into_iter().zip(0..) {
                let part = self.emit.bitcast(part, ir::types::I64X2);
                for half in 0..2 {
                    let (bytes, ins) = (self.emit.ins().extractlane(part, half), self.emit.ins());
                    vector = Some(match vector {
                        Some(vector) => ins.insertlane(vector, bytes, 2 * index + half),
                        None => ins.splat(wide, bytes),
                    });
                }
            }
            return self.emit.bitcast(vector.expect("there are parts"), ty);
        }
        let first = self.lane(value, 0);
        let mut vector = self.emit.ins().splat(ty, first);
        for index in 1..value.len as usize {
            if self.scalar(value, index) != self.scalar(value, 0) {
                let lane = self.lane(value, index);
                vector = self.emit.ins().insertlane(vector, lane, index as u8);
            }
        }
        vector
    }

    /// The CLIF vector whose lanes these are, all and in order.
    fn vector_of(&self, lanes: &[Scalar]) -> Option<Value> {
        let Scalar::Lane(vector, 0) = lanes[0] else { return None };
        let in_order = |(index, &lane)| lane == Scalar::Lane(vector, index as u8);
        let is_whole = self.emit.type_of(vector).lane_count() as usize == lanes.len();
        (is_whole && lanes.iter().enumerate().all(in_order)).then_some(vector)
    }

    /// Pushes a CLIF scalar, or each lane of a CLIF vector.
    pub(super) fn push_lanes(&mut self, value: Value) {
        match self.emit.type_of(value).lane_count() {
            1 => self.scalars.push(Scalar::Value(value)),
            count => self.scalars.extend((0..count).map(|lane| Scalar::Lane(value, lane as u8))),
        }
    }

    pub(super) fn unpack(&mut self, ty: TypeId, value: Value) -> Lowered {
        let start = self.scalars.len();
        self.push_lanes(value);
        self.since(ty, start)
    }

    /// Computes each lane of a result from the same lane of each input.
    #[inline]
    pub(super) fn map<const INPUTS: usize>(
        &mut self,
        result: TypeId,
        inputs: [Lowered; INPUTS],
        lanes: Lanes,
        mut compute: impl FnMut(&mut Emitter, [Value; INPUTS]) -> Value,
    ) -> Lowered {
        let start = self.scalars.len();
        let (count, element) = self.types.lanes(result);
        let mut index = 0;
        let is_plain = count > 1 && self.is_plain(element);
        if lanes == Lanes::InPairs && is_plain && self.shared.target.packs(self.clif_type(element))
        {
            while index + 1 < count {
                let pairs = inputs.map(|input| self.pack(input.part(input.ty, index, 2)));
                let pair = compute(&mut self.emit, pairs);
                self.push_lanes(pair);
                index += 2;
            }
        }
        for index in index..count {
            let values = inputs.map(|input| self.lane(input, index));
            self.scalars.push(Scalar::Value(compute(&mut self.emit, values)));
        }
        self.since(result, start)
    }
}
