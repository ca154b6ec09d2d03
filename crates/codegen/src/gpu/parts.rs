//! The parts from which families of operations are named.

use cranelift_codegen::ir::{AtomicRmwOp, Type, types::I32};

use super::signature::Operand::{self, PerLane, T};

keywords! {
    /// A dimension of the grid.
    pub enum Axis {
        X = "x",
        Y = "y",
        Z = "z",
    }
}

keywords! {
    /// A memory order, as in C++.
    pub enum Order implies SeqCst {
        Relaxed = "relaxed",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

impl Order {
    pub(crate) fn acquires(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Release)
    }

    pub(crate) fn releases(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Acquire)
    }
}

keywords! {
    /// Who an atomic or a fence synchronises with. Each scope includes the ones before it.
    #[derive(PartialOrd, Ord)]
    pub enum Scope implies Device {
        Thread = "thread",
        Wave = "wave",
        Workgroup = "workgroup",
        Device = "device",
        /// The host and other devices too.
        System = "system",
    }
}

keywords! {
    /// What an atomic read-modify-write stores, given the `old` contents and its `value`.
    ///
    /// The float operations take `i16` lanes as the bits of bfloat16s.
    pub enum AtomicOp {
        Add = "add",
        Sub = "sub",
        And = "and",
        Or = "or",
        Xor = "xor",
        Nand = "nand",
        Smin = "smin",
        Smax = "smax",
        Umin = "umin",
        Umax = "umax",
        Xchg = "xchg",
        /// `if old >= value { 0 } else { old + 1 }`, unsigned.
        Inc = "inc",
        /// `if old == 0 || old > value { value } else { old - 1 }`, unsigned.
        Dec = "dec",
        Fadd = "fadd",
        /// The lesser, ignoring a NaN.
        Fmin = "fmin",
        /// The greater, ignoring a NaN.
        Fmax = "fmax",
        /// The lesser, or a NaN if either is one.
        Fminimum = "fminimum",
        /// The greater, or a NaN if either is one.
        Fmaximum = "fmaximum",
        /// `Fadd`, which may take denormals as zero whatever the kernel's modes.
        FlushingFadd = "flushing_fadd",
        /// `if old >= value { old - value } else { old }`, unsigned.
        UsubCond = "usub_cond",
        /// `if old >= value { old - value } else { 0 }`, unsigned.
        UsubSat = "usub_sat",
    }
}

keywords! {
    /// The memory that an atomic may reach. Outside coarse-grained memory, the instructions for most
    /// operations can silently do nothing, so compare-and-swap loops stand in for them.
    pub enum AtomicMemory {
        /// Any, including the host's and another device's.
        Any = "in_any_memory",
        /// The device's own, which may be fine-grained: coherent with the host during a launch.
        Own = "in_own_memory",
        /// Coarse-grained memory, such as `hipMalloc` gives.
        Coarse = "in_coarse_memory",
    }
}

keywords! {
    /// Whether an access through a buffer resource is an ordinary one.
    pub enum BufferAccess implies Plain {
        Plain = "plain",
        /// It is never merged, moved or dropped, and passes every cache.
        Volatile = "volatile",
    }
}

keywords! {
    /// Who waits for a load to LDS.
    pub enum Completion implies Awaited {
        /// The compiler, before the wave's next access to LDS, release or barrier.
        Awaited = "awaited",
        /// Only `%async_wait`.
        Async = "async",
    }
}

impl AtomicOp {
    pub(crate) fn of_clif(op: AtomicRmwOp) -> Self {
        match op {
            AtomicRmwOp::Add => Self::Add,
            AtomicRmwOp::Sub => Self::Sub,
            AtomicRmwOp::And => Self::And,
            AtomicRmwOp::Nand => Self::Nand,
            AtomicRmwOp::Or => Self::Or,
            AtomicRmwOp::Xor => Self::Xor,
            AtomicRmwOp::Xchg => Self::Xchg,
            AtomicRmwOp::Umin => Self::Umin,
            AtomicRmwOp::Umax => Self::Umax,
            AtomicRmwOp::Smin => Self::Smin,
            AtomicRmwOp::Smax => Self::Smax,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        use AtomicOp::{Fadd, FlushingFadd, Fmax, Fmaximum, Fmin, Fminimum};
        matches!(self, Fadd | Fmin | Fmax | Fminimum | Fmaximum | FlushingFadd)
    }
}

keywords! {
    /// How a reduction or a scan combines lanes. Floats combine in an unspecified order.
    pub enum ReduceOp {
        Add = "add",
        Mul = "mul",
        And = "and",
        Or = "or",
        Xor = "xor",
        Smin = "smin",
        Smax = "smax",
        Umin = "umin",
        Umax = "umax",
        Fadd = "fadd",
        Fmul = "fmul",
        /// The least, ignoring NaNs.
        Fmin = "fmin",
        /// The greatest, ignoring NaNs.
        Fmax = "fmax",
    }
}

impl ReduceOp {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Fadd | Self::Fmul | Self::Fmin | Self::Fmax)
    }
}

keywords! {
    /// A function of the built-in math library, with C's meaning and OpenCL's error bounds.
    pub enum MathFn {
        Exp = "exp",
        Exp2 = "exp2",
        Exp10 = "exp10",
        Expm1 = "expm1",
        Log = "log",
        Log2 = "log2",
        Log10 = "log10",
        Log1p = "log1p",
        Pow = "pow",
        Sin = "sin",
        Cos = "cos",
        Tan = "tan",
        Asin = "asin",
        Acos = "acos",
        Atan = "atan",
        Atan2 = "atan2",
        Sinh = "sinh",
        Cosh = "cosh",
        Tanh = "tanh",
        Erf = "erf",
        Cbrt = "cbrt",
        Hypot = "hypot",
        Fmod = "fmod",
        /// To the nearest integer, ties away from zero.
        Round = "round",
        Asinh = "asinh",
        Acosh = "acosh",
        Atanh = "atanh",
        Sinpi = "sinpi",
        Cospi = "cospi",
        Tanpi = "tanpi",
        Asinpi = "asinpi",
        Acospi = "acospi",
        Atanpi = "atanpi",
        Atan2pi = "atan2pi",
        /// `e^(y ln x)`, without `pow`'s special cases.
        Powr = "powr",
        /// The second operand is an `i32`.
        Pown = "pown",
        /// The second operand is an `i32`.
        Rootn = "rootn",
        Remainder = "remainder",
        /// The low 7 bits of the quotient that `remainder` takes away, with its sign, as a float.
        Quotient = "quotient",
        Erfc = "erfc",
        /// `e^(x²) erfc(x)`
        Erfcx = "erfcx",
        Erfinv = "erfinv",
        Erfcinv = "erfcinv",
        /// The standard normal distribution's cumulative function.
        Ncdf = "ncdf",
        Ncdfinv = "ncdfinv",
        Tgamma = "tgamma",
        Lgamma = "lgamma",
        J0 = "j0",
        J1 = "j1",
        Y0 = "y0",
        Y1 = "y1",
        /// A modified Bessel function of the first kind.
        I0 = "i0",
        /// A modified Bessel function of the first kind.
        I1 = "i1",
    }
}

impl MathFn {
    /// For this project's front ends: the function with this spelling.
    #[doc(hidden)]
    pub fn from_name(name: &str) -> Option<Self> {
        crate::keyword::Keyword::from_word(name)
    }

    pub(super) fn operands(self) -> &'static [Operand] {
        use MathFn::*;
        match self {
            Pow | Powr | Atan2 | Atan2pi | Hypot | Fmod | Remainder | Quotient => &[T, T],
            Pown | Rootn => &[T, PerLane(I32)],
            _ => &[T],
        }
    }

    /// The types of its operands, for a scalar float type.
    pub(crate) fn operand_types(self, ty: Type) -> impl Iterator<Item = Type> {
        self.operands().iter().map(move |&operand| if operand == T { ty } else { I32 })
    }
}

keywords! {
    /// Where the host prints.
    pub enum Stream implies Stdout {
        Stdout = "stdout",
        Stderr = "stderr",
    }
}

keywords! {
    /// A step of the calling convention, which only the compiler itself can ask for.
    pub enum Linkage {
        /// `(index, word)`: sets a register that carries an argument or a result.
        Put = "put",
        /// `(index) -> word`
        Get = "get",
        /// `(function)`
        Call = "call",
        /// `() -> i32`: where the function's frame ends.
        StackTop = "stack_top",
        /// `(i32)`: keeps callees from the stack below this offset.
        RaiseStack = "raise_stack",
    }
}

keywords! {
    /// An instruction that may be promised not to overflow.
    pub enum IntegerOp {
        Iadd = "iadd",
        Isub = "isub",
        Imul = "imul",
        Ishl = "ishl",
    }
}

keywords! {
    /// The overflow that is promised not to happen.
    pub enum Overflow {
        Either = "nsw_nuw",
        Signed = "nsw",
        Unsigned = "nuw",
    }
}

keywords! {
    /// A sum or a difference that stops at the ends of its type's range.
    pub enum SaturatingOp {
        Sadd = "sadd_sat",
        Uadd = "uadd_sat",
        Ssub = "ssub_sat",
        Usub = "usub_sat",
    }
}

keywords! {
    /// One of OCP's 8-bit floats, held as an `i8`.
    pub enum SmallFloat {
        /// Up to 448, with no infinity.
        E4m3 = "e4m3",
        /// Up to 57,344.
        E5m2 = "e5m2",
    }
}
