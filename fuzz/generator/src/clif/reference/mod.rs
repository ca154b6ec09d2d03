//! The right result of a kernel: each work-item is stepped through `cranelift-interpreter`.
//!
//! This module adds only what the interpreter lacks: memory outside the stack, GPU operations and
//! f16 arithmetic. A work-item runs until it ends or needs the others, at a barrier or an operation
//! across lanes.

mod corrections;
mod gpu_ops;
mod halves;
mod memory;

use cranelift_amdgpu::GpuOp;
use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{ExternalName, Function, Inst, InstructionData, Opcode, Type};
use cranelift_interpreter::frame::Frame;
use cranelift_interpreter::instruction::DfgInstructionContext;
use cranelift_interpreter::interpreter::InterpreterState;
use cranelift_interpreter::state::State;
use cranelift_interpreter::step::{ControlFlow, step};

use self::memory::Map;
use crate::clif::Case;
use crate::clif::inputs::Inputs;

/// How many instructions one work-item may take between two meetings.
const FUEL: u32 = 200_000;

/// Why a kernel left no memory to compare.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    Trap,
    Undefined(String),
}

/// The buffers that the kernel leaves. `mirrored` changes everything that a kernel must not depend
/// on: the order of work-items, where memory is, and what the stack starts as.
pub fn run(case: &Case, inputs: &Inputs, mirrored: bool) -> Result<[Vec<u8>; 3], Stop> {
    let function = case.module.kernels()[0].function();
    let mut state = InterpreterState::default();
    let map = Map::new(case, inputs, mirrored, &mut state.stack);
    let mut machine = Machine { case, function, state, map, workgroup: 0 };
    for workgroup in 0..case.setup.workgroups {
        machine.workgroup = workgroup;
        machine.state.stack[machine.map.lds.clone()].copy_from_slice(&inputs.lds);
        machine.run_workgroup(inputs, mirrored)?;
    }
    Ok(machine.map.buffers.map(|range| machine.state.stack[range].to_vec()))
}

struct Machine<'a> {
    case: &'a Case,
    function: &'a Function,
    /// Its stack is all of memory.
    state: InterpreterState<'a>,
    map: Map,
    workgroup: u32,
}

struct WorkItem<'a> {
    id: u32,
    /// One frame, which the interpreter borrows.
    frames: Vec<Frame<'a>>,
    next: Inst,
}

impl<'a> Machine<'a> {
    fn run_workgroup(&mut self, inputs: &Inputs, mirrored: bool) -> Result<(), Stop> {
        let layout = &self.function.layout;
        let entry = layout.entry_block().expect("a kernel has a body");
        let addresses = self.map.buffers.each_ref().map(|range| range.start as u64);
        let arguments = inputs.arguments(self.case, addresses).into_iter();
        let arguments: Vec<_> = arguments.map(|(ty, bits)| from_bits(ty, bits)).collect();
        let mut waiting = Vec::new();
        for index in 0..self.case.setup.workgroup_size {
            let mut frame = Frame::new(self.function);
            frame.set_all(self.function.dfg.block_params(entry), arguments.clone());
            let id = if mirrored { self.case.setup.workgroup_size - 1 - index } else { index };
            let next = layout.first_inst(entry).expect("a block has a terminator");
            waiting.extend(self.resume(WorkItem { id, frames: vec![frame], next })?);
        }

        // In a loop all work-items meet, so the earliest meeting can get no more of them.
        let position = |item: &WorkItem| item.next;
        while let Some(meeting) = waiting.iter().map(position).min() {
            let mut present: Vec<_> = waiting.extract_if(.., |item| item.next == meeting).collect();
            self.meet(meeting, &mut present)?;
            for mut item in present {
                item.next = self.after(meeting);
                waiting.extend(self.resume(item)?);
            }
        }
        Ok(())
    }

    /// Returns the work-item if it stopped at a meeting.
    fn resume(&mut self, mut item: WorkItem<'a>) -> Result<Option<WorkItem<'a>>, Stop> {
        self.state.frame_stack = item.frames;
        self.state.frame_offset = self.map.stack_of(item.id);
        let (dfg, layout) = (&self.function.dfg, &self.function.layout);
        for _ in 0..FUEL {
            let inst = item.next;
            let flow = match self.gpu_op(inst) {
                Some(op) if gpu_ops::is_meeting(op) => {
                    item.frames = std::mem::take(&mut self.state.frame_stack);
                    return Ok(Some(item));
                }
                Some(op) => assign(self.run_gpu_op(op, inst, item.id)?),
                None => self.run_instruction(inst, item.id)?,
            };
            let frame = self.state.current_frame_mut();
            item.next = match flow {
                ControlFlow::Assign(values) => {
                    dfg.inst_results(inst).iter().zip(values).for_each(|(&result, value)| {
                        frame.set(result, value);
                    });
                    self.after(inst)
                }
                ControlFlow::Continue => self.after(inst),
                ControlFlow::ContinueAt(block, arguments) => {
                    frame.set_all(dfg.block_params(block), arguments.to_vec());
                    layout.first_inst(block).expect("a block has a terminator")
                }
                ControlFlow::Return(_) => return Ok(None),
                ControlFlow::Trap(_) => return Err(Stop::Trap),
                ControlFlow::Call(..) | ControlFlow::ReturnCall(..) => unreachable!("no helpers"),
            };
        }
        Err(Stop::Undefined("it does not end".into()))
    }

    fn run_instruction(&mut self, inst: Inst, id: u32) -> Result<ControlFlow<'a>, Stop> {
        let dfg = &self.function.dfg;
        match dfg.insts[inst] {
            InstructionData::Load { .. } | InstructionData::Store { .. } => {
                return self.load_or_store(inst, id).map(assign);
            }
            InstructionData::UnaryGlobalValue { .. } => {
                return Ok(assign(Some(DataValue::I32(self.map.lds.start as i32))));
            }
            data if data.memflags().is_some() && data.opcode() != Opcode::Bitcast => {
                let address = self.operand(inst, usize::from(data.opcode() == Opcode::AtomicStore));
                self.map.find(address, dfg.ctrl_typevar(inst), true, id)?;
            }
            _ => {}
        }
        if let Some(result) = halves::evaluate(dfg, inst, |index| self.operand(inst, index)) {
            return Ok(assign(Some(result)));
        }
        if let Some(results) = corrections::evaluate(dfg, inst, |index| self.operand(inst, index)) {
            return Ok(ControlFlow::Assign(results.into()));
        }
        step(&mut self.state, DfgInstructionContext::new(inst, dfg))
            .map_err(|error| Stop::Undefined(format!("{}: {error}", dfg.display_inst(inst))))
    }

    fn gpu_op(&self, inst: Inst) -> Option<GpuOp> {
        let dfg = &self.function.dfg;
        let InstructionData::Call { func_ref, .. } = dfg.insts[inst] else { return None };
        let ExternalName::TestCase(name) = &dfg.ext_funcs[func_ref].name else { return None };
        GpuOp::from_name(str::from_utf8(name.raw()).ok()?)
    }

    fn after(&self, inst: Inst) -> Inst {
        self.function.layout.next_inst(inst).expect("a block has a terminator")
    }

    fn operand(&self, inst: Inst, index: usize) -> u128 {
        bits_of(self.state.current_frame().get(self.function.dfg.inst_args(inst)[index]))
    }

    fn operand_type(&self, inst: Inst, index: usize) -> Type {
        self.function.dfg.value_type(self.function.dfg.inst_args(inst)[index])
    }

    fn result_type(&self, inst: Inst) -> Type {
        self.function.dfg.value_type(self.function.dfg.first_result(inst))
    }
}

fn assign<'a>(result: Option<DataValue>) -> ControlFlow<'a> {
    ControlFlow::Assign(result.into_iter().collect())
}

/// Zero-extended.
fn bits_of(value: &DataValue) -> u128 {
    let mut bytes = [0; 16];
    value.write_to_slice_le(&mut bytes);
    u128::from_le_bytes(bytes)
}

fn from_bits(ty: Type, bits: u128) -> DataValue {
    DataValue::read_from_slice_le(&bits.to_le_bytes(), ty)
}

fn sign_extend(bits: u128, ty: Type) -> i128 {
    (bits << (128 - ty.bits())) as i128 >> (128 - ty.bits())
}
