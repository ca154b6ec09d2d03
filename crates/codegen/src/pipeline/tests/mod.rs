//! Cranelift's interpreter judges the passes: a function must give the same results before and after.

mod atomics;
mod errors;
mod operations;
mod passes;
mod pointers;
mod simplify;
mod slots;
mod wide_types;

use super::{Clif, ClifPasses, Job, Linker, Mutex, Pointers, Symbols};
use crate::ir::edit::instructions;
use crate::{Error, Kernel, Module, OptLevel, Options, Target};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{
    self, AbiParam, Function, InstBuilder, MemFlagsData, Opcode, Signature, Type, Value, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_codegen::settings::{self, Flags};
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::ControlFlow;

const LEVELS: [OptLevel; 2] = [OptLevel::None, OptLevel::Speed];

/// A function's results, or `None` if it trapped.
type Outcome = Option<Vec<DataValue>>;

struct Prepared {
    func: Function,
    symbols: Symbols,
    pointers: Pointers,
}

impl Prepared {
    fn count(&self, opcode: Opcode) -> usize {
        instructions(&self.func)
            .filter(|&inst| self.func.dfg.insts[inst].opcode() == opcode)
            .count()
    }

    /// The names of the operations that it calls, in order.
    fn calls(&self) -> Vec<String> {
        let ops = instructions(&self.func).filter_map(|inst| self.symbols.op_of(&self.func, inst));
        ops.map(|op| op.to_string()).collect()
    }
}

fn parse(text: &str) -> Module {
    Module::parse(text).unwrap_or_else(|error| panic!("{}", error.report("test", text)))
}

/// Runs the passes on the module's last kernel, with the optimiser between them if it is on.
fn try_prepare(module: &Module, gpu: &str, options: &Options) -> Result<Prepared, Error> {
    let (target, index): (Target, _) = (gpu.parse().unwrap(), module.kernels.len() - 1);
    let flags = Flags::new(settings::builder());
    let verify = |func: &Function| {
        cranelift_codegen::verify_function(func, &flags).unwrap_or_else(|e| panic!("{func}{e}"));
    };
    let mut linker = Linker::new(module, options)?;
    let (kernel, plan) = (&module.kernels[index], linker.plan(target.0, index)?);
    let job = Job { target, options, module, kernel, index, is_callee: false, plan: plan.as_ref() };
    let mut clif = Clif::default();
    ClifPasses::default().run(job, &Mutex::new(&mut linker), &mut clif, &mut |_, _| {})?;
    let Clif { func, symbols, locations, .. } = clif;
    verify(&func);
    wide_types::assert_only_bundles(&func, target);
    Ok(Prepared { func, symbols, pointers: locations.pointers })
}

fn prepare(module: &Module, level: OptLevel) -> Prepared {
    try_prepare(module, "gfx1100", &Options::new().with_opt_level(level)).unwrap()
}

/// A function with one block, which `body` fills. It gets a reference to `callee` and the parameters.
fn calling(
    callee: &Function,
    signature: Signature,
    body: impl FnOnce(&mut FuncCursor, ir::FuncRef, &[Value]),
) -> Function {
    let mut func = Function::with_name_signature(ir::UserFuncName::testcase("driver"), signature);
    let name = ir::ExternalName::testcase(&*crate::module::function_name(callee));
    let signature = func.import_signature(callee.signature.clone());
    let callee = ir::ExtFuncData { name, signature, colocated: false, patchable: false };
    let (callee, block) = (func.import_function(callee), func.dfg.make_block());
    func.layout.append_block(block);
    let types: Vec<Type> = func.signature.params.iter().map(|param| param.value_type).collect();
    let params: Vec<_> = types.iter().map(|&ty| func.dfg.append_block_param(block, ty)).collect();
    body(&mut FuncCursor::new(&mut func).at_bottom(block), callee, &params);
    func
}

/// Adds a kernel that calls `subject`, and stores its results 16 bytes apart at a last argument.
fn with_kernel_for(module: &Module, subject: &Function) -> Module {
    let mut signature = Signature::new(CallConv::Fast);
    signature.params.extend(subject.signature.params.iter().map(|p| AbiParam::new(p.value_type)));
    signature.params.push(AbiParam::new(types::I64));
    let func = calling(subject, signature, |cursor, callee, params| {
        let (&out, args) = params.split_last().unwrap();
        let call = cursor.ins().call(callee, args);
        for (index, result) in cursor.func.dfg.inst_results(call).to_vec().into_iter().enumerate() {
            cursor.ins().store(MemFlagsData::new(), result, out, 16 * index as i32);
        }
        cursor.ins().return_(&[]);
    });
    let mut module = module.clone();
    // The interpreter runs one work-item, and knows no operation across lanes.
    module.add_kernel(Kernel::new("kernel", func).with_max_workgroup_size(1));
    module
}

/// The interpreter has no `bitcast` that changes the number of lanes.
fn bitcasts_through_memory(original: &Function) -> Function {
    let mut func = original.clone();
    let slot = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 16, 4);
    let slot = func.create_sized_stack_slot(slot);
    for inst in instructions(original) {
        if let ir::InstructionData::LoadNoOffset { opcode: Opcode::Bitcast, arg, .. } =
            func.dfg.insts[inst]
        {
            let mut cursor = FuncCursor::new(&mut func).at_inst(inst);
            let address = cursor.ins().stack_addr(types::I64, slot, 0);
            cursor.ins().store(MemFlagsData::new(), arg, address, 0);
            func.replace(inst).load(
                original.dfg.ctrl_typevar(inst),
                MemFlagsData::new(),
                address,
                0,
            );
        }
    }
    func
}

/// Runs the first function. The others are what it may call.
fn interpret(functions: &[&Function], args: &[DataValue]) -> Outcome {
    let functions: Vec<_> = functions.iter().map(|&func| bitcasts_through_memory(func)).collect();
    let mut store = FunctionStore::default();
    functions.iter().for_each(|func| store.add(func.name.to_string(), func));
    let mut interpreter = Interpreter::new(InterpreterState::default().with_function_store(store));
    match interpreter.call_by_name(&functions[0].name.to_string(), args).unwrap() {
        ControlFlow::Return(results) => Some(results.to_vec()),
        _ => None,
    }
}

/// Runs a prepared kernel of [`with_kernel_for`]. `models` stand in for the GPU operations.
fn launch(
    kernel: &Function,
    subject: &Function,
    models: &[Function],
    args: &[DataValue],
) -> Outcome {
    let driver = calling(kernel, subject.signature.clone(), |cursor, callee, params| {
        let slot = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 1024, 4);
        let slot = cursor.func.create_sized_stack_slot(slot);
        let out = cursor.ins().stack_addr(types::I64, slot, 0);
        cursor.ins().call(callee, &[params, &[out]].concat());
        let load = |(index, result): (usize, &AbiParam)| {
            cursor.ins().load(result.value_type, MemFlagsData::new(), out, 16 * index as i32)
        };
        let results: Vec<_> = subject.signature.returns.iter().enumerate().map(load).collect();
        cursor.ins().return_(&results);
    });
    interpret(&[&driver, kernel].into_iter().chain(models).collect::<Vec<_>>(), args)
}

/// Random bits, with many bytes at the edges of their ranges.
fn random_value(rng: &mut fastrand::Rng, ty: Type) -> DataValue {
    let (filler, edginess) = ([0, 0xff][rng.usize(..2)], rng.u8(..4));
    let mut byte = || match rng.u8(..4) {
        roll if roll < edginess => filler,
        _ if rng.u8(..4) == 0 => [0x80, 0x7f, 1, 0x40][rng.usize(..4)],
        _ => rng.u8(..),
    };
    DataValue::read_from_slice_le(&[(); 16].map(|()| byte()), ty)
}

/// Equal bits, or two NaNs.
fn agree(ours: &Outcome, theirs: &Outcome, subject: &Function) -> bool {
    let lanes = |values: &Vec<DataValue>| {
        let mut lanes = Vec::new();
        for (value, result) in values.iter().zip(&subject.signature.returns) {
            let (mut bytes, ty) = ([0; 16], result.value_type);
            value.write_to_slice_le(&mut bytes);
            for lane in bytes[..ty.bytes() as usize].chunks(ty.lane_type().bytes() as usize) {
                lanes.push(match DataValue::read_from_slice_le(lane, ty.lane_type()) {
                    DataValue::F32(float) if float.is_nan() => None,
                    DataValue::F64(float) if float.is_nan() => None,
                    _ => Some(lane.to_vec()),
                });
            }
        }
        lanes
    };
    ours.as_ref().map(lanes) == theirs.as_ref().map(lanes)
}

/// Checks the first helper of `text`, prepared at both levels, against `oracle` on random arguments.
/// Gives the optimised form.
fn check_against(text: &str, models: &str, oracle: impl Fn(&[DataValue]) -> Outcome) -> Prepared {
    let (module, models) = (parse(text), parse(models).helpers);
    let (subject, mut rng) = (&module.helpers[0], fastrand::Rng::with_seed(7));
    let [_, optimised] = LEVELS.map(|level| {
        let prepared = prepare(&with_kernel_for(&module, subject), level);
        for _ in 0..20 {
            let params = subject.signature.params.iter();
            let args: Vec<_> =
                params.map(|param| random_value(&mut rng, param.value_type)).collect();
            let (ours, theirs) = (launch(&prepared.func, subject, &models, &args), oracle(&args));
            let func = &prepared.func;
            assert!(agree(&ours, &theirs, subject), "{text}\n{func}{args:?}\n{ours:?}\n{theirs:?}");
        }
        prepared
    });
    optimised
}

/// The oracle is the interpreter, on `text` as it is.
fn check(text: &str) -> Prepared {
    let module = parse(text);
    check_against(text, "", |args| interpret(&module.functions().collect::<Vec<_>>(), args))
}

/// A helper with these parameters, named from `v0`, that returns `v99`.
fn helper(params: &[&str], result: &str, body: &str) -> String {
    let named: Vec<_> = params.iter().enumerate().map(|(i, ty)| format!("v{i}: {ty}")).collect();
    let (params, named) = (params.join(", "), named.join(", "));
    let (preamble, body) = body.split_once("---").unwrap_or(("", body));
    format!(
        "function %f({params}) -> {result} {{\n{preamble}\nblock0({named}):\n{body}\nreturn v99\n}}"
    )
}
