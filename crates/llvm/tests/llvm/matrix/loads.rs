//! Transposing loads.

use fastrand::Rng;

use super::{Compiler, RESULT, Row, empty_rows, expect, get, kernel, put};

pub fn check(compiler: Compiler, rng: &mut Rng) {
    for (name, ty, bits, count) in [
        ("tr4.b64", "<2 x i32>", 4, 16),
        ("tr6.b96", "<3 x i32>", 6, 16),
        ("tr8.b64", "<2 x i32>", 8, 8),
        ("tr16.b64", "<4 x half>", 16, 4),
        ("tr16.b64", "<4 x bfloat>", 16, 4),
    ] {
        // It must stay between the stores, and apart from the plain load beside it.
        let body = format!(
            "%own = getelementptr [32 x i8], ptr addrspace(3) @lds, i32 %lane
            %at = getelementptr i8, ptr addrspace(3) %own, i32 16
            %before = getelementptr i8, ptr addrspace(3) %own, i32 8
            store <4 x i32> %a, ptr addrspace(3) %at
            %plain = load i64, ptr addrspace(3) %before
            %r = call {ty} @llvm.amdgcn.ds.read.{name}(ptr addrspace(3) %at)
            store <4 x i32> zeroinitializer, ptr addrspace(3) %at
            store i64 %plain, ptr addrspace(1) %row"
        );
        let rows = rows("gfx950", bits, count, rng, |lane, index| {
            (lane / 16 * 16 + 16 / count * index + lane % 16 / count, lane % count)
        });
        expect(compiler, "gfx950", &kernel(&["<4 x i32>"], ty, &body), rows);
    }
    for (name, ty, bits) in [("b64", "<2 x i32>", 8), ("b128", "<8 x half>", 16)] {
        let body =
            format!("%r = call {ty} @llvm.amdgcn.global.load.tr.{name}(ptr addrspace(1) %row)");
        let rows = rows("gfx1201", bits, 8, rng, |lane, index| (lane / 8 * 8 + index, lane % 8));
        expect(compiler, "gfx1201", &kernel(&[], ty, &body), rows);
    }
}

/// `source` gives the lane and the element that a lane's element comes from.
fn rows(
    gpu: &str,
    bits: usize,
    count: usize,
    rng: &mut Rng,
    source: impl Fn(usize, usize) -> (usize, usize),
) -> Vec<Row> {
    let mut rows = empty_rows(gpu);
    rows.iter_mut().for_each(|row| row[0].fill_with(|| rng.u8(..)));
    for (lane, index) in (0..rows.len()).flat_map(|lane| (0..count).map(move |index| (lane, index)))
    {
        let (holder, position) = source(lane, index);
        let element = get(&rows[holder][0], position, bits);
        put(&mut rows[lane][RESULT], index, bits, element);
    }
    rows
}
