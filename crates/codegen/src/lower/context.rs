//! The terms that the rules declare `extern`. Each is documented where it is declared, in `isle/`.

use amdgpu_isa::{self as isa, CachePolicy, Dpp, Format, Mods, Op};
use amdgpu_object::{Hidden, InputSgpr};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::{Offset32, Uimm8};
use cranelift_codegen::ir::{
    AtomicRmwOp, BlockCall, Endianness, FuncRef, GlobalValue, Inst, InstructionData, MemFlags,
    StackSlot, Type, Value, ValueList, types,
};
use smallvec::SmallVec;

use super::builder::{Action, Made, Recipe};
use super::inputs::Input;
use super::known::Known;
use super::operands::{Arg, Mask, Place, Sgpr, Src, Vgpr};
use super::rules::*;
use super::{Lowering, dwords_of};
use crate::analysis::pointers::Space;
use crate::ir::convention::Reserved;
use crate::ir::isle::{BlockArray2, ValueArray2, ValueArray3, ValueSlice, clif_terms, terms};
use crate::ir::mir::{Bank, Condition, Drain, Effect, Kind, LdsLoads, Operand, Pseudo};
use crate::{AtomicOp, Axis, GpuOp, Instruction, Mode, Order};

impl Context for Lowering<'_> {
    clif_terms!(this => this.source.func);

    // Numbers.
    terms! { this;
        unit() -> () = ();
        in_units(bytes: i64, unit: i64) -> Option<i64> =
            (bytes % unit == 0 && (0..256).contains(&(bytes / unit))).then(|| bytes / unit);
        either_bits(left: i64, right: i64) -> i64 = left | right;
        dword_of_byte(byte: i64) -> i64 = byte / 4;
    }

    // CLIF.
    terms! { this;
        def_inst(value: Value) -> Option<Inst> =
            this.source.func.dfg.value_def(value).inst().filter(|_| !this.has_left_loop_of(value));
        is_vector(ty: Type) -> bool = ty.is_vector();
        class(ty: Type) -> Class = match ty {
            types::I8 | types::I16 | types::I32 => Class::Word,
            types::I64 => Class::Long,
            types::F16 => Class::Half,
            types::F32 => Class::Single,
            types::F64 => Class::Double,
            types::I16X2 => Class::WordPair,
            types::F16X2 => Class::HalfPair,
            types::F32X2 => Class::SinglePair,
            _ => Class::Bundle,
        };
        constant_value(value: Value) -> Option<i64> = {
            let Output::Bits { bits } = this.values[value].output else { return None };
            let unused = 64u32.checked_sub(this.source.func.dfg.value_type(value).bits())?;
            Some(this.builder.pool.constant(bits)? << unused >> unused)
        };
        promises_alignment(flags: MemFlags) -> bool = this.source.func.dfg.mem_flags[flags].aligned();
        clif_atomic(op: &AtomicRmwOp) -> AtomicOp = AtomicOp::of_clif(*op);
        gpu_op(callee: FuncRef) -> Option<GpuOp> = Some(this.source.symbols.op(callee));
        operation_symbol(symbol: GlobalValue) -> Option<GpuOp> = this.source.symbols.symbol(symbol).input();
        variable_symbol(symbol: GlobalValue) -> Option<i64> =
            Some(this.source.symbols.symbol(symbol).variable()? as i64);
        acquires(order: &Order) -> bool = order.acquires();
        releases(order: &Order) -> bool = order.releases();
    }

    // What is known about values, and about the instruction being lowered.
    terms! { this;
        is_uniform(value: Value) -> bool =
            this.builder.uniformity.is_uniform(this.builder.graph, value, this.builder.node);
        is_quiet(value: Value, depth: i64) -> bool =
            super::quiet::is_quiet(this.source.func, this.source.symbols, value, depth);
        result_is_used() -> bool = this.demands.of[this.result()].uses > 0;
        result_is_integer() -> bool = this.source.func.dfg.value_type(this.result()).is_int();
        result_is_sign_extended() -> bool = {
            let demand = this.demands.of[this.result()];
            demand.wanted_signed && !demand.wanted_unsigned
        };
        space() -> Space = this.source.pointers.access(this.current()).space;
        is_unchanging() -> bool = this.source.pointers.access(this.current()).unchanging;
        lowered(value: Value) -> Output = match &this.values[value] {
            lowered if this.has_left_loop_of(value) => Output::Bits { bits: lowered.per_lane },
            lowered => lowered.output,
        };
        sum(value: Value) -> Sum = match this.values[value].sum {
            Some(sum) if !this.has_left_loop_of(value) => sum,
            _ => this.whole_sum(value),
        };
        done(output: &Output) -> Output = *output;
        summed(sum: &Sum) -> Sum = *sum;
        constant_result() -> Src = this.constant_bits();
    }

    // The kernel and the GPU.
    terms! { this;
        in_mode(mode: &Mode) -> bool = this.source.kernel.has_mode(*mode);
        has_op(op: &Op) -> bool = this.source.gpu.has(*op);
        wave_size() -> i64 = this.source.gpu.wave_size().into();
        dword_count_of_mask() -> i64 = this.source.gpu.mask_dwords().into();
        mask_op(narrow: &Op, wide: &Op) -> Op = *[narrow, wide][this.source.gpu.mask_dwords() as usize - 1];
        max_workgroup_size() -> i64 = this.source.kernel.max_workgroup_size().into();
        extent(axis: i64) -> i64 = match this.source.kernel.workgroup_size() {
            Some(size) => size[axis as usize].into(),
            None => this.max_workgroup_size(),
        };
        axis_number(axis: Axis) -> i64 = axis as i64;
        packs_workitem_ids() -> bool = this.source.gpu.features().packed_workitem_ids;
        packs_workgroup_ids() -> bool = this.source.gpu.features().workgroup_ids_in_ttmp;
        cache_policy() -> CachePolicy = this.source.gpu.features().cache_policy;
        workgroup_spans_caches() -> bool = this.source.gpu.features().wgp_mode;
        scratch_needs_register() -> bool = !this.source.gpu.features().scratch.without_address;
        may_be_scratch_base(base: Src) -> bool =
            this.source.gpu.features().scratch.signed_base || this.fits_unsigned(base, 31);
        offset_field(op: &Op, offset: i64) -> i64 = {
            let format = op.info().format;
            let (least, greatest) = this.source.gpu.offsets(format).into_inner();
            // Scalar loads drop the low bits of the base and of the offset separately.
            let is_scalar = format == Format::Smem;
            let least = if is_scalar { 0 } else { least.into() };
            let fits = (least..=greatest.into()).contains(&offset);
            (if fits { offset } else { offset & i64::from(greatest) }) & if is_scalar { !3 } else { !0 }
        };
    }

    // Inputs and variables.
    terms! { this;
        workitem_register(axis: i64) -> Src = this.inputs.workitem_id(&mut this.builder, axis as usize);
        reads_only_workitem_x() -> bool = this.source.convention.is_none() && this.demands.symbols.iter().all(|&global| {
            !matches!(this.source.symbols.symbol(global).input(), Some(GpuOp::WorkitemId(Axis::Y | Axis::Z)))
        });
        workgroup_register(axis: i64) -> Src = this.inputs.workgroup_id(&mut this.builder, axis as usize);
        wave_register() -> Src = this.inputs.register(&mut this.builder, Input::Ttmp(8));
        kernarg_pointer() -> Sgpr = {
            let pointer = this.inputs.register(&mut this.builder, Input::Sgpr(InputSgpr::KernargPointer));
            Sgpr(this.builder.pool.with_fact(pointer, Known::multiple_of(16)))
        };
        dispatch_pointer() -> Sgpr = {
            let pointer = this.inputs.register(&mut this.builder, Input::Sgpr(InputSgpr::DispatchPointer));
            Sgpr(this.builder.pool.with_fact(pointer, Known::multiple_of(64)))
        };
        hidden_offset() -> i64 = {
            this.inputs.reads_hidden_arguments = true;
            Hidden::block_offset(this.inputs.kernargs.size).into()
        };
        shared_base() -> Sgpr = Sgpr(this.builder.pool.single(Place::Special(isa::Operand::SharedBase)));
        private_base() -> Sgpr = Sgpr(this.builder.pool.single(Place::Special(isa::Operand::PrivateBase)));
        stack_offset(slot: StackSlot) -> i64 = this.addresses.of_slot(slot).into();
        variable_address(index: i64) -> Sgpr = Sgpr(this.address_of_variable(index as usize));
    }

    // Calls.
    terms! { this;
        put_word(index: i64, word: Src) -> () = this.write_word(index, word);
        get_word(index: i64) -> Src = this.read_word(index);
        call_function(index: i64) -> () = this.call(index);
        frame_base() -> Src = match this.source.symbols.needs.is_callee {
            true => this.offset_in(Reserved::frame_base),
            false => this.imm(0).0,
        };
        frame_end() -> Src = this.offset_in(Reserved::stack_top);
        raise_stack_top(top: Sgpr) -> () = this.raise_stack(top.0);
    }

    // Operands.
    terms! { this;
        sgpr_src(operand: Sgpr) -> Src = operand.0;
        vgpr_src(operand: Vgpr) -> Src = operand.0;
        mask_sgpr(mask: Mask) -> Sgpr = Sgpr(mask.0);
        as_mask(operand: Sgpr) -> Mask = Mask(operand.0);
        no_vgpr() -> Vgpr = Vgpr(Src::ABSENT);
        no_sgpr() -> Sgpr = Sgpr(Src::ABSENT);
        plain(src: Src) -> Arg = Arg { src, neg: false, abs: false };
        negated(arg: Arg) -> Arg = Arg { neg: !arg.neg, ..arg };
        absolute(arg: Arg) -> Arg = Arg { neg: false, abs: true, ..arg };
        unmodified(arg: Arg) -> Option<Src> = (!arg.neg && !arg.abs).then_some(arg.src);
        imm(bits: i64) -> Sgpr = Sgpr(this.builder.pool.constants([bits as u32]));
        imm64(bits: i64) -> Sgpr = Sgpr(this.builder.pool.constants([bits as u32, (bits >> 32) as u32]));
        float_imm(ty: Type, bits: i64) -> Src = {
            let float = f32::from_bits(bits as u32);
            match ty {
                types::F16 => this.imm(half::f16::from_f32(float).to_bits().into()).0,
                types::F32 => this.imm(bits).0,
                _ => this.imm64(f64::from(float).to_bits() as i64).0,
            }
        };
        known(src: Src) -> Option<i64> = this.builder.pool.constant(src);
        undefined() -> Src = this.builder.pool.single(Place::Undefined);
        exec() -> Mask = Mask(this.builder.pool.single(Place::Special(this.source.gpu.exec())));
        is_scalar(src: Src) -> bool = this.builder.pool.is_scalar(src);
        scalar(src: Src) -> Option<Sgpr> = this.builder.pool.is_scalar(src).then_some(Sgpr(src));
        to_vgpr(src: Src) -> Vgpr = Vgpr(match this.builder.pool.is_vector(src) {
            true => src,
            false => this.builder.build(Recipe::new(Action::Copy(Bank::Vector), &[src])),
        });
        concat(first: Src, second: Src) -> Src = this.builder.pool.concat(&[first, second]);
        concat_sgprs(first: Sgpr, second: Sgpr) -> Sgpr = Sgpr(this.concat(first.0, second.0));
        dwords(src: Src, first: i64, count: i64) -> Src = src.slice(first as u32, count as u32);
        dword_count(src: Src) -> i64 = src.len.into();
        halves(src: Src) -> Option<(Src, Src)> = (src.len > 1).then(|| {
            let half = src.len / 2;
            (src.slice(0, half), src.slice(half, src.len - half))
        });
        whole(src: Src) -> Option<()> = {
            let is_inline = |bits| isa::Operand::inline(bits as u64, isa::Value::B64).is_some();
            let builder = &this.builder;
            let is_whole = builder.pool.constant(src).is_some_and(is_inline) || builder.aligned_part(src).is_some();
            (src.len == 2 && is_whole).then_some(())
        };
        same(left: Src, right: Src) -> bool = this.builder.pool.same(left, right);
        repeat(ty: Type, src: Src) -> Src = {
            let copies = SmallVec::<[Src; 16]>::from_elem(src, (dwords_of(ty) / src.len) as usize);
            this.builder.pool.concat(&copies)
        };
        replace_dwords(old: Src, first: i64, new: Src) -> Src = {
            let end = first as u32 + new.len;
            this.builder.pool.concat(&[old.slice(0, first as u32), new, old.slice(end, old.len - end)])
        };
    }

    // Known bits, and where a result came from.
    terms! { this;
        fits_unsigned(src: Src, width: i64) -> bool = this.facts(src).greatest() >> width == 0;
        fits_signed(src: Src, width: i64) -> bool = i64::from(this.facts(src).signed_width()) <= width;
        has_none_of(src: Src, mask: i64) -> bool = !this.facts(src).zeros & mask as u32 == 0;
        sum_fits(left: Src, right: Src, width: i64) -> bool =
            (this.facts(left).greatest() + this.facts(right).greatest()) >> width == 0;
        product_fits(left: Src, right: Src, width: i64) -> bool =
            (this.facts(left).greatest() * this.facts(right).greatest()) >> width == 0;
        signed_product_fits_dword(left: Src, right: Src) -> bool =
            this.facts(left).signed_width() + this.facts(right).signed_width() <= 32;
        at_most(src: Src, greatest: i64) -> Src =
            this.builder.pool.with_fact(src, Known::at_most(greatest as u32));
        sign_extended(src: Src) -> Option<Src> =
            (src.len == 2 && this.is_sign_of(src.slice(1, 1), src.slice(0, 1))).then(|| src.slice(0, 1));
        made_by1(src: Src) -> Option<(Op, Src)> = this.made_by3(src).map(|(op, only, ..)| (op, only));
        made_by(src: Src) -> Option<(Op, Src, Src)> =
            this.made_by3(src).map(|(op, first, second, _)| (op, first, second));
        made_by3(src: Src) -> Option<(Op, Src, Src, Src)> = {
            let made = this.builder.maker(src).filter(|made| !made.shared && made.node == this.builder.node)?;
            plain_instruction(made)
        };
        came_from(src: Src) -> Option<(Op, Src, Src, Src)> = plain_instruction(this.builder.maker(src)?);
        insertion(size: i64, old: Src, byte: i64, new: Src) -> Option<Shuffle> =
            this.shuffle_for_insert(size as u32, old, byte as u32, new);
        holds_dot_product(left: Src, right: Src) -> bool = this.regroup_sum(left, right);
        next_term() -> Term = this.terms.pop().unwrap_or(Term::End);
        bare_product(src: Src) -> Option<(Op, Src, Src)> = {
            let (op, first, second, addend) = plain_instruction(this.builder.maker(src)?)?;
            let is_product = matches!(op, Op::v_mad_u64_u32 | Op::v_mad_i64_i32);
            (is_product && this.builder.pool.constant(addend) == Some(0)).then_some((op, first, second))
        };
        carry_of(src: Src) -> Mask = Mask(this.builder.maker(src).expect("a sum was just made").carry);
        fit_one_instruction(first: Src, second: Src, third: Src) -> bool =
            this.builder.fit_one_instruction([first, second, third]);
    }

    // Instructions across lanes.
    terms! { this;
        dpp(control: i64, rows: i64, banks: i64, bound_ctrl: bool) -> Dpp =
            Dpp { row_mask: rows as u8, bank_mask: banks as u8, bound_ctrl, ..Dpp::new(control as u16) };
        has_dpp_control(control: i64) -> bool = super::cross_lane::has_dpp_control(this.source.gpu, control);
        writes_every_lane(dpp: Dpp) -> bool = dpp == Dpp { bound_ctrl: true, ..Dpp::new(dpp.control) };
        across_lanes(op: &Op, first: Src, second: Src, third: Src, fourth: Src, imm: i64) -> Src = {
            let mods = Mods { imm: imm as i32, ..Mods::default() };
            this.builder.across_lanes(*op, &[first, second, third, fourth], mods)
        };
        permute_row(op: &Op, old: Src, src: Src, picks: Src, inactive: bool, zero: bool) -> Src = {
            let mods = Mods { op_sel: u8::from(inactive) | u8::from(zero) << 1, ..Mods::default() };
            let args = match picks.len {
                1 => [src, picks, old, Src::ABSENT],
                _ => [src, picks.slice(0, 1), picks.slice(1, 1), old],
            };
            this.builder.across_lanes(*op, &args, mods)
        };
        swap_rows(op: &Op, pair: Src) -> Src = this.builder.swap_rows(*op, pair);
        named_instruction(instruction: Instruction) -> Option<Src> = this.lower_named(instruction.0);
        dpp_move(src: Src, dpp: Dpp) -> Src = this.builder.dpp_move(src, dpp);
        temporary(number: i64) -> Src = this.builder.whole_wave_register(number as u8);
        assign(op: &Op, def: Src, first: Src, second: Src, third: Src, fourth: Src) -> () =
            this.builder.assign(*op, def, &[first, second, third, fourth], None);
        assign_dpp(op: &Op, def: Src, first: Src, second: Src, dpp: Dpp) -> () =
            this.builder.assign(*op, def, &[first, second], Some(dpp));
        relative_move(op: &Op, first: Src, index: Sgpr, tuple: Src) -> Src =
            this.builder.relative_move(*op, first, index.0, tuple);
        in_order(op: &Op, first: Src, second: Src) -> Src =
            this.builder.emit(&Recipe::new(Action::Machine(*op), &[first, second]), Effect::Ordered)[0];
        instruction_for(op: &GpuOp) -> Option<Found> = {
            let gpu = this.source.gpu;
            let op = match op {
                GpuOp::Matrix(product) => product.instruction(gpu),
                GpuOp::Dot(product) => product.instruction(gpu),
                GpuOp::Convert(conversion) => conversion.instruction(gpu),
                GpuOp::LoadTransposed(load) => load.instruction(gpu),
                _ => None,
            };
            op.map(|op| Found::Op { op })
        };
        matrix_product(product: &GpuOp, op: &Op) -> Option<Src> = this.matrix_product(*product, *op);
        convert(conversion: &GpuOp, op: &Op) -> Option<Src> = this.convert(*conversion, *op);
        load_transposed(op: &Op, address: &Address) -> Src = this.load_transposed(*op, *address);
        integer_dot(op: &Op, left: Src, right: Src, addend: Src, left_signed: bool, right_signed: bool, clamp: bool) -> Src = {
            let mods = Mods { neg: u8::from(left_signed) | u8::from(right_signed) << 1, clamp, ..Mods::default() };
            this.builder.build(Recipe { mods, ..Recipe::new(Action::Machine(*op), &[left, right, addend]) })
        };
    }

    // Instructions.
    terms! { this;
        salu1(op: &Op, only: Sgpr) -> Sgpr = Sgpr(this.build(*op, &[only.0]));
        salu2(op: &Op, first: Sgpr, second: Sgpr) -> Sgpr = Sgpr(this.build(*op, &[first.0, second.0]));
        salu_chain(test: &Test, op: &Op, first: Sgpr, second: Sgpr) -> Sgpr = {
            let Test::Scc { op: test, a, b } = *test;
            let recipe = Recipe::new(Action::Chain { test, op: *op }, &[first.0, second.0, a.0, b.0]);
            Sgpr(this.builder.build(recipe))
        };
        salu_after(test: &Test, op: &Op, first: Sgpr, second: Sgpr) -> Sgpr = {
            let both = this.salu_chain(test, op, first, second).0;
            let own = both.slice(both.len - first.0.len, first.0.len);
            let facts = Known::after(*op, [this.facts(first.0), this.facts(second.0), Known::NOTHING]);
            Sgpr(this.builder.pool.with_fact(own, facts))
        };
        valu1(op: &Op, only: Arg) -> Src = this.builder.build(vector_recipe(*op, &[only]));
        valu2(op: &Op, first: Arg, second: Arg) -> Src = this.builder.build(vector_recipe(*op, &[first, second]));
        valu3(op: &Op, first: Arg, second: Arg, third: Arg) -> Src =
            this.builder.build(vector_recipe(*op, &[first, second, third]));
        is_widened_half(arg: Arg) -> bool = this.half_behind(arg.src).is_some();
        mixed_multiply_add(first: Arg, second: Arg, third: Arg) -> Src = {
            let mut recipe = vector_recipe(Op::v_fma_mix_f32, &[first, second, third]);
            for index in 0..3 {
                if let Some((dword, is_high)) = this.half_behind(recipe.args[index]) {
                    recipe.args[index] = dword;
                    recipe.mods.op_sel |= u8::from(is_high) << index;
                    recipe.mods.op_sel_hi |= 1 << index;
                }
            }
            this.builder.build(recipe)
        };
        saturating2(op: &Op, first: Arg, second: Arg) -> Src = {
            let mut recipe = vector_recipe(*op, &[first, second]);
            recipe.mods.clamp = true;
            this.builder.build(recipe)
        };
        vcmp(op: &Op, first: Arg, second: Arg) -> Mask = Mask(this.valu2(op, first, second));
        read_uniform(only: Vgpr) -> Sgpr = Sgpr(this.build(Op::v_readfirstlane_b32, &[only.0]));
        scale_dividend(op: &Op, dividend: Src, divisor: Src) -> Src = {
            let recipe = Recipe::new(Action::Machine(*op), &[dividend, divisor, dividend]);
            let [scaled, _] = this.builder.emit(&recipe, Effect::None);
            let func = &mut this.builder.out.func;
            let flag = func.insts.last().expect("it was just emitted").defs.end - 1;
            func.operands[flag as usize] = Operand::Fixed(this.source.gpu.vcc());
            scaled
        };
        vector_load(op: &Op, address: &Address, cache: i64) -> Src =
            this.access(*op, *address, [Src::ABSENT; 2], true, cache);
        vector_store(op: &Op, address: &Address, data: Vgpr, cache: i64) -> () =
            _ = this.access(*op, *address, [data.0, Src::ABSENT], false, cache);
        vector_atomic(op: &Op, address: &Address, first: Vgpr, second: Vgpr, returns: bool, cache: i64) -> Src =
            this.access(*op, *address, [first.0, second.0], returns, cache);
        lds_load(op: &Op, address: &Address, lds: Sgpr, cache: i64) -> () =
            _ = this.access(*op, *address, [lds.0, Src::ABSENT], false, cache);
        note_lds_loads(note: &LdsLoads) -> () = this.pseudo(Pseudo::LdsLoads(*note));
        wait_for_groups(count: i64) -> () =
            this.pseudo(Pseudo::LdsLoads(LdsLoads::Wait(count.try_into().unwrap_or(u8::MAX))));
        scalar_load(op: &Op, base: Sgpr, index: Sgpr, offset: i64) -> Src =
            this.load_scalar(*op, base.0, index.0, offset);
        side_effect(op: &Op, imm: i64, cache: i64) -> () = {
            let mods = Mods { imm: imm as i32, cache: cache as u8, ..Mods::default() };
            this.builder.push_machine(*op, Effect::Ordered, &[], mods);
        };
        has_long_cycle_register() -> bool = this.source.gpu.features().long_cycle_register;
        read_state(op: &Op, imm: i64) -> Src = {
            let mods = Mods { imm: imm as i32, ..Mods::default() };
            this.builder.push_machine(*op, Effect::Ordered, &[], mods)[0]
        };
        send_message(message: i64, data: Sgpr) -> () = {
            let data = this.builder.in_bank(Bank::Scalar, data.0);
            let mods = Mods { imm: message as i32, ..Mods::default() };
            this.builder.push_machine(Op::s_sendmsg, Effect::Ordered, &[data], mods);
        };
        signal_barrier() -> () = {
            let workgroup = this.imm(-1).0;
            this.builder.emit(&Recipe::new(Action::Machine(Op::s_barrier_signal), &[workgroup]), Effect::Ordered);
        };
        drain(loads: bool, stores: bool, lds: bool) -> () =
            this.pseudo(Pseudo::Drain(Drain { loads, stores, lds, scalar_loads: false }));
        drain_scalar_loads() -> () =
            this.pseudo(Pseudo::Drain(Drain { scalar_loads: true, ..Drain::default() }));
        trap_on_test(test: &Test, holds: bool) -> () = {
            this.emit_test(*test);
            this.pseudo(Pseudo::TrapIf(if holds { Condition::SccSet } else { Condition::SccClear }));
        };
        trap_if_reached() -> () = this.pseudo(Pseudo::TrapIf(Condition::AnyLaneActive));
    }
}

impl Lowering<'_> {
    pub(super) fn current(&self) -> Inst {
        self.inst.expect("an instruction is being lowered")
    }

    fn result(&self) -> Value {
        self.source.func.dfg.first_result(self.current())
    }

    fn facts(&self, src: Src) -> Known {
        self.builder.pool.known(src)
    }

    fn build(&mut self, op: Op, args: &[Src]) -> Src {
        self.builder.build(Recipe::new(Action::Machine(op), args))
    }

    pub(super) fn pseudo(&mut self, pseudo: Pseudo) {
        self.builder.push(Kind::Pseudo(pseudo), Effect::Ordered, &[], &[], Mods::default());
    }

    #[inline(always)]
    fn has_left_loop_of(&self, value: Value) -> bool {
        self.demands.of[value].outlives_loop
            && self.builder.has_left(self.builder.uniformity.defined_in(value))
    }

    fn whole_sum(&mut self, value: Value) -> Sum {
        let base = constructor_bits(self, value);
        match self.builder.pool.constant(base) {
            Some(offset) => Sum::Plain { base: self.imm64(0).0.slice(0, base.len), offset },
            None => Sum::Plain { base, offset: 0 },
        }
    }

    /// Narrow integers are sign-extended, which makes small negative ones inline constants.
    fn constant_bits(&mut self) -> Src {
        let dfg = &self.source.func.dfg;
        let ty = dfg.value_type(self.result());
        let bits = match dfg.insts[self.current()] {
            InstructionData::UnaryImm { imm, .. } => imm.sign_extend_from_width(ty.bits()).bits(),
            InstructionData::UnaryIeee16 { imm, .. } => imm.bits().into(),
            InstructionData::UnaryIeee32 { imm, .. } => imm.bits().into(),
            InstructionData::UnaryIeee64 { imm, .. } => imm.bits() as i64,
            InstructionData::UnaryConst { constant_handle, .. } => {
                let dwords = dfg.constants.get(constant_handle).as_slice().chunks(4);
                let little_endian =
                    |bytes: &[u8]| bytes.iter().rfold(0, |high, &low| high << 8 | u32::from(low));
                return self.builder.pool.constants(dwords.map(little_endian));
            }
            _ => unreachable!("the rules ask only about constants"),
        };
        self.imm64(bits).0.slice(0, dwords_of(ty))
    }

    fn address_of_variable(&mut self, index: usize) -> Src {
        if let Some(address) = self.addresses.of_variable(index) {
            return self.builder.pool.constants([address]);
        }
        let (def, address) = self.builder.new_value(Bank::Scalar, 2);
        let pseudo = Kind::Pseudo(Pseudo::AddressOf(index as u32));
        self.builder.push(pseudo, Effect::None, &[def], &[], Mods::default());
        self.builder
            .pool
            .with_fact(address, Known::multiple_of(self.source.module.variables()[index].align))
    }

    /// The dword whose half was widened to give this f32, and whether it was the high half.
    fn half_behind(&mut self, src: Src) -> Option<(Src, bool)> {
        let (Op::v_cvt_f32_f16, half, ..) = self.came_from(src)? else { return None };
        match self.came_from(half) {
            Some((Op::v_lshrrev_b32, by, dword, _) | (Op::s_lshr_b32, dword, by, _))
                if self.known(by) == Some(16) =>
            {
                Some((dword, true))
            }
            _ => Some((half, false)),
        }
    }

    fn is_sign_of(&self, high: Src, low: Src) -> bool {
        let pool = &self.builder.pool;
        let shifted = match self.builder.maker(high).and_then(plain_instruction) {
            Some((Op::s_ashr_i32, value, by, _) | (Op::v_ashrrev_i32, by, value, _)) => {
                Some((value, by))
            }
            _ => None,
        };
        match pool.constant(high) {
            Some(0) => pool.known(low).zeros >> 31 == 1,
            Some(-1) => pool.known(low).ones >> 31 == 1,
            _ => shifted
                .is_some_and(|(value, by)| pool.same(value, low) && pool.constant(by) == Some(31)),
        }
    }
}

#[inline(always)]
fn plain_instruction(made: &Made) -> Option<(Op, Src, Src, Src)> {
    let Recipe { action: Action::Machine(op), args, mods } = made.recipe else { return None };
    (mods == Mods::default()).then_some((op, args[0], args[1], args[2]))
}

#[inline(always)]
fn vector_recipe(op: Op, args: &[Arg]) -> Recipe {
    let mut recipe = Recipe::new(Action::Machine(op), &[]);
    let is_pair = op.info().format == Format::Packed && !op.is(isa::Flags::MIXED);
    for (index, arg) in args.iter().enumerate() {
        // A packed instruction has a bit to negate each half, and none for magnitudes.
        let second_bit = if is_pair { arg.neg } else { arg.abs };
        recipe.args[index] = arg.src;
        recipe.mods.neg |= u8::from(arg.neg) << index;
        recipe.mods.abs |= u8::from(second_bit) << index;
    }
    recipe
}
