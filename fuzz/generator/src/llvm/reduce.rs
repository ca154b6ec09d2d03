//! Makes a failing case small, by simplifying the choices that made it.
//!
//! Editing the text could bring in undefined behaviour, which nothing here would notice. Whatever
//! is generated from other choices has none.

use std::time::{Duration, Instant};

use super::{Case, Host};
use crate::Failure;
use crate::choices::{Choices, Record};

/// Returns the smallest case that was found in time to fail as `case` does.
pub fn reduce(case: &Case, failure: &Failure, patience: Duration, host: &mut Host) -> Case {
    let deadline = Instant::now() + patience;
    let mut reducer = Reducer { best: case.clone(), kind: &failure.kind, deadline, host };
    loop {
        let before = size(&reducer.best);
        // Whole parts go first, since that is quick, and leaves few numbers to try.
        reducer.visit(&mut Vec::new(), without_a_part);
        reducer.visit(&mut Vec::new(), with_a_smaller_number);
        if size(&reducer.best) == before {
            return reducer.best;
        }
    }
}

fn size(case: &Case) -> (usize, u32, bool, usize) {
    (case.text.lines().count(), case.setup.work_items(), case.goes_through_opt, case.text.len())
}

/// Nothing in the part's place, or one of the parts inside it.
fn without_a_part(part: &Record) -> Vec<Record> {
    [Record::default()].iter().chain(&part.parts).cloned().collect()
}

fn with_a_smaller_number(part: &Record) -> Vec<Record> {
    let mut variants = Vec::new();
    for (index, &number) in part.numbers.iter().enumerate() {
        for smaller in [0, 1, number / 2].into_iter().filter(|&smaller| smaller < number) {
            let mut variant = part.clone();
            variant.numbers[index] = smaller;
            variants.push(variant);
        }
    }
    variants.dedup();
    variants
}

fn part_at<'a>(record: &'a mut Record, path: &[usize]) -> Option<&'a mut Record> {
    path.iter().try_fold(record, |part, &index| part.parts.get_mut(index))
}

struct Reducer<'a> {
    best: Case,
    kind: &'a str,
    deadline: Instant,
    host: &'a mut Host,
}

impl Reducer<'_> {
    /// Tries the variants of the part at `path`, and then of each part inside it.
    fn visit(&mut self, path: &mut Vec<usize>, variants: fn(&Record) -> Vec<Record>) {
        while let Some(part) = part_at(&mut self.best.record, path) {
            let (variants_here, inner_parts) = (variants(part), part.parts.len());
            if !variants_here.into_iter().any(|variant| self.try_variant(path, variant)) {
                for index in (0..inner_parts).rev() {
                    path.push(index);
                    self.visit(path, variants);
                    path.pop();
                }
                return;
            }
        }
    }

    fn try_variant(&mut self, path: &[usize], variant: Record) -> bool {
        if Instant::now() > self.deadline {
            return false;
        }
        let mut record = self.best.record.clone();
        *part_at(&mut record, path).expect("the part is being visited") = variant;
        let case = Case::choose(Choices::replaying(record));
        let is_kept = size(&case) < size(&self.best)
            && case.check(self.host).is_err_and(|failure| failure.kind == self.kind);
        if is_kept {
            self.best = case;
        }
        is_kept
    }
}
