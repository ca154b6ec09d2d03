//! A text form of the finishing passes' input, for tests.
//!
//! Lines end at `;` or a newline. An instruction is `op results = sources`, where `_` is an absent
//! operand and `=` may be left out if there is no result. A block ends with `jump N`,
//! `if CONDITION N else M` or `end`, and the last `end` may be left out.

use amdgpu_isa::{Dpp, Form, Format, Gpu, Inst, Op, Operand, Value};
use cranelift_codegen::entity::EntityRef;

use crate::ir::mir::allocated::{Block, Exit, Item, Kernel};
use crate::ir::mir::{BlockId, Condition, Drain, Pseudo};

pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split([';', '\n']).map(str::trim).filter(|line| !line.is_empty())
}

pub fn kernel(gpu: Gpu, text: &str) -> Kernel {
    let mut kernel = Kernel::default();
    let mut start = 0;
    for line in lines(text).chain(["end"]) {
        let words: Vec<&str> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let block = |word: &str| BlockId::new(word.parse().unwrap());
        let exit = match words[..] {
            ["end"] => Exit::End,
            ["jump", target] => Exit::Jump(block(target)),
            ["if", test, taken, "else", other] => Exit::Branch {
                condition: condition(test),
                taken: block(taken),
                other: block(other),
            },
            _ => {
                kernel.items.push(item(gpu, &words));
                continue;
            }
        };
        let end = kernel.items.len() as u32;
        kernel.blocks.push(Block { items: start..end, exit, loop_depth: 0 });
        start = end;
    }
    kernel
}

fn item(gpu: Gpu, words: &[&str]) -> Item {
    let pseudo = |pseudo| Item::Pseudo { pseudo, def: Operand::None, imm: 0 };
    match *words {
        ["drain", ref kinds @ ..] => {
            let [loads, stores, lds] = ["loads", "stores", "lds"].map(|kind| kinds.contains(&kind));
            pseudo(Pseudo::Drain(Drain {
                loads,
                stores,
                lds,
                scalar_loads: kinds.contains(&"scalar_loads"),
            }))
        }
        ["trap_if", test] => pseudo(Pseudo::TrapIf(condition(test))),
        ["address_of", def, "=", variable, offset] => Item::Pseudo {
            pseudo: Pseudo::AddressOf(variable.parse().unwrap()),
            def: operand(gpu, def),
            imm: offset.parse().unwrap(),
        },
        ["dpp", ref rest @ ..] => {
            let mut inst = instruction(gpu, rest).with_form(Form::Dpp);
            inst.mods.dpp = Dpp::new(Dpp::ROW_SHR + 1);
            Item::Inst(inst)
        }
        _ => Item::Inst(instruction(gpu, words)),
    }
}

pub fn op(name: &str) -> Op {
    *Op::ALL.iter().find(|op| op.name() == name).unwrap_or_else(|| panic!("no operation {name}"))
}

fn instruction(gpu: Gpu, words: &[&str]) -> Inst {
    let mut groups = words[1..].rsplit(|&word| word == "=");
    let mut operands = || -> Vec<Operand> {
        groups.next().unwrap_or_default().iter().map(|word| operand(gpu, word)).collect()
    };
    let (srcs, defs) = (operands(), operands());
    let mut inst = Inst::new(op(words[0]), &defs, &srcs);
    if inst.op.info().format == Format::Packed {
        inst.mods.op_sel_hi = (1 << srcs.len()) - 1;
    }
    inst
}

fn condition(word: &str) -> Condition {
    match word {
        "scc" => Condition::SccSet,
        "!scc" => Condition::SccClear,
        "exec" => Condition::AnyLaneActive,
        "!exec" => Condition::NoLaneActive,
        _ => panic!("no condition {word}"),
    }
}

fn operand(gpu: Gpu, word: &str) -> Operand {
    let registers = |numbers: &str, make: fn(u8, u8) -> Operand| {
        let numbers = numbers.trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let (first, last): (u8, u8) = (first.parse().unwrap(), last.parse().unwrap());
        make(first, last - first + 1)
    };
    match (word, word.split_at(1)) {
        ("_", _) => Operand::None,
        ("vcc", _) => gpu.vcc(),
        ("exec", _) => gpu.exec(),
        (_, ("s", numbers)) => registers(numbers, Operand::sgprs),
        (_, ("v", numbers)) => registers(numbers, Operand::vgprs),
        _ => Operand::constant(word.parse::<i64>().unwrap() as u64, Value::B32).unwrap(),
    }
}
