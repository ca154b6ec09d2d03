use crate::number::{Scalar, typed};
use crate::{Bench, GPUS, LANES};

/// The active lanes of the wave that `lane` is in.
fn wave_of(lane: usize, size: usize, active: u64) -> impl Iterator<Item = usize> {
    (lane / size * size..).take(size).filter(move |&other| active >> other & 1 == 1)
}

#[test]
fn reductions_and_scans() {
    let mut bench = Bench::new(&GPUS);
    for (op, scalar @ Scalar(ty)) in
        typed("add mul and or xor smin smax umin umax fadd fmul fmin fmax")
    {
        for kind in ["reduce", "scan", "exclusive_scan"] {
            let mut kernel = bench.load(
                &format!("fn0 = %{kind}_{op}({ty}) -> {ty}"),
                &[ty],
                "v99 = call fn0(v1)",
            );
            for active in bench.masks() {
                let (values, size) = (scalar.samples(op, &mut bench.rng), kernel.wave_size);
                kernel.check(active, &[&values], |lane| {
                    let counts = |&other: &usize| {
                        kind == "reduce" || other < lane + usize::from(kind == "scan")
                    };
                    let terms =
                        wave_of(lane, size, active).filter(counts).map(|other| values[other]);
                    Some(
                        terms
                            .fold(scalar.identity(op), |sum, term| scalar.combine(op, sum, term))
                            .into(),
                    )
                });
            }
        }
    }
}

/// A whole-wave operation must not touch what inactive lanes hold for the other path.
#[test]
fn a_reduction_in_one_branch_spares_the_other() {
    let mut bench = Bench::new(&GPUS);
    let body = "v20 = imul v1, v1\nv21 = ireduce.i8 v2\nbrif v21, block2, block3
        block2: v22 = call fn0(v1)\njump block4(v22)
        block3: v23 = call fn1(v20)\njump block4(v23)
        block4(v24: i32): v99 = iadd v24, v20";
    for _ in 0..2 * GPUS.len() {
        let declarations = "fn0 = %reduce_xor(i32) -> i32\nfn1 = %scan_umax(i32) -> i32";
        let mut kernel = bench.load(declarations, &["i32", "i32"], body);
        let (values, size) = (Scalar("i32").samples("xor", &mut bench.rng), kernel.wave_size);
        let ([_, active, ..], taken) = (bench.masks(), bench.rng.u64(..));
        let sides: Vec<_> = (0..LANES).map(|lane| taken >> lane & 1).collect();
        let square = |lane: usize| (values[lane] as u32).wrapping_mul(values[lane] as u32);
        kernel.check(active, &[&values, &sides], |lane| {
            let combined = match sides[lane] {
                0 => wave_of(lane, size, active & !taken)
                    .filter(|&other| other <= lane)
                    .map(square)
                    .max()?,
                _ => wave_of(lane, size, active & taken)
                    .fold(0, |sum, other| sum ^ values[other] as u32),
            };
            Some(combined.wrapping_add(square(lane)).into())
        });
    }
}

#[test]
fn votes() {
    type Vote = fn(u64, u64) -> u64;
    let cases: [(&str, &str, Vote); 3] = [
        ("ballot", "i64", |yes, _| yes),
        ("any", "i8", |yes, _| (yes != 0).into()),
        ("all", "i8", |yes, active| (yes == active).into()),
    ];
    let mut bench = Bench::new(&GPUS);
    for (op, result, model) in cases {
        for ty in ["i8", "i16", "i32", "i64"] {
            let mut kernel =
                bench.load(&format!("fn0 = %{op}({ty}) -> {result}"), &[ty], "v99 = call fn0(v1)");
            for (active, yes) in bench
                .masks()
                .into_iter()
                .flat_map(|active| [0, !0, !(1 << 40), 1 << 7].map(|yes| (active, yes)))
            {
                let top = Scalar(ty).bits() - 1;
                let (values, size): (Vec<_>, _) =
                    ((0..LANES).map(|lane| (yes >> lane & 1) << top).collect(), kernel.wave_size);
                kernel.check(active, &[&values], |lane| {
                    let own = |mask: u64| {
                        wave_of(lane, size, mask).map(|other| 1 << (other % size)).sum()
                    };
                    Some(model(own(yes & active), own(active)).into())
                });
            }
        }
    }
}

#[test]
fn counting_lanes() {
    let mut bench = Bench::new(&GPUS[..2]);
    for _ in 0..4 {
        let body = "v20 = call fn0(v1)\nv21 = call fn1()\nv99 = iconcat v20, v21";
        let mut kernel =
            bench.load("fn0 = %mbcnt(i64) -> i32\nfn1 = %lane_id() -> i32", &["i64"], body);
        let (masks, size) = (Scalar("i64").samples("xor", &mut bench.rng), kernel.wave_size);
        kernel.check(bench.masks()[1], &[&masks], |lane| {
            let below = masks[lane] & ((1 << (lane % size)) - 1);
            Some(u128::from(below.count_ones()) | ((lane % size) as u128) << 32)
        });
    }
}

#[test]
fn shuffles() {
    type Source = fn(usize, usize, usize) -> usize;
    let cases: [(&str, Source); 5] = [
        ("broadcast", |_, operand, size| operand % size),
        ("shuffle", |_, operand, size| operand % size),
        ("shuffle_xor", |lane, operand, size| (lane ^ operand) % size),
        ("shuffle_up", |lane, operand, _| lane.checked_sub(operand).unwrap_or(lane)),
        (
            "shuffle_down",
            |lane, operand, size| if lane + operand < size { lane + operand } else { lane },
        ),
    ];
    let mut bench = Bench::new(&GPUS);
    let mut types = ["i32", "i64", "i8", "f16", "f64"].into_iter().cycle();
    for (op, source) in cases {
        for constant in
            [0, 1, 2, 3, 4, 8, 15, 16, 31, 32, 33, 63].map(Some).into_iter().chain([None; 4])
        {
            let ty = types.next().unwrap();
            let operand =
                constant.map_or("v20 -> v2".into(), |number| format!("v20 = iconst.i32 {number}"));
            let body = format!("{operand}\nv99 = call fn0(v1, v20)");
            let mut kernel =
                bench.load(&format!("fn0 = %{op}({ty}, i32) -> {ty}"), &[ty, "i32"], &body);
            for active in bench.masks() {
                let (values, size) = (Scalar(ty).samples("xor", &mut bench.rng), kernel.wave_size);
                let shared = constant.or((op == "broadcast").then(|| bench.rng.u64(..32)));
                let operands: Vec<_> =
                    (0..LANES).map(|_| shared.unwrap_or_else(|| bench.rng.u64(..70))).collect();
                kernel.check(active, &[&values, &operands], |lane| {
                    let from =
                        lane / size * size + source(lane % size, operands[lane] as usize, size);
                    (active >> from & 1 == 1).then(|| values[from].into())
                });
            }
        }
    }
}

#[test]
fn the_first_lane_is_the_lowest_active_one() {
    let mut bench = Bench::new(&GPUS);
    for ty in ["i8", "f32", "i64"] {
        let mut kernel = bench.load(
            &format!("fn0 = %read_first_lane({ty}) -> {ty}"),
            &[ty],
            "v99 = call fn0(v1)",
        );
        for active in bench.masks() {
            let (values, size) = (Scalar(ty).samples("xor", &mut bench.rng), kernel.wave_size);
            kernel.check(active, &[&values], |lane| {
                Some(values[wave_of(lane, size, active).next()?].into())
            });
        }
    }
}

/// `source` gives the lane that is read, or `None` where the old value stays.
fn check_permutation(
    gpus: &[&'static str],
    op: &str,
    constants: &[u32],
    source: fn(usize) -> Option<usize>,
) {
    let mut bench = Bench::new(gpus);
    for ty in ["i32", "i64", "i16"].into_iter().cycle().take(gpus.len() + 1) {
        let (values, call) =
            if op == "ds_swizzle" { (ty.into(), "v1") } else { (format!("{ty}, {ty}"), "v2, v1") };
        let numbered = || constants.iter().zip(20..);
        let definitions: String =
            numbered().map(|(number, v)| format!("v{v} = iconst.i32 {number}\n")).collect();
        let operands: String = numbered().map(|(_, v)| format!(", v{v}")).collect();
        let declaration =
            format!("fn0 = %{op}({values}{}) -> {ty}", ", i32".repeat(constants.len()));
        let mut kernel = bench.load(
            &declaration,
            &[ty, ty],
            &format!("{definitions}v99 = call fn0({call}{operands})"),
        );
        let [new, old] = [(); 2].map(|()| Scalar(ty).samples("xor", &mut bench.rng));
        kernel.check(u64::MAX, &[&new, &old], |lane| {
            Some(source(lane).map_or(old[lane], |from| new[from]).into())
        });
    }
}

#[test]
fn the_hardwares_own_permutations() {
    let rdna = ["gfx1100", "gfx1030", "gfx1201"];
    check_permutation(&GPUS, "dpp", &[0x112, 15, 15, 0], |lane| (lane % 16 >= 2).then(|| lane - 2));
    check_permutation(&GPUS, "dpp", &[0x1b, 15, 5, 1], |lane| (lane & 4 == 0).then_some(lane ^ 3));
    check_permutation(&GPUS, "ds_swizzle", &[0x141f], |lane| Some(lane ^ 5));
    check_permutation(&rdna, "permlane16", &[0x89ab_cdef, 0x0123_4567, 0, 0], |lane| {
        Some(lane ^ 15)
    });
    check_permutation(&rdna, "permlanex16", &[0x7654_3210, 0xfedc_ba98, 0, 0], |lane| {
        Some(lane ^ 16)
    });

    let mut bench = Bench::new(&GPUS);
    for (op, step) in [("ds_bpermute", 1), ("ds_permute", 7)].repeat(3) {
        let mut kernel = bench.load(
            &format!("fn0 = %{op}(i32, i32) -> i32"),
            &["i32"; 2],
            "v99 = call fn0(v2, v1)",
        );
        let rotated = |lane: usize, by| lane / 8 * 8 + (lane + by) % 8;
        let indices: Vec<_> =
            (0..LANES).map(|lane| 4 * (rotated(lane, 1) % kernel.wave_size) as u64).collect();
        let values = Scalar("i32").samples("xor", &mut bench.rng);
        kernel
            .check(u64::MAX, &[&values, &indices], |lane| Some(values[rotated(lane, step)].into()));
    }
}
