//! Appends CLIF instructions to a function.
//!
//! Constants, addresses of variables and the GPU's inputs are made once, at the top of the entry
//! block, where they dominate every use.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::immediates::{Ieee16, Ieee32, Ieee64};
use cranelift_amdgpu::cranelift_codegen::ir::types::{F16, F32, F64, I64, I128};
use cranelift_amdgpu::cranelift_codegen::ir::{
    AbiParam, Block, DataFlowGraph, Endianness, ExtFuncData, ExternalName, FuncRef, Function, Inst,
    InstBuilder, InstBuilderBase, InstructionData, MemFlagsData, Signature, SourceLoc, Type, Value,
};
use cranelift_amdgpu::cranelift_codegen::isa::CallConv;
use cranelift_amdgpu::{GpuOp, expect_instructions};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::error::Position;
use crate::syntax::GlobalId;

/// A value that the whole function shares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shared {
    Constant(Type, u64),
    Input(GpuOp),
    Variable(GlobalId),
    Version4Arguments,
}

pub struct Emitter {
    pub func: Function,
    pub entry: Block,
    /// Where instructions are appended.
    pub block: Block,
    /// The place in the text that new instructions come from.
    pub at: Position,
    in_prologue: bool,
    end_of_prologue: Option<Inst>,
    shared: FxHashMap<Shared, Value>,
    operations: Vec<(GpuOp, FuncRef)>,
    pub helpers: FxHashMap<GlobalId, FuncRef>,
}

/// Builds one instruction.
pub struct Appender<'f>(&'f mut Emitter);

impl<'f> InstBuilderBase<'f> for Appender<'f> {
    fn data_flow_graph(&self) -> &DataFlowGraph {
        &self.0.func.dfg
    }

    fn data_flow_graph_mut(&mut self) -> &mut DataFlowGraph {
        &mut self.0.func.dfg
    }

    fn build(self, data: InstructionData, ty: Type) -> (Inst, &'f mut DataFlowGraph) {
        (self.0.append(data, ty), &mut self.0.func.dfg)
    }

    fn build_aux_inst(&mut self, data: InstructionData, ty: Type) -> Inst {
        self.0.append(data, ty)
    }
}

impl Emitter {
    /// Like the other helpers with hundreds of callers, it would swell the crate if inlined.
    #[inline(never)]
    fn append(&mut self, data: InstructionData, ty: Type) -> Inst {
        let inst = self.func.dfg.make_inst(data);
        self.func.dfg.make_inst_results(inst, ty);
        let layout = &mut self.func.layout;
        if self.in_prologue {
            let next = match self.end_of_prologue.replace(inst) {
                Some(last) => layout.next_inst(last),
                None => layout.first_inst(self.entry),
            };
            match next {
                Some(next) => layout.insert_inst(inst, next),
                None => layout.append_inst(inst, self.entry),
            }
        } else {
            layout.append_inst(inst, self.block);
        }
        self.func.set_srcloc(inst, SourceLoc::new(self.at));
        inst
    }

    pub fn new(at: Position, expected_instructions: usize) -> Self {
        let mut func = Function::new();
        func.srclocs.resize(1);
        func.params.ensure_base_srcloc(SourceLoc::new(at));
        let entry = func.dfg.make_block();
        func.layout.append_block(entry);
        expect_instructions(&mut func, expected_instructions * 5 / 4);
        Self {
            func,
            entry,
            block: entry,
            at,
            in_prologue: false,
            end_of_prologue: None,
            shared: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            operations: Vec::new(),
            helpers: FxHashMap::default(),
        }
    }

    pub fn ins(&mut self) -> Appender<'_> {
        Appender(self)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.func.dfg.value_type(value)
    }

    /// Continues in a block, which goes after all the others.
    pub fn switch_to(&mut self, block: Block) {
        self.func.layout.append_block(block);
        self.block = block;
    }

    pub fn shared(&mut self, key: Shared, make: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&value) = self.shared.get(&key) {
            return value;
        }
        let was_in_prologue = std::mem::replace(&mut self.in_prologue, true);
        let value = make(self);
        self.in_prologue = was_in_prologue;
        self.shared.insert(key, value);
        value
    }

    /// A shared value, if it has been made.
    pub fn shared_value(&self, key: Shared) -> Option<Value> {
        self.shared.get(&key).copied()
    }

    /// Whether `value` is the result of an operation without operands.
    pub fn is_input(&self, value: Value, op: GpuOp) -> bool {
        self.shared_value(Shared::Input(op)) == Some(value)
    }

    /// The scalar whose encoding is the low bits of `bits`, zero-extended.
    #[inline(never)]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = bits & (u64::MAX >> 64_u32.saturating_sub(ty.bits()));
        self.shared(Shared::Constant(ty, bits), |emit| match ty {
            F16 => emit.ins().f16const(Ieee16::with_bits(bits as u16)),
            F32 => emit.ins().f32const(Ieee32::with_bits(bits as u32)),
            F64 => emit.ins().f64const(Ieee64::with_bits(bits)),
            I128 => {
                let low = emit.constant(I64, bits);
                emit.ins().uextend(I128, low)
            }
            _ => emit.ins().iconst(ty, bits as i64),
        })
    }

    pub fn wide_constant(&mut self, ty: Type, bits: u128) -> Value {
        if ty != I128 || bits >> 64 == 0 {
            return self.constant(ty, bits as u64);
        }
        let (low, high) =
            (self.constant(I64, bits as u64), self.constant(I64, (bits >> 64) as u64));
        self.ins().iconcat(low, high)
    }

    /// An integer of the same type as `value`.
    pub fn like(&mut self, value: Value, number: i128) -> Value {
        self.wide_constant(self.type_of(value), number as u128)
    }

    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let bits = match ty {
            F16 => half::f16::from_f64(number).to_bits().into(),
            F32 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        };
        self.constant(ty, bits)
    }

    pub fn add_constant(&mut self, value: Value, addend: i64) -> Value {
        if addend == 0 {
            return value;
        }
        let addend = self.like(value, addend.into());
        self.ins().iadd(value, addend)
    }

    pub fn compare_constant(&mut self, condition: IntCC, value: Value, number: i128) -> Value {
        let number = self.like(value, number);
        self.ins().icmp(condition, value, number)
    }

    #[inline(never)]
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        let from = self.type_of(value);
        if from == ty {
            return value;
        }
        let mut flags = MemFlagsData::new();
        if from.lane_count() != ty.lane_count() {
            flags.set_endianness(Endianness::Little);
        }
        self.ins().bitcast(ty, flags, value)
    }

    /// A GPU operation without operands, which has one value for the whole function.
    #[inline(never)]
    pub fn input(&mut self, op: GpuOp, ty: Type) -> Value {
        self.shared(Shared::Input(op), |emit| emit.gpu(op, ty, &[]))
    }

    #[inline(never)]
    pub fn gpu(&mut self, op: GpuOp, result: Type, operands: &[Value]) -> Value {
        let call = self.gpu_call(op, Some(result), operands);
        self.func.dfg.first_result(call)
    }

    /// A GPU operation whose result has the type of its first operand.
    #[inline(never)]
    pub fn gpu_like(&mut self, op: GpuOp, operands: &[Value]) -> Value {
        self.gpu(op, self.type_of(operands[0]), operands)
    }

    pub fn gpu_effect(&mut self, op: GpuOp, operands: &[Value]) {
        self.gpu_call(op, None, operands);
    }

    /// Calls a helper that is not the module's own.
    pub fn call_named(&mut self, name: &str, arguments: &[Value], result: Type) -> Value {
        let signature = self.signature_for(arguments, &[result]);
        let callee = self.import(name, signature);
        let call = self.ins().call(callee, arguments);
        self.func.dfg.first_result(call)
    }

    pub fn signature_for(&self, arguments: &[Value], results: &[Type]) -> Signature {
        let params = arguments.iter().map(|&value| AbiParam::new(self.type_of(value))).collect();
        let returns = results.iter().copied().map(AbiParam::new).collect();
        Signature { params, returns, call_conv: CallConv::Fast }
    }

    pub fn import(&mut self, name: &str, signature: Signature) -> FuncRef {
        let (name, signature) =
            (ExternalName::testcase(name), self.func.import_signature(signature));
        self.func.import_function(ExtFuncData {
            name,
            signature,
            colocated: false,
            patchable: false,
        })
    }

    #[inline(never)]
    fn gpu_call(&mut self, op: GpuOp, result: Option<Type>, operands: &[Value]) -> Inst {
        let dfg = &self.func.dfg;
        let params: SmallVec<[Type; 6]> = operands.iter().map(|&v| dfg.value_type(v)).collect();
        let declared = self.operations.iter().find(|&&(declared, callee)| {
            declared == op && {
                let signature = &dfg.signatures[dfg.ext_funcs[callee].signature];
                signature.params.iter().map(|param| &param.value_type).eq(&params)
                    && signature.returns.first().map(|param| param.value_type) == result
            }
        });
        let callee = declared.map(|&(_, callee)| callee).unwrap_or_else(|| {
            let callee = op.import(&mut self.func, &params, result);
            self.operations.push((op, callee));
            callee
        });
        self.ins().call(callee, operands)
    }
}
