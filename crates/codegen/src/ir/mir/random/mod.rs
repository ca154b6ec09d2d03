//! Generates functions that exercise every constraint of scheduling and allocation.
//!
//! Those passes go by their operands' shapes, so one operation stands for all widths and GPUs.

mod writer;

use amdgpu_isa::{self as isa, Gpu, Op};
use fastrand::Rng;

use crate::ir::mir::{Bank, Function, Kind, Operand, Part};
use writer::{Writer, ZERO, slice};

const WIDTHS: [u8; 10] = [1, 1, 1, 2, 2, 3, 4, 8, 16, 32];

struct Generator {
    writer: Writer,
    rng: Rng,
    /// Registers whose definitions dominate the place being written.
    available: Vec<Part>,
    max_width: u8,
}

/// A function of about `size` instructions, whose operands are at most `max_width` dwords.
pub fn function(seed: u64, gpu: Gpu, size: u32, max_width: u8) -> Function {
    let writer = Writer::new(gpu);
    let available = vec![writer.pointer, writer.id];
    let mut generator = Generator { writer, rng: Rng::with_seed(seed), available, max_width };
    generator.writer.function.whole_wave_vgprs = generator.rng.u8(0..2);
    generator.writer.function.stack_bytes = [0, 6, 4090, 100_000][generator.rng.usize(..4)];
    generator.sequence(size);
    for part in std::mem::take(&mut generator.available) {
        if generator.rng.bool() {
            generator.writer.consume(part);
        }
    }
    generator.writer.function
}

impl Generator {
    fn sequence(&mut self, mut size: u32) {
        while size > 0 {
            let inner = self.rng.u32(..size).min(self.rng.u32(..size));
            match self.rng.u8(..24) {
                0 => self.conditional(true, inner),
                1 => self.conditional(false, inner),
                2 => self.repetition(inner),
                _ => {
                    self.inst();
                    size -= 1;
                    continue;
                }
            }
            size -= inner + 1;
        }
    }

    fn conditional(&mut self, uniform: bool, size: u32) {
        let models = self.some_registers(uniform);
        let params = self.writer.like(&models);
        let (before, outer) = (self.writer.here(), self.available.len());
        let arms = [(); 2].map(|()| {
            let start = self.writer.start(uniform, &[]);
            self.sequence(size / 2);
            let args = self.arguments(&params);
            // The wave runs both arms of a divergent branch, so their scalars stay available.
            let inner = self.available.split_off(outer);
            self.available
                .extend(inner.iter().filter(|part| !uniform && part.bank == Bank::Scalar));
            (start, self.writer.here(), args)
        });
        let join = self.writer.start(uniform, &params);
        self.writer.branch(uniform, before, [arms[0].0, arms[1].0]);
        for (_, end, args) in arms {
            self.writer.jump(uniform, end, join, &args);
        }
        self.available.extend(params);
    }

    fn repetition(&mut self, size: u32) {
        let initial = self.some_registers(true);
        let (header, params) = self.writer.open_loop(&initial);
        self.available.extend(&params);
        self.sequence(size);
        let next = self.arguments(&params);
        self.writer.close_loop(header, &next);
    }

    fn some_registers(&mut self, with_scalars: bool) -> Vec<Part> {
        let chosen =
            (0..self.rng.u8(..6)).map(|_| self.available[self.rng.usize(..self.available.len())]);
        chosen.filter(|part| with_scalars || part.bank == Bank::Vector).collect()
    }

    fn arguments(&mut self, params: &[Part]) -> Vec<Part> {
        let whole = |param: &Part| {
            let source = self.source(param.bank, param.width);
            self.writer.tuple(param.bank, &[source])
        };
        params.iter().map(whole).collect()
    }

    fn width(&mut self, bank: Bank) -> u8 {
        let width = WIDTHS[self.rng.usize(..WIDTHS.len())].min(self.max_width);
        if bank == Bank::Scalar { width.min(16) } else { width }
    }

    /// A part of an available register, most often a recent one.
    fn find(&mut self, bank: Bank, width: u8) -> Option<Part> {
        let count = self.available.len();
        let end = if self.rng.bool() { count } else { self.rng.usize(1..=count) };
        let suits = |part: &&Part| part.bank == bank && part.width >= width;
        let part = *self.available[..end].iter().rev().filter(suits).nth(self.rng.usize(..3))?;
        let gpu = self.writer.gpu;
        let align = if bank == Bank::Scalar {
            gpu.sgpr_alignment(width)
        } else {
            gpu.vgpr_alignment(width)
        };
        Some(slice(part, self.rng.u8(..=part.width - width) / align * align, width))
    }

    fn source(&mut self, bank: Bank, width: u8) -> Operand {
        let found = self.find(bank, width).filter(|_| self.rng.u8(..4) > 0);
        Operand::Reg(found.unwrap_or_else(|| self.tuple(bank, width)))
    }

    fn tuple(&mut self, bank: Bank, width: u8) -> Part {
        let (mut sources, mut missing) = (Vec::new(), width);
        while missing > 0 {
            let length = self.rng.u8(1..=missing);
            let source = match self.rng.u8(..12) {
                0 => Operand::NONE,
                1 => ZERO,
                2 => Operand::Fixed(isa::Operand::Literal(self.rng.u32(100..103))),
                3 => self.find(Bank::Scalar, length.min(2)).map_or(ZERO, Operand::Reg),
                _ => self
                    .find(bank, length)
                    .or_else(|| self.find(bank, 1))
                    .map_or(ZERO, Operand::Reg),
            };
            missing -= source.part().map_or(1, |part| part.width);
            sources.push(source);
        }
        let tuple = self.writer.tuple(bank, &sources);
        self.available.push(tuple);
        tuple
    }

    fn inst(&mut self) {
        use Bank::{Scalar, Vector};
        let gpu = self.writer.gpu;
        let bank = if self.rng.bool() { Scalar } else { Vector };
        let (mask, width) = ((Scalar, gpu.mask_dwords()), self.width(bank));
        let (scalar, single, pair) = ((Scalar, 1), (Vector, 1), (Vector, 2));
        match self.rng.u8(..19) {
            0 | 1 => {
                let loaded = self.writer.load(bank, width);
                self.available.push(loaded);
            }
            2 => {
                let tuple = self.tuple(bank, width);
                self.writer.consume(tuple);
            }
            3 => self.apply(Op::s_add_u32, &[scalar], &[scalar, scalar]),
            4 => {
                self.apply(Op::s_cmp_eq_u32, &[], &[scalar; 2]);
                self.apply(Op::s_cmov_b64, &[(Scalar, 2)], &[(Scalar, 2); 2]);
            }
            5 => self.apply(Op::v_fma_f32, &[single], &[single, scalar, single]),
            6 => self.apply(Op::v_fmac_f32, &[single], &[single; 3]),
            7 => self.apply(Op::v_fmac_f64, &[pair], &[pair; 3]),
            8 => self.apply(Op::v_mad_u64_u32, &[pair, mask], &[single, single, pair]),
            9 => self.apply(Op::v_lshlrev_b64, &[pair], &[single, pair]),
            10 => self.apply(Op::v_add_co_ci_u32, &[single, mask], &[single, single, mask]),
            11 => self.apply(Op::v_cmp_eq_u32, &[mask], &[single, single]),
            12 => {
                let (factor, sum) = ((Vector, width.min(4)), (Vector, width));
                self.apply(Op::v_mfma_f32_16x16x16_f16, &[sum], &[factor, factor, sum]);
            }
            13 => {
                let (vcc, value) = (Operand::Fixed(gpu.vcc()), self.source(Vector, 1));
                self.writer.inst(Op::v_cmp_eq_u32, &[vcc], &[value, ZERO]);
                self.apply(Op::v_cmp_eq_u32, &[mask], &[single, single]);
                self.writer.value(Op::v_div_fmas_f32, Vector, 1, &[value, value, value, vcc]);
            }
            14 if self.writer.function.whole_wave_vgprs > 0 => {
                let value = self.source(Vector, 1);
                self.writer.inst(Op::v_mov_b32, &[Operand::WholeWave(0)], &[value]);
            }
            15 | 16 => {
                let base = self.source(Vector, 1);
                for _ in 0..self.rng.u8(1..4) {
                    let offset = Operand::Fixed(isa::Operand::Literal(self.rng.u32(100..200)));
                    let first = if self.rng.u8(..4) == 0 { base } else { offset };
                    let sum = self.writer.value(Op::v_add_nc_u32, Vector, 1, &[first, base]);
                    self.available.push(sum);
                }
            }
            17 if gpu.has(Op::v_pk_fma_f32) => {
                let sources = [(); 3].map(|()| (Vector, self.rng.u8(1..=2)));
                self.apply(Op::v_pk_fma_f32, &[pair], &sources);
            }
            _ => {
                let result = self.writer.function.new_reg(bank, 1);
                let op = if bank == Scalar { Op::s_mov_b32 } else { Op::v_mov_b32 };
                let constant = Operand::Fixed(isa::Operand::Literal(self.rng.u32(100..)));
                self.writer.push(
                    Kind::Machine(op, isa::Form::Full),
                    &[Operand::Reg(result)],
                    &[constant],
                );
                self.available.push(result);
            }
        }
    }

    fn apply(&mut self, op: Op, defs: &[(Bank, u8)], srcs: &[(Bank, u8)]) {
        let srcs: Vec<_> = srcs.iter().map(|&(bank, width)| self.source(bank, width)).collect();
        let defs: Vec<_> =
            defs.iter().map(|&(bank, width)| self.writer.function.new_reg(bank, width)).collect();
        self.available.extend(&defs);
        self.writer.inst(op, &defs.into_iter().map(Operand::Reg).collect::<Vec<_>>(), &srcs);
    }
}
