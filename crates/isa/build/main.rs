//! Turns the files in `table/` into `Op`, its rows and the decoder's index, all as constant data.

mod row;

use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fs};

use row::{COLUMNS, Row};

const FILES: &[&str] = &["scalar", "vector", "packed", "matrix", "small_floats", "memory"];

fn main() {
    println!("cargo::rerun-if-changed=table");
    let mut rows = Vec::new();
    for file in FILES {
        let path = format!("table/{file}.txt");
        let text = fs::read_to_string(&path).expect("the table is part of the crate");
        rows.extend(row::parse(&text).unwrap_or_else(|error| panic!("{path}:{error}")));
    }
    let source = [operations(&rows), infos(&rows), spellings(&rows), decoder_index(&rows)].concat();
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(directory.join("table.rs"), source).expect("OUT_DIR is writable");
}

fn operations(rows: &[Row]) -> String {
    let variants: String = rows.iter().map(|row| format!("{},\n", row.name)).collect();
    let all: String = rows.iter().map(|row| format!("Op::{},\n", row.name)).collect();
    format!(
        "/// An operation: one meaning, whatever each family of GPUs calls it.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum Op {{ {variants} }}
        impl Op {{
            /// Every operation, in the order of their numbers.
            pub const ALL: &'static [Op] = &[{all}];
        }}\n"
    )
}

fn infos(rows: &[Row]) -> String {
    let by_name: HashMap<&str, &Row> = rows.iter().map(|row| (row.name.as_str(), row)).collect();
    assert_eq!(by_name.len(), rows.len(), "two rows have one name");
    let existing = |name: String| by_name.contains_key(name.as_str()).then_some(name);
    let mut source = format!("static INFOS: [Info; {}] = [\n", rows.len());
    for row in rows {
        let flags: String =
            row.flags.iter().map(|flag| format!(".with(Flags::{})", flag.to_uppercase())).collect();
        let opcodes = row.opcodes.map(|opcode| opcode.unwrap_or(u16::MAX));
        source += &format!(
            "Info {{ name: {:?}, format: Format::{}, defs: &[{}], srcs: &[{}], \
             flags: Flags::NONE{flags}, swapped: {}, inverse: {}, to_exec: {}, condition: {}, \
             dual_opcode: {:?}, parts: {}, passes: {:?}, opcodes: {opcodes:?}, \
             digest: Digest::EMPTY }}.digested(),\n",
            row.name,
            row.format,
            row.defs.join(", "),
            row.srcs.join(", "),
            option("Op::", row.swapped_name().and_then(existing)),
            option("Op::", row.inverse_name().and_then(existing)),
            option(
                "Op::",
                row.name
                    .strip_prefix("v_cmp_")
                    .map(|test| format!("v_cmpx_{test}"))
                    .and_then(existing)
            ),
            option("", row.outcomes().map(|outcomes| format!("Condition({outcomes})"))),
            row.dual_opcode,
            row.parts,
            row.passes,
        );
    }
    source + "];\n"
}

/// Each row's spelling in each column, as a run of one text. Pointers would take ten times the room.
fn spellings(rows: &[Row]) -> String {
    let (mut text, mut runs) = (String::new(), HashMap::new());
    let mut run_of = |word: &String| {
        *runs.entry(word.clone()).or_insert_with(|| {
            text += word;
            [text.len() - word.len(), text.len()]
        })
    };
    let table: Vec<_> = rows.iter().map(|row| row.spellings.each_ref().map(&mut run_of)).collect();
    format!(
        "static WORDS: &str = {text:?};\nstatic SPELLINGS: &[[[u16; 2]; {COLUMNS}]] = &{table:?};\n"
    )
}

fn option(prefix: &str, value: Option<String>) -> String {
    value.map_or("None".into(), |value| format!("Some({prefix}{value})"))
}

/// For each column, its operations sorted by opcode; and those that can dual-issue.
fn decoder_index(rows: &[Row]) -> String {
    let mut source = format!("static BY_OPCODE: [&[Op]; {COLUMNS}] = [\n");
    for column in 0..COLUMNS {
        let key = |row: &Row| (row.opcodes[column], row.format);
        let mut present: Vec<&Row> =
            rows.iter().filter(|row| row.opcodes[column].is_some()).collect();
        present.sort_by_key(|row| key(row));
        for pair in present.windows(2) {
            let (first, second) = (&pair[0].name, &pair[1].name);
            assert_ne!(key(pair[0]), key(pair[1]), "{first} and {second} share an opcode");
        }
        let names: String = present.iter().map(|row| format!("Op::{},", row.name)).collect();
        source += &format!("&[{names}],\n");
    }
    let dual = rows.iter().filter(|row| row.dual_opcode.is_some());
    let dual: String = dual.map(|row| format!("Op::{},", row.name)).collect();
    format!("{source}];\nstatic DUAL: &[Op] = &[{dual}];\n")
}
