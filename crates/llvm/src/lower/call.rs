//! Calls, and the module's own functions, which the back end inlines.

use cranelift_amdgpu::ErrorKind;
use cranelift_amdgpu::cranelift_codegen::ir::{
    self, AbiParam, ExtFuncData, ExternalName, InstBuilder, Signature, UserFuncName, Value,
};
use cranelift_amdgpu::cranelift_codegen::isa::CallConv;
use smallvec::SmallVec;

use super::Lowering;
use super::bulk::Source;
use super::memory::Place;
use super::value::{Lowered, Scalar};
use super::variable::resolve;
use crate::error::{Result, error_of_kind, over_limit, unsupported};
use crate::lexer::plain_name;
use crate::syntax::{Function, GlobalKind, Instruction, Operand, Parameter, Term};
use crate::types::{Type, TypeId, space};

impl Lowering<'_, '_> {
    /// The sigil keeps a function called `exp` or `barrier` from hiding that GPU operation.
    fn helper_name(&self, function: &Function) -> String {
        format!("@{}", plain_name(self.syntax[function.global].name))
    }

    fn signature(&self, function: &Function) -> Result<Signature> {
        let mut signature = Signature::new(CallConv::Fast);
        signature.returns.extend(self.piece_types(function.result)?.into_iter().map(AbiParam::new));
        for parameter in &self.syntax.parameters[function.parameters.range()] {
            self.count_scalars(parameter.ty)?;
            signature.params.extend(self.piece_types(parameter.ty)?.into_iter().map(AbiParam::new));
            if signature.params.len() > usize::from(u16::MAX) {
                over_limit!(self.emit.at, "a function may receive at most {} scalars", u16::MAX);
            }
        }
        signature.params.extend(function.is_variadic.then(|| AbiParam::new(ir::types::I64)));
        Ok(signature)
    }

    pub(super) fn helper(mut self) -> Result<ir::Function> {
        self.emit.func.name = UserFuncName::testcase(self.helper_name(self.function));
        self.emit.func.signature = self.signature(self.function)?;
        for parameter in &self.syntax.parameters[self.function.parameters.range()] {
            let mut value = self.block_parameter(self.emit.entry, parameter.ty)?;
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
            unsupported!(callee.at, "indirect calls are not supported");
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
        if helper.is_kernel {
            unsupported!(self.emit.at, "`@{name}` is a kernel, which only the host can call");
        }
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
        let callee = match self.emit.helpers.get(&helper.global) {
            Some(&callee) => callee,
            None => self.import_helper(helper)?,
        };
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
        let (call, start) = (self.emit.ins().call(callee, &values), self.scalars.len());
        for result in SmallVec::<[Value; 4]>::from_slice(self.emit.func.dfg.inst_results(call)) {
            self.push_lanes(result);
        }
        Ok((helper.result != TypeId::VOID).then(|| self.since(helper.result, start)))
    }

    fn import_helper(&mut self, helper: &Function) -> Result<ir::FuncRef> {
        self.shared.needed.add(helper.global);
        let (name, signature) =
            (ExternalName::testcase(self.helper_name(helper)), self.signature(helper)?);
        let func = &mut self.emit.func;
        let signature = func.import_signature(signature);
        let callee = func.import_function(ExtFuncData {
            name,
            signature,
            colocated: false,
            patchable: false,
        });
        self.emit.helpers.insert(helper.global, callee);
        Ok(callee)
    }
}
