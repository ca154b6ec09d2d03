//! What became of each rule, and how that is printed.

use std::fmt;

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved,
    Failed { fault: String, counterexample: Vec<String> },
    Unproved(String),
}

impl Verdict {
    pub fn never_applies() -> Self {
        Self::Failed { fault: "its conditions can never hold".into(), counterexample: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A rule that computes with integers or moves them.
    Integer,
    /// One about floats, other lanes, ordering or the ABI.
    Other,
    /// A function of the analysis of ranges and known bits.
    Transfer,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub file: String,
    pub line: usize,
    pub name: String,
    pub family: Family,
    /// Whether it is known to have no proof.
    pub is_excused: bool,
    pub verdict: Verdict,
}

impl Finding {
    /// Whether it should have a proof, and hasn't.
    pub fn lacks_proof(&self) -> bool {
        matches!(self.verdict, Verdict::Unproved(_))
            && self.family != Family::Other
            && !self.is_excused
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}: `{}` ", self.file, self.line, self.name)?;
        match &self.verdict {
            Verdict::Proved => write!(out, "is proved"),
            Verdict::Unproved(reason) => write!(out, "is unproved: {reason}"),
            Verdict::Failed { fault, counterexample } => {
                write!(out, "FAILED: {fault}")?;
                counterexample.iter().try_for_each(|line| write!(out, "\n    {line}"))
            }
        }
    }
}

/// How many are proved, failed and unproved.
#[derive(Default)]
pub struct Tally {
    pub proved: usize,
    pub failed: usize,
    pub unproved: usize,
}

impl<'a> FromIterator<&'a Finding> for Tally {
    fn from_iter<Findings: IntoIterator<Item = &'a Finding>>(findings: Findings) -> Self {
        let mut tally = Self::default();
        for finding in findings {
            *match finding.verdict {
                Verdict::Proved => &mut tally.proved,
                Verdict::Failed { .. } => &mut tally.failed,
                Verdict::Unproved(_) => &mut tally.unproved,
            } += 1;
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} proved, {} failed, {} unproved", self.proved, self.failed, self.unproved)
    }
}
