//! Finds, among the terms of a sum, the products of all four like bytes of two dwords.
//!
//! A vectoriser adds such products in any order, so the sum is taken apart to look for them.

use amdgpu_isa::Op;
use smallvec::SmallVec;

use super::Lowering;
use super::operands::Src;
use super::rules::{self, Byte, Context, Term};

/// Bounds the work for each add.
const MAX_TERMS: usize = 64;
/// How many adds deep a first product of bytes is looked for.
const PROBE_DEPTH: usize = 3;

/// A product of the bytes of that index.
#[derive(Clone, Copy)]
struct ByteProduct {
    dwords: [Src; 2],
    index: i64,
    signed: bool,
}

impl Lowering<'_> {
    /// Leaves the terms of `left + right` in [`Self::terms`], if one of them is a dot product.
    pub(super) fn regroup_sum(&mut self, left: Src, right: Src) -> bool {
        if !self.terms.is_empty() || !(self.leads_to_bytes(left) || self.leads_to_bytes(right)) {
            return false;
        }
        let mut terms = self.take_apart([left, right]);
        let mut products: SmallVec<[Option<ByteProduct>; 16]> =
            terms.iter().map(|&term| self.byte_product(term?)).collect();
        for position in 0..products.len() {
            let Some(first @ ByteProduct { index: 0, dwords: [x, y], signed }) = products[position]
            else {
                continue;
            };
            let find = |index| {
                products.iter().position(|other| {
                    other.is_some_and(|other| other.index == index && self.is_like(first, other))
                })
            };
            if let [Some(second), Some(third), Some(fourth)] = [1, 2, 3].map(find) {
                for taken in [position, second, third, fourth] {
                    (terms[taken], products[taken]) = (None, None);
                }
                self.terms.push(Term::Dot { x, y, signed });
            }
        }
        let found = !self.terms.is_empty();
        if found {
            self.terms.extend(terms.into_iter().flatten());
        }
        found
    }

    fn leads_to_bytes(&mut self, mut src: Src) -> bool {
        for _ in 0..PROBE_DEPTH {
            match self.made_by3(src) {
                Some((Op::v_add_nc_u32 | Op::v_add3_u32, first, ..)) => src = first,
                _ => break,
            }
        }
        self.narrow_product(src).is_some_and(|(term, _)| self.byte_product(term).is_some())
    }

    fn take_apart(&mut self, sum: [Src; 2]) -> SmallVec<[Option<Term>; 16]> {
        let mut terms = SmallVec::<[Option<Term>; 16]>::new();
        let mut rest = SmallVec::<[Src; 16]>::from_slice(&sum);
        while let Some(value) = rest.pop() {
            match (self.made_by3(value), self.narrow_product(value)) {
                _ if value.len == 0 => {}
                _ if terms.len() + rest.len() >= MAX_TERMS => {
                    terms.push(Some(Term::Plain { value }))
                }
                (Some((Op::v_add_nc_u32 | Op::v_add3_u32, first, second, third)), _) => {
                    rest.extend([first, second, third]);
                }
                (_, Some((product, addend))) => {
                    terms.push(Some(product));
                    rest.push(addend);
                }
                _ => terms.push(Some(Term::Plain { value })),
            }
        }
        terms
    }

    /// A 24-bit multiply or multiply-add that loses no bit of its factors, and any addend.
    fn narrow_product(&mut self, src: Src) -> Option<(Term, Src)> {
        let (op, a, b, addend) = self.made_by3(src)?;
        let is_exact = match op {
            Op::v_mul_u32_u24 | Op::v_mad_u32_u24 => {
                self.fits_unsigned(a, 24) && self.fits_unsigned(b, 24)
            }
            Op::v_mul_i32_i24 | Op::v_mad_i32_i24 => {
                self.fits_signed(a, 24) && self.fits_signed(b, 24)
            }
            _ => false,
        };
        is_exact.then_some((Term::Product { a, b }, addend))
    }

    fn byte_product(&mut self, term: Term) -> Option<ByteProduct> {
        let Term::Product { a, b } = term else { return None };
        let Byte::Of { dword, index, signed } = rules::constructor_byte_of(self, a)?;
        let Byte::Of { dword: other, index: other_index, signed: other_signed } =
            rules::constructor_byte_of(self, b)?;
        ((index, signed) == (other_index, other_signed)).then_some(ByteProduct {
            dwords: [dword, other],
            index,
            signed,
        })
    }

    fn is_like(&self, left: ByteProduct, right: ByteProduct) -> bool {
        let pool = &self.builder.pool;
        let ([a, b], [c, d]) = (left.dwords, right.dwords);
        left.signed == right.signed
            && ((pool.same(a, c) && pool.same(b, d)) || (pool.same(a, d) && pool.same(b, c)))
    }
}
