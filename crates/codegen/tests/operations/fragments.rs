//! The products that every GPU describes in one way, against the host's.

use amdgpu_emu::{Device, Launch};
use cranelift_amdgpu::cranelift_codegen::ir::{self, AbiParam, InstBuilder, types};
use cranelift_amdgpu::cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_amdgpu::{
    Compiler, Element, GpuBuilder, Kernel, Major, MatrixProduct, Options, Target,
};

use crate::GPUS;
use crate::number::Scalar;

/// Odd, so that rows are not aligned.
const STRIDE: usize = 67;

/// For numbers from -2 to 2 if it is an 8-bit float.
fn bytes(element: Element, value: i32) -> Vec<u8> {
    let small = |one: u64, two: u64| {
        [0, one, two][value.unsigned_abs() as usize] | u64::from(value < 0) << 7
    };
    let bits = match element {
        Element::E4m3 => small(0x38, 0x40),
        Element::E5m2 => small(0x3c, 0x40),
        Element::F16 => Scalar("f16").encode(value.into()),
        Element::Bf16 => Scalar("f32").encode(value.into()) >> 16,
        Element::F32 => Scalar("f32").encode(value.into()),
        Element::F64 => Scalar("f64").encode(value.into()),
        _ => value as u64,
    };
    bits.to_le_bytes()[..element.ty().bytes() as usize].to_vec()
}

fn in_memory(element: Element, major: Major, matrix: &[Vec<i32>]) -> Vec<u8> {
    let at = |index: usize| {
        let (slow, fast) = (index / STRIDE, index % STRIDE);
        let (row, column) = if major == Major::Row { (slow, fast) } else { (fast, slow) };
        matrix.get(row).and_then(|row| row.get(column)).copied().unwrap_or(0)
    };
    (0..STRIDE * STRIDE).flat_map(|index| bytes(element, at(index))).collect()
}

fn kernel(target: Target, product: MatrixProduct, major: Major) -> Kernel {
    let (mut function, mut context) = (ir::Function::new(), FunctionBuilderContext::new());
    function.signature.params.extend([AbiParam::new(types::I64); 3]);
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let (addresses, fragments) =
        (builder.block_params(entry).to_vec(), [product.a(), product.b(), product.c()]);
    let stride = builder.ins().iconst(types::I32, STRIDE as i64);
    let operands =
        [0, 1, 2].map(|it| builder.load_fragment(fragments[it], major, addresses[it], stride));
    let result = builder.multiply_matrices(product, operands);
    builder.store_fragment(product.c(), major, addresses[2], stride, result);
    builder.ins().return_(&[]);
    builder.finalize(target.frontend_config());
    Kernel::new("product", function)
}

#[test]
fn every_product_is_right_in_either_order() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut counts = Vec::new();
    for gpu in GPUS {
        let target: Target = gpu.parse().unwrap();
        let mut compiler = Compiler::new(target, Options::new());
        counts.push(target.matrix_products().count());
        for (product, major) in
            target.matrix_products().flat_map(|it| [(it, Major::Row), (it, Major::Column)])
        {
            let [m, n, k] = product.shape().map(|size| size as usize);
            let [a, b, mut c] = [(m, k), (k, n), (m, n)].map(|(rows, columns)| {
                (0..rows)
                    .map(|_| (0..columns).map(|_| rng.i32(-2..=2)).collect())
                    .collect::<Vec<Vec<_>>>()
            });
            let object = compiler.compile(&kernel(target, product, major).into()).unwrap();
            let mut device = Device::new(gpu.parse().unwrap());
            let module = device.load(object.bytes()).unwrap();
            let addresses = [(product.a(), &a), (product.b(), &b), (product.c(), &c)].map(
                |(fragment, matrix)| {
                    device.upload(&in_memory(fragment.element(), major, matrix)).unwrap()
                },
            );
            let arguments = addresses.map(u64::to_le_bytes);
            let arguments = arguments.each_ref().map(|bytes| &bytes[..]);
            device
                .launch(
                    &module,
                    "product",
                    &Launch::new([1; 3], [target.wave_size(), 1, 1], &arguments),
                )
                .unwrap();

            for (row, column) in (0..m * n).map(|index| (index / n, index % n)) {
                c[row][column] += (0..k).map(|inner| a[row][inner] * b[inner][column]).sum::<i32>();
            }
            let expected = in_memory(product.c().element(), major, &c);
            let mut found = vec![0; expected.len()];
            device.read(addresses[2], &mut found).unwrap();
            assert!(found == expected, "{gpu}, {major:?}: {product:?}");
        }
    }
    assert_eq!(counts, [5, 13, 7, 0, 13, 5, 27]);
}
