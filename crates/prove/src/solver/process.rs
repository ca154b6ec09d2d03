//! z3, as a child process that reads SMT-LIB.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::term::{Op, Term};

const PROGRAM: &str = "z3";
const MISSING: &str =
    "cannot run `z3`: install Debian's package `z3`, or conda-forge's `z3-solver`";
/// For printing a model that is found already.
const PRINTING: Duration = Duration::from_secs(60);

pub enum Reply {
    Unsatisfiable,
    /// Each variable's value.
    Model(FxHashMap<Term, Term>),
    Unknown,
}

pub struct Process {
    child: Child,
    lines: Receiver<String>,
}

pub fn version() -> Result<String> {
    let output = Command::new(PROGRAM).arg("--version").output().context(MISSING)?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

impl Process {
    pub fn start() -> Result<Self> {
        let mut command = Command::new(PROGRAM);
        let mut child = command
            .arg("-in")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context(MISSING)?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, lines })
    }

    fn send(&mut self, text: &str) -> Result<()> {
        let input = self.child.stdin.as_mut().expect("it is piped");
        input.write_all(text.as_bytes()).context("z3 stopped reading")
    }

    /// `script` ends with its `check-sat`, and declares the variables among `parts`.
    pub fn ask(&mut self, script: &str, parts: &[Term], patience: Duration) -> Result<Reply> {
        self.send(&format!("(push)\n{script}\n"))?;
        let reply = match self.lines.recv_timeout(patience).as_deref() {
            Ok("unsat") => Reply::Unsatisfiable,
            Ok("sat") => Reply::Model(self.model(parts)?),
            Ok("unknown") | Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
                return Ok(Reply::Unknown);
            }
            Ok(other) => bail!("z3 said: {other}"),
        };
        self.send("(pop)\n")?;
        Ok(reply)
    }

    fn model(&mut self, parts: &[Term]) -> Result<FxHashMap<Term, Term>> {
        let mut values = FxHashMap::default();
        for variable in parts.iter().filter(|part| matches!(part.op(), Op::Variable(_))) {
            self.send(&format!("(eval {} :completion true)\n", super::name(variable)))?;
            let line = self.lines.recv_timeout(PRINTING).context("z3 gave no value")?;
            let number = match (line.strip_prefix("#x"), line.strip_prefix("#b")) {
                (Some(digits), _) => BigUint::parse_bytes(digits.as_bytes(), 16),
                (_, Some(digits)) => BigUint::parse_bytes(digits.as_bytes(), 2),
                _ => line.parse::<bool>().map(|holds| u8::from(holds).into()).or(line.parse()).ok(),
            };
            let words = number.unwrap_or_default().to_u64_digits();
            let value = Term::join(words.into_iter().map(|word| Term::constant(64, word.into())));
            values.insert(variable.clone(), value.resize(variable.width(), false));
        }
        Ok(values)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
