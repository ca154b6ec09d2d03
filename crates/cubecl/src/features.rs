//! Tells CubeCL what a device has, from which its libraries choose their kernels.

use cranelift_amdgpu::{Element, Target};
use cranelift_amdgpu_runtime::Properties;
use cubecl_common::profile::TimingMethod;
use cubecl_core::ir::features::{AtomicUsage, MmaConfig, Plane, TypeUsage};
use cubecl_core::ir::interfaces::TypedExt;
use cubecl_core::ir::types::{MatrixIdent, MatrixLayout};
use cubecl_core::ir::{
    AddressType, ContiguousElements, DeviceIdentity, DeviceProperties, ElemType, FloatKind,
    HardwareProperties, IntKind, MemoryDeviceProperties, MmaProperties, PciVendor, PhysicalDevice,
    TargetProperties, Type, UIntKind,
};

/// What the runtime gives each buffer.
pub(crate) const ALIGNMENT: usize = 256;
/// The widest access.
const LOAD_BYTES: usize = 16;
/// A CLIF vector has at most 256 bytes.
const MAX_LANES: usize = 32;
const MAX_BINDINGS: u32 = 1024;

pub(crate) fn device_properties(device: &Properties, target: Target) -> DeviceProperties {
    let products = || target.matrix_products();
    let [x, y, z] = device.max_grid;
    let units = device.max_workgroup_size;
    let hardware = HardwareProperties {
        load_width: 8 * LOAD_BYTES as u32,
        vector_register_count: None,
        plane_size_min: device.wave_size,
        plane_size_max: device.wave_size,
        max_bindings: MAX_BINDINGS,
        max_shared_memory_size: device.lds_bytes as usize,
        // So that no cube takes a dimension past 2³² units.
        max_cube_count: [x, y, z].map(|count| count.min(u32::MAX / units)).into(),
        max_units_per_cube: units,
        max_cube_dim: (units, units, units),
        num_streaming_multiprocessors: Some(
            device.compute_units.div_ceil(device.compute_units_per_workgroup),
        ),
        num_cpu_cores: None,
        last_level_cache_size: None,
        num_tensor_cores: None,
        min_tensor_cores_dim: products().map(|product| product.shape()[0]).min(),
        max_vector_size: MAX_LANES,
        cube_mma_reserved_shared_memory: 0,
    };
    let memory = MemoryDeviceProperties::new(device.memory_bytes / 4, ALIGNMENT as u64)
        .with_max_memory(device.memory_bytes);
    let mut properties = DeviceProperties::new(
        Default::default(),
        memory,
        hardware,
        TimingMethod::Device,
        identity(device),
    );
    add_types(&mut properties);

    let features = &mut properties.features;
    (features.memory_reinterpret, features.alignment, features.device_memory_scope) =
        (true, true, true);
    features.plane = Plane::Ops | Plane::Sync | Plane::NonUniformControlFlow;
    for product in products() {
        let (factor, sum) = (product.a().element(), product.c().element());
        let (Some(a_type), Some(cd_type)) = (elem_type(factor), elem_type(sum)) else { continue };
        let [m, n, k] = product.shape();
        let config = MmaConfig { a_type, b_type: a_type, cd_type, m, n, k };
        features.matmul.cmma.insert(config);
        features.matmul.mma.insert(config);
    }
    properties
}

/// An emulator's timings must not be taken for those of its GPU.
fn identity(device: &Properties) -> DeviceIdentity {
    let physical = device.pci_address.as_ref().map(|address| {
        let mut physical = PhysicalDevice::default();
        (physical.pci_address, physical.vendor) = (address.parse().ok(), Some(PciVendor::Amd));
        physical
    });
    let kind = if device.is_emulated { "clif-emulated" } else { "clif" };
    DeviceIdentity {
        name: device.name.clone(),
        fingerprint: format!("{kind}_{}", device.target),
        physical,
    }
}

fn add_types(properties: &mut DeviceProperties) {
    use FloatKind::{BF16, E4M3, E5M2, F16, F32, F64, Flex32};
    properties.register_address_type(AddressType::U32);
    properties.register_address_type(AddressType::U64);
    let narrow: [ElemType; 4] =
        [IntKind::I8.into(), IntKind::I16.into(), UIntKind::U8.into(), UIntKind::U16.into()];
    let wide: [ElemType; 4] =
        [IntKind::I32.into(), IntKind::I64.into(), UIntKind::U32.into(), UIntKind::U64.into()];
    let floats = [F16, BF16, F32, Flex32, F64].map(ElemType::Float);
    for ty in [&narrow[..], &wide, &floats, &[ElemType::Index, ElemType::Bool]].concat() {
        properties.register_type_usage(ty, TypeUsage::all());
    }
    for ty in [E4M3, E5M2] {
        properties
            .register_type_usage(ElemType::Float(ty), TypeUsage::Conversion | TypeUsage::Buffer);
    }
    for ty in wide {
        properties.register_atomic_type_usage(Type::atomic(ty), AtomicUsage::all());
    }
    for ty in [F16, BF16, F32, F64].map(ElemType::Float) {
        let usage =
            AtomicUsage::LoadStore | AtomicUsage::Exchange | AtomicUsage::Add | AtomicUsage::MinMax;
        properties.register_atomic_type_usage(Type::atomic(ty), usage);
    }
}

pub(crate) fn elem_type(element: Element) -> Option<ElemType> {
    Some(match element {
        Element::I8 => IntKind::I8.into(),
        Element::I32 => IntKind::I32.into(),
        Element::E4m3 => FloatKind::E4M3.into(),
        Element::E5m2 => FloatKind::E5M2.into(),
        Element::F16 => FloatKind::F16.into(),
        Element::Bf16 => FloatKind::BF16.into(),
        Element::F32 => FloatKind::F32.into(),
        Element::F64 => FloatKind::F64.into(),
        _ => return None,
    })
}

/// For kernels that fill a product's registers themselves.
pub(crate) fn target_properties(target: Target) -> TargetProperties {
    let lanes = target.wave_size();
    let copies = target.matrix_products().next().map_or(1, |product| {
        let [m, _, k] = product.shape();
        (product.a().count() * lanes / (m * k)) as usize
    });
    let contiguous_elements = ContiguousElements::new(move |context, ident, matrix| {
        let matrix = matrix.deref(context);
        let count = matrix.shape.num_elems(ident) * copies / lanes as usize;
        match ident {
            MatrixIdent::Accumulator => 1,
            _ => count.clamp(1, LOAD_BYTES / matrix.elem_ty.size(context)),
        }
    });
    let mma = MmaProperties {
        register_size_bits: 32,
        const_plane_size: lanes,
        register_layout_a: MatrixLayout::RowMajor,
        register_layout_b: MatrixLayout::ColMajor,
        register_layout_acc: MatrixLayout::ColMajor,
        register_duplication_a: copies,
        register_duplication_b: copies,
        register_duplication_acc: 1,
        contiguous_elements,
    };
    TargetProperties { mma }
}
