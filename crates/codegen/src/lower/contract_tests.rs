//! Holds the lowering rules' Rust helpers to the contracts on which proofs rest.
//!
//! Helpers are called on registers whose contents the test knows. What they emit is then run, after
//! legalising, by the instructions' meanings, which are themselves tested on the emulator.

use amdgpu_isa::{Flags, Op, Unit};
use amdgpu_prove::{Datum, RuleSet, Term, Trial};
use cranelift_codegen::ir::AtomicRmwOp;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::*;
use rustc_hash::FxHashMap;

use super::known::Known;
use super::operands::{Arg, Place, Sgpr, Src};
use super::rules::{self, Class, Context, Shuffle, Test};
use super::{Lowerer, Lowering, Source};
use crate::Target;
use crate::ir::mir::{Bank, Kind, Operand, Part, VReg};
use crate::pipeline::contracts::{awkward, check, check_match, in_kernel, rule_sets, type_datum};

struct Bench<'a> {
    rules: Lowering<'a>,
    trial: Trial<'a>,
    rng: fastrand::Rng,
    /// What each dword of each register holds.
    contents: FxHashMap<(VReg, u8), Term>,
    executed: usize,
    scc: Term,
    /// Operands so far, so that instructions are made of instructions.
    operands: Vec<Src>,
}

fn on_each_gpu(test: impl Fn(&mut Bench)) {
    let set: &RuleSet = &rule_sets()[0];
    for target in ["gfx942", "gfx1030", "gfx1201"].map(|name| name.parse::<Target>().unwrap()) {
        let (gpu, features) = (target.0, target.0.features());
        let limit = |limit: &i32| Datum::from(i64::from(*limit));
        let states = vec![
            ("wave64", (gpu.wave_size() == 64).into()),
            ("own_lane", Datum::Bits(Term::constant(6, 0))),
            ("least_offset", limit(features.global_offsets.start())),
            ("greatest_offset", limit(features.global_offsets.end())),
            ("greatest_flat_offset", limit(features.flat_offsets.end())),
            ("greatest_scalar_offset", limit(features.scalar_offsets.end())),
            ("greatest_buffer_offset", limit(features.buffer_offsets.end())),
            ("scratch_base_is_signed", features.scratch.signed_base.into()),
            ("scratch_needs_register", (!features.scratch.without_address).into()),
        ];
        in_kernel(target, |cx, pointers, uniformity| {
            let source = Source {
                gpu,
                module: cx.module,
                kernel: cx.kernel,
                func: cx.func,
                symbols: cx.symbols,
                pointers,
                ranges: cx.ranges,
                convention: None,
            };
            let mut lowerer = Lowerer::default();
            let mut selection = Default::default();
            let rules = lowerer.run(source, cx.graph, uniformity, &mut selection).unwrap();
            std::mem::swap(rules.builder.out, &mut selection);
            let (executed, rng) = (rules.builder.out.func.insts.len(), fastrand::Rng::with_seed(1));
            let (contents, operands) = Default::default();
            test(&mut Bench {
                rules,
                trial: Trial { set, states },
                rng,
                contents,
                executed,
                scc: Term::truth(false),
                operands,
            });
        });
    }
}

impl Bench<'_> {
    fn number(&mut self) -> i64 {
        awkward(&mut self.rng)
    }

    /// So many dwords: constants, registers of which something is known, or earlier results.
    fn operand(&mut self, dwords: u32, is_scalar: bool) -> Src {
        let pool = &self.rules.builder.pool;
        let earlier = self
            .operands
            .iter()
            .rev()
            .take(12)
            .filter(|it| it.len == dwords && (!is_scalar || pool.is_scalar(**it)));
        if let Some(earlier) =
            self.rng.choice(earlier.copied().collect::<Vec<_>>()).filter(|_| self.rng.bool())
        {
            return earlier;
        }
        let numbers = [self.number(), self.number()];
        let bits =
            Term::join(numbers.map(|number| Term::number(64, number.into()))).low(32 * dwords);
        let words = bits.split(32).map(|word| word.value().unwrap() as u32);
        if self.rng.u8(..3) == 0 {
            return self.rules.builder.pool.constants(words);
        }
        let bank = if is_scalar || self.rng.bool() { Bank::Scalar } else { Bank::Vector };
        let (Operand::Reg(part), register) = self.rules.builder.new_value(bank, dwords as u8)
        else {
            unreachable!()
        };
        self.write(part, &bits);
        let facts = [
            Known::NOTHING,
            Known::at_most(numbers[0] as u32 | 0xf),
            Known::signed(Known::exactly(numbers[0] as u32).signed_width().max(2)),
        ];
        self.rules.builder.pool.with_fact(register, facts[self.rng.usize(..3)])
    }

    fn write(&mut self, part: Part, bits: &Term) {
        let dwords = bits.resize(32 * u32::from(part.width), false);
        self.contents
            .extend((part.offset..).map(|offset| (part.vreg, offset)).zip(dwords.split(32)));
    }

    fn read(&self, operand: Operand, ty: amdgpu_isa::Value) -> Term {
        match operand {
            Operand::Reg(it) => Term::join(
                (it.offset..it.offset + it.width)
                    .map(|offset| self.contents[&(it.vreg, offset)].clone()),
            ),
            Operand::Fixed(it) => Term::constant(
                32 * u32::from(ty.dwords(self.rules.source.gpu.wave_size())),
                it.constant_bits(ty).unwrap().into(),
            ),
            Operand::WholeWave(_) => unreachable!(),
        }
    }

    fn run_new_instructions(&mut self) {
        while let Some(&inst) = self.rules.builder.out.func.insts.get(self.executed) {
            self.executed += 1;
            let [defs, srcs] = [inst.defs, inst.srcs].map(|list| {
                self.rules.builder.out.func.operands[list.start as usize..list.end as usize]
                    .to_vec()
            });
            let mut defs = defs.iter().map(|def| def.part().unwrap());
            let Kind::Machine(op, _) = inst.kind else {
                let whole =
                    Term::join(srcs.iter().map(|&src| self.read(src, amdgpu_isa::Value::B32)));
                self.write(defs.next().unwrap(), &whole);
                continue;
            };
            let operands = srcs
                .iter()
                .zip(op.info().srcs)
                .map(|(&src, ty)| self.read(src, ty.value))
                .chain(std::iter::repeat(self.scc.clone()));
            let variables: Vec<_> =
                ["a", "b", "c"].into_iter().zip(operands.map(Datum::Bits)).collect();
            let [value, flag] = ["value", "flag"].map(|field| {
                let expr =
                    Trial::parse(&format!("(:{field} (run! (Op.{}) a b c))", op.name())).unwrap();
                self.trial.evaluate(&expr, &variables).unwrap()
            });
            for (part, ty) in defs.zip(op.info().defs) {
                self.write(part, if ty.value == amdgpu_isa::Value::Mask { &flag } else { &value });
            }
            if op.is(Flags::WRITES_SCC) {
                self.scc = flag;
            }
        }
    }

    fn bits(&mut self, src: Src) -> Term {
        self.run_new_instructions();
        Term::join(self.rules.builder.pool.get(src).iter().map(|dword| match dword.place {
            Place::Reg { vreg, offset, .. } => self.contents[&(vreg, offset)].clone(),
            Place::Const(bits) => Term::constant(32, bits.into()),
            other => unreachable!("{other:?}"),
        }))
    }

    /// It counts as uniform if it is scalar, or a copy of that.
    fn datum(&mut self, src: Src) -> Datum {
        let is_known = self.rules.known(src).is_some();
        Datum::Record(
            "Src",
            vec![
                ("value", Datum::Bits(self.bits(src))),
                ("uniform", self.rules.is_scalar(src).into()),
                ("known", is_known.into()),
            ],
        )
    }

    /// An instruction that has a meaning, and needs no modifiers.
    fn instruction(&mut self, wanted: impl Fn(Op) -> bool) -> Op {
        loop {
            let op = Op::ALL[self.rng.usize(..Op::ALL.len())];
            let is_plain = op.info().srcs.iter().all(|it| it.value != amdgpu_isa::Value::PackedI16)
                && op != Op::v_lshl_add_u64;
            if is_plain
                && wanted(op)
                && self.rules.has_op(&op)
                && self.trial.set.has_macro(op.name())
            {
                return op;
            }
        }
    }

    fn sources(&mut self, op: Op) -> Vec<Src> {
        let wave_size = self.rules.source.gpu.wave_size();
        let source = |it: &amdgpu_isa::OperandType| {
            self.operand(
                it.value.dwords(wave_size).into(),
                op.unit() == Unit::ScalarAlu || it.value == amdgpu_isa::Value::Mask,
            )
        };
        op.info().srcs.iter().map(source).collect()
    }

    /// Emits a random instruction, and checks its result.
    fn emit(&mut self) -> Src {
        let op = self.instruction(|op| !op.is(Flags::READS_SCC) && !op.info().defs.is_empty());
        let sources = self.sources(op);
        let args: Vec<_> = sources.iter().map(|&src| Arg { src, neg: false, abs: false }).collect();
        let is_compare = op.info().defs[0].value == amdgpu_isa::Value::Mask;
        let (term, result) = match (op.unit(), &args[..]) {
            (Unit::ScalarAlu, [a]) => ("salu1", self.rules.salu1(&op, Sgpr(a.src)).0),
            (Unit::ScalarAlu, [a, b]) => {
                ("salu2", self.rules.salu2(&op, Sgpr(a.src), Sgpr(b.src)).0)
            }
            (_, &[a, b]) if is_compare => ("vcmp", self.rules.vcmp(&op, a, b).0),
            (_, &[a]) => ("valu1", self.rules.valu1(&op, a)),
            (_, &[a, b]) => ("valu2", self.rules.valu2(&op, a, b)),
            _ => ("valu3", self.rules.valu3(&op, args[0], args[1], args[2])),
        };
        let operands: Vec<_> = [Datum::variant(op)]
            .into_iter()
            .chain(sources.iter().map(|&src| self.datum(src)))
            .collect();
        if op.info().defs.len() == 2 {
            let carry = self.rules.carry_of(result).0;
            let fields = vec![
                ("value", Datum::Bits(self.bits(result))),
                ("carry", Datum::Bits(self.bits(carry).low(1))),
            ];
            check(&self.trial, term, &operands, || Some(Datum::Record("Src", fields)));
        } else {
            let fields = vec![("value", Datum::Bits(self.bits(result)))];
            check(&self.trial, term, &operands, || Some(Datum::Record("Src", fields)));
        }
        self.operands.push(result);
        result
    }
}

#[test]
fn helpers_for_numbers_and_types_keep_their_contracts() {
    on_each_gpu(|Bench { rules, trial, rng, .. }| {
        macro_rules! numbers {
            ($($term:ident($($arg:ident),*)),*) => {$(
                check(trial, stringify!($term), &[$($arg.into()),*], || Option::from(rules.$term($($arg),*)).map(|it: i64| it));
            )*};
        }
        for _ in 0..500 {
            let [a, b, c] = [(); 3].map(|()| awkward(rng));
            let (multiple, holds) = (a.wrapping_mul(b), rng.bool());
            numbers!(
                plus(a, b),
                minus(a, b),
                times(a, b),
                two_to_the(a),
                low_bits(a, b),
                in_units(multiple, b),
                either_bits(a, b),
                dword_of_byte(a)
            );
            check(trial, "within", &[a.into(), b.into(), c.into()], || Some(rules.within(a, b, c)));
            check(trial, "is_multiple", &[a.into(), b.into()], || Some(rules.is_multiple(a, b)));
            check(trial, "negation", &[holds.into()], || Some(rules.negation(holds)));
            check_match(
                trial,
                "power_of_two",
                &a.into(),
                rules.power_of_two(a).map(|it| vec![it.into()]),
            );
            check_match(trial, "low_mask", &a.into(), rules.low_mask(a).map(|it| vec![it.into()]));
            let offset = Datum::Bits(Term::number(32, a.into()));
            check_match(
                trial,
                "offset32",
                &offset,
                Some(vec![rules.offset32((a as i32).into()).into()]),
            );
            for op in [
                Op::global_load_b32,
                Op::flat_load_b32,
                Op::scratch_load_b32,
                Op::buffer_load_b32,
                Op::s_load_b64,
            ] {
                check(trial, "offset_field", &[Datum::variant(op), a.into()], || {
                    Some(rules.offset_field(&op, a))
                });
            }
        }
        for cc in IntCC::all() {
            check(trial, "is_signed", &[Datum::variant(cc)], || Some(rules.is_signed(cc)));
            check(trial, "as_unsigned", &[Datum::variant(cc)], || {
                Some(Datum::variant(rules.as_unsigned(cc)))
            });
        }
        for op in AtomicRmwOp::all() {
            check(trial, "clif_atomic", &[Datum::variant(op)], || {
                Some(Datum::variant(rules.clif_atomic(op)))
            });
        }
        for ty in [I8, I16, I32, I64, I128, F16, F32, F64, I8X4, I16X2, F16X2, F32X2, I32X4] {
            let class: Class = rules.class(ty);
            check_match(trial, "class", &type_datum(ty), Some(vec![Datum::variant(class)]));
            check(trial, "bit_width", &[type_datum(ty)], || Some(rules.bit_width(ty)));
            check(trial, "byte_width", &[type_datum(ty)], || Some(rules.byte_width(ty)));
        }
        let [narrow, wide] = [Op::s_and_b32, Op::s_and_b64];
        check(trial, "mask_op", &[narrow, wide].map(Datum::variant), || {
            Some(Datum::variant(rules.mask_op(&narrow, &wide)))
        });
        check(trial, "dword_count_of_mask", &[], || Some(rules.dword_count_of_mask()));
        check(trial, "scratch_needs_register", &[], || Some(rules.scratch_needs_register()));
        assert!(trial.states_are_possible().unwrap());
    });
}

#[test]
fn emitted_instructions_and_what_is_known_of_them_keep_their_contracts() {
    on_each_gpu(|bench| {
        for _ in 0..1200 {
            let (x, y, width, mask) =
                (bench.emit(), bench.operand(1, false), bench.rng.i64(1..34), bench.number());
            let (it, other) = (bench.datum(x), bench.datum(y));
            let (one, two) =
                ([it.clone(), width.into()], [it.clone(), other.clone(), width.into()]);
            let Bench { rules, trial, .. } = bench;
            check(trial, "fits_unsigned", &one, || Some(rules.fits_unsigned(x, width)));
            check(trial, "fits_signed", &one, || Some(rules.fits_signed(x, width)));
            check(trial, "has_none_of", &[it.clone(), mask.into()], || {
                Some(rules.has_none_of(x, mask))
            });
            check(trial, "sum_fits", &two, || Some(rules.sum_fits(x, y, width)));
            check(trial, "product_fits", &two, || Some(rules.product_fits(x, y, width)));
            check(trial, "signed_product_fits_dword", &two[..2], || {
                Some(rules.signed_product_fits_dword(x, y))
            });
            check(trial, "same", &two[..2], || Some(rules.same(x, y)));
            check(trial, "may_be_scratch_base", &one[..1], || Some(rules.may_be_scratch_base(x)));
            check_match(trial, "known", &it, rules.known(x).map(|number| vec![number.into()]));
            check_match(trial, "whole", &it, rules.whole(x).map(|()| Vec::new()));
            let has_value = |op: Op| op.info().defs[0].value != amdgpu_isa::Value::Mask;
            let makers = [
                ("made_by3", rules.made_by3(x)),
                ("came_from", rules.came_from(x)),
                ("bare_product", rules.bare_product(x).map(|(op, a, b)| (op, a, b, b))),
            ];
            for (term, (op, a, b, c)) in makers
                .into_iter()
                .filter_map(|(term, made)| Some((term, made.filter(|made| has_value(made.0))?)))
            {
                let parts =
                    vec![Datum::variant(op), bench.datum(a), bench.datum(b), bench.datum(c)];
                check_match(&bench.trial, term, &it, Some(parts));
            }
            let sign = if bench.rng.bool() {
                rules::constructor_sign_of(&mut bench.rules, y)
            } else {
                bench.operand(1, false)
            };
            let long = bench.rules.concat(y, sign);
            let (subject, low) = (
                bench.datum(long),
                bench.rules.sign_extended(long).map(|low| vec![bench.datum(low)]),
            );
            check_match(&bench.trial, "sign_extended", &subject, low);
        }
    });
}

#[test]
fn chains_through_scc_keep_their_contracts() {
    on_each_gpu(|bench| {
        for _ in 0..300 {
            let writes = bench.instruction(|op| {
                op.is(Flags::WRITES_SCC)
                    && op.info().srcs.len() == 2
                    && !op.is(Flags::READS_SCC)
                    && !op.name().contains("_m")
            });
            let reads = bench.instruction(|op| op.is(Flags::READS_SCC));
            let sources = [bench.sources(writes), bench.sources(reads)].concat();
            let test = Test::Scc { op: writes, a: Sgpr(sources[0]), b: Sgpr(sources[1]) };
            let [a, b, c, d] = [0, 1, 2, 3].map(|index| bench.datum(sources[index]));
            let fields = ["value", "flag"].map(|field| {
                let expr =
                    Trial::parse(&format!("(:{field} (run! (Op.{}) a b))", writes.name())).unwrap();
                (
                    field,
                    Datum::Bits(
                        bench.trial.evaluate(&expr, &[("a", a.clone()), ("b", b.clone())]).unwrap(),
                    ),
                )
            });
            let (term, result) = match writes.info().defs.is_empty() || bench.rng.bool() {
                true => (
                    "salu_after",
                    bench.rules.salu_after(&test, &reads, Sgpr(sources[2]), Sgpr(sources[3])),
                ),
                false => (
                    "salu_chain",
                    bench.rules.salu_chain(&test, &reads, Sgpr(sources[2]), Sgpr(sources[3])),
                ),
            };
            let result = bench.datum(result.0);
            check(
                &bench.trial,
                term,
                &[Datum::Record("Outcome", fields.into()), Datum::variant(reads), c, d],
                || Some(result),
            );
        }
    });
}

#[test]
fn helpers_that_arrange_dwords_keep_their_contracts() {
    on_each_gpu(|bench| {
        for _ in 0..200 {
            let dwords = 1 << bench.rng.u8(..3);
            let (x, y, number) =
                (bench.operand(dwords, false), bench.operand(1, false), bench.number());
            let (it, other, first) =
                (bench.datum(x), bench.datum(y), bench.rng.i64(0..dwords.into()));
            let rules = &mut bench.rules;
            let calls = [
                ("imm", vec![number.into()], rules.imm(number).0),
                ("imm64", vec![number.into()], rules.imm64(number).0),
                ("concat", vec![it.clone(), other.clone()], rules.concat(x, y)),
                ("dwords", vec![it.clone(), first.into(), 1.into()], rules.dwords(x, first, 1)),
                ("repeat", vec![type_datum(I32X4), it.clone()], rules.repeat(I32X4, x)),
                (
                    "replace_dwords",
                    vec![it.clone(), first.into(), other],
                    rules.replace_dwords(x, first, y),
                ),
            ];
            for (term, args, result) in calls {
                let result = bench.datum(result);
                check(&bench.trial, term, &args, || Some(result));
            }
            let copy = bench.rules.to_vgpr(x).0;
            assert!(bench.bits(copy) == bench.bits(x) && bench.rules.builder.pool.is_vector(copy));
            let halves =
                bench.rules.halves(x).map(|(low, high)| vec![bench.datum(low), bench.datum(high)]);
            check_match(&bench.trial, "halves", &it, halves);
        }
    });
}

#[test]
fn shuffles_and_sums_of_bytes_keep_their_contracts() {
    on_each_gpu(|bench| {
        let (mut shuffles, mut dots) = (0, 0);
        for _ in 0..100 {
            let [x, y, mut total] = [(); 3].map(|()| bench.operand(1, false));
            let (size, is_signed) = (bench.rng.i64(1..3), bench.rng.bool());
            let mut old = x;
            for index in 0..4 {
                let [byte, factor] = [x, y].map(|dword| {
                    let [dword, offset, width] =
                        [dword, bench.rules.imm(8 * index).0, bench.rules.imm(8).0]
                            .map(|src| bench.rules.plain(src));
                    bench.rules.valu3(
                        &if is_signed { Op::v_bfe_i32 } else { Op::v_bfe_u32 },
                        dword,
                        offset,
                        width,
                    )
                });
                let place = size * bench.rng.i64(0..4 / size);
                if let Some(Shuffle::Of { high, low, selectors }) =
                    bench.rules.insertion(size, old, place, factor)
                {
                    let shuffle = Datum::Variant(
                        "Of".into(),
                        vec![bench.datum(high), bench.datum(low), selectors.into()],
                    );
                    let args = [size.into(), bench.datum(old), place.into(), bench.datum(factor)];
                    check(&bench.trial, "insertion", &args, || Some(shuffle));
                    shuffles += 1;
                }
                old = rules::constructor_insert(&mut bench.rules, size, old, place, factor);
                // `add` is proved, so it is right if the terms that it is given add up.
                let product = rules::constructor_multiply(&mut bench.rules, byte, factor);
                dots += usize::from(bench.rules.holds_dot_product(total, product));
                let expected = bench.bits(total).add(&bench.bits(product));
                total = rules::constructor_add(&mut bench.rules, total, product);
                assert_eq!(bench.bits(total), expected);
            }
        }
        assert!(shuffles > 0 && dots > 0, "{shuffles} shuffles and {dots} dot products");
    });
}
