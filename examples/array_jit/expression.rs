//! Array expressions: their syntax, and their CLIF, which is the same for the CPU and the GPU.

use anyhow::{Context, Result, bail, ensure};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};
use cranelift_amdgpu::cranelift_frontend::FunctionBuilder;

/// The names of the input arrays.
pub const ARRAYS: [&str; 3] = ["a", "b", "c"];
const MAX_NESTING: usize = 100;

/// A step of a stack machine.
#[derive(Clone, Copy)]
enum Step {
    Array(usize),
    Constant(f32),
    Negate,
    Sqrt,
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// Numbers, the arrays, `+ - * /`, `sqrt` and parentheses, in postfix order.
pub struct Expression(Vec<Step>);

impl Expression {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser { rest: text.trim(), steps: Vec::new() };
        parser.sum(0)?;
        ensure!(parser.rest.is_empty(), "expected an operator at `{}`", parser.rest);
        Ok(Self(parser.steps))
    }

    /// Emits `out[index] = expression`. `pointers` are `out` and then the arrays.
    pub fn emit(&self, builder: &mut FunctionBuilder, pointers: &[Value], index: Value) {
        let index = builder.ins().uextend(types::I64, index);
        let element_bytes = builder.ins().iconst(types::I64, 4);
        let offset = builder.ins().imul(index, element_bytes);
        let flags = MemFlagsData::trusted();
        let mut stack = Vec::new();
        for &step in &self.0 {
            let mut pop = || stack.pop().expect("the parser puts operands before their operator");
            let value = match step {
                Step::Array(array) => {
                    let address = builder.ins().iadd(pointers[1 + array], offset);
                    builder.ins().load(types::F32, flags, address, 0)
                }
                Step::Constant(constant) => builder.ins().f32const(constant),
                Step::Negate => builder.ins().fneg(pop()),
                Step::Sqrt => builder.ins().sqrt(pop()),
                binary => match (binary, pop(), pop()) {
                    (Step::Add, right, left) => builder.ins().fadd(left, right),
                    (Step::Subtract, right, left) => builder.ins().fsub(left, right),
                    (Step::Multiply, right, left) => builder.ins().fmul(left, right),
                    (_, right, left) => builder.ins().fdiv(left, right),
                },
            };
            stack.push(value);
        }
        let address = builder.ins().iadd(pointers[0], offset);
        builder.ins().store(flags, stack[0], address, 0);
    }
}

struct Parser<'a> {
    rest: &'a str,
    steps: Vec<Step>,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn take_operator(&mut self, operators: [(&str, Step); 2]) -> Option<Step> {
        operators.into_iter().find(|(token, _)| self.take(token)).map(|(_, step)| step)
    }

    fn sum(&mut self, depth: usize) -> Result<()> {
        self.product(depth)?;
        while let Some(step) = self.take_operator([("+", Step::Add), ("-", Step::Subtract)]) {
            self.product(depth)?;
            self.steps.push(step);
        }
        Ok(())
    }

    fn product(&mut self, depth: usize) -> Result<()> {
        self.factor(depth)?;
        while let Some(step) = self.take_operator([("*", Step::Multiply), ("/", Step::Divide)]) {
            self.factor(depth)?;
            self.steps.push(step);
        }
        Ok(())
    }

    fn factor(&mut self, depth: usize) -> Result<()> {
        ensure!(depth < MAX_NESTING, "the expression nests more than {MAX_NESTING} deep");
        if let Some(step) = self.take_operator([("-", Step::Negate), ("sqrt", Step::Sqrt)]) {
            self.factor(depth + 1)?;
            self.steps.push(step);
        } else if self.take("(") {
            self.sum(depth + 1)?;
            ensure!(self.take(")"), "expected `)` at `{}`", self.rest);
        } else if let Some(array) = ARRAYS.iter().position(|name| self.take(name)) {
            self.steps.push(Step::Array(array));
        } else {
            let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
            let (number, rest) = self.rest.split_at(
                self.rest.find(|character| !is_numeric(character)).unwrap_or(self.rest.len()),
            );
            if number.is_empty() {
                bail!("expected a number or one of {ARRAYS:?} at `{rest}`");
            }
            let constant = number.parse().with_context(|| format!("`{number}` is no number"))?;
            self.steps.push(Step::Constant(constant));
            self.rest = rest.trim_start();
        }
        Ok(())
    }
}
