//! Rewrites the atomics that the hardware lacks.
//!
//! Scratch has no atomic instructions and needs none, being private. Elsewhere a compare-and-swap
//! loop stands in. What remains is little-endian: integer loads and stores, 32- and 64-bit integer
//! operations other than `nand`, and the float operations that the GPU has. None says what memory it
//! reaches any more.

use crate::analysis::pointers::{Access, Pointers, Space};
use crate::ir::context::Context;
use crate::ir::edges::normalise;
use crate::ir::edit::resolve_aliases;
use crate::ir::edit::{Emit, Values, cursor_at, instructions, is_big_endian, replace_inst};
use crate::ir::memory::{Action, MemoryInst};
use crate::ir::symbols::Symbols;
use crate::ir::update;
use crate::{
    AtomicMemory, AtomicOp, BufferAccess, Error, GpuOp, Kernel, Mode, Options, Order, Scope, Target,
};
use amdgpu_isa::Op;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F16X2, F32, F64, I8, I16X2, I32, I64};
use cranelift_codegen::ir::{Block, Function, Inst, InstBuilder, MemFlagsData, Type, Value};

/// What decides whether an atomic is native.
pub(crate) struct Hardware<'a> {
    pub target: Target,
    pub kernel: &'a Kernel,
    pub options: &'a Options,
}

#[derive(Clone, Copy)]
struct Atomic {
    address: Value,
    in_buffer: Option<[Value; 3]>,
    action: Action,
    order: Order,
    scope: Scope,
    /// What it may reach, if it says.
    memory: Option<AtomicMemory>,
    ty: Type,
    big_endian: bool,
}

pub(crate) fn run(
    cx: &mut Context,
    pointers: &Pointers,
    hardware: &Hardware,
) -> Result<bool, Error> {
    let Context { func, symbols, graph, .. } = cx;
    if !symbols.needs.atomics {
        return Ok(false);
    }
    let mut changed = false;
    let atomics: Vec<_> =
        instructions(func).filter_map(|i| Some((i, describe(func, symbols, i)?))).collect();
    // From the last to the first, so that splitting a block moves each instruction once.
    for (inst, atomic) in atomics.into_iter().rev() {
        let access =
            if atomic.in_buffer.is_some() { Access::default() } else { pointers.access(inst) };
        if atomic.ty.bits() > 64 && access.space != Space::Scratch {
            let error = Error::unsupported("128-bit atomics work only on stack memory");
            return Err(error.at(func, inst));
        }
        let is_native = hardware.is_native(&atomic, access.space);
        let updates = !matches!(atomic.action, Action::Load | Action::Store(_));
        let is_integer_only = !matches!(atomic.action, Action::Update(op, _) if op.is_float());
        let needs_casts = atomic.big_endian || is_integer_only && !atomic.ty.is_int();
        let has_rule = (atomic.memory.is_none() || atomic.in_buffer.is_some())
            && !matches!(atomic.action, Action::Update(AtomicOp::FlushingFadd, _));
        let mut expander = Expander { cursor: cursor_at(func, inst), symbols, inst, atomic };
        let result = match access.space {
            Space::Scratch => expander.private(atomic.address),
            _ if access.may_be_scratch && updates => Some(expander.by_aperture(is_native)),
            _ if is_native && has_rule && !needs_casts => continue,
            _ => expander.shared(is_native),
        };
        replace_inst(func, inst, result.as_slice());
        changed = true;
    }
    if changed {
        resolve_aliases(func);
        normalise(func, graph);
    }
    Ok(changed)
}

fn describe(func: &Function, symbols: &Symbols, inst: Inst) -> Option<Atomic> {
    let memory @ MemoryInst { address, action, in_buffer, .. } =
        MemoryInst::of(func, symbols, inst)?;
    let (order, scope) = memory.atomic?;
    let ty = func.dfg.value_type(memory.stored().unwrap_or_else(|| func.dfg.first_result(inst)));
    let big_endian = ty != I8 && is_big_endian(func, inst);
    let memory = match symbols.op_of(func, inst) {
        Some(
            GpuOp::AtomicRmwIn(.., memory)
            | GpuOp::VolatileAtomicRmw(.., memory)
            | GpuOp::BufferAtomicRmw(.., memory),
        ) => Some(memory),
        _ => None,
    };
    Some(Atomic { address, in_buffer, action, order, scope, memory, ty, big_endian })
}

impl Hardware<'_> {
    fn is_native(&self, atomic: &Atomic, space: Space) -> bool {
        match atomic.action {
            Action::Load | Action::Store(_) => true,
            _ if atomic.ty.bits() < 32 => false,
            Action::CompareAndSwap { .. } | Action::Update(AtomicOp::Xchg, _) => true,
            _ if atomic.big_endian => false,
            Action::Update(AtomicOp::Add, _) => true,
            Action::Update(AtomicOp::Nand | AtomicOp::UsubCond | AtomicOp::UsubSat, _) => false,
            Action::Update(op, _) if space != Space::Lds && !self.memory_obeys(op, atomic) => false,
            Action::Update(op, _) if op.is_float() => self.has_float(op, atomic, space),
            Action::Update(..) => true,
        }
    }

    /// Whether all the memory that an update may reach carries out its instruction. Add, exchange and
    /// compare-and-swap work everywhere, and aren't asked about.
    fn memory_obeys(&self, op: AtomicOp, atomic: &Atomic) -> bool {
        if self.options.pcie_atomics() {
            return false;
        }
        let promised = self.options.device_memory_atomics().then_some(AtomicMemory::Coarse);
        let fine_grained = self.target.0.features().fine_grained_atomics;
        match promised.or(atomic.memory) {
            Some(AtomicMemory::Coarse) => true,
            Some(AtomicMemory::Own) => fine_grained || !op.is_float(),
            Some(AtomicMemory::Any) => fine_grained && atomic.scope != Scope::System,
            // Only the scope hints at memory that is coherent with the host.
            None => !op.is_float() || atomic.scope != Scope::System,
        }
    }

    fn has_float(&self, op: AtomicOp, atomic: &Atomic, space: Space) -> bool {
        use AtomicOp::{Fadd, FlushingFadd, Fmax, Fmin};
        let [lds, global, flat] = match (op, atomic.ty) {
            (Fadd | FlushingFadd, I16X2) => {
                [Op::ds_pk_add_bf16, Op::global_atomic_pk_add_bf16, Op::flat_atomic_pk_add_bf16]
            }
            (Fadd | FlushingFadd, F16X2) => {
                [Op::ds_pk_add_f16, Op::global_atomic_pk_add_f16, Op::flat_atomic_pk_add_f16]
            }
            (Fadd | FlushingFadd, F32) => {
                [Op::ds_add_f32, Op::global_atomic_add_f32, Op::flat_atomic_add_f32]
            }
            (Fadd | FlushingFadd, F64) => {
                [Op::ds_add_f64, Op::global_atomic_add_f64, Op::flat_atomic_add_f64]
            }
            (Fmin | Fmax, F32) => {
                [Op::ds_min_f32, Op::global_atomic_min_f32, Op::flat_atomic_min_f32]
            }
            (Fmin | Fmax, F64) => {
                [Op::ds_min_f64, Op::global_atomic_min_f64, Op::flat_atomic_min_f64]
            }
            _ => return false,
        };
        let gpu = self.target.0;
        let flushes_unasked = (op, atomic.ty) == (Fadd, F32)
            && gpu.features().atomic_add_f32_flushes
            && !self.kernel.has_mode(Mode::FlushF32Denormals);
        match space {
            Space::Lds => gpu.has(lds),
            _ if flushes_unasked => false,
            Space::Flat => gpu.has(flat),
            // The one instruction that a GPU has for global memory and not for buffers.
            _ if atomic.in_buffer.is_some() && atomic.ty == I16X2 => {
                gpu.has(Op::buffer_atomic_pk_add_bf16)
            }
            _ => gpu.has(global),
        }
    }
}

struct Expander<'a> {
    /// At `inst`, which a new block may come to start with.
    cursor: FuncCursor<'a>,
    symbols: &'a mut Symbols,
    inst: Inst,
    atomic: Atomic,
}

impl Expander<'_> {
    /// A load, the operation and a store.
    fn private(&mut self, address: Value) -> Option<Value> {
        let mut old = None;
        let new = if let Action::Store(value) = self.atomic.action {
            value
        } else {
            let bits = self.cursor.ins().load(
                integer_like(self.atomic.ty),
                MemFlagsData::new(),
                address,
                0,
            );
            let value = *old.insert(self.decode(bits));
            if self.atomic.action == Action::Load {
                return old;
            }
            self.updated(value)
        };
        let bits = self.encode(new);
        self.cursor.ins().store(MemFlagsData::new(), bits, address, 0);
        old
    }

    /// A flat atomic faults on scratch, so lanes that point there take the other way.
    fn by_aperture(&mut self, is_native: bool) -> Value {
        let address = self.atomic.address;
        let is_scratch = self.cursor.op(self.symbols, GpuOp::IsScratch, &[address], I8);
        let (done, result) = self.split(self.atomic.ty);
        let [private, shared] = [(); 2].map(|()| self.block_before(done));
        self.cursor.ins().brif(is_scratch, private, &[], shared, &[]);

        self.cursor.goto_bottom(private);
        let offset = self.cursor.ins().ireduce(I32, address);
        let address = self.cursor.op(self.symbols, GpuOp::ScratchToFlat, &[offset], I64);
        let old = self.private(address).map(Into::into);
        self.cursor.ins().jump(done, &old);

        // A loop splits its block at `inst`, which this jump stands in for.
        self.cursor.goto_bottom(shared);
        self.inst = self.cursor.ins().jump(done, &[]);
        self.cursor.goto_inst(self.inst);
        let old = self.shared(is_native).map(Into::into);
        self.cursor.func.replace(self.inst).jump(done, &old);
        result
    }

    fn shared(&mut self, is_native: bool) -> Option<Value> {
        let Atomic { address, order, scope, ty, .. } = self.atomic;
        let mut args = Values::from_slice(&[address]);
        let op = match self.atomic.action {
            _ if !is_native => return Some(self.swap_loop()),
            Action::Load => GpuOp::AtomicLoad(order, scope),
            Action::Store(value) => {
                args.push(self.encode(value));
                self.cursor.call_op(self.symbols, GpuOp::AtomicStore(order, scope), &args, None);
                return None;
            }
            Action::Update(op, value) if op.is_float() => {
                let op = if op == AtomicOp::FlushingFadd { AtomicOp::Fadd } else { op };
                let op = GpuOp::AtomicRmw(op, order, scope);
                return Some(self.access(op, &[address, value], ty));
            }
            Action::Update(op, value) => {
                args.push(self.encode(value));
                GpuOp::AtomicRmw(op, order, scope)
            }
            Action::CompareAndSwap { expected, replacement } => {
                args.extend([self.encode(expected), self.encode(replacement)]);
                GpuOp::AtomicCas(order, scope)
            }
        };
        let bits = self.access(op, &args, ty.as_int());
        Some(self.decode(bits))
    }

    /// An atomic operation, or its like for a buffer.
    fn access(&mut self, op: GpuOp, args: &[Value], ty: Type) -> Value {
        let mut args = Values::from_slice(args);
        args.insert_many(1, self.atomic.in_buffer.into_iter().flatten());
        let op = match op {
            _ if self.atomic.in_buffer.is_none() => op,
            GpuOp::AtomicRmw(op, order, scope) => {
                GpuOp::BufferAtomicRmw(op, order, scope, AtomicMemory::Coarse)
            }
            GpuOp::AtomicCas(order, scope) => GpuOp::BufferAtomicCas(order, scope),
            _ => GpuOp::BufferLoad(BufferAccess::Volatile),
        };
        self.cursor.op(self.symbols, op, &args, ty)
    }

    /// Retries until memory is still what the new value was computed from. A value under 32 bits is
    /// a field of the aligned dword around it.
    fn swap_loop(&mut self) -> Value {
        let Atomic { mut address, order, scope, ty, .. } = self.atomic;
        let (field, word) = (integer_like(ty), if ty.bits() == 64 { I64 } else { I32 });
        let mut shift = None;
        if let (true, Some([offset, scalar_offset, cache])) = (field != word, self.atomic.in_buffer)
        {
            // The buffer's base is taken to be aligned to a dword.
            let sum = self.cursor.ins().iadd(offset, scalar_offset);
            let byte = self.cursor.ins().band_imm_u(sum, 3);
            shift = Some(self.cursor.ins().ishl_imm_u(byte, 3));
            let dword = self.cursor.ins().isub(sum, byte);
            self.atomic.in_buffer = Some([dword, self.cursor.zero(I32), cache]);
        } else if field != word {
            let low = self.cursor.resize(I32, address, false);
            let byte = self.cursor.ins().band_imm_u(low, 3);
            shift = Some(self.cursor.ins().ishl_imm_u(byte, 3));
            let mask = self.cursor.integer(self.cursor.type_of(address), -4);
            address = self.cursor.ins().band(address, mask);
        }
        let load = GpuOp::AtomicLoad(Order::Relaxed, scope);
        let first = self.access(load, &[address], word);
        let (done, result) = self.split(ty);
        let attempt = self.block_before(done);
        let expected = self.cursor.func.dfg.append_block_param(attempt, word);
        self.cursor.ins().jump(attempt, &[first.into()]);

        self.cursor.goto_bottom(attempt);
        let moved = shift.map_or(expected, |shift| self.cursor.ins().ushr(expected, shift));
        let old_bits = self.cursor.resize(field, moved, false);
        let old = self.decode(old_bits);
        let new = self.updated(old);
        let mut replacement = self.encode(new);
        if let Some(shift) = shift {
            let flips = self.cursor.ins().bxor(old_bits, replacement);
            let flips = self.cursor.ins().uextend(word, flips);
            let flips = self.cursor.ins().ishl(flips, shift);
            replacement = self.cursor.ins().bxor(expected, flips);
        }
        let swap = GpuOp::AtomicCas(order, scope);
        let seen = self.access(swap, &[address, expected, replacement], word);
        let swapped = self.cursor.ins().icmp(IntCC::Equal, seen, expected);
        self.cursor.ins().brif(swapped, done, &[old.into()], attempt, &[seen.into()]);
        result
    }

    /// What memory holds after the operation, if it held `old`.
    fn updated(&mut self, old: Value) -> Value {
        let cursor = &mut self.cursor;
        let (op, value) = match self.atomic.action {
            Action::Load => return old,
            Action::Store(value) => return value,
            Action::Update(op, value) => (op, value),
            Action::CompareAndSwap { expected, replacement } => {
                let matches = cursor.ins().icmp(IntCC::Equal, old, expected);
                return cursor.ins().select(matches, replacement, old);
            }
        };
        update::apply(cursor, self.symbols, op, old, value)
    }

    /// The integer that memory holds for `value`.
    fn encode(&mut self, value: Value) -> Value {
        let bits = self.cursor.reinterpret(integer_like(self.atomic.ty), value);
        if self.atomic.big_endian { self.cursor.ins().bswap(bits) } else { bits }
    }

    fn decode(&mut self, bits: Value) -> Value {
        let bits = if self.atomic.big_endian { self.cursor.ins().bswap(bits) } else { bits };
        self.cursor.reinterpret(self.atomic.ty, bits)
    }

    /// Starts a block with one parameter at `inst`, and leaves the cursor at the end of the old one.
    fn split(&mut self, ty: Type) -> (Block, Value) {
        let func = &mut *self.cursor.func;
        let (head, tail) = (func.layout.pp_block(self.inst.into()), func.dfg.make_block());
        func.layout.split_block(tail, self.inst);
        let param = func.dfg.append_block_param(tail, ty);
        self.cursor.goto_bottom(head);
        (tail, param)
    }

    fn block_before(&mut self, next: Block) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.insert_block(block, next);
        block
    }
}

/// The scalar integer with as many bits.
fn integer_like(ty: Type) -> Type {
    Type::int(ty.bits() as u16).expect("an atomic has 8 to 128 bits")
}
