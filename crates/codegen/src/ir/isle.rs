//! The Rust side of `isle/clif.isle`, which the lowering rules and the simplifier's share.

use cranelift_codegen::ir::{BlockCall, Value, ValueList};

pub(crate) type ValueArray2 = [Value; 2];
pub(crate) type ValueArray3 = [Value; 3];
pub(crate) type BlockArray2 = [BlockCall; 2];
/// A list from a position on.
pub(crate) type ValueSlice = (ValueList, usize);

/// Defines terms that are one expression each. `$this` names the rules' context in them.
macro_rules! terms {
    ($this:ident; $($name:ident($($arg:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline]
        fn $name(&mut self, $($arg: $ty),*) -> $result {
            #[allow(unused_variables, reason = "some terms are plain arithmetic")]
            let $this = self;
            $body
        }
    )*};
}
pub(crate) use terms;

/// Defines the shared terms for a context, given the way from it to the function.
macro_rules! clif_terms {
    ($this:ident => $func:expr) => {
        terms! { $this;
            plus(left: i64, right: i64) -> i64 = left.wrapping_add(right);
            minus(left: i64, right: i64) -> i64 = left.wrapping_sub(right);
            times(left: i64, right: i64) -> i64 = left.wrapping_mul(right);
            within(number: i64, least: i64, greatest: i64) -> bool = (least..=greatest).contains(&number);
            is_multiple(number: i64, unit: i64) -> bool = number % unit == 0;
            two_to_the(exponent: i64) -> i64 = 1 << exponent;
            low_bits(number: i64, count: i64) -> i64 = number & (u64::MAX >> (64 - count)) as i64;
            negation(truth: bool) -> bool = !truth;
            power_of_two(number: i64) -> Option<i64> =
                (number > 0 && number.count_ones() == 1).then(|| number.ilog2().into());
            low_mask(number: i64) -> Option<i64> =
                (number > 0 && number & number.wrapping_add(1) == 0).then(|| number.count_ones().into());

            pack_value_array_2(first: Value, second: Value) -> ValueArray2 = [first, second];
            unpack_value_array_2(array: &ValueArray2) -> (Value, Value) = (*array).into();
            pack_value_array_3(first: Value, second: Value, third: Value) -> ValueArray3 =
                [first, second, third];
            unpack_value_array_3(array: &ValueArray3) -> (Value, Value, Value) = (*array).into();
            pack_block_array_2(first: BlockCall, second: BlockCall) -> BlockArray2 = [first, second];
            unpack_block_array_2(array: &BlockArray2) -> (BlockCall, BlockCall) = (*array).into();
            value_list_slice(list: ValueList) -> ValueSlice = (list, 0);
            first_value(slice: ValueSlice) -> Option<(Value, ValueSlice)> = {
                let (list, position) = slice;
                Some((list.get(position, &$func.dfg.value_lists)?, (list, position + 1)))
            };
            unwrap_head_value_list_1(list: ValueList) -> (Value, ValueSlice) =
                (list.as_slice(&$func.dfg.value_lists)[0], (list, 1));
            inst_data_value(inst: Inst) -> (Type, InstructionData) = {
                let dfg = &$func.dfg;
                let result = dfg.inst_results(inst).first().map(|&result| dfg.value_type(result));
                (result.unwrap_or(cranelift_codegen::ir::types::INVALID), dfg.insts[inst])
            };
            value_type(value: Value) -> Type = $func.dfg.value_type(value);
            bit_width(ty: Type) -> i64 = ty.bits().into();
            byte_width(ty: Type) -> i64 = ty.bytes().into();
            offset32(offset: Offset32) -> i64 = offset.into();
            lane_number(lane: Uimm8) -> i64 = lane.into();
            is_signed(cc: &IntCC) -> bool = cc.unsigned() != *cc;
            as_unsigned(cc: &IntCC) -> IntCC = cc.unsigned();
            is_big_endian(flags: MemFlags) -> bool =
                $func.dfg.mem_flags[flags].explicit_endianness() == Some(Endianness::Big);
        }
    };
}
pub(crate) use clif_terms;

/// The generated code logs each rule that fires. This makes a file named for the rule instead.
#[cfg(feature = "rule-coverage")]
pub(crate) mod log {
    macro_rules! debug {
        ($format:literal, $term:literal, $place:literal) => {{
            static FIRED: std::sync::Once = std::sync::Once::new();
            FIRED.call_once(|| {
                if let Some(folder) = std::env::var_os("FIRED_RULES") {
                    std::fs::write(std::path::Path::new(&folder).join($place), "").unwrap();
                }
            });
        }};
    }
    pub(crate) use debug;
}
