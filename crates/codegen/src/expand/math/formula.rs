//! Lets formulas be written as formulas: each operator appends one CLIF instruction to a [`Body`].
//!
//! A Rust number may stand for an operand, and takes the type of the value that it meets.

use crate::GpuOp;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, Function, InstBuilder, MemFlagsData, Type, Value,
};
use cranelift_codegen::isa::CallConv;
use std::cell::{Cell, RefCell};
use std::ops;

/// The bits of some constants, for each width.
pub struct Table {
    pub single: &'static [u32],
    pub double: &'static [u64],
}

/// A function under construction, whose result has the type of its first parameter.
pub struct Body {
    function: RefCell<Function>,
    current: Cell<Block>,
}

impl Body {
    pub fn new(parameters: impl Iterator<Item = Type>) -> Self {
        let mut function = Function::new();
        function.signature.call_conv = CallConv::Fast;
        let entry = function.dfg.make_block();
        function.layout.append_block(entry);
        for ty in parameters {
            function.signature.params.push(AbiParam::new(ty));
            function.dfg.append_block_param(entry, ty);
        }
        Self { function: RefCell::new(function), current: Cell::new(entry) }
    }

    /// The function's float parameters and its integer ones, while it is still in its first block.
    pub fn parameters(&self) -> (Vec<Real<'_>>, Vec<Int<'_>>) {
        let values = self.function.borrow().dfg.block_params(self.current.get()).to_vec();
        let (reals, ints) = values.split_at(values.partition_point(|&it| self.type_of(it) != I32));
        (
            reals.iter().map(|&value| Real { body: self, value }).collect(),
            ints.iter().map(|&value| Int { body: self, value }).collect(),
        )
    }

    pub fn finish(self, results: &[Value]) -> Function {
        let returns = results.iter().map(|&result| AbiParam::new(self.type_of(result))).collect();
        self.function.borrow_mut().signature.returns = returns;
        self.append(|at| at.ins().return_(results));
        self.function.into_inner()
    }

    fn append<Output>(&self, build: impl FnOnce(&mut FuncCursor) -> Output) -> Output {
        build(&mut FuncCursor::new(&mut self.function.borrow_mut()).at_bottom(self.current.get()))
    }

    fn type_of(&self, value: Value) -> Type {
        self.function.borrow().dfg.value_type(value)
    }

    fn call(&self, op: GpuOp, arguments: &[Value], result: Type) -> Value {
        let types: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        self.append(|at| {
            let callee = op.import(at.func, &types, Some(result));
            let call = at.ins().call(callee, arguments);
            at.func.dfg.first_result(call)
        })
    }

    fn enter(&self, block: Block) {
        self.function.borrow_mut().layout.append_block(block);
        self.current.set(block);
    }

    fn new_block(&self) -> Block {
        self.function.borrow_mut().dfg.make_block()
    }

    /// A block whose parameters have the types of `like`, and those parameters.
    fn new_join<'a>(&'a self, like: State<'a>) -> (Block, State<'a>) {
        let block = self.new_block();
        let [real, int] = [like.0.value, like.1.value].map(|value| {
            let ty = self.type_of(value);
            self.function.borrow_mut().dfg.append_block_param(block, ty)
        });
        (block, (Real { body: self, value: real }, Int { body: self, value: int }))
    }
}

/// What passes through a branch or round a loop.
pub type State<'a> = (Real<'a>, Int<'a>);

fn block_arguments((real, int): State) -> [BlockArg; 2] {
    [real.value.into(), int.value.into()]
}

/// Runs `step` on the state, and again for as long as the condition that it returns holds.
pub fn repeat<'a>(
    initial: State<'a>,
    step: impl FnOnce(State<'a>) -> (State<'a>, Bool<'a>),
) -> State<'a> {
    let body = initial.0.body;
    let ((header, state), exit) = (body.new_join(initial), body.new_block());
    body.append(|at| at.ins().jump(header, &block_arguments(initial)));
    body.enter(header);
    let (next, again) = step(state);
    body.append(|at| at.ins().brif(again.value, header, &block_arguments(next), exit, &[]));
    body.enter(exit);
    next
}

/// A value of the kind `Kind`, or a Rust number that can become one.
pub trait Operand<Kind>: Copy {
    fn beside(self, other: Kind) -> Kind;
}

/// Declares a kind of value, with the operators that it has.
macro_rules! kind {
    ($(#[$doc:meta])* $kind:ident: $($trait:ident::$method:ident => $opcode:ident),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $kind<'a> {
            body: &'a Body,
            value: Value,
        }

        impl<'a> $kind<'a> {
            fn build(body: &'a Body, build: impl FnOnce(&mut FuncCursor) -> Value) -> Self {
                Self { body, value: body.append(build) }
            }
        }

        impl Operand<Self> for $kind<'_> {
            fn beside(self, _: Self) -> Self {
                self
            }
        }

        $(impl<Right: Operand<Self>> ops::$trait<Right> for $kind<'_> {
            type Output = Self;
            fn $method(self, right: Right) -> Self {
                let right = right.beside(self).value;
                Self::build(self.body, |at| at.ins().$opcode(self.value, right))
            }
        })*
    };
}

kind!(
    /// A float.
    Real: Add::add => fadd, Sub::sub => fsub, Mul::mul => fmul
);
kind!(
    /// An `i32` or an `i64`. `>>` shifts zeros in.
    Int: Add::add => iadd, Sub::sub => isub, Mul::mul => imul, BitAnd::bitand => band,
        BitOr::bitor => bor, Shl::shl => ishl, Shr::shr => ushr
);
kind!(
    /// A condition.
    Bool: BitAnd::bitand => band, BitOr::bitor => bor, BitXor::bitxor => bxor
);

impl<'a> Operand<Real<'a>> for f64 {
    fn beside(self, other: Real<'a>) -> Real<'a> {
        match other.ty() {
            F64 => Real::build(other.body, |at| at.ins().f64const(self)),
            _ => Real::build(other.body, |at| at.ins().f32const(self as f32)),
        }
    }
}

impl<'a> Operand<Int<'a>> for i64 {
    fn beside(self, other: Int<'a>) -> Int<'a> {
        Int::constant(other.body, other.body.type_of(other.value), self)
    }
}

impl ops::Neg for Real<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::build(self.body, |at| at.ins().fneg(self.value))
    }
}

macro_rules! unary_instructions {
    ($($method:ident => $opcode:ident),*) => {
        $(pub fn $method(self) -> Self {
            Self::build(self.body, |at| at.ins().$opcode(self.value))
        })*
    };
}

macro_rules! unary_primitives {
    ($($method:ident => $op:ident),*) => {
        $(pub fn $method(self) -> Self {
            Self { value: self.body.call(GpuOp::$op, &[self.value], self.ty()), ..self }
        })*
    };
}

macro_rules! comparisons {
    ($opcode:ident: $($method:ident => $condition:path),*) => {
        $(pub fn $method(self, right: impl Operand<Self>) -> Bool<'a> {
            let right = right.beside(self).value;
            Bool::build(self.body, |at| at.ins().$opcode($condition, self.value, right))
        })*
    };
}

impl<'a> Real<'a> {
    unary_instructions!(abs => fabs, nearest => nearest, trunc => trunc);
    unary_primitives!(
        native_rcp => NativeRcp, native_rsq => NativeRsq, native_sqrt => NativeSqrt,
        native_exp2 => NativeExp2, native_log2 => NativeLog2, native_sin => NativeSin,
        native_cos => NativeCos, mantissa => FrexpMant
    );
    comparisons!(
        fcmp: lt => FloatCC::LessThan, gt => FloatCC::GreaterThan, eq => FloatCC::Equal,
        ge => FloatCC::GreaterThanOrEqual, ne => FloatCC::NotEqual, unordered => FloatCC::Unordered
    );

    pub fn value(self) -> Value {
        self.value
    }

    pub fn ty(self) -> Type {
        self.body.type_of(self.value)
    }

    pub fn is_double(self) -> bool {
        self.ty() == F64
    }

    /// Whichever of the two is meant for this value's width.
    pub fn by_width<Choice>(self, single: Choice, double: Choice) -> Choice {
        if self.is_double() { double } else { single }
    }

    /// A constant of this value's type.
    pub fn constant(self, number: f64) -> Self {
        number.beside(self)
    }

    /// An `i32` constant in this value's function.
    pub fn int(self, number: i64) -> Int<'a> {
        Int::constant(self.body, I32, number)
    }

    /// The table's numbers for this value's width.
    pub fn numbers(self, table: &Table) -> Vec<f64> {
        match self.ty() {
            F64 => table.double.iter().map(|&bits| f64::from_bits(bits)).collect(),
            _ => table.single.iter().map(|&bits| f32::from_bits(bits).into()).collect(),
        }
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self {
        let (factor, addend) = (factor.beside(self).value, addend.beside(self).value);
        Self::build(self.body, |at| at.ins().fma(self.value, factor, addend))
    }

    /// The polynomial with these coefficients, by Horner's rule.
    pub fn polynomial(self, coefficients: &Table) -> Self {
        let terms = self.numbers(coefficients).into_iter().rev().map(|term| self.constant(term));
        terms.reduce(|sum, term| sum.fma(self, term)).expect("no table is empty")
    }

    /// `x + x³ P(x²)`
    pub fn odd_series(self, coefficients: &Table) -> Self {
        let square = self * self;
        (square * square.polynomial(coefficients)).fma(self, self)
    }

    pub fn copysign(self, sign: Self) -> Self {
        Self::build(self.body, |at| at.ins().fcopysign(self.value, sign.value))
    }

    /// The lesser of the two, or this if it is a NaN.
    pub fn at_most(self, limit: f64) -> Self {
        self.gt(limit).select(self.constant(limit), self)
    }

    /// The greater of the two, or this if it is a NaN.
    pub fn at_least(self, limit: f64) -> Self {
        self.lt(limit).select(self.constant(limit), self)
    }

    pub fn ldexp(self, exponent: Int<'a>) -> Self {
        let value = self.body.call(GpuOp::Ldexp, &[self.value, exponent.value], self.ty());
        Self { value, ..self }
    }

    /// The power of two that goes with `mantissa`, which is in `[0.5, 1)`.
    pub fn exponent(self) -> Int<'a> {
        Int { body: self.body, value: self.body.call(GpuOp::FrexpExp, &[self.value], I32) }
    }

    /// The whole part as an `i32`, saturating, and 0 for a NaN.
    pub fn to_int(self) -> Int<'a> {
        Int::build(self.body, |at| at.ins().fcvt_to_sint_sat(I32, self.value))
    }

    pub fn bits(self) -> Int<'a> {
        let ty = if self.ty() == F32 { I32 } else { I64 };
        Int::build(self.body, |at| at.ins().bitcast(ty, MemFlagsData::new(), self.value))
    }

    pub fn convert(self, ty: Type) -> Self {
        match ty.bits().cmp(&self.ty().bits()) {
            std::cmp::Ordering::Less => {
                Self::build(self.body, |at| at.ins().fdemote(ty, self.value))
            }
            std::cmp::Ordering::Equal => self,
            std::cmp::Ordering::Greater => {
                Self::build(self.body, |at| at.ins().fpromote(ty, self.value))
            }
        }
    }
}

impl<'a> Int<'a> {
    unary_instructions!(negate => ineg);
    comparisons!(
        icmp: eq => IntCC::Equal, ne => IntCC::NotEqual, lt => IntCC::SignedLessThan,
        gt => IntCC::SignedGreaterThan, below => IntCC::UnsignedLessThan
    );

    fn constant(body: &'a Body, ty: Type, number: i64) -> Self {
        let bits = if ty == I32 { i64::from(number as u32) } else { number };
        Self::build(body, |at| at.ins().iconst(ty, bits))
    }

    pub fn min(self, right: impl Operand<Self>) -> Self {
        let right = right.beside(self).value;
        Self::build(self.body, |at| at.ins().smin(self.value, right))
    }

    /// The high half of the unsigned product.
    pub fn mul_high(self, right: Self) -> Self {
        Self::build(self.body, |at| at.ins().umulhi(self.value, right.value))
    }

    /// Extends with zeros, or drops the high bits.
    pub fn resize(self, ty: Type) -> Self {
        match self.body.type_of(self.value) {
            own if own == ty => self,
            I32 => Self::build(self.body, |at| at.ins().uextend(ty, self.value)),
            _ => Self::build(self.body, |at| at.ins().ireduce(ty, self.value)),
        }
    }

    /// The nearest float to this signed integer.
    pub fn to_real(self, ty: Type) -> Real<'a> {
        Real::build(self.body, |at| at.ins().fcvt_from_sint(ty, self.value))
    }
}

impl<'a> Bool<'a> {
    pub fn select(self, then: Real<'a>, otherwise: impl Operand<Real<'a>>) -> Real<'a> {
        let otherwise = otherwise.beside(then).value;
        Real::build(self.body, |at| at.ins().select(self.value, then.value, otherwise))
    }

    pub fn select_int(self, then: Int<'a>, otherwise: impl Operand<Int<'a>>) -> Int<'a> {
        let otherwise = otherwise.beside(then).value;
        Int::build(self.body, |at| at.ins().select(self.value, then.value, otherwise))
    }

    /// `number` if this holds.
    pub fn then_constant(self, number: f64, otherwise: Real<'a>) -> Real<'a> {
        self.select(otherwise.constant(number), otherwise)
    }

    pub fn negate(self, x: Real<'a>) -> Real<'a> {
        self.select(-x, x)
    }

    /// A select whose first side is computed behind a branch, because it is long and rarely needed.
    pub fn branch(self, then: impl FnOnce() -> State<'a>, otherwise: State<'a>) -> State<'a> {
        let body = self.body;
        let (rare, (join, joined)) = (body.new_block(), body.new_join(otherwise));
        body.append(|at| at.ins().brif(self.value, rare, &[], join, &block_arguments(otherwise)));
        body.enter(rare);
        let state = then();
        body.append(|at| at.ins().jump(join, &block_arguments(state)));
        body.enter(join);
        joined
    }
}
