//! The arguments that a built-in is tried on, and how far its results may be from ROCm's.

use super::declaration::{Declaration, SLOT_BYTES, SLOTS, WORK_ITEMS, shape};
use crate::accuracy::FUNCTIONS;
use crate::element::{Element, Float, is_close, pack, word};

/// Two libraries that are each within OpenCL's widest bound are within this many ULP of each other.
const MAX_ULP: f64 = 32.0;
const SPECIAL_FLOATS: [f64; 12] =
    [0.0, -0.0, 0.5, -1.5, 2.5, 1.0, -1.0, 255.5, 3e9, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

impl Declaration {
    fn is_collective(&self) -> bool {
        self.name.contains("_group_") || ["wf", "wg"].iter().any(|it| self.name.starts_with(it))
    }

    /// Whether OpenCL leaves the precision open, or it holds only against the operands or 1.
    fn is_approximate(&self) -> bool {
        let is_float_sum = self.is_collective() && self.name.ends_with(['d', 'l']);
        is_float_sum
            || ["native_", "half_", "fast_"].iter().any(|prefix| self.name.starts_with(prefix))
            || [
                "mad",
                "mix",
                "smoothstep",
                "dot",
                "cross",
                "lgamma",
                "lgamma_r",
                "j0",
                "j1",
                "y0",
                "y1",
            ]
            .contains(&&*self.name)
    }

    /// Whether OpenCL defines its result for all arguments.
    fn is_total(&self) -> bool {
        let name = self.name.as_str();
        let first = self.parameters.first().and_then(|ty| shape(ty));
        let takes_floats = matches!(first, Some((Element::Float(_), _)));
        let gives_floats = matches!(shape(&self.result), Some((Element::Float(_), _)));
        let is_partial = match name {
            "clamp" | "mul24" | "mad24" | "nan" | "ilogb" => true,
            // ROCm loses small or large results of these, and negative arguments of `i1`.
            "tgamma" | "len3" | "len4" | "i1" => true,
            "min" | "max" | "step" => takes_floats,
            _ if name.starts_with("convert_") => {
                takes_floats && !gives_floats && !name.contains("_sat")
            }
            _ => {
                name.starts_with("get_")
                    || self.is_collective() && takes_floats
                    || name.contains("flag")
            }
        };
        !(is_partial || takes_floats && self.is_approximate())
    }

    /// The first half of the work-items get small positive numbers, which rise from one argument to the next.
    pub fn rows(&self, random: &mut fastrand::Rng) -> Vec<u8> {
        let mut rows = vec![0; WORK_ITEMS * SLOTS * SLOT_BYTES];
        for (number, slot) in rows.chunks_mut(SLOT_BYTES).enumerate() {
            let (item, index) = (number / SLOTS, number % SLOTS);
            let Some((element, _)) = self.parameters.get(index).and_then(|ty| shape(ty)) else {
                continue;
            };
            let is_wild = item >= WORK_ITEMS / 2 && self.is_total();
            let draw = |_| match (element, is_wild) {
                (Element::Float(float), false) => {
                    float.encode(0.6 * index as f64 + 0.5 + 0.5 * random.f64())
                }
                (Element::Float(float), true) => match random.u8(..3) {
                    0 => float.encode(SPECIAL_FLOATS[random.usize(..SPECIAL_FLOATS.len())]),
                    1 => float.encode(80.0 * random.f64() - 40.0),
                    // Through `f64`, which leaves no signalling NaN.
                    _ => float.encode(float.decode(random.u64(..)) + 0.0),
                },
                (_, false) => 2 * index as u64 + random.u64(..2),
                (_, true) => (random.i64(..) >> random.u32(..64) << random.u32(..8)) as u64,
            };
            // ROCm saturates a NaN, and an infinite `half`, to other numbers than OpenCL names.
            let is_fair = |&bits: &u64| match element {
                Element::Float(float) if self.name.contains("_sat") => {
                    float.decode(bits).is_finite()
                }
                // And it normalises a lone NaN to 0.
                Element::Float(float) if self.name == "normalize" => !float.decode(bits).is_nan(),
                _ => true,
            };
            let values = (0..).map(draw).filter(is_fair).take(SLOT_BYTES / element.bytes());
            slot.copy_from_slice(&pack(values, element.bytes()));
        }
        rows
    }

    /// The first place where the rows that our code left are not as ROCm's.
    pub fn difference(&self, rows: &[u8], ours: &[u8], theirs: &[u8]) -> Option<String> {
        let slots = ours.chunks(SLOT_BYTES).zip(theirs.chunks(SLOT_BYTES)).enumerate();
        slots.filter(|(_, (ours, theirs))| ours != theirs).find_map(|(number, (ours, theirs))| {
            let (item, index) = (number / SLOTS, number % SLOTS);
            let ty = self.parameters.get(index).unwrap_or(&self.result);
            let (element, lanes) = shape(ty).unwrap_or((Element::Unsigned { bytes: 4 }, 1));
            // ROCm writes the padding too.
            let lanes = if self.name.starts_with("vstorea_half3") { 3 } else { lanes };
            let pairs = ours.chunks(element.bytes()).zip(theirs.chunks(element.bytes()));
            let (lane, (ours, theirs)) = pairs.map(|(ours, theirs)| (word(ours), word(theirs))).enumerate()
                .find(|&(lane, pair)| !(lanes == 3 && lane % 4 == 3 || self.agree(element, pair)))?;
            let arguments = self.parameters.iter().enumerate().filter_map(|(index, ty)| {
                let (element, lanes) = shape(ty)?;
                let start = (item * SLOTS + index) * SLOT_BYTES + lane % lanes * element.bytes();
                Some(element.show(word(&rows[start..][..element.bytes()])))
            });
            let (ours, theirs) = (element.show(ours), element.show(theirs));
            let arguments = arguments.collect::<Vec<_>>().join(", ");
            Some(format!("work-item {item}, slot {index}, lane {lane}: ({arguments}) gives {ours}, not {theirs}"))
        })
    }

    fn agree(&self, element: Element, (ours, theirs): (u64, u64)) -> bool {
        let Element::Float(float) = element else { return ours == theirs };
        let (left, right) = (float.decode(ours), float.decode(theirs));
        let is_exact = self.name.starts_with("convert_") || self.name.starts_with("vstore");
        match () {
            _ if ours == theirs || left.is_nan() && right.is_nan() => true,
            _ if is_exact => false,
            _ if self.is_approximate() => {
                is_close(right, left, if float == Float::F16 { 3e-2 } else { 2e-3 })
            }
            // Which of two zeros is the less is open.
            // ROCm also loses the signs of some, which `versus accuracy` checks.
            _ if left == right => {
                ["min", "max", "fract", "sincospi"].iter().any(|word| self.name.contains(word))
                    || FUNCTIONS.iter().any(|function| function.name == self.name)
            }
            _ => (ours.abs_diff(theirs) as f64) <= if float == Float::F16 { 3.0 } else { MAX_ULP },
        }
    }
}
