//! The sanitizer's findings, in words.

use std::collections::HashSet;
use std::fmt;

use super::Sanitizer;
use crate::error::Fault;
use crate::locate::Locator;

/// An argument is named by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Problem {
    Outside {
        is_lds: bool,
        size: Option<u32>,
    },
    DifferentBarriers,
    SkippedBarrier,
    ReadOnly(u32),
    /// The first is the one that is `noalias`.
    Alias([u32; 2]),
    Invariant,
    Lanes,
    NarrowScope,
    Race,
    Uninitialised,
}

#[derive(Clone, Copy)]
pub(super) struct Witness {
    /// Its number in the launch.
    pub wave: u32,
    pub lane: Option<usize>,
    pub writes: bool,
}

/// The first time that a problem was seen.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    /// For an access outside its variable, the offset from that.
    pub address: u64,
    pub witnesses: [Option<Witness>; 2],
}

/// A mistake in a kernel's source.
#[derive(Clone, Debug)]
pub struct Mistake {
    /// What is wrong.
    pub summary: String,
    /// What happened at each of the one or two places involved.
    pub places: Vec<String>,
}

/// All that the sanitizer found in a launch.
#[derive(Clone, Debug)]
pub struct Mistakes {
    /// At least one.
    pub found: Vec<Mistake>,
    /// What stopped the kernel, if anything did.
    pub fault: Option<Box<Fault>>,
}

impl fmt::Display for Mistakes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let count = self.found.len();
        write!(out, "the sanitizer found {count} mistake{}", if count == 1 { "" } else { "s" })?;
        for Mistake { summary, places } in &self.found {
            write!(out, "\n{summary}")?;
            places.iter().try_for_each(|place| write!(out, "\n  {place}"))?;
        }
        self.fault.as_ref().map_or(Ok(()), |fault| write!(out, "\nand the kernel stopped: {fault}"))
    }
}

impl std::error::Error for Mistakes {}

impl Sanitizer {
    pub fn is_content(&self) -> bool {
        self.found.is_empty()
    }

    /// Unrolling and inlining copy a place, so pairs are told apart by their places.
    pub fn mistakes(&self, locator: &Locator) -> Vec<Mistake> {
        let mut seen = HashSet::new();
        let describe = |(&(problem, instructions), evidence): (&(Problem, [u64; 2]), &Evidence)| {
            let places = instructions.map(|pc| locator.instruction(pc));
            let mut pair = places.clone();
            pair.sort();
            seen.insert((problem, pair)).then(|| problem.describe(places, evidence, locator))
        };
        self.found.iter().filter_map(describe).collect()
    }
}

impl Problem {
    fn describe(self, places: [String; 2], evidence: &Evidence, locator: &Locator) -> Mistake {
        let memory = || locator.memory(evidence.address);
        let argument = |index: u32| locator.argument(index as usize);
        let summary = match self {
            Self::Outside { is_lds, size } => format!(
                "out of bounds: offset {} of {} {}",
                evidence.address as i64,
                size.map_or("a dynamic".into(), |size| format!("a {size}-byte")),
                if is_lds { "LDS variable" } else { "stack slot" }
            ),
            Self::DifferentBarriers | Self::SkippedBarrier => {
                "divergent barrier: only part of a workgroup reaches it".into()
            }
            Self::ReadOnly(index) => format!("broken promise: {} is readonly", argument(index)),
            Self::Alias([own, other]) => format!(
                "broken promise: {} is noalias, but {} reaches the same memory",
                argument(own),
                argument(other)
            ),
            Self::Invariant => {
                format!("broken promise: a readonly load's memory changes, at {}", memory())
            }
            Self::Lanes => format!("race: two lanes write different values to {}", memory()),
            Self::NarrowScope => {
                format!("race: the scope of atomics is too narrow, at {}", memory())
            }
            Self::Race => format!("race: nothing orders two accesses to {}", memory()),
            Self::Uninitialised => {
                "uninitialised: a result depends on memory that nothing wrote".into()
            }
        };
        let roles = match self {
            Self::DifferentBarriers => ["some wait", "others wait"],
            Self::SkippedBarrier => ["some wait", "the others go on to the store"],
            Self::Uninitialised => ["it is read", "it has an effect"],
            _ => [""; 2],
        };
        let line = |((role, place), witness): ((&str, String), Option<Witness>)| match witness {
            Some(Witness { wave, lane, writes }) => {
                let action = if writes { "write" } else { "read" };
                Some(format!("{action} at {place}, by {}", locator.worker(wave, lane)))
            }
            None => (!role.is_empty()).then(|| format!("{role} at {place}")),
        };
        let places = roles.into_iter().zip(places).zip(evidence.witnesses).filter_map(line);
        Mistake { summary, places: places.collect() }
    }
}
