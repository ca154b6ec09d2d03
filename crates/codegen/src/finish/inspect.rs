//! Prints and verifies [`Code`], in the style of the machine IR.

use std::fmt::{self, Display, Formatter};

use amdgpu_isa::{Form, Gpu};
use cranelift_codegen::entity::EntitySet;

use super::code::{Code, Counts, Pause, Role, Step};
use crate::ir::mir::allocated::Item;
use crate::ir::mir::verify::{Verdict, require};
use crate::ir::mir::{Drain, Stage};

impl Display for Code {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for &id in &self.order {
            writeln!(out, "{id}:")?;
            for step in &self.steps[self.blocks[id].steps.clone()] {
                if step.drain != Drain::default() {
                    writeln!(out, "    {}", step.drain)?;
                }
                if step.pause != Pause::default() {
                    writeln!(out, "    {}", step.pause)?;
                }
                writeln!(out, "    {step}")?;
            }
        }
        Ok(())
    }
}

impl Display for Step {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let inst = Item::Inst(self.inst);
        match self.role {
            Role::Plain | Role::Indexed => write!(out, "{inst}"),
            Role::Branch(target) => write!(out, "{inst} {target}"),
            Role::AddDistance { variable, .. } => write!(out, "{inst} variable={variable}"),
            Role::Marker => write!(out, "marker"),
            Role::LdsLoads(note) => write!(out, "lds_loads {note:?}"),
            Role::LoopEntry { header, latch } => write!(out, "enter_loop {header} to {latch}"),
        }
    }
}

impl Display for Pause {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { counts, wait_states, alu_waits, filler, delay } = *self;
        let Counts { loads, stores, lds, scalar } = counts;
        write!(out, "pause")?;
        for (name, count) in
            [("loads", loads), ("stores", stores), ("lds", lds), ("scalar", scalar)]
        {
            if count != Counts::ANY {
                write!(out, " {name}={count}")?;
            }
        }
        if wait_states != 0 {
            write!(out, " wait_states={wait_states}")?;
        }
        for (name, bits) in [("alu_waits", alu_waits), ("delay", delay)] {
            if bits != 0 {
                write!(out, " {name}={bits:#x}")?;
            }
        }
        filler.map_or(Ok(()), |filler| write!(out, " filler={filler:?}"))
    }
}

/// Whether an instruction is legal is left to the encoder, which always checks.
impl Stage for Code {
    fn verify(&self, _: Gpu) -> Verdict {
        let mut placed = EntitySet::new();
        let is_permutation =
            self.order.len() == self.blocks.len() && self.order.iter().all(|&id| placed.insert(id));
        require(is_permutation, "a block does not have one place in memory")?;
        for (place, &id) in self.order.iter().enumerate() {
            let (block, next) = (&self.blocks[id], self.order.get(place + 1).copied());
            let falls_well = block.falls_into.is_none() || block.falls_into == next;
            require(falls_well, "the wave falls into a block that is elsewhere")
                .and_then(|()| self.check_steps(&self.steps[block.steps.clone()]))
                .map_err(|fault| format!("in {id}, {fault}"))?;
        }
        Ok(())
    }
}

impl Code {
    fn check_steps(&self, mut steps: &[Step]) -> Verdict {
        while let [step, rest @ ..] = steps {
            let verdict = match step.role {
                Role::Branch(target) => require(self.blocks.is_valid(target), "leads to no block"),
                _ if step.inst.form == Form::Dual => {
                    let is_second_half = |next: &Step| {
                        next.inst.form == Form::Dual && next.pause == Pause::default()
                    };
                    require(rest.first().is_some_and(is_second_half), "is cut off from its partner")
                }
                _ => Ok(()),
            };
            verdict.map_err(|fault| format!("`{step}` {fault}"))?;
            steps = &steps[step.issue_width()..];
        }
        Ok(())
    }
}
