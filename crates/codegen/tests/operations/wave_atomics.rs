//! Updates of one address by a whole wave, which the optimiser makes one.

use crate::number::{Scalar, typed};
use crate::{Bench, FIELD, GPUS, LANES, Loaded};

const MODE: &str = ";! mode reassociate_atomics";

fn optimising_bench() -> Bench {
    let mut bench = Bench::new(&GPUS);
    bench.compilers.truncate(GPUS.len());
    bench
}

impl Loaded {
    /// Only a combined update asks for a lane's rank.
    fn is_combined(&self) -> bool {
        self.module.object().listing().to_string().contains("v_mbcnt")
    }

    /// Gives each lane its two inputs, and returns its result's two halves.
    fn run_pairs(&mut self, active: u64, inputs: impl Fn(usize) -> [u64; 2]) -> Vec<[u64; 2]> {
        let mut rows = vec![[[0; FIELD]; 4]; LANES];
        for (lane, row) in rows.iter_mut().enumerate() {
            for (field, input) in row.iter_mut().zip(inputs(lane)) {
                field[..8].copy_from_slice(&input.to_le_bytes());
            }
        }
        self.run_rows(active, &mut rows);
        let halves =
            |row: &crate::Row| [0, 1].map(|half| u64::from_le_bytes(row[3].as_chunks().0[half]));
        rows.iter().map(halves).collect()
    }
}

#[derive(Clone, Copy)]
struct Case {
    op: &'static str,
    scalar: Scalar,
    in_lds: bool,
    is_uniform: bool,
    uses_old: bool,
    mode: &'static str,
}

/// Each wave sets a cell of its own to `v1` and updates it by `v2`. The result is what the cell
/// then holds, with what the update returned above it.
fn load(
    bench: &mut Bench,
    Case { op, scalar: Scalar(ty), in_lds, is_uniform, uses_old, mode }: Case,
) -> Loaded {
    let (pointer, base) = if in_lds { ("i32", "v21") } else { ("i64", "v0") };
    let declarations = format!(
        "{mode}\ngv0 = symbol %shared\nfn0 = %atomic_{op}({pointer}, {ty}) -> {ty}
         fn1 = %read_first_lane({ty}) -> {ty}\nfn2 = %read_first_lane(i32) -> i32
         fn3 = %atomic_load({pointer}) -> {ty}\nfn4 = %atomic_store({pointer}, {ty})"
    );
    let offset = if in_lds { "v24 -> v23" } else { "v24 = uextend.i64 v23" };
    let operand = if is_uniform { "v31 = call fn1(v2)" } else { "v31 -> v2" };
    let keep = if uses_old { "store v40, v12+200" } else { "" };
    let body = format!(
        "v20 = iconst.i32 32\nv21 = symbol_value.i32 gv0\nv22 = call fn2(v4)\nv23 = band v22, v20
         {offset}\nv30 = iadd {base}, v24\ncall fn4(v30, v1)
         {operand}\nv40 = call fn0(v30, v31)\n{keep}\nv99 = call fn3(v30)"
    );
    bench.load(&declarations, &[ty; 2], &body)
}

/// Compares with the updates of each wave's lanes, in order. Any NaN is as good as another.
fn check(kernel: &mut Loaded, case: Case, active: u64, start: u64, values: &[u64]) {
    let Case { op, scalar, .. } = case;
    let is_nan = |bits| op.starts_with('f') && scalar.float(bits).is_nan();
    let assert_same = |found, wanted, lane, context: &str| {
        let is_same = found == wanted || is_nan(found) && is_nan(wanted);
        assert!(is_same, "{context}lane {lane} of {active:x}: {found:x}, not {wanted:x}");
    };
    let results = kernel.run_pairs(active, |lane| [start, values[lane]]);
    for first in (0..LANES).step_by(kernel.wave_size) {
        let lanes: Vec<_> =
            (first..first + kernel.wave_size).filter(|lane| active >> lane & 1 == 1).collect();
        let mut cell = start;
        for &lane in &lanes {
            assert_same(
                results[lane][1],
                if case.uses_old { cell } else { 0 },
                lane,
                &kernel.description,
            );
            cell = scalar.combine(op, cell, values[if case.is_uniform { lanes[0] } else { lane }]);
        }
        lanes
            .iter()
            .for_each(|&lane| assert_same(results[lane][0], cell, lane, &kernel.description));
    }
}

fn cases(ops: &'static str) -> impl Iterator<Item = Case> {
    typed(ops).filter(|(_, scalar)| scalar.0 != "f16").flat_map(|(op, scalar)| {
        (0..8).map(move |bits| {
            let [in_lds, is_uniform, uses_old] = [1, 2, 4].map(|bit| bits & bit != 0);
            Case {
                op,
                scalar,
                in_lds,
                is_uniform,
                uses_old,
                mode: if op == "fadd" { MODE } else { "" },
            }
        })
    })
}

#[test]
fn each_lane_sees_the_updates_of_those_below() {
    let mut bench = optimising_bench();
    for case in cases("add sub and or xor smin smax umin umax fadd fmin fmax") {
        let mut kernel = load(&mut bench, case);
        let is_slower = case.in_lds && case.scalar.0 == "i64" && !case.is_uniform;
        assert_eq!(kernel.is_combined(), !is_slower, "{}", kernel.description);
        for active in bench.masks() {
            let [start, values] = [(); 2].map(|()| case.scalar.samples(case.op, &mut bench.rng));
            check(&mut kernel, case, active, start[0], &values);
        }
    }
}

#[test]
fn nans_infinities_and_negative_zeros_survive() {
    let mut bench = optimising_bench();
    for case @ Case { op, scalar, .. } in cases("fadd fmin fmax").filter(|case| case.uses_old) {
        let mut kernel = load(&mut bench, case);
        let [nan, infinity, zero, one] =
            [f64::NAN, f64::INFINITY, -0.0, 1.0].map(|it| scalar.encode(it));
        let active = bench.masks()[1] & !1;
        check(&mut kernel, case, active, nan, &[nan; LANES]);
        check(&mut kernel, case, active, one, &[infinity; LANES]);
        check(&mut kernel, case, 1 << 5, zero, &[zero; LANES]);
        if op != "fadd" && !case.is_uniform {
            let mut values = scalar.samples(op, &mut bench.rng);
            let signalling = infinity | 1;
            values.iter_mut().step_by(3).for_each(|value| *value = signalling);
            values[..8].fill(nan);
            check(&mut kernel, case, active, nan, &values);
        }
    }
}

#[test]
fn without_the_mode_each_float_addition_rounds() {
    let mut bench = optimising_bench();
    for case in cases("fadd").map(|case| Case { mode: "", ..case }) {
        let [large, one] = [2_f64.powi(if case.scalar.0 == "f32" { 24 } else { 53 }), 1.0]
            .map(|it| case.scalar.encode(it));
        check(&mut load(&mut bench, case), case, u64::MAX, large, &[one; LANES]);
    }
}

#[test]
fn some_updates_are_left_alone() {
    let declarations =
        "ss0 = explicit_slot 8\nfn0 = %volatile_atomic_add_in_any_memory(i64, i32) -> i32";
    let guarded = |test: &str, targets: &str| {
        format!(
            "v20 = iconst.i32 31\nv21 = band v4, v20\n{test}\nbrif v22, {targets}
             block2:\nv23 = atomic_rmw.i32 add v0, v1\njump block3\nblock3:\nv99 -> v1"
        )
    };
    let mut bench = optimising_bench();
    for (body, is_combined) in [
        ("v99 = atomic_rmw.i32 add v0, v1", true),
        ("v99 = atomic_rmw.i32 add v12, v1", false),
        ("v99 = atomic_rmw.i32 big add v0, v1", false),
        ("v99 = atomic_rmw.i32 xchg v0, v1", false),
        ("v99 = call fn0(v0, v1)", false),
        (
            "v20 = stack_addr.i64 ss0\nv21 = select v6, v20, v0\nv99 = atomic_rmw.i32 add v21, v1",
            false,
        ),
        (&guarded("v22 = icmp eq v21, v20", "block2, block3"), false),
        (&guarded("v22 -> v21", "block3, block2"), false),
        (&guarded("v22 = icmp eq v21, v20", "block3, block2"), true),
        (&guarded("v22 = icmp eq v1, v20", "block2, block3"), true),
    ] {
        let kernel = bench.load(declarations, &["i32"], body);
        assert_eq!(kernel.is_combined(), is_combined, "{}", kernel.description);
    }
}

/// Lanes leave at different times, and the second update takes the first one's result.
#[test]
fn updates_in_a_loop_hand_out_each_number_once() {
    let body = "v20 = iconst.i32 1\nv21 = iconst.i32 0\njump block2(v1, v21)
        block2(v30: i32, v31: i32):
        v32 = atomic_rmw.i32 add v0, v20
        v33 = iconst.i64 8\nv34 = iadd v0, v33
        v35 = atomic_rmw.i32 umax v34, v32
        v99 = iadd v31, v32\nv36 = isub v30, v20
        brif v36, block2(v36, v99), block3
        block3:";
    let mut bench = optimising_bench();
    for _ in GPUS {
        let mut kernel = bench.load("", &["i32"], body);
        let turns: Vec<_> = (0..LANES).map(|_| bench.rng.u64(1..6)).collect();
        let sums = kernel.run_pairs(u64::MAX, |lane| [turns[lane], 0]);
        assert!(kernel.is_combined());
        assert_eq!(sums.iter().map(|sum| sum[0]).sum::<u64>(), (0..turns.iter().sum()).sum());
    }
}
