//! Reads what [`print`](super::print) writes, for tests, and panics at anything else.
//!
//! A test may be terser. `;` ends a line, and commas are optional. The first lane block, and any
//! block of the wave, needs no label, and the last ones need no exit. A target may be a bare
//! number. `vcc` and `exec` are as wide as the GPU's masks, and a decimal may be a literal.

use amdgpu_isa::{self as isa, Dpp, Form, Gpu, Op, Value};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};

use super::allocated::{self, Item, Kernel};
use super::print::{CONDITIONS, FORMS, plain_mods};
use super::selection::{Decision, NodeCode, Selected, Selection};
use super::{Bank, Block, BlockId, Condition, Drain, Effect, Exit, Function, Inst, Kind};
use super::{LaneBlock, LaneExit, List, Operand, Part, Pseudo, Shape, Stage, VReg};
use crate::analysis::graph::{Graph, Node, Terminator};
use crate::analysis::uniformity::{Uniformity, Variation};

pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split([';', '\n']).map(str::trim).filter(|line| !line.is_empty())
}

/// Requires that a pass's result is valid, and has these lines.
#[track_caller]
pub fn expect(gpu: Gpu, result: &dyn Stage, expected: &str) {
    let text = result.to_string();
    assert!(lines(&text).eq(lines(expected)), "the result is\n{text}");
    assert_eq!(result.verify(gpu), Ok(()));
}

pub fn function(gpu: Gpu, text: &str) -> Function {
    Parser::read(gpu, text).selection.func
}

pub fn kernel(gpu: Gpu, text: &str) -> Kernel {
    let Parser { selection: Selection { func, .. }, mut kernel, .. } = Parser::read(gpu, text);
    for inst in &func.insts {
        let physical = |operand: &Operand| match operand {
            Operand::Fixed(fixed) => *fixed,
            _ => panic!("`{}` is not allocated", func.display(inst)),
        };
        let [defs, srcs]: [Vec<_>; 2] =
            [inst.defs, inst.srcs].map(|list| func.list(list).iter().map(physical).collect());
        kernel.items.push(match inst.kind {
            Kind::Machine(op, form) => {
                Item::Inst(isa::Inst { form, mods: inst.mods, ..isa::Inst::new(op, &defs, &srcs) })
            }
            Kind::Pseudo(pseudo) => {
                let def = defs.first().copied().unwrap_or(isa::Operand::None);
                Item::Pseudo { pseudo, def, imm: inst.mods.imm, tag: inst.mods.tag }
            }
            Kind::Entry | Kind::Tuple => panic!("allocation leaves no {:?}", inst.kind),
        });
    }
    kernel.blocks.extend(func.blocks.values().map(|block| allocated::Block {
        items: block.insts.clone(),
        exit: block.exit.without_args(),
        loop_depth: block.loop_depth,
    }));
    kernel
}

/// A selection, with the analyses that its passes take.
pub struct Lowered {
    pub selection: Selection,
    pub graph: Graph,
    pub uniformity: Uniformity,
}

impl Lowered {
    /// The blocks must be in the order that [`Graph`] gives them.
    pub fn parse(gpu: Gpu, text: &str) -> Self {
        let mut selection = Parser::read(gpu, text).selection;
        let (graph, uniformity) = analyse(&selection);
        let Function { insts, lane_blocks, .. } = &mut selection.func;
        let (insts, lane_blocks) = (std::mem::take(insts), std::mem::take(lane_blocks));
        selection.func.blocks.clear();
        for (node, block) in &lane_blocks {
            let args = match block.exit {
                LaneExit::Jump { args, .. } => args,
                _ => List::default(),
            };
            let code = &mut selection.nodes[node];
            *code = NodeCode { params: block.params, args, ..code.clone() };
            selection.define(block.params, node);
            block.insts.clone().for_each(|index| selection.add(node, insts[index as usize]));
        }
        selection.sort(&graph);
        Self { selection, graph, uniformity }
    }

    pub fn stage(&self) -> Selected<'_> {
        self.selection.on(&self.graph)
    }
}

/// Runs the real analyses on CLIF with the same blocks and branches, and nothing else.
fn analyse(selection: &Selection) -> (Graph, Uniformity) {
    let lanes = &selection.func.lane_blocks;
    let mut func = clif::Function::new();
    let blocks: Vec<_> = lanes.keys().map(|_| func.dfg.make_block()).collect();
    let mut cursor = FuncCursor::new(&mut func);
    let mut divergent = Vec::new();
    for (node, lane) in lanes {
        cursor.insert_block(blocks[node.index()]);
        match lane.exit {
            LaneExit::Jump { target, .. } => cursor.ins().jump(blocks[target.index()], &[]),
            LaneExit::Branch([first, second]) => {
                let condition = cursor.ins().iconst(types::I8, 0);
                if matches!(selection.nodes[node].decision, Decision::Lanes { .. }) {
                    divergent.push(cursor.func.dfg.value_def(condition).unwrap_inst());
                }
                let [earlier, later] = [first.min(second), first.max(second)];
                cursor.ins().brif(
                    condition,
                    blocks[earlier.index()],
                    &[],
                    blocks[later.index()],
                    &[],
                )
            }
            LaneExit::End => cursor.ins().return_(&[]),
        };
    }

    let (mut graph, mut uniformity) = (Graph::default(), Uniformity::default());
    assert!(graph.compute(&func).is_ok(), "each loop needs one preheader and one latch");
    let found = graph.nodes.values().map(|node| node.block);
    assert!(found.eq(blocks.into_iter().map(Some)), "an edge is critical, or a block misplaced");
    for (data, lane) in graph.nodes.values_mut().zip(lanes.values()) {
        if let (Terminator::Branch { targets, .. }, LaneExit::Branch(written)) =
            (&mut data.terminator, lane.exit)
        {
            *targets = written;
        }
    }
    uniformity.compute(&func, &graph, |inst| match divergent.contains(&inst) {
        true => Variation::Divergent,
        false => Variation::Uniform,
    });
    (graph, uniformity)
}

/// Reads every form into the blocks of `selection.func`.
struct Parser {
    gpu: Gpu,
    selection: Selection,
    /// Only its counts.
    kernel: Kernel,
    in_block: bool,
    in_lane_block: bool,
}

impl Parser {
    fn read(gpu: Gpu, text: &str) -> Self {
        let (selection, kernel) = Default::default();
        let mut parser = Self { gpu, selection, kernel, in_block: false, in_lane_block: false };
        for line in lines(text) {
            let words = line.split([' ', ',', '(', ')']).map(|word| word.trim_end_matches(':'));
            parser.line(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>());
        }
        let blocks = &parser.selection.func.blocks;
        let mut targets = blocks.values().flat_map(|block| block.exit.without_args().targets());
        if blocks.is_empty() || targets.any(|target| target == blocks.next_key()) {
            parser.start_block(List::default(), 0);
        }
        parser
    }

    fn line(&mut self, words: &[&str]) {
        match *words {
            ["whole_wave_vgprs", count] => self.func().whole_wave_vgprs = number(count),
            ["stack_bytes", count] => self.func().stack_bytes = number(count),
            ["sgprs", count] => self.kernel.sgprs = number(count),
            ["agprs", count] => self.kernel.agprs = number(count),
            ["vgprs", count] => self.kernel.vgprs = number(count),
            ["scratch_bytes", count] => self.kernel.scratch_bytes = number(count),
            [label, ref rest @ ..] if label.starts_with("wave") => {
                assert_eq!(target::<BlockId>(label), self.func().blocks.next_key());
                let depth = rest.last().and_then(|word| word.strip_prefix("depth="));
                let params = self.list(&rest[..rest.len() - usize::from(depth.is_some())]);
                self.start_block(params, depth.map_or(0, number));
            }
            [label, ref params @ ..] if label.starts_with("lane") => {
                assert_eq!(target::<Node>(label), self.func().lane_blocks.next_key());
                let params = self.list(params);
                self.start_lane_block(params);
            }
            ["jump", to, ref args @ ..] => {
                let args = self.list(args);
                self.end_block(Exit::Jump { target: target(to), args });
            }
            ["if", test, taken, "else", other] => {
                let [taken, other] = [taken, other].map(target);
                self.end_block(Exit::Branch { condition: condition(test), taken, other });
            }
            ["end"] => self.end_block(Exit::End),
            ["goto", to, ref args @ ..] => {
                let args = self.list(args);
                self.end_lane_block(LaneExit::Jump { target: target(to), args });
            }
            ["branch", ref test @ .., first, "else", second] => {
                if let [test] = test {
                    let node = Node::new(self.func().lane_blocks.len() - 1);
                    self.selection.nodes[node].decision = self.decision(test);
                }
                self.end_lane_block(LaneExit::Branch([first, second].map(target)));
            }
            ["return"] => self.end_lane_block(LaneExit::End),
            _ => self.instruction(words),
        }
        let end = self.position();
        let Function { blocks, lane_blocks, .. } = &mut self.selection.func;
        if let Some((_, block)) = blocks.last_mut() {
            block.insts.end = end;
        }
        if let Some((_, block)) = lane_blocks.last_mut().filter(|_| self.in_lane_block) {
            block.insts.end = end;
        }
    }

    fn func(&mut self) -> &mut Function {
        &mut self.selection.func
    }

    fn position(&self) -> u32 {
        self.selection.func.insts.len() as u32
    }

    fn start_block(&mut self, params: List, loop_depth: u16) {
        let insts = self.position()..self.position();
        self.func().blocks.push(Block { insts, params, exit: Exit::End, loop_depth });
        self.in_block = true;
    }

    fn current_block(&mut self) -> BlockId {
        if !self.in_block {
            self.start_block(List::default(), 0);
        }
        BlockId::new(self.func().blocks.len() - 1)
    }

    fn end_block(&mut self, exit: Exit) {
        let block = self.current_block();
        self.func().blocks[block].exit = exit;
        self.in_block = false;
    }

    fn start_lane_block(&mut self, params: List) {
        let (within, insts) = (self.current_block(), self.position()..self.position());
        self.func().lane_blocks.push(LaneBlock { within, insts, params, exit: LaneExit::End });
        self.in_lane_block = true;
    }

    fn end_lane_block(&mut self, exit: LaneExit) {
        let end = self.position();
        let (_, block) = self.func().lane_blocks.last_mut().expect("a lane block is open");
        (block.insts.end, block.exit) = (end, exit);
        self.in_lane_block = false;
    }

    fn decision(&mut self, word: &str) -> Decision {
        let holds = !word.starts_with('!');
        match word.trim_start_matches('!') {
            "scc" => Decision::Scc { test: self.func().insts.pop().expect("a test"), holds },
            mask => Decision::Lanes { mask: self.operand(mask), holds },
        }
    }

    fn instruction(&mut self, words: &[&str]) {
        self.current_block();
        if self.func().lane_blocks.is_empty() {
            self.start_lane_block(List::default());
        }
        let (kind, words) = kind(words);
        let mut groups = words.rsplit(|&word| word == "=");
        let [mut srcs, defs] = [(); 2].map(|()| groups.next().unwrap_or_default());
        let is_attribute = |word: &&str| word.contains('=') || FLAGS.contains(word);
        let attributes =
            srcs.split_off(srcs.iter().take_while(|word| !is_attribute(word)).count()..);
        let (defs, srcs) = (self.list(defs), self.list(srcs));
        let mut inst = Inst { kind, effect: Effect::None, mods: plain_mods(kind), defs, srcs };
        attributes.into_iter().flatten().for_each(|word| self.attribute(&mut inst, word));
        self.func().insts.push(inst);
    }

    fn attribute(&mut self, inst: &mut Inst, word: &str) {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let (mods, Selection { func, pinned, alignment, .. }) =
            (&mut inst.mods, &mut self.selection);
        match name {
            "imm" => mods.imm = number(value),
            "neg" => mods.neg = number(value),
            "abs" => mods.abs = number(value),
            "op_sel" => mods.op_sel = number(value),
            "op_sel_hi" => mods.op_sel_hi = number(value),
            "omod" => mods.omod = number(value),
            "clamp" => mods.clamp = true,
            "cache" => mods.cache = number(value),
            "control" => mods.dpp = Dpp::new(number(value)),
            "row_mask" => mods.dpp.row_mask = number(value),
            "bank_mask" => mods.dpp.bank_mask = number(value),
            "bound_ctrl" => mods.dpp.bound_ctrl = true,
            "fetch_inactive" => mods.dpp.fetch_inactive = true,
            "reach" => inst.effect = Effect::Memory { reach: number(value) },
            "ordered" => inst.effect = Effect::Ordered,
            "pinned" => pinned.extend(func.registers(inst.defs)),
            "zero_bits" => alignment[func.registers(inst.srcs).next().unwrap()] = number(value),
            _ => panic!("no attribute `{word}`"),
        }
    }

    fn list(&mut self, words: &[&str]) -> List {
        let operands: Vec<_> = words.iter().map(|word| self.operand(word)).collect();
        self.func().new_list(&operands)
    }

    fn operand(&mut self, word: &str) -> Operand {
        match word.split_at(1) {
            ("%", rest) => Operand::Reg(self.part(rest)),
            ("w", rest) => Operand::WholeWave(number(rest)),
            _ => Operand::Fixed(physical(self.gpu, word)),
        }
    }

    fn part(&mut self, word: &str) -> Part {
        let (index, rest) = word.split_at(word.find([':', '[']).unwrap_or(word.len()));
        let (vreg, vregs) = (VReg::new(number(index)), &mut self.func().vregs);
        if let Some(shape) = rest.strip_prefix(':') {
            let bank = if shape.starts_with('s') { Bank::Scalar } else { Bank::Vector };
            let shape =
                Shape { bank, width: if shape.len() == 1 { 1 } else { number(&shape[1..]) } };
            while !vregs.is_valid(vreg) {
                vregs.push(shape);
            }
            vregs[vreg] = shape;
        }
        let Shape { bank, width } = vregs[vreg];
        let (offset, width) = if rest.starts_with('[') { dwords(rest) } else { (0, width) };
        Part { vreg, bank, offset, width }
    }
}

const FLAGS: [&str; 5] = ["clamp", "bound_ctrl", "fetch_inactive", "ordered", "pinned"];

/// The kind of an instruction, and the words after it.
fn kind<'a>(words: &'a [&'a str]) -> (Kind, &'a [&'a str]) {
    match words {
        ["entry", rest @ ..] => (Kind::Entry, rest),
        ["tuple", rest @ ..] => (Kind::Tuple, rest),
        ["trap_if", test, rest @ ..] => (Kind::Pseudo(Pseudo::TrapIf(condition(test))), rest),
        ["address_of", index, rest @ ..] => (Kind::Pseudo(Pseudo::AddressOf(number(index))), rest),
        ["drain", rest @ ..] => {
            let named = ["loads", "stores", "lds", "scalar_loads"].map(|kind| rest.contains(&kind));
            let [loads, stores, lds, scalar_loads] = named;
            let drain = Pseudo::Drain(Drain { loads, stores, lds, scalar_loads });
            (Kind::Pseudo(drain), &rest[named.iter().filter(|&&is_named| is_named).count()..])
        }
        _ => {
            let form = FORMS.iter().find(|(_, name)| *name == words[0]).map(|&(form, _)| form);
            let words = &words[usize::from(form.is_some())..];
            let op = Op::ALL.iter().find(|op| op.name() == words[0]);
            let op = *op.unwrap_or_else(|| panic!("no operation `{}`", words[0]));
            (Kind::Machine(op, form.unwrap_or(Form::Full)), &words[1..])
        }
    }
}

fn physical(gpu: Gpu, word: &str) -> isa::Operand {
    use isa::Operand::{self, Inline, PrivateBase, Scc, SharedBase};
    let registers = |prefix: &str| {
        let rest = word.strip_prefix(prefix)?;
        rest.starts_with(|first: char| first == '[' || first.is_ascii_digit()).then(|| dwords(rest))
    };
    match word {
        "_" => Operand::None,
        "vcc" => gpu.vcc(),
        "exec" => gpu.exec(),
        "null" => Operand::sgprs(isa::NULL, gpu.mask_dwords()),
        _ if let Some((first, count)) = registers("s") => Operand::sgprs(first, count),
        _ if let Some((first, count)) = registers("v") => Operand::vgprs(first, count),
        _ if word.starts_with("0x") => Operand::Literal(number(word)),
        _ if let Ok(integer) = word.parse::<i64>() => {
            Operand::constant(integer as u64, Value::B32).unwrap()
        }
        _ => {
            let special = (isa::VCC..=isa::EXEC + 1).map(|register| Operand::sgprs(register, 1));
            let mut named =
                special.chain((240..=248).map(Inline)).chain([SharedBase, PrivateBase, Scc]);
            named.find(|operand| operand.to_string() == word).expect(word)
        }
    }
}

/// The first and the count of `3`, `[3]` or `[3:4]`.
fn dwords(word: &str) -> (u8, u8) {
    let numbers = word.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    (number(first), number::<u8>(last) - number::<u8>(first) + 1)
}

fn condition(word: &str) -> Condition {
    CONDITIONS.iter().find(|(_, name)| *name == word).expect(word).0
}

fn target<Id: EntityRef>(word: &str) -> Id {
    Id::new(number(word.trim_start_matches(char::is_alphabetic)))
}

fn number<Number: TryFrom<i128>>(word: &str) -> Number {
    let wide = word.strip_prefix("0x").map_or(word.parse(), |hex| i128::from_str_radix(hex, 16));
    wide.ok().and_then(|wide| wide.try_into().ok()).unwrap_or_else(|| panic!("bad number `{word}`"))
}
