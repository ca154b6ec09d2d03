//! How each CLIF value is used, found in one backward sweep before anything is lowered.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, GlobalValue, Inst, InstructionData, Opcode, Value};

use crate::analysis::graph::{Graph, Node};
use crate::analysis::uniformity::Uniformity;
use crate::ir::memory::MemoryInst;
use crate::ir::symbols::Symbols;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Demand {
    /// Stops counting at 255.
    pub uses: u8,
    /// It is an address, or is added or multiplied into one.
    pub feeds_address: bool,
    pub wanted_signed: bool,
    pub wanted_unsigned: bool,
    /// It is used after lanes have left a divergent loop that holds it.
    pub outlives_loop: bool,
}

#[derive(Default)]
pub(super) struct Demands {
    pub of: SecondaryMap<Value, Demand>,
    /// The symbols whose values are taken, with repeats.
    pub symbols: Vec<GlobalValue>,
}

impl Demands {
    pub fn compute(
        &mut self,
        func: &Function,
        graph: &Graph,
        uniformity: &Uniformity,
        symbols: &Symbols,
    ) {
        self.of.clear();
        self.of.resize(func.dfg.num_values());
        self.symbols.clear();
        let count = |of: &mut SecondaryMap<Value, Demand>, value: Value, user: Node| {
            let demand = &mut of[value];
            demand.uses = demand.uses.saturating_add(1);
            demand.outlives_loop |=
                uniformity.outlives_loop(graph, uniformity.defined_in(value), user);
        };
        for (node, data) in graph.nodes.iter().rev() {
            for value in data.terminator.args(func) {
                count(&mut self.of, value, node);
            }
            for inst in
                data.block.into_iter().flat_map(|block| func.layout.block_insts(block).rev())
            {
                let args = func.dfg.inst_args(inst);
                args.iter().for_each(|&arg| count(&mut self.of, arg, node));
                if let Some(memory) = MemoryInst::of(func, symbols, inst) {
                    let sum = memory.in_buffer.map_or(memory.address, |[offset, ..]| offset);
                    self.of[sum].feeds_address = true;
                }
                self.note_operands(func, inst, args);
            }
        }
    }

    fn note_operands(&mut self, func: &Function, inst: Inst, args: &[Value]) {
        use Opcode::*;
        let opcode = func.dfg.insts[inst].opcode();
        if matches!(opcode, Iadd | Isub | Ishl | Imul | Bor | Uextend | Sextend | Ireduce)
            && self.of[func.dfg.first_result(inst)].feeds_address
        {
            args.iter().for_each(|&arg| self.of[arg].feeds_address = true);
        }
        match opcode {
            Sextend | Sshr | Sdiv | Srem | Smin | Smax | FcvtFromSint => {
                args.iter().for_each(|&arg| self.of[arg].wanted_signed = true);
            }
            Uextend => self.of[args[0]].wanted_unsigned = true,
            _ => {}
        }
        if let InstructionData::UnaryGlobalValue { global_value, .. } = func.dfg.insts[inst] {
            self.symbols.push(global_value);
        }
    }
}
