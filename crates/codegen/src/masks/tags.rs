//! Keeps track of waiting lanes in a whole-wave register, which holds each lane's *tag*: the number
//! of the node that it waits for.

use amdgpu_isa::{self as isa, Form, Mods, Op, Value};

use super::Walk;
use crate::analysis::graph::{Graph, Node};
use crate::ir::mir::{Bank, Kind, Operand};

/// No lane ever waits for the entry.
const UNTAGGED: Node = Graph::ENTRY;

impl Walk<'_> {
    pub(super) fn start_tags(&mut self) {
        self.selection.func.whole_wave_vgprs += 1;
        let exec = Operand::Fixed(self.gpu.exec());
        let saved = self.new_mask(Op::s_mov_b32, &[exec]);
        self.activate_all();
        self.tag_active(UNTAGGED);
        self.mask_instruction(Op::s_mov_b32, exec, &[saved]);
    }

    pub(super) fn tag_active(&mut self, target: Node) {
        self.push(Kind::Machine(Op::v_mov_b32, Form::Full), self.tags(), &[tag(target)]);
    }

    pub(super) fn activate_tagged(&mut self, node: Node) {
        // Not every GPU has room for a literal in a compare.
        let [wanted, lanes] = [1, self.gpu.mask_dwords()]
            .map(|width| Operand::Reg(self.selection.func.new_reg(Bank::Scalar, width)));
        self.push(Kind::Tuple, wanted, &[tag(node)]);
        self.activate_all();
        self.push(Kind::Machine(Op::v_cmp_eq_u32, Form::Full), lanes, &[wanted, self.tags()]);
        self.mask_instruction(Op::s_mov_b32, Operand::Fixed(self.gpu.exec()), &[lanes]);
        // The wave may come here again without these lanes.
        if self.graph.loop_depth(node) > 0 {
            self.tag_active(UNTAGGED);
        }
    }

    fn activate_all(&mut self) {
        let all = isa::Operand::small_integer(-1).expect("-1 is an inline constant");
        self.mask_instruction(
            Op::s_mov_b32,
            Operand::Fixed(self.gpu.exec()),
            &[Operand::Fixed(all)],
        );
    }

    fn tags(&self) -> Operand {
        Operand::WholeWave(self.selection.func.whole_wave_vgprs - 1)
    }

    fn push(&mut self, kind: Kind, def: Operand, srcs: &[Operand]) {
        self.selection.func.push(kind, &[def], srcs, Mods::default());
    }
}

fn tag(node: Node) -> Operand {
    let number = isa::Operand::constant(node.as_u32().into(), Value::B32);
    Operand::Fixed(number.expect("a literal is any dword"))
}
