//! Trains one small network on an AMD GPU and on the CPU, and compares their losses.

use burn::module::Module;
use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::nn::loss::CrossEntropyLossConfig;
use burn::nn::{LayerNorm, LayerNormConfig, Linear, LinearConfig};
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::activation::{gelu, relu};
use burn::tensor::{Device, Int, Tensor, TensorData};

const IMAGES: usize = 16;
const SIDE: usize = 10;
const CLASSES: usize = 4;
const STEPS: usize = 10;

#[derive(Module, Debug)]
struct Network {
    filters: Conv2d,
    hidden: Linear,
    norm: LayerNorm,
    scores: Linear,
}

impl Network {
    fn new(device: &Device) -> Self {
        Self {
            filters: Conv2dConfig::new([1, 4], [3, 3]).init(device),
            hidden: LinearConfig::new(4 * 8 * 8, 32).init(device),
            norm: LayerNormConfig::new(32).init(device),
            scores: LinearConfig::new(32, CLASSES).init(device),
        }
    }

    fn forward(&self, images: Tensor<4>) -> Tensor<2> {
        let features = relu(self.filters.forward(images)).reshape([IMAGES, 4 * 8 * 8]);
        self.scores.forward(gelu(self.norm.forward(self.hidden.forward(features))))
    }
}

/// Each image has stripes, whose direction is its class.
fn examples(device: &Device) -> (Tensor<4>, Tensor<1, Int>) {
    let pixel = |index: usize| {
        let (image, y, x) = (index / (SIDE * SIDE), index / SIDE % SIDE, index % SIDE);
        (([x, y, x + y, x + SIDE - y][image % CLASSES] + image / CLASSES) as f32).sin()
    };
    let pixels =
        TensorData::new((0..IMAGES * SIDE * SIDE).map(pixel).collect(), [IMAGES, 1, SIDE, SIDE]);
    let classes =
        TensorData::new((0..IMAGES).map(|image| (image % CLASSES) as i32).collect(), [IMAGES]);
    (Tensor::from_data(pixels, device), Tensor::from_data(classes, device))
}

/// The loss before each step.
fn train(mut network: Network, device: &Device) -> Vec<f32> {
    let (images, classes) = examples(device);
    let (criterion, mut optimizer) =
        (CrossEntropyLossConfig::new().init(device), AdamConfig::new().init());
    let mut losses = Vec::new();
    for _ in 0..STEPS {
        let loss = criterion.forward(network.forward(images.clone()), classes.clone());
        let gradients = GradientsParams::from_grads(loss.backward(), &network);
        losses.push(loss.into_scalar());
        network = optimizer.step(0.002, network, gradients);
    }
    losses
}

fn main() {
    let (cpu, gpu) = (Device::flex().autodiff(), Device::rocm(0).autodiff());
    cpu.seed(1);
    let network = Network::new(&cpu);
    // Parameters get their random values when they are first used.
    let _ = network.forward(examples(&cpu).0);
    let (on_gpu, on_cpu) = (train(network.clone().fork(&gpu), &gpu), train(network, &cpu));
    println!("step  rocm      flex");
    for (step, (ours, theirs)) in on_gpu.iter().zip(&on_cpu).enumerate() {
        println!("{step:4}  {ours:.6}  {theirs:.6}");
        assert!((ours - theirs).abs() < 1e-4, "the losses differ");
    }
    assert!(on_gpu[STEPS - 1] < on_gpu[0] / 2.0, "the network has not learnt");
}
