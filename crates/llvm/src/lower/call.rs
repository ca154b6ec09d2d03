//! Calls, and the module's own functions. The back end decides which of those it inlines.

use cranelift_amdgpu::ErrorKind;
use cranelift_amdgpu::cranelift_codegen::ir::{
    self, AbiParam, InstBuilder, Signature, UserFuncName, Value,
};
use cranelift_amdgpu::cranelift_codegen::isa::CallConv;
use smallvec::SmallVec;

use super::Lowering;
use super::bulk::Source;
use super::memory::Place;
use super::value::{Lowered, Scalar};
use super::variable::resolve;
use crate::error::{Position, Result, error_of_kind, over_limit, unsupported};
use crate::lexer::plain_name;
use crate::syntax::{
    Flags, Function, GlobalId, GlobalKind, Instruction, Operand, Parameter, Syntax, Term,
};
use crate::types::{Type, TypeId, space};

/// The sigil keeps a function called `exp` or `barrier` from hiding that GPU operation.
pub fn helper_name(syntax: &Syntax<'_>, function: GlobalId) -> String {
    format!("@{}", plain_name(syntax[function].name))
}

pub fn refuse_kernel(syntax: &Syntax<'_>, function: &Function, at: Position) -> Result<()> {
    if function.is_kernel {
        let name = syntax[function.global].name;
        unsupported!(at, "`@{name}` is a kernel, which only the host can call");
    }
    Ok(())
}

impl Lowering<'_, '_> {
    fn check_parameter_count(&self, count: usize) -> Result<()> {
        if count > usize::from(u16::MAX) {
            over_limit!(self.emit.at, "a function may receive at most {} scalars", u16::MAX);
        }
        Ok(())
    }

    fn signature(&self, function: &Function) -> Result<Signature> {
        let mut signature = Signature::new(CallConv::Fast);
        signature.returns.extend(self.piece_types(function.result)?.into_iter().map(AbiParam::new));
        for parameter in &self.syntax.parameters[function.parameters.range()] {
            self.count_scalars(parameter.ty)?;
            signature.params.extend(self.piece_types(parameter.ty)?.into_iter().map(AbiParam::new));
            self.check_parameter_count(signature.params.len())?;
        }
        signature.params.extend(function.is_variadic.then(|| AbiParam::new(ir::types::I64)));
        Ok(signature)
    }

    pub(super) fn helper(mut self) -> Result<ir::Function> {
        self.emit.func.name =
            UserFuncName::testcase(helper_name(self.syntax, self.function.global));
        self.emit.func.signature = self.signature(self.function)?;
        for parameter in &self.syntax.parameters[self.function.parameters.range()] {
            let mut value = self.block_parameter(self.emit.entry, parameter.ty)?;
            if self.function.attributes.never_inlined && value.len == 1 {
                // In a callee, nothing else says which memory a pointer is in.
                let bits = self.pointers_to_bits(value);
                value = self.bits_to_pointers(bits, parameter.ty);
            }
            if let Some(pointee) = parameter.attributes.by_value {
                value = self.private_copy(parameter, value, pointee)?;
            }
            self.bind(parameter.local, value);
        }
        if self.function.is_variadic {
            let first = self.block_parameter(self.emit.entry, TypeId::FLAT_POINTER)?;
            self.variable_arguments = Some(first);
        }
        self.body()
    }

    /// A function may change its `byval` argument without the caller seeing it.
    fn private_copy(
        &mut self,
        parameter: &Parameter,
        pointer: Lowered,
        pointee: TypeId,
    ) -> Result<Lowered> {
        let Type::Pointer(space @ (space::PRIVATE | space::FLAT)) = self.types.get(pointer.ty)
        else {
            unsupported!(
                self.emit.at,
                "a `byval` parameter must be a pointer in address space 5 or 0"
            );
        };
        let layout = self.layout(pointee)?;
        let align = parameter.attributes.align.map_or(layout.align, u64::from);
        let (original, copy) =
            (self.address(pointer, 0, space), self.stack_slot(layout.size, align)?);
        let source = Source::Memory(Place::new(original, align));
        self.copy_bytes(Place::new(copy, align), source, layout.size);
        Ok(self.single(pointer.ty, Scalar::Address(copy)))
    }

    pub(super) fn call(
        &mut self,
        call: &Instruction,
        operands: &[Operand],
    ) -> Result<Option<Lowered>> {
        let (callee, arguments) = (&operands[0], &operands[1..]);
        if let Term::Assembly { text, is_volatile } = callee.term {
            return self.assembly(text, is_volatile, call.ty, arguments);
        }
        let Some((global, 0)) = resolve(self.syntax, self.types, callee) else {
            return self.call_indirectly(call, operands);
        };
        let result = match self.syntax[global].kind {
            GlobalKind::Function(index) => {
                self.call_helper(&self.syntax.functions[index as usize], arguments)?
            }
            GlobalKind::Declaration | GlobalKind::Undefined => {
                self.call_builtin(global, call, callee, arguments)?
            }
            GlobalKind::Refused(ref error) => return Err(error.clone()),
            _ => unsupported!(callee.at, "`@{}` is not a function", self.syntax[global].name),
        };
        let returned = result.map_or(TypeId::VOID, |result| result.ty);
        if returned != call.ty {
            let (name, returned) = (self.syntax[global].name, self.types.show(returned));
            // LLVM checks the types of a call only if it is to an intrinsic.
            let kind = if name.starts_with("llvm.") {
                ErrorKind::BadInput
            } else {
                ErrorKind::Unsupported
            };
            let message =
                format!("`@{name}` returns `{returned}` here, not `{}`", self.types.show(call.ty));
            return Err(error_of_kind(kind, callee.at, message));
        }
        Ok(result)
    }

    fn call_helper(&mut self, helper: &Function, arguments: &[Operand]) -> Result<Option<Lowered>> {
        let name = self.syntax[helper.global].name;
        let parameters = &self.syntax.parameters[helper.parameters.range()];
        refuse_kernel(self.syntax, helper, self.emit.at)?;
        if arguments.len() < parameters.len()
            || arguments.len() > parameters.len() && !helper.is_variadic
        {
            unsupported!(
                self.emit.at,
                "`@{name}` takes {} arguments, not {}",
                parameters.len(),
                arguments.len()
            );
        }
        let callee = self.import_helper(helper)?;
        let mut values = SmallVec::<[Value; 8]>::new();
        for (argument, parameter) in arguments.iter().zip(parameters) {
            self.expect_type(argument, parameter.ty)
                .map_err(|error| error.with_kind(ErrorKind::Unsupported))?;
            let value = self.operand(argument)?;
            self.split_into_pieces(value, |piece| values.push(piece));
        }
        if helper.is_variadic {
            values.push(self.pass_variable_arguments(&arguments[parameters.len()..])?);
        }
        self.charge(values.len())?;
        let call = self.emit.ins().call(callee, &values);
        Ok(self.results_of(call, helper.result))
    }

    fn call_indirectly(
        &mut self,
        call: &Instruction,
        operands: &[Operand],
    ) -> Result<Option<Lowered>> {
        if call.flags.contains(Flags::VARIADIC) {
            unsupported!(call.at, "an indirect call with variable arguments is not supported");
        }
        let (pointer, mut values) = (self.value(&operands[0], TypeId::FLAT_POINTER)?, Vec::new());
        for argument in &operands[1..] {
            let value = self.operand(argument)?;
            self.split_into_pieces(value, |piece| values.push(piece));
        }
        self.check_parameter_count(values.len() + 1)?;
        self.charge(values.len())?;
        let signature = self.emit.signature_for(&values, &self.piece_types(call.ty)?);
        let signature = self.emit.func.import_signature(signature);
        let inst = self.emit.ins().call_indirect(signature, pointer, &values);
        Ok(self.results_of(inst, call.ty))
    }

    fn results_of(&mut self, call: ir::Inst, ty: TypeId) -> Option<Lowered> {
        let start = self.scalars.len();
        for result in SmallVec::<[Value; 4]>::from_slice(self.emit.func.dfg.inst_results(call)) {
            self.push_lanes(result);
        }
        (ty != TypeId::VOID).then(|| self.since(ty, start))
    }

    pub(super) fn function_pointer(
        &mut self,
        function: &Function,
        operand: &Operand,
    ) -> Result<Value> {
        refuse_kernel(self.syntax, function, operand.at)?;
        self.expect_type(operand, TypeId::FLAT_POINTER)?;
        let callee = self.import_helper(function)?;
        Ok(self.emit.ins().func_addr(ir::types::I64, callee))
    }

    fn import_helper(&mut self, helper: &Function) -> Result<ir::FuncRef> {
        if let Some(&callee) = self.emit.helpers.get(&helper.global) {
            return Ok(callee);
        }
        self.shared.needed.add(helper.global);
        let callee =
            self.emit.import(&helper_name(self.syntax, helper.global), self.signature(helper)?);
        self.emit.helpers.insert(helper.global, callee);
        Ok(callee)
    }
}
