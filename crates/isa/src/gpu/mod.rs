//! The supported GPUs: their names, their ELF flags and their features.

mod features;
mod models;
mod resources;

use std::fmt;
use std::str::FromStr;

pub use features::*;
use models::{MODELS, Model};

const TRIPLE: &str = "amdgcn-amd-amdhsa--";

/// A chip, with the XNACK and SRAM ECC settings that code for it may rely on.
#[derive(Clone, Copy)]
pub struct Gpu {
    model: &'static Model,
    xnack: Setting,
    sramecc: Setting,
}

/// What code assumes about a mode of the device. The numbers are those of the ELF flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    Unsupported = 0,
    Any = 1,
    Off = 2,
    On = 3,
}

/// Why a name or ELF flags describe no supported GPU.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuError {
    #[error("unknown GPU `{0}`; the known ones are {known}", known = known_names())]
    UnknownName(String),
    #[error("the ELF flags {0:#x} name an unknown GPU; the known ones are {known}", known = known_names())]
    UnknownFlags(u32),
    #[error("{gpu} has no setting `{setting}`; {hint}")]
    BadSetting { gpu: &'static str, setting: String, hint: &'static str },
}

fn known_names() -> String {
    Gpu::all().map(Gpu::name).collect::<Vec<_>>().join(", ")
}

impl Gpu {
    /// Every supported GPU, with settings that suit any device.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let any = |supported| if supported { Setting::Any } else { Setting::Unsupported };
        MODELS.iter().map(move |model| Self {
            model,
            xnack: any(model.features.supports_xnack),
            sramecc: any(model.features.supports_sramecc),
        })
    }

    /// The first GPU of each instruction set.
    pub fn representatives() -> impl Iterator<Item = Self> {
        let mut last = None;
        Self::all().filter(move |gpu| {
            let set = Some(gpu.features().instruction_set);
            std::mem::replace(&mut last, set) != set
        })
    }

    /// The chip's name without settings, such as `gfx90a`. [`Display`](fmt::Display) adds them.
    pub fn name(self) -> &'static str {
        self.model.name
    }

    /// The name in a code object's metadata, such as `amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub fn target_id(self) -> String {
        format!("{TRIPLE}{self}")
    }

    /// Products that have this chip.
    pub fn products(self) -> &'static str {
        self.model.products
    }

    /// What it has and how it behaves.
    #[inline]
    pub fn features(self) -> &'static Features {
        self.model.features
    }

    /// The dependences that it does not interlock.
    #[inline]
    pub fn hazards(self) -> &'static Hazards {
        &self.features().hazards
    }

    /// What code may assume about the replay of memory accesses.
    pub fn xnack(self) -> Setting {
        self.xnack
    }

    /// What code may assume about error correction.
    pub fn sramecc(self) -> Setting {
        self.sramecc
    }

    /// Whether a run of memory operations may be replayed, so that it must not overwrite its inputs.
    pub fn may_replay(self) -> bool {
        matches!(self.xnack, Setting::Any | Setting::On)
    }

    /// Whether a `d16` load is sure to keep the other half of its register. With ECC it does not.
    pub fn d16_loads_preserve(self) -> bool {
        matches!(self.sramecc, Setting::Unsupported | Setting::Off)
    }

    /// The ELF header's `e_flags`.
    pub fn elf_flags(self) -> u32 {
        u32::from(self.model.machine) | (self.xnack as u32) << 8 | (self.sramecc as u32) << 10
    }

    /// The GPU that an ELF header's `e_flags` name.
    pub fn from_elf_flags(flags: u32) -> Result<Self, GpuError> {
        let gpu = Self::all().find(|gpu| gpu.model.machine == flags as u8);
        let gpu = gpu.ok_or(GpuError::UnknownFlags(flags))?;
        let setting = |default, shift: u32| match (default, flags >> shift & 3) {
            (Setting::Any, 2) => Setting::Off,
            (Setting::Any, 3) => Setting::On,
            _ => default,
        };
        Ok(Self { xnack: setting(gpu.xnack, 8), sramecc: setting(gpu.sramecc, 10), ..gpu })
    }

    fn apply(&mut self, setting: &str) -> Result<(), &'static str> {
        let (slot, value) = match setting {
            "xnack+" => (&mut self.xnack, Setting::On),
            "xnack-" => (&mut self.xnack, Setting::Off),
            "sramecc+" => (&mut self.sramecc, Setting::On),
            "sramecc-" => (&mut self.sramecc, Setting::Off),
            _ if setting.starts_with("wavefrontsize") => {
                return Err("waves have 32 lanes on RDNA and 64 on CDNA");
            }
            _ => return Err("the settings are sramecc+, sramecc-, xnack+ and xnack-"),
        };
        match std::mem::replace(slot, value) {
            Setting::Any => Ok(()),
            Setting::Unsupported => Err("only CDNA GPUs have that mode"),
            Setting::On | Setting::Off => Err("that mode is already set"),
        }
    }
}

impl FromStr for Gpu {
    type Err = GpuError;

    /// Takes a name as ROCm reports it, with or without the triple and settings.
    fn from_str(text: &str) -> Result<Self, GpuError> {
        let mut parts = text.strip_prefix(TRIPLE).unwrap_or(text).split(':');
        let name = parts.next().unwrap_or_default();
        let gpu = Self::all().find(|gpu| gpu.name() == name);
        let mut gpu = gpu.ok_or_else(|| GpuError::UnknownName(name.into()))?;
        for setting in parts {
            gpu.apply(setting).map_err(|hint| GpuError::BadSetting {
                gpu: gpu.name(),
                setting: setting.into(),
                hint,
            })?;
        }
        Ok(gpu)
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |setting, on, off| match setting {
            Setting::On => on,
            Setting::Off => off,
            Setting::Any | Setting::Unsupported => "",
        };
        let sramecc = spell(self.sramecc, ":sramecc+", ":sramecc-");
        let xnack = spell(self.xnack, ":xnack+", ":xnack-");
        formatter.pad(&[self.name(), sramecc, xnack].concat())
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        self.elf_flags() == other.elf_flags()
    }
}

impl Eq for Gpu {}

impl std::hash::Hash for Gpu {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.elf_flags().hash(state);
    }
}
