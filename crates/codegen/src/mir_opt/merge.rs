//! Makes one instruction of neighbouring loads, or of neighbouring stores.
//!
//! Needs a sorted selection, and leaves it so. Accesses that may overlap keep their order.
//!
//! Accesses of one node that differ only in their offsets form a group, until something comes
//! between that they may not pass. Adjacent members become one wide access, and in LDS other pairs
//! become a two-address one. Loads meet at the first of them, and stores at the last.

use amdgpu_isa::{self as isa, Flags, Form, Format, Gpu, Mods, Op};
use cranelift_codegen::entity::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::graph::{Graph, Node};
use crate::ir::mir::selection::{AccessForms, Selection, TwoAddress};
use crate::ir::mir::{Bank, Effect, Function, Inst, Kind, Operand, Part, VReg};
use crate::sort::SortCompactly;

/// These two bound the work per access, and how far a value is moved from its user.
const MAX_OPEN_GROUPS: usize = 8;
const MAX_MEMBERS: usize = 64;

struct Code<'a> {
    out: &'a mut Selection,
    gpu: Gpu,
    forms: &'a mut dyn AccessForms,
}

/// What the members of a group share.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    format: Format,
    stores: bool,
    registers: [Operand; 2],
    /// Only a buffer access has these. Its bounds are checked a dword at a time, merged or not.
    resource: Option<Operand>,
    cache: u8,
}

#[derive(Clone, Copy)]
struct Member {
    position: u32,
    offset: i32,
    /// What it loads or stores, unless that is less than a dword.
    data: Part,
    reach: u64,
}

impl Member {
    fn end(&self) -> i32 {
        self.offset + 4 * i32::from(self.data.width)
    }
}

struct Group {
    key: Key,
    members: SmallVec<[Member; 4]>,
    reach: u64,
    /// What has been stored to since it opened. A load that joined would rise past those stores.
    passed: u64,
}

#[derive(Default)]
pub(crate) struct Merger {
    open: Vec<Group>,
    /// What takes the place of the instruction at a position. Merged ones have an entry of `None`.
    edits: Vec<(u32, Option<Inst>)>,
    /// Where a merged load's result is now.
    moved: SecondaryMap<VReg, Option<Part>>,
    /// Base registers with a constant added, and the position from which each exists.
    rebased: Vec<(Operand, i64, u32, Operand)>,
    rewritten: Vec<Inst>,
}

impl Merger {
    pub fn run(
        &mut self,
        out: &mut Selection,
        graph: &Graph,
        gpu: Gpu,
        forms: &mut dyn AccessForms,
    ) {
        let code = &mut Code { out, gpu, forms };
        self.edits.clear();
        self.moved.clear();
        for node in graph.nodes.keys() {
            self.rebased.clear();
            for position in code.out.nodes[node].insts.clone() {
                self.visit(code, position);
            }
            self.close_if(code, |_| true);
        }
        if !self.edits.is_empty() {
            self.apply(code, graph.nodes.keys());
        }
    }

    fn visit(&mut self, code: &mut Code, position: u32) {
        let func = &code.out.func;
        let inst = func.insts[position as usize];
        let (reach, op) = match (inst.effect, inst.kind) {
            (Effect::Ordered, _) => return self.close_if(code, |_| true),
            (Effect::Memory { reach }, Kind::Machine(op, _)) => (reach, op),
            (Effect::None, Kind::Machine(op, _)) if op.is(Flags::LOAD) => (0, op),
            _ => return,
        };
        let (key, member) = describe(code.forms, func, &inst, op, position, reach);
        self.close_if(code, |group| {
            let may_conflict = (group.key.stores || key.stores) && group.reach & reach != 0;
            let overlaps = |new: Member| {
                group.members.iter().any(|old| old.offset < new.end() && new.offset < old.end())
            };
            // Stores may sink past what provably misses them. Loads would rise past a store that a
            // later member has not been compared with.
            let is_apart = group.key.stores
                && Key { stores: key.stores, ..group.key } == key
                && member.is_some_and(|member| !overlaps(member));
            let is_too_late = !key.stores && group.key == key && group.passed & reach != 0;
            (may_conflict && !is_apart) || is_too_late || group.members.len() == MAX_MEMBERS
        });
        if key.stores {
            self.open.iter_mut().for_each(|group| group.passed |= reach);
        }

        let Some(member) = member else { return };
        if let Some(group) = self.open.iter_mut().find(|group| group.key == key) {
            group.members.push(member);
            group.reach |= reach;
            return;
        }
        if self.open.len() == MAX_OPEN_GROUPS {
            let oldest = self.open.remove(0);
            self.close(code, oldest);
        }
        self.open.push(Group { key, members: SmallVec::from_elem(member, 1), reach, passed: 0 });
    }

    fn close_if(&mut self, code: &mut Code, must_close: impl Fn(&Group) -> bool) {
        while let Some(index) = self.open.iter().position(&must_close) {
            let group = self.open.remove(index);
            self.close(code, group);
        }
    }

    fn close(&mut self, code: &mut Code, Group { key, mut members, .. }: Group) {
        members.sort_compactly_by_key(|member| member.offset);
        let mut rest = members.as_slice();
        while rest.len() > 1 {
            let count = match longest_run(code, key, rest) {
                1 if key.format == Format::Lds && self.pair(code, key, [rest[0], rest[1]]) => 2,
                1 => 1,
                count => {
                    self.widen(code, key, &rest[..count]);
                    count
                }
            };
            rest = &rest[count..];
        }
    }

    fn widen(&mut self, code: &mut Code, key: Key, run: &[Member]) {
        let bytes = i64::from(run[run.len() - 1].end() - run[0].offset);
        let op = code.forms.wide(key.format, key.stores, bytes);
        let func = &mut code.out.func;
        let position = self.vacate(key, run);
        let whole = func.new_reg(run[0].data.bank, (bytes / 4) as u8);
        let data = if key.stores {
            let parts: SmallVec<[Operand; 4]> =
                run.iter().map(|member| Operand::Reg(member.data)).collect();
            self.insert(
                func,
                position,
                (Kind::Tuple, Effect::None),
                &[Operand::Reg(whole)],
                &parts,
                0,
            );
            Operand::Reg(whole)
        } else {
            self.redirect(run, whole);
            Operand::NONE
        };
        let [first, last] = key.registers;
        let srcs: &[Operand] = match key.resource {
            Some(resource) => &[first, data, resource, last],
            None if key.format == Format::Smem => &[first, last],
            None => &[first, data, last],
        };
        let defs: &[Operand] = if key.stores { &[] } else { &[Operand::Reg(whole)] };
        self.insert(func, position, access(op, run), defs, srcs, run[0].offset).cache = key.cache;
    }

    /// Returns whether the rules have a two-address instruction for them.
    fn pair(&mut self, code: &mut Code, key: Key, pair: [Member; 2]) -> bool {
        let width = pair[0].data.width;
        let [low, high] = pair.map(|member| i64::from(member.offset));
        if width != pair[1].data.width || width > 2 || low == high {
            return false;
        }
        let Some(TwoAddress::At { op, rebase, first, second }) =
            code.forms.two_address(key.stores, 4 * i64::from(width), low, high)
        else {
            return false;
        };
        let func = &mut code.out.func;
        let position = self.vacate(key, &pair);
        let base = self.rebase(func, key.registers[0], rebase, position);
        let offsets = (first | second << 8) as i32;
        if key.stores {
            let srcs = [base, Operand::Reg(pair[0].data), Operand::Reg(pair[1].data)];
            self.insert(func, position, access(op, &pair), &[], &srcs, offsets);
        } else {
            let whole = func.new_reg(Bank::Vector, 2 * width);
            self.redirect(&pair, whole);
            self.insert(
                func,
                position,
                access(op, &pair),
                &[Operand::Reg(whole)],
                &[base],
                offsets,
            );
        }
        true
    }

    fn rebase(&mut self, func: &mut Function, base: Operand, by: i64, position: u32) -> Operand {
        if by == 0 {
            return base;
        }
        let earlier = self.rebased.iter().rev().take(MAX_OPEN_GROUPS);
        let mut usable =
            earlier.filter(|entry| (entry.0, entry.1) == (base, by) && entry.2 <= position);
        if let Some(&(.., sum)) = usable.next() {
            return sum;
        }
        let sum = Operand::Reg(func.new_reg(Bank::Vector, 1));
        let constant =
            isa::Operand::constant(by as u64, isa::Value::B32).expect("a literal is any dword");
        let add = (Kind::Machine(Op::v_add_nc_u32, Form::Full), Effect::None);
        self.insert(func, position, add, &[sum], &[Operand::Fixed(constant), base], 0);
        self.rebased.push((base, by, position, sum));
        sum
    }

    /// Removes the members, and gives the position at which they meet.
    fn vacate(&mut self, key: Key, members: &[Member]) -> u32 {
        let positions = members.iter().map(|member| member.position);
        self.edits.extend(positions.clone().map(|position| (position, None)));
        if key.stores { positions.max() } else { positions.min() }.expect("there are members")
    }

    fn redirect(&mut self, members: &[Member], whole: Part) {
        let mut offset = 0;
        for member in members {
            self.moved[member.data.vreg] = Some(Part { offset, width: member.data.width, ..whole });
            offset += member.data.width;
        }
    }

    fn insert(
        &mut self,
        func: &mut Function,
        position: u32,
        (kind, effect): (Kind, Effect),
        defs: &[Operand],
        srcs: &[Operand],
        imm: i32,
    ) -> &mut Mods {
        let (defs, srcs) = (func.new_list(defs), func.new_list(srcs));
        let tag = func.insts[position as usize].mods.tag;
        let inst = Inst { kind, effect, mods: Mods { imm, tag, ..Mods::default() }, defs, srcs };
        &mut self.edits.push_mut((position, None)).1.insert(inst).mods
    }

    fn apply(&mut self, code: &mut Code, nodes: impl Iterator<Item = Node>) {
        let out = &mut *code.out;
        self.edits.sort_compactly_by_key(|&(position, _)| position);
        let mut edits = self.edits.iter().peekable();
        self.rewritten.clear();
        out.homes.clear();
        for node in nodes {
            let start = self.rewritten.len() as u32;
            for position in out.nodes[node].insts.clone() {
                if edits.peek().is_none_or(|(edited, _)| *edited != position) {
                    self.rewritten.push(out.func.insts[position as usize]);
                }
                while let Some((_, replacement)) = edits.next_if(|(edited, _)| *edited == position)
                {
                    self.rewritten.extend(replacement);
                }
            }
            out.nodes[node].insts = start..self.rewritten.len() as u32;
            out.homes.resize(self.rewritten.len(), node);
        }
        std::mem::swap(&mut self.rewritten, &mut out.func.insts);

        for operand in &mut out.func.operands {
            if let Operand::Reg(part) = operand
                && let Some(moved) = self.moved[part.vreg]
            {
                *part = Part { offset: moved.offset + part.offset, width: part.width, ..moved };
            }
        }
    }
}

fn describe(
    forms: &dyn AccessForms,
    func: &Function,
    inst: &Inst,
    op: Op,
    position: u32,
    reach: u64,
) -> (Key, Option<Member>) {
    let (format, stores, srcs) = (op.info().format, op.is(Flags::STORE), func.list(inst.srcs));
    let (registers, cache) = ([srcs[0], srcs[srcs.len() - 1]], inst.mods.cache);
    let resource = (format == Format::Buffer).then(|| srcs[2]);
    let key = Key { format, stores, registers, resource, cache };
    let data = if stores { srcs[1] } else { func.list(inst.defs)[0] };
    let data = data.part().filter(|_| !forms.is_narrow(op) && !op.is(Flags::CROSS_LANE));
    (key, data.map(|data| Member { position, offset: inst.mods.imm, data, reach }))
}

fn access(op: Op, members: &[Member]) -> (Kind, Effect) {
    let reach = members.iter().fold(0, |reach, member| reach | member.reach);
    (Kind::Machine(op, Form::Full), Effect::Memory { reach })
}

/// How many of the first members one wide instruction can take.
fn longest_run(code: &Code, key: Key, members: &[Member]) -> usize {
    let start = members[0].offset;
    let base_alignment = key.registers[0].part().map_or(0, |base| code.out.alignment[base.vreg]);
    let mut longest = 1;
    for (count, pair) in (2..).zip(members.windows(2)) {
        let within = Part { offset: ((pair[1].offset - start) / 4) as u8, ..pair[1].data };
        if pair[0].end() != pair[1].offset || !within.is_aligned(code.gpu) {
            break;
        }
        let bytes = (pair[1].end() - start) as u32;
        let exists = match key.format {
            Format::Smem => bytes.is_power_of_two() && bytes <= 32,
            // A wide LDS access that is not aligned is slower than two narrow ones.
            Format::Lds => {
                let alignment = start.trailing_zeros().min(base_alignment.into());
                bytes <= 16 && bytes.next_power_of_two().ilog2() <= alignment
            }
            _ => bytes <= 16,
        };
        if exists {
            longest = count;
        }
    }
    longest
}
