//! Sorting for lists that are short or rare.
//!
//! The standard sorts take 6 KB for each type and key, which came to a fifteenth of the library.
//! These share one, and are stable. Lists that take real time still use the standard ones directly.

use std::cmp::Ordering;

/// Up to this many items are sorted by insertion.
const SHORT: usize = 12;

pub(crate) trait SortCompactly<T> {
    fn sort_compactly_by_key<Key: Ord>(&mut self, key: impl Fn(&T) -> Key);

    fn sort_compactly(&mut self)
    where
        T: Ord + Copy,
    {
        self.sort_compactly_by_key(|item| *item);
    }
}

impl<T> SortCompactly<T> for [T] {
    fn sort_compactly_by_key<Key: Ord>(&mut self, key: impl Fn(&T) -> Key) {
        if self.len() <= SHORT {
            for mut place in 1..self.len() {
                while place > 0 && key(&self[place]) < key(&self[place - 1]) {
                    self.swap(place - 1, place);
                    place -= 1;
                }
            }
            return;
        }
        let keys: Vec<_> = self.iter().map(key).collect();
        let mut origins = order(keys.len(), &|left, right| keys[left].cmp(&keys[right]));
        // Goes round each cycle of the permutation.
        for start in 0..origins.len() {
            let mut place = start;
            while origins[place] != start {
                self.swap(place, origins[place]);
                place = std::mem::replace(&mut origins[place], place);
            }
            origins[place] = place;
        }
    }
}

#[inline(never)]
fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<_> = (0..count).collect();
    indices.sort_by(|&left, &right| compare(left, right));
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in (0..60).chain([1000]) {
            let mut ours: Vec<_> = (0..length).map(|index| (random.u8(..9), index)).collect();
            let mut standard = ours.clone();
            ours.sort_compactly_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
