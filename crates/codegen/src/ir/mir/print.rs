//! The machine IR as text, for `--dump-after` and for tests.
//!
//! ```text
//! wave0:
//!   lane0:
//!     entry %0:s2, %1:v = s[0:1], v0
//!     global_load_b64 %2:v2 = %1, _, %0 imm=8 reach=0x1
//!     v_cmp_eq_u32 %3:s = %2[1], 0
//!     branch lane1 else lane2
//!     s_and_b32 exec_lo = exec_lo, %3
//!     if !exec wave1 else wave2
//! ```
//!
//! An instruction is `[form] operation [results =] sources [attributes]`. `%2:v2` defines a virtual
//! register of two VGPRs, `%2[1]` is a part of it, `w0` is a whole-wave register, and `_` is an
//! absent operand. A block of the wave ends with `jump`, `if` or `end`, and a lane block with
//! `goto`, `branch` or `return`. A [`Selection`] has only lane blocks, and a [`Kernel`] only the
//! wave's.

use std::fmt::{self, Display, Formatter, from_fn};

use amdgpu_isa::{self as isa, Flags, Form, Format, Mods};

use super::allocated::{self, Item, Kernel};
use super::selection::{Decision, Selected, Selection};
use super::{Bank, Condition, Drain, Effect, Exit, Function, Inst, Kind, LaneExit, List};
use super::{Operand, Pseudo};
use crate::analysis::graph::Terminator;

pub(super) const FORMS: [(Form, &str); 5] = [
    (Form::Short, "short"),
    (Form::Dpp, "dpp"),
    (Form::FullDpp, "full_dpp"),
    (Form::Sdwa, "sdwa"),
    (Form::Dual, "dual"),
];

pub(super) const CONDITIONS: [(Condition, &str); 4] = [
    (Condition::SccSet, "scc"),
    (Condition::SccClear, "!scc"),
    (Condition::AnyLaneActive, "exec"),
    (Condition::NoLaneActive, "!exec"),
];

/// The modifiers that go without saying.
pub(super) fn plain_mods(kind: Kind) -> Mods {
    match kind {
        Kind::Machine(op, _) if op.info().format == Format::Packed && !op.is(Flags::MIXED) => {
            Mods { op_sel_hi: (1 << op.info().srcs.len()) - 1, ..Mods::default() }
        }
        _ => Mods::default(),
    }
}

impl Display for Selected<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (Selection { func, nodes, .. }, graph) = (self.selection, self.graph);
        func.write_header(out)?;
        for (node, insts) in graph.nodes.keys().zip(self.insts_by_node()) {
            writeln!(out, "  {node}{}:", func.params(nodes[node].params))?;
            for inst in insts {
                writeln!(out, "    {}{}", func.display(inst), self.selection.facts(inst))?;
            }
            match graph.nodes[node].terminator {
                Terminator::Jump { target, .. } => {
                    writeln!(out, "    goto {target}{}", func.args(nodes[node].args))?;
                }
                Terminator::Branch { targets: [first, second], .. } => {
                    let (tested, holds) = match nodes[node].decision {
                        Decision::Scc { test, holds } => {
                            writeln!(out, "    {}", func.display(&test))?;
                            ("scc".into(), holds)
                        }
                        Decision::Lanes { mask, holds } => (func.source(mask).to_string(), holds),
                        Decision::None => ("_".into(), true),
                    };
                    let not = if holds { "" } else { "!" };
                    writeln!(out, "    branch {not}{tested} {first} else {second}")?;
                }
                Terminator::Return | Terminator::Trap => writeln!(out, "    return")?,
            }
        }
        Ok(())
    }
}

impl Selection {
    /// What is known about an instruction's registers.
    fn facts(&self, inst: &Inst) -> impl Display {
        from_fn(|out| {
            if self.func.registers(inst.defs).any(|vreg| self.pinned.contains(vreg)) {
                write!(out, " pinned")?;
            }
            let is_lds =
                matches!(inst.kind, Kind::Machine(op, _) if op.info().format == Format::Lds);
            let base = self.func.registers(inst.srcs).next().filter(|_| is_lds);
            setting(out, "zero_bits", base.map_or(0, |base| self.alignment[base]))
        })
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write_header(out)?;
        let mut lanes = self.lane_blocks.iter().peekable();
        for (id, block) in &self.blocks {
            writeln!(out, "{id}{}:{}", self.params(block.params), depth(block.loop_depth))?;
            let mut next = block.insts.start;
            let mut write_until = |out: &mut Formatter<'_>, end: u32| {
                let insts = std::mem::replace(&mut next, end)..end;
                let mut insts = insts.filter_map(|index| self.insts.get(index as usize));
                insts.try_for_each(|inst| writeln!(out, "    {}", self.display(inst)))
            };
            while let Some((lane_id, lane)) = lanes.next_if(|(_, lane)| lane.within == id) {
                write_until(out, lane.insts.start)?;
                writeln!(out, "  {lane_id}{}:", self.params(lane.params))?;
                write_until(out, lane.insts.end)?;
                match lane.exit {
                    LaneExit::Jump { target, args } => {
                        writeln!(out, "    goto {target}{}", self.args(args))
                    }
                    LaneExit::Branch([first, second]) => {
                        writeln!(out, "    branch {first} else {second}")
                    }
                    LaneExit::End => writeln!(out, "    return"),
                }?;
            }
            write_until(out, block.insts.end)?;
            let args =
                if let Exit::Jump { args, .. } = block.exit { args } else { List::default() };
            writeln!(out, "    {}{}", block.exit.without_args(), self.args(args))?;
        }
        Ok(())
    }
}

impl Function {
    pub fn display(&self, inst: &Inst) -> impl Display {
        let defs = self.list(inst.defs).iter().map(|&def| self.definition(def));
        let srcs = self.list(inst.srcs).iter().map(|&source| self.source(source));
        instruction(inst.kind, inst.effect, inst.mods, defs, srcs)
    }

    fn write_header(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let whole_wave = ("whole_wave_vgprs", self.whole_wave_vgprs.into());
        header(out, &[whole_wave, ("stack_bytes", self.stack_bytes)])
    }

    fn params(&self, list: List) -> impl Display {
        listed("(", self.list(list).iter().map(|&param| self.definition(param)), ")")
    }

    fn args(&self, list: List) -> impl Display {
        listed("(", self.list(list).iter().map(|&arg| self.source(arg)), ")")
    }

    fn definition(&self, operand: Operand) -> impl Display {
        from_fn(move |out| {
            write!(out, "{}", self.source(operand))?;
            let Some(part) = operand.part() else { return Ok(()) };
            let bank = if part.bank == Bank::Scalar { 's' } else { 'v' };
            match self.vregs[part.vreg].width {
                1 => write!(out, ":{bank}"),
                width => write!(out, ":{bank}{width}"),
            }
        })
    }

    fn source(&self, operand: Operand) -> impl Display {
        from_fn(move |out| match operand {
            Operand::Reg(part) => match (part.offset, part.width) {
                (0, width) if width == self.vregs[part.vreg].width => write!(out, "{}", part.vreg),
                (offset, 1) => write!(out, "{}[{offset}]", part.vreg),
                (offset, width) => write!(out, "{}[{offset}:{}]", part.vreg, offset + width - 1),
            },
            Operand::Fixed(fixed) => write!(out, "{}", physical(fixed)),
            Operand::WholeWave(number) => write!(out, "w{number}"),
        })
    }
}

impl Display for Kernel {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (sgprs, vgprs) = (("sgprs", self.sgprs.into()), ("vgprs", self.vgprs.into()));
        header(
            out,
            &[sgprs, vgprs, ("agprs", self.agprs.into()), ("scratch_bytes", self.scratch_bytes)],
        )?;
        for (id, block) in &self.blocks {
            writeln!(out, "{id}:{}", depth(block.loop_depth))?;
            self.items_of(block).iter().try_for_each(|item| writeln!(out, "    {item}"))?;
            writeln!(out, "    {}", block.exit)?;
        }
        Ok(())
    }
}

impl Display for Item {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (kind, mods, defs, srcs): (_, _, &[_], &[_]) = match self {
            Self::Inst(inst) => {
                (Kind::Machine(inst.op, inst.form), inst.mods, &inst.defs, &inst.srcs)
            }
            Self::Pseudo { pseudo, def, imm, .. } => {
                let mods = Mods { imm: *imm, ..Mods::default() };
                (Kind::Pseudo(*pseudo), mods, std::slice::from_ref(def), &[])
            }
        };
        let [defs, srcs] = [defs, srcs].map(|operands| {
            let last = operands.iter().rposition(|&operand| operand != isa::Operand::None);
            operands[..last.map_or(0, |last| last + 1)].iter().copied().map(physical)
        });
        instruction(kind, Effect::None, mods, defs, srcs).fmt(out)
    }
}

impl Display for allocated::Exit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Jump(target) => write!(out, "jump {target}"),
            Self::Branch { condition, taken, other } => {
                write!(out, "if {condition} {taken} else {other}")
            }
            Self::End => write!(out, "end"),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut names = CONDITIONS.iter().filter(|(condition, _)| condition == self);
        names.try_for_each(|(_, name)| out.write_str(name))
    }
}

impl Display for Drain {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "drain")?;
        flag(out, "loads", self.loads)?;
        flag(out, "stores", self.stores)?;
        flag(out, "lds", self.lds)?;
        flag(out, "scalar_loads", self.scalar_loads)
    }
}

fn instruction(
    kind: Kind,
    effect: Effect,
    mods: Mods,
    defs: impl Iterator<Item: Display> + Clone,
    srcs: impl Iterator<Item: Display> + Clone,
) -> impl Display {
    let (defs, srcs) = (listed(" ", defs, " ="), listed(" ", srcs, ""));
    from_fn(move |out| {
        match kind {
            Kind::Machine(op, form) => {
                if let Some((_, name)) = FORMS.iter().find(|(named, _)| *named == form) {
                    write!(out, "{name} ")?;
                }
                out.write_str(op.name())
            }
            Kind::Entry => out.write_str("entry"),
            Kind::Tuple => out.write_str("tuple"),
            Kind::Pseudo(Pseudo::Drain(drain)) => drain.fmt(out),
            Kind::Pseudo(Pseudo::LdsLoads(note)) => write!(out, "lds_loads {note:?}"),
            Kind::Pseudo(Pseudo::TrapIf(condition)) => write!(out, "trap_if {condition}"),
            Kind::Pseudo(Pseudo::Call(symbol, _)) => write!(out, "call {symbol}"),
            Kind::Pseudo(Pseudo::Return(_)) => write!(out, "return"),
            Kind::Pseudo(Pseudo::AddressOf(variable)) => write!(out, "address_of {variable}"),
        }?;
        write!(out, "{defs}{srcs}")?;
        modifiers(out, mods, plain_mods(kind))?;
        match effect {
            Effect::None => Ok(()),
            Effect::Memory { reach } => write!(out, " reach={reach:#x}"),
            Effect::Ordered => write!(out, " ordered"),
        }
    })
}

fn modifiers(out: &mut Formatter<'_>, mods: Mods, plain: Mods) -> fmt::Result {
    let Mods { imm, neg, abs, op_sel, op_sel_hi, omod, clamp, cache, dpp, sdwa, tag: _ } = mods;
    setting(out, "imm", imm)?;
    for (name, bits) in [("neg", neg), ("abs", abs), ("op_sel", op_sel), ("omod", omod)] {
        setting(out, name, bits)?;
    }
    if op_sel_hi != plain.op_sel_hi {
        write!(out, " op_sel_hi={op_sel_hi}")?;
    }
    flag(out, "clamp", clamp)?;
    setting(out, "cache", cache)?;
    if dpp != plain.dpp {
        write!(out, " control={:#x}", dpp.control)?;
        for (name, mask) in [("row_mask", dpp.row_mask), ("bank_mask", dpp.bank_mask)] {
            if mask != 0xf {
                write!(out, " {name}={mask:#x}")?;
            }
        }
        flag(out, "bound_ctrl", dpp.bound_ctrl)?;
        flag(out, "fetch_inactive", dpp.fetch_inactive)?;
    }
    if sdwa == plain.sdwa { Ok(()) } else { write!(out, " {sdwa:?}") }
}

fn physical(operand: isa::Operand) -> impl Display {
    from_fn(move |out| match operand {
        isa::Operand::None => out.write_str("_"),
        _ => operand.fmt(out),
    })
}

/// Nothing at all, if there are no items.
fn listed(
    open: &'static str,
    items: impl Iterator<Item: Display> + Clone,
    close: &'static str,
) -> impl Display {
    from_fn(move |out| {
        let mut items = items.clone();
        let Some(first) = items.next() else { return Ok(()) };
        write!(out, "{open}{first}")?;
        items.try_for_each(|item| write!(out, ", {item}"))?;
        out.write_str(close)
    })
}

fn header(out: &mut Formatter<'_>, counts: &[(&str, u32)]) -> fmt::Result {
    let mut counts = counts.iter().filter(|(_, count)| *count != 0);
    counts.try_for_each(|(name, count)| writeln!(out, "{name} {count}"))
}

fn depth(loop_depth: u16) -> impl Display {
    from_fn(move |out| setting(out, "depth", loop_depth))
}

fn setting(out: &mut Formatter<'_>, name: &str, value: impl Into<i64>) -> fmt::Result {
    match value.into() {
        0 => Ok(()),
        value => write!(out, " {name}={value}"),
    }
}

fn flag(out: &mut Formatter<'_>, name: &str, is_set: bool) -> fmt::Result {
    if is_set { write!(out, " {name}") } else { Ok(()) }
}
