//! Decisions drawn from a fuzzer's bytes. When those run out, each takes its first option, so the
//! first option is always the one that ends a recursion.

use std::ops::RangeInclusive;

use arbitrary::Unstructured;

pub struct Choices<'a>(Unstructured<'a>);

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        let first = *range.start();
        self.0.int_in_range(range).unwrap_or(first)
    }

    pub fn below(&mut self, count: u32) -> u32 {
        self.within(0..=count - 1)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }

    pub fn bits(&mut self) -> u64 {
        self.0.arbitrary().unwrap_or(0)
    }
}
