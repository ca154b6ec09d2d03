//! What follows an instruction's operands: offsets, cache policy, lane patterns and the like.

use std::fmt;

use super::Printer;
use crate::layout::TO_LDS;
use crate::{CachePolicy, Dpp, Flags, Form, Format, MfmaFields, Op, Operand, Waitcnt, cache};

impl Printer<'_, '_> {
    fn flag(&mut self, is_set: bool, name: &str) -> fmt::Result {
        if is_set { write!(self.out, " {name}") } else { Ok(()) }
    }

    fn number(&mut self, name: &str, value: i32) -> fmt::Result {
        if value == 0 { Ok(()) } else { write!(self.out, " {name}:{value}") }
    }

    /// The low `count` bits as a list, unless they are the default.
    fn list(&mut self, name: &str, bits: u8, count: usize, default: u8) -> fmt::Result {
        if (bits ^ default) & !(u8::MAX << count) == 0 {
            return Ok(());
        }
        let items: Vec<&str> =
            (0..count).map(|bit| ["0", "1"][usize::from(bits >> bit & 1)]).collect();
        write!(self.out, " {name}:[{}]", items.join(","))
    }

    pub(super) fn hardware_register(&mut self) -> fmt::Result {
        let imm = self.inst.mods.imm;
        self.item(format_args!("hwreg({}, {}, {})", imm & 63, imm >> 6 & 31, (imm >> 11 & 31) + 1))
    }

    pub(super) fn wait_counts(&mut self) -> fmt::Result {
        let imm = self.inst.mods.imm;
        let counts = Waitcnt::unpack(imm, self.gpu);
        if counts == Waitcnt::NONE || counts.pack(self.gpu) != imm {
            return self.item(format_args!("{imm:#x}"));
        }
        [("vmcnt", counts.vm), ("expcnt", counts.export), ("lgkmcnt", counts.lgkm)]
            .into_iter()
            .filter(|&(_, count)| count != u8::MAX)
            .try_for_each(|(name, count)| write!(self.out, " {name}({count})"))
    }

    pub(super) fn vector_modifiers(&mut self) -> fmt::Result {
        let (inst, info, mods) = (self.inst, self.inst.op.info(), self.inst.mods);
        match info.format {
            Format::Mfma => self.mfma_fields()?,
            Format::Packed => self.packed_lists()?,
            _ => {
                self.number("bitop3", mods.imm)?;
                self.op_sel()?;
            }
        }
        self.flag(mods.clamp, "clamp")?;
        self.flag(mods.omod != 0, ["", "mul:2", "mul:4", "div:2"][usize::from(mods.omod & 3)])?;
        match inst.form {
            Form::Dpp | Form::FullDpp => self.dpp(),
            Form::Sdwa => self.sdwa(),
            _ => Ok(()),
        }
    }

    fn mfma_fields(&mut self) -> fmt::Result {
        let (op, mods) = (self.inst.op, self.inst.mods);
        let MfmaFields { cbsz, abid, blgp } = MfmaFields::unpack(mods.imm);
        if op.info().is_scaled() {
            self.list("op_sel", mods.op_sel, 3, 0)?;
            self.list("op_sel_hi", mods.op_sel_hi, 3, 0)?;
        }
        self.number("cbsz", cbsz.into())?;
        self.number("abid", abid.into())?;
        if self.gpu.blgp_negates(op) {
            self.list("neg", blgp, 3, 0)
        } else {
            self.number("blgp", blgp.into())
        }
    }

    /// RDNA4 names a byte by its number. Otherwise a result's byte takes the place of a third source.
    fn parts(&mut self) -> fmt::Result {
        let (info, op_sel) = (self.inst.op.info(), self.inst.mods.op_sel);
        match (info.parts, self.gpu.features().true16) {
            (0b0011, true) => self.number("byte_sel", (op_sel >> 1 | (op_sel & 1) << 1).into()),
            (0b1100, true) => self.number("byte_sel", (op_sel >> 2).into()),
            (0b1100, false) => self.list("op_sel", op_sel, 4, 0),
            _ => {
                let sources = info.srcs.iter().filter(|src| src.place.has_field()).count();
                self.list("op_sel", op_sel & 7 | op_sel >> 3 << sources, sources + 1, 0)
            }
        }
    }

    /// The list has an entry for each source and then one for the result.
    fn op_sel(&mut self) -> fmt::Result {
        let (info, op_sel) = (self.inst.op.info(), self.inst.mods.op_sel);

        if info.is(Flags::CROSS_LANE) {
            return self.list("op_sel", op_sel, 2, 0);
        }
        if self.names_halves() {
            return Ok(());
        }
        if info.parts != 0 {
            return self.parts();
        }
        let sources = info.srcs.len();
        self.list("op_sel", op_sel & 7 | op_sel >> 3 << sources, sources + 1, 0)
    }

    fn packed_lists(&mut self) -> fmt::Result {
        let (op, mods) = (self.inst.op, self.inst.mods);
        let count = op.info().srcs.len().min(3);
        self.list("op_sel", mods.op_sel, count, 0)?;
        let op_sel_hi = mods.op_sel_hi | !self.gpu.op_sel_hi_mask(op);
        if op.is(Flags::MIXED) {
            return self.list("op_sel_hi", op_sel_hi, count, 0);
        }
        self.list("op_sel_hi", op_sel_hi, count, 7)?;
        self.list("neg_lo", mods.neg, count, 0)?;
        self.list("neg_hi", mods.abs, count, 0)
    }

    fn dpp(&mut self) -> fmt::Result {
        let Dpp { control, row_mask, bank_mask, bound_ctrl, fetch_inactive } = self.inst.mods.dpp;
        let (out, amount) = (&mut *self.out, control & 15);
        match control {
            0..Dpp::ROW_SHL => {
                let [first, second, third, fourth] = [0, 2, 4, 6].map(|shift| control >> shift & 3);
                write!(out, " quad_perm:[{first},{second},{third},{fourth}]")
            }
            Dpp::ROW_SHL..Dpp::ROW_SHR => write!(out, " row_shl:{amount}"),
            Dpp::ROW_SHR..Dpp::ROW_ROR => write!(out, " row_shr:{amount}"),
            Dpp::ROW_ROR..Dpp::WAVE_SHL => write!(out, " row_ror:{amount}"),
            Dpp::WAVE_SHL => write!(out, " wave_shl:1"),
            Dpp::WAVE_ROL => write!(out, " wave_rol:1"),
            Dpp::WAVE_SHR => write!(out, " wave_shr:1"),
            Dpp::WAVE_ROR => write!(out, " wave_ror:1"),
            Dpp::ROW_MIRROR => write!(out, " row_mirror"),
            Dpp::ROW_HALF_MIRROR => write!(out, " row_half_mirror"),
            Dpp::ROW_BCAST15 => write!(out, " row_bcast:15"),
            Dpp::ROW_BCAST31 => write!(out, " row_bcast:31"),
            Dpp::ROW_XMASK.. => write!(out, " row_xmask:{amount}"),
            _ if self.gpu.features().dpp_row_bcast => write!(out, " row_newbcast:{amount}"),
            _ => write!(out, " row_share:{amount}"),
        }?;
        write!(self.out, " row_mask:{row_mask:#x} bank_mask:{bank_mask:#x}")?;
        self.flag(bound_ctrl, "bound_ctrl:1")?;
        self.flag(fetch_inactive, "fi:1")
    }

    fn sdwa(&mut self) -> fmt::Result {
        const PARTS: [&str; 7] =
            ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
        let (info, sdwa) = (self.inst.op.info(), self.inst.mods.sdwa);
        if info.has_sdwa_result() {
            let unused = ["PAD", "SEXT", "PRESERVE"][sdwa.unused as usize];
            write!(self.out, " dst_sel:{} dst_unused:UNUSED_{unused}", PARTS[sdwa.dst as usize])?;
        }
        let mut parts = sdwa.srcs.into_iter().take(info.srcs.len()).enumerate();
        parts.try_for_each(|(index, part)| {
            write!(self.out, " src{index}_sel:{}", PARTS[part as usize])
        })
    }

    pub(super) fn memory_modifiers(&mut self) -> fmt::Result {
        let (inst, info, offset) = (self.inst, self.inst.op.info(), self.inst.mods.imm);
        self.flag(info.format == Format::Buffer && inst.srcs[0] != Operand::None, "offen")?;
        if info.is(Flags::TWO_ADDRESSES) {
            self.number("offset0", offset & 0xff)?;
            self.number("offset1", offset >> 8)?;
        } else if inst.op == Op::ds_swizzle_b32 && offset != 0 {
            write!(self.out, " offset:{offset:#x}")?;
        } else if info.format != Format::Smem || inst.srcs[1] != Operand::None {
            self.number("offset", offset)?;
        }
        let returns = info.has_optional_result() && inst.defs[0] != Operand::None;
        let bits = inst.mods.cache | u8::from(returns);
        let names: &[(u8, &str)] = match self.gpu.features().cache_policy {
            CachePolicy::ScopeField => return self.hint_and_scope(bits),
            CachePolicy::ScopeBits if info.format != Format::Smem => {
                &[(cache::SC0, "sc0"), (cache::NT, "nt"), (cache::SC1, "sc1")]
            }
            _ => &[(cache::GLC, "glc"), (cache::SLC, "slc"), (cache::DLC, "dlc")],
        };
        names.iter().try_for_each(|&(bit, name)| self.flag(bits & bit != 0, name))?;
        self.flag(self.gpu.opcode(inst.op) >= Some(TO_LDS), "lds")
    }

    fn hint_and_scope(&mut self, bits: u8) -> fmt::Result {
        let (op, hint, scope) = (self.inst.op, bits & cache::HINT, bits & cache::SCOPE);
        let kind = if op.is(Flags::STORE) { "STORE" } else { "LOAD" };
        match hint {
            0 => Ok(()),
            _ if op.is(Flags::ATOMIC) => {
                let name = ["", "RETURN", "NT", "NT_RETURN"][usize::from(hint & 3)];
                write!(self.out, " th:TH_ATOMIC_{name}")
            }
            3 if scope == cache::SCOPE_SYS => write!(self.out, " th:TH_{kind}_BYPASS"),
            3 if op.is(Flags::LOAD) => write!(self.out, " th:TH_LOAD_LU"),
            _ => {
                let name =
                    ["", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"][usize::from(hint)];
                write!(self.out, " th:TH_{kind}_{name}")
            }
        }?;
        let name =
            ["", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"][usize::from(scope >> 3)];
        self.flag(scope != 0, name)
    }
}
