use cranelift_amdgpu_object::{
    CodeObject, InputSgpr, KernelSpec, LaunchShape, SgprLayout, VariableSpec, write,
};

use crate::{gpu, sample};

#[test]
fn kernels_and_variables_read_back() {
    let object = CodeObject::parse(&sample(gpu("gfx90a:xnack-"))).unwrap();
    assert_eq!((object.version, object.e_flags), (5, 0x63f));
    assert_eq!(object.target_id.as_deref(), Some("amdgcn-amd-amdhsa--gfx90a:xnack-"));
    let second = object.kernel("123").unwrap();
    assert_eq!((object.code(second), second.entry % 256), (&[0x22; 8][..], 0));
    assert_eq!(second.metadata.required_workgroup_size, Some([8, 8, 1]));

    let base: u64 = 0x7_0000_0000;
    let image = object.image(base);
    let [table, zeros, link] = ["table", "zeros", "link"].map(|name| object.symbol(name).unwrap());
    assert_eq!(image[table.address as usize..][..5], [1, 2, 3, 0, 0]);
    assert_eq!(image[link.address as usize + 8..][..8], (base + zeros.address + 4).to_le_bytes());
    assert_eq!(zeros.address % 128, 0);
    assert!(object.file().len() < 8192, "zeros take no room in the file");
    let writable = |address| object.segment_at(address, 1).unwrap().writable;
    assert_eq!([table.address, zeros.address, link.address].map(writable), [false, true, true]);

    let [blank, sparse] = ["blank", "sparse"].map(|name| object.symbol(name).unwrap());
    assert_eq!([blank.address, sparse.address].map(writable), [false, true]);
    assert_eq!(
        (&image[sparse.address as usize..][..5], sparse.address % 256),
        (&[7, 0, 8, 0, 0][..], 0)
    );
    assert_eq!(image[sparse.address as usize + 4096..][..8], (base + blank.address).to_le_bytes());

    let first = object.kernel("première").unwrap();
    let code = object.code(first);
    let distance = u64::from_le_bytes([&code[8..12], &code[16..20]].concat().try_into().unwrap());
    assert_eq!((first.entry + 4).wrapping_add(distance), table.address + 2);
}

#[test]
fn the_workgroup_id_lands_where_each_gpu_puts_it() {
    let inputs = [InputSgpr::KernargPointer, InputSgpr::WorkgroupIdX].into_iter().collect();
    let place = |name| SgprLayout::new(gpu(name), inputs).get(InputSgpr::WorkgroupIdX);
    assert_eq!(
        ["gfx942", "gfx1100", "gfx1151", "gfx1201"].map(place),
        [Some(2), Some(15), Some(2), None]
    );
}

#[test]
fn arguments_are_checked_and_packed() {
    let object = CodeObject::parse(&sample(gpu("gfx1100"))).unwrap();
    let kernel = &object.kernels[0].metadata;
    let shape = LaunchShape { grid: [3, 5, 1], block: [64, 1, 1], dynamic_lds_bytes: 0 };
    let packed = kernel.pack_arguments(&shape, &[&[1; 8], &[2; 2]]).unwrap();
    assert_eq!(packed[..10], [1, 1, 1, 1, 1, 1, 1, 1, 2, 2]);
    assert_eq!([packed[16 + 4], packed[16 + 12], packed[16 + 64]], [5, 64, 2]);

    let refusal =
        |shape, arguments| kernel.pack_arguments(&shape, arguments).unwrap_err().to_string();
    assert!(refusal(shape, &[&[0; 8]]).ends_with("it takes 2 arguments, not 1"));
    assert!(refusal(shape, &[&[0; 8], &[0; 4]]).ends_with("argument 1 (`n`) takes 2 bytes, not 4"));
    assert!(refusal(LaunchShape { block: [64, 5, 1], ..shape }, &[]).contains("not 320"));
    assert!(refusal(LaunchShape { grid: [1 << 26, 1, 1], ..shape }, &[]).contains("2^32"));
}

#[test]
fn bad_descriptions_are_refused() {
    let kernel = KernelSpec { name: "k", ..KernelSpec::default() };
    let refusal = |name, size| {
        let variable = VariableSpec { name, size, align: 1, ..VariableSpec::default() };
        write(gpu("gfx942"), &[kernel], &[variable], &[]).unwrap_err().to_string()
    };
    assert_eq!(refusal("k.kd", 1), "the symbol `k.kd` is defined twice");
    assert_eq!(refusal("a\0b", 1), r#""a\0b" cannot be the name of a symbol"#);
    assert_eq!(refusal("huge", u64::MAX), "code and variables take more than 2 GiB");
}

#[test]
fn damaged_files_are_refused_or_stay_consistent() {
    let original = sample(gpu("gfx1100"));
    for length in 0..original.len() {
        assert!(CodeObject::parse(&original[..length]).is_err());
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let mut bytes = original.clone();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..bytes.len() - 8);
            let value = [0, 0xff, random.u8(..)][random.usize(..3)];
            bytes[start..][..random.usize(1..=8)].fill(value);
        }
        let Ok(object) = CodeObject::parse(&bytes) else { continue };
        assert_eq!(object.image(u64::MAX).len() as u64, object.image_bytes());
        assert!(object.listing().to_string().starts_with("\t.amdgcn_target"));
        for kernel in &object.kernels {
            assert_eq!(object.code(kernel).len() as u64, kernel.code_bytes);
        }
    }
}
