//! Emitting GPU operations, with `cranelift-frontend` or straight into a function.

use super::fragments::{self, Tile};
use super::{
    AtomicOp, Axis, Fragment, GpuOp, Major, MathFn, MatrixProduct, Order, ReduceOp, Scope,
};
use crate::Variable;
use cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, FuncRef, Function, GlobalValueData, Inst, InstBuilder,
    Signature, Type, Value, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;
use smallvec::SmallVec;

impl GpuOp {
    /// Declares the operation in `func` with these types, or finds that declaration, for callers
    /// that don't use a [`GpuBuilder`]. The types are checked when the kernel is compiled.
    pub fn import(self, func: &mut Function, params: &[Type], result: Option<Type>) -> FuncRef {
        let name = self.to_string();
        let declared = func.dfg.ext_funcs.iter().find(|&(callee, data)| {
            matches!(&data.name, ExternalName::TestCase(text) if text.raw() == name.as_bytes())
                && has_types(func, callee, params, result)
        });
        let declared = declared.map(|(callee, _)| callee);
        declared.unwrap_or_else(|| self.declare(func, params, result))
    }

    pub(crate) fn declare(
        self,
        func: &mut Function,
        params: &[Type],
        result: Option<Type>,
    ) -> FuncRef {
        let mut signature = Signature::new(CallConv::Fast);
        signature.params.extend(params.iter().copied().map(AbiParam::new));
        signature.returns.extend(result.map(AbiParam::new));
        let signature = func.import_signature(signature);
        let name = ExternalName::testcase(self.to_string());
        func.import_function(ExtFuncData { name, signature, colocated: false, patchable: false })
    }
}

/// Whether `callee` is declared with these types.
pub(crate) fn has_types(
    func: &Function,
    callee: FuncRef,
    params: &[Type],
    result: Option<Type>,
) -> bool {
    let same = |declared: &[AbiParam], types: &[Type]| {
        declared.iter().map(|param| &param.value_type).eq(types)
    };
    func.dfg.signatures.get(func.dfg.ext_funcs[callee].signature).is_some_and(|signature| {
        same(&signature.params, params) && same(&signature.returns, result.as_slice())
    })
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for cranelift_frontend::FunctionBuilder<'_> {}
}

/// GPU operations for a [`FunctionBuilder`]. The first three methods emit any [`GpuOp`]; the rest
/// are short for the common ones. Types are checked when the kernel is compiled.
pub trait GpuBuilder: sealed::Sealed {
    /// Emits an operation whose result's type follows from its operands.
    fn gpu(&mut self, op: GpuOp, operands: &[Value]) -> Value;

    /// Emits an operation whose result's type is the caller's choice: a load or a conversion.
    fn gpu_as(&mut self, op: GpuOp, result: Type, operands: &[Value]) -> Value;

    /// Emits an operation for its effect: a store, a fence or a barrier.
    fn gpu_effect(&mut self, op: GpuOp, operands: &[Value]) -> Inst;

    /// The address of a variable of the module: `i32` in LDS, `i64` elsewhere.
    fn variable_address(&mut self, variable: &Variable) -> Value;

    /// The work-item's position in the grid, as an `i32`.
    fn global_id(&mut self, axis: Axis) -> Value;

    /// `a × b + c`, each as its [`Fragment`]. All of the wave's lanes must be active.
    fn multiply_matrices(&mut self, product: MatrixProduct, operands: [Value; 3]) -> Value;

    /// Loads the lane's share of the matrix at `address`. `stride` is an `i32`: how many elements
    /// lie from the start of one row to that of the next, or for [`Major::Column`] of one column.
    fn load_fragment(
        &mut self,
        fragment: Fragment,
        major: Major,
        address: Value,
        stride: Value,
    ) -> Value;

    /// The inverse of [`Self::load_fragment`].
    fn store_fragment(
        &mut self,
        fragment: Fragment,
        major: Major,
        address: Value,
        stride: Value,
        value: Value,
    );

    /// [`Fragment::position`] of `i32`s that are computed at run time.
    fn fragment_position(&mut self, fragment: Fragment, lane: Value, index: Value) -> [Value; 2];

    /// See [`GpuOp::WorkitemId`].
    fn workitem_id(&mut self, axis: Axis) -> Value {
        self.gpu(GpuOp::WorkitemId(axis), &[])
    }

    /// See [`GpuOp::WorkgroupId`].
    fn workgroup_id(&mut self, axis: Axis) -> Value {
        self.gpu(GpuOp::WorkgroupId(axis), &[])
    }

    /// See [`GpuOp::WorkgroupSize`].
    fn workgroup_size(&mut self, axis: Axis) -> Value {
        self.gpu(GpuOp::WorkgroupSize(axis), &[])
    }

    /// See [`GpuOp::WorkgroupCount`].
    fn workgroup_count(&mut self, axis: Axis) -> Value {
        self.gpu(GpuOp::WorkgroupCount(axis), &[])
    }

    /// See [`GpuOp::Barrier`].
    fn barrier(&mut self) -> Inst {
        self.gpu_effect(GpuOp::Barrier, &[])
    }

    /// See [`GpuOp::AtomicRmw`].
    fn atomic(
        &mut self,
        op: AtomicOp,
        order: Order,
        scope: Scope,
        address: Value,
        value: Value,
    ) -> Value {
        self.gpu(GpuOp::AtomicRmw(op, order, scope), &[address, value])
    }

    /// See [`GpuOp::Reduce`].
    fn reduce(&mut self, op: ReduceOp, value: Value) -> Value {
        self.gpu(GpuOp::Reduce(op), &[value])
    }

    /// See [`GpuOp::Math`].
    fn math(&mut self, function: MathFn, operands: &[Value]) -> Value {
        self.gpu(GpuOp::Math(function), operands)
    }
}

fn types_of(func: &Function, values: &[Value]) -> SmallVec<[Type; 6]> {
    values.iter().map(|&value| func.dfg.value_type(value)).collect()
}

impl GpuBuilder for FunctionBuilder<'_> {
    fn gpu(&mut self, op: GpuOp, operands: &[Value]) -> Value {
        // If the operation has no result, the compiler reports this signature as wrong.
        let result = op.result_type(&types_of(self.func, operands)).unwrap_or(types::I32);
        self.gpu_as(op, result, operands)
    }

    fn gpu_as(&mut self, op: GpuOp, result: Type, operands: &[Value]) -> Value {
        let params = types_of(self.func, operands);
        let callee = op.import(self.func, &params, Some(result));
        let call = self.ins().call(callee, operands);
        self.inst_results(call)[0]
    }

    fn gpu_effect(&mut self, op: GpuOp, operands: &[Value]) -> Inst {
        let params = types_of(self.func, operands);
        let callee = op.import(self.func, &params, op.result_type(&params));
        self.ins().call(callee, operands)
    }

    fn variable_address(&mut self, variable: &Variable) -> Value {
        let name = ExternalName::testcase(variable.name());
        let symbol =
            GlobalValueData::Symbol { name, offset: 0.into(), colocated: false, tls: false };
        let declared = self.func.global_values.iter().find(|(_, data)| **data == symbol);
        let declared = declared.map(|(global, _)| global);
        let global = declared.unwrap_or_else(|| self.create_global_value(symbol));
        self.ins().symbol_value(variable.kind().address_type(), global)
    }

    fn global_id(&mut self, axis: Axis) -> Value {
        let (group, size) = (self.workgroup_id(axis), self.workgroup_size(axis));
        let first = self.ins().imul(group, size);
        let item = self.workitem_id(axis);
        self.ins().iadd(first, item)
    }

    fn multiply_matrices(&mut self, product: MatrixProduct, operands: [Value; 3]) -> Value {
        fragments::multiply(self, product, operands)
    }

    fn load_fragment(
        &mut self,
        fragment: Fragment,
        major: Major,
        address: Value,
        stride: Value,
    ) -> Value {
        Tile { fragment, address, stride, major }.load(self)
    }

    fn store_fragment(
        &mut self,
        fragment: Fragment,
        major: Major,
        address: Value,
        stride: Value,
        value: Value,
    ) {
        Tile { fragment, address, stride, major }.store(self, value);
    }

    fn fragment_position(&mut self, fragment: Fragment, lane: Value, index: Value) -> [Value; 2] {
        fragments::position(self, fragment, lane, Some(index))
    }
}
