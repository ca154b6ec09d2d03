//! How a loop's counter runs: any width, step and comparison, also across the ends of its type.
//!
//! Each choice is tried out for every start and bound that it can get at run time, so the loop is
//! known to end, and what is true of its counter is known exactly.

use cranelift_codegen::ir::condcodes::IntCC;

use crate::choices::Choices;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Add(i128),
    ShiftLeft(i128),
    ShiftRight(i128),
    /// Signed.
    Divide(i128),
}

/// `constant + (anything & mask)`.
#[derive(Clone, Copy)]
pub struct Limit {
    pub constant: i128,
    pub mask: i128,
}

/// The loop goes on while `counter code bound`. Numbers are signed.
#[derive(Clone, Copy)]
pub struct Counting {
    pub bits: u32,
    pub start: Limit,
    pub step: Step,
    pub code: IntCC,
    pub bound: Limit,
    /// Whether the test comes before the body.
    pub tests_first: bool,
    /// Whether it looks at the counter after its step.
    pub tests_next: bool,
}

/// What holds for every start and bound.
#[derive(Clone, Copy, Default)]
pub struct Course {
    pub most_trips: u32,
    /// The least and greatest counter that the body sees, if it runs.
    pub in_body: Option<(i128, i128)>,
    pub wraps_signed: bool,
    pub wraps_unsigned: bool,
}

impl Counting {
    /// `for (i = 0; i < trips; i++)`
    pub fn plain(bits: u32, trips: u32) -> (Self, Course) {
        let [start, bound] = [0, trips.into()].map(|constant| Limit { constant, mask: 0 });
        let (step, code) = (Step::Add(1), IntCC::SignedLessThan);
        let counting =
            Self { bits, start, step, code, bound, tests_first: true, tests_next: false };
        (counting, counting.course(trips).expect("it ends"))
    }

    /// A loop of at most `most_trips`, which must fit in `bits`.
    pub fn choose(choices: &mut Choices, bits: u32, most_trips: u32) -> (Self, Course) {
        let trips =
            choices.pick(&[1, 2, 3, 4, 4, 5, 7, 8, 8, 0, 13, 16, 21, 32, 50]).min(most_trips);
        let (mut counting, course) = Self::plain(bits, trips);
        let plain = (counting, course);
        counting.step = match choices.below(12) {
            0..=4 => Step::Add(1),
            5 | 6 => Step::Add(-1),
            7 | 8 => Step::Add(choices.pick(&[2, 3, 4, 7, 32, -2, -3, -4, -16])),
            9 => Step::Add(counting.signed((1 << (bits - 2)) + i128::from(choices.below(3)) - 1)),
            _ => choices.pick(&[Step::ShiftLeft(1), Step::ShiftRight(1), Step::Divide(2)]),
        };
        let (least, nearby) = (1 << (bits - 1), choices.pick(&[0, 0, 0, 1, -1, 2, -3]));
        let start = match (counting.step, choices.below(6)) {
            (Step::Add(step), 0..=3) if step > 0 => nearby,
            (Step::Add(step), 0..=4) => nearby - step * i128::from(trips),
            (Step::Add(step), _) => least + nearby - step * i128::from(trips),
            (Step::ShiftLeft(_), _) => 1 + nearby.abs(),
            _ => (1 << trips.min(bits - 1)) + nearby,
        };
        counting.start.constant = counting.signed(start);
        let end = (0..trips).fold(counting.start.constant, |count, _| counting.next(count));
        counting.start.mask = choices.pick(&[0, 0, 0, 0, 1, 3]);
        counting.bound.mask = choices.pick(&[0, 0, 0, 3, 7, 15]);
        let slack = choices.pick(&[0, 0, 0, 1, -1, -counting.bound.mask]);
        counting.bound.constant = counting.signed(end + slack);
        counting.tests_first = !choices.one_in(3);
        counting.tests_next = choices.one_in(6) == counting.tests_first;

        let ending = IntCC::all().iter().filter_map(|&code| {
            let counting = Self { code, ..counting };
            Some((counting, counting.course(most_trips)?))
        });
        let mut ending: Vec<_> = ending.collect();
        if !choices.one_in(8) {
            ending.retain(|(_, course)| course.most_trips >= trips.min(2));
        }
        if ending.is_empty() { plain } else { choices.pick(&ending) }
    }

    fn course(&self, most_trips: u32) -> Option<Course> {
        let mut course = Course::default();
        let values = |limit: Limit| (0..=limit.mask).map(move |x| self.signed(limit.constant + x));
        for (start, bound) in
            values(self.start).flat_map(|x| values(self.bound).map(move |y| (x, y)))
        {
            let mut count = start;
            for trip in 1.. {
                let next = self.next(count);
                course.wraps_signed |= self.exact_next(count, |step| step) != next;
                let unsigned_next =
                    self.exact_next(self.unsigned(count), |step| self.unsigned(step));
                course.wraps_unsigned |= unsigned_next != self.unsigned(next);
                let goes_on = self.holds(if self.tests_next { next } else { count }, bound);
                if goes_on || !self.tests_first {
                    let (least, greatest) = course.in_body.unwrap_or((count, count));
                    course.in_body = Some((least.min(count), greatest.max(count)));
                    course.most_trips = course.most_trips.max(trip);
                }
                if course.most_trips > most_trips {
                    return None;
                }
                if !goes_on {
                    break;
                }
                count = next;
            }
        }
        Some(course)
    }

    fn next(&self, count: i128) -> i128 {
        self.signed(self.exact_next(count, |step| step))
    }

    fn exact_next(&self, count: i128, read_step: impl Fn(i128) -> i128) -> i128 {
        match self.step {
            Step::Add(step) => count + read_step(step),
            Step::ShiftLeft(amount) => count << amount,
            Step::ShiftRight(amount) => self.unsigned(count) >> amount,
            Step::Divide(divisor) => count / divisor,
        }
    }

    fn holds(&self, left: i128, right: i128) -> bool {
        use IntCC::*;
        let order = match self.code == self.code.unsigned() {
            true => self.unsigned(left).cmp(&self.unsigned(right)),
            false => left.cmp(&right),
        };
        match self.code {
            Equal => order.is_eq(),
            NotEqual => order.is_ne(),
            SignedLessThan | UnsignedLessThan => order.is_lt(),
            SignedLessThanOrEqual | UnsignedLessThanOrEqual => order.is_le(),
            SignedGreaterThan | UnsignedGreaterThan => order.is_gt(),
            SignedGreaterThanOrEqual | UnsignedGreaterThanOrEqual => order.is_ge(),
        }
    }

    fn signed(&self, number: i128) -> i128 {
        number << (128 - self.bits) >> (128 - self.bits)
    }

    fn unsigned(&self, number: i128) -> i128 {
        number & ((1 << self.bits) - 1)
    }
}
