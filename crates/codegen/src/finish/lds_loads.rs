//! The [ages](super::waits) of the loads that go to LDS, which have no register to keep one in.

use super::code::Counts;
use crate::ir::mir::LdsLoads;

const ANY: u8 = Counts::ANY;
/// How many groups are told apart. A wait that would leave more pending leaves one fewer than this.
const GROUPS: usize = 14;

/// Loads finish in order, so the age of the last of some stands for them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LdsLoadAges {
    latest: u8,
    /// Of the last one that no access to LDS may pass.
    pub guarded: u8,
    /// Of the last one before each mark, from the latest mark back.
    groups: [u8; GROUPS],
}

impl Default for LdsLoadAges {
    fn default() -> Self {
        Self { latest: ANY, guarded: ANY, groups: [ANY; GROUPS] }
    }
}

impl LdsLoadAges {
    pub fn update(&mut self, change: impl Fn(u8) -> u8) {
        // No other is younger.
        if self.latest != ANY {
            (self.latest, self.guarded) = (change(self.latest), change(self.guarded));
            self.groups = self.groups.map(change);
        }
    }

    pub fn issue(&mut self) {
        self.latest = 0;
    }

    /// Returns how many vector memory operations may stay pending here.
    pub fn note(&mut self, note: LdsLoads) -> u8 {
        match note {
            LdsLoads::Guard => self.guarded = self.latest,
            LdsLoads::Mark => {
                self.groups.rotate_right(1);
                self.groups[0] = self.latest;
            }
            LdsLoads::Wait(left) => return self.groups[usize::from(left).min(GROUPS - 1)],
        }
        ANY
    }

    pub fn join(&mut self, other: &Self) -> bool {
        let before = *self;
        (self.latest, self.guarded) =
            (self.latest.min(other.latest), self.guarded.min(other.guarded));
        self.groups = std::array::from_fn(|index| self.groups[index].min(other.groups[index]));
        *self != before
    }
}
