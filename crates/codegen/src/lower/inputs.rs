//! What a wave starts with: its input registers, and the loads of the kernel's arguments.

use amdgpu_isa::{self as isa, Gpu, Mods};
use amdgpu_object::{Hidden, InputSgpr, InputSgprs, SgprLayout};
use cranelift_codegen::ir::{GlobalValue, Value};
use smallvec::SmallVec;

use super::builder::Builder;
use super::known::Known;
use super::operands::Src;
use super::rules::{self, Output, Sum};
use super::{Lowering, Source, dwords_of, hidden_arguments};
use crate::ir::mir::{self, Bank, Effect, Kind, Operand, Part};
use crate::module::KernargLayout;
use crate::sort::SortCompactly;
use crate::{ArgumentKind, Error};

/// The longest run of arguments that one instruction loads. Its registers must all be free at once.
const LONGEST_RUN: u32 = 8;
/// The arguments start at a multiple of this, so a load may run on to the next one.
const KERNARG_ALIGN: u32 = 16;

const WORKGROUP_IDS: [InputSgpr; 3] =
    [InputSgpr::WorkgroupIdX, InputSgpr::WorkgroupIdY, InputSgpr::WorkgroupIdZ];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Input {
    Sgpr(InputSgpr),
    /// A trap register, by its number.
    Ttmp(u8),
    Vgpr(u8),
    /// One SGPR of the calling convention.
    Reserved(isa::Operand),
}

pub(crate) struct Inputs {
    registers: SmallVec<[(Input, Part); 8]>,
    pub sgprs: InputSgprs,
    pub workitem_dimensions: u32,
    pub reads_hidden_arguments: bool,
    /// The hidden arguments that it may read, beyond those that describe the launch.
    pub services: Vec<Hidden>,
    pub kernargs: KernargLayout,
}

impl Inputs {
    /// Starts the kernel with an entry instruction, which [`Self::bind`] completes.
    pub(super) fn new(
        builder: &mut Builder,
        source: Source,
        symbols: &[GlobalValue],
    ) -> Result<Self, Error> {
        let kernargs = source.kernel.kernarg_layout()?;
        builder.push(Kind::Entry, Effect::Ordered, &[], &[], Mods::default());
        Ok(Self {
            registers: SmallVec::new(),
            sgprs: source.convention.map_or_else(InputSgprs::default, |it| it.inputs),
            workitem_dimensions: 1,
            reads_hidden_arguments: false,
            services: hidden_arguments::services_read(source, symbols, kernargs.size),
            kernargs,
        })
    }

    pub(super) fn register(&mut self, builder: &mut Builder, input: Input) -> Src {
        let part = match self.registers.iter().find(|(known, _)| *known == input) {
            Some(&(_, part)) => part,
            None => {
                let part = match input {
                    Input::Sgpr(input) => {
                        builder.out.func.new_reg(Bank::Scalar, input.dwords() as u8)
                    }
                    Input::Ttmp(_) | Input::Reserved(_) => {
                        builder.out.func.new_reg(Bank::Scalar, 1)
                    }
                    Input::Vgpr(_) => builder.out.func.new_reg(Bank::Vector, 1),
                };
                self.registers.push((input, part));
                let defs: SmallVec<[Operand; 8]> =
                    self.registers.iter().map(|&(_, part)| Operand::Reg(part)).collect();
                builder.out.func.insts[0].defs = builder.out.func.new_list(&defs);
                part
            }
        };
        builder.pool.register(part, None)
    }

    pub(super) fn workitem_id(&mut self, builder: &mut Builder, axis: usize) -> Src {
        self.workitem_dimensions = self.workitem_dimensions.max(axis as u32 + 1);
        let number = if builder.gpu.features().packed_workitem_ids { 0 } else { axis as u8 };
        self.register(builder, Input::Vgpr(number))
    }

    pub(super) fn workgroup_id(&mut self, builder: &mut Builder, axis: usize) -> Src {
        if !builder.gpu.features().workgroup_ids_in_ttmp {
            return self.register(builder, Input::Sgpr(WORKGROUP_IDS[axis]));
        }
        self.sgprs.insert(WORKGROUP_IDS[axis]);
        self.register(builder, Input::Ttmp(if axis == 0 { 9 } else { 7 }))
    }

    /// Forgets the inputs that the entry instruction no longer defines.
    pub fn keep_live(&mut self, func: &mir::Function) {
        let live = func.list(func.insts[0].defs);
        self.registers.retain(|&mut (_, part)| live.contains(&Operand::Reg(part)));
        self.sgprs.insert(InputSgpr::WorkgroupIdX);
        for &(input, _) in &self.registers {
            if let Input::Sgpr(input) = input {
                self.sgprs.insert(input);
            }
        }
    }

    /// Adds what a callee reads. They agree about the SGPRs already.
    pub fn include(&mut self, callee: &Self) {
        self.workitem_dimensions = self.workitem_dimensions.max(callee.workitem_dimensions);
        self.reads_hidden_arguments |= callee.reads_hidden_arguments;
        self.services.extend(&callee.services);
        self.services.sort_compactly();
        self.services.dedup();
    }

    /// Tells the function's entry instruction where each input arrives, given [`Self::sgprs`].
    pub fn bind(&self, gpu: Gpu, func: &mut mir::Function) -> SgprLayout {
        let layout = SgprLayout::new(gpu, self.sgprs);
        let arrival = |&(input, part): &(Input, Part)| match input {
            Input::Sgpr(input) => {
                let first = layout.get(input).expect("every live input was asked for");
                isa::Operand::sgprs(first as u8, part.width)
            }
            Input::Ttmp(number) => isa::Operand::sgprs(isa::TTMP0 + number, 1),
            Input::Vgpr(number) => isa::Operand::vgprs(number, 1),
            Input::Reserved(register) => register,
        };
        let (defs, srcs): (SmallVec<[Operand; 8]>, SmallVec<[Operand; 8]>) =
            (self.registers.iter())
                .map(|input| (Operand::Reg(input.1), Operand::Fixed(arrival(input))))
                .unzip();
        (func.insts[0].defs, func.insts[0].srcs) = (func.new_list(&defs), func.new_list(&srcs));
        layout
    }
}

impl Lowering<'_> {
    pub(super) fn load_arguments(&mut self, params: &[Value]) {
        let kernel = self.source.kernel;
        let is_used = |&(_, &param): &(usize, &Value)| self.demands.of[param].uses > 0;
        let used: SmallVec<[(usize, &Value); 16]> =
            params.iter().enumerate().filter(is_used).collect();
        let is_loaded =
            |index: usize| !matches!(kernel.argument(index).kind(), ArgumentKind::Bytes(_));

        let mut wanted = SmallVec::<[u32; 32]>::new();
        for &(index, _) in used.iter().filter(|&&(index, _)| is_loaded(index)) {
            let slot = self.inputs.kernargs.slots[index];
            wanted.extend(slot.offset / 4..(slot.offset + slot.size).div_ceil(4));
        }
        wanted.dedup();
        let loaded = self.load_runs(&wanted);

        for (index, &param) in used {
            let slot = self.inputs.kernargs.slots[index];
            if !is_loaded(index) {
                let offset = slot.offset.into();
                let bits = rules::constructor_argument_address(self, offset);
                self.define(param, Output::Bits { bits });
                let base =
                    self.inputs.register(&mut self.builder, Input::Sgpr(InputSgpr::KernargPointer));
                self.values[param].sum = Some(Sum::Plain { base, offset });
                continue;
            }
            let first = wanted.partition_point(|&dword| dword < slot.offset / 4);
            let spanned = &loaded[first..][..(slot.offset % 4 + slot.size).div_ceil(4) as usize];
            let zero = self.builder.pool.constants([0]);
            let skip = i64::from(slot.offset % 4 * 8);
            let dwords: SmallVec<[Src; 4]> = (0..dwords_of(self.source.func.dfg.value_type(param))
                as usize)
                .map(|index| {
                    let next = spanned.get(index + 1).copied().unwrap_or(zero);
                    rules::constructor_argument_dword(self, spanned[index], next, skip)
                })
                .collect();
            let mut bits = self.builder.pool.concat(&dwords);
            if let Some(align) = kernel.argument(index).align {
                bits = self.builder.pool.with_fact(bits, Known::multiple_of(align));
            }
            self.define(param, Output::Bits { bits });
        }
    }

    /// Loads the dwords at these ascending positions with few instructions, and gives each.
    fn load_runs(&mut self, mut wanted: &[u32]) -> SmallVec<[Src; 32]> {
        let end = self.inputs.kernargs.size.next_multiple_of(KERNARG_ALIGN) / 4;
        let mut loaded = SmallVec::new();
        while let [first, rest @ ..] = wanted {
            // A run starts at an even dword, so that a pointer in it is an aligned pair.
            let even = first & !1;
            let room = LONGEST_RUN.min(1 << (end - even).ilog2());
            let count = 1 + rest.iter().take_while(|&&dword| dword < even + room).count();
            let start = if count == 1 { *first } else { even };
            let length = (wanted[count - 1] + 1 - start).next_power_of_two();
            let run =
                rules::constructor_load_arguments(self, (4 * length).into(), (4 * start).into());
            loaded.extend(wanted[..count].iter().map(|dword| run.slice(dword - start, 1)));
            wanted = &wanted[count..];
        }
        loaded
    }
}
