//! LLVM as the judge: its JIT runs a kernel on the host, which has to be x86-64 Linux.
//!
//! The host gets the same text as our compiler, but for the few lines that [`for_host`] respells.

use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::build::{DYNAMIC_LDS, with_host_buffers};
use super::inputs::Inputs;
use crate::{Failure, Setup};

/// A running `host.c`.
pub struct Host(Child);

impl Host {
    /// Needs clang 22, with its compiler-rt and LLVM's headers.
    pub fn start() -> Result<Self> {
        let directory = tempfile::tempdir()?;
        let program = directory.path().join("host");
        let mut config = Command::new("llvm-config-22");
        let llvm_flags = output_of(config.args(["--cflags", "--ldflags", "--libs"]), "")?;
        let mut clang = Command::new("clang-22");
        clang.args(["-O1", "-no-pie", "--rtlib=compiler-rt", "-xc", "-", "-o"]).arg(&program);
        output_of(clang.args(llvm_flags.split_whitespace()), include_str!("host.c"))?;
        Ok(Self(Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?))
    }

    /// The memory that the kernel leaves.
    pub(super) fn run(
        &mut self,
        text: &str,
        setup: &Setup,
        inputs: &Inputs,
    ) -> Result<Vec<u8>, Failure> {
        match self.exchange(&for_host(text), setup, inputs) {
            Ok((true, memory)) => Ok(memory),
            Ok((false, message)) => {
                Err(Failure::new("no defined result", String::from_utf8_lossy(&message)))
            }
            Err(error) => Err(Failure::new("the host has stopped", error)),
        }
    }

    fn exchange(
        &mut self,
        text: &str,
        setup: &Setup,
        inputs: &Inputs,
    ) -> io::Result<(bool, Vec<u8>)> {
        let sizes = [text.len(), inputs.memory.len()].map(|bytes| bytes as u64);
        let launch = [setup.workgroups, setup.workgroup_size].map(u64::from);
        let header = [&sizes[..], &launch, &inputs.pointers, &inputs.numbers].concat();
        let header: Vec<u8> = header.into_iter().flat_map(u64::to_le_bytes).collect();
        let requests = self.0.stdin.as_mut().expect("it is piped");
        requests.write_all(&[&header, text.as_bytes(), &inputs.memory].concat())?;

        let replies = self.0.stdout.as_mut().expect("it is piped");
        let mut header = [[0; 8]; 2];
        replies.read_exact(header.as_flattened_mut())?;
        let [has_run, length] = header.map(u64::from_le_bytes);
        let mut bytes = vec![0; length as usize];
        replies.read_exact(&mut bytes)?;
        Ok((has_run != 0, bytes))
    }
}

impl Drop for Host {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}

/// x86 takes AMDGPU's address spaces as one, so little has to change.
fn for_host(text: &str) -> String {
    let respell = |(number, line): (usize, &str)| {
        let conversion = line.strip_suffix(" to bfloat").filter(|line| line.contains("itofp "));
        let bulk = line.strip_suffix(", i1 false)").filter(|line| line.contains("@llvm.mem"));
        if line.starts_with("target ") {
            String::new()
        } else if let Some((name, conversion)) = conversion.and_then(|it| it.split_once(" = ")) {
            // LLVM's own conversion rounds twice, by way of `float`.
            format!("{name}.exact = {conversion} to fp128\n")
                + &format!("{name} = fptrunc fp128 {name}.exact to bfloat")
        } else if let Some((call, length)) = bulk.and_then(|it| it.rsplit_once(", i32 ")) {
            // LLVM hands the C library a 32-bit length without clearing the bits above it.
            format!("%length{number} = zext i32 {length} to i64\n")
                + &format!("{}, i64 %length{number}, i1 false)", call.replace(".i32(", ".i64("))
        } else {
            line.replace("amdgpu_kernel ", "").replace("@llvm.amdgcn.", "@host.")
        }
    };
    let text: String =
        with_external_lds(text).lines().enumerate().map(|line| respell(line) + "\n").collect();
    with_host_buffers(&text)
}

/// Only the GPU's back end knows that a variable defined with no size has the launch's.
fn with_external_lds(text: &str) -> String {
    let start = format!("{DYNAMIC_LDS} =");
    let declaration = format!("{start} external addrspace(3) global [0 x i32], align 16");
    let lines = text.lines().map(|line| if line.starts_with(&start) { &declaration } else { line });
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// What `opt -O2` makes of the module. Where LLVM's own passes break it, it stays as it is.
pub(super) fn optimise(text: &str, gpu: &str) -> Result<String, Failure> {
    let mut opt = Command::new("opt-22");
    opt.args(["-O2", "-S", &format!("-mcpu={gpu}")]);
    match output_of(&mut opt, &with_external_lds(text)) {
        Err(error) if error.to_string().contains("Broken module found") => Ok(text.into()),
        outcome => outcome.map_err(|error| Failure::new("no optimised text", format!("{error:#}"))),
    }
}

fn output_of(command: &mut Command, input: &str) -> Result<String> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    let name = command.get_program().display().to_string();
    let output = command.stdin(file).output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
