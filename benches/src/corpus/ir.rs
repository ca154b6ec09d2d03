//! The few facts about a kernel that the comparison needs, from the text as `opt` prints it.
//!
//! Our own front end is under test, so it is not asked.

use crate::element::Float;

pub struct Kernel<'text> {
    pub name: String,
    /// Each parameter's type and attributes.
    pub parameters: Vec<&'text str>,
    pub body: &'text str,
    /// Whether its float results may be fused, reordered or approximated.
    pub is_inexact: bool,
}

const INEXACT_WORDS: &[&str] = &[
    "fast",
    "afn",
    "arcp",
    "contract",
    "reassoc",
    "nnan",
    "ninf",
    "nsz",
    "!fpmath",
    "atomicrmw fadd",
];
const INEXACT_INTRINSICS: &[&str] = &[
    "fmuladd",
    "sin",
    "cos",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "pow",
    "amdgcn.rcp",
    "amdgcn.rsq",
];

/// A device global that stands in for undefined pointers.
pub const ANYWHERE: &str = "versus.anywhere";

/// Many of LLVM's tests keep values alive through volatile accesses at `undef`. Any address is a
/// valid choice for that, so this picks one that can be run and compared.
pub fn with_valid_pointers(module: &str) -> Option<String> {
    let valid = format!("ptr addrspace(1) @{ANYWHERE}");
    let refine = |line: &str| match line.starts_with("  store ") || line.contains(" = load ") {
        true => line.replace(", ptr addrspace(1) undef", &format!(", {valid}")) + "\n",
        false => format!("{line}\n"),
    };
    let refined: String = module.lines().map(refine).collect();
    let definition = format!(
        "@{ANYWHERE} = protected addrspace(1) global [256 x i8] zeroinitializer, align 256"
    );
    refined.contains(&valid).then(|| refined + &definition)
}

/// Without the attributes that would have `llc` write code for another GPU or another runtime.
pub fn without_target_attributes(text: &str) -> String {
    let mut text = text.to_owned();
    for key in ["target-cpu", "target-features", "amdgpu-implicitarg-num-bytes"] {
        text = text.replace(&format!("\"{key}\"="), &format!("\"ignored-{key}\"="));
    }
    text
}

pub fn kernels(module: &str) -> Vec<Kernel<'_>> {
    let definitions = module.split("\ndefine ").skip(1);
    definitions.filter_map(|definition| Kernel::parse(definition, module)).collect()
}

impl<'text> Kernel<'text> {
    fn parse(definition: &'text str, module: &str) -> Option<Self> {
        let (header, rest) = definition.split_once('\n')?;
        let body = rest.split_once("\n}")?.0;
        let (name, signature) = header.split_once("amdgpu_kernel void @")?.1.split_once('(')?;
        let group = signature.split(' ').find(|word| word.starts_with('#'));
        let attributes = group.and_then(|group| {
            module.lines().find_map(|line| line.strip_prefix(&format!("attributes {group} =")))
        });
        let is_inexact = attributes.is_some_and(|list| list.contains("-fp-math\"=\"true\""))
            || INEXACT_WORDS.iter().any(|word| body.contains(&format!(" {word} ")))
            || INEXACT_INTRINSICS.iter().any(|name| body.contains(&format!("@llvm.{name}.")));
        let parameters = split_list(signature);
        Some(Self { name: name.trim_matches('"').into(), parameters, body, is_inexact })
    }

    /// The float types that it mentions.
    pub fn floats(&self) -> Vec<Float> {
        floats_in(self.parameters.iter().copied().chain([self.body]))
    }

    /// The float types that it writes to memory, perhaps as integers.
    pub fn stored_floats(&self) -> Vec<Float> {
        let writes = |line: &&str| {
            line.starts_with("  store ")
                || line.contains(" atomicrmw ")
                || line.contains(" bitcast ")
        };
        floats_in(self.body.lines().filter(writes))
    }
}

pub fn floats_in<'text>(texts: impl Iterator<Item = &'text str> + Clone) -> Vec<Float> {
    let words = texts.flat_map(|text| text.split([' ', ',', '<', '>', '(', ']', '\n']));
    let is_named = |float: &Float| words.clone().any(|word| word == float.llvm_name());
    Float::ALL.into_iter().filter(is_named).collect()
}

/// The items of a list, up to the end of the text or a bracket that closes nothing in it.
pub fn split_list(text: &str) -> Vec<&str> {
    let (mut items, mut depth, mut start, mut end) = (Vec::new(), 0, 0, text.len());
    for (position, character) in text.char_indices() {
        match character {
            '(' | '[' | '<' | '{' => depth += 1,
            ')' | ']' | '>' | '}' if depth > 0 => depth -= 1,
            ')' | ']' | '>' | '}' => {
                end = position;
                break;
            }
            ',' if depth == 0 => {
                items.push(text[start..position].trim());
                start = position + 1;
            }
            _ => {}
        }
    }
    items.extend(Some(text[start..end].trim()).filter(|last| !last.is_empty()));
    items
}
