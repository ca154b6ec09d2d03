//! The lane of a vector that a computed index picks.

use crate::{Bench, FIELD, GPUS, LANES};

/// Replaces the lane at one index, and gives two lanes of the result.
#[test]
fn computed_lanes() {
    let mut bench = Bench::new(&GPUS);
    // Each work-item has its own indices, or all have those of the first.
    let sources =
        [("v31 -> v2\nv32 -> v3", false), ("v31 = call fn2(v2)\nv32 = call fn2(v3)", true)];
    for (count, (indices, is_uniform)) in
        [4, 8, 16].into_iter().flat_map(|it| sources.map(|s| (it, s)))
    {
        let ty = format!("i32x{count}");
        let declarations = format!(
            "fn0 = %extract_at({ty}, i32) -> i32
            fn1 = %insert_at({ty}, i32, i32) -> {ty}
            fn2 = %read_first_lane(i32) -> i32"
        );
        let body = format!(
            "{indices}
            v33 = call fn1(v1, v4, v31)
            v34 = call fn0(v33, v32)
            v35 = call fn0(v1, v31)
            v36 = iconst.i32 {}
            v37 = call fn1(v33, v35, v36)
            v38 = call fn0(v37, v36)
            v39 = call fn0(v33, v31)
            v40 = splat.i32x4 v34
            v41 = insertlane v40, v38, 1
            v99 = insertlane v41, v39, 2",
            count + 1
        );
        for _ in 0..2 * GPUS.len() {
            let mut kernel = bench.load(&declarations, &[&ty, "i32", "i32"], &body);
            for active in bench.masks() {
                let mut rows = vec![[[0; FIELD]; 4]; LANES];
                rows.iter_mut().for_each(|row| bench.rng.fill(row[..3].as_flattened_mut()));
                kernel.run_rows(active, &mut rows);
                for lane in (0..LANES).filter(|lane| active >> lane & 1 != 0) {
                    let wave = lane - lane % kernel.wave_size;
                    let first = wave + (active >> wave).trailing_zeros() as usize;
                    let chooser = rows[if is_uniform { first } else { lane }];
                    let [put, taken] = [1, 2].map(|field| usize::from(chooser[field][0]) % count);
                    let dwords = |field: usize| rows[lane][field].as_chunks::<4>().0;
                    let inserted = (lane as u32).to_le_bytes();
                    let read = if taken == put { inserted } else { dwords(0)[taken] };
                    let wanted = [read, dwords(0)[put], inserted];
                    assert_eq!(dwords(3)[..3], wanted, "{}lane {lane}", kernel.description);
                }
            }
        }
    }
}
