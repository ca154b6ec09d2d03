//! Writes the metadata note. Keys are in the sorted order that LLVM uses.

use amdgpu_isa::Gpu;
use rmp::encode::{self, ByteBuf};

use super::KernelSpec;
use crate::read::{NOTE_METADATA, NOTE_OWNER};
use crate::{Argument, ArgumentKind, Hidden};

/// The metadata version that goes with code object version 5.
const METADATA_VERSION: [u32; 2] = [1, 2];

/// Appends the note, header included, to `bytes`, whose length is a multiple of 4.
pub(super) fn append(bytes: &mut Vec<u8>, gpu: Gpu, kernels: &[KernelSpec], formats: &[&str]) {
    let size_field = bytes.len() + 4;
    for word in [NOTE_OWNER.len() as u32 + 1, 0, NOTE_METADATA] {
        bytes.extend_from_slice(&word.to_le_bytes());
    }
    bytes.extend_from_slice(NOTE_OWNER);
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);

    let start = bytes.len();
    let mut packer = Packer(ByteBuf::from_vec(std::mem::take(bytes)));
    packer.map(3 + count([!formats.is_empty()]));
    packer.text("amdhsa.kernels").array(kernels.len());
    for kernel in kernels {
        packer.kernel(gpu, kernel);
    }
    if !formats.is_empty() {
        packer.text("amdhsa.printf").array(formats.len());
        for format in formats {
            packer.text(format);
        }
    }
    packer.text("amdhsa.target").text(&gpu.target_id());
    packer.text("amdhsa.version").numbers(&METADATA_VERSION);
    *bytes = packer.0.into_vec();

    let size = (bytes.len() - start) as u32;
    bytes[size_field..][..4].copy_from_slice(&size.to_le_bytes());
    bytes.resize(bytes.len().next_multiple_of(4), 0);
}

/// Writing to a `ByteBuf` can't fail.
struct Packer(ByteBuf);

impl Packer {
    fn kernel(&mut self, gpu: Gpu, kernel: &KernelSpec) {
        let has_agprs = gpu.features().agprs;
        let has_wgp_mode = gpu.features().wgp_mode;
        let optional = [has_agprs, has_wgp_mode, kernel.required_workgroup_size.is_some()];
        self.map(14 + count(optional));
        if has_agprs {
            self.text(".agpr_count").number(kernel.agprs);
        }
        self.text(".args").array(kernel.arguments.len() + kernel.hidden.len());
        for argument in kernel.arguments {
            self.argument(argument);
        }
        let hidden_offset = Hidden::block_offset(kernel.explicit_bytes());
        for &hidden in kernel.hidden {
            self.argument(&Argument {
                offset: hidden_offset + hidden.offset(),
                size: hidden.size(),
                kind: ArgumentKind::Hidden(hidden),
                ..Argument::default()
            });
        }
        self.text(".group_segment_fixed_size").number(kernel.lds_bytes);
        self.text(".kernarg_segment_align").number(kernel.kernarg_segment_align());
        self.text(".kernarg_segment_size").number(kernel.kernarg_bytes());
        self.text(".max_flat_workgroup_size").number(kernel.max_workgroup_size);
        self.text(".name").text(kernel.name);
        self.text(".private_segment_fixed_size").number(kernel.scratch_bytes);
        if let Some(size) = kernel.required_workgroup_size {
            self.text(".reqd_workgroup_size").numbers(&size);
        }
        self.text(".sgpr_count").number(kernel.total_sgprs(gpu));
        self.text(".sgpr_spill_count").number(kernel.spilled_sgprs);
        self.text(".symbol").text(&[kernel.name, ".kd"].concat());
        self.text(".uses_dynamic_stack");
        let Ok(()) = encode::write_bool(&mut self.0, kernel.has_dynamic_stack);
        self.text(".vgpr_count").number(kernel.total_vgprs(gpu));
        self.text(".vgpr_spill_count").number(kernel.spilled_vgprs);
        self.text(".wavefront_size").number(gpu.wave_size());
        if has_wgp_mode {
            self.text(".workgroup_processor_mode").number(1);
        }
    }

    fn argument(&mut self, argument: &Argument) {
        let Argument { name, offset, size, kind, address_space, access, pointee_align } = argument;
        let optional =
            [access.is_some(), address_space.is_some(), name.is_some(), pointee_align.is_some()];
        self.map(3 + count(optional));
        if let Some(access) = access {
            self.text(".actual_access").text(access.name());
        }
        if let Some(address_space) = address_space {
            self.text(".address_space").text(address_space.name());
        }
        if let Some(name) = name {
            self.text(".name").text(name);
        }
        self.text(".offset").number(*offset);
        if let Some(align) = pointee_align {
            self.text(".pointee_align").number(*align);
        }
        self.text(".size").number(*size);
        self.text(".value_kind").text(kind.name());
    }

    fn map(&mut self, entries: usize) {
        let Ok(_) = encode::write_map_len(&mut self.0, entries as u32);
    }

    fn array(&mut self, items: usize) {
        let Ok(_) = encode::write_array_len(&mut self.0, items as u32);
    }

    fn text(&mut self, text: &str) -> &mut Self {
        let Ok(()) = encode::write_str(&mut self.0, text);
        self
    }

    fn number(&mut self, number: u32) {
        let Ok(_) = encode::write_uint(&mut self.0, number.into());
    }

    fn numbers(&mut self, numbers: &[u32]) {
        self.array(numbers.len());
        numbers.iter().for_each(|&number| self.number(number));
    }
}

fn count<const N: usize>(present: [bool; N]) -> usize {
    present.into_iter().map(usize::from).sum()
}
