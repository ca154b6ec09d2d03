//! Holds each instruction's meaning, on which proofs rest, against the emulator.

use amdgpu_emu::{Device, Launch};
use amdgpu_isa::{Flags, Format, Gpu, Inst, Op, Operand, Unit, Value, Waitcnt};
use amdgpu_object::{Argument, InputSgpr, KernelSpec};
use cranelift_amdgpu_prove::{Datum, RuleSet, Term, Trial};

const MEMORY_BYTES: usize = 512;
/// The kernel's one buffer has the memory that is accessed, and then the registers that it saves.
const BUFFER: Operand = Operand::sgprs(2, 2);
const NONE: Operand = Operand::None;
const SAVED_DWORDS: u8 = 18;

fn rules() -> RuleSet {
    RuleSet::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../isle").as_ref()).unwrap().remove(0)
}

fn awkward(rng: &mut fastrand::Rng) -> u64 {
    match rng.u8(..5) {
        0 => rng.i64(-17..66) as u64,
        1 => (1_u64 << rng.u32(..64)).wrapping_sub(rng.u64(..2)),
        2 => u64::from_le_bytes(
            [(); 8].map(|()| [0, 1, 3, 8, 11, 12, 13, 16, 0x7f, 0x80, 0xff][rng.usize(..11)]),
        ),
        3 => rng.choice([0.5, -1.0, 2.0_f64]).unwrap().to_bits(),
        _ => (rng.i64(..) >> rng.u32(..64)) as u64,
    }
}

fn dword(operand: Operand, index: u8) -> Operand {
    match operand {
        Operand::Scalar(regs) => Operand::sgprs(regs.first + index, 1),
        Operand::Vector(regs) => Operand::vgprs(regs.first + index, 1),
        _ => operand,
    }
}

fn constant(bits: u32) -> Operand {
    Operand::constant(bits.into(), Value::B32).unwrap()
}

/// A kernel of one work-item, as it is being written.
struct Kernel {
    gpu: Gpu,
    body: Vec<Inst>,
    saved: u8,
}

impl Kernel {
    fn new(gpu: Gpu) -> Self {
        let mut kernel = Self {
            gpu,
            body: vec![Inst::new(Op::s_load_b64, &[BUFFER], &[Operand::sgprs(0, 2)])],
            saved: 0,
        };
        kernel.wait();
        kernel
    }

    fn add(&mut self, op: Op, defs: &[Operand], srcs: &[Operand]) {
        self.body.push(Inst::new(op, defs, srcs));
    }

    fn wait(&mut self) {
        let waits = [Op::s_wait_loadcnt, Op::s_wait_dscnt, Op::s_wait_kmcnt]
            .into_iter()
            .filter(|&op| self.gpu.has(op));
        let all = Inst::new(Op::s_waitcnt, &[], &[])
            .with_imm(Waitcnt { vm: 0, lgkm: 0, ..Waitcnt::NONE }.pack(self.gpu));
        self.body.extend(
            waits
                .map(|op| Inst::new(op, &[], &[]))
                .chain((!self.gpu.has(Op::s_wait_dscnt)).then_some(all)),
        );
    }

    fn set(&mut self, registers: Operand, bits: &Term) {
        let op = if let Operand::Scalar(_) = registers { Op::s_mov_b32 } else { Op::v_mov_b32 };
        for (part, index) in bits.split(32).zip(0..) {
            self.body.push(
                Inst::new(
                    op,
                    &[dword(registers, index)],
                    &[constant(part.value().unwrap() as u32)],
                )
                .with_form(short(op)),
            );
        }
    }

    fn save(&mut self, registers: Operand, dwords: u8) {
        for index in 0..dwords {
            self.add(Op::v_mov_b32, &[Operand::vgprs(1, 1)], &[dword(registers, index)]);
            let store = Inst::new(
                Op::global_store_b32,
                &[],
                &[Operand::vgprs(0, 1), Operand::vgprs(1, 1), BUFFER],
            );
            self.body.push(store.with_imm(MEMORY_BYTES as i32 + 4 * i32::from(self.saved)));
            self.saved += 1;
        }
    }

    /// The memory and the saved registers afterwards, or what can't be encoded.
    fn run(mut self, memory: &[u8], is_lds: bool) -> Result<(Vec<u8>, Term), String> {
        self.add(Op::s_endpgm, &[], &[]);
        let mut code = Vec::new();
        self.body.iter().try_for_each(|inst| {
            self.gpu.encode(inst, &mut code).map_err(|error| format!("{inst:?}: {error}"))
        })?;
        let (inputs, arguments) = (
            [InputSgpr::KernargPointer].into_iter().collect(),
            &[Argument { size: 8, ..Argument::default() }],
        );
        let (lds_bytes, scratch_bytes) = (MEMORY_BYTES as u32, MEMORY_BYTES as u32);
        let spec = KernelSpec {
            name: "k",
            code: &code,
            arguments,
            sgprs: 64,
            vgprs: 48,
            lds_bytes,
            scratch_bytes,
            inputs,
            workitem_dimensions: 1,
            kernarg_align: 8,
            max_workgroup_size: 1,
            ..KernelSpec::default()
        };
        let mut device = Device::new(self.gpu);
        let module =
            device.load(&amdgpu_object::write(self.gpu, &[spec], &[], &[]).unwrap()).unwrap();
        let mut bytes = [memory, &[0; 4 * SAVED_DWORDS as usize]].concat();
        let buffer = device.upload(&bytes).unwrap();
        let launch = Launch { initial_lds: memory, ..Launch::new([1; 3], [1; 3], &[]) };
        device
            .launch(&module, "k", &Launch { arguments: &[&buffer.to_le_bytes()], ..launch })
            .unwrap_or_else(|error| panic!("{error}"));
        device.read(buffer, &mut bytes).unwrap();
        let saved = term(&bytes[MEMORY_BYTES..][..4 * usize::from(self.saved)]);
        Ok((if is_lds { device.lds().to_vec() } else { bytes[..MEMORY_BYTES].to_vec() }, saved))
    }
}

fn short(op: Op) -> amdgpu_isa::Form {
    if op == Op::v_mov_b32 { amdgpu_isa::Form::Short } else { amdgpu_isa::Form::Full }
}

fn term(bytes: &[u8]) -> Term {
    Term::join(bytes.iter().map(|&byte| Term::constant(8, byte.into())))
}

fn evaluate(set: &RuleSet, gpu: Gpu, text: &str, variables: &[(&'static str, Datum)]) -> Term {
    let states = vec![
        ("wave64", (gpu.wave_size() == 64).into()),
        ("own_lane", Datum::Bits(Term::constant(6, 0))),
    ];
    Trial { set, states }
        .evaluate(&Trial::parse(text).unwrap(), variables)
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn gpus_with(op: Op) -> Vec<Gpu> {
    ["gfx1201", "gfx942", "gfx950", "gfx1100", "gfx1030"]
        .iter()
        .map(|name| name.parse::<Gpu>().unwrap())
        .filter(|gpu| gpu.has(op))
        .take(2)
        .collect()
}

/// Whether the operands could be encoded. Some are inline constants or literals, at any width.
fn check_alu(set: &RuleSet, gpu: Gpu, op: Op, clamp: bool, rng: &mut fastrand::Rng) -> bool {
    let (mut kernel, is_scalar) = (Kernel::new(gpu), op.unit() == Unit::ScalarAlu);
    let register = |index: u8, ty: Value| match ty.dwords(gpu.wave_size()) {
        dwords if is_scalar || ty == Value::Mask => Operand::sgprs(8 + 4 * index, dwords),
        dwords => Operand::vgprs(8 + 4 * index, dwords),
    };
    let (mut srcs, mut values) = (Vec::new(), Vec::new());
    for (source, index) in op.info().srcs.iter().zip(0..) {
        let bits = Term::constant(
            32 * u32::from(source.value.dwords(gpu.wave_size())),
            awkward(rng).into(),
        );
        kernel.set(register(index, source.value), &bits);
        let may_be_constant =
            rng.bool() && matches!(source.value, Value::B32 | Value::B64 | Value::I64);
        let constant = Operand::constant(bits.value().unwrap() as u64, source.value)
            .filter(|_| may_be_constant);
        assert!(
            constant
                .is_none_or(|it| it.constant_bits(source.value).map(u128::from) == bits.value())
        );
        srcs.push(constant.unwrap_or(register(index, source.value)));
        values.push(bits);
    }
    let scc = rng.bool();
    kernel.add(Op::s_cmp_eq_u32, &[], &[constant(scc.into()), constant(1)]);
    let defs: Vec<_> =
        op.info().defs.iter().zip(4..).map(|(def, index)| register(index, def.value)).collect();
    let mut inst = Inst::new(op, &defs, &srcs);
    inst.mods.clamp = clamp;
    inst.mods.op_sel_hi =
        if op.info().format == Format::Packed { (1 << srcs.len()) - 1 } else { 0 };
    kernel.body.push(inst);
    let flag = Operand::sgprs(40, 1);
    kernel.add(Op::s_cselect_b32, &[flag], &[constant(1), constant(0)]);
    let has_value = op.info().defs.first().filter(|def| def.value != Value::Mask);
    let mask = op.info().defs.iter().position(|def| def.value == Value::Mask);
    kernel.save(mask.map_or(flag, |index| defs[index]), 1);
    has_value.inspect(|def| kernel.save(defs[0], def.value.dwords(32)));
    let Ok((_, saved)) = kernel.run(&[0; MEMORY_BYTES], false) else { return false };

    let variables: Vec<_> = ["a", "b", "c"]
        .into_iter()
        .zip(values.into_iter().chain(std::iter::repeat(Term::truth(scc))).map(Datum::Bits))
        .collect();
    let run = if clamp { "run_clamped" } else { "run" };
    for (field, actual) in
        [("flag", saved.low(1)), ("value", saved.extract(32, saved.width() - 32))]
    {
        // What a meaning leaves open, no proof can use.
        let meant = evaluate(
            set,
            gpu,
            &format!("(:{field} ({run}! (Op.{}) a b c))", op.name()),
            &variables,
        );
        assert!(
            meant.value().is_none() || meant == actual,
            "the {field} of {inst:?} on {gpu} for {variables:x?} is {actual:x?}, not {meant:x?}"
        );
    }
    true
}

#[test]
fn alu_instructions_do_what_they_mean() {
    let (set, mut rng) = (rules(), fastrand::Rng::with_seed(1));
    let clamped = Op::ALL
        .iter()
        .filter(|op| set.has_macro(&format!("{}_clamped", op.name())))
        .map(|&op| (op, true));
    let all: Vec<_> = Op::ALL
        .iter()
        .filter(|op| set.has_macro(op.name()))
        .map(|&op| (op, false))
        .chain(clamped)
        .collect();
    assert!(all.len() > 150);
    for (op, clamp) in all {
        let checked: usize = gpus_with(op)
            .into_iter()
            .map(|gpu| (0..60).filter(|_| check_alu(&set, gpu, op, clamp, &mut rng)).count())
            .sum();
        assert!(checked >= 20, "{op:?} was run {checked} times");
    }
}

/// An address that is `at` bytes into its memory: its operands, its offset, and itself for the prover.
fn address(
    kernel: &mut Kernel,
    format: Format,
    at: u32,
    rng: &mut fastrand::Rng,
) -> ([Operand; 3], i32, Datum) {
    let (vector, resource, scalar) =
        (Operand::vgprs(4, 1), Operand::sgprs(8, 4), Operand::sgprs(12, 1));
    let offset = rng.u32(..=at);
    let bits = |width, number: u32| Datum::Bits(Term::constant(width, number.into()));
    let (rest, field) = (at - offset, Datum::from(i64::from(offset)));
    kernel.set(vector, &Term::constant(32, rest.into()));
    kernel.set(scalar, &Term::constant(32, 0));
    // The prover sees the buffer at address 0.
    let (operands, fields) = match format {
        Format::Lds => ([vector, NONE, NONE], vec![bits(32, rest), field]),
        Format::Global => ([vector, BUFFER, NONE], vec![bits(32, rest), bits(64, 0), field]),
        Format::Scratch => ([vector, NONE, NONE], vec![bits(32, rest), bits(0, 0), field]),
        Format::Flat => {
            kernel.add(Op::s_add_u32, &[dword(resource, 0)], &[dword(BUFFER, 0), constant(rest)]);
            kernel.add(Op::s_addc_u32, &[dword(resource, 1)], &[dword(BUFFER, 1), constant(0)]);
            (0..2).for_each(|index| {
                kernel.add(Op::v_mov_b32, &[dword(vector, index)], &[dword(resource, index)])
            });
            ([Operand::vgprs(4, 2), NONE, NONE], vec![bits(64, rest), field])
        }
        _ => {
            kernel.add(Op::s_mov_b64, &[Operand::sgprs(8, 2)], &[BUFFER]);
            let flags = if kernel.gpu.wave_size() == 64 { 0x0002_7000 } else { 0x3101_6000 };
            kernel.set(dword(resource, 2), &Term::constant(64, flags << 32 | MEMORY_BYTES as u128));
            ([vector, resource, scalar], vec![bits(32, rest), bits(128, 0), bits(32, 0), field])
        }
    };
    (operands, offset as i32, Datum::Variant(format!("{format:?}"), fields))
}

fn check_access(set: &RuleSet, gpu: Gpu, op: Op, rng: &mut fastrand::Rng) {
    let (mut kernel, info, at) = (Kernel::new(gpu), op.info(), 16 * rng.u32(..16));
    let old = [(); 2].map(|()| awkward(rng));
    let mut memory: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(MEMORY_BYTES).collect();
    memory[at as usize..][..16].copy_from_slice(old.map(u64::to_le_bytes).as_flattened());
    let ([base, second, third], offset, place) = address(&mut kernel, info.format, at, rng);
    let mut variables = vec![("op", Datum::variant(op)), ("place", place)];
    let bytes = evaluate(set, gpu, "(bytes_of! op)", &variables).value().unwrap() as usize;
    assert_eq!(evaluate(set, gpu, "(location! place)", &variables).value(), Some(at.into()));

    // Half of the data equals the old value, so that compares go both ways.
    let data_types = info.srcs.iter().skip(1).take(if op.is(Flags::STORE | Flags::ATOMIC) {
        1 + usize::from(op.name().contains("cmpstore"))
    } else {
        0
    });
    let (mut data, before) = ([NONE; 2], term(&memory[at as usize..][..bytes]));
    for ((source, name), index) in data_types.zip(["a", "b"]).zip(0..) {
        let dwords = source.value.dwords(32);
        let element = |_| {
            if rng.bool() {
                before.resize(before.width().max(32), false)
            } else {
                Term::constant(before.width().max(32), awkward(rng).into())
            }
        };
        let bits = Term::join((0..4).map(element)).low(32 * u32::from(dwords));
        data[usize::from(index)] = Operand::vgprs(8 + 4 * index, dwords);
        kernel.set(data[usize::from(index)], &bits);
        variables.push((name, Datum::Bits(bits)));
    }
    // Scratch is filled from the buffer, and emptied into it.
    let (through, index) = (Operand::vgprs(40, 4), Operand::vgprs(0, 1));
    if info.format == Format::Scratch {
        kernel.set(through, &term(&memory[at as usize..][..16]));
        kernel.body.push(
            Inst::new(Op::scratch_store_b128, &[], &[index, through, NONE]).with_imm(at as i32),
        );
    }
    let tied = info.format == Format::Buffer && op.is(Flags::ATOMIC);
    let defs: Vec<_> = info
        .defs
        .iter()
        .map(|def| if tied { data[0] } else { Operand::vgprs(24, def.value.dwords(32)) })
        .collect();
    let srcs = if info.format == Format::Lds {
        [base, data[0], data[1], NONE]
    } else {
        [base, data[0], second, third]
    };
    kernel.body.push(Inst::new(op, &defs, &srcs).with_imm(offset));
    kernel.wait();
    defs.iter().zip(info.defs).for_each(|(&def, ty)| kernel.save(def, ty.value.dwords(32)));
    if info.format == Format::Scratch {
        kernel.body.push(
            Inst::new(Op::scratch_load_b128, &[through], &[index, NONE, NONE]).with_imm(at as i32),
        );
        kernel.wait();
        kernel.body.push(
            Inst::new(Op::global_store_b128, &[], &[index, through, BUFFER]).with_imm(at as i32),
        );
    }
    let (after, saved) = kernel.run(&memory, info.format == Format::Lds).unwrap();

    variables.splice(0..0, [("old", Datum::Bits(before.clone())), ("b", 0.into())]);
    let (stored, loaded) = match (op.is(Flags::ATOMIC), op.is(Flags::STORE)) {
        (true, _) => ("(updated! op old a b)", "old"),
        (_, true) => ("(store_data! op a)", "old"),
        _ => ("old", "(load_result! op old)"),
    };
    let [stored, loaded] = [stored, loaded].map(|text| evaluate(set, gpu, text, &variables));
    assert!(
        defs.is_empty() || saved.low(loaded.width()) == loaded,
        "{op:?} on {gpu} gives {saved:x?} for {variables:x?}"
    );
    // Of a float atomic, proofs know only the name.
    for (byte, meant) in
        memory[at as usize..].iter_mut().zip(stored.split(8).zip(&after[at as usize..]))
    {
        *byte = meant.0.value().map_or(*meant.1, |bits| bits as u8);
    }
    assert!(after == memory, "{op:?} on {gpu} stores other bytes for {variables:x?}");
}

#[test]
fn the_rules_memory_instructions_do_what_they_mean() {
    let (set, mut rng) = (rules(), fastrand::Rng::with_seed(1));
    let text =
        [include_str!("../../../isle/memory.isle"), include_str!("../../../isle/atomics.isle")]
            .concat();
    let is_named = |op: &&Op| {
        matches!(op.unit(), Unit::Lds | Unit::VectorMemory)
            && text.contains(&format!("(Op.{})", op.name()))
    };
    let all: Vec<_> = Op::ALL.iter().filter(is_named).collect();
    assert!(all.len() > 200);
    for &op in all {
        assert!(!gpus_with(op).is_empty(), "{op:?}");
        gpus_with(op)
            .into_iter()
            .for_each(|gpu| (0..8).for_each(|_| check_access(&set, gpu, op, &mut rng)));
    }
}

#[test]
fn scalar_loads_and_pairs_read_where_they_mean_to() {
    let (set, mut rng, gpu) = (rules(), fastrand::Rng::with_seed(1), "gfx1100".parse().unwrap());
    let memory: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(MEMORY_BYTES).collect();
    let number = |text: &str, variables: &[_]| {
        evaluate(&set, gpu, text, variables).value().unwrap() as usize
    };
    for op in [Op::s_load_b32, Op::s_load_b64, Op::s_load_b128, Op::s_load_b256, Op::s_load_b512] {
        let (mut kernel, index, offset, dwords) = (
            Kernel::new(gpu),
            rng.i64(0..99),
            4 * rng.i64(0..20),
            op.info().defs[0].value.dwords(32),
        );
        kernel.set(Operand::sgprs(8, 1), &Term::number(32, index.into()));
        kernel.body.push(
            Inst::new(op, &[Operand::sgprs(16, dwords)], &[BUFFER, Operand::sgprs(8, 1)])
                .with_imm(offset as i32),
        );
        kernel.wait();
        kernel.save(Operand::sgprs(16, dwords), dwords);
        let variables =
            [("op", Datum::variant(op)), ("index", index.into()), ("offset", offset.into())];
        let meant = &memory[number("(scalar_location! 0 index offset)", &variables)..]
            [..number("(bytes_of! op)", &variables)];
        assert!(kernel.run(&memory, false).unwrap().1.split(8).eq(term(meant).split(8)), "{op:?}");
    }
    for &op in Op::ALL.iter().filter(|op| op.name().starts_with("ds_load_2addr")) {
        let (mut kernel, dwords) = (Kernel::new(gpu), op.info().defs[0].value.dwords(32));
        let [bytes, stride] = ["bytes", "stride"]
            .map(|field| number(&format!("(:{field} (about! op))"), &[("op", Datum::variant(op))]));
        kernel.set(Operand::vgprs(4, 1), &Term::number(32, 8 - stride as i128));
        kernel.body.push(
            Inst::new(op, &[Operand::vgprs(8, dwords)], &[Operand::vgprs(4, 1)]).with_imm(0x0101),
        );
        kernel.wait();
        kernel.save(Operand::vgprs(8, dwords), dwords);
        assert_eq!(
            kernel.run(&memory, true).unwrap().1,
            term(&memory[8..][..bytes].repeat(2)),
            "{op:?}"
        );
    }
}
