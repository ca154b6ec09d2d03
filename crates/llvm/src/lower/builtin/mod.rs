//! Calls to functions that have no body: LLVM's intrinsics, AMD's device libraries, and OpenCL's
//! built-in functions. [`names`] says which are known.
//!
//! A call's own types choose the overload. The suffixes of a name are ignored, because JITs spell
//! them loosely.

mod buffer;
mod c11_atomics;
mod constrained;
mod float;
mod float_library;
mod geometric;
mod integer;
mod lanes;
mod launch;
mod library_names;
mod masked;
mod matrix;
mod media;
mod names;
mod opencl;
mod opencl_names;
mod printing;
mod rounding;
mod subgroup;
mod subgroup_extensions;
mod widening;
mod work_group;

use cranelift_amdgpu::cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, TrapCode, Value};
use cranelift_amdgpu::{AtomicOp, Conversion, GpuOp, MatrixOp, Order, Scope, TransposedLoad};

use self::buffer::BufferFn;
use self::float::{FloatFn, MixedFn};
use self::integer::Reduction;
pub use self::integer::{IntFn, Sign};
pub use self::launch::GLOBAL_OFFSETS;
use self::launch::WorkItemFn;
use self::masked::Masked;
use self::matrix::Dot;
use self::opencl::{Format, OpenClFn};
pub use self::printing::{assertion_format, message_writer};
use self::subgroup::SubgroupFn;
pub use self::work_group::collective_slots;
use super::Lowering;
use super::address::{Address, Home};
use super::bulk::Bulk;
use super::value::{Lanes, Lowered, Scalar};
use crate::error::{Result, bail, unsupported};
use crate::syntax::{Atomicity, Flags, GlobalId, Instruction, Operand, RmwOp, Syntax, Term};
use crate::types::{Type, TypeId, space};

/// The trap code of `llvm.trap`.
const TRAP: TrapCode = TrapCode::unwrap_user(1);

/// The bits of `vmcnt` in the immediate of CDNA's `s_waitcnt`. With all set, it does not wait.
const CDNA_VMCNT: u64 = 0xc00f;

const INTERRUPT: u64 = 1;
const GET_REALTIME: u64 = 131;

const OPENCL_ATOMICITY: Atomicity = Atomicity { order: Order::Relaxed, scope: Scope::Device };

#[derive(Clone, Copy, PartialEq)]
enum Builtin {
    /// A hint. If it has a result, zero will do.
    Nothing,
    LifetimeStart,
    StartList,
    CopyList,
    /// Returns its first argument.
    Identity,
    /// `llvm.objectsize`, which may always answer that it doesn't know.
    ObjectSize,
    PointerMask,
    Trap,
    Bulk(Bulk),
    Buffer(BufferFn),
    Masked(Masked),
    Float(FloatFn),
    /// The same, with the hardware's accuracy.
    NativeFloat(FloatFn),
    Mixed(MixedFn),
    Int(IntFn),
    Reduce(Reduction),
    Lanes(lanes::LaneFn),
    DirectedDemotion,
    /// An integer that is always this one.
    Number(u64),
    Counter(GpuOp),
    /// One instruction on `i32`s and floats, by its name in CLIF.
    Instruction(&'static str),
    /// An `i32` that is the same throughout a work-item.
    Input(GpuOp),
    /// A pointer that is the same throughout a launch.
    InputPointer(GpuOp),
    StaticLdsSize,
    /// An operation on nothing that returns nothing.
    Effect(GpuOp),
    /// Half of a barrier, whose argument says which.
    SplitBarrier(GpuOp),
    SetRegister,
    TrigPreop,
    /// `s.waitcnt`.
    WaitCounts,
    /// Whether a flat pointer is in some address space.
    IsIn(GpuOp),
    WorkItem(WorkItemFn),
    /// An intrinsic from before `atomicrmw` had its operation.
    OldAtomic(AtomicOp),
    /// One of OpenCL 1's atomics. Without an operand it uses 1.
    OpenClAtomic(AtomicOp),
    OpenClCompareExchange,
    OpenCl(OpenClFn),
    VectorStore(Format),
    Atomic(c11_atomics::AtomicFn),
    /// An atomic sum of floats that returns nothing.
    AddWithoutResult,
    Library(float_library::LibraryFn),
    Widening(widening::WideningFn, Sign),
    Media(media::MediaFn),
    Constrained,
    Print(printing::PrintFn),
    SaveStack,
    RestoreStack,
    /// `s.sendmsg` and `s.sendmsg.rtn`, each with the one message that a kernel has a use for.
    InterruptHost,
    AskForTime,
    WorkGroup(work_group::WorkGroupFn),
    Extension(subgroup_extensions::ExtensionFn),
    Subgroup(SubgroupFn),
    Dot(Dot),
    Matrix(MatrixOp),
    Convert(Conversion),
    LoadTransposed(TransposedLoad),
}

/// What each declared function of a module is, looked up once.
pub struct Builtins {
    known: Vec<Option<Builtin>>,
    pub has_matrix_instructions: bool,
}

impl Builtins {
    pub fn new(syntax: &Syntax<'_>) -> Self {
        let known: Vec<_> = syntax.globals.iter().map(names::look_up).collect();
        let has_matrix_instructions = known.iter().any(|it| matches!(it, Some(Builtin::Matrix(_))));
        Self { known, has_matrix_instructions }
    }

    fn get(&self, callee: &Operand) -> Option<Builtin> {
        let Term::Global(global) = callee.term else { return None };
        self.known[global.0 as usize]
    }

    /// Whether it only uses the memory that its arguments point to.
    pub fn keeps_no_pointer(&self, callee: &Operand) -> bool {
        matches!(
            self.get(callee),
            Some(Builtin::Nothing | Builtin::LifetimeStart | Builtin::Bulk(_))
        )
    }

    pub fn has(&self, callee: &Operand) -> bool {
        self.get(callee).is_some()
    }
}

impl Lowering<'_, '_> {
    pub(super) fn call_builtin(
        &mut self,
        global: GlobalId,
        call: &Instruction,
        callee: &Operand,
        arguments: &[Operand],
    ) -> Result<Option<Lowered>> {
        let name = self.syntax[global].name;
        let Some(builtin) = self.shared.builtins.known[global.0 as usize] else {
            if self.syntax.never_return.contains(&global) {
                self.trap();
                return (call.ty != TypeId::VOID)
                    .then(|| self.builtin_value(Builtin::Nothing, call, arguments))
                    .transpose();
            }
            if name.starts_with("llvm.") {
                unsupported!(callee.at, "the intrinsic `@{name}` is not supported");
            }
            unsupported!(callee.at, "`@{name}` has no body, and is not a built-in function");
        };
        match builtin {
            // A token only ties calls together.
            Builtin::Nothing if self.types.get(call.ty) == Type::Unsupported("token") => {
                return Ok(Some(self.since(call.ty, self.scalars.len())));
            }
            Builtin::Nothing if call.ty == TypeId::VOID => {}
            Builtin::LifetimeStart => self.start_lifetime(arguments)?,
            Builtin::StartList => self.start_list(arguments)?,
            Builtin::CopyList => self.copy_list(arguments)?,
            Builtin::Trap => self.trap(),
            Builtin::Print(function) => return self.print_function(function, arguments),
            Builtin::Atomic(function) => return self.atomic_function(function, call, arguments),
            Builtin::AddWithoutResult => {
                self.old_atomic(AtomicOp::Fadd, &arguments[..arguments.len().min(2)])?;
            }
            Builtin::Constrained => {
                return self.constrained_intrinsic(name, call, arguments).map(Some);
            }
            Builtin::InterruptHost => {
                if self.immediate_at(arguments, 0)? != INTERRUPT {
                    unsupported!(call.at, "only the message that interrupts the host is supported");
                }
                let event = self.value(self.argument_at(arguments, 1)?, TypeId::I32)?;
                self.emit.gpu_effect(GpuOp::InterruptHost, &[event]);
            }
            Builtin::RestoreStack => {
                let mark = self.pointer(self.argument_at(arguments, 0)?)?;
                let mark = self.effective_address(mark);
                self.emit.gpu_effect(GpuOp::StackRestore, &[mark]);
            }
            Builtin::Bulk(bulk) => self.bulk(bulk, call, arguments)?,
            Builtin::Buffer(function) => return self.buffer_function(function, call, arguments),
            Builtin::Masked(access) => return self.masked_access(access, call, arguments),
            Builtin::VectorStore(format) => self.vector_store(format, arguments)?,
            Builtin::Effect(op) => self.emit.gpu_effect(op, &[]),
            Builtin::SplitBarrier(op) => {
                if self.immediate_at(arguments, 0)? as i16 != -1 {
                    unsupported!(
                        callee.at,
                        "`@{name}` is supported only for the workgroup's barrier, -1"
                    );
                }
                self.emit.gpu_effect(op, &[]);
            }
            Builtin::SetRegister => {
                let field = self.immediate_at(arguments, 0)?;
                self.set_register(field, self.argument_at(arguments, 1)?)?;
            }
            // A workgroup fence waits for every counter, except for `vmcnt` on CDNA.
            Builtin::WaitCounts => {
                if self.immediate_at(arguments, 0)? & CDNA_VMCNT != CDNA_VMCNT {
                    self.emit.gpu_effect(GpuOp::WaitForMemory, &[]);
                }
                self.emit.gpu_effect(GpuOp::Fence(Order::AcqRel, Scope::Workgroup), &[]);
            }
            _ if call.ty == TypeId::VOID => bail!(callee.at, "`@{name}` does not return `void`"),
            _ => return self.builtin_value(builtin, call, arguments).map(Some),
        }
        Ok(None)
    }

    /// CLIF's `trap` ends its block, and LLVM's doesn't.
    pub(super) fn trap(&mut self) {
        let always = self.emit.constant(I8, 1);
        self.emit.ins().trapnz(always, TRAP);
    }

    fn builtin_value(
        &mut self,
        builtin: Builtin,
        call: &Instruction,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let count = self.count_scalars(call.ty)?;
        Ok(match builtin {
            Builtin::Identity => self.operand(self.argument_at(arguments, 0)?)?,
            Builtin::ObjectSize => {
                let wants_minimum = self.immediate_at(arguments, 1)? != 0;
                let ty = if call.ty == TypeId::I32 { call.ty } else { TypeId::I64 };
                let most = u64::MAX >> (64 - self.lane_bits(ty));
                self.single(ty, Scalar::Constant(if wants_minimum { 0 } else { most }))
            }
            Builtin::PointerMask => {
                if self.space(self.argument_at(arguments, 0)?)? == space::BUFFER {
                    unsupported!(call.at, "`llvm.ptrmask` is not supported in address space 7");
                }
                let (ty, bits) = (arguments[0].ty, self.bits_type(arguments[0].ty));
                let [pointer, mask] = self.arguments(arguments, [ty, bits])?;
                let pointer = self.pointers_to_bits(pointer);
                let masked =
                    self.map(bits, [pointer, mask], Lanes::Singly, |emit, [pointer, mask]| {
                        emit.ins().band(pointer, mask)
                    });
                self.bits_to_pointers(masked, ty)
            }
            Builtin::Float(function) => self.float_function(function, call.flags, arguments)?,
            Builtin::NativeFloat(function) => {
                self.float_function(function, Flags::APPROXIMATE, arguments)?
            }
            Builtin::Mixed(function) => self.mixed_function(function, call.ty, arguments)?,
            Builtin::Int(function) if arguments.first().is_some_and(|it| self.is_wide(it.ty)) => {
                self.wide_function(function, call.ty, arguments)?
            }
            Builtin::Int(function) => self.integer_function(function, call.ty, arguments)?,
            Builtin::Reduce(reduction) => self.reduce_vector(reduction, arguments)?,
            Builtin::Input(op) => {
                if matches!(op, GpuOp::LaneId | GpuOp::WaveId) {
                    self.check_wave_size()?;
                }
                let value = self.emit.input(op, I32);
                self.unpack(TypeId::I32, value)
            }
            Builtin::InputPointer(op) => {
                let ty = self.types.intern(Type::Pointer(space::CONSTANT));
                let base = if op == GpuOp::ImplicitArgPtr && self.syntax.has_version_4_arguments {
                    self.emit.version_4_hidden_arguments()
                } else {
                    self.emit.input(op, self.clif_type(ty))
                };
                self.single(ty, Scalar::Address(Address::object(base, Home::Global)))
            }
            Builtin::TrigPreop => {
                let operands = self.scalar_arguments(arguments, [TypeId::DOUBLE, TypeId::I32])?;
                let bits = self.emit.gpu_like(GpuOp::TrigPreop, &operands);
                self.unpack(TypeId::DOUBLE, bits)
            }
            Builtin::Lanes(function) => self.lane_function(function, call.ty, arguments)?,
            Builtin::DirectedDemotion => self.directed_demotion(call.ty, arguments)?,
            Builtin::Number(number) => self.single(TypeId::I32, Scalar::Constant(number)),
            Builtin::Counter(op) => {
                let count = self.emit.gpu(op, I64, &[]);
                self.unpack(TypeId::I64, count)
            }
            Builtin::AskForTime if self.immediate_at(arguments, 0)? == GET_REALTIME => {
                let count = self.emit.gpu(GpuOp::SteadyCounter, I64, &[]);
                let ty = if call.ty == TypeId::I32 { call.ty } else { TypeId::I64 };
                let count = self.emit.resize(count, self.clif_type(ty));
                self.unpack(ty, count)
            }
            Builtin::AskForTime => {
                unsupported!(call.at, "only the message that asks for the time is supported")
            }
            Builtin::SaveStack => {
                let mark = self.emit.gpu(GpuOp::StackSave, I64, &[]);
                let space =
                    if call.ty == TypeId::FLAT_POINTER { space::FLAT } else { space::PRIVATE };
                let ty = self.types.intern(Type::Pointer(space));
                self.single(ty, Scalar::Address(Address::object(mark, Home::Stack)))
            }
            Builtin::Library(function) => self.library_function(function, call.ty, arguments)?,
            Builtin::Widening(function, sign) => {
                self.widening_function(function, sign, call.ty, arguments)?
            }
            Builtin::Media(function) => self.media_function(function, arguments)?,
            Builtin::WorkGroup(function) => self.work_group_function(function, arguments)?,
            Builtin::Extension(function) => self.extension_function(function, arguments)?,
            Builtin::Instruction(name) => self.named_instruction(name, arguments)?,
            Builtin::StaticLdsSize => {
                let size = self.static_lds_size();
                self.unpack(TypeId::I32, size)
            }
            Builtin::IsIn(op) => {
                let [pointer] = self.scalar_arguments(arguments, [TypeId::FLAT_POINTER])?;
                let answer = self.emit.gpu(op, I8, &[pointer]);
                self.unpack(TypeId::I1, answer)
            }
            Builtin::WorkItem(function) => self.work_item_function(function, call.ty, arguments)?,
            Builtin::OldAtomic(op) => self.old_atomic(op, arguments)?,
            Builtin::OpenClAtomic(op) => {
                let ty = if call.ty == TypeId::I64 { call.ty } else { TypeId::I32 };
                let one = Operand { ty, at: call.at, term: Term::Bits(1) };
                let operands =
                    [*self.argument_at(arguments, 0)?, *arguments.get(1).unwrap_or(&one)];
                self.atomic_rmw(
                    RmwOp::Native(op),
                    OPENCL_ATOMICITY,
                    Flags::COARSE_MEMORY,
                    None,
                    &operands,
                )?
            }
            Builtin::OpenClCompareExchange => {
                self.argument_at(arguments, 2)?;
                let exchange = Instruction { align: None, ..*call };
                let result = self.compare_exchange(&exchange, OPENCL_ATOMICITY, arguments)?;
                result.part(arguments[1].ty, 0, result.len as usize - 1)
            }
            Builtin::Subgroup(function) => self.subgroup_function(function, call.ty, arguments)?,
            Builtin::OpenCl(function) => self.opencl_function(function, call.ty, arguments)?,
            Builtin::Dot(dot) => self.dot(dot, arguments)?,
            Builtin::Matrix(op) => self.matrix(op, arguments)?,
            Builtin::Convert(conversion) => self.convert_small(conversion, call.ty, arguments)?,
            Builtin::LoadTransposed(load) => self.load_transposed(load, call.ty, arguments)?,
            _ => self.collect(call.ty, std::iter::repeat_n(Scalar::Constant(0), count)),
        })
    }

    fn named_instruction(&mut self, name: &str, arguments: &[Operand]) -> Result<Lowered> {
        let op = GpuOp::from_name(name).expect("it is in the table");
        let mut words = Vec::new();
        for argument in arguments {
            let ty = if argument.ty == TypeId::FLOAT { argument.ty } else { TypeId::I32 };
            let value = self.value(argument, ty)?;
            words.push(self.emit.bitcast(value, I32));
        }
        let result = self.emit.gpu(op, I32, &words);
        Ok(self.unpack(TypeId::I32, result))
    }

    /// The scope argument never had a meaning: LLVM upgrades these calls with device scope, and with
    /// the metadata that keeps them one instruction.
    fn old_atomic(&mut self, op: AtomicOp, arguments: &[Operand]) -> Result<Lowered> {
        self.argument_at(arguments, 1)?;
        let order = match arguments.get(2).map(|order| order.term) {
            Some(Term::Bits(2)) => Order::Relaxed,
            Some(Term::Bits(4)) => Order::Acquire,
            Some(Term::Bits(5)) => Order::Release,
            Some(Term::Bits(6)) => Order::AcqRel,
            _ => Order::SeqCst,
        };
        let mut flags = Flags::COARSE_MEMORY | Flags::MAY_FLUSH;
        flags.set(
            Flags::VOLATILE,
            arguments.get(4).is_some_and(|it| matches!(it.term, Term::Bits(1))),
        );
        self.atomic_rmw(
            RmwOp::Native(op),
            Atomicity { order, scope: Scope::Device },
            flags,
            None,
            arguments,
        )
    }

    pub(super) fn argument_at<'o>(
        &self,
        arguments: &'o [Operand],
        index: usize,
    ) -> Result<&'o Operand> {
        match arguments.get(index) {
            Some(argument) => Ok(argument),
            None => bail!(self.emit.at, "this call needs at least {} arguments", index + 1),
        }
    }

    /// The first arguments, which must have these types.
    fn arguments<const COUNT: usize>(
        &mut self,
        arguments: &[Operand],
        types: [TypeId; COUNT],
    ) -> Result<[Lowered; COUNT]> {
        let mut values = [self.since(TypeId::VOID, self.scalars.len()); COUNT];
        for (index, ty) in types.into_iter().enumerate() {
            let argument = self.argument_at(arguments, index)?;
            let (lanes, element) = self.types.lanes(ty);
            // OpenCL lets a scalar stand for a vector, as in `max(vector, 0)`.
            if argument.ty != element {
                self.expect_type(argument, ty)?;
            }
            values[index] = self.operand(argument)?;
            if argument.ty != ty {
                let lane = self.scalar(values[index], 0);
                values[index] = self.collect(ty, std::iter::repeat_n(lane, lanes));
            }
        }
        Ok(values)
    }

    /// The first arguments, which must all have one type.
    pub(super) fn alike<const COUNT: usize>(
        &mut self,
        arguments: &[Operand],
    ) -> Result<[Lowered; COUNT]> {
        let first = self.argument_at(arguments, 0)?.ty;
        let mut types = arguments.iter().take(COUNT).map(|argument| argument.ty);
        let vector = types.find(|&ty| ty != first && self.types.lanes(ty).1 == first);
        self.arguments(arguments, [vector.unwrap_or(first); COUNT])
    }

    fn scalar_arguments<const COUNT: usize>(
        &mut self,
        arguments: &[Operand],
        types: [TypeId; COUNT],
    ) -> Result<[Value; COUNT]> {
        Ok(self.arguments(arguments, types)?.map(|value| self.lane(value, 0)))
    }

    pub(super) fn immediate(&self, argument: &Operand) -> Result<u64> {
        match argument.term {
            Term::Bits(bits) => Ok(bits),
            Term::Zero | Term::Undefined => Ok(0),
            _ => bail!(argument.at, "this argument must be a literal"),
        }
    }

    fn immediate_at(&self, arguments: &[Operand], index: usize) -> Result<u64> {
        self.immediate(self.argument_at(arguments, index)?)
    }

    /// A struct of two members.
    pub(super) fn pair_of(&mut self, members: [Lowered; 2]) -> Lowered {
        let types = members.map(|member| member.ty).to_vec();
        let ty = self.types.derive(|interner| interner.literal_struct(types, false));
        self.join(ty, &members)
    }
}
