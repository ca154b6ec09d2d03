//! A range must hold whatever Cranelift's interpreter computes from members of its operands' ranges.

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::ControlFlow;
use fastrand::Rng;

use super::*;
use crate::Module;
use crate::ir::edit::instructions;

const WIDTHS: [u32; 4] = [8, 16, 32, 64];

fn contains(range: Range, number: i64) -> bool {
    let bits = number as u64;
    (range.min..=range.max).contains(&number) && bits & range.zeros == 0 && !bits & range.ones == 0
}

fn number(rng: &mut Rng, bits: u32) -> i64 {
    let near = [0, 1 << rng.u32(..bits), rng.i64(..) >> rng.u32(..64)][rng.usize(..3)];
    near.wrapping_add(rng.i64(-3..=3)) << (64 - bits) >> (64 - bits)
}

/// A number, and a range that holds it.
fn member_of_range(rng: &mut Rng, bits: u32) -> (i64, Range) {
    let member = number(rng, bits);
    let others = (0..rng.usize(..3)).map(|_| Range::exactly(number(rng, bits)));
    let range = others.fold(Range::exactly(member), Range::join);
    let known = rng.u64(..) & rng.u64(..) & if rng.bool() { 0 } else { !0 };
    (member, range.meet(Range::with_bits(!member as u64 & known, member as u64 & known)))
}

/// None for a trap.
fn interpret(func: &Function, args: &[i64]) -> Option<i64> {
    let mut store = FunctionStore::default();
    store.add(func.name.to_string(), func);
    let typed = args.iter().zip(&func.signature.params);
    let args: Vec<_> = typed
        .map(|(&arg, param)| DataValue::from_integer(arg.into(), param.value_type).unwrap())
        .collect();
    let mut interpreter = Interpreter::new(InterpreterState::default().with_function_store(store));
    let ControlFlow::Return(results) = interpreter.call_by_name("%f", &args).unwrap() else {
        return None;
    };
    Some(match results[0] {
        DataValue::I8(number) => number.into(),
        DataValue::I16(number) => number.into(),
        DataValue::I32(number) => number.into(),
        DataValue::I64(number) => number,
        _ => unreachable!("the result is an integer"),
    })
}

fn check(rng: &mut Rng, bits: u32, result_bits: u32, instruction: &str) {
    let ty = format!("i{bits}");
    let text = format!(
        "function %f({ty}, {ty}, {ty}) -> i{result_bits} {{
         block0(v0: {ty}, v1: {ty}, v2: {ty}):\nv3 = {instruction}\nreturn v3\n}}"
    );
    let func = &Module::parse(&text).unwrap().helpers[0];
    let inst = instructions(func).next().unwrap();
    for _ in 0..150 {
        let operands = [(); 3].map(|()| member_of_range(rng, bits));
        let Some(result) = interpret(func, &operands.map(|(member, _)| member)) else { continue };
        let of = |value: Value| operands[value.as_u32() as usize].1;
        let range = transfer(func, &Symbols::default(), inst, result_bits, of);
        assert!(contains(range, result), "{text}\n{operands:?} gives {result}, not in {range:?}");
    }
}

#[test]
fn results_lie_in_their_ranges() {
    let binary = "iadd isub imul ishl ushr sshr rotl rotr band bor bxor smin smax umin umax \
                  umulhi smulhi udiv sdiv urem srem";
    let rng = &mut Rng::with_seed(1);
    for bits in WIDTHS {
        for opcode in binary.split_whitespace() {
            check(rng, bits, bits, &format!("{opcode} v0, v1"));
        }
        for opcode in ["bnot", "ineg", "iabs", "clz", "ctz", "popcnt", "bitrev"] {
            check(rng, bits, bits, &format!("{opcode} v0"));
        }
        for opcode in ["select", "bitselect"] {
            check(rng, bits, bits, &format!("{opcode} v0, v1, v2"));
        }
        for condition in IntCC::all() {
            check(rng, bits, 8, &format!("icmp {condition} v0, v1"));
        }
        for other in WIDTHS.into_iter().filter(|&other| other > bits) {
            check(rng, bits, other, &format!("uextend.i{other} v0"));
            check(rng, bits, other, &format!("sextend.i{other} v0"));
            check(rng, bits, other, &format!("bmask.i{other} v0"));
            check(rng, other, bits, &format!("ireduce.i{bits} v0"));
            check(rng, other, other, "bswap v0");
        }
    }
}

#[test]
fn a_comparison_keeps_the_members_that_satisfy_it() {
    let rng = &mut Rng::with_seed(2);
    let mut sharpened = 0;
    for _ in 0..20_000 {
        let (bits, condition) = (WIDTHS[rng.usize(..4)], IntCC::all()[rng.usize(..10)]);
        let [(left, range), (right, other)] = [(); 2].map(|()| member_of_range(rng, bits));
        let holds = Range::exactly(left).compare(condition, Range::exactly(right)).unwrap();
        let given = range.given(if holds { condition } else { condition.complement() }, other);
        assert!(contains(given, left), "{left} of {range:?}, {condition} {right} of {other:?}");
        sharpened += usize::from(given != range);
    }
    assert!(sharpened > 1000, "only {sharpened} ranges became smaller");
}

#[test]
fn an_unsigned_difference_of_64_bits_may_be_negative() {
    let text =
        "function %f(i64, i64) -> i64 {\nblock0(v0: i64, v1: i64):\nv2 = isub v0, v1\nreturn v2\n}";
    let func = &Module::parse(text).unwrap().helpers[0];
    let (inst, mut symbols) = (instructions(func).next().unwrap(), Symbols::default());
    symbols.promises.no_wrap[inst] = crate::ir::promises::NoWrap::UNSIGNED;
    let of = |value: Value| [Range::of_width(64), Range::exactly(1)][value.as_u32() as usize];
    assert!(contains(transfer(func, &symbols, inst, 64, of), -2));
}
