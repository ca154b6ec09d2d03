//! The hidden arguments of a module that is flagged as code object version 4 or older.
//!
//! The object that is written has version 5. The two layouts share only the three global offsets,
//! with which version 4 starts. So its pointer points at those, and any other read is refused.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::types::I64;
use cranelift_amdgpu::cranelift_codegen::ir::{Inst, Value};

use super::Lowering;
use super::builtin::GLOBAL_OFFSETS;
use super::emit::{Emitter, Shared};
use crate::error::{Result, unsupported};

const GLOBAL_OFFSETS_BYTES: i64 = 3 * 8;

impl Emitter {
    pub fn version_4_hidden_arguments(&mut self) -> Value {
        self.shared(Shared::Version4Arguments, |emit| {
            let arguments = emit.input(GpuOp::ImplicitArgPtr, I64);
            emit.add_constant(arguments, GLOBAL_OFFSETS.into())
        })
    }

    /// Where a load's bytes end, counted from its address operand.
    fn end_of_load(&self, inst: Inst) -> Option<i64> {
        let dfg = &self.func.dfg;
        let bytes = dfg.value_type(*dfg.inst_results(inst).first()?).bytes();
        Some(i64::from(dfg.insts[inst].load_store_offset()?) + i64::from(bytes))
    }
}

impl Lowering<'_, '_> {
    pub(super) fn check_version_4_reads(&self) -> Result<()> {
        let (emit, func) = (&self.emit, &self.emit.func);
        let hidden = emit.shared_value(Shared::Version4Arguments);
        let explicit = emit.shared_value(Shared::Input(GpuOp::KernargPtr));
        let explicit_end = self.kernarg_bytes.next_multiple_of(8) as i64;
        for inst in func.layout.blocks().flat_map(|block| func.layout.block_insts(block)) {
            let end = emit.end_of_load(inst);
            let is_misplaced = |value| {
                Some(value) == hidden && end.is_none_or(|end| end > GLOBAL_OFFSETS_BYTES)
                    || Some(value) == explicit && end.is_some_and(|end| end > explicit_end)
            };
            if func.dfg.inst_values(inst).any(is_misplaced) {
                unsupported!(
                    func.srcloc(inst).bits(),
                    "with an `amdhsa_code_object_version` below 500, the only hidden arguments are \
                     global offsets that are loaded straight from `llvm.amdgcn.implicitarg.ptr`"
                );
            }
        }
        Ok(())
    }
}
