//! How a kernel is compiled and launched, and the comment that says so in a saved case.

use std::fmt;
use std::str::FromStr;

use amdgpu_emu::{Device, Launch};
use amdgpu_object::CodeObject;
use anyhow::{Context, bail};
use cranelift_amdgpu::{Compiler, Module, OptLevel, Options, Target};

use crate::choices::Choices;
use crate::failure::{Failure, without_panic};

pub const KERNEL_NAME: &str = "kernel";

/// Far above what any generated kernel takes.
const MAX_INSTRUCTIONS: u64 = 20_000_000;

#[derive(Clone)]
pub struct Setup {
    pub target: Target,
    pub opt_level: OptLevel,
    /// The most SGPRs, VGPRs and AGPRs that the allocator may use.
    pub registers: Option<[u16; 3]>,
    /// The optional passes that don't run.
    pub left_out: Vec<String>,
    /// Of the instructions of a CLIF kernel, one in so many becomes a call. None does for 0.
    pub outlines: u32,
    pub workgroups: u32,
    pub workgroup_size: u32,
    pub input_seed: u32,
}

impl Setup {
    /// The workgroup's size is at most one of `size_limits`.
    pub(crate) fn choose(choices: &mut Choices, size_limits: &[u32]) -> Self {
        let families: Vec<Target> = Self::families().collect();
        let most = choices.pick(size_limits);
        let leaves_out = choices.one_in(4);
        let passes = Options::OPTIONAL_PASSES.iter().filter(|_| leaves_out && choices.one_in(5));
        let left_out = passes.map(|&pass| pass.to_owned()).collect();
        Self {
            left_out,
            target: choices.pick(&families),
            opt_level: if choices.one_in(5) { OptLevel::None } else { OptLevel::Speed },
            registers: None,
            outlines: 0,
            workgroups: 1 + u32::from(choices.one_in(6)),
            workgroup_size: choices.within(1..=most),
            input_seed: choices.bits() as u32,
        }
    }

    /// Leaves so few registers that most kernels spill.
    pub(crate) fn limit_registers(&mut self, choices: &mut Choices, agprs: &[u16]) {
        let (sgprs, vgprs) = (choices.within(24..=48), choices.within(20..=40));
        self.registers = Some([sgprs as u16, vgprs as u16, choices.pick(agprs)]);
    }

    /// One GPU of each family.
    pub fn families() -> impl Iterator<Item = Target> {
        amdgpu_isa::Gpu::representatives().map(|gpu| gpu.name().parse().expect("a known GPU"))
    }

    pub(crate) fn work_items(&self) -> u32 {
        self.workgroups * self.workgroup_size
    }

    /// The code as it usually is, and as it is if regalloc2 sees every value, where that differs.
    pub(crate) fn compile_both_ways(&self, module: &Module) -> Result<Vec<Vec<u8>>, Failure> {
        let mut objects = vec![self.compile(module, false)?, self.compile(module, true)?];
        objects.dedup();
        Ok(objects)
    }

    /// The code object, which has passed the allocator's checkers and `check`.
    pub(crate) fn compile(
        &self,
        module: &Module,
        full_regalloc2: bool,
    ) -> Result<Vec<u8>, Failure> {
        let left_out: Vec<&str> = self.left_out.iter().map(String::as_str).collect();
        let mut options = Options::new().with_opt_level(self.opt_level).with_register_checks(true);
        options = options.without_passes(&left_out).with_full_regalloc2(full_regalloc2);
        if let Some([sgprs, vgprs, agprs]) = self.registers {
            options = options.with_register_limits(sgprs, vgprs).with_accumulator_limit(agprs);
        }
        let compile = || Compiler::new(self.target, options).compile(module);
        let object = without_panic("the compiler", compile)??.into_bytes();
        let parsed =
            CodeObject::parse(&object).map_err(|error| Failure::new("unreadable", error))?;
        match amdgpu_emu::check(&parsed).first() {
            Some(finding) => Err(Failure::new("check", finding)),
            None => Ok(object),
        }
    }

    pub(crate) fn device(&self) -> Device {
        Device::new(self.target.name().parse().expect("a known GPU"))
    }

    pub(crate) fn launch<'a>(&self, arguments: &'a [&'a [u8]]) -> Launch<'a> {
        Launch {
            max_instructions: MAX_INSTRUCTIONS,
            garbage_seed: self.input_seed,
            reversed: self.input_seed % 2 == 1,
            ..Launch::new([self.workgroups, 1, 1], [self.workgroup_size, 1, 1], arguments)
        }
    }
}

const HEADER: &str = "; case ";

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { workgroups, workgroup_size, input_seed, .. } = self;
        let level = if self.opt_level == OptLevel::None { 0 } else { 2 };
        write!(f, "{HEADER}gpu={} opt={level} workgroups={workgroups} ", self.target.name())?;
        write!(f, "size={workgroup_size} seed={input_seed}")?;
        if let Some([sgprs, vgprs, agprs]) = self.registers {
            write!(f, " registers={sgprs},{vgprs} agprs={agprs}")?;
        }
        if self.outlines != 0 {
            write!(f, " outlines={}", self.outlines)?;
        }
        if !self.left_out.is_empty() {
            write!(f, " without={}", self.left_out.join(","))?;
        }
        Ok(())
    }
}

/// Reads the first `; case` line of a text.
impl FromStr for Setup {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let Some(header) = text.lines().find_map(|line| line.strip_prefix(HEADER)) else {
            bail!("no line starts with `{HEADER}`");
        };
        let field = |name: &str| {
            let mut fields = header.split_whitespace().filter_map(|field| field.split_once('='));
            let found = fields.find(|&(key, _)| key == name);
            found.map(|(_, value)| value).with_context(|| format!("the case has no `{name}=`"))
        };
        let registers = match field("registers").ok().and_then(|pair| pair.split_once(',')) {
            Some((sgprs, vgprs)) => {
                Some([sgprs.parse()?, vgprs.parse()?, field("agprs").unwrap_or("0").parse()?])
            }
            None => None,
        };
        Ok(Self {
            target: field("gpu")?.parse()?,
            opt_level: if field("opt")? == "0" { OptLevel::None } else { OptLevel::Speed },
            registers,
            left_out: field("without")
                .iter()
                .flat_map(|all| all.split(','))
                .map(str::to_owned)
                .collect(),
            outlines: field("outlines").unwrap_or("0").parse()?,
            workgroups: field("workgroups")?.parse()?,
            workgroup_size: field("size")?.parse()?,
            input_seed: field("seed")?.parse()?,
        })
    }
}
