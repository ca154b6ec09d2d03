//! Emits instructions whose results depend on which lanes are active, or that write inactive ones.

use amdgpu_isa::{Dpp, Form, Gpu, Mods, Op};

use super::builder::{Action, Builder, Recipe};
use super::legalise::Operands;
use super::operands::{Place, Src};
use crate::ir::mir::{Bank, Effect, Kind};

impl Builder<'_> {
    /// Its result may be dropped, but is neither shared nor moved to another node.
    pub fn across_lanes(&mut self, op: Op, args: &[Src], mods: Mods) -> Src {
        let recipe = Recipe { mods, ..Recipe::new(Action::Machine(op), args) };
        let [result, _] = self.emit(&recipe, Effect::None);
        self.pin(result);
        result
    }

    pub fn dpp_move(&mut self, src: Src, dpp: Dpp) -> Src {
        let src = self.in_bank(Bank::Vector, src);
        let (def, result) = self.new_value(Bank::Vector, 1);
        let mods = Mods { dpp, ..Mods::default() };
        self.push(Kind::Machine(Op::v_mov_b32, Form::Dpp), Effect::None, &[def], &[src], mods);
        self.pin(result);
        result
    }

    /// Its operands are [not those of the table](crate::ir::mir::is_row_swap).
    pub fn swap_rows(&mut self, op: Op, pair: Src) -> Src {
        let pair = self.in_bank(Bank::Vector, pair);
        let (def, result) = self.new_value(Bank::Vector, 2);
        self.push(Kind::Machine(op, Form::Full), Effect::None, &[def], &[pair], Mods::default());
        self.pin(result);
        result
    }

    pub fn pin(&mut self, result: Src) {
        self.out.pinned.insert(self.pool.part(result).expect("a result is one register").vreg);
    }

    pub fn whole_wave_register(&mut self, number: u8) -> Src {
        let count = &mut self.out.func.whole_wave_vgprs;
        *count = (*count).max(number + 1);
        self.pool.single(Place::WholeWave(number))
    }

    /// Writes EXEC or a whole-wave register.
    pub fn assign(&mut self, op: Op, def: Src, args: &[Src], dpp: Option<Dpp>) {
        let mut mods = Mods { dpp: dpp.unwrap_or_default(), ..Mods::default() };
        let (form, srcs): (_, Operands) = match dpp {
            Some(_) => {
                let args = &args[..op.info().srcs.len()];
                (Form::Dpp, args.iter().map(|&arg| self.in_bank(Bank::Vector, arg)).collect())
            }
            None => (Form::Full, self.legalise(op, args, &mut mods)),
        };
        let def = self.in_bank(Bank::Scalar, def);
        self.push(Kind::Machine(op, form), Effect::Ordered, &[def], &srcs, mods);
    }
}

pub(super) fn has_dpp_control(gpu: Gpu, control: i64) -> bool {
    let Ok(control) = u16::try_from(control) else { return false };
    let has_wave_patterns = gpu.features().dpp_row_bcast;
    match (control & !0xf, control & 0xf) {
        (0..0x100, _) | (Dpp::ROW_SHARE, _) => true,
        (Dpp::ROW_SHL | Dpp::ROW_SHR | Dpp::ROW_ROR, distance) => distance != 0,
        (Dpp::WAVE_SHL, rest) => has_wave_patterns && rest.is_multiple_of(4),
        (Dpp::ROW_MIRROR, rest) => rest < 2 || (has_wave_patterns && rest < 4),
        (Dpp::ROW_XMASK, _) => !has_wave_patterns,
        _ => false,
    }
}
