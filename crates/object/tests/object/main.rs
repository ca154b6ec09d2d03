//! The writer and the reader, against each other and against LLVM.

mod against_llvm;
mod round_trip;

use amdgpu_isa::Gpu;
use cranelift_amdgpu_object::{
    AddressSpace, Argument, ArgumentKind, CodeFixup, DataPointer, Hidden, InputSgpr, KernelSpec,
    VariableSpec,
};

fn gpu(name: &str) -> Gpu {
    name.parse().unwrap()
}

/// A pointer called `out` and a 16-bit value called `n`.
fn arguments() -> [Argument; 2] {
    let pointer = Argument {
        name: Some("out".into()),
        size: 8,
        kind: ArgumentKind::GlobalBuffer,
        address_space: Some(AddressSpace::Global),
        ..Argument::default()
    };
    [pointer, Argument { name: Some("n".into()), offset: 8, size: 2, ..Argument::default() }]
}

/// A code object with some of everything.
fn sample(gpu: Gpu) -> Vec<u8> {
    let fixup = CodeFixup { offset: 8, anchor: 4, variable: 0, addend: 2, high: false };
    let first = KernelSpec {
        name: "première",
        code: &[0x11; 300],
        fixups: &[fixup, CodeFixup { offset: 16, high: true, ..fixup }],
        inputs: [InputSgpr::KernargPointer, InputSgpr::WorkgroupIdX].into_iter().collect(),
        arguments: &arguments(),
        hidden: &[Hidden::BlockCountY, Hidden::GroupSizeX, Hidden::GridDims],
        max_workgroup_size: 256,
        ..KernelSpec::default()
    };
    let second = KernelSpec {
        name: "123",
        code: &[0x22; 8],
        max_workgroup_size: 64,
        required_workgroup_size: Some([8, 8, 1]),
        ..KernelSpec::default()
    };
    let global = VariableSpec { align: 8, writable: true, ..VariableSpec::default() };
    let variables = [
        VariableSpec { name: "table", size: 5, contents: &[1, 2, 3], writable: false, ..global },
        VariableSpec { name: "zeros", size: 1 << 20, align: 128, ..global },
        VariableSpec {
            name: "link",
            size: 16,
            contents: &[9],
            pointers: &[DataPointer { offset: 8, variable: 1, addend: 4 }],
            ..global
        },
        VariableSpec { name: "blank", size: 1 << 16, writable: false, ..global },
        VariableSpec {
            name: "sparse",
            size: 1 << 16,
            align: 256,
            contents: &[7, 0, 8, 0],
            pointers: &[DataPointer { offset: 4096, variable: 3, addend: 0 }],
            ..global
        },
    ];
    cranelift_amdgpu_object::write(gpu, &[first, second], &variables, &[]).unwrap()
}
