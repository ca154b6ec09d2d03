//! The operands that the rules pass around: runs of dwords, each of which may be anywhere.

use std::ops::Range;

use amdgpu_isa as isa;

use super::known::Known;
use crate::ir::mir::{Bank, Part, VReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Place {
    Reg {
        vreg: VReg,
        offset: u8,
        bank: Bank,
    },
    Const(u32),
    Undefined,
    /// A whole scalar operand such as EXEC, however wide that is.
    Special(isa::Operand),
    /// See [`Operand::WholeWave`](crate::ir::mir::Operand::WholeWave).
    WholeWave(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Dword {
    pub place: Place,
    pub known: Known,
    /// Its index among the builder's results, if it is one.
    pub maker: Option<u32>,
}

/// A run of the [`Pool`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Src {
    start: u32,
    pub len: u32,
}

impl Src {
    pub const ABSENT: Self = Self { start: 0, len: 0 };

    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    pub fn slice(self, first: u32, len: u32) -> Self {
        debug_assert!(first + len <= self.len);
        Self { start: self.start + first, len }
    }
}

/// Dwords in scalar registers, or constant.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sgpr(pub Src);

/// Dwords in vector registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vgpr(pub Src);

/// A bit a lane, in scalar registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mask(pub Src);

/// A source with its float modifiers. The magnitude is taken first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arg {
    pub src: Src,
    pub neg: bool,
    pub abs: bool,
}

#[derive(Default)]
pub(super) struct Pool(Vec<Dword>);

impl Pool {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn get(&self, src: Src) -> &[Dword] {
        &self.0[src.range()]
    }

    pub fn get_mut(&mut self, src: Src) -> &mut [Dword] {
        &mut self.0[src.range()]
    }

    #[inline(always)]
    pub fn add(&mut self, dwords: impl IntoIterator<Item = Dword>) -> Src {
        let start = self.0.len() as u32;
        dwords.into_iter().for_each(|dword| self.0.push(dword));
        Src { start, len: self.0.len() as u32 - start }
    }

    pub fn single(&mut self, place: Place) -> Src {
        self.add([Dword { place, known: Known::NOTHING, maker: None }])
    }

    pub fn constants(&mut self, dwords: impl IntoIterator<Item = u32>) -> Src {
        self.add(dwords.into_iter().map(|bits| Dword {
            place: Place::Const(bits),
            known: Known::exactly(bits),
            maker: None,
        }))
    }

    #[inline(always)]
    pub fn register(
        &mut self,
        Part { vreg, bank, offset, width }: Part,
        maker: Option<u32>,
    ) -> Src {
        self.add((offset..offset + width).map(|offset| Dword {
            place: Place::Reg { vreg, offset, bank },
            known: Known::NOTHING,
            maker,
        }))
    }

    pub fn concat(&mut self, sources: &[Src]) -> Src {
        let start = self.0.len() as u32;
        for src in sources {
            src.range().for_each(|index| self.0.push(self.0[index]));
        }
        Src { start, len: self.0.len() as u32 - start }
    }

    /// The same dwords, with one more fact about the first.
    pub fn with_fact(&mut self, src: Src, fact: Known) -> Src {
        let copy = self.concat(&[src]);
        let first = &mut self.get_mut(copy)[0];
        first.known = first.known.and_also(fact);
        if let Some(bits) = first.known.value() {
            (first.place, first.maker) = (Place::Const(bits), None);
        }
        copy
    }

    /// About the first dword.
    #[inline(always)]
    pub fn known(&self, src: Src) -> Known {
        if src.len == 0 { Known::NOTHING } else { self.0[src.start as usize].known }
    }

    /// A constant of one dword or two, sign-extended.
    #[inline(always)]
    pub fn constant(&self, src: Src) -> Option<i64> {
        match *self.get(src) {
            [Dword { place: Place::Const(bits), .. }]
            | [Dword { place: Place::Const(bits), .. }, Dword { place: Place::Undefined, .. }] => {
                Some((bits as i32).into())
            }
            [Dword { place: Place::Const(low), .. }, Dword { place: Place::Const(high), .. }] => {
                Some(i64::from(high) << 32 | i64::from(low))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_scalar(&self, src: Src) -> bool {
        !self.get(src).iter().any(|dword| dword.is_in(Bank::Vector))
    }

    pub fn is_vector(&self, src: Src) -> bool {
        self.get(src).iter().all(|dword| dword.is_in(Bank::Vector))
    }

    #[inline(always)]
    pub fn same(&self, left: Src, right: Src) -> bool {
        let places = |src| self.get(src).iter().map(|dword| dword.place);
        left.len == right.len && (left.start == right.start || places(left).eq(places(right)))
    }

    /// The part of a register that these dwords are, if they are side by side in one.
    pub fn part(&self, src: Src) -> Option<Part> {
        let dwords = self.get(src);
        let Place::Reg { vreg, offset, bank } = dwords.first()?.place else { return None };
        let follows =
            |(offset, dword): (u8, &Dword)| dword.place == Place::Reg { vreg, offset, bank };
        let part = Part { vreg, bank, offset, width: src.len as u8 };
        (offset..).zip(dwords).all(follows).then_some(part)
    }
}

impl Dword {
    pub fn is_in(&self, wanted: Bank) -> bool {
        match self.place {
            Place::Reg { bank, .. } => bank == wanted,
            Place::WholeWave(_) => wanted == Bank::Vector,
            _ => false,
        }
    }
}
