//! The command as a user meets it: arguments in; text, files and an exit status out.

mod calls;
mod compile;
mod lines;
mod run;
mod runtest;
mod sanitize;

use std::process::Command;

const SCALE: &str = include_str!("scale.clif");

/// A scratch folder in which commands run.
struct Folder(tempfile::TempDir);

impl Folder {
    /// A folder that holds `scale.clif`.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("scale.clif", SCALE);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clif-amdgpu"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    /// Runs another program, which must succeed, and returns its output.
    #[track_caller]
    fn tool(&self, command: &str) -> String {
        let words: Vec<_> = command.split_whitespace().collect();
        let output =
            Command::new(words[0]).args(&words[1..]).current_dir(&self.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{command}\n{text}");
        text
    }

    /// Checks the exit status, and returns standard output followed by standard error.
    #[track_caller]
    fn expect(&self, status: i32, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}\n{text}");
        text
    }

    #[track_caller]
    fn expect_text(&self, status: i32, arguments: &str, part: &str) {
        let text = self.expect(status, arguments);
        assert!(text.contains(part), "{arguments}\n{text}");
    }
}
