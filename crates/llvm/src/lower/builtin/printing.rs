//! `printf` and `assert`, all through ROCm's printf buffer.
//!
//! clang has often written a message's record already, and then only `__printf_alloc` is left. HIP by
//! default hands the host a message piece by piece instead, which needs a host thread. Here each
//! piece becomes a node on the stack, and the last one has `message.clif` make a record of them.

use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value};
use cranelift_amdgpu::{GpuOp, Module, Stream, Variable};

use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::value::Lowered;
use crate::syntax::{Operand, Term};
use crate::types::{Type, TypeId, space};

/// A node's fields: the node before, the address and the length of its bytes, and the control dword
/// of the record so far. The bytes of numbers follow.
const PREVIOUS: i32 = 0;
const SOURCE: i32 = 8;
const LENGTH: i32 = 16;
const CONTROL: i32 = 20;
const NUMBERS: i32 = 24;
const MAX_NUMBERS: usize = 7;

const ASSERTION_FORMAT: &str = "llvm.amdgcn.assertion";

#[derive(Clone, Copy, PartialEq)]
pub enum PrintFn {
    Printf,
    Allocate,
    Begin(Stream),
    AppendNumbers,
    AppendString,
    AssertionFailed,
}

impl PrintFn {
    /// The functions of the device libraries.
    pub fn of_library(name: &str) -> Option<Self> {
        let Some(name) = name.strip_prefix("__ockl_") else {
            return (name == "__printf_alloc").then_some(Self::Allocate);
        };
        Some(match name.strip_prefix('f').unwrap_or(name).strip_prefix("printf_")? {
            "begin" | "stdout_begin" => Self::Begin(Stream::Stdout),
            "stderr_begin" => Self::Begin(Stream::Stderr),
            "append_args" => Self::AppendNumbers,
            "append_string_n" => Self::AppendString,
            _ => return None,
        })
    }
}

pub fn message_writer() -> ir::Function {
    let module = Module::parse(include_str!("message.clif")).expect("the tests print with it");
    let mut helper = module.helpers()[0].clone();
    helper.srclocs.clear();
    helper
}

pub fn assertion_format() -> Variable {
    Variable::constant(ASSERTION_FORMAT, *b"%s:%u: %s: Device-side assertion `%s' failed.\n\0")
}

impl Lowering<'_, '_> {
    pub(super) fn print_function(
        &mut self,
        function: PrintFn,
        arguments: &[Operand],
    ) -> Result<Option<Lowered>> {
        let (ty, result) = match function {
            PrintFn::Printf => {
                self.space(self.argument_at(arguments, 0)?)?;
                let values = self.all_lanes(arguments)?;
                (TypeId::I32, self.emit.gpu(GpuOp::Printf(Stream::Stdout), I32, &values))
            }
            PrintFn::AssertionFailed => {
                self.argument_at(arguments, 3)?;
                self.shared.needed.assertion_format = true;
                let mut values = vec![self.emit.symbol(ASSERTION_FORMAT, I64)];
                values.extend(self.all_lanes(&[1, 2, 3, 0].map(|index| arguments[index]))?);
                self.emit.gpu_effect(GpuOp::Printf(Stream::Stderr), &values);
                self.trap();
                return Ok(None);
            }
            PrintFn::Allocate => {
                let bytes = self.scalar_arguments(arguments, [TypeId::I32])?;
                let record = self.emit.call_named("printf_alloc", &bytes, I64);
                (self.types.intern(Type::Pointer(space::GLOBAL)), record)
            }
            PrintFn::Begin(stream) => {
                let node = self.stack_slot(NUMBERS as u64, 8)?.base;
                // So far the record is only its control dword.
                let control = self.emit.constant(I32, 4 << 2 | u64::from(stream == Stream::Stderr));
                let none = self.emit.constant(I64, 0);
                self.set_fields(node, [(PREVIOUS, none), (CONTROL, control)]);
                (TypeId::I64, node)
            }
            PrintFn::AppendNumbers | PrintFn::AppendString => {
                (TypeId::I64, self.append(function, arguments)?)
            }
        };
        Ok(Some(self.unpack(ty, result)))
    }

    fn all_lanes(&mut self, arguments: &[Operand]) -> Result<Vec<Value>> {
        let mut lanes = Vec::new();
        for argument in arguments {
            if !(1..=64).contains(&self.lane_bits(argument.ty)) {
                return Err(self.unsupported_type(argument, "a number, a pointer or a vector"));
            }
            let value = self.operand(argument)?;
            lanes.extend((0..value.len as usize).map(|lane| self.lane(value, lane)));
        }
        Ok(lanes)
    }

    fn set_fields(&mut self, node: Value, fields: impl IntoIterator<Item = (i32, Value)>) {
        for (offset, value) in fields {
            self.emit.ins().store(MemFlagsData::trusted(), value, node, offset);
        }
    }

    /// Gives the new node, or after the last one the result of `printf`.
    fn append(&mut self, function: PrintFn, arguments: &[Operand]) -> Result<Value> {
        let (node, previous, source, length, last);
        if function == PrintFn::AppendString {
            let types = [TypeId::I64, TypeId::FLAT_POINTER, TypeId::I64];
            let [before, text, bytes] = self.scalar_arguments(arguments, types)?;
            (node, previous, source) = (self.stack_slot(NUMBERS as u64, 8)?.base, before, text);
            (length, last) = (self.emit.resize(bytes, I32), self.argument_at(arguments, 3)?);
        } else {
            let [before, count] = self.scalar_arguments(arguments, [TypeId::I64, TypeId::I32])?;
            let numbers = self.scalar_arguments(&arguments[2..], [TypeId::I64; MAX_NUMBERS])?;
            let used = self
                .immediate(&arguments[1])
                .map_or(MAX_NUMBERS, |it| MAX_NUMBERS.min(it as usize));
            (node, previous) = (self.stack_slot(NUMBERS as u64 + 8 * used as u64, 8)?.base, before);
            self.set_fields(node, (NUMBERS..).step_by(8).zip(numbers).take(used));
            source = self.emit.add_constant(node, NUMBERS.into());
            (length, last) =
                (self.emit.shift_left(count, 3), self.argument_at(arguments, 2 + MAX_NUMBERS)?);
        }
        // A null string has the length 0, and is printed as an empty one.
        let least = self.emit.constant(I32, (function == PrintFn::AppendString).into());
        let emit = &mut self.emit;
        let (previous, bytes) =
            (emit.gpu_like(GpuOp::Flat, &[previous]), emit.ins().umax(length, least));
        let (past, mask) = (emit.add_constant(bytes, 7), emit.like(bytes, -8));
        let padded = emit.ins().band(past, mask);
        let (control, growth) = (
            emit.ins().load(I32, MemFlagsData::trusted(), previous, CONTROL),
            emit.shift_left(padded, 2),
        );
        let control = emit.ins().iadd(control, growth);
        self.set_fields(
            node,
            [(PREVIOUS, previous), (SOURCE, source), (LENGTH, length), (CONTROL, control)],
        );
        if matches!(last.term, Term::Bits(0)) {
            return Ok(node);
        }
        self.shared.needed.message_writer = true;
        let is_last = self.value(last, TypeId::I32)?;
        let [result] = self
            .when(is_last, [node], |this| [this.emit.call_named("write_message", &[node], I64)]);
        Ok(result)
    }
}
