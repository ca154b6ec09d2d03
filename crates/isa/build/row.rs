//! Reads the rows of a table file, as `table/README.md` describes them.

/// One for each instruction set.
pub const COLUMNS: usize = 7;

/// One operation. Formats and operands are held as the Rust expressions that stand for them.
pub struct Row {
    pub name: String,
    pub format: &'static str,
    pub defs: Vec<String>,
    pub srcs: Vec<String>,
    pub opcodes: [Option<u16>; COLUMNS],
    pub spellings: [String; COLUMNS],
    pub flags: Vec<String>,
    pub dual_opcode: Option<u8>,
    pub parts: u8,
    pub passes: [u8; COLUMNS],
}

/// What a `[section]` means for its rows.
struct Section {
    name: &'static str,
    format: &'static str,
    def_place: &'static str,
    src_place: &'static str,
    flags: &'static [&'static str],
    /// The sources of a memory access, where each `_` takes the next one that the row lists.
    addressing: Option<&'static str>,
    prefix: &'static str,
}

const fn alu(name: &'static str, format: &'static str, places: [&'static str; 2]) -> Section {
    let [def_place, src_place] = places;
    Section { name, format, def_place, src_place, flags: &[], addressing: None, prefix: "" }
}

const fn memory(name: &'static str, format: &'static str, addressing: &'static str) -> Section {
    Section { addressing: Some(addressing), ..alu(name, format, ["Data", "Data"]) }
}

const SCALAR: [&str; 2] = ["Sgpr", "Scalar"];
const VECTOR: [&str; 2] = ["Vgpr", "Any"];

const SECTIONS: [Section; 15] = [
    alu("sop1", "Sop1", SCALAR),
    alu("sop2", "Sop2", SCALAR),
    alu("sopc", "Sopc", SCALAR),
    Section { flags: &["immediate"], ..alu("sopk", "Sopk", SCALAR) },
    Section { flags: &["side_effects"], ..alu("sopp", "Sopp", SCALAR) },
    alu("valu", "Valu", VECTOR),
    alu("packed", "Packed", VECTOR),
    Section { flags: &["matrix", "cross_lane"], ..alu("wmma", "Packed", ["Vgpr", "Vgpr"]) },
    Section { flags: &["matrix", "cross_lane"], ..alu("mfma", "Mfma", ["Data", "Data"]) },
    Section { def_place: "Sgpr", ..memory("smem", "Smem", "r:b64 r:b32") },
    memory("lds", "Lds", "v:b32 _ _"),
    Section { prefix: "flat_", ..memory("flat", "Flat", "v:b64 _") },
    Section { prefix: "global_", ..memory("global", "Global", "v:b64 _ r:b64") },
    Section { prefix: "scratch_", ..memory("scratch", "Scratch", "v:b32 _ r:b32") },
    Section { prefix: "buffer_", ..memory("buffer", "Buffer", "v:b32 _ r:b128 s:b32") },
];

/// The rows of one file, or a line number and what is wrong there.
pub fn parse(text: &str) -> Result<Vec<Row>, String> {
    let mut rows = Vec::new();
    let mut sections: Vec<&Section> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let located = |error: String| format!("{}: {error}", index + 1);
        if let Some(names) = line.strip_prefix('[') {
            let names = names.trim_end_matches(']').split(' ');
            sections = names.map(section).collect::<Result<_, _>>().map_err(located)?;
        } else if !line.is_empty() && !line.starts_with('#') {
            let alternatives = line.split('|').next().unwrap_or(line).split(',').count();
            for section in &sections {
                for alternative in 0..alternatives {
                    rows.push(parse_row(line, alternative, section).map_err(located)?);
                }
            }
        }
    }
    Ok(rows)
}

fn section(name: &str) -> Result<&'static Section, String> {
    SECTIONS.iter().find(|section| section.name == name).ok_or(format!("no section {name}"))
}

fn parse_row(line: &str, alternative: usize, section: &Section) -> Result<Row, String> {
    let [name, signature, opcodes, notes] = line.split('|').map(str::trim).collect::<Vec<_>>()[..]
    else {
        return Err("a row has four parts".into());
    };
    let spell = |pattern| format!("{}{}", section.prefix, choose(pattern, alternative));
    let opcodes: Vec<Option<u16>> = opcodes
        .split_whitespace()
        .map(|cell| (cell != "-").then(|| u16::from_str_radix(cell, 16)).transpose())
        .map(|first| first.map(|first| Some(first? + alternative as u16)))
        .collect::<Result<_, _>>()
        .map_err(|error| format!("bad opcode: {error}"))?;
    let mut row = Row {
        name: spell(name),
        format: section.format,
        defs: Vec::new(),
        srcs: Vec::new(),
        opcodes: opcodes.try_into().map_err(|_| format!("a row has {COLUMNS} opcodes"))?,
        spellings: std::array::from_fn(|_| spell(name)),
        flags: section.flags.iter().map(|&flag| flag.into()).collect(),
        dual_opcode: None,
        parts: 0,
        passes: [0; COLUMNS],
    };
    for note in notes.split_whitespace() {
        match note.split_once('=') {
            None => row.flags.push(note.into()),
            Some(("dual", opcode)) => {
                row.dual_opcode = Some(opcode.parse().map_err(|_| format!("bad {note}"))?);
            }
            Some(("parts", bits)) => {
                row.parts = u8::from_str_radix(bits, 16).map_err(|_| format!("bad {note}"))?;
            }
            Some(("passes", figures)) => {
                let columns = (0..COLUMNS).filter(|&column| row.opcodes[column].is_some());
                for (column, figure) in columns.zip(figures.split('/')) {
                    row.passes[column..].fill(figure.parse().map_err(|_| format!("bad {note}"))?);
                }
            }
            Some((families, spelling)) => row.spellings[columns(families)?].fill(spell(spelling)),
        }
    }
    parse_signature(signature, section, &mut row)?;
    Ok(row)
}

fn columns(families: &str) -> Result<std::ops::Range<usize>, String> {
    match families {
        "old" => Ok(0..4),
        "cdna" => Ok(0..3),
        "cdna2" => Ok(0..1),
        "rdna2" => Ok(3..4),
        "rdna4" => Ok(6..7),
        _ => Err(format!("no family {families}")),
    }
}

/// `pattern` with one of the alternatives between its braces.
fn choose(pattern: &str, alternative: usize) -> String {
    match pattern.split(['{', '}']).collect::<Vec<_>>()[..] {
        [before, list, after] => {
            [before, list.split(',').nth(alternative).unwrap_or_default(), after].concat()
        }
        _ => pattern.into(),
    }
}

fn parse_signature(signature: &str, section: &Section, row: &mut Row) -> Result<(), String> {
    let (defs, srcs) = signature.split_once("<-").ok_or("a signature has an arrow")?;
    let defs: Vec<&str> = defs.split_whitespace().collect();
    let mut srcs: Vec<&str> = srcs.split_whitespace().collect();
    let has_address = !row.flags.iter().any(|flag| flag == "side_effects");
    if let Some(addressing) = section.addressing.filter(|_| has_address) {
        let mut data = srcs.into_iter();
        let fill = |word| if word == "_" { data.next().unwrap_or("none") } else { word };
        srcs = addressing.split(' ').map(fill).collect();
        while srcs.pop_if(|word| *word == "none").is_some() {}
    }
    for def in &defs {
        row.defs.push(operand(def, section.def_place)?);
    }
    let mut tied = defs.iter();
    for src in srcs {
        row.srcs.push(match src {
            "tied" => operand(tied.next().ok_or("nothing to tie to")?, "Tied")?,
            "vcc" => operand("mask", "Vcc")?,
            "m0" => operand("b32", "M0")?,
            "none" => operand("b32", "Absent")?,
            _ => operand(src, section.src_place)?,
        });
    }
    Ok(())
}

fn operand(word: &str, default_place: &str) -> Result<String, String> {
    let (place, kind) = match word.split_once(':') {
        None if word == "mask" && default_place != "Vcc" => ("Sgpr", word),
        None => (default_place, word),
        Some(("v", kind)) => ("Vgpr", kind),
        Some(("a", kind)) => ("Agpr", kind),
        Some(("r", kind)) => ("Sgpr", kind),
        Some(("s", kind)) => ("Scalar", kind),
        Some(("k", kind)) => ("Literal", kind),
        Some(_) => return Err(format!("bad place in {word}")),
    };
    let number = |digits: &str| digits.parse::<u32>().map_err(|_| format!("bad type {word}"));
    let value = match kind {
        "mask" => "Mask".into(),
        "b32" | "b64" | "i16" | "i64" | "f16" | "f32" | "f64" => kind.to_uppercase(),
        "bf16" => "Bf16".into(),
        "2bf16" => "PackedBf16".into(),
        "2i16" | "2f16" | "2f32" => format!("Packed{}", kind[1..].to_uppercase()),
        _ => match kind.strip_suffix("f32") {
            Some(count) => format!("Tuple({})", number(count)?),
            None => format!("Tuple({})", number(kind.trim_start_matches('b'))? / 32),
        },
    };
    Ok(format!("OperandType {{ value: Value::{value}, place: Place::{place} }}"))
}

/// Conditions by the outcomes that satisfy them: 1 less, 2 equal, 4 greater, 8 unordered.
const CONDITIONS: [&str; 15] =
    ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"];

impl Row {
    /// The outcomes for which a comparison holds.
    pub fn outcomes(&self) -> Option<usize> {
        match self.name.split('_').collect::<Vec<_>>()[..] {
            [_, "cmp" | "cmpx" | "cmpk", condition, _] => {
                let condition = if condition == "ne" { "lg" } else { condition };
                CONDITIONS.iter().position(|&known| known == condition)
            }
            _ => None,
        }
    }

    fn is_float_comparison(&self) -> bool {
        self.name.rsplit('_').next().is_some_and(|kind| kind.starts_with('f'))
    }

    fn with_outcomes(&self, outcomes: usize) -> String {
        let mut parts: Vec<&str> = self.name.split('_').collect();
        let says_ne = parts[0] == "v" && !self.is_float_comparison();
        parts[2] = match CONDITIONS[outcomes] {
            "lg" if says_ne => "ne",
            condition => condition,
        };
        parts.join("_")
    }

    /// The operation that gives the same result from the first two sources exchanged.
    pub fn swapped_name(&self) -> Option<String> {
        if self.flags.iter().any(|flag| flag == "commutative") {
            Some(self.name.clone())
        } else if let Some(outcomes) = self.outcomes() {
            let mirrored = outcomes & 0b1010 | (outcomes & 1) << 2 | (outcomes & 4) >> 2;
            (self.srcs.len() == 2).then(|| self.with_outcomes(mirrored))
        } else if self.name == "v_sub_nc_u16" || self.name == "v_subrev_u16" {
            // RDNA3 has only one of this pair, so their names do not match.
            Some(if self.name == "v_subrev_u16" { "v_sub_nc_u16" } else { "v_subrev_u16" }.into())
        } else if let Some(rest) = self.name.strip_prefix("v_subrev_") {
            Some(format!("v_sub_{rest}"))
        } else {
            self.name.strip_prefix("v_sub_").map(|rest| format!("v_subrev_{rest}"))
        }
    }

    /// The comparison that holds exactly when this one does not.
    pub fn inverse_name(&self) -> Option<String> {
        let possible = if self.is_float_comparison() { 0b1111 } else { 0b0111 };
        self.outcomes().map(|outcomes| self.with_outcomes(outcomes ^ possible))
    }
}
