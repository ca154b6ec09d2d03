//! Decisions drawn from a fuzzer's bytes. When those run out, each takes its first option, so the
//! first option is always the one that ends a recursion.
//!
//! Decisions are also recorded, in nested parts. Any edit of that record can be replayed, and an
//! edit in one part leaves the others' decisions as they were.

use std::ops::RangeInclusive;

use arbitrary::Unstructured;

/// The decisions of one part, such as a statement or an operand, and the parts inside it.
#[derive(Clone, Default, PartialEq)]
pub struct Record {
    pub numbers: Vec<u64>,
    pub parts: Vec<Record>,
}

/// A part that is being decided.
#[derive(Default)]
struct Part {
    made: Record,
    numbers_to_replay: std::vec::IntoIter<u64>,
    parts_to_replay: std::vec::IntoIter<Record>,
}

impl From<Record> for Part {
    fn from(Record { numbers, parts }: Record) -> Self {
        let (numbers_to_replay, parts_to_replay) = (numbers.into_iter(), parts.into_iter());
        Self { made: Record::default(), numbers_to_replay, parts_to_replay }
    }
}

pub struct Choices<'a> {
    bytes: Unstructured<'a>,
    current: Part,
    around: Vec<Part>,
}

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: Unstructured::new(bytes), current: Part::default(), around: Vec::new() }
    }

    pub fn replaying(record: Record) -> Self {
        Self { current: record.into(), ..Self::new(&[]) }
    }

    pub fn begin_part(&mut self) {
        let inner = self.current.parts_to_replay.next().unwrap_or_default();
        self.around.push(std::mem::replace(&mut self.current, inner.into()));
    }

    pub fn end_part(&mut self) {
        let outer = self.around.pop().expect("a part has begun");
        let inner = std::mem::replace(&mut self.current, outer);
        self.current.made.parts.push(inner.made);
    }

    pub fn into_record(self) -> Record {
        self.current.made
    }

    fn up_to(&mut self, most: u64) -> u64 {
        let number = match self.current.numbers_to_replay.next() {
            Some(recorded) => recorded.min(most),
            None => self.bytes.int_in_range(0..=most).unwrap_or(0),
        };
        self.current.made.numbers.push(number);
        number
    }

    pub fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        range.start() + self.up_to((range.end() - range.start()).into()) as u32
    }

    pub fn below(&mut self, count: u32) -> u32 {
        self.within(0..=count - 1)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize].clone()
    }

    /// One of the options if there are any, and most often one of the last.
    pub fn pick_recent<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        let reach = self.pick(&[usize::MAX, 1, 3, 3]).min(options.len());
        (reach > 0).then(|| self.pick(&options[options.len() - reach..]))
    }

    pub fn bits(&mut self) -> u64 {
        self.up_to(u64::MAX)
    }
}
