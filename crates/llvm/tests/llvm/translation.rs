//! What the CLIF looks like, where that decides how good the code can be.

use amdgpu_object::CodeObject;
use cranelift_amdgpu::{ArgumentKind, Mode};

use crate::harness::{GPUS, compile, translate, try_compile};

fn clif(parameters: &str, body: &str) -> String {
    let text = format!("define amdgpu_kernel void @k({parameters}) {{\n{body}\nret void\n}}");
    let module = translate(&text).unwrap_or_else(|error| panic!("{}", error.report("test", &text)));
    module.kernels()[0].function().to_string()
}

/// The offset field of a store through `%q`, which `address` defines.
fn store_offset(space: u32, address: &str) -> i64 {
    let body = format!("%id = call i32 @llvm.amdgcn.workitem.id.x()\n{address}\nstore i8 0, P %q");
    let pointer = format!("ptr addrspace({space})");
    let text = format!(
        "define amdgpu_kernel void @k(ptr %table, i32 %n, ptr addrspace(3) %lds) {{
           %flat = addrspacecast ptr addrspace(3) %lds to ptr
           store volatile ptr %flat, ptr %table
           %p = load P, ptr %table
           {body}
           ret void
         }}"
    );
    let code = compile(&text.replace('P', &pointer), GPUS[0]);
    let object = CodeObject::parse(&code).unwrap();
    let listing = object.gpu.listing(object.code(&object.kernels[0]), "label");
    let store = listing.lines().find(|line| line.contains("_store_b8")).unwrap();
    store.split_once("offset:").map_or(0, |(_, offset)| offset.parse().unwrap())
}

#[test]
fn constants_leave_an_index_only_where_nothing_wraps() {
    let indexed = |space, sum: &str, extension: &str| {
        let index = format!("%sum = {sum}\n%index = {extension} i32 %sum to i64");
        store_offset(space, &format!("{index}\n%q = getelementptr inbounds i32, P %p, i64 %index"))
    };
    assert_eq!(indexed(1, "add nsw i32 %n, 3", "sext"), 12);
    assert_eq!(indexed(1, "add nsw i32 %n, -3", "zext nneg"), -12);
    assert_eq!(indexed(1, "add nuw i32 %n, 3", "zext"), 12);
    assert_eq!(indexed(1, "or disjoint i32 %n, 3", "zext"), 12);
    assert_eq!(indexed(1, "add i32 %id, 3", "sext"), 12);
    assert_eq!(indexed(3, "add i32 %n, 3", "sext"), 12);
    assert_eq!(indexed(1, "add i32 %n, 3", "sext"), 0);
    assert_eq!(indexed(1, "add nuw i32 %n, 3", "sext"), 0);
    assert_eq!(indexed(1, "add nsw i32 %n, 3", "zext"), 0);
    assert_eq!(indexed(1, "or i32 %n, 3", "zext"), 0);
    // Without its constant, a flat address may lie in another aperture.
    assert_eq!(indexed(0, "add nsw i32 %n, 3", "sext"), 0);
}

#[test]
fn only_contractible_operations_fuse() {
    let fuses = |product: &str, sum: &str| {
        let body = format!(
            "%m = fmul {product} float %x, %x\n%s = fsub {sum} float %x, %m\nstore float %s, ptr %p"
        );
        let clif = clif("ptr %p, float %x", &body);
        assert_ne!(clif.contains("fma"), clif.contains("fsub"), "{clif}");
        clif.contains("fma")
    };
    assert!(fuses("contract", "fast"));
    assert!(!fuses("contract", "nnan"));
    assert!(!fuses("", "contract"));
}

#[test]
fn division_is_approximate_only_when_allowed() {
    let divide = |flags: &str, metadata: &str| {
        clif(
            "ptr %p, float %x",
            &format!("%q = fdiv {flags} float 3.0, %x{metadata}\nstore float %q, ptr %p"),
        )
    };
    assert!(divide("", "").contains("fdiv"));
    assert!(divide("", ", !fpmath !{float 1.0}").contains("fdiv"));
    assert!(divide("", ", !fpmath !{float 2.5}").contains("frexp_mant"));
    assert!(!divide("afn", "").contains("fdiv"));
}

#[test]
fn vectors_move_in_wide_accesses_and_halves_stay_paired() {
    let body =
        "%a = load <16 x half>, ptr %p\n%b = fadd <16 x half> %a, %a\nstore <16 x half> %b, ptr %p";
    let clif = clif("ptr %p", body);
    assert_eq!(["load", "fadd", "store"].map(|opcode| clif.matches(opcode).count()), [2, 8, 2]);
}

#[test]
fn attributes_become_properties() {
    let text = r#"
        define amdgpu_kernel void @"a kernel\21"(ptr noalias readonly %in, ptr addrspace(3) %0, { i8, i64 } %pair) #0 {
          ret void
        }
        define amdgpu_kernel void @shaped() !reqd_work_group_size !0 { ret void }
        attributes #0 = { nounwind "a}b" memory(none) "c"="=;" "d" "amdgpu-flat-work-group-size"="1,128"
                          ; "denormal-fp-math"="preserve-sign" }
                          "e" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
        !0 = !{i32 8, i32 4, i32 2}"#;
    let module = translate(text).unwrap();
    let [kernel, shaped] = module.kernels() else { panic!("two kernels") };
    assert_eq!((kernel.name(), kernel.max_workgroup_size()), ("a kernel!", 128));
    assert!(
        kernel.has_mode(Mode::FlushF32Denormals) && !kernel.has_mode(Mode::FlushF16F64Denormals)
    );
    let input =
        cranelift_amdgpu::Argument::pointer().with_noalias().with_readonly().with_name("in");
    assert_eq!(kernel.argument(0), &input);
    assert_eq!(kernel.argument(1).kind(), ArgumentKind::LdsPointer);
    assert_eq!(kernel.argument(2).kind(), ArgumentKind::Bytes(16));
    assert_eq!(shaped.workgroup_size(), Some([8, 4, 2]));
    assert!(!shaped.has_mode(Mode::FlushF32Denormals));
}

#[test]
fn nans_are_ruled_out_only_if_every_instruction_does() {
    let has_mode = |flags: &str| {
        let text = format!(
            "define amdgpu_kernel void @k(float %x) {{
               %y = call fast float @llvm.maxnum(float %x, float 0.0)
               %z = fcmp {flags} olt float %y, %x
               ret void
             }}"
        );
        translate(&text).unwrap().kernels()[0].has_mode(Mode::NoNans)
    };
    assert!(has_mode("nnan") && !has_mode("ninf"));
}

#[test]
fn a_kernel_may_share_its_name_with_an_operation() {
    let text = "define amdgpu_kernel void @exp(ptr %p, float %x) {
                  %y = call float @llvm.exp(float %x)
                  store float %y, ptr %p
                  ret void
                }";
    assert_eq!(try_compile(text, GPUS[0]).err(), None);
}

#[test]
fn functions_that_no_kernel_calls_need_not_be_supported() {
    let text = "define i64 @place() { %t = call i64 @llvm.amdgcn.s.getpc() ret i64 %t }
                define amdgpu_kernel void @k() { ret void }";
    assert!(translate(text).unwrap().helpers().is_empty());
}

#[test]
fn no_attribute_makes_a_kernel_preoptimised() {
    let text = "define amdgpu_kernel void @k() local_unnamed_addr { ret void }";
    assert!(!translate(text).unwrap().kernels()[0].is_preoptimised());
}

#[test]
fn loop_metadata_decides_how_often_a_body_is_copied() {
    let copies = |bound: &str, properties: &str| {
        let text = format!(
            r#"define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {{
               entry:
                 br label %loop
               loop:
                 %i = phi i32 [ 0, %entry ], [ %next, %loop ]
                 store volatile i32 %i, ptr addrspace(1) %p
                 %next = add i32 %i, 1
                 %again = icmp slt i32 %next, {bound}
                 br i1 %again, label %loop, label %end, !llvm.loop !0
               end:
                 ret void
               }}
               !0 = distinct !{{!0, !1{properties}}}
               !1 = !{{!"llvm.loop.mustprogress"}}
               !2 = !{{!"llvm.loop.unroll.disable"}}
               !3 = !{{!"llvm.loop.unroll.count", i32 3}}
               !4 = !{{!"llvm.loop.unroll.full"}}"#
        );
        let code = compile(&text, GPUS[0]);
        let object = CodeObject::parse(&code).unwrap();
        object.gpu.listing(object.code(&object.kernels[0]), "label").matches("global_store").count()
    };
    assert_eq!([copies("6", ""), copies("%n", ""), copies("600", "")], [6, 1, 15]);
    assert_eq!([copies("6", ", !2"), copies("6", ", !3, !2")], [1, 1]);
    // Three in the long body, and one for what is left over.
    assert_eq!([copies("6", ", !3"), copies("%n", ", !3")], [3, 4]);
    assert_eq!([copies("600", ", !4"), copies("%n", ", !4")], [600, 9]);
}

#[test]
fn the_greatest_alignment_is_read() {
    let text = "define amdgpu_kernel void @k() {
        store volatile i32 1, ptr addrspace(1) null, align 4294967296
        ret void
    }";
    let module = cranelift_amdgpu_llvm::translate(text, &"gfx1100".parse().unwrap()).unwrap();
    assert!(module.to_string().contains("volatile_store"), "{module}");
}

/// A kernel that holds that many values at once.
fn with_waves(waves: &str, values: u32) -> String {
    let each =
        |text: &str| (0..values).map(|it| text.replace('N', &it.to_string())).collect::<String>();
    format!(
        r#"target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @k(ptr addrspace(1) %p) #0 {{
            {}{}ret void
        }}
        attributes #0 = {{ "amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="{waves}" }}"#,
        each("%vN = load volatile i32, ptr addrspace(1) %p\n"),
        each("store volatile i32 %vN, ptr addrspace(1) %p\n"),
    )
}

/// The waves that the descriptor's registers allow, and whether the kernel spills.
fn waves_and_spills(code: &[u8]) -> (u32, bool) {
    let object = CodeObject::parse(code).unwrap();
    let descriptor = &object.kernels[0].descriptor;
    (object.gpu.occupancy(descriptor.vgpr_granules() * 8, 0, 0, 256), descriptor.scratch_bytes > 0)
}

/// The occupancy, and whether there is scratch.
type Outcome = (u32, bool);

/// The attribute, how many values are live, and the results on gfx942 and gfx1100.
const WAVES: [(&str, u32, [Outcome; 2]); 7] = [
    ("4", 200, [(4, true), (7, false)]),
    ("8,8", 200, [(8, true), (8, true)]),
    ("1,3", 2, [(3, false), (16, false)]),
    ("1,1", 2, [(1, false), (16, false)]),
    ("6, 6", 2, [(6, false), (6, false)]),
    ("0, 0", 200, [(2, false), (7, false)]),
    ("12", 200, [(2, false), (12, true)]),
];

fn assert_waves(compile: fn(&str, &str) -> Vec<u8>) {
    for (waves, values, expected) in WAVES {
        let found = ["gfx942", "gfx1100"]
            .map(|gpu| waves_and_spills(&compile(&with_waves(waves, values), gpu)));
        assert_eq!(found, expected, "{waves}");
    }
}

#[test]
fn waves_per_eu_bounds_the_occupancy() {
    assert_waves(compile);
    let module = translate(&with_waves("2,4", 1)).unwrap();
    let reread = cranelift_amdgpu::Module::parse(&module.to_string()).unwrap();
    let kernel = &reread.kernels()[0];
    assert_eq!((kernel.min_occupancy(), kernel.max_occupancy()), (Some(2), Some(4)));
    assert!(translate(&with_waves("many", 1)).unwrap_err().to_string().contains("needs a minimum"));
}

#[test]
#[ignore = "needs LLVM"]
fn waves_per_eu_means_the_same_to_llvm() {
    assert_waves(crate::harness::compile_with_llvm);
}
