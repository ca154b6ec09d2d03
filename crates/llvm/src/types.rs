//! LLVM's types, interned, and their layout in the memory of an AMD GPU.
//!
//! Equal types have equal [`TypeId`]s. A typed pointer forgets its pointee, as it does in today's
//! LLVM. The layout is always that of `amdgcn-amd-amdhsa`: like `llc`, we ignore a file's own.

use std::fmt;

use cranelift_amdgpu::ErrorKind;
use rustc_hash::FxHashMap;

use crate::error::{Position, Result, error, error_of_kind};
use crate::limits;
use crate::syntax::Operand;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

/// The address spaces that compute kernels use.
pub mod space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const LDS: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
    /// An offset and a resource, which count as two scalars.
    pub const BUFFER: u32 = 7;
    pub const RESOURCE: u32 = 8;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type<'text> {
    Void,
    Label,
    Metadata,
    /// Of at most 128 bits.
    Int(u32),
    WideInt(u32),
    Half,
    BFloat,
    Float,
    Double,
    /// A pointer into an address space.
    Pointer(u32),
    Vector(u32, TypeId),
    Array(u64, TypeId),
    /// An index into the struct bodies.
    Struct(u32),
    /// A type that may be pointed at but not computed with, by name: `fp128`, say.
    Unsupported(&'text str),
}

/// The widths of the limbs that hold an integer, from the lowest up.
pub fn limb_widths(bits: u32) -> impl Iterator<Item = u32> {
    (0..bits).step_by(32).map(move |first| (bits - first).min(32))
}

/// Types so common that they have fixed numbers and are never hashed.
const PREDEFINED: [Type<'static>; 20] = [
    Type::Void,
    Type::Label,
    Type::Metadata,
    Type::Int(1),
    Type::Int(8),
    Type::Int(16),
    Type::Int(32),
    Type::Int(64),
    Type::Half,
    Type::BFloat,
    Type::Float,
    Type::Double,
    Type::Unsupported("a function type"),
    Type::Pointer(0),
    Type::Pointer(1),
    Type::Pointer(2),
    Type::Pointer(3),
    Type::Pointer(4),
    Type::Pointer(5),
    Type::Int(128),
];

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const I1: Self = Self(3);
    pub const I8: Self = Self(4);
    pub const I16: Self = Self(5);
    pub const I32: Self = Self(6);
    pub const I64: Self = Self(7);
    pub const HALF: Self = Self(8);
    pub const BFLOAT: Self = Self(9);
    pub const FLOAT: Self = Self(10);
    pub const DOUBLE: Self = Self(11);
    pub const FUNCTION: Self = Self(12);
    pub const FLAT_POINTER: Self = Self(13);
    pub const I128: Self = Self(19);
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Bytes from one array element to the next.
    pub size: u64,
    pub align: u64,
    /// How many integers, floats and pointers the type is made of. Saturates.
    pub scalars: u64,
    depth: u32,
}

/// A member of a struct.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub ty: TypeId,
    pub offset: u64,
    /// How many scalars the members before it hold.
    pub scalars_before: u64,
}

struct Body<'text> {
    name: Option<&'text str>,
    /// `None` until a named struct is defined, and for an opaque one.
    fields: Option<Vec<Field>>,
    packed: bool,
}

/// Why a type has no size.
#[derive(Clone, Copy)]
enum Unsized {
    /// Or it is no type of data, such as `void`.
    Opaque,
    Recursive,
    Unsupported,
    TooDeep,
    TooLarge,
}

#[derive(Clone, Copy)]
enum Sizing {
    Pending,
    Done(Measured),
}

type Measured = std::result::Result<Layout, Unsized>;

pub struct Types<'text> {
    types: Vec<(Type<'text>, Sizing)>,
    bodies: Vec<Body<'text>>,
    interned: FxHashMap<Type<'text>, TypeId>,
    literal_structs: FxHashMap<(Vec<TypeId>, bool), TypeId>,
    named: FxHashMap<&'text str, TypeId>,
}

impl<'text> Types<'text> {
    pub fn new() -> Self {
        let mut types = Vec::with_capacity(2 * PREDEFINED.len());
        types.extend(PREDEFINED.map(|ty| (ty, Sizing::Pending)));
        Self {
            types,
            bodies: Vec::new(),
            interned: FxHashMap::default(),
            literal_structs: FxHashMap::default(),
            named: FxHashMap::default(),
        }
    }

    pub fn get(&self, id: TypeId) -> Type<'text> {
        self.types[id.0 as usize].0
    }

    #[inline]
    pub fn intern(&mut self, ty: Type<'text>) -> TypeId {
        match ty {
            Type::Int(1) => TypeId::I1,
            Type::Int(8) => TypeId::I8,
            Type::Int(16) => TypeId::I16,
            Type::Int(32) => TypeId::I32,
            Type::Int(64) => TypeId::I64,
            Type::Int(128) => TypeId::I128,
            Type::Pointer(space @ 0..=5) => TypeId(TypeId::FLAT_POINTER.0 + space),
            _ => self.intern_by_hash(ty),
        }
    }

    /// A wide integer's last limb has a type too, which [`Self::limb`] then finds.
    pub fn integer(&mut self, bits: u32) -> TypeId {
        if bits <= u128::BITS {
            return self.intern(Type::Int(bits));
        }
        self.intern(Type::Int((bits - 1) % 32 + 1));
        self.intern(Type::WideInt(bits))
    }

    pub fn limb(&self, width: u32) -> TypeId {
        match width {
            1 => TypeId::I1,
            8 => TypeId::I8,
            16 => TypeId::I16,
            32 => TypeId::I32,
            _ => self.interned[&Type::Int(width)],
        }
    }

    fn intern_by_hash(&mut self, ty: Type<'text>) -> TypeId {
        if let Some(&id) = self.interned.get(&ty) {
            return id;
        }
        let id = self.push(ty);
        self.interned.insert(ty, id);
        id
    }

    fn push(&mut self, ty: Type<'text>) -> TypeId {
        self.types.push((ty, Sizing::Pending));
        TypeId(self.types.len() as u32 - 1)
    }

    fn push_struct(&mut self, body: Body<'text>) -> TypeId {
        self.bodies.push(body);
        self.push(Type::Struct(self.bodies.len() as u32 - 1))
    }

    pub fn literal_struct(&mut self, members: Vec<TypeId>, packed: bool) -> TypeId {
        let key = (members, packed);
        if let Some(&id) = self.literal_structs.get(&key) {
            return id;
        }
        let fields = key.0.iter().map(|&ty| Field { ty, offset: 0, scalars_before: 0 }).collect();
        let id = self.push_struct(Body { name: None, fields: Some(fields), packed });
        self.literal_structs.insert(key, id);
        id
    }

    /// The type called `%name`, which may be defined later.
    pub fn named(&mut self, name: &'text str) -> TypeId {
        if let Some(&id) = self.named.get(name) {
            return id;
        }
        let id = self.push_struct(Body { name: Some(name), fields: None, packed: false });
        self.named.insert(name, id);
        id
    }

    /// Defines `%name`. Returns false if it is defined already.
    pub fn define(&mut self, name: &'text str, definition: TypeId) -> bool {
        let Type::Struct(source) = self.get(definition) else {
            // Old files also give names to types that aren't structs.
            return self.named.insert(name, definition).is_none();
        };
        let id = self.named(name);
        let Type::Struct(target) = self.get(id) else { return false };
        let source = &self.bodies[source as usize];
        let body = Body { name: Some(name), fields: source.fields.clone(), packed: source.packed };
        std::mem::replace(&mut self.bodies[target as usize], body).fields.is_none()
    }

    /// Lays out the types made so far. Call it once all the names are defined.
    pub fn lay_out(&mut self) {
        for index in 0..self.types.len() {
            let _ = self.compute_layout(TypeId(index as u32), 0);
        }
    }

    /// Interns a type after [`Self::lay_out`].
    pub fn derive(&mut self, make: impl FnOnce(&mut Self) -> TypeId) -> TypeId {
        let id = make(self);
        let _ = self.compute_layout(id, 0);
        id
    }

    /// `None` for a type without a size: opaque, recursive, too deep or too large.
    pub fn layout(&self, id: TypeId) -> Option<Layout> {
        self.sizing(id).ok()
    }

    /// The layout of a type that must have one.
    pub fn sized(&self, id: TypeId, at: Position) -> Result<Layout> {
        self.sizing(id).map_err(|reason| {
            let (kind, why) = match reason {
                Unsized::Opaque => (ErrorKind::BadInput, "is opaque"),
                Unsized::Recursive => (ErrorKind::BadInput, "contains itself"),
                Unsized::Unsupported => (ErrorKind::Unsupported, "is not supported"),
                Unsized::TooDeep => (ErrorKind::OverLimit, "nests too deeply"),
                Unsized::TooLarge => (ErrorKind::OverLimit, "is too large"),
            };
            let shown = self.show(id);
            let message = format_args!("the type `{shown}` has no size: it or a part of it {why}");
            error_of_kind(kind, at, message)
        })
    }

    fn sizing(&self, id: TypeId) -> Measured {
        match self.types[id.0 as usize].1 {
            Sizing::Done(measured) => measured,
            Sizing::Pending => Err(Unsized::TooDeep),
        }
    }

    fn compute_layout(&mut self, id: TypeId, depth: u32) -> Measured {
        if matches!(self.types[id.0 as usize].1, Sizing::Pending) && depth <= limits::NESTING {
            // A struct that contains itself finds this mark.
            self.types[id.0 as usize].1 = Sizing::Done(Err(Unsized::Recursive));
            self.types[id.0 as usize].1 = Sizing::Done(match self.measure(id, depth) {
                Ok(layout) if layout.depth > limits::NESTING => Err(Unsized::TooDeep),
                measured => measured,
            });
        }
        self.sizing(id)
    }

    fn measure(&mut self, id: TypeId, depth: u32) -> Measured {
        match self.get(id) {
            Type::Vector(length, element) => {
                let lane = self.scalar_bits(element).ok_or(Unsized::Unsupported)?;
                let size = (u64::from(length) * u64::from(lane)).div_ceil(8).next_power_of_two();
                Ok(Layout { size, align: size, scalars: length.into(), depth: 1 })
            }
            Type::Array(length, element) => {
                let element = self.compute_layout(element, depth + 1)?;
                Ok(Layout {
                    size: element.size.checked_mul(length).ok_or(Unsized::TooLarge)?,
                    align: element.align,
                    scalars: element.scalars.saturating_mul(length),
                    depth: element.depth + 1,
                })
            }
            Type::Struct(body) => self.measure_struct(body as usize, depth),
            Type::Pointer(space::BUFFER) => {
                Ok(Layout { size: 32, align: 32, scalars: 2, depth: 0 })
            }
            Type::Pointer(space::RESOURCE) => {
                Ok(Layout { size: 16, align: 16, scalars: 1, depth: 0 })
            }
            Type::WideInt(bits) => {
                let (size, scalars) = (8 * bits.div_ceil(64), bits.div_ceil(32));
                Ok(Layout { size: size.into(), align: 8, scalars: scalars.into(), depth: 0 })
            }
            Type::Unsupported(_) => Err(Unsized::Unsupported),
            _ => {
                let bytes = u64::from(self.scalar_bits(id).ok_or(Unsized::Opaque)?).div_ceil(8);
                let align = bytes.next_power_of_two().min(8);
                Ok(Layout { size: bytes.next_multiple_of(align), align, scalars: 1, depth: 0 })
            }
        }
    }

    fn measure_struct(&mut self, body: usize, depth: u32) -> Measured {
        let mut fields = self.bodies[body].fields.clone().ok_or(Unsized::Opaque)?;
        let mut whole = Layout { size: 0, align: 1, scalars: 0, depth: 1 };
        for field in &mut fields {
            let member = self.compute_layout(field.ty, depth + 1)?;
            let align = if self.bodies[body].packed { 1 } else { member.align };
            field.offset = whole.size.checked_next_multiple_of(align).ok_or(Unsized::TooLarge)?;
            field.scalars_before = whole.scalars;
            whole = Layout {
                size: field.offset.checked_add(member.size).ok_or(Unsized::TooLarge)?,
                align: whole.align.max(align),
                scalars: whole.scalars.saturating_add(member.scalars),
                depth: whole.depth.max(member.depth + 1),
            };
        }
        self.bodies[body].fields = Some(fields);
        let size = whole.size.checked_next_multiple_of(whole.align).ok_or(Unsized::TooLarge)?;
        Ok(Layout { size, ..whole })
    }

    /// The width of an integer, a float or a pointer.
    pub fn scalar_bits(&self, id: TypeId) -> Option<u32> {
        match self.get(id) {
            Type::Int(bits) => Some(bits),
            Type::Half | Type::BFloat => Some(16),
            Type::Float | Type::Pointer(2 | space::LDS | space::PRIVATE | 6) => Some(32),
            Type::Pointer(space::BUFFER) => None,
            Type::Pointer(space::RESOURCE) => Some(128),
            Type::Double | Type::Pointer(_) => Some(64),
            _ => None,
        }
    }

    /// The members of a struct, or none for any other type.
    pub fn fields(&self, id: TypeId) -> &[Field] {
        match self.get(id) {
            Type::Struct(body) => self.bodies[body as usize].fields.as_deref().unwrap_or(&[]),
            _ => &[],
        }
    }

    /// Member `index` of a struct or an array that has a size.
    pub fn member(&self, id: TypeId, index: u64) -> Option<Field> {
        self.layout(id)?;
        match self.get(id) {
            Type::Array(length, ty) if index < length => {
                let element = self.layout(ty)?;
                let scalars_before = element.scalars.saturating_mul(index);
                Some(Field { ty, offset: element.size * index, scalars_before })
            }
            _ => self.fields(id).get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// Checks the members of a constant vector, array or struct against its type.
    pub fn check_members(&self, whole: &Operand, members: &[Operand]) -> Result<()> {
        let all_are = |length: u64, element| {
            members.len() as u64 == length && members.iter().all(|member| member.ty == element)
        };
        let fits = match self.get(whole.ty) {
            Type::Vector(length, element) => all_are(length.into(), element),
            Type::Array(length, element) => all_are(length, element),
            Type::Struct(_) => {
                let fields = self.fields(whole.ty).iter().map(|field| field.ty);
                fields.eq(members.iter().map(|member| member.ty))
            }
            _ => false,
        };
        if fits { Ok(()) } else { Err(self.wrong_constant(whole)) }
    }

    pub fn wrong_constant(&self, constant: &Operand) -> cranelift_amdgpu::Error {
        let shown = self.show(constant.ty);
        error(constant.at, format_args!("this constant does not have the type `{shown}`"))
    }

    /// A vector's length and element. Any other type is its own single lane.
    pub fn lanes(&self, id: TypeId) -> (usize, TypeId) {
        match self.get(id) {
            Type::Vector(length, element) => (length as usize, element),
            _ => (1, id),
        }
    }

    /// `element`, or a vector of it as long as `shape` if that is a vector.
    pub fn shaped_like(&mut self, shape: TypeId, element: TypeId) -> TypeId {
        match self.get(shape) {
            Type::Vector(length, _) => {
                self.derive(|types| types.intern(Type::Vector(length, element)))
            }
            _ => element,
        }
    }

    /// The type as LLVM spells it, shortened where it is deep or long.
    pub fn show(&self, id: TypeId) -> impl fmt::Display {
        fmt::from_fn(move |out| self.write(out, id, 0))
    }

    fn write(&self, out: &mut fmt::Formatter<'_>, id: TypeId, depth: u32) -> fmt::Result {
        const SHOWN: usize = 4;
        let inner = |id| fmt::from_fn(move |out| self.write(out, id, depth + 1));
        match self.get(id) {
            _ if depth as usize > SHOWN => out.write_str("..."),
            Type::Void => out.write_str("void"),
            Type::Label => out.write_str("label"),
            Type::Metadata => out.write_str("metadata"),
            Type::Int(bits) | Type::WideInt(bits) => write!(out, "i{bits}"),
            Type::Half => out.write_str("half"),
            Type::BFloat => out.write_str("bfloat"),
            Type::Float => out.write_str("float"),
            Type::Double => out.write_str("double"),
            Type::Pointer(space::FLAT) => out.write_str("ptr"),
            Type::Pointer(space) => write!(out, "ptr addrspace({space})"),
            Type::Vector(length, element) => write!(out, "<{length} x {}>", inner(element)),
            Type::Array(length, element) => write!(out, "[{length} x {}]", inner(element)),
            Type::Unsupported(name) => out.write_str(name),
            Type::Struct(body) => {
                if let Some(name) = self.bodies[body as usize].name {
                    return write!(out, "%{name}");
                }
                let fields = self.fields(id);
                let shown = fields.iter().take(SHOWN).map(|field| inner(field.ty).to_string());
                let rest = if fields.len() > SHOWN { ", ..." } else { "" };
                write!(out, "{{ {}{rest} }}", shown.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
