//! Traps and memory accesses. A rule must have exactly those that its contract or its CLIF has.

use super::path::{Path, Step, malformed};
use super::values::Val;
use crate::term::Term;

/// More than any instruction reads.
const MEMORY_BYTES: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Read,
    Write,
    /// The write of an atomic.
    Update,
}

struct Access {
    action: Action,
    /// A space, or a buffer's resource and scalar offset.
    region: Val,
    address: Term,
    data: Term,
}

#[derive(Default)]
struct Side {
    traps: Vec<Term>,
    accesses: Vec<Access>,
    bits_read: u32,
}

#[derive(Default)]
pub(super) struct Effects {
    /// Whether the rule's right-hand side is being walked.
    pub is_emitting: bool,
    /// What is expected, and what is emitted.
    sides: [Side; 2],
}

impl Effects {
    fn side(&mut self) -> &mut Side {
        &mut self.sides[usize::from(self.is_emitting)]
    }

    pub fn trap_if(&mut self, condition: Term) {
        self.side().traps.push(condition);
    }

    /// Whether a trap is expected, and whether one is emitted.
    pub fn traps(&self) -> [Term; 2] {
        self.sides.each_ref().map(|side| Term::all(side.traps.iter().map(Term::not)).not())
    }

    /// Both sides read the same bytes in the same order. That their addresses agree is a goal.
    pub fn read(&mut self, region: Val, address: Term, bytes: u32) -> Step<Term> {
        let start = self.side().bits_read;
        if start / 8 + bytes > MEMORY_BYTES {
            return malformed("it reads too much");
        }
        self.side().bits_read += 8 * bytes;
        let data = Term::variable("memory", 8 * MEMORY_BYTES).extract(start, 8 * bytes);
        self.access(Action::Read, region, address, data.clone());
        Ok(data)
    }

    pub fn access(&mut self, action: Action, region: Val, address: Term, data: Term) {
        self.side().accesses.push(Access { action, region, address, data });
    }
}

impl Path<'_> {
    /// One access may be made as several, in the order of their addresses.
    pub(super) fn compare_effects(&mut self) -> Step<()> {
        let [expected, emitted] = self.effects.traps();
        self.must(expected.eq(&emitted), || {
            "it traps where it must not, or doesn't where it must".into()
        })?;
        let [mut wanted, mut made] = self
            .effects
            .sides
            .each_mut()
            .map(|side| side.accesses.drain(..).rev().collect::<Vec<_>>());
        loop {
            let (one, other) = match (wanted.pop(), made.pop()) {
                (None, None) => return Ok(()),
                (Some(one), Some(other)) if one.action == other.action => (one, other),
                _ => return malformed("it accesses other bytes than it must, or in another way"),
            };
            let width = one.data.width().min(other.data.width());
            let region = self.equal(&one.region, &other.region, false)?;
            let address = self.equal(
                &Val::Bits(one.address.clone()),
                &Val::Bits(other.address.clone()),
                false,
            )?;
            self.must(region.and(&address), || "it accesses the wrong address".into())?;
            self.must(one.data.low(width).eq(&other.data.low(width)), || {
                "it stores the wrong value".into()
            })?;
            for (access, rest) in [(one, &mut wanted), (other, &mut made)] {
                if access.data.width() > width {
                    let address = access.address.add(&access.address.like((width / 8).into()));
                    rest.push(Access {
                        address,
                        data: access.data.extract(width, access.data.width() - width),
                        ..access
                    });
                }
            }
        }
    }
}
