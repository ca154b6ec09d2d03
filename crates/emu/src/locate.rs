//! Names instructions, work-items and addresses as a kernel's author knows them.

use amdgpu_object::{Kernel, SymbolKind};

use crate::device::Launch;
use crate::error::{Fault, FaultKind, Violation};
use crate::memory::{LDS_APERTURE, Memory};
use crate::program::Program;
use crate::wave::Wave;

pub(crate) struct Locator<'a> {
    pub program: &'a Program,
    pub kernel: &'a Kernel,
    pub launch: &'a Launch<'a>,
    pub memory: &'a Memory,
}

fn coordinates(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let [width, height] = [width, height].map(u64::from);
    [index % width, index / width % height, index / width / height].map(|it| it as u32)
}

impl Locator<'_> {
    fn source(&self, pc: u64) -> Option<String> {
        self.program.place(pc).map(ToString::to_string)
    }

    fn offset(&self, pc: u64) -> i64 {
        pc.wrapping_sub(self.program.base + self.kernel.entry) as i64
    }

    /// Its source line, or else its offset and its text.
    pub fn instruction(&self, pc: u64) -> String {
        self.source(pc).unwrap_or_else(|| {
            let (kernel, text) = (&self.kernel.metadata.name, self.program.text(pc));
            format!("{kernel}{:+#x} `{}`", self.offset(pc), text.unwrap_or_default())
        })
    }

    fn work_item(&self, wave: u32, lane: u32) -> [u32; 3] {
        coordinates((wave * self.program.object.gpu.wave_size() + lane).into(), self.launch.block)
    }

    /// Takes a wave's number in the launch.
    pub fn worker(&self, wave: u32, lane: Option<usize>) -> String {
        let items: u32 = self.launch.block.iter().product();
        let waves = items.div_ceil(self.program.object.gpu.wave_size());
        let (workgroup, wave) =
            (coordinates((wave / waves).into(), self.launch.grid), wave % waves);
        let item = lane.map(|lane| format!("work-item {:?}", self.work_item(wave, lane as u32)));
        format!("{} of workgroup {workgroup:?}", item.unwrap_or(format!("wave {wave}")))
    }

    pub fn argument(&self, index: usize) -> String {
        let declared = self.kernel.metadata.explicit_arguments().nth(index);
        let name = declared.and_then(|argument| argument.name.as_ref());
        name.map_or(format!("argument {index}"), |name| format!("argument `{name}`"))
    }

    /// The buffer that is nearest to an address, as its name, its start and its size.
    fn nearest(&self, address: u64) -> Option<(String, u64, u64)> {
        let (start, size) = self.memory.nearest(address)?;
        let distance = |start: u64, size: u64| address.abs_diff(address.clamp(start, start + size));
        let variables = self.program.object.symbols.iter();
        let variable = variables
            .filter(|symbol| symbol.kind == SymbolKind::Variable && start == self.program.base)
            .map(|it| (format!("`{}`", it.name), start + it.address, it.size))
            .min_by_key(|&(_, start, size)| distance(start, size.saturating_sub(1)));
        let points_into = |bytes: &&[u8]| {
            let pointer = <[u8; 8]>::try_from(*bytes).map(u64::from_le_bytes);
            pointer.is_ok_and(|pointer| (start..=start + size).contains(&pointer))
        };
        let name = match self.launch.arguments.iter().position(points_into) {
            Some(index) => format!("the buffer of {}", self.argument(index)),
            None => format!("the buffer at {start:#x}"),
        };
        variable.or(Some((name, start, size)))
    }

    /// A flat address, in words.
    pub fn memory(&self, address: u64) -> String {
        if address >> 32 == LDS_APERTURE >> 32 {
            return format!("byte {} of LDS", address as u32);
        }
        match self.nearest(address) {
            Some((name, start, _)) if address < start => {
                format!("{} bytes before {name}", start - address)
            }
            Some((name, start, size)) if address >= start + size => {
                format!("{} bytes past the end of {name}", address - start - size)
            }
            Some((name, start, _)) => format!("byte {} of {name}", address - start),
            None => format!("{address:#x}"),
        }
    }

    pub fn fault(&self, violation: Violation, workgroup: [u32; 3], wave: &Wave) -> Box<Fault> {
        let Violation { kind, message, lane, address } = violation;
        let is_trap = kind == FaultKind::Trap;
        // All traps may share one instruction, which then has no line of its own.
        let source =
            self.source(wave.pc).or_else(|| self.source(wave.jumped_from).filter(|_| is_trap));
        let sole_lane = (wave.exec().count_ones() == 1).then(|| wave.exec().trailing_zeros());
        Box::new(Fault {
            kind,
            message,
            kernel: self.kernel.metadata.name.clone(),
            offset: self.offset(wave.pc),
            instruction: self.program.text(wave.pc),
            source,
            workgroup,
            wave: wave.index as u32,
            lane,
            work_item: lane.or(sole_lane).map(|lane| self.work_item(wave.index as u32, lane)),
            address,
            neighbourhood: address.map(|address| self.memory(address)),
        })
    }
}
