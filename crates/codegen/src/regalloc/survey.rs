//! What both banks and the emitter ask about a function, found in one walk.

use cranelift_codegen::entity::EntityRef;

use super::constraints;
use super::program::span;
use crate::ir::mir::{Bank, Function, Kind, Operand};

/// Facts about one instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    /// For each bank, whether the instruction matters to it.
    banks: [bool; 2],
    pub names_vcc: bool,
    /// Whether it has a [copied register](constraints::copied_register).
    pub is_copy: bool,
    /// Unless this is set, it has no [repeated source](constraints::repeated_source).
    pub may_repeat: bool,
}

impl Traits {
    pub fn concerns(self, bank: Bank) -> bool {
        self.banks[bank as usize]
    }
}

#[derive(Default)]
pub(super) struct Survey {
    pub traits: Vec<Traits>,
    /// For each virtual register, the deepest loop that uses it as a tuple.
    pub use_depths: Vec<u16>,
}

impl Survey {
    pub fn take(&mut self, function: &Function) {
        self.use_depths.clear();
        self.use_depths.resize(function.vregs.len(), 0);
        self.traits.clear();
        for block in function.blocks.values() {
            let insts = &function.insts[span(&block.insts)];
            self.traits.extend(insts.iter().map(|inst| {
                let (mut banks, mut names_vcc) = (0u8, false);
                let (mut seen, mut repeated) = (0u64, 0);
                for source in function.list(inst.srcs) {
                    let Operand::Reg(part) = source else {
                        names_vcc |= source.is_vcc();
                        continue;
                    };
                    banks |= 1 << part.bank as u8;
                    let bit = 1 << (part.vreg.as_u32().wrapping_add(part.offset.into()) % 64);
                    (seen, repeated) = (seen | bit, repeated | seen & bit);
                    if part.width > 1 {
                        let depth = &mut self.use_depths[part.vreg.index()];
                        *depth = block.loop_depth.max(*depth);
                    }
                }
                for def in function.list(inst.defs) {
                    match def {
                        Operand::Reg(part) => banks |= 1 << part.bank as u8,
                        _ => names_vcc |= def.is_vcc(),
                    }
                }
                let is_entry = matches!(inst.kind, Kind::Entry);
                Traits {
                    banks: [is_entry | names_vcc | (banks & 1 != 0), is_entry | (banks & 2 != 0)],
                    names_vcc,
                    is_copy: constraints::copied_register(function, inst).is_some(),
                    may_repeat: repeated != 0,
                }
            }));
        }
    }
}
