//! Tensors of small whole numbers of eighths, which every float type holds exactly.

use anyhow::{Result, ensure};
use cubecl::ir::{ElemType, FloatKind};
use cubecl::prelude::*;
use cubecl::std::tensor::TensorHandle;
use half::{bf16, f16};

/// A contiguous tensor on the device, and what it was given.
pub struct Tensor {
    pub values: Vec<f32>,
    pub element: ElemType,
    handle: TensorHandle,
}

impl Tensor {
    pub fn random(client: &Client, kind: FloatKind, shape: &[usize], seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let values: Vec<_> =
            (0..shape.iter().product()).map(|_| f32::from(rng.i8(-8..=8)) / 8.0).collect();
        let bytes = |&value: &f32| match kind {
            FloatKind::F16 => f16::from_f32(value).to_le_bytes().to_vec(),
            FloatKind::BF16 => bf16::from_f32(value).to_le_bytes().to_vec(),
            _ => value.to_le_bytes().to_vec(),
        };
        let (element, bytes) =
            (ElemType::Float(kind), values.iter().flat_map(bytes).collect::<Vec<_>>());
        Self {
            values,
            element,
            handle: TensorHandle::new_contiguous(
                shape.to_vec(),
                client.create_from_slice(&bytes),
                element,
            ),
        }
    }

    pub fn binding(&self) -> TensorBinding {
        self.handle.clone().binding()
    }

    /// Compares what it now holds with the host's result, to a few roundings of its type.
    pub fn check(&self, client: &Client, expected: &[f32]) -> Result<()> {
        let bytes = client.read_one(self.handle.handle.clone())?;
        let halves = bytes.as_chunks().0.iter().copied();
        let (found, tolerance): (Vec<f32>, f32) = match self.element {
            ElemType::Float(FloatKind::F16) => {
                (halves.map(|it| f16::from_le_bytes(it).into()).collect(), 4e-3)
            }
            ElemType::Float(FloatKind::BF16) => {
                (halves.map(|it| bf16::from_le_bytes(it).into()).collect(), 3e-2)
            }
            _ => (bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect(), 1e-5),
        };
        ensure!(
            found.len() == expected.len(),
            "there are {} results, not {}",
            found.len(),
            expected.len()
        );
        for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
            let is_close = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
            ensure!(is_close, "element {index} is {found}, not {expected}");
        }
        Ok(())
    }
}
