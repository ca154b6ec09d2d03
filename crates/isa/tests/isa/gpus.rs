//! Names, ELF flags and budgets.

use cranelift_amdgpu_isa::*;

fn gpu(name: &str) -> Gpu {
    name.parse().unwrap()
}

#[test]
fn names_and_flags_lead_back_to_the_same_gpu() {
    for gpu in Gpu::all().chain([gpu("gfx90a:xnack-:sramecc+"), gpu("gfx950:xnack+")]) {
        assert_eq!(gpu.target_id().parse(), Ok(gpu));
        assert_eq!(Gpu::from_elf_flags(gpu.elf_flags()), Ok(gpu));
    }
    assert_eq!(gpu("gfx90a:xnack-:sramecc+").to_string(), "gfx90a:sramecc+:xnack-");
    assert_eq!(gpu("gfx90a:sramecc+:xnack-").elf_flags(), 0xe3f);
}

#[test]
fn a_bad_name_says_what_would_be_right() {
    for (name, hint) in [
        ("gfx900", "gfx90a, gfx942"),
        ("", "gfx1201"),
        ("gfx1100:xnack+", "only CDNA"),
        ("gfx1100:wavefrontsize64+", "32 lanes"),
        ("gfx942:xnack", "xnack+ and xnack-"),
        ("gfx942:xnack+:xnack-", "already set"),
    ] {
        let error = name.parse::<Gpu>().unwrap_err().to_string();
        assert!(error.contains(hint), "{name}: {error}");
    }
    assert_eq!(Gpu::from_elf_flags(0x12c), Err(GpuError::UnknownFlags(0x12c)));
}

#[test]
fn the_largest_workgroup_limits_the_vgprs() {
    let budgets =
        ["gfx942", "gfx1030", "gfx1100", "gfx1102"].map(|name| gpu(name).vgpr_budget(1024));
    assert_eq!(budgets, [128, 128, 192, 128]);
    assert!(Gpu::all().all(|gpu| gpu.vgpr_budget(256) == 256));
}
