//! Builds a kernel from choices.
//!
//! Every kernel ends, stays inside its buffers, has no race, and never shows a NaN's bits, so it
//! has one right result. It may trap. It computes on variables, and writes what is to be compared
//! into its own row of the outputs.

mod arrays;
mod atomics;
mod control;
mod counted;
mod floats;
mod idioms;
mod integers;
mod matrix;
mod memory;
mod patterns;
mod subgroup;
mod values;
mod vectors;

use cranelift_amdgpu::{Argument, Axis, GpuBuilder, Kernel, Module, Variable as ModuleVariable};
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, MemFlagsData, Opcode, Signature, Type, UserFuncName,
    Value,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Variable};

use crate::choices::Choices;
use crate::clif::Focus;
use crate::clif::inputs::*;
use crate::edges::float_like;
use crate::setup::{KERNEL_NAME, Setup};

const COMMON_TYPES: &[Type] = &[I32, I32, I32, I64, I64, I8, I16, F32, F32, F64];
const RARE_TYPES: &[Type] = &[I128, F16, I8X16, I16X8, I32X4, I64X2, F16X8, F32X4, F64X2];

/// The most times that counted loops make one work-item run a statement.
const MAX_REPEATS: u32 = 64;

pub fn module(
    focus: Focus,
    workgroup_size: u32,
    has_products: bool,
    mut choices: Choices,
) -> Module {
    let mut signature = Signature::new(CallConv::Fast);
    let types = [&[I64, I64, I64, I32], NUMBER_TYPES, &[I64]].concat();
    signature.params.extend(types.into_iter().map(AbiParam::new));
    let mut function =
        Function::with_name_signature(UserFuncName::testcase(KERNEL_NAME), signature);
    let (knows_size, is_restricted) = (choices.one_in(3), !choices.one_in(3));
    let claims_preoptimised = choices.one_in(4);

    let mut context = FunctionBuilderContext::new();
    let mut body = Body::new(FunctionBuilder::new(&mut function, &mut context), choices, focus);
    body.may_alias = !is_restricted;
    body.fill(has_products);
    body.builder.seal_all_blocks();
    let target = Setup::families().next().expect("there are GPUs");
    body.builder.finalize(target.frontend_config());

    let mut kernel = Kernel::new(KERNEL_NAME, function).with_preoptimised(claims_preoptimised);
    for index in 0..3 {
        let pointer =
            if is_restricted { Argument::pointer().with_noalias() } else { Argument::pointer() };
        let is_input = is_restricted && index == 1;
        kernel =
            kernel.with_argument(index, if is_input { pointer.with_readonly() } else { pointer });
    }
    kernel = kernel.with_argument(ALIAS_ARGUMENT, Argument::pointer());
    if focus == Focus::Registers {
        // A larger workgroup would leave no room for AGPRs.
        kernel = kernel.with_max_workgroup_size(256);
    }
    if knows_size {
        kernel = kernel.with_workgroup_size([workgroup_size, 1, 1]);
    }
    let mut module = Module::new();
    module.add_kernel(kernel).add_variable(lds());
    module
}

fn lds() -> ModuleVariable {
    ModuleVariable::lds("lds", LDS_BYTES.into()).with_align(16)
}

/// A variable, with what may be assigned to it.
#[derive(Clone, Copy)]
struct Local {
    variable: Variable,
    ty: Type,
    /// Only uniform expressions. It still diverges if only some lanes assign it.
    is_uniform: bool,
    /// Only the results of comparisons.
    is_boolean: bool,
}

/// What the statements around have set up. Its values dominate everything inside them.
#[derive(Clone, Default)]
struct Context {
    /// The most times that a work-item gets here.
    repeats: u32,
    /// Whether all work-items get here together, as a barrier needs.
    is_converged: bool,
    /// Where `break` and `continue` may go.
    labels: Vec<Block>,
    counters: Vec<counted::Counter>,
    /// Comparisons that a branch before has tested.
    decided: Vec<idioms::Comparison>,
    arrays: Vec<arrays::Array>,
    /// Addresses in the work-item's windows that are used again and again.
    places: Vec<memory::Place>,
}

struct Body<'a> {
    focus: Focus,
    builder: FunctionBuilder<'a>,
    choices: Choices<'a>,
    arguments: Vec<Value>,
    global_id: Value,
    input_row: Value,
    output_row: Value,
    next_output: u32,
    locals: Vec<Local>,
    /// The sums of matrix products.
    sums: Vec<Variable>,
    /// Values that dominate the current instruction, and whether each is uniform.
    recent: Vec<(Value, bool)>,
    /// Whether the expression being built must be the same in every lane.
    is_uniform: bool,
    /// Whether i128, f16 and vectors appear.
    has_rare_types: bool,
    memory: Option<memory::Windows>,
    /// Whether the shared buffer may be reached through its second argument too.
    may_alias: bool,
    context: Context,
}

impl<'a> Body<'a> {
    fn new(mut builder: FunctionBuilder<'a>, mut choices: Choices<'a>, focus: Focus) -> Self {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let arguments = builder.block_params(entry).to_vec();
        let global_id = builder.global_id(Axis::X);
        let [output_row, input_row] =
            [(0, OUTPUT_ROW_BYTES), (1, INPUT_ROW_BYTES)].map(|(buffer, bytes)| {
                let stride = builder.ins().iconst(I32, i64::from(bytes));
                let offset = builder.ins().imul(global_id, stride);
                let offset = builder.ins().uextend(I64, offset);
                builder.ins().iadd(arguments[buffer], offset)
            });
        Self {
            has_rare_types: choices.one_in(3),
            builder,
            choices,
            arguments,
            global_id,
            input_row,
            output_row,
            next_output: 0,
            locals: Vec::new(),
            sums: Vec::new(),
            recent: Vec::new(),
            is_uniform: false,
            memory: None,
            focus,
            may_alias: false,
            context: Context { repeats: 1, is_converged: true, ..Context::default() },
        }
    }

    fn fill(&mut self, has_products: bool) {
        match self.focus {
            _ if has_products => {
                self.declare_locals(2..=12);
                self.declare_sums();
                self.phases();
            }
            Focus::Rules => {
                for _ in 0..self.choices.within(1..=5) {
                    self.is_uniform = self.choices.one_in(3);
                    let (ty, depth) = (self.any_type(), self.choices.within(1..=4));
                    let value = self.value(ty, depth);
                    self.observe(value);
                }
            }
            Focus::ControlFlow => {
                self.declare_locals(2..=7);
                self.control_flow();
            }
            Focus::Registers => {
                self.declare_locals(8..=40);
                if self.choices.one_in(3) { self.phases() } else { self.control_flow() }
            }
            Focus::Memory | Focus::Optimiser => {
                self.declare_locals(1..=4);
                self.phases();
            }
        }
        let locals = self.locals.iter().map(|local| local.variable);
        for variable in locals.chain(self.sums.iter().copied()).collect::<Vec<_>>() {
            let value = self.builder.use_var(variable);
            self.observe(value);
        }
        self.ins().return_(&[]);
    }

    fn declare_locals(&mut self, count: std::ops::RangeInclusive<u32>) {
        for _ in 0..self.choices.within(count) {
            let is_boolean = self.choices.one_in(4);
            let ty = if is_boolean { I8 } else { self.any_type() };
            let variable = self.builder.declare_var(ty);
            let local = Local { variable, ty, is_uniform: self.choices.one_in(3), is_boolean };
            self.assign(local);
            self.locals.push(local);
        }
    }

    fn assign(&mut self, local: Local) {
        self.is_uniform = local.is_uniform;
        let depth = self.choices.below(3);
        let value =
            if local.is_boolean { self.condition(depth) } else { self.value(local.ty, depth) };
        self.builder.def_var(local.variable, value);
    }

    /// Builds in a context that `build` may change.
    fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        let result = build(self);
        self.context = outer;
        result
    }

    /// Code without branches.
    fn statements(&mut self) {
        for _ in 0..self.choices.below(4) {
            let local = self.choices.pick(&self.locals);
            self.is_uniform = false;
            if let Some(array) = self.choices.pick_recent(&self.context.arrays)
                && self.choices.one_in(2)
            {
                self.access_array(array);
            } else if !self.sums.is_empty() && self.choices.one_in(10) {
                self.update_sum();
            } else if self.memory.is_some() && !self.choices.one_in(3) {
                self.memory_statement();
            } else if self.choices.one_in(6) {
                let value = self.builder.use_var(local.variable);
                self.observe(value);
            } else {
                self.assign(local);
            }
        }
    }

    fn observe(&mut self, value: Value) {
        let mut value = self.without_nan_bits(value);
        let offset = (self.next_output % OUTPUT_CELLS * CELL_BYTES) as i32;
        self.next_output += 1;
        // Otherwise only a loop's last trip would show.
        if self.context.repeats > 1 && !self.type_of(value).is_vector() && !self.choices.one_in(4) {
            let (ty, row) = (self.type_of(value).as_int(), self.output_row);
            let old = self.ins().load(ty, MemFlagsData::trusted(), row, offset);
            let turned = self.with_constant(Opcode::Imul, old, 3);
            let bits = if self.type_of(value) == ty { value } else { self.bitcast(ty, value) };
            value = self.ins().iadd(turned, bits);
        }
        self.builder.ins().store(MemFlagsData::trusted(), value, self.output_row, offset);
    }

    fn any_type(&mut self) -> Type {
        let is_rare = self.has_rare_types && self.choices.one_in(2);
        self.choices.pick(if is_rare { RARE_TYPES } else { COMMON_TYPES })
    }

    fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    /// A zero that the optimiser can't see through.
    fn opaque_zero(&self) -> Value {
        self.arguments[3]
    }
}
