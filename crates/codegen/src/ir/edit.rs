//! Small tools for walking and rewriting a function, shared by the passes.

use crate::GpuOp;
use crate::ir::symbols::Symbols;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, BlockArg, DataFlowGraph, Endianness, Function, Inst, InstBuilder, InstructionData,
    MemFlagsData, Opcode, Type, Value, types,
};
use smallvec::SmallVec;

pub(crate) type Values = SmallVec<[Value; 16]>;

/// Whether the lowering rules see a value of this type only as a bundle of bits.
pub(crate) fn is_wide(ty: Type) -> bool {
    ty.is_vector() || ty == types::I128 || ty == types::F128
}

/// Every instruction, in layout order.
pub(crate) fn instructions(func: &Function) -> impl Iterator<Item = Inst> {
    func.layout.blocks().flat_map(|block| func.layout.block_insts(block))
}

/// The instruction that defines `value`, unless it is a block parameter.
pub(crate) fn definition(func: &Function, value: Value) -> Option<(Inst, Opcode)> {
    let inst = func.dfg.value_def(value).inst()?;
    Some((inst, func.dfg.insts[inst].opcode()))
}

/// The value of an `iconst`, sign-extended.
#[inline]
pub(crate) fn constant(func: &Function, value: Value) -> Option<i64> {
    let inst = func.dfg.value_def(value).inst()?;
    let InstructionData::UnaryImm { imm, .. } = func.dfg.insts[inst] else { return None };
    Some(imm.sign_extend_from_width(func.dfg.value_type(value).bits()).bits())
}

/// The operands of `inst`, with aliases resolved.
pub(crate) fn operands(func: &Function, inst: Inst) -> Values {
    func.dfg.inst_args(inst).iter().map(|&value| func.dfg.resolve_aliases(value)).collect()
}

/// Visits the operands of `inst`, and all that it passes to blocks.
#[inline]
pub(crate) fn for_each_operand(func: &Function, inst: Inst, visit: impl FnMut(Value)) {
    match func.dfg.insts[inst].opcode().is_branch() {
        true => func.dfg.inst_values(inst).for_each(visit),
        false => func.dfg.inst_args(inst).iter().copied().for_each(visit),
    }
}

/// Each value that a branch passes, with the parameter that receives it.
pub(crate) fn branch_arguments(
    func: &Function,
    inst: Inst,
) -> impl Iterator<Item = (Value, Value)> {
    let (dfg, pool) = (&func.dfg, &func.dfg.value_lists);
    let calls = dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
    calls.iter().flat_map(move |call| {
        let params = dfg.block_params(call.block(pool)).iter().copied();
        call.args(pool).filter_map(|arg| arg.as_value()).zip(params)
    })
}

/// Lets `edit` change what a branch passes to each of its destinations.
pub(crate) fn edit_branch_arguments(
    func: &mut Function,
    inst: Inst,
    mut edit: impl FnMut(&mut Function, Block, &mut Values),
) {
    for index in 0.. {
        let dfg = &func.dfg;
        let calls = dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
        let Some(mut call) = calls.get(index).copied() else { return };
        let mut args = call.args(&dfg.value_lists).filter_map(|arg| arg.as_value()).collect();
        edit(func, call.block(&func.dfg.value_lists), &mut args);
        let dfg = &mut func.stencil.dfg;
        call.clear(&mut dfg.value_lists);
        call.extend(args.into_iter().map(BlockArg::Value), &mut dfg.value_lists);
        dfg.insts[inst].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables)
            [index] = call;
    }
}

/// A cursor that inserts before `inst`, with its source location.
pub(crate) fn cursor_at(func: &mut Function, inst: Inst) -> FuncCursor<'_> {
    let location = func.srcloc(inst);
    FuncCursor::new(func).at_inst(inst).with_srcloc(location)
}

/// Removes `inst`, and makes its results aliases of `values`.
pub(crate) fn replace_inst(func: &mut Function, inst: Inst, values: &[Value]) {
    if let (&[result], &[value]) = (func.dfg.inst_results(inst), values) {
        func.dfg.clear_results(inst);
        func.dfg.change_to_alias(result, value);
    } else {
        let results = Values::from_slice(func.dfg.inst_results(inst));
        func.dfg.clear_results(inst);
        results.into_iter().zip(values).for_each(|(old, &new)| func.dfg.change_to_alias(old, new));
    }
    func.layout.remove_inst(inst);
}

/// Offers each instruction to `rewrite`, with a cursor before it. That may remove it, or give a
/// value for its one result. Says whether any got a value, and leaves no aliases of those.
pub(crate) fn rewrite_each(
    func: &mut Function,
    mut rewrite: impl FnMut(&mut FuncCursor, Inst) -> Option<Value>,
) -> bool {
    let (mut changed, mut has_aliases) = (false, false);
    let mut next_block = func.layout.entry_block();
    while let Some(block) = next_block {
        let mut next = func.layout.first_inst(block);
        while let Some(inst) = next {
            next = func.layout.next_inst(inst);
            let first_new = func.dfg.num_insts();
            let Some(value) = rewrite(&mut cursor_at(func, inst), inst) else { continue };
            changed = true;
            match definition(func, value) {
                // Taking the new instruction's place leaves no alias to resolve.
                Some((last, _)) if last.index() >= first_new => {
                    func.dfg.insts[inst] = func.dfg.insts[last];
                    func.layout.remove_inst(last);
                }
                _ => {
                    replace_inst(func, inst, &[value]);
                    has_aliases = true;
                }
            }
        }
        next_block = func.layout.next_block(block);
    }
    if has_aliases {
        resolve_aliases(func);
    }
    changed
}

/// For this project's front ends too: sizes the tables of a function, which has a block, for so many
/// more instructions. Cranelift would grow each by one entry at a time.
pub fn expect_instructions(func: &mut Function, count: usize) {
    let end = func.dfg.num_insts() + count;
    if let Some(block) = func.layout.last_block() {
        // The layout has no other way to reserve.
        func.layout.append_inst(Inst::new(end), block);
        func.layout.remove_inst(Inst::new(end));
    }
    if !func.srclocs.is_empty() {
        let _ = &mut func.srclocs[Inst::new(end)];
    }
}

/// Takes `inst` from where it is, and puts it before `successor`.
pub(crate) fn move_before(func: &mut Function, inst: Inst, successor: Inst) {
    func.layout.remove_inst(inst);
    func.layout.insert_inst(inst, successor);
}

/// Keeps the parameters of `block` at the positions that `keeps` accepts.
pub(crate) fn retain_params(func: &mut Function, block: Block, keeps: impl Fn(usize) -> bool) {
    let params = Values::from_slice(func.dfg.block_params(block));
    func.dfg.detach_block_params(block);
    for (_, param) in params.into_iter().enumerate().filter(|&(index, _)| keeps(index)) {
        func.dfg.attach_block_param(block, param);
    }
}

/// Whether the flags of `inst` ask for big-endian bytes.
pub(crate) fn is_big_endian(func: &Function, inst: Inst) -> bool {
    let flags = func.dfg.insts[inst].memflags().map(|flags| func.dfg.mem_flags[flags]);
    flags.is_some_and(|flags| flags.explicit_endianness() == Some(Endianness::Big))
}

/// The flags of an access, for one that does the same in little-endian order.
pub(crate) fn little_endian_flags(func: &Function, inst: Inst) -> MemFlagsData {
    let flags = func.dfg.insts[inst].memflags().map(|flags| func.dfg.mem_flags[flags]);
    // The order can't be cleared, and the flags that this drops are only hints.
    let region = flags.and_then(MemFlagsData::alias_region);
    let little = MemFlagsData::new().with_alias_region(region);
    if flags.is_some_and(MemFlagsData::aligned) { little.with_aligned() } else { little }
}

/// Emits what `InstBuilder` has no single method for.
pub(crate) trait Emit {
    fn type_of(&self, value: Value) -> Type;
    /// An integer of up to 64 bits, from the low bits of `value`.
    fn integer(&mut self, ty: Type, value: i64) -> Value;
    /// A scalar of any type, from the low bits of `bits`.
    fn bits(&mut self, ty: Type, bits: u128) -> Value;
    fn zero(&mut self, ty: Type) -> Value;
    /// The vector of these lanes, or the only one as it is.
    fn vector(&mut self, lanes: &[Value]) -> Value;
    fn is_negative(&mut self, value: Value) -> Value;
    /// Whether the signed sum or difference `result` of `left` and `right` has wrapped.
    fn signed_overflow(&mut self, adds: bool, left: Value, right: Value, result: Value) -> Value;
    /// The same bits as another type.
    fn reinterpret(&mut self, ty: Type, value: Value) -> Value;
    /// Extends or truncates an integer.
    fn resize(&mut self, ty: Type, value: Value, signed: bool) -> Value;
    /// An instruction like `model`, with other operands and this controlling type.
    fn like(&mut self, model: Inst, ty: Type, operands: &[Value]) -> Value;
    fn call_op(
        &mut self,
        symbols: &mut Symbols,
        op: GpuOp,
        args: &[Value],
        ty: Option<Type>,
    ) -> Inst;
    /// The result of an operation.
    fn op(&mut self, symbols: &mut Symbols, op: GpuOp, args: &[Value], ty: Type) -> Value;
}

// These have many callers, so inlining them would only make the library larger.
impl Emit for FuncCursor<'_> {
    fn type_of(&self, value: Value) -> Type {
        self.func.dfg.value_type(value)
    }

    #[inline(never)]
    fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.ins().iconst(ty, (value as u64 & (u64::MAX >> (64 - ty.bits()))) as i64)
    }

    fn bits(&mut self, ty: Type, bits: u128) -> Value {
        use cranelift_codegen::ir::immediates::{Ieee16, Ieee32, Ieee64};
        match ty {
            types::F16 => self.ins().f16const(Ieee16::with_bits(bits as u16)),
            types::F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            types::I128 | types::F128 => {
                let low = self.integer(types::I64, bits as i64);
                let high = self.integer(types::I64, (bits >> 64) as i64);
                let both = self.ins().iconcat(low, high);
                self.reinterpret(ty, both)
            }
            _ => self.integer(ty, bits as i64),
        }
    }

    #[inline(never)]
    fn zero(&mut self, ty: Type) -> Value {
        let lane = self.bits(ty.lane_type(), 0);
        if ty.is_vector() { self.ins().splat(ty, lane) } else { lane }
    }

    fn vector(&mut self, lanes: &[Value]) -> Value {
        if let [only] = *lanes {
            return only;
        }
        let ty = self.type_of(lanes[0]).by(lanes.len() as u32);
        let mut vector = self.ins().splat(ty.expect("a value has at most 256 bytes"), lanes[0]);
        for (index, &lane) in lanes.iter().enumerate().filter(|(_, lane)| **lane != lanes[0]) {
            vector = self.ins().insertlane(vector, lane, index as u8);
        }
        vector
    }

    #[inline(never)]
    fn is_negative(&mut self, value: Value) -> Value {
        let zero = self.zero(self.type_of(value));
        self.ins().icmp(IntCC::SignedLessThan, value, zero)
    }

    fn signed_overflow(&mut self, adds: bool, left: Value, right: Value, result: Value) -> Value {
        let changed = self.ins().bxor(left, result);
        let possible = self.ins().bxor(right, if adds { result } else { left });
        let both = self.ins().band(changed, possible);
        self.is_negative(both)
    }

    #[inline(never)]
    fn reinterpret(&mut self, ty: Type, value: Value) -> Value {
        if self.type_of(value) == ty {
            return value;
        }
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    #[inline(never)]
    fn resize(&mut self, ty: Type, value: Value, signed: bool) -> Value {
        match self.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.ins().ireduce(ty, value),
            std::cmp::Ordering::Less if signed => self.ins().sextend(ty, value),
            std::cmp::Ordering::Less => self.ins().uextend(ty, value),
        }
    }

    fn like(&mut self, model: Inst, ty: Type, operands: &[Value]) -> Value {
        use cranelift_codegen::ir::InstBuilderBase;
        let data = self.func.dfg.insts[model];
        debug_assert!(!data.opcode().is_call(), "a call's operands would be shared");
        let (inst, dfg) = self.ins().build(data, ty);
        dfg.inst_args_mut(inst).copy_from_slice(operands);
        dfg.first_result(inst)
    }

    fn call_op(
        &mut self,
        symbols: &mut Symbols,
        op: GpuOp,
        args: &[Value],
        ty: Option<Type>,
    ) -> Inst {
        let params: SmallVec<[Type; 6]> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let callee = symbols.import(self.func, op, &params, ty);
        self.ins().call(callee, args)
    }

    #[inline(never)]
    fn op(&mut self, symbols: &mut Symbols, op: GpuOp, args: &[Value], ty: Type) -> Value {
        let call = self.call_op(symbols, op, args, Some(ty));
        self.func.dfg.first_result(call)
    }
}

/// Lets every instruction name the values that its operands stand for.
pub(crate) fn resolve_aliases(func: &mut Function) {
    let mut cursor = FuncCursor::new(func);
    while cursor.next_block().is_some() {
        while let Some(inst) = cursor.next_inst() {
            resolve_operands(cursor.func, inst);
        }
    }
}

#[inline(always)]
pub(crate) fn resolve_operands(func: &mut Function, inst: Inst) {
    use InstructionData::*;
    let dfg = &mut func.stencil.dfg;
    let is_alias = |value: &Value| dfg.value_is_alias(*value);
    // Cranelift's way is general, and takes several times as long.
    let may_have_aliases = match &dfg.insts[inst] {
        UnaryImm { .. } | UnaryIeee32 { .. } => false,
        Unary { arg, .. } | Load { arg, .. } | BinaryImm8 { arg, .. } => is_alias(arg),
        Binary { args, .. } | IntCompare { args, .. } | Store { args, .. } => {
            args.iter().any(is_alias)
        }
        TernaryImm8 { args, .. } => args.iter().any(is_alias),
        Ternary { args, .. } => args.iter().any(is_alias),
        _ => true,
    };
    if may_have_aliases {
        resolve_any_operands(dfg, inst);
    }
}

#[inline(never)]
fn resolve_any_operands(dfg: &mut DataFlowGraph, inst: Inst) {
    let mut next = 0;
    while let Some((&arg, position)) =
        dfg.inst_args(inst)[next..].iter().zip(next..).find(|(arg, _)| dfg.value_is_alias(**arg))
    {
        dfg.inst_args_mut(inst)[position] = dfg.resolve_aliases(arg);
        next = position + 1;
    }
    if !dfg.insts[inst].opcode().is_branch() {
        return;
    }
    let pool = &dfg.value_lists;
    let calls = dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
    let is_alias = |arg: BlockArg| arg.as_value().is_some_and(|value| dfg.value_is_alias(value));
    if calls.iter().any(|call| call.args(pool).any(is_alias)) {
        let mut values = Values::new();
        dfg.inst_values(inst).for_each(|value| values.push(dfg.resolve_aliases(value)));
        dfg.overwrite_inst_values(inst, values.into_iter());
    }
}
