//! `clif-amdgpu test`: Cranelift's `; run:` lines, on a GPU.
//!
//! Each line runs twice. With uniform arguments, a whole workgroup makes the same call. With
//! per-lane arguments, the lanes share out the function's lines, so they diverge wherever the
//! lines take different paths. Every lane's results are checked.

mod case;
mod file;
mod nan;
mod wrapper;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use cranelift_amdgpu::{Compiler, ErrorKind, Target};
use cranelift_amdgpu_runtime::{self as runtime, Arg, Device};

use self::case::{Case, Results};
use self::file::{Line, Section, TestFile};
use self::wrapper::{PER_LANE, SLOT_BYTES, UNIFORM, WORKGROUP_SIZE};
use crate::input::Source;
use crate::options::{CompilerOptions, DeviceOptions, target_for};
use crate::output;

/// Results start as this, so that a store that never happens is not taken for a zero.
const UNWRITTEN: u8 = 0xa5;

#[derive(Args)]
pub struct Arguments {
    /// Files in the format of Cranelift's run tests.
    #[arg(value_name = "FILE.clif", required = true)]
    files: Vec<PathBuf>,
    /// The GPU, such as gfx1100. With `--device gpu` the default is the device's.
    #[arg(long, value_name = "GPU", required_unless_present = "device")]
    target: Option<Target>,
    #[command(flatten)]
    compiler: CompilerOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn main(arguments: &Arguments) -> Result<ExitCode> {
    let device = arguments.device.open(arguments.target.as_ref())?;
    let compiler = Compiler::new(
        target_for(arguments.target.as_ref(), &device)?,
        arguments.compiler.options(),
    );
    let mut runner = Runner { arguments, device, compiler, tally: Tally::default() };
    for path in &arguments.files {
        match Source::read(path) {
            Ok(source) => runner.test_file(&source)?,
            Err(error) => runner.tally.error(&[], &format!("{error:#}"))?,
        }
    }
    let Tally { passed, failed, skipped, has_errors } = runner.tally;
    output::print(format!("{passed} passed, {failed} failed, {skipped} skipped\n"))?;
    Ok(if has_errors { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Counts `; run` lines.
#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
    /// Set by a failed line, and by bad input that has no line to count.
    has_errors: bool,
}

fn count_runs(lines: &[Line]) -> usize {
    lines.iter().filter(|line| line.is_run()).count()
}

impl Tally {
    fn error(&mut self, lines: &[Line], report: &str) -> Result<()> {
        self.failed += count_runs(lines);
        self.has_errors = true;
        output::print(format!("FAILED {report}\n"))
    }

    fn fail_line(&mut self, source: &Source, line: &Line, reason: &str) -> Result<()> {
        let report =
            format!("{}:{}: {}\n  {reason}", source.path.display(), line.number, line.text);
        self.error(std::slice::from_ref(line), &report)
    }

    /// Only what is beyond the compiler is skipped. Bad input is the test's fault, and an internal
    /// error is ours.
    fn refusal(&mut self, lines: &[Line], kind: ErrorKind, report: &str) -> Result<()> {
        if !matches!(kind, ErrorKind::Unsupported | ErrorKind::OverLimit) {
            return self.error(lines, report);
        }
        self.skipped += count_runs(lines);
        output::print(format!("skipped {report}\n"))
    }
}

struct Runner<'a> {
    arguments: &'a Arguments,
    device: Device,
    compiler: Compiler,
    tally: Tally,
}

/// A function, wrapped and compiled.
struct Subject<'a> {
    code_object: &'a [u8],
    results: Results,
}

impl Runner<'_> {
    fn test_file(&mut self, source: &Source) -> Result<()> {
        let file = match TestFile::read(&source.text) {
            Ok(file) => file,
            Err(error) => {
                let sections = file::sections(&source.text).into_iter();
                let lines: Vec<_> = sections.flat_map(|section| section.lines).collect();
                return self.tally.error(&lines, &source.report(&error));
            }
        };
        let mut tested = file.sections.iter().filter(|section| !section.lines.is_empty());
        tested.try_for_each(|section| self.test_section(source, &file, section))
    }

    fn test_section(&mut self, source: &Source, file: &TestFile, section: &Section) -> Result<()> {
        let Section { lines, refusal, .. } = section;
        if let Some(refusal) = refusal {
            return self.tally.refusal(lines, refusal.kind(), &source.report(refusal));
        }
        let Some(function) = file.function_of(section) else {
            let reason = "no function comes before this line";
            return lines.iter().try_for_each(|line| self.tally.fail_line(source, line, reason));
        };
        let call_tree = file.call_tree(function);
        let compiled = match self.compiler.compile(&wrapper::module(&call_tree, &file.variables)) {
            Ok(compiled) => compiled,
            Err(error) => {
                let error = error.with_function(function.name.to_string().trim_start_matches('%'));
                return self.tally.refusal(lines, error.kind(), &source.report(&error));
            }
        };
        let types: Vec<_> =
            function.signature.returns.iter().map(|result| result.value_type).collect();
        if let Some(wide) = types.iter().find(|result| result.bytes() as usize > SLOT_BYTES) {
            let reason = format!("a run line cannot spell a value of type {wide}");
            return lines.iter().try_for_each(|line| self.tally.fail_line(source, line, &reason));
        }
        let results = Results { types, open_nans: nan::open_results(&call_tree) };
        let subject = Subject { code_object: compiled.bytes(), results };

        let mut cases = Vec::new();
        for line in lines {
            match line.parse(&function.signature) {
                Ok(command) => cases.push(Case::new(line, command)),
                Err(reason) => self.tally.fail_line(source, line, &reason)?,
            }
        }
        for case in &mut cases {
            self.run_uniform(&subject, case)?;
        }
        self.run_per_lane(&subject, &mut cases)?;
        for Case { line, failure, is_over_limit, .. } in cases {
            match failure {
                Some(reason) if is_over_limit => {
                    let place = format!("{}:{}", source.path.display(), line.number);
                    let report = format!("{place}: its recursion is too deep\n  {reason}");
                    self.tally.refusal(
                        std::slice::from_ref(line),
                        ErrorKind::OverLimit,
                        &report,
                    )?;
                }
                Some(reason) => {
                    // As in Cranelift, a line tests the function before it, whatever name it gives.
                    self.tally.fail_line(source, line, &format!("{}: {reason}", function.name))?;
                }
                None => self.tally.passed += usize::from(line.is_run()),
            }
        }
        Ok(())
    }

    fn run_uniform(&mut self, subject: &Subject, case: &mut Case) -> Result<()> {
        let arguments: Vec<_> = case.arguments.iter().map(|bytes| Arg::bytes(bytes)).collect();
        match self.launch(subject, UNIFORM, 1, &arguments)? {
            Ok(rows) if case.line.is_run() => {
                for (item, row) in rows.iter().enumerate() {
                    case.judge(&subject.results, row, "uniform", item);
                }
            }
            Ok(rows) => output::print(format!(
                "{} -> {}\n",
                case.line.text,
                subject.results.format(&rows[0])
            ))?,
            Err(fault) => {
                case.is_over_limit = fault.is_stack_overflow();
                case.fail(format!("with uniform arguments: {fault}"));
            }
        }
        Ok(())
    }

    fn run_per_lane(&mut self, subject: &Subject, cases: &mut [Case]) -> Result<()> {
        // A line that has trapped would take all the others with it.
        let mut cases: Vec<_> = cases.iter_mut().filter(|case| case.failure.is_none()).collect();
        if cases.is_empty() {
            return Ok(());
        }
        let workgroups = (cases.len() as u32).div_ceil(WORKGROUP_SIZE);
        let shared_out = cases.iter().cycle().take((workgroups * WORKGROUP_SIZE) as usize);
        let inputs =
            self.device.upload(&shared_out.flat_map(|case| case.row()).collect::<Vec<_>>())?;
        match self.launch(subject, PER_LANE, workgroups, &[(&inputs).into()])? {
            Ok(rows) => {
                for (item, row) in rows.iter().enumerate() {
                    let index = item % cases.len();
                    cases[index].judge(&subject.results, row, "per-lane", item);
                }
            }
            Err(fault) => {
                cases
                    .iter_mut()
                    .for_each(|case| case.fail(format!("with per-lane arguments: {fault}")));
            }
        }
        Ok(())
    }

    /// Returns each work-item's row of results, or the kernel's own failure.
    fn launch(
        &mut self,
        subject: &Subject,
        kernel: &str,
        workgroups: u32,
        arguments: &[Arg],
    ) -> Result<Result<Vec<Vec<u8>>, runtime::Error>> {
        let (items, row_bytes) =
            ((workgroups * WORKGROUP_SIZE) as usize, subject.results.row_bytes());
        let results = self.device.upload(&vec![UNWRITTEN; items * row_bytes])?;
        let kernel = self.device.load(subject.code_object)?.kernel(kernel)?;
        let launch = self.arguments.device.launch([workgroups, 1, 1], [WORKGROUP_SIZE, 1, 1]);
        if let Err(error) = kernel.run(&launch, &[&[(&results).into()], arguments].concat()) {
            use runtime::ErrorKind::{Fault, TimedOut, Trap};
            if matches!(error.kind(), Trap | Fault | TimedOut) {
                // A GPU's queue does not survive these.
                self.device = self.arguments.device.open(self.arguments.target.as_ref())?;
            }
            return Ok(Err(error));
        }
        let bytes = results.to_vec()?;
        Ok(Ok((0..items).map(|item| bytes[item * row_bytes..][..row_bytes].to_vec()).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No known input gives an internal error, so this can't be shown from outside.
    #[test]
    fn an_internal_error_fails_its_lines() {
        let (mut tally, lines) = (Tally::default(), [Line { number: 1, text: "run" }]);
        tally.refusal(&lines, ErrorKind::Internal, "on purpose").unwrap();
        assert_eq!((tally.failed, tally.skipped, tally.has_errors), (1, 0, true));
    }
}
