//! Runs other programs, remembers their output, and spreads work over the cores.

use anyhow::{Context, Result, bail, ensure};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// A path from the repository's root.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The directory's files with this extension, sorted.
pub fn files_in(directory: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory).with_context(|| format!("cannot list {directory:?}"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    ensure!(!paths.is_empty(), "{directory:?} has no .{extension} files");
    paths.sort();
    Ok(paths)
}

/// What the command prints when it reads `input`. If it fails, the error is what it printed.
pub fn output_of(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let name = command.get_program().display().to_string();
    let output = command.stdin(stdin).output().with_context(|| format!("cannot run {name}"))?;
    if !output.status.success() {
        let printed = [output.stderr, output.stdout].concat();
        bail!("{name} failed: {}", String::from_utf8_lossy(&printed).trim_end());
    }
    Ok(output.stdout)
}

/// The result of `make`, which `key` must determine, kept under `target/` between runs.
pub fn cached(key: impl Hash, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let directory = in_repository("target/versus-cache");
    let path = directory.join(format!("{:016x}", hasher.finish()));
    if let Ok(bytes) = fs::read(&path) {
        return Ok(bytes);
    }
    let bytes = make()?;
    fs::create_dir_all(&directory)?;
    // Renamed into place, so that another thread never sees half of it.
    let mut file = tempfile::NamedTempFile::new_in(&directory)?;
    file.write_all(&bytes)?;
    file.persist(path)?;
    Ok(bytes)
}

/// Builds a C program for the host, and gives what it prints when it reads `input`.
pub fn run_c(source: &Path, flags: &[String], input: &[u8]) -> Result<Vec<u8>> {
    let directory = tempfile::tempdir()?;
    let program = directory.path().join("program");
    let mut clang = Command::new("clang-22");
    clang.args(["-O1", "-w", "-ffp-contract=off"]).args(flags).arg(source);
    output_of(clang.args(["-lm", "-o"]).arg(&program), &[])?;
    output_of(&mut Command::new(program), input)
}

/// `work` on each item, with a thread for each core. The results are in the items' order.
pub fn in_parallel<Item: Sync, Output: Send>(
    items: &[Item],
    work: impl Fn(&Item) -> Output + Sync,
) -> Vec<Output> {
    let next = AtomicUsize::new(0);
    let worker = || -> Vec<_> {
        let claim = || next.fetch_add(1, Ordering::Relaxed);
        let indices = std::iter::repeat_with(claim).take_while(|&index| index < items.len());
        indices.map(|index| (index, work(&items[index]))).collect()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut results: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(worker)).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a worker panicked")).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, output)| output).collect()
}

/// The mean time of `work` in the fastest of three batches, each a tenth of a second or more.
///
/// That is how `llc` is timed. The fastest single run would dodge noise that `llc` can't.
pub fn mean_time<Output>(mut work: impl FnMut() -> Result<Output>) -> Result<Duration> {
    (0..3).try_fold(Duration::MAX, |best, _| {
        let (start, mut runs) = (Instant::now(), 0);
        while runs == 0 || start.elapsed() < Duration::from_millis(100) {
            std::hint::black_box(work()?);
            runs += 1;
        }
        Ok(best.min(start.elapsed() / runs))
    })
}
