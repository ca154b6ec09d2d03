//! LLVM's types and values, with what the generator knows to be true of each value.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Flat = 0,
    Global = 1,
    Lds = 3,
    Constant = 4,
    Private = 5,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Int(u32),
    Half,
    Bfloat,
    Float,
    Double,
    Pointer(Space),
}

/// A scalar has one lane.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u32,
}

pub const I1: Type = Type::int(1);
pub const I8: Type = Type::int(8);
pub const I16: Type = Type::int(16);
pub const I32: Type = Type::int(32);
pub const I64: Type = Type::int(64);
pub const HALF: Type = Type::of(Scalar::Half);
pub const BFLOAT: Type = Type::of(Scalar::Bfloat);
pub const FLOAT: Type = Type::of(Scalar::Float);
pub const DOUBLE: Type = Type::of(Scalar::Double);

impl Space {
    pub fn pointer(self) -> Type {
        Type::of(Scalar::Pointer(self))
    }
}

impl Type {
    const fn of(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    pub const fn int(bits: u32) -> Self {
        Self::of(Scalar::Int(bits))
    }

    pub const fn by(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn lane(self) -> Self {
        self.by(1)
    }

    /// Of one lane.
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits,
            Scalar::Half | Scalar::Bfloat => 16,
            Scalar::Float | Scalar::Pointer(Space::Lds | Space::Private) => 32,
            Scalar::Double | Scalar::Pointer(_) => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        (self.lanes * self.bits()).div_ceil(8)
    }

    pub fn as_int(self) -> Self {
        Self::int(self.bits()).by(self.lanes)
    }

    pub fn is_int(self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.scalar, Scalar::Pointer(_))
    }

    pub fn is_float(self) -> bool {
        !self.is_int() && !self.is_pointer()
    }

    /// Whether a store defines every bit of the bytes that it writes.
    pub fn fills_bytes(self) -> bool {
        self.bits().is_multiple_of(8)
    }

    /// As it appears in an intrinsic's name.
    pub fn suffix(self) -> String {
        let lane = match self.scalar {
            Scalar::Int(bits) => format!("i{bits}"),
            Scalar::Bfloat => "bf16".into(),
            Scalar::Pointer(space) => format!("p{}", space as u32),
            _ => format!("f{}", self.bits()),
        };
        if self.lanes == 1 { lane } else { format!("v{}{lane}", self.lanes) }
    }

    /// Every value of a lane, as a signed number.
    pub fn range(self) -> Range {
        Range {
            least: i128::MIN >> (128 - self.bits()),
            greatest: i128::MAX >> (128 - self.bits()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scalar {
            _ if self.lanes > 1 => write!(f, "<{} x {}>", self.lanes, self.lane()),
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::Half => f.write_str("half"),
            Scalar::Bfloat => f.write_str("bfloat"),
            Scalar::Float => f.write_str("float"),
            Scalar::Double => f.write_str("double"),
            Scalar::Pointer(Space::Flat) => f.write_str("ptr"),
            Scalar::Pointer(space) => write!(f, "ptr addrspace({})", space as u32),
        }
    }
}

/// Signed and inclusive.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub least: i128,
    pub greatest: i128,
}

impl Range {
    pub fn new(least: impl Into<i128>, greatest: impl Into<i128>) -> Self {
        Self { least: least.into(), greatest: greatest.into() }
    }

    pub fn is_within(self, other: Self) -> bool {
        other.least <= self.least && self.greatest <= other.greatest
    }

    pub fn contains(self, number: i128) -> bool {
        (self.least..=self.greatest).contains(&number)
    }

    pub fn is_natural(self) -> bool {
        self.least >= 0
    }

    /// The results of an operation that has its extremes at its operands' extremes.
    pub fn combine(
        self,
        other: Self,
        operation: impl Fn(i128, i128) -> Option<i128>,
    ) -> Option<Self> {
        let mut result = Self::new(i128::MAX, i128::MIN);
        for left in [self.least, self.greatest] {
            for right in [other.least, other.greatest] {
                let corner = operation(left, right)?;
                result = Self::new(result.least.min(corner), result.greatest.max(corner));
            }
        }
        Some(result)
    }
}

/// What a work-item may do with memory.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Access {
    #[default]
    Read,
    /// Nobody ever writes it.
    Invariant,
    Write,
}

/// The initialised memory that starts at a pointer.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub bytes: u32,
    pub align: u32,
    pub access: Access,
    /// It is an array of these that is only indexed, so that it could live in registers.
    pub element: Option<Type>,
}

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub name: String,
    /// Of each lane of an integer.
    pub range: Range,
    /// Of a pointer.
    pub extent: Extent,
    /// Steers later choices. Nothing depends on its being true.
    pub is_uniform: bool,
}

impl Value {
    pub fn new(ty: Type, name: impl Into<String>) -> Self {
        Self {
            ty,
            name: name.into(),
            range: ty.range(),
            extent: Extent::default(),
            is_uniform: true,
        }
    }

    /// The number is wrapped to fit, and is in every lane.
    pub fn int(ty: Type, number: impl Into<i128>) -> Self {
        let number = number.into() << (128 - ty.bits()) >> (128 - ty.bits());
        let lane = if ty.bits() == 1 { (number != 0).to_string() } else { number.to_string() };
        let name = if ty.lanes == 1 { lane } else { format!("splat ({} {lane})", ty.lane()) };
        Self::new(ty, name).within(Range::new(number, number))
    }

    pub fn zero(ty: Type) -> Self {
        Self::new(ty, "zeroinitializer")
    }

    pub fn within(self, range: Range) -> Self {
        Self { range, ..self }
    }

    pub fn reaching(self, extent: Extent) -> Self {
        Self { extent, ..self }
    }

    pub fn space(&self) -> Space {
        match self.ty.scalar {
            Scalar::Pointer(space) => space,
            _ => unreachable!("{self} is no pointer"),
        }
    }
}

/// As an operand, with its type.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

pub fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
