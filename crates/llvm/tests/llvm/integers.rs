//! Integer operations at ordinary and odd widths, against arithmetic on `u128`.

use std::fmt::Write;

use crate::harness::{GPUS, compile, run};

const LANES: usize = 48;

#[derive(Clone, Copy)]
struct Width(u32);

impl Width {
    fn mask(self) -> u128 {
        u128::MAX >> (128 - self.0)
    }

    fn signed(self, value: u128) -> i128 {
        ((value << (128 - self.0)) as i128) >> (128 - self.0)
    }

    fn saturate(self, value: i128) -> u128 {
        let most = (self.mask() >> 1) as i128;
        value.clamp(!most, most) as u128
    }

    fn fits(self, value: Option<i128>) -> bool {
        value.is_some_and(|value| self.signed(value as u128) == value)
    }
}

/// The result for `%a` and `%b`, or `None` where it is undefined.
type Oracle = fn(Width, u128, u128) -> Option<u128>;

/// `T` is the type, and `%s` is `%b` reduced to a valid shift amount.
#[rustfmt::skip]
const OPERATIONS: &[(&str, Oracle)] = &[
    ("add T %a, %b", |_, a, b| Some(a.wrapping_add(b))),
    ("sub T %a, %b", |_, a, b| Some(a.wrapping_sub(b))),
    ("mul T %a, %b", |_, a, b| Some(a.wrapping_mul(b))),
    ("udiv T %a, %b", |_, a, b| a.checked_div(b)),
    ("urem T %a, %b", |_, a, b| a.checked_rem(b)),
    ("sdiv T %a, %b", |w, a, b| w.signed(a).checked_div(w.signed(b)).filter(|&q| w.fits(Some(q))).map(|q| q as u128)),
    ("srem T %a, %b", |w, a, b| w.signed(a).checked_rem(w.signed(b)).filter(|_| w.signed(b) != -1).map(|r| r as u128)),
    ("shl T %a, %s", |w, a, b| Some(a << (b % u128::from(w.0)))),
    ("lshr T %a, %s", |w, a, b| Some(a >> (b % u128::from(w.0)))),
    ("ashr T %a, %s", |w, a, b| Some((w.signed(a) >> (b % u128::from(w.0))) as u128)),
    ("icmp slt T %a, %b", |w, a, b| Some((w.signed(a) < w.signed(b)).into())),
    ("icmp uge T %a, %b", |_, a, b| Some((a >= b).into())),
    ("call T @llvm.abs.T(T %a, i1 false)", |w, a, _| Some(w.signed(a).unsigned_abs())),
    ("call T @llvm.smin.T(T %a, T %b)", |w, a, b| Some(w.signed(a).min(w.signed(b)) as u128)),
    ("call T @llvm.umax.T(T %a, T %b)", |_, a, b| Some(a.max(b))),
    ("call T @llvm.ctpop.T(T %a)", |_, a, _| Some(a.count_ones().into())),
    ("call T @llvm.ctlz.T(T %a, i1 false)", |w, a, _| Some((a.leading_zeros() + w.0 - 128).into())),
    ("call T @llvm.cttz.T(T %a, i1 false)", |w, a, _| Some(a.trailing_zeros().min(w.0).into())),
    ("call T @llvm.bitreverse.T(T %a)", |w, a, _| Some(a.reverse_bits() >> (128 - w.0))),
    ("call T @llvm.uadd.sat.T(T %a, T %b)", |w, a, b| Some(a.saturating_add(b).min(w.mask()))),
    ("call T @llvm.usub.sat.T(T %a, T %b)", |_, a, b| Some(a.saturating_sub(b))),
    ("call T @llvm.sadd.sat.T(T %a, T %b)", |w, a, b| Some(w.saturate(w.signed(a).saturating_add(w.signed(b))))),
    ("call T @llvm.ssub.sat.T(T %a, T %b)", |w, a, b| Some(w.saturate(w.signed(a).saturating_sub(w.signed(b))))),
    ("call T @llvm.fshl.T(T %a, T %b, T %b)", |w, a, b| {
        let amount = (b % u128::from(w.0)) as u32;
        Some(a << amount | b.checked_shr(w.0 - amount).unwrap_or(0))
    }),
    ("call T @llvm.fshr.T(T %a, T %b, T %a)", |w, a, b| {
        let amount = (a % u128::from(w.0)) as u32;
        Some(a.checked_shl(w.0 - amount).unwrap_or(0) | b >> amount)
    }),
    ("extractvalue { T, i1 } %signed.product, 1", |w, a, b| Some((!w.fits(w.signed(a).checked_mul(w.signed(b)))).into())),
    ("extractvalue { T, i1 } %unsigned.sum, 1", |w, a, b| Some(a.checked_add(b).is_none_or(|sum| sum > w.mask()).into())),
];

/// Each lane has a row of `i128`s: `%a`, `%b`, `%s`, and then the results.
const ROW: usize = 3 + OPERATIONS.len();

fn kernel(Width(bits): Width) -> String {
    let cast = |cast, from: &str, to: &str| if from == to { "bitcast" } else { cast };
    let ty = format!("i{bits}");
    let mut text = format!(
        "define amdgpu_kernel void @main(ptr %rows) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %row = getelementptr [{ROW} x i128], ptr %rows, i32 %lane\n"
    );
    for (index, name) in ["a", "b", "s"].iter().enumerate() {
        let narrow = cast("trunc", "i128", &ty);
        writeln!(text, "%{name}.at = getelementptr i128, ptr %row, i32 {index}").unwrap();
        writeln!(text, "%{name}.wide = load i128, ptr %{name}.at").unwrap();
        writeln!(text, "%{name} = {narrow} i128 %{name}.wide to T").unwrap();
    }
    text += "%signed.product = call { T, i1 } @llvm.smul.with.overflow.T(T %a, T %b)
             %unsigned.sum = call { T, i1 } @llvm.uadd.with.overflow.T(T %a, T %b)\n";
    for (index, (operation, _)) in (3..).zip(OPERATIONS) {
        let is_flag = operation.starts_with("icmp") || operation.starts_with("extractvalue");
        let result = if is_flag { "i1" } else { &ty };
        let widen = cast("zext", result, "i128");
        writeln!(text, "%r{index} = {operation}").unwrap();
        writeln!(text, "%w{index} = {widen} {result} %r{index} to i128").unwrap();
        writeln!(text, "%p{index} = getelementptr i128, ptr %row, i32 {index}").unwrap();
        writeln!(text, "store i128 %w{index}, ptr %p{index}").unwrap();
    }
    (text + "ret void }").replace('T', &ty)
}

#[test]
fn every_width_computes_as_llvm_defines() {
    let mut random = fastrand::Rng::with_seed(1);
    for (index, bits) in [1, 3, 8, 13, 16, 24, 32, 33, 64, 96, 128].into_iter().enumerate() {
        let (width, gpu) = (Width(bits), GPUS[index % 2]);
        let edges = [0, 1, width.mask(), width.mask() >> 1, (width.mask() >> 1) + 1];
        let mut rows = vec![[0_u128; ROW]; LANES];
        for (lane, row) in rows.iter_mut().enumerate() {
            let mut any = || (random.u128(..) & width.mask()) >> random.u32(..bits);
            let (a, b) = if lane < 25 {
                (edges[lane / 5], edges[lane % 5])
            } else {
                (!any() & width.mask(), any())
            };
            row[..3].copy_from_slice(&[a, b, b % u128::from(bits)]);
        }
        let input: Vec<u8> = rows.iter().flatten().flat_map(|word| word.to_le_bytes()).collect();
        let output = run(&compile(&kernel(width), gpu), gpu, LANES as u32, &input, &[]);
        for (row, results) in rows.iter().zip(output.as_chunks().0.chunks(ROW)) {
            let [a, b] = [row[0], row[1]];
            for ((operation, oracle), &found) in OPERATIONS.iter().zip(&results[3..]) {
                let Some(expected) = oracle(width, a, b) else { continue };
                let found = u128::from_le_bytes(found);
                assert_eq!(
                    found,
                    expected & width.mask(),
                    "i{bits} on {gpu}: {operation} of {a:#x}, {b:#x}"
                );
            }
        }
    }
}
