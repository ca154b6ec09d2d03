//! The functions that ROCm's `ocml.bc` and `ockl.bc` define, as OpenCL would declare them.

use super::declaration::Declaration;
use crate::tools::output_of;
use anyhow::Result;
use std::path::Path;
use std::process::Command;

/// What is in the names of those that `docs/llvm.md` refuses, and of the clocks and `printf`.
const LEFT_OUT: &str = "image hsa_ dm_ grid_ gws_ host sanitizer devmem printf rtcwait alisa readuplane qsad ctr_ \
    remquo2 _rtn_ _rtp_ _rtz_ _cabs _cacos _casin _catan _ccos _cdiv _cexp _clog _csin _csqrt _ctan";

pub fn all(libraries: &Path) -> Result<Vec<Declaration>> {
    let mut found = Vec::new();
    for library in ["ocml", "ockl"] {
        let bitcode = std::fs::read(libraries.join(library).with_extension("bc"))?;
        let text = String::from_utf8(output_of(&mut Command::new("llvm-dis-22"), &bitcode)?)?;
        let prefix = format!("__{library}_");
        found.extend(text.lines().filter_map(|line| declaration(line, &prefix)));
    }
    Ok(found)
}

fn declaration(line: &str, prefix: &str) -> Option<Declaration> {
    let (result, rest) = line.strip_prefix("define ")?.split_once(" @")?;
    let (symbol, rest) = rest.split_once('(')?;
    let name = symbol.strip_prefix(prefix)?;
    if LEFT_OUT.split_whitespace().any(|word| symbol.contains(word)) {
        return None;
    }
    let (stem, suffix) = name.rsplit_once('_').unwrap_or((name, ""));
    let is_typed = suffix.ends_with(|it: char| it.is_ascii_digit());
    let sign = if suffix.starts_with('u') || name.starts_with("udot") { "u" } else { "" };
    // What a pointer is to: a number of the function's type, or the `int` of `frexp` and its kin.
    let pointee = match ["frexp", "remquo", "lgamma_r"].contains(&stem) {
        true if suffix == "2f16" => "int2",
        true => "int",
        false => &c_type(result, sign).filter(|it| it != "void").unwrap_or("float".into()),
    };
    let parameter =
        |text: &str| match text.trim_start().split([' ', ')']).take(2).collect::<Vec<_>>()[..] {
            ["ptr", "addrspace(5"] => Some(format!("__private {pointee} *")),
            ["ptr", ..] => Some(if pointee == "bool" { "float *" } else { "int *" }.into())
                .filter(|_| stem != "to"),
            _ => c_type(text, sign),
        };
    let list = rest.split_inclusive('%').filter(|it| it.ends_with('%'));
    let parameters: Vec<_> = list
        .map(|it| parameter(it.split_once(", ").map_or(it, |it| it.1)))
        .collect::<Option<_>>()?;
    let result = c_type(result, sign)?;
    let text = format!("{result} {symbol}({});", parameters.join(", "));
    let name = if is_typed { stem } else { name }.into();
    Some(Declaration { text, name, symbol: symbol.into(), parameters, result })
}

/// The type among the words of a parameter, or of what precedes a function's name.
fn c_type(text: &str, sign: &str) -> Option<String> {
    let lanes = text.split_once('<').and_then(|it| it.1.split_once(' ')).map_or("", |it| it.0);
    text.split([' ', '>']).find_map(|word| {
        Some(match word {
            "half" | "float" | "double" | "void" => format!("{word}{lanes}"),
            "i1" => "bool".into(),
            "i8" => format!("{sign}char{lanes}"),
            "i16" => format!("{sign}short{lanes}"),
            "i32" => format!("{sign}int{lanes}"),
            "i64" => format!("{sign}long{lanes}"),
            _ => return None,
        })
    })
}
