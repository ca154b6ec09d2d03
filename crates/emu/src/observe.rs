//! Follows a launch instruction by instruction: one wave's trace, and the cost of each source line.

use std::collections::BTreeMap;
use std::fmt::Write;

use amdgpu_isa::{NULL, Operand};
use amdgpu_object::Frame;
use rustc_hash::FxHashMap;

use crate::device::Launch;
use crate::program::Program;
use crate::wave::{FIRST_AGPR, Wave, lanes};

/// A trace is cut off at this length.
const MAX_TRACE_BYTES: usize = 1 << 28;

/// What the code of one source line cost, without the calls that were inlined into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineCost {
    /// None for the code that has no line.
    pub line: Option<(String, u32)>,
    /// Instructions issued, over all waves.
    pub instructions: u64,
    /// Its part of [`Stats::cycles`](crate::Stats::cycles).
    pub cycles: u64,
}

#[derive(Default)]
pub(crate) struct Observer {
    /// The wave that is traced, while its workgroup runs.
    traced: Option<usize>,
    pub trace: String,
    last_place: Option<amdgpu_object::Place>,
    /// Instructions and cycles, by address.
    costs: FxHashMap<u64, [u64; 2]>,
}

impl Observer {
    pub fn start_workgroup(&mut self, launch: &Launch, workgroup: [u32; 3]) {
        self.traced = launch.trace.filter(|it| it.0 == workgroup).map(|it| it.1 as usize);
    }

    pub fn charge(&mut self, pc: u64, instructions: u64, cycles: u64) {
        let cost = self.costs.entry(pc).or_default();
        *cost = [cost[0] + instructions, cost[1] + cycles];
    }

    /// `exec` is as it was before the instruction. One that faulted has no results.
    pub fn issued(&mut self, program: &Program, wave: &Wave, pc: u64, exec: Option<u64>) {
        if self.traced != Some(wave.index) {
            return;
        }
        let place = program.place(pc);
        if place != self.last_place.as_ref() {
            self.trace.extend(place.map(|place| format!("; {place}\n")));
            self.last_place = place.cloned();
        }
        let mut line = format!("  {}", program.text(pc).unwrap_or_default());
        if let (Ok(decoded), Some(exec)) = (program.decode(pc), exec) {
            for &result in [decoded.inst].iter().chain(&decoded.partner).flat_map(|inst| &inst.defs)
            {
                line =
                    results(wave, result, exec).fold(line, |line, it| format!("{line:<52} {it}"));
            }
        }
        let _ = writeln!(self.trace, "{line}");
        if self.trace.len() > MAX_TRACE_BYTES {
            self.trace += "; the trace is too long, and ends here\n";
            self.traced = None;
        }
    }

    /// The dearest first.
    pub fn line_costs(&self, program: &Program) -> Vec<LineCost> {
        let mut lines = BTreeMap::<_, [u64; 2]>::new();
        for (&pc, [instructions, cycles]) in &self.costs {
            let frame = program.place(pc).and_then(|it| it.0.first());
            let sum = lines.entry(frame.map(|Frame { file, line, .. }| (file, *line))).or_default();
            *sum = [sum[0] + instructions, sum[1] + cycles];
        }
        let mut costs: Vec<_> = (lines.into_iter())
            .map(|(line, [instructions, cycles])| LineCost {
                line: line.map(|(file, line)| (file.to_string(), line)),
                instructions,
                cycles,
            })
            .collect();
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.cycles));
        costs
    }
}

/// Each register of a result. A vector's has its active lanes, or one value if those agree.
fn results(wave: &Wave, result: Operand, exec: u64) -> impl Iterator<Item = String> {
    let (file, numbers, first_row) = match result {
        Operand::Scalar(regs) if regs.first != NULL => ('s', regs.range(), None),
        Operand::Vector(regs) => ('v', regs.range(), Some(0)),
        Operand::Accumulator(regs) => ('a', regs.range(), Some(FIRST_AGPR)),
        _ => (' ', 0..0, None),
    };
    numbers.map(move |number| {
        let Some(first) = first_row else {
            return format!("{file}{number}={:#x}", wave.scalars[number]);
        };
        let values: Vec<_> = lanes(exec).map(|lane| wave.vectors[first + number][lane]).collect();
        match values[..] {
            [only, ..] if values.iter().all(|&value| value == only) => {
                format!("{file}{number}={only:#x}")
            }
            _ => format!("{file}{number}={values:x?}"),
        }
    })
}
