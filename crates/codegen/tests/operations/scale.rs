//! Kernels at the sizes that the limits promise, on the 2 MB stack of a test's thread.

use std::fmt::Write;

use amdgpu_emu::{Device, Launch};
use cranelift_amdgpu::{Compiler, Module, OptLevel, Options};

const LANES: u32 = 64;

/// `body` starts with the lane's number in `v1`, and ends by jumping to `block1` with its result.
fn assert_computes(body: &str, gpu: &str, level: OptLevel, expected: impl Fn(u32) -> u32) {
    let text = format!(
        "function %test(i64) {{
             fn0 = %workitem_id_x() -> i32
         block0(v0: i64):
             v1 = call fn0()
             {body}
         block1(v2: i32):
             v3 = uextend.i64 v1
             v4 = iconst.i64 2
             v5 = ishl v3, v4
             v6 = iadd v0, v5
             store v2, v6
             return
         }}"
    );
    let mut compiler = Compiler::new(gpu.parse().unwrap(), Options::new().with_opt_level(level));
    let object = compiler.compile(&Module::parse(&text).unwrap()).unwrap();

    assert_eq!(object.kernels()[0].scratch_bytes, 0);

    let mut device = Device::new(gpu.parse().unwrap());
    let module = device.load(object.bytes()).unwrap();
    let mut results = [[0; 4]; LANES as usize];
    let buffer = device.upload(results.as_flattened()).unwrap();
    let arguments = [&buffer.to_le_bytes()[..]];
    device.launch(&module, "test", &Launch::new([1; 3], [LANES, 1, 1], &arguments)).unwrap();
    device.read(buffer, results.as_flattened_mut()).unwrap();
    assert_eq!(results.map(u32::from_le_bytes), std::array::from_fn(|lane| expected(lane as u32)));
}

#[test]
fn a_thousand_nested_divergent_branches() {
    const DEPTH: u32 = 1000;
    // Level n is entered if n < 20 * lane, and adds n on the way out.
    let mut body = "v7 = iconst.i32 20\nv8 = imul v1, v7\njump block10\n".to_owned();
    for level in 0..DEPTH {
        let (test, join, at) = (10 + 2 * level, 11 + 2 * level, 10 + 10 * level);
        let outer = if level == 0 { 1 } else { join - 2 };
        let [number, enters, inner, sum] = [0, 1, 2, 3].map(|index| at + index);
        let deeper = test + 2;
        write!(
            body,
            "block{test}:
                 v{number} = iconst.i32 {level}
                 v{enters} = icmp ult v{number}, v8
                 brif v{enters}, block{deeper}, block{outer}(v1)
             block{join}(v{inner}: i32):
                 v{sum} = iadd v{inner}, v{number}
                 jump block{outer}(v{sum})\n"
        )
        .unwrap();
    }
    write!(body, "block{}:\njump block{}(v1)", 10 + 2 * DEPTH, 9 + 2 * DEPTH).unwrap();
    let expected = |lane: u32| lane + (0..DEPTH.min(20 * lane)).sum::<u32>();
    assert_computes(&body, "gfx942", OptLevel::Speed, expected);
}

/// More exits than there are SGPRs for masks. Lanes take different ones each time round.
#[test]
fn a_loop_with_two_hundred_divergent_exits_in_another_loop() {
    const EXITS: u32 = 200;
    const MODULUS: u32 = 3 * EXITS;
    let mut body = format!(
        "v7 = iconst.i32 {MODULUS}
         v8 = iconst.i32 {EXITS}
         v9 = iconst.i32 1
         v10 = iconst.i32 5
         jump block2(v1, v10)
         block2(v11: i32, v12: i32):
             v13 = urem v11, v7
             jump block3(v13)
         block4(v15: i32):
             v16 = isub v12, v9
             brif v16, block2(v15, v16), block1(v15)
         block3(v14: i32):\n"
    );
    for exit in 0..EXITS {
        let [number, leaves, factor, product] = [0, 1, 2, 3].map(|index| 100 + 10 * exit + index);
        let (stay, leave) = (10 + 2 * exit, 11 + 2 * exit);
        write!(
            body,
            "v{number} = iconst.i32 {exit}
             v{leaves} = icmp ne v14, v{number}
             brif v{leaves}, block{stay}, block{leave}
             block{leave}:
                 v{factor} = iconst.i32 {}
                 v{product} = imul v11, v{factor}
                 jump block4(v{product})
             block{stay}:\n",
            2 * exit + 3
        )
        .unwrap();
    }
    body += "v17 = isub v14, v8\njump block3(v17)";
    let expected =
        |lane| (0..5).fold(lane, |bits: u32, _| bits.wrapping_mul(2 * (bits % EXITS) + 3));
    for gpu in ["gfx1100", "gfx942"] {
        assert_computes(&body, gpu, OptLevel::None, expected);
    }
}

/// The code is also far longer than a branch can reach, and some lanes branch over it.
#[test]
fn a_chain_of_a_hundred_thousand_operations() {
    const STEPS: u32 = 50_000;
    let mut body = "v7 = iconst.i32 32\nv8 = icmp ult v1, v7\nv9 = iconst.i32 7\n".to_owned();
    body += "brif v8, block1(v1), block2\nblock2:\nv10 = bnot v1\n";
    for at in (0..STEPS).map(|step| 10 + 2 * step) {
        writeln!(body, "v{} = rotl v{at}, v9\nv{} = iadd v{}, v1", at + 1, at + 2, at + 1).unwrap();
    }
    write!(body, "jump block1(v{})", 10 + 2 * STEPS).unwrap();
    let chain =
        |lane: u32| (0..STEPS).fold(!lane, |bits, _| bits.rotate_left(7).wrapping_add(lane));
    assert_computes(
        &body,
        "gfx1100",
        OptLevel::Speed,
        |lane| if lane < 32 { lane } else { chain(lane) },
    );
}

/// Were the sum computed anew for each store, the code would grow with the square of their number.
#[test]
fn guarded_stores_share_a_running_sum() {
    let code_bytes = |stores: u32| {
        let mut text = "function %test(i64) {
            fn0 = %workitem_id_x() -> i32
            block0(v0: i64):
                v1 = call fn0()
                v10 = bnot v1\n"
            .to_owned();
        for store in 1..=stores {
            let (old, [term, product, sum]) = (10 * store, [1, 2, 10].map(|at| 10 * store + at));
            let (guarded, after) = (2 * store, 2 * store + 1);
            write!(
                text,
                "v{term} = load.i32 v0+{offset}
                 v{product} = imul v{old}, v{term}
                 v{sum} = iadd v{product}, v1
                 brif v{term}, block{guarded}, block{after}
                 block{guarded}:
                     store v{sum}, v0
                     jump block{after}
                 block{after}:\n",
                offset = 4 * store
            )
            .unwrap();
        }
        let module = Module::parse(&(text + "return\n}")).unwrap();
        let object = Compiler::new("gfx1100".parse().unwrap(), Options::new()).compile(&module);
        object.unwrap().kernels()[0].code_bytes
    };
    assert!(code_bytes(200) <= 11 * code_bytes(20));
}

#[test]
fn a_compiler_works_after_an_error() {
    let compiler = || Compiler::new("gfx1100".parse().unwrap(), Options::new());
    let kernel = |size: u32| {
        let text = format!(
            ";! lds %tile size={size}
             function %test(i32) {{
                 gv0 = symbol %tile
             block0(v0: i32):
                 v1 = symbol_value.i32 gv0
                 store v0, v1
                 return
             }}"
        );
        Module::parse(&text).unwrap()
    };
    let mut used = compiler();
    let error = used.compile(&kernel(65_540)).unwrap_err();
    assert!(error.message().contains("65540 bytes of LDS"), "{error}");
    assert_eq!(used.compile(&kernel(64)).unwrap(), compiler().compile(&kernel(64)).unwrap());
}
