//! Finds pairs of instructions that are too close together.
//!
//! The state is each recent instruction, with the least that can lie between it and here. A rule
//! then looks at one pair at a time, so none of them has to know about paths.

use amdgpu_isa::{AluWait, EXEC, Flags, Form, Format, Gpu, Hazards, InstructionSet, M0};
use amdgpu_isa::{Op, Operand, Part, Place, Unit, Value};

use super::graph::Analysis;
use super::{FindingKind, Report, Rules, Step};

/// No rule asks for more wait states than this, except after a matrix product.
const MOST_WAIT_STATES: u8 = 5;
const MOST_AFTER_MFMA: u8 = 20;
/// A transcendental's result is safe once more vector operations than this have followed it.
const TRANS_WINDOW: u8 = 5;

/// An earlier instruction and what has come since, on some path.
#[derive(Clone, Copy)]
struct Earlier<'a> {
    step: &'a Step,
    /// Wait states. Where the hardware counts only vector operations instead, their number.
    distance: u8,
    /// Whether a transcendental has come since.
    has_seen_trans: bool,
}

#[derive(Clone)]
pub struct Recent<'a> {
    gpu: Gpu,
    rules: Rules,
    earlier: Vec<Earlier<'a>>,
}

impl<'a> Recent<'a> {
    pub(super) fn new(gpu: Gpu, rules: Rules) -> Self {
        Self { gpu, rules, earlier: Vec::new() }
    }

    fn note(&mut self, new: Earlier<'a>) -> bool {
        let key = |earlier: &Earlier| (earlier.step.offset, earlier.has_seen_trans);
        match self.earlier.iter_mut().find(|old| key(old) == key(&new)) {
            Some(old) if old.distance <= new.distance => return false,
            Some(old) => *old = new,
            None => self.earlier.push(new),
        }
        true
    }
}

impl<'a> Analysis<'a> for Recent<'a> {
    fn merge(&mut self, other: &Self) -> bool {
        other.earlier.iter().fold(false, |changed, &earlier| self.note(earlier) | changed)
    }

    fn check(&self, step: &'a Step, report: &mut Report) {
        let follows_f64_mfma = self.earlier.iter().any(|Earlier { step, distance, .. }| {
            *distance == 0
                && step.op().is(Flags::MATRIX)
                && Precision::of(step.op()) == Precision::Double
        });
        for earlier in &self.earlier {
            let pair = Pair {
                follows_f64_mfma,
                gpu: self.gpu,
                rules: self.gpu.hazards(),
                has_later_errata: self.rules == Rules::All
                    && matches!(
                        self.gpu.features().instruction_set,
                        InstructionSet::Cdna3 | InstructionSet::Cdna4
                    ),
                first: earlier.step,
                second: step,
            };
            let needed = pair.wait_states();
            let problem = if let Some(cure) = pair.cure() {
                format!("needs {cure} after {}", report.cite(earlier.step))
            } else if needed > earlier.distance {
                let first = report.cite(earlier.step);
                format!(
                    "needs {needed} wait states after {first}, and may get only {}",
                    earlier.distance
                )
            } else {
                continue;
            };
            return report.at(FindingKind::Hazard, step, problem);
        }
    }

    fn advance(&mut self, step: &'a Step) {
        let rules = self.gpu.hazards();
        self.earlier.retain_mut(|earlier| earlier.outlasts(step, rules));
        self.note(Earlier { step, distance: 0, has_seen_trans: false });
    }
}

impl Earlier<'_> {
    /// Puts `step` between this and what follows, and says whether this can still matter.
    fn outlasts(&mut self, step: &Step, rules: &Hazards) -> bool {
        let (first, op, imm) = (self.step.op(), step.op(), step.inst().mods.imm);
        if rules.trans_use && first.is(Flags::TRANSCENDENTAL) {
            let is_trans = op.is(Flags::TRANSCENDENTAL);
            let drains = step.is_vector_access()
                || op == Op::s_waitcnt_depctr && AluWait::VectorVgpr.is_in(imm)
                || is_trans && self.has_seen_trans;
            self.has_seen_trans |= is_trans;
            self.distance += u8::from(step.is_valu());
            return !drains && self.distance <= TRANS_WINDOW;
        }
        if rules.cmpx_to_permlane && self.step.is_valu() && first.is(Flags::WRITES_EXEC) {
            return !step.is_valu() || op == Op::v_nop;
        }
        if rules.wmma_to_wmma && first.is(Flags::MATRIX) {
            return !step.is_valu();
        }
        if rules.float_atomic_to_denorm_mode > 0
            && (step.is_valu() || matches!(op, Op::s_waitcnt | Op::s_waitcnt_vscnt))
        {
            return false;
        }
        self.distance += if op == Op::s_nop { (imm & 15) as u8 + 1 } else { 1 };
        self.distance < if first.is(Flags::MATRIX) { MOST_AFTER_MFMA } else { MOST_WAIT_STATES }
    }
}

struct Pair<'a> {
    gpu: Gpu,
    rules: &'a Hazards,
    /// Whether to apply the rules for gfx942 and gfx950 that LLVM learnt after release 22.
    has_later_errata: bool,
    /// Whether the second may come right after an MFMA of `f64`.
    follows_f64_mfma: bool,
    first: &'a Step,
    second: &'a Step,
}

/// Of a matrix product's factors.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Precision {
    Narrow,
    Single,
    Double,
}

impl Precision {
    fn of(op: Op) -> Self {
        match op.info().srcs.first().map(|factor| factor.value) {
            Some(Value::F64) => Self::Double,
            Some(Value::F32) => Self::Single,
            _ => Self::Narrow,
        }
    }
}

/// The most that any of the rules that apply asks for.
fn strictest<const N: usize>(rules: [(bool, u8); N]) -> u8 {
    rules.into_iter().map(|(applies, states)| u8::from(applies) * states).max().unwrap_or(0)
}

impl Pair<'_> {
    /// What has to come between the two, where wait states do not help.
    fn cure(&self) -> Option<&'static str> {
        let (rules, first, second) = (self.rules, self.first.op(), self.second.op());
        if !self.first.is_valu() || !self.second.is_valu() {
            return None;
        }
        let is_permlane = second.permutes_rows();
        let feeds_matrix =
            first.is(Flags::MATRIX) && second.is(Flags::MATRIX) && self.feeds_a_or_b();
        // DPP reads its old result, for the lanes that it does not write.
        let keeps_result = self.is_dpp() && self.second.writes_any_of(self.first.inst().defs[0]);
        if rules.trans_use
            && first.is(Flags::TRANSCENDENTAL)
            && (self.reads_result_bits() || keeps_result)
        {
            Some("a wait for va_vdst(0)")
        } else if rules.cmpx_to_permlane && first.is(Flags::WRITES_EXEC) && is_permlane {
            Some("a vector operation other than v_nop")
        } else {
            (rules.wmma_to_wmma && feeds_matrix).then_some("a vector operation")
        }
    }

    /// Whether the second reads the first's result, and not just the other half of its register.
    fn reads_result_bits(&self) -> bool {
        let first = self.first.inst();
        let half = first.op.info().has_16_bit_result().then_some(first.mods.op_sel >> 3 & 1);
        self.second.decoded.insts().any(|second| {
            second.op.info().srcs.iter().enumerate().any(|(index, kind)| {
                let bit = if kind.place == Place::Tied { 3 } else { index };
                let is_half = kind.value.is_16_bit() && second.op.info().format == Format::Valu;
                let is_other_half = is_half && half == Some(!second.mods.op_sel >> bit & 1);
                second.srcs[index].overlaps(first.defs[0]) && !is_other_half
            })
        })
    }

    /// Their scales count too.
    fn feeds_a_or_b(&self) -> bool {
        let [a, b, _, scales @ ..] = self.second.inst().srcs;
        [a, b].iter().chain(&scales).any(|src| src.overlaps(self.first.inst().defs[0]))
    }

    fn wait_states(&self) -> u8 {
        let mut written = self.first.writes();
        let feeds_dpp = self.is_dpp()
            && written
                .any(|def| matches!(def, Operand::Vector(_)) && self.second.reads_any_of(def));
        let by_unit = match self.first.op().unit() {
            Unit::VectorAlu if self.first.op().info().format == Format::Mfma => self.after_mfma(),
            Unit::VectorAlu => {
                self.first.writes().map(|def| self.after_valu(def)).max().unwrap_or(0)
            }
            Unit::ScalarAlu => self.after_salu(),
            Unit::VectorMemory => self.after_vector_memory(),
            _ => 0,
        };
        by_unit.max(u8::from(feeds_dpp) * self.rules.vgpr_to_dpp)
    }

    fn is_dpp(&self) -> bool {
        matches!(self.second.inst().form, Form::Dpp | Form::FullDpp)
    }

    fn after_valu(&self, def: Operand) -> u8 {
        let (rules, first, second) = (self.rules, self.first.inst(), self.second.inst());
        let (is_valu, is_read) = (self.second.is_valu(), self.second.reads_any_of(def));
        let reads_lane = matches!(second.op, Op::v_readlane_b32 | Op::v_readfirstlane_b32);
        let is_swap = matches!(second.op, Op::v_permlane16_swap_b32 | Op::v_permlane32_swap_b32);
        let is_mfma = second.op.info().format == Format::Mfma;
        if let Operand::Scalar(_) = def {
            let is_exec = def.overlaps(Operand::sgprs(EXEC, 2));
            let names_lane = reads_lane || second.op == Op::v_writelane_b32;
            let is_div_fmas = matches!(second.op, Op::v_div_fmas_f32 | Op::v_div_fmas_f64);
            return strictest([
                (is_read && second.op.unit() == Unit::VectorMemory, rules.valu_sgpr_to_vmem),
                (names_lane && second.srcs[1].overlaps(def), rules.valu_sgpr_to_lane_select),
                (is_div_fmas && def.overlaps(self.gpu.vcc()), rules.valu_vcc_to_div_fmas),
                (is_read && is_valu, rules.valu_sgpr_to_valu),
                (is_exec && self.is_dpp(), rules.valu_exec_to_dpp),
                (is_exec && names_lane, rules.valu_exec_to_lane_access),
                (is_exec && is_mfma, rules.valu_exec_to_mfma),
                (is_exec && is_swap, rules.cmpx_to_permlane_swap),
            ]);
        }
        let is_touched = is_read || self.second.writes_any_of(def);
        let is_partial = first.mods.sdwa.dst != Part::Dword
            || first.mods.op_sel & (0b1000 | first.op.info().parts & 0b0100) != 0
            || first.op.name().contains("_fp4_");
        let leaves_trans =
            first.op.is(Flags::TRANSCENDENTAL) && !second.op.is(Flags::TRANSCENDENTAL);
        // A chain of one dot product has a path of its own, for the accumulator only.
        let waits_for_dot = first.op.is(Flags::DOT)
            && if second.op == first.op { self.feeds_a_or_b() } else { is_touched };
        strictest([
            (is_read && reads_lane, rules.valu_vgpr_to_readlane),
            (is_read && is_valu && leaves_trans, rules.trans_to_valu),
            (is_touched && is_valu && is_partial, rules.partial_write_to_valu),
            (waits_for_dot && !is_mfma, rules.dot_to_valu),
            (is_read && is_mfma, rules.valu_vgpr_to_mfma),
            (is_read && is_swap, rules.valu_vgpr_to_permlane_swap),
            (
                is_read && self.follows_f64_mfma && self.second.is_vector_access(),
                rules.valu_over_f64_mfma_to_memory,
            ),
        ])
    }

    /// A matrix product reads its C, and writes its result, over several passes.
    fn after_mfma(&self) -> u8 {
        use InstructionSet::{Cdna2, Cdna3, Cdna4};
        let (first, second) = (self.first.inst(), self.second.inst());
        let set = self.gpu.features().instruction_set;
        let passes = self.gpu.matrix_passes(first.op, first.mods.imm).unwrap_or(0);
        let (ours, theirs) = (Precision::of(first.op), Precision::of(second.op));
        // How much longer than its passes the result takes to be read as C, and by anything else.
        let (as_addend, otherwise) = match (ours, set) {
            (Precision::Double, _) if passes == 4 => (0, 2),
            (Precision::Double, _) => (1, 3),
            (_, Cdna2) => (u8::from(theirs == Precision::Double), 3),
            (Precision::Single, _) => (0, 2),
            (_, Cdna3) => (1, 3),
            _ if passes == 2 => (1 + u8::from(theirs == Precision::Narrow), 3),
            _ => (2, 4),
        };
        let result = first.defs[0];
        if second.op.info().format == Format::Mfma {
            // Only a chain of one operation has a path of its own for the accumulator. A product
            // of narrower factors needs none after one on the vector ALU.
            let is_narrower = match set {
                Cdna2 => ours == Precision::Double && theirs != ours,
                _ => ours != Precision::Narrow && theirs == Precision::Narrow,
            };
            let breaks_chain = self.has_later_errata && first.op != second.op;
            let is_exact = second.srcs[2] == result;
            let overlaps_addend = second.srcs[2].overlaps(result) && (!is_exact || breaks_chain);
            let is_too_short = passes == 2 && set != Cdna2
                || first.op == Op::v_mfma_f64_4x4x4_4b_f64 && second.op == first.op;
            return strictest([
                (self.feeds_a_or_b(), passes + otherwise),
                (overlaps_addend && !is_narrower, passes + as_addend),
                (is_exact && is_too_short, passes),
            ]);
        }
        let (is_read, is_written) =
            (self.second.reads_any_of(result), self.second.writes_any_of(result));
        if ours == Precision::Double {
            let is_small = passes == 4;
            return strictest([
                (is_read && self.second.is_valu(), passes + otherwise),
                (is_read && !self.second.is_valu(), if is_small { 9 } else { 18 }),
                (is_written, if is_small { 6 } else { 11 }),
                (matches!(second.op, Op::v_fma_f64 | Op::v_fmac_f64), 2),
            ]);
        }
        let reads_addend_late = ours == Precision::Narrow || !matches!(set, Cdna3 | Cdna4);
        strictest([
            (is_read || is_written, passes + otherwise),
            (reads_addend_late && self.second.writes_any_of(first.srcs[2]), passes - 1),
        ])
    }

    fn after_salu(&self) -> u8 {
        let (first, second) = (self.first.inst(), self.second.inst());
        let sets = |op| matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32);
        let same_register = (first.mods.imm ^ second.mods.imm) & 63 == 0;
        let accesses = sets(second.op) || second.op == Op::s_getreg_b32;
        let uses_m0 = second.op == Op::s_sendmsg
            || second.op.info().loads_to_lds()
            || second.op.is(Flags::INDEXED) && !self.second.is_valu();
        strictest([
            (sets(first.op) && accesses && same_register, self.rules.setreg_to_access),
            (uses_m0 && self.first.writes_any_of(Operand::sgprs(M0, 1)), self.rules.salu_m0_to_use),
        ])
    }

    fn after_vector_memory(&self) -> u8 {
        let first = self.first.inst();
        let info = first.op.info();
        let is_wide = info.srcs.get(1).is_some_and(|data| data.value.dwords(32) > 2);
        // A buffer store with an offset register takes a cycle longer anyway.
        let after_wide_store = match first.srcs[3] {
            Operand::Scalar(_) => u8::from(self.has_later_errata),
            _ => self.rules.wide_store_to_valu_write,
        };
        let overwrites = self.second.is_valu() && self.second.writes_any_of(first.srcs[1]);
        let is_float_atomic =
            info.is(Flags::ATOMIC) && (info.name.ends_with("f32") || info.name.ends_with("f64"));
        strictest([
            (is_wide && overwrites, after_wide_store),
            (
                is_float_atomic && self.second.op() == Op::s_denorm_mode,
                self.rules.float_atomic_to_denorm_mode,
            ),
        ])
    }
}
