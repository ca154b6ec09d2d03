//! LLVM as the judge of the examples' machine code.

use std::path::Path;
use std::process::Command;

use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;

use crate::{LEVELS, compile, examples_for};

fn run(folder: &Path, program: &str, arguments: &str) -> String {
    let output =
        Command::new(program).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(
        output.status.success() && stderr.is_empty(),
        "{program} {arguments}\n{stdout}{stderr}"
    );
    stdout
}

/// Writes every example for `gpu` into `folder`, and returns the files' names.
fn write_examples(folder: &Path, gpu: Gpu) -> Vec<String> {
    let builds = examples_for(gpu).flat_map(|example| LEVELS.map(|level| (example, level)));
    let write = |(example, level)| {
        let name = format!("{example}-{gpu}-{level:?}.hsaco");
        std::fs::write(folder.join(&name), compile(example, gpu, level)).unwrap();
        name
    };
    builds.map(write).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn no_wait_or_hazard_fix_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let mircheck = concat!(env!("CARGO_MANIFEST_DIR"), "/../tools/mircheck/mircheck.py");
    for gpu in Gpu::representatives() {
        let files = write_examples(folder.path(), gpu);
        let report = run(folder.path(), mircheck, &format!("{gpu} {}", files.join(" ")));
        assert_eq!(report.matches(" 0 findings").count(), files.len(), "{report}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_decodes_the_code_and_assembles_the_listing_to_it() {
    let folder = tempfile::tempdir().unwrap();
    let read =
        |name: &str| CodeObject::parse(&std::fs::read(folder.path().join(name)).unwrap()).unwrap();
    for gpu in Gpu::representatives() {
        let files = write_examples(folder.path(), gpu);
        let decoded = run(folder.path(), "llvm-objdump-22", &format!("-d {}", files.join(" ")));
        assert!(decoded.contains("s_endpgm") && !decoded.contains(".long"), "{decoded}");
        for file in &files {
            let ours = read(file);
            std::fs::write(folder.path().join("listing.s"), ours.listing().to_string()).unwrap();
            let target = format!("-triple=amdgcn-amd-amdhsa -mcpu={gpu}");
            run(
                folder.path(),
                "llvm-mc-22",
                &format!("{target} -filetype=obj listing.s -o listing.o"),
            );
            run(folder.path(), "ld.lld-22", "-shared listing.o -o theirs");
            let theirs = read("theirs");
            let (our_kernel, their_kernel) = (&ours.kernels[0], &theirs.kernels[0]);
            assert_eq!(our_kernel.metadata, their_kernel.metadata, "{file}");
            assert!(ours.code(our_kernel) == theirs.code(their_kernel), "{file}: the code differs");
            let entry_offset = our_kernel.descriptor.entry_offset;
            let descriptor = amdgpu_object::Descriptor { entry_offset, ..their_kernel.descriptor };
            assert_eq!(our_kernel.descriptor, descriptor, "{file}");
        }
    }
}
