//! Replays `commands.txt` in a copy of `files/`.

use std::process::Command;

#[test]
fn command_lines_do_what_they_did() {
    let folder = tempfile::tempdir().unwrap();
    for entry in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/files")).unwrap()
    {
        let entry = entry.unwrap();
        std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    for step in include_str!("commands.txt").split("\n$ ").skip(1) {
        let (arguments, expected) = step.split_once('\n').unwrap_or((step, ""));
        let marked = |mark| expected.lines().filter_map(move |line| line.strip_prefix(mark));
        let mut command = Command::new(env!("CARGO_BIN_EXE_clif-amdgpu"));
        let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        let [printed, errors] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));

        let status = marked("status ").next().map_or(0, |status| status.parse().unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}\n{printed}{errors}");
        if marked("= ").next().is_some() {
            assert_eq!(
                printed.lines().collect::<Vec<_>>(),
                marked("= ").collect::<Vec<_>>(),
                "{arguments}"
            );
        }
        for part in marked("~ ") {
            assert!(printed.contains(part), "{arguments} lacks `{part}`:\n{printed}");
        }
        for (file, part) in marked("file ").map(|line| line.split_once(" has ").unwrap()) {
            let contents = std::fs::read(folder.path().join(file)).unwrap();
            assert!(String::from_utf8_lossy(&contents).contains(part), "{file} lacks `{part}`");
        }
    }
}
