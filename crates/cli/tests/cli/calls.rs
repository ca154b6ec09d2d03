//! Calls, Cranelift's libcalls and `%printf`, from CLIF text.

use crate::Folder;

const GPUS: [&str; 3] = ["gfx942", "gfx1030", "gfx1201"];

#[test]
fn printf_comes_before_the_buffers() {
    let folder = Folder::new();
    let hex: String = "%d: %.1f\n\0".bytes().map(|byte| format!("{byte:02x}")).collect();
    folder.write(
        "p.clif",
        format!(
            ";! constant %format size=10
            ;! data %format hex {hex}
            function %k(i64) {{
                gv0 = symbol %format
                fn0 = %printf(i64, i8, f32) -> i32
                fn1 = %printf_stderr(i64, i8, f32)
            block0(v0: i64):
                v1 = symbol_value.i64 gv0
                v2 = iconst.i8 -3
                v3 = f32const 0x1.8
                call fn1(v1, v2, v3)
                v4 = call fn0(v1, v2, v3)
                store v4, v0
                return
            }}"
        ),
    );
    for gpu in GPUS {
        let arguments = format!("run p.clif --target {gpu} --grid 2 --block 1 --arg buf:i32:7");
        let output = folder.command(&arguments).output().unwrap();
        let [printed, errors] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!([&*printed, &errors], ["-3: 1.5\n-3: 1.5\narg 0: 0\n", "-3: 1.5\n-3: 1.5\n"]);
    }
}

#[test]
fn pointers_recursion_and_libcalls_run() {
    let folder = Folder::new();
    folder.write(
        "t.clif",
        "function %factorial(i64) -> i64 {
            sig0 = (i64) -> i64
            fn0 = %factorial(i64) -> i64
        block0(v0: i64):
            v1 = iconst.i64 1
            brif v0, block1, block2
        block1:
            v2 = isub v0, v1
            v3 = func_addr.i64 fn0
            v4 = call_indirect sig0, v3(v2)
            v5 = imul v0, v4
            return v5
        block2:
            return v1
        }
        ; run: %factorial(0) == 1
        ; run: %factorial(5) == 120
        ; run: %factorial(20) == 2432902008176640000

        function %bytes(i64) -> i64, i32 {
            ss0 = explicit_slot 32
            fn0 = %Memset(i64, i32, i64) -> i64
            fn1 = %Memcpy(i64, i64, i64) -> i64
            fn2 = %Memmove(i64, i64, i64) -> i64
            fn3 = %Memcmp(i64, i64, i64) -> i32
        block0(v0: i64):
            v1 = stack_addr.i64 ss0
            v2 = stack_addr.i64 ss0+16
            v3 = stack_addr.i64 ss0+17
            v4 = iconst.i32 0x109
            v5 = iconst.i64 32
            v6 = call fn0(v1, v4, v5)
            v7 = iconst.i64 0x0807060504030201
            store v7, v1
            v8 = call fn1(v2, v1, v0)
            v9 = call fn2(v3, v2, v0)
            v10 = call fn3(v1, v2, v0)
            v11 = load.i64 v2
            return v11, v10
        }
        ; run: %bytes(0) == [0x0909090909090909, 0]
        ; run: %bytes(3) == [0x0909090903020101, 1]
        ; run: %bytes(11) == [0x0706050403020101, 1]

        function %floor(f32) -> f32 {
            fn0 = %FloorF32(f32) -> f32
        block0(v0: f32):
            v1 = call fn0(v0)
            return v1
        }
        ; run: %floor(-0x1.8) == -0x2.0",
    );
    for gpu in GPUS {
        folder.expect_text(
            0,
            &format!("test t.clif --target {gpu}"),
            "7 passed, 0 failed, 0 skipped",
        );
    }
}
