//! A kernel with the way to compile and launch it, and the text that holds both.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, bail};
use cranelift_amdgpu::{Module, OptLevel, Target};

use crate::build;
use crate::choices::Choices;
use crate::inputs::MAX_WORKGROUP_SIZE;

/// What a kernel is mostly made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Focus {
    /// Expressions aimed at the lowering rules.
    Rules,
    /// Branches and loops, irreducible ones too.
    ControlFlow,
    /// Many live values, on few registers.
    Registers,
    /// Every address space, atomics, barriers and operations across lanes.
    Memory,
}

#[derive(Clone)]
pub struct Case {
    pub module: Module,
    pub target: Target,
    pub opt_level: OptLevel,
    /// The most SGPRs and VGPRs that the allocator may use.
    pub registers: Option<[u16; 2]>,
    pub workgroups: u32,
    pub workgroup_size: u32,
    pub input_seed: u32,
}

impl Case {
    pub fn generate(focus: Focus, bytes: &[u8]) -> Self {
        let mut choices = Choices::new(bytes);
        let families: Vec<Target> = Self::families().collect();
        let target = choices.pick(&families);
        let opt_level = choices.pick(&[OptLevel::Speed, OptLevel::Speed, OptLevel::None]);
        let registers = (focus == Focus::Registers)
            .then(|| [choices.within(24..=48) as u16, choices.within(20..=40) as u16]);
        // The interpreter is slow, so most cases have part of a wave.
        let most = if focus == Focus::Memory { [8, 70, MAX_WORKGROUP_SIZE] } else { [6, 12, 70] };
        let most = choices.pick(&most);
        let workgroup_size = choices.within(1..=most);
        let workgroups = 1 + u32::from(choices.one_in(6));
        let input_seed = choices.bits() as u32;
        let module = build::module(focus, workgroup_size, choices);
        Self { module, target, opt_level, registers, workgroups, workgroup_size, input_seed }
    }

    /// One GPU of each family.
    pub fn families() -> impl Iterator<Item = Target> {
        amdgpu_isa::Gpu::representatives().map(|gpu| gpu.name().parse().expect("a known GPU"))
    }
}

const HEADER: &str = "; case ";

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { workgroups, workgroup_size, input_seed, .. } = self;
        let level = if self.opt_level == OptLevel::None { 0 } else { 2 };
        write!(f, "{HEADER}gpu={} opt={level} workgroups={workgroups} ", self.target.name())?;
        write!(f, "size={workgroup_size} seed={input_seed}")?;
        if let Some([sgprs, vgprs]) = self.registers {
            write!(f, " registers={sgprs},{vgprs}")?;
        }
        write!(f, "\n{}", self.module)
    }
}

impl FromStr for Case {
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
            Some((sgprs, vgprs)) => Some([sgprs.parse()?, vgprs.parse()?]),
            None => None,
        };
        Ok(Self {
            module: Module::parse(text)?,
            target: field("gpu")?.parse()?,
            opt_level: if field("opt")? == "0" { OptLevel::None } else { OptLevel::Speed },
            registers,
            workgroups: field("workgroups")?.parse()?,
            workgroup_size: field("size")?.parse()?,
            input_seed: field("seed")?.parse()?,
        })
    }
}
