//! A parsed module, in flat arrays that borrow names from the text.
//!
//! The parser guarantees that every name is defined once, that every block ends in its only
//! terminator, and that each opcode has the operands listed for it. Types and dominance are
//! checked during lowering.

use std::ops::{Index, Range};

use bitflags::bitflags;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use rustc_hash::FxHashSet;

use crate::error::Position;
use crate::types::TypeId;
use cranelift_amdgpu::{AtomicOp, Error, Order, Scope};

#[derive(Default)]
pub struct Syntax<'text> {
    pub globals: Vec<Global<'text>>,
    pub functions: Vec<Function>,
    pub parameters: Vec<Parameter>,
    pub locals: Vec<Local<'text>>,
    pub blocks: Vec<Block>,
    pub instructions: Vec<Instruction>,
    /// Constant expressions, which belong to no block.
    pub expressions: Vec<Instruction>,
    pub operands: Vec<Operand>,
    pub wide_integers: Vec<u128>,
    /// The contents of `c"..."` constants and of inline assembly, still escaped.
    pub strings: Vec<&'text str>,
    /// Where a branch with `llvm.loop.unroll` metadata stands, in order, and the count for `%unroll`.
    pub unroll_hints: Vec<(Position, u32)>,
    /// Whether the module can reach its hidden arguments, and expects those of code object version 4.
    pub has_version_4_arguments: bool,
    /// The declared functions that are `noreturn`.
    pub never_return: FxHashSet<GlobalId>,
    /// From `!llvm.printf.fmts`.
    pub printf_entries: Vec<String>,
    /// What is unsupported in kernels, variables and the module itself.
    pub refusals: Vec<Error>,
}

/// A run of elements in one of the arrays of [`Syntax`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalId(pub u32);

impl<'text> Index<GlobalId> for Syntax<'text> {
    type Output = Global<'text>;

    fn index(&self, id: GlobalId) -> &Global<'text> {
        &self.globals[id.0 as usize]
    }
}

impl<'text> Index<LocalId> for Syntax<'text> {
    type Output = Local<'text>;

    fn index(&self, id: LocalId) -> &Local<'text> {
        &self.locals[id.0 as usize]
    }
}

impl Syntax<'_> {
    pub fn operands(&self, span: Span) -> &[Operand] {
        &self.operands[span.range()]
    }

    pub fn instructions(&self, block: &Block) -> &[Instruction] {
        &self.instructions[block.instructions.range()]
    }

    /// The instruction that computes an operand, if one does.
    pub fn producer(&self, operand: &Operand) -> Option<&Instruction> {
        let Term::Local(local) = operand.term else { return None };
        match self[local].definition {
            Definition::Instruction(index) => Some(&self.instructions[index as usize]),
            _ => None,
        }
    }
}

pub struct Global<'text> {
    pub name: &'text str,
    /// Its definition, or its first use while it has none.
    pub at: Position,
    pub kind: GlobalKind,
}

pub enum GlobalKind {
    Undefined,
    Variable(Variable),
    /// A function without a body.
    Declaration,
    /// An index into the functions.
    Function(u32),
    Alias(Operand),
    /// Its definition holds something unsupported.
    Refused(Error),
}

pub struct Variable {
    pub ty: TypeId,
    pub space: u32,
    pub align: Option<u32>,
    pub constant: bool,
    /// Whether the host can ask for it by name.
    pub exported: bool,
    /// `None` for an external variable.
    pub initializer: Option<Operand>,
}

pub struct Function {
    pub global: GlobalId,
    pub is_kernel: bool,
    pub is_variadic: bool,
    pub result: TypeId,
    pub parameters: Span,
    pub locals: Span,
    pub blocks: Span,
    pub attributes: FunctionAttributes,
}

#[derive(Clone, Copy, Default)]
pub struct FunctionAttributes {
    pub max_workgroup_size: Option<u32>,
    /// From `amdgpu-waves-per-eu`: the least, and perhaps the most.
    pub waves: Option<(u32, Option<u32>)>,
    pub required_workgroup_size: Option<[u32; 3]>,
    /// From `denormal-fp-math`, for every float type.
    pub flush_denormals: Option<bool>,
    /// From `denormal-fp-math-f32`, which overrides it.
    pub flush_f32_denormals: Option<bool>,
    /// The lanes of a wave, if `target-features` says.
    pub wave_size: Option<u32>,
    /// From `amdgpu-unsafe-fp-atomics`, which older tools write instead of metadata.
    pub unsafe_float_atomics: bool,
    /// Whether the grid is a whole number of workgroups.
    pub uniform_workgroups: bool,
    /// `noinline`, except with `optnone`, as clang puts both on everything at -O0.
    pub never_inlined: bool,
}

pub struct Parameter {
    pub local: LocalId,
    pub ty: TypeId,
    pub attributes: ValueAttributes,
}

/// The attributes of a parameter, an argument or a result.
#[derive(Clone, Copy, Default)]
pub struct ValueAttributes {
    pub no_alias: bool,
    pub read_only: bool,
    pub align: Option<u32>,
    /// The pointee of a `byref` pointer, which stands in the kernel's arguments.
    pub by_reference: Option<TypeId>,
    /// The pointee of a `byval` pointer, of which the callee gets a copy.
    pub by_value: Option<TypeId>,
    /// The largest unsigned value that a `range` allows.
    pub max: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name<'text> {
    Number(u32),
    Text(&'text str),
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(out, "%{number}"),
            Self::Text(text) => write!(out, "%{text}"),
        }
    }
}

/// A parameter, a result or a label: they share one name space.
pub struct Local<'text> {
    pub name: Name<'text>,
    /// Where it first appears.
    pub at: Position,
    pub definition: Definition,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Missing,
    Parameter,
    Instruction(u32),
    /// A block, numbered within its function.
    Block(u32),
}

pub struct Block {
    pub instructions: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub ty: TypeId,
    pub at: Position,
    pub term: Term,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Local(LocalId),
    Global(GlobalId),
    /// An integer of up to 64 bits, zero-extended, or a float's encoding.
    Bits(u64),
    /// An index into the wide integers.
    Wide(u32),
    /// An integer of over 128 bits.
    Limbs(Span),
    /// `zeroinitializer` or `null`.
    Zero,
    /// `undef` or `poison`.
    Undefined,
    /// The members of a vector, an array or a struct.
    Members(Span),
    /// A vector with this operand in every lane.
    Splat(u32),
    /// An index into the strings.
    String(u32),
    /// Inline assembly: the index of its text in the strings, which its constraints follow.
    Assembly {
        text: u32,
        is_volatile: bool,
    },
    /// An index into the expressions.
    Expression(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The type that the opcode's description calls `ty`.
    pub ty: TypeId,
    pub operands: Span,
    pub result: Option<LocalId>,
    /// For a call, the least alignment among its pointer arguments.
    pub align: Option<u32>,
    /// The largest unsigned result that a `range` attribute or `!range` allows.
    pub max: Option<u32>,
    pub at: Position,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// `nsw`, or `inbounds` or `nusw` on an address.
        const NO_SIGNED_WRAP = 1 << 0;
        const NO_UNSIGNED_WRAP = 1 << 1;
        const DISJOINT = 1 << 2;
        const NON_NEGATIVE = 1 << 3;
        const VOLATILE = 1 << 4;
        /// `!invariant.load`.
        const INVARIANT = 1 << 5;
        const NO_NANS = 1 << 6;
        const RECIPROCAL = 1 << 7;
        const CONTRACT = 1 << 8;
        /// `afn`.
        const APPROXIMATE = 1 << 9;
        /// `!fpmath` allows an error of at least 2.5 ULP.
        const LOOSE = 1 << 10;
        /// `!amdgpu.no.fine.grained.memory`.
        const COARSE_MEMORY = 1 << 11;
        /// `!amdgpu.no.remote.memory`.
        const OWN_MEMORY = 1 << 12;
        /// `!amdgpu.ignore.denormal.mode`.
        const MAY_FLUSH = 1 << 13;
        /// `!mmra` says that a fence orders only LDS.
        const ONLY_LDS = 1 << 14;
        /// A call's type ends in `...`.
        const VARIADIC = 1 << 15;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Opcode {
    /// Two operands.
    Int(IntOp),
    /// Two operands.
    Float(FloatOp),
    FNeg,
    ICmp(IntCC),
    FCmp(FloatCC),
    /// `fcmp true` or `fcmp false`.
    FCmpConstant(bool),
    /// One operand, converted to `ty`.
    Cast(Cast),
    /// A condition and two values.
    Select,
    Freeze,
    /// Pairs of a value of type `ty` and a label.
    Phi,
    /// A pointer to `ty`, and indices.
    GetElementPtr,
    /// Room for `ty` in an address space, and perhaps a count.
    Alloca(u32),
    /// A pointer to `ty`.
    Load(Option<Atomicity>),
    /// A value and a pointer.
    Store(Option<Atomicity>),
    /// A pointer and a value.
    AtomicRmw(RmwOp, Atomicity),
    /// A pointer, the expected value and its replacement.
    CmpXchg(Atomicity),
    Fence(Atomicity),
    /// The callee, which returns `ty`, and then the arguments.
    Call,
    /// A pointer to a `va_list`, whose next argument has type `ty`.
    VaArg,
    /// A vector and an index.
    ExtractElement,
    /// A vector, an element and an index.
    InsertElement,
    /// Two vectors and a mask.
    ShuffleVector,
    /// An aggregate and indices.
    ExtractValue,
    /// An aggregate, a member and indices.
    InsertValue,
    /// A label, or a condition and two labels.
    Br,
    /// A value, the default label, and pairs of a constant and a label.
    Switch,
    /// Perhaps a value.
    Ret,
    Unreachable,
}

impl Opcode {
    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Br | Self::Switch | Self::Ret | Self::Unreachable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    IntToPtr,
    Bits,
    AddressSpace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RmwOp {
    /// One that the back end has.
    Native(AtomicOp),
    FSub,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomicity {
    pub order: Order,
    pub scope: Scope,
}
