//! Kernels from CubeCL's libraries, each launched as Burn would and compared with the host.

use anyhow::{Result, anyhow};
use cubecl::ir::FloatKind::{self, BF16, F16, F32};
use cubecl::prelude::Client;
use cubek::attention::forward::definition::{
    AccumulatorPrecision, AttentionGlobalTypes, AttentionOptions,
};
use cubek::attention::forward::launch as attention;
use cubek::attention::forward::routines::blackbox_accelerated::BlackboxAcceleratedStrategy;
use cubek::convolution::{
    self, AcceleratedTileKind, ConvAlgorithm, ConvolutionArgs, ConvolutionInputs,
};
use cubek::matmul::definition::{MatmulElems, MatmulGlobalElems};
use cubek::matmul::multi_level::Strategy as Product;
use cubek::reduce::ReduceStrategy;
use cubek::reduce::components::instructions::ReduceOperationConfig as Reduction;
use cubek::reduce::launch::{RoutineStrategy, VectorizationStrategy};
use cubek::reduce::routines::{
    BlueprintStrategy::Inferred, cube::CubeStrategy, plane::PlaneStrategy, unit::UnitStrategy,
};
use cubek::std::InputBinding;

use crate::tensors::Tensor;

pub type Case = (&'static str, fn(&Client) -> Result<()>);

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    ("matmul_naive", |it| product(it, Product::Naive, F32, [32, 32, 64])),
    ("matmul_unit", |it| product(it, Product::SimpleUnit(Default::default()), F32, [64, 64, 64])),
    ("matmul_unit_ragged", |it| product(it, Product::SimpleUnit(Default::default()), F32, [37, 29, 51])),
    ("matmul_unit_double", |it| product(it, Product::DoubleUnit(Default::default()), F32, [64, 64, 128])),
    ("matmul_vector", |it| product(it, Product::GemvUnitPerpendicular(Default::default()), F32, [1, 256, 256])),
    ("matmul_cmma", |it| product(it, Product::SimpleCyclicCmma(Default::default()), F16, [128, 128, 128])),
    ("matmul_cmma_ragged", |it| product(it, Product::SimpleCyclicCmma(Default::default()), F16, [100, 70, 90])),
    ("matmul_cmma_double", |it| product(it, Product::DoubleCyclicCmma(Default::default()), F16, [128, 128, 128])),
    ("matmul_cmma_ordered", |it| product(it, Product::OrderedDoubleCmma(Default::default()), F16, [128, 128, 128])),
    ("matmul_cmma_bf16", |it| product(it, Product::SimpleCyclicCmma(Default::default()), BF16, [64, 64, 128])),
    ("matmul_mma", |it| product(it, Product::SimpleCyclicMma(Default::default()), F16, [128, 128, 128])),
    ("sum_unit", |it| reduction(it, RoutineStrategy::Unit(Inferred(UnitStrategy)), Reduction::Sum, F32, 1)),
    ("mean_unit_across", |it| reduction(it, RoutineStrategy::Unit(Inferred(UnitStrategy)), Reduction::Mean, F16, 0)),
    ("sum_plane", |it| reduction(it, RoutineStrategy::Plane(Inferred(PlaneStrategy { independent: true })), Reduction::Sum, F32, 1)),
    ("max_plane", |it| reduction(it, RoutineStrategy::Plane(Inferred(PlaneStrategy { independent: false })), Reduction::Max, F16, 1)),
    ("sum_cube", |it| reduction(it, RoutineStrategy::Cube(Inferred(CubeStrategy { use_planes: true })), Reduction::Sum, F16, 1)),
    ("max_cube", |it| reduction(it, RoutineStrategy::Cube(Inferred(CubeStrategy { use_planes: false })), Reduction::Max, F32, 1)),
    ("convolution_cmma", |it| convolve(it, ConvAlgorithm::SimpleSyncCyclic, AcceleratedTileKind::Cmma)),
    ("convolution_mma", |it| convolve(it, ConvAlgorithm::SimpleSyncStrided, AcceleratedTileKind::Mma)),
    ("attention_unit", |it| attend(it, attention::Strategy::Unit(attention::BlueprintStrategy::Inferred(())), F32, false)),
    ("attention_cmma", |it| attend(it, accelerated(), F16, false)),
    ("attention_cmma_causal", |it| attend(it, accelerated(), F16, true)),
];

fn accelerated() -> attention::Strategy {
    let tiling = BlackboxAcceleratedStrategy { num_planes: 4, seq_q: 1, seq_kv: 1 };
    attention::Strategy::BlackboxAccelerated(attention::BlueprintStrategy::Inferred(tiling))
}

fn input(tensor: &Tensor) -> InputBinding {
    InputBinding::new(tensor.binding(), tensor.element)
}

fn elements(out: &Tensor) -> MatmulElems {
    MatmulElems::from_globals(&MatmulGlobalElems {
        lhs: out.element,
        rhs: out.element,
        out: out.element,
    })
}

fn refused(error: impl std::fmt::Debug) -> anyhow::Error {
    anyhow!("the library refuses: {error:?}")
}

fn product(
    client: &Client,
    strategy: Product,
    kind: FloatKind,
    [m, n, k]: [usize; 3],
) -> Result<()> {
    let [a, b, out] = [([m, k], 1), ([k, n], 2), ([m, n], 3)]
        .map(|(shape, seed)| Tensor::random(client, kind, &shape, seed));
    cubek::matmul::launch::launch_ref(
        &strategy.into(),
        client,
        input(&a),
        input(&b),
        out.binding(),
        &mut elements(&out),
    )
    .map_err(refused)?;
    let dot = |index: usize| {
        (0..k).map(|inner| a.values[index / n * k + inner] * b.values[inner * n + index % n]).sum()
    };
    out.check(client, &(0..m * n).map(dot).collect::<Vec<_>>())
}

fn reduction(
    client: &Client,
    routine: RoutineStrategy,
    how: Reduction,
    kind: FloatKind,
    axis: usize,
) -> Result<()> {
    let (shape, steps) = ([48, 1024], [1024, 1]);
    let mut reduced = shape;
    reduced[axis] = 1;
    let (values, out) =
        (Tensor::random(client, kind, &shape, 1), Tensor::random(client, kind, &reduced, 2));
    let vectorization = VectorizationStrategy { parallel_output_vectorization: false };
    let strategy = ReduceStrategy { routine, vectorization, autotune_level: Default::default() };
    cubek::reduce::reduce(
        client,
        values.binding(),
        out.binding(),
        axis,
        strategy,
        how,
        how.precision(out.element, None),
    )
    .map_err(refused)?;
    let combine = |line: usize| {
        let terms = (0..shape[axis])
            .map(|index| values.values[line * steps[1 - axis] + index * steps[axis]]);
        match how {
            Reduction::Max => terms.fold(f32::MIN, f32::max),
            Reduction::Mean => terms.sum::<f32>() / shape[axis] as f32,
            _ => terms.sum(),
        }
    };
    out.check(client, &(0..shape[1 - axis]).map(combine).collect::<Vec<_>>())
}

/// A padded 3×3 filter with a bias. Channels come last.
fn convolve(
    client: &Client,
    algorithm: ConvAlgorithm,
    tile_kind: AcceleratedTileKind,
) -> Result<()> {
    let (side, channels, filters) = (12, 32, 48);
    let image = Tensor::random(client, F16, &[1, side, side, channels], 1);
    let weights = Tensor::random(client, F16, &[filters, 3, 3, channels], 2);
    let (bias, out) = (
        Tensor::random(client, F16, &[filters], 3),
        Tensor::random(client, F16, &[1, side, side, filters], 4),
    );
    let inputs = ConvolutionInputs::Forward {
        input: input(&image),
        weight: input(&weights),
        bias: Some(input(&bias)),
        out: out.binding(),
    };
    let arguments = ConvolutionArgs { stride: [1; 2], padding: [1; 2], dilation: [1; 2] };
    convolution::launch_ref(
        &convolution::Strategy::Inferred { algorithm, tile_kind },
        client,
        inputs,
        arguments,
        elements(&out),
    )
    .map_err(refused)?;
    let at = |index: usize| {
        let (pixel, filter) = (index / filters, index % filters);
        let term = |weight: usize| {
            let (tap, channel) = (weight / channels, weight % channels);
            let [y, x] = [pixel / side + tap / 3, pixel % side + tap % 3]
                .map(|it| it.checked_sub(1).filter(|&it| it < side));
            Some(
                image.values[(y? * side + x?) * channels + channel]
                    * weights.values[filter * 9 * channels + weight],
            )
        };
        bias.values[filter] + (0..9 * channels).filter_map(term).sum::<f32>()
    };
    out.check(client, &(0..side * side * filters).map(at).collect::<Vec<_>>())
}

fn attend(
    client: &Client,
    strategy: attention::Strategy,
    kind: FloatKind,
    causal: bool,
) -> Result<()> {
    let (length, width) = (128, 32);
    let [queries, keys, values, out] =
        [1, 2, 3, 4].map(|seed| Tensor::random(client, kind, &[1, 1, length, width], seed));
    let types =
        AttentionGlobalTypes::from_single_float_dtype(out.element, cubecl::ir::UIntKind::U8.into());
    let options = AttentionOptions {
        causal,
        accumulator_precision: AccumulatorPrecision::Strict(F32.into()),
    };
    attention::launch_ref(
        strategy,
        client,
        queries.binding(),
        keys.binding(),
        values.binding(),
        None,
        out.binding(),
        &types,
        options,
    )
    .map_err(refused)?;
    let mut expected = Vec::new();
    for (row, query) in queries.values.chunks(width).enumerate() {
        let score = |key: &[f32]| {
            query.iter().zip(key).map(|(q, k)| q * k).sum::<f32>() / (width as f32).sqrt()
        };
        let seen = keys.values.chunks(width).take(if causal { row + 1 } else { length });
        let weights: Vec<_> = seen.map(|key| score(key).exp()).collect();
        let mix = |column: usize| {
            weights
                .iter()
                .zip(values.values.chunks(width))
                .map(|(weight, value)| weight * value[column])
                .sum::<f32>()
        };
        expected.extend((0..width).map(|column| mix(column) / weights.iter().sum::<f32>()));
    }
    out.check(client, &expected)
}
