//! Translates a function's blocks and instructions into the steps of a [`Program`].

use std::ops::Range;

use amdgpu_isa as isa;
use cranelift_codegen::entity::EntityRef;

use super::{
    Action, Block, ConstrainedOperand, External, Program, Role, Step, Value, ValueInfo, span,
};
use crate::ir::mir::{self, Bank, BlockId, Function, Kind, LaneExit, List, Operand, Part};
use crate::regalloc::constraints::{self, Constraints, File};
use crate::regalloc::survey::{Survey, Traits};

pub(super) fn translate(program: &mut Program, function: &Function, survey: &Survey, file: &File) {
    let mut builder = Builder { program, function, survey, file, position: 0, unpaired: None };
    let none = List::default();
    match file.bank {
        Bank::Scalar => {
            for (id, block) in &function.blocks {
                let mut add = |succs: &[usize], args| {
                    builder.block(id, &block.insts, block.params, succs, args)
                };
                match block.exit {
                    mir::Exit::Jump { target, args } => add(&[target.index()], args),
                    mir::Exit::Branch { taken, other, .. } => {
                        add(&[taken.index(), other.index()], none)
                    }
                    mir::Exit::End => add(&[], none),
                }
            }
        }
        Bank::Vector => {
            for block in function.lane_blocks.values() {
                let mut add = |succs: &[usize], args| {
                    builder.block(block.within, &block.insts, block.params, succs, args)
                };
                match block.exit {
                    LaneExit::Jump { target, args } => add(&[target.index()], args),
                    LaneExit::Branch(targets) => add(&targets.map(|id| id.index()), none),
                    LaneExit::End => add(&[], none),
                }
            }
        }
    }
}

struct Builder<'a> {
    program: &'a mut Program,
    function: &'a Function,
    file: &'a File,
    survey: &'a Survey,
    position: u32,
    /// The last instruction that could issue with another, unless it has one.
    unpaired: Option<Half>,
}

/// The VGPR operands of a possible half of a dual-issue pair, as indices in [`Program::dwords`].
#[derive(Clone, Copy)]
struct Half {
    result: u32,
    sources: [Option<u32>; 2],
}

impl Builder<'_> {
    fn block(
        &mut self,
        within: BlockId,
        insts: &Range<u32>,
        params: List,
        succs: &[usize],
        args: List,
    ) {
        let function = self.function;
        let loop_depth = function.blocks[within].loop_depth;
        let first_step = self.program.steps.len() as u32;
        let first_param = self.mark();
        for part in function.list(params).iter().filter_map(|param| param.part()) {
            self.define(part);
        }
        let params = first_param..self.mark();

        let surveyed = function.insts[span(insts)].iter().zip(&self.survey.traits[span(insts)]);
        for ((inst, &traits), position) in surveyed.zip(insts.start..) {
            if !traits.concerns(self.file.bank) {
                continue;
            }
            self.position = position;
            match traits.is_copy.then(|| constraints::copied_register(function, inst)).flatten() {
                Some(result) if result.bank == self.file.bank => {
                    self.tuple(result, inst.srcs, loop_depth)
                }
                _ if matches!(inst.kind, Kind::Entry) => self.entry(inst),
                _ => self.inst(inst, traits, first_step),
            }
        }
        self.position = insts.end;
        self.unpaired = None;
        self.exit(args);

        let mut block = Block {
            within,
            loop_depth,
            steps: first_step..self.program.steps.len() as u32,
            params,
            succs: [regalloc2::Block::invalid(); 2],
            succ_count: succs.len() as u8,
            preds: 0..0,
        };
        for (slot, &succ) in block.succs.iter_mut().zip(succs) {
            *slot = regalloc2::Block::new(succ);
        }
        self.program.blocks.push(block);
    }

    fn exit(&mut self, args: List) {
        // Setting a parameter costs no more than copying to it, and holds no register meanwhile.
        let mut fresh = self.rebuild(args);
        let start = self.mark();
        for part in self.function.list(args).iter().filter_map(|arg| arg.part()) {
            self.read(part);
        }
        let Program { dwords, values, .. } = self.program;
        for arg in &mut dwords[start as usize..] {
            if values[arg.index()].constant.is_some() {
                (*arg, fresh) = (fresh, Value(fresh.0 + 1));
            }
        }
        self.step(Action::Exit, start, self.mark());
    }

    fn inst(&mut self, inst: &mir::Inst, traits: Traits, block_start: u32) {
        let (function, bank) = (self.function, self.file.bank);
        let in_bank = |operand: &Operand| operand.part().filter(|part| part.bank == bank);

        let (defs, srcs) = (function.list(inst.defs), function.list(inst.srcs));

        let constraints = Constraints::of(inst, self.file);
        let has_result = defs.first().and_then(in_bank).is_some();
        let start = self.mark();
        let (mut tied, mut addend, mut leading_sources) = (None, None, [None; 2]);
        for (index, source) in srcs.iter().enumerate() {
            let Some(part) = in_bank(source) else { continue };
            if traits.may_repeat && constraints::repeated_source(function, inst, index).is_some() {
                continue;
            }
            let first = self
                .operand(inst.srcs.start + index as u32, constraints.mask_source == Some(index));
            if let Some(source) = leading_sources.get_mut(index) {
                *source = Some(first);
            }
            if constraints.addend == Some(index) {
                addend = Some(first);
            }
            if part.width == 1 && !constraints.binds_sources {
                self.read(part);
                continue;
            }
            let role = if has_result { constraints.role(index) } else { Role::Use };
            // A repetition of this source shares its register.
            let is_even =
                (index..srcs.len().min(4)).any(|it| constraints.is_even(it) && srcs[it] == *source);
            if part.width > 1 || role != Role::Use || is_even {
                let mut operand = self.constrain(part, role);
                operand.align = operand.align.max(1 + u8::from(is_even));
                match role {
                    Role::Tied | Role::TiedOrLate => tied = Some(operand),
                    _ => self.program.constrained.push(operand),
                }
            }
            self.read(part);
            if constraints.is_flexible(index) {
                self.program.flexible.push(first..self.mark());
            }
        }
        let first_def = self.mark();
        for (index, def) in defs.iter().enumerate() {
            let Some(part) = in_bank(def) else { continue };
            self.operand(inst.defs.start + index as u32, constraints.mask_def == Some(index));
            if part.width > 1 || tied.is_some() {
                let operand = self.constrain(part, Role::Def);
                self.program.constrained.extend(tied.take());
                self.program.constrained.push(operand);
            }
            self.define(part);
        }
        if constraints.flexible_result && has_result {
            self.program.flexible.push(first_def..self.mark());
        }
        if let Some(addend) = addend.filter(|_| has_result) {
            self.program.affinities.push((addend, first_def));
        }
        if constraints.can_pair && has_result {
            self.pair_for_dual_issue(
                Half { result: first_def, sources: leading_sources },
                start..first_def,
            );
        }
        if traits.names_vcc && bank == Bank::Scalar {
            self.note_vcc(defs, srcs, block_start);
        }
        self.step(
            if constraints.is_load && has_result { Action::Load } else { Action::Inst },
            start,
            first_def,
        );
    }

    /// Asks for the parities that let an instruction, which `reads` those dwords, pair with the last.
    fn pair_for_dual_issue(&mut self, half: Half, reads: Range<u32>) {
        let Program { dwords, dual_issue_operands, .. } = self.program;
        let is_independent =
            |earlier: &Half| !dwords[span(&reads)].contains(&dwords[earlier.result as usize]);
        let Some(earlier) = self.unpaired.take().filter(is_independent) else {
            self.unpaired = Some(half);
            return;
        };
        dual_issue_operands.push((earlier.result, half.result));
        if self.file.gpu.hazards().dual_source_parity {
            // A short form takes its only VGPR second, and a value that both read must cross over.
            let [ours, mut theirs] = [half, earlier].map(|half| match half.sources {
                [only, None] => [None, only],
                both => both,
            });
            let value = |source: Option<u32>| source.map(|index| dwords[index as usize]);
            if (0..2).any(|side| ours[side].is_some() && value(ours[side]) == value(theirs[side])) {
                theirs.reverse();
            }
            dual_issue_operands.extend((0..2).filter_map(|side| theirs[side].zip(ours[side])));
        }
    }

    fn note_vcc(&mut self, defs: &[Operand], srcs: &[Operand], block_start: u32) {
        let step = self.program.steps.len() as u32;
        let taken = &mut self.program.vcc_taken;
        if srcs.iter().any(Operand::is_vcc) {
            match taken.last_mut() {
                Some((first, last)) if *first >= block_start => *last = step,
                _ => taken.push((block_start, step)),
            }
        }
        if defs.iter().any(Operand::is_vcc) {
            // A write to one half leaves the other half's contents wanted.
            let whole = defs.contains(&Operand::Fixed(self.file.gpu.vcc()));
            match taken.last_mut() {
                Some((first, last)) if !whole && *first >= block_start => *last = step,
                _ => taken.push((step, step)),
            }
        }
    }

    fn entry(&mut self, inst: &mir::Inst) {
        let (function, bank) = (self.function, self.file.bank);
        let arrivals = || {
            let pairs = function.list(inst.defs).iter().zip(function.list(inst.srcs));
            pairs.zip(inst.defs.start..).filter_map(move |((def, source), operand)| {
                Some((operand, def.part().filter(|part| part.bank == bank)?, *source))
            })
        };
        let start = self.mark();
        for (_, part, source) in arrivals() {
            if let Some(register) = constraints::ordinary_register(source, self.file) {
                let operand = self.constrain(part, Role::Arrival(register));
                self.program.constrained.push(operand);
                self.define(part);
            }
        }
        self.step(Action::Inst, start, start);
        self.position += 1;
        for (operand, part, source) in arrivals() {
            if constraints::ordinary_register(source, self.file).is_none() {
                let index = inst.srcs.start + (operand - inst.defs.start);
                self.tuple(part, List { start: index, end: index + 1 }, 0);
            }
        }
    }

    fn tuple(&mut self, result: Part, sources: List, loop_depth: u16) {
        let is_wide = result.width > 1;
        let used_in_inner_loop = self.survey.use_depths[result.vreg.index()] > loop_depth;
        self.program.name_starts[result.vreg.index()] = self.program.names.len() as u32;
        for (source, operand) in self.function.list(sources).iter().zip(sources.start..) {
            for dword in 0..source.width() {
                let value = match *source {
                    Operand::Reg(part) if part.bank == result.bank => {
                        let value = self.program.names[self.names(part).start + dword as usize];
                        let info = self.program.values[value.index()];
                        // A dword of two tuples may need a copy, which must not sink into a loop.
                        match info.constant {
                            Some(constant) if used_in_inner_loop => self.set(constant),
                            None if used_in_inner_loop && info.in_tuple => self.copy(value),
                            _ => value,
                        }
                    }
                    Operand::Reg(_) | Operand::WholeWave(_) => {
                        self.set(External::Operand { index: operand, dword })
                    }
                    Operand::Fixed(isa::Operand::None) => self.set(External::Undefined),
                    Operand::Fixed(fixed) => {
                        self.set(External::Fixed(constraints::dword_of(fixed, dword)))
                    }
                };
                self.program.values[value.index()].in_tuple |= is_wide;
                self.program.names.push(value);
            }
        }
    }

    /// Sets a new value for each constant among `sources`, and returns the first.
    fn rebuild(&mut self, sources: List) -> Value {
        let first = Value::new(self.program.values.len());
        let parts = self.function.list(sources).iter().filter_map(|source| source.part());
        for part in parts.filter(|part| part.bank == self.file.bank) {
            for name in self.names(part) {
                let value = self.program.names[name];
                if let Some(constant) = self.program.values[value.index()].constant {
                    self.set(constant);
                }
            }
        }
        first
    }

    #[inline(always)]
    fn read(&mut self, part: Part) {
        let names = self.names(part);
        match part.width {
            1 => self.program.dwords.push(self.program.names[names.start]),
            _ => self.program.dwords.extend(&self.program.names[names]),
        }
    }

    #[inline(always)]
    fn define(&mut self, part: Part) {
        self.program.name_starts[part.vreg.index()] = self.program.names.len() as u32;
        for _ in 0..part.width {
            let value = self.new_value(None);
            self.program.names.push(value);
        }
    }

    fn set(&mut self, source: External) -> Value {
        let is_constant = matches!(
            source,
            External::Fixed(isa::Operand::Inline(_) | isa::Operand::Literal(_))
                | External::Undefined
        );
        let start = self.mark();
        let value = self.new_value(is_constant.then_some(source));
        self.step(Action::Set(source), start, start);
        value
    }

    fn copy(&mut self, source: Value) -> Value {
        let start = self.mark();
        self.program.dwords.push(source);
        let value = self.new_value(None);
        self.step(Action::Copy, start, start + 1);
        value
    }

    fn new_value(&mut self, constant: Option<External>) -> Value {
        let value = Value::new(self.program.values.len());
        self.program.values.push(ValueInfo { constant, ..ValueInfo::default() });
        self.program.dwords.push(value);
        value
    }

    fn names(&self, part: Part) -> Range<usize> {
        let start = self.program.name_starts[part.vreg.index()];
        debug_assert!(start != u32::MAX, "{} is used before it is defined", part.vreg);
        let start = start as usize + part.offset as usize;
        start..start + part.width as usize
    }

    /// Notes an operand whose dwords are listed next, and returns where.
    fn operand(&mut self, index: u32, likes_vcc: bool) -> u32 {
        let first = self.mark();
        self.program.operands.push((index, first));
        if likes_vcc {
            self.program.masks.push(first);
        }
        first
    }

    fn constrain(&self, part: Part, role: Role) -> ConstrainedOperand {
        ConstrainedOperand {
            step: self.program.steps.len() as u32,
            first: self.mark(),
            width: part.width,
            align: self.file.alignment(part.width),
            role,
        }
    }

    fn mark(&self) -> u32 {
        self.program.dwords.len() as u32
    }

    fn step(&mut self, action: Action, start: u32, first_def: u32) {
        let (uses, defs) = (start..first_def, first_def..self.mark());
        self.program.steps.push(Step { action, position: self.position, uses, defs });
    }
}
