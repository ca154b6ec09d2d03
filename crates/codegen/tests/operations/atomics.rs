use crate::number::{Scalar, typed};
use crate::{Bench, GPUS, LANES, Loaded};

/// Instructions that put the address of `index`'s cell in `v30`, and that address's type. In flat
/// memory the lanes go to global memory, LDS and scratch at once.
fn cell(space: &str, index: &str, size: u32) -> (String, &'static str) {
    let common = format!(
        "v20 = iconst.i32 {size}\nv21 = imul {index}, v20\nv22 = uextend.i64 v21
         v23 = symbol_value.i32 gv0\nv24 = iadd v23, v21\nv25 = iadd v0, v22\n"
    );
    match space {
        "lds" => (common + "v30 -> v24", "i32"),
        "global" => (common + "v30 -> v25", "i64"),
        _ => {
            let choice = "v26 = call fn8(v24)\nv27 = stack_addr.i64 ss0+8\nv28 = iconst.i32 3
                v29 = urem v4, v28\nv31 = select v29, v25, v26\nv32 = ushr v29, v11
                v30 = select v32, v27, v31";
            (common + choice, "i64")
        }
    }
}

const PLACES: &str =
    "gv0 = symbol %shared\nss0 = explicit_slot 16, align = 8\nfn8 = %lds_to_flat(i32) -> i64";

/// Each lane sets its cell to `v1`, calls `name` on it with the other inputs, and gives what the
/// cell then holds, with what the call returned above it.
fn load_update(
    bench: &mut Bench,
    name: &str,
    scalar: Scalar,
    inputs: usize,
    space: &str,
    uses_old: bool,
) -> Loaded {
    let (Scalar(ty), (address, address_type)) = (scalar, cell(space, "v4", scalar.bits() / 8));
    let params = format!(", {ty}").repeat(inputs);
    let declarations = format!("{PLACES}\nfn0 = %{name}({address_type}{params}) -> {ty}");
    let operands = ["v30", "v2", "v3"][..=inputs].join(", ");
    let keep = if uses_old { "store v40, v12+200" } else { "" };
    let body = format!(
        "{address}\nstore v1, v30\nv40 = call fn0({operands})\n{keep}\nv99 = load.{ty} v30"
    );
    bench.load(&declarations, &[ty; 3], &body)
}

fn orders_and_scopes() -> impl Iterator<Item = String> {
    let orders = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"].into_iter().cycle();
    let scopes = ["thread", "wave", "workgroup", "device", "system", "device"].into_iter().cycle();
    orders.zip(scopes).map(|(order, scope)| format!("{order}_{scope}"))
}

#[test]
fn every_update_in_every_space() {
    let (mut bench, mut suffixes) = (Bench::new(&GPUS), orders_and_scopes());
    for (op, scalar) in
        typed("add sub and or xor nand smin smax umin umax xchg inc dec fadd fmin fmax")
    {
        for space in ["global", "lds", "flat"] {
            let (name, uses_old) =
                (format!("atomic_{op}_{}", suffixes.next().unwrap()), bench.rng.bool());
            let mut kernel = load_update(&mut bench, &name, scalar, 1, space, uses_old);
            let [old, value] = [(); 2].map(|()| scalar.samples(op, &mut bench.rng));
            kernel.check(bench.masks()[1], &[&old, &value], |lane| {
                let returned = if uses_old { u128::from(old[lane]) << 64 } else { 0 };
                Some(returned | u128::from(scalar.combine(op, old[lane], value[lane])))
            });
        }
    }
}

#[test]
fn compare_and_swap() {
    let (mut bench, mut suffixes) = (Bench::new(&GPUS), orders_and_scopes());
    for (_, scalar) in typed("cas cas") {
        for space in ["global", "lds", "flat"] {
            let name = format!("atomic_cas_{}", suffixes.next().unwrap());
            let mut kernel = load_update(&mut bench, &name, scalar, 2, space, true);
            let [old, new] = [(); 2].map(|()| scalar.samples("cas", &mut bench.rng));
            let expected: Vec<_> =
                old.iter().map(|old| old ^ bench.rng.u64(..2) << (scalar.bits() - 1)).collect();
            kernel.check(bench.masks()[1], &[&old, &expected, &new], |lane| {
                let kept = if old[lane] == expected[lane] { new[lane] } else { old[lane] };
                Some(u128::from(old[lane]) << 64 | u128::from(kept))
            });
        }
    }
}

#[test]
fn loads_stores_and_fences() {
    let (mut bench, mut suffixes) = (Bench::new(&GPUS), orders_and_scopes());
    for (_, scalar @ Scalar(ty)) in typed("add fadd") {
        for space in ["global", "lds", "flat"] {
            let ((address, pointer), suffix) =
                (cell(space, "v4", scalar.bits() / 8), suffixes.next().unwrap());
            let declarations = format!(
                "{PLACES}\nfn0 = %atomic_store_{suffix}({pointer}, {ty})\nfn1 = %fence_{suffix}()
                 fn2 = %volatile_load({pointer}) -> {ty}\nfn3 = %volatile_store({pointer}, {ty})
                 fn4 = %atomic_load_{suffix}({pointer}) -> {ty}"
            );
            let body = format!(
                "{address}\ncall fn0(v30, v1)\ncall fn1()\nv40 = call fn2(v30)\nstore v40, v12+200
                 call fn3(v30, v2)\nv99 = call fn4(v30)"
            );
            let mut kernel = bench.load(&declarations, &[ty; 2], &body);
            let [first, second] = [(); 2].map(|()| scalar.samples("xor", &mut bench.rng));
            kernel.check(bench.masks()[1], &[&first, &second], |lane| {
                Some(u128::from(first[lane]) << 64 | u128::from(second[lane]))
            });
        }
    }
}

#[test]
fn no_update_of_a_shared_cell_is_lost() {
    let mut bench = Bench::new(&GPUS);
    for (op, scalar @ Scalar(ty)) in typed("add fadd fmax") {
        for space in ["global", "lds"] {
            let (address, pointer) = cell(space, "v19", scalar.bits() / 8);
            let declarations = format!(
                "{PLACES}\nfn0 = %atomic_{op}_relaxed({pointer}, {ty}) -> {ty}\nfn1 = %barrier()
                 fn2 = %atomic_store_relaxed({pointer}, {ty})"
            );
            let body = format!(
                "v18 = iconst.i32 3\nv19 = urem v4, v18\n{address}\ncall fn2(v30, v2)\ncall fn1()
                 v40 = call fn0(v30, v1)\ncall fn1()\nv99 = load.{ty} v30"
            );
            let mut kernel = bench.load(&declarations, &[ty; 2], &body);
            let values = scalar.samples(op, &mut bench.rng);
            kernel.check(u64::MAX, &[&values, &[0; LANES]], |lane| {
                let terms = values.iter().skip(lane % 3).step_by(3);
                Some(terms.fold(0, |sum, &term| scalar.combine(op, sum, term)).into())
            });
        }
    }
}

#[test]
fn a_pair_of_halves_adds_atomically() {
    let (mut bench, half) = (Bench::new(&GPUS), Scalar("f16"));
    for space in ["global", "lds", "flat"].repeat(GPUS.len()) {
        let (address, pointer) = cell(space, "v4", 4);
        let declarations = format!("{PLACES}\nfn0 = %atomic_fadd({pointer}, f16x2) -> f16x2");
        let body = format!("{address}\nstore v1, v30\nv40 = call fn0(v30, v2)\nv99 = load.i32 v30");
        let mut kernel = bench.load(&declarations, &["f16x2"; 2], &body);
        let [low, high] = [(); 2].map(|()| half.samples("fadd", &mut bench.rng));
        let pairs =
            |top: &[u64]| (0..LANES).map(|lane| top[lane] << 16 | low[lane]).collect::<Vec<_>>();
        kernel.check(bench.masks()[1], &[&pairs(&high), &pairs(&low)], |lane| {
            let sum = |other: &[u64]| half.combine("fadd", low[lane], other[lane]);
            Some((sum(&high) << 16 | sum(&low)).into())
        });
    }
}
