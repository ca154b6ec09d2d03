//! Shapes that one rule matches, and that generated kernels seldom or never have.

use crate::number::Scalar;
use crate::{Bench, GPUS, LANES};

/// What one lane sees: its inputs `v1` to `v3`, its neighbours' `v1`, and the uniform `v6`.
struct Lane {
    x: u64,
    y: u64,
    z: u64,
    first_x: u64,
    partner_x: u64,
    uniform: u64,
}

type Model = fn(Lane) -> u64;

/// Runs `body` on every GPU at both levels. Lines are separated by `|`, and `---` ends the
/// declarations. Only the result's own bits are compared, so a model may give more.
fn check(inputs: &[&str], text: &str, result_bits: u32, model: Model) {
    let text = text.replace('|', "\n");
    let (declarations, body) = text.split_once("---").unwrap_or(("", &text));
    let mut bench = Bench::new(&GPUS);
    for _ in 0..2 * GPUS.len() {
        let mut kernel = bench.load(declarations, inputs, body);
        let [x, y, z] = [0, 1, 2].map(|index| match inputs.get(index) {
            Some(&"f16") => Scalar("f16").samples("fadd", &mut bench.rng),
            Some(&"f32") => Scalar("f32").samples("fadd", &mut bench.rng),
            _ => (0..LANES).map(|_| bench.rng.u64(..)).collect(),
        });
        // Lanes are active in pairs.
        let uniform = (bench.rng.u64(..) & 0x5555_5555_5555_5555 | 1) * 3;
        kernel.check(uniform, &[&x, &y, &z], |lane| {
            let (first_x, partner_x) = (x[0], x[lane ^ 1]);
            let sees = Lane { x: x[lane], y: y[lane], z: z[lane], first_x, partner_x, uniform };
            Some((model(sees) & u64::MAX >> (64 - result_bits)).into())
        });
    }
}

fn half(bits: u64) -> f64 {
    Scalar("f16").float(bits)
}

fn single(bits: u64) -> f64 {
    Scalar("f32").float(bits)
}

fn to_half(value: f64) -> u64 {
    Scalar("f16").encode(value)
}

fn to_single(value: f64) -> u64 {
    Scalar("f32").encode(value)
}

/// Each of these addresses is that of `v2`, in a roundabout way.
#[test]
fn addresses() {
    for text in [
        "v20 = iconst.i64 72|v21 = iadd v12, v20|v22 = iconst.i64 8|v23 = isub v21, v22
         v99 = load.i32 v23",
        "v20 = iadd v9, v5|v99 = load.i32 v20+64",
        "v20 = iconst.i32 6|v21 = ishl v4, v20|v22 = isub v1, v1|v23 = iadd v21, v22
         v24 = uextend.i64 v23|v25 = iconst.i32 2|v26 = ushr v5, v25|v27 = iadd v26, v24
         v28 = ishl v27, v25|v99 = load.i32 v28+64",
        "v20 = iconst.i32 7|v21 = ishl v4, v20|v22 = uextend.i64 v21|v23 = iadd v5, v22
         v24 = iadd v23, v22|v99 = load.i32 v24+64",
        "gv0 = symbol %shared---v20 = symbol_value.i32 gv0|v21 = iconst.i32 2|v22 = ishl v4, v21
         v23 = iadd v20, v22|store v2, v23|v24 = uextend.i64 v22|v25 = isub v6, v6
         v26 = iadd v25, v24|v27 = ireduce.i32 v26|v28 = iadd v20, v27|v99 = load.i32 v28",
        "fn0 = %flat(i64) -> i64---v20 = call fn0(v12)|v99 = load.i32 v20+64",
        "gv0 = symbol %shared---v20 = symbol_value.i32 gv0|v21 = iconst.i32 2|v22 = ishl v4, v21
         v23 = iadd v20, v22|store v2, v23+8|v24 = uextend.i64 v23|v25 = iconst.i64 0x100000008
         v26 = iadd v24, v25|v27 = ireduce.i32 v26|v99 = load.i32 v27",
    ] {
        check(&["i32"; 2], text, 32, |lane| lane.y);
    }
    let wide_load = "v20 = load.i32x16 aligned readonly v5|v99 = extractlane v20, 0";
    check(&["i32"], wide_load, 32, |lane| lane.first_x);
    check(
        &[],
        "fn0 = %kernarg_ptr() -> i64---v20 = call fn0()|v99 = load.i64 v20+16",
        64,
        |lane| lane.uniform,
    );
    // The packet has the workgroup's width at byte 4.
    let packet = "fn0 = %dispatch_ptr() -> i64---v20 = call fn0()|v99 = load.i16 v20+4";
    check(&[], packet, 16, |_| LANES as u64);
}

#[test]
fn scalar_instructions() {
    let halves =
        "v20 = ireduce.i32 v6|v21 = iconst.i32 32|v22 = ushr v6, v21|v23 = ireduce.i32 v22";
    check(&[], &format!("{halves}|v24 = bnot v20|v99 = bor v24, v23"), 32, |lane| {
        !lane.uniform | lane.uniform >> 32
    });
    let shifted_sum =
        format!("{halves}|v24 = iconst.i32 3|v25 = ishl v20, v24|v99 = iadd v23, v25");
    check(&[], &shifted_sum, 32, |lane| (lane.uniform >> 32).wrapping_add(lane.uniform << 3));
}

#[test]
fn integers() {
    let clamp = "v20 = iconst.i32 60|v21 = smin v1, v20|v22 = iconst.i32 -9|v99 = smax v21, v22";
    check(&["i32"], clamp, 32, |lane| (lane.x as i32).clamp(-9, 60) as u64);
    let truth = "v20 = icmp ult v1, v2|v21 = uextend.i64 v20|v99 = ireduce.i16 v21";
    check(&["i64"; 2], truth, 16, |lane| (lane.x < lane.y).into());
    let all_ones = "v20 = icmp ult v1, v2|v21 = uextend.i32 v20|v99 = ineg v21";
    check(&["i64"; 2], all_ones, 32, |lane| u64::from(lane.x < lane.y).wrapping_neg());
    let sum = "v20 = uextend.i32 v1|v21 = uextend.i32 v2|v99 = uadd_overflow_trap v20, v21, user1";
    check(&["i16"; 2], sum, 32, |lane| (lane.x & 0xffff) + (lane.y & 0xffff));
    check(&["i64"], "v99 = fcvt_from_uint.f64 v1", 64, |lane| (lane.x as f64).to_bits());
    let quadruple =
        "v20 = f128const 0x0.00000000000000000000000000a5p-16382|v99 = bitcast.i128 v20";
    check(&[], quadruple, 64, |_| 0xa5);

    let divisions: [(&str, Model); 3] = [
        ("urem", |lane| lane.x % (lane.y as i32 | 1) as u64),
        ("sdiv", |lane| (lane.x as i64 / i64::from(lane.y as i32 | 1)) as u64),
        ("srem", |lane| (lane.x as i64 % i64::from(lane.y as i32 | 1)) as u64),
    ];
    for (op, model) in divisions {
        let text = format!(
            "fn0 = %{op}_unchecked(i64, i64) -> i64---v20 = iconst.i32 1|v21 = bor v2, v20
             v22 = sextend.i64 v21|v99 = call fn0(v1, v22)"
        );
        check(&["i64", "i32"], &text, 64, model);
    }
}

#[test]
fn bytes() {
    let permute = "fn0 = %byte_permute(i32, i32, i32) -> i32---v20 = iconst.i32 0x0c070402
        v99 = call fn0(v1, v2, v20)";
    check(&["i32"; 2], permute, 32, |Lane { x, y, .. }| {
        (x >> 24 & 0xff) << 16 | (x & 0xff) << 8 | y >> 16 & 0xff
    });
    let convert = |byte: u32| {
        let (first, shift) = (20 + 4 * byte, 8 * byte);
        format!(
            "v{first} = iconst.i32 {shift}|v{} = ushr v1, v{first}|v{} = band v{0}, v19
             v{} = fcvt_from_uint.f32 v{1}|",
            first + 1,
            first + 2,
            first + 3
        )
    };
    let conversions: String = (0..4).map(convert).collect();
    let mix = "v40 = fma v23, v27, v31|v99 = fsub v40, v35";
    check(&["i32"], &format!("v19 = iconst.i32 255|{conversions}{mix}"), 32, |lane| {
        let [first, second, third, fourth, ..] = lane.x.to_le_bytes().map(f64::from);
        to_single(first * second + third - fourth)
    });

    // A dot product, with one more product and a plain term beside it.
    let product = |byte: u32| {
        let [up, left, right, a, b, product, sum] =
            [0, 1, 2, 3, 4, 5, 6].map(|n| 30 + 10 * byte + n);
        let extend = |to, from, raised| match byte {
            3 => format!("v{to} = sshr v{from}, v19|"),
            _ => format!("v{raised} = ishl v{from}, v{up}|v{to} = sshr v{raised}, v19|"),
        };
        let factors = extend(a, 1, left) + &extend(b, 2, right);
        format!(
            "v{up} = iconst.i32 {}|{factors}v{product} = imul v{a}, v{b}
             v{sum} = iadd v{}, v{product}|",
            24 - 8 * byte,
            sum - 10
        )
    };
    let products: String = (0..4).map(product).collect();
    let start = "v19 = iconst.i32 24|v20 = sextend.i32 v3|v21 = imul v20, v20|v26 = iadd v21, v1";
    check(&["i32", "i32", "i8"], &format!("{start}|{products}v99 -> v66"), 32, |lane| {
        let byte = |dword: u64, index: u32| i64::from((dword >> (8 * index)) as i8);
        let dot: i64 = (0..4).map(|index| byte(lane.x, index) * byte(lane.y, index)).sum();
        lane.x.wrapping_add_signed(dot + byte(lane.z, 0).pow(2))
    });
}

#[test]
fn pairs_of_singles() {
    check(&["f32x2"], "v99 = fneg v1", 64, |lane| lane.x ^ 0x8000_0000_8000_0000);
}

#[test]
fn pairs_of_16_bit_integers() {
    fn each(lane: &Lane, op: fn(u16, u16) -> u16) -> u64 {
        let half = |shift: u32| u64::from(op((lane.x >> shift) as u16, (lane.y >> shift) as u16));
        half(16) << 16 | half(0)
    }
    let cases: [(&str, Model); 18] = [
        ("iadd v1, v2", |lane| each(&lane, u16::wrapping_add)),
        ("isub v1, v2", |lane| each(&lane, u16::wrapping_sub)),
        ("imul v1, v2", |lane| each(&lane, u16::wrapping_mul)),
        ("ineg v1", |lane| each(&lane, |x, _| x.wrapping_neg())),
        ("iabs v1", |lane| each(&lane, |x, _| (x as i16).unsigned_abs())),
        ("umin v1, v2", |lane| each(&lane, u16::min)),
        ("umax v1, v2", |lane| each(&lane, u16::max)),
        ("smin v1, v2", |lane| each(&lane, |x, y| (x as i16).min(y as i16) as u16)),
        ("smax v1, v2", |lane| each(&lane, |x, y| (x as i16).max(y as i16) as u16)),
        ("uadd_sat v1, v2", |lane| each(&lane, u16::saturating_add)),
        ("usub_sat v1, v2", |lane| each(&lane, u16::saturating_sub)),
        ("sadd_sat v1, v2", |lane| each(&lane, |x, y| (x as i16).saturating_add(y as i16) as u16)),
        ("ssub_sat v1, v2", |lane| each(&lane, |x, y| (x as i16).saturating_sub(y as i16) as u16)),
        ("ishl v1, v20", |lane| each(&lane, |x, _| x << 5)),
        ("ushr v1, v20", |lane| each(&lane, |x, _| x >> 5)),
        ("sshr v1, v20", |lane| each(&lane, |x, _| (x as i16 >> 5) as u16)),
        ("insertlane v1, v21, 1", |lane| lane.x & 0xffff),
        ("insertlane v1, v3, 0", |lane| lane.x & 0xffff_0000 | lane.z & 0xffff),
    ];
    for (inst, model) in cases {
        let text = format!("v20 = iconst.i32 21|v21 = iconst.i16 0|v99 = {inst}");
        check(&["i16x2", "i16x2", "i16"], &text, 32, model);
    }
    // The half that stays is made of two dwords' bytes, so the new one is a third source.
    let mixed = "v20 = extractlane v2, 0|v21 = insertlane v1, v20, 0|v22 = insertlane v21, v20, 3
        v23 = bitcast.i16x2 little v22|v99 = insertlane v23, v3,";
    check(&["i8x4", "i8x4", "i16"], &format!("{mixed} 0"), 32, |Lane { x, y, z, .. }| {
        y << 24 | x & 0xff_0000 | z & 0xffff
    });
    check(&["i8x4", "i8x4", "i16"], &format!("{mixed} 1"), 32, |Lane { x, y, z, .. }| {
        z << 16 | x & 0xff00 | y & 0xff
    });
}

#[test]
fn conversions() {
    check(&["i16"], "v99 = fcvt_from_uint.f16 v1", 16, |lane| to_half((lane.x as u16).into()));
    check(&["i16"], "v99 = fcvt_from_sint.f16 v1", 16, |lane| to_half((lane.x as i16).into()));
    let signed = "fn0 = %fcvt_to_sint_unchecked(f32) -> i32---v99 = call fn0(v1)";
    check(&["f32"], signed, 32, |lane| single(lane.x) as i32 as u64);
    let unsigned = "fn0 = %fcvt_to_uint_unchecked(f32) -> i64---v20 = fabs v1|v99 = call fn0(v20)";
    check(&["f32"], unsigned, 64, |lane| single(lane.x).abs() as u64);
}

#[test]
fn floats() {
    check(
        &["f16"; 3],
        "fn0 = %fmed3(f16, f16, f16) -> f16---v99 = call fn0(v1, v2, v3)",
        16,
        |lane| {
            let [x, y, z] = [lane.x, lane.y, lane.z].map(half);
            to_half(x.min(y).max(x.max(y).min(z)))
        },
    );
    check(&["f16"], "fn0 = %frexp_exp(f16) -> i32---v99 = call fn0(v1)", 32, |lane| {
        libm::frexp(half(lane.x)).1 as u64
    });
    let is_negative_normal =
        "fn0 = %fclass(f32, i32) -> i8---v20 = iconst.i32 8|v99 = call fn0(v1, v20)";
    check(&["f32"], is_negative_normal, 8, |lane| (single(lane.x) < 0.0).into());

    // The inputs are odd multiples of 1/2, so these are a quarter turn or half a turn from zero.
    let sine = "fn0 = %native_sin(f32) -> f32---v20 = f32const 0x1.0p-1|v21 = fmul v1, v20
        v99 = call fn0(v21)";
    check(&["f32"], sine, 32, |lane| to_single((single(lane.x) * std::f64::consts::PI).sin()));
    check(&["f32"], "fn0 = %native_cos(f32) -> f32---v99 = call fn0(v1)", 32, |_| to_single(-1.0));
}

#[test]
fn modes() {
    check(&["f32"; 2], ";! mode flush_f32_denormals|---v99 = fdiv v1, v2", 32, |lane| {
        to_single(single(lane.x) / single(lane.y))
    });
    let clamp = ";! mode no_nans|fn0 = %fmin_num(f32, f32) -> f32---v20 = call fn0(v1, v2)
        v99 = fmax v20, v3";
    check(&["f32"; 3], clamp, 32, |Lane { x, y, z, .. }| {
        to_single(single(x).min(single(y)).max(single(z)))
    });
}

#[test]
fn a_permute_that_writes_every_lane_needs_no_old_value() {
    let swap_pairs = "fn0 = %dpp(i32, i32, i32, i32, i32, i32) -> i32|fn1 = %wave_barrier()
        ---v20 = iconst.i32 0xb1|v21 = iconst.i32 15|v22 = iconst.i32 1|call fn1()
        v99 = call fn0(v2, v1, v20, v21, v21, v22)";
    check(&["i32"; 2], swap_pairs, 32, |lane| lane.partner_x);
}
