use crate::{Folder, SCALE};

#[test]
fn every_form_of_output_describes_the_same_code() {
    let folder = Folder::new();
    folder.expect(0, "compile scale.clif --target gfx942");
    let listing = folder.expect(0, "compile scale.clif --target gfx942 --emit asm");
    assert!(listing.contains("v_mul_f32") && listing.contains(".amdhsa_kernel scale"));
    assert_eq!(folder.expect(0, "disasm scale.hsaco"), listing);
    assert_eq!(folder.expect(0, "check scale.hsaco"), "kernels: 1, findings: 0\n");

    folder.expect(0, "compile scale.clif --target gfx942 --emit clif -o again.clif");
    folder.expect(0, "compile again.clif --target gfx942 -O0 -O2 --repeat 3");
    assert_eq!(folder.read("again.hsaco"), folder.read("scale.hsaco"));

    let stats = folder.expect(0, "compile scale.clif --target gfx942 --emit stats");
    let row: Vec<_> = stats.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!([row[0], row[3], row[4], row[6]], ["scale", "0", "0", "8"]);
    assert!(listing.contains(&format!(".size scale, {}\n", row[5])));
}

#[test]
fn check_finds_a_wait_that_was_removed() {
    let folder = Folder::new();
    folder.expect(0, "compile scale.clif --target gfx942");
    let mut object = folder.read("scale.hsaco");
    let waits = object.as_chunks_mut().0.iter_mut().filter(|word| word[2..] == [0x8c, 0xbf]);
    waits.for_each(|word| *word = 0xbf80_0000_u32.to_le_bytes());
    folder.write("broken.hsaco", object);
    folder.expect_text(1, "check broken.hsaco", "scale+");
}

#[test]
fn an_error_shows_its_line_and_leaves_the_output_alone() {
    let folder = Folder::new();
    folder.write("bad.clif", SCALE.replace("fmul", "fmull"));
    folder.write("out", "precious");
    let report = folder.expect(1, "compile bad.clif --target gfx1100 -o out");
    assert!(report.starts_with("error: bad.clif:13:5: "), "{report}");
    assert!(report.contains("v8 = fmull v7, v1"));
    assert_eq!(folder.read("out"), b"precious");

    folder.write("bad.ll", "define amdgpu_kernel void @k() {\n  frobnicate\n}");
    folder.expect_text(1, "compile bad.ll --target gfx1100", "bad.ll:2:3: ");
}

#[test]
fn bad_usage_is_2_and_bad_input_is_1() {
    let folder = Folder::new();
    folder.expect_text(2, "compile scale.clif", "--target");
    folder.expect_text(2, "compile scale.clif --target gfx1", "gfx1100");
    folder.expect_text(2, "compile scale.clif --target gfx942 -O1", "0, 2");
    folder.expect_text(1, "compile absent.clif --target gfx942", "cannot read absent.clif");
    folder.expect_text(1, "disasm scale.clif", "not a valid ELF file");
    folder.expect_text(0, "targets", "Radeon RX 7900");
}

#[test]
fn a_reader_that_has_left_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::new().command("targets").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_chosen_kernel_compiles_beside_one_that_cannot() {
    let folder = Folder::new();
    folder.write(
        "two.ll",
        "define amdgpu_kernel void @bad() {\n  indirectbr ptr null, []\n}\n\
         define amdgpu_kernel void @good() {\n  ret void\n}",
    );
    folder.expect_text(1, "compile two.ll --target gfx942", "two.ll:2:3: in `bad`");
    folder.expect_text(0, "compile two.ll --target gfx942 --kernel good --emit stats", "good");
    folder.expect_text(1, "compile scale.clif --target gfx942 --kernel good", "are: scale");
    folder.expect(0, "run two.ll --kernel good --grid 1 --block 1");
}

#[test]
fn threads_change_neither_the_bytes_nor_the_error() {
    let folder = Folder::new();
    let kernel = |index: usize| {
        format!(
            r#"@format{index} = constant [4 x i8] c"{index}%d\00"
            define i32 @helper{index}(i32 %x) noinline {{
              %sum = call i32 (ptr, ...) @printf(ptr @format{index}, i32 %x)
              ret i32 %sum
            }}
            define amdgpu_kernel void @k{index}(ptr addrspace(1) %out, i32 %x) {{
              %own = call i32 @helper{index}(i32 %x)
              %shared = call i32 @helper0(i32 %own)
              store i32 %shared, ptr addrspace(1) %out ; {index}
              ret void
            }}
            "#
        )
    };
    let text = (0..9).map(kernel).collect::<String>() + "declare i32 @printf(ptr, ...)";
    folder.write("k.ll", &text);
    let compile = |threads: u32| format!("compile k.ll --target gfx1100 --threads {threads}");
    let objects = [1, 2, 5, 64].map(|threads| {
        folder.expect(0, &compile(threads));
        folder.read("k.hsaco")
    });
    assert!(objects.iter().all(|object| *object == objects[0]));

    let refused = "
        %r = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float 1.0, float 1.0, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
        store <4 x float> %r, ptr addrspace(1) %out";
    folder.write("k.ll", text.replace("; 3", refused).replace("; 4", refused));
    for threads in [1, 5] {
        folder.expect_text(1, &compile(threads), "k3");
    }
}
