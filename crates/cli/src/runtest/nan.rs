//! Where a NaN's bits are open.
//!
//! Float arithmetic may give any quiet NaN. Whatever only moves bits must keep them, so a result
//! is compared loosely only if it can be traced back, through moves alone, to arithmetic.

use std::collections::{HashMap, HashSet};

use cranelift_amdgpu::cranelift_codegen::ir::{
    BlockArg, Function, Opcode, Type, Value, ValueDef, types,
};

fn is_arithmetic(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Fadd | Fsub
            | Fmul
            | Fdiv
            | Sqrt
            | Fma
            | Fmin
            | Fmax
            | Ceil
            | Floor
            | Trunc
            | Nearest
            | Fpromote
            | Fdemote
            | Fvdemote
            | FvpromoteLow
    )
}

/// For each result of `call_tree[0]`, the float type of the arithmetic that it may come from.
pub fn open_results(call_tree: &[&Function]) -> Vec<Option<Type>> {
    let function = call_tree[0];
    let dfg = &function.dfg;
    let mut incoming: HashMap<Value, Vec<Value>> = HashMap::new();
    let mut returned = vec![Vec::new(); function.signature.returns.len()];
    for inst in function.layout.blocks().filter_map(|block| function.layout.last_inst(block)) {
        if dfg.insts[inst].opcode() == Opcode::Return {
            returned
                .iter_mut()
                .zip(dfg.inst_args(inst))
                .for_each(|(values, &value)| values.push(value));
        }
        for edge in dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables) {
            let parameters = dfg.block_params(edge.block(&dfg.value_lists));
            for (&parameter, argument) in parameters.iter().zip(edge.args(&dfg.value_lists)) {
                if let BlockArg::Value(value) = argument {
                    incoming.entry(parameter).or_default().push(value);
                }
            }
        }
    }
    let tracer = Tracer {
        function,
        incoming,
        any_arithmetic: call_tree.iter().any(|function| has_arithmetic(function)),
    };
    returned.into_iter().map(|values| tracer.trace(values)).collect()
}

fn has_arithmetic(function: &Function) -> bool {
    let mut insts = function.layout.blocks().flat_map(|block| function.layout.block_insts(block));
    insts.any(|inst| is_arithmetic(function.dfg.insts[inst].opcode()))
}

struct Tracer<'a> {
    function: &'a Function,
    /// The arguments of each block parameter.
    incoming: HashMap<Value, Vec<Value>>,
    /// Whether a float that comes from memory or from a call may be the result of arithmetic.
    any_arithmetic: bool,
}

impl Tracer<'_> {
    fn trace(&self, mut pending: Vec<Value>) -> Option<Type> {
        use Opcode::*;
        let dfg = &self.function.dfg;
        let mut seen = HashSet::new();
        while let Some(value) = pending.pop() {
            let value = dfg.resolve_aliases(value);
            if !seen.insert(value) {
                continue;
            }
            let ValueDef::Result(inst, _) = dfg.value_def(value) else {
                pending.extend(self.incoming.get(&value).into_iter().flatten());
                continue;
            };
            let (lane, operands) = (dfg.value_type(value).lane_type(), dfg.inst_args(inst));
            match dfg.insts[inst].opcode() {
                opcode if is_arithmetic(opcode) => return Some(lane),
                Load | Call if lane.is_float() && self.any_arithmetic => return Some(lane),
                Select | SelectSpectreGuard | Bitselect => pending.extend(&operands[1..]),
                Fcopysign => pending.push(operands[0]),
                Fneg | Fabs | Bitcast | Splat | ScalarToVector | Extractlane | Insertlane
                | Shuffle => {
                    pending.extend(operands);
                }
                _ => {}
            }
        }
        None
    }
}

/// Whether `actual` is `expected`, but for the NaNs of type `open`.
pub fn agree(expected: &[u8], actual: &[u8], open: Option<Type>) -> bool {
    let Some(lane) = open.filter(|lane| expected.len().is_multiple_of(lane.bytes() as usize))
    else {
        return expected == actual;
    };
    let fraction_bits = match lane {
        types::F16 => 10,
        types::F32 => 23,
        types::F64 => 52,
        _ => 112,
    };
    let magnitude_mask = u128::MAX >> (129 - lane.bits());
    let infinity = magnitude_mask >> fraction_bits << fraction_bits;
    let least_quiet_nan = infinity | 1 << (fraction_bits - 1);
    let magnitude = |bytes: &[u8]| {
        bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte)) & magnitude_mask
    };
    let size = lane.bytes() as usize;
    expected.chunks(size).zip(actual.chunks(size)).all(|(expected, actual)| {
        expected == actual
            || (magnitude(expected) > infinity && magnitude(actual) >= least_quiet_nan)
    })
}
