//! Reads a test file: its functions, and the `; run` and `; print` lines that follow each.

use std::ops::Range;

use cranelift_amdgpu::cranelift_codegen::ir::{ExternalName, Function, Signature, UserFuncName};
use cranelift_amdgpu::{Error, ErrorKind, Module, Variable};
use cranelift_reader::RunCommand;

/// A `; run` or `; print` comment.
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// Without its `;`.
    pub text: &'a str,
}

impl Line<'_> {
    pub fn is_run(&self) -> bool {
        self.text.starts_with("run")
    }

    pub fn parse(&self, signature: &Signature) -> Result<RunCommand, String> {
        // Cranelift's reader panics on a vector constant that is too long, where we want an error.
        let hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(|_| {}));
        let parsed =
            std::panic::catch_unwind(|| cranelift_reader::parse_run_command(self.text, signature));
        std::panic::set_hook(hook);
        match parsed {
            Ok(Ok(Some(command))) => Ok(command),
            Ok(Err(error)) => Err(error.message),
            Ok(Ok(None)) | Err(_) => Err("a value does not suit its type".to_owned()),
        }
    }
}

/// The text from one `function` keyword to the next.
pub struct Section<'a> {
    span: Range<usize>,
    pub lines: Vec<Line<'a>>,
    /// Why its function could not be read.
    pub refusal: Option<Error>,
}

pub struct TestFile<'a> {
    /// The first is the text before any function.
    pub sections: Vec<Section<'a>>,
    functions: Vec<Function>,
    pub variables: Vec<Variable>,
}

/// Splits `text` into sections. This much never fails, so every line can be counted.
pub fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let mut section = Section { span: 0..0, lines: Vec::new(), refusal: None };
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let (code, comment) = line.split_once(';').unwrap_or((line, ""));
        if code.trim_start_matches('\u{feff}').split_whitespace().next() == Some("function") {
            let span = section.span.end..section.span.end;
            sections.push(std::mem::replace(
                &mut section,
                Section { span, lines: Vec::new(), refusal: None },
            ));
        }
        section.span.end += line.len();
        let text = comment.trim_start_matches([';', ' ', '\t']).trim_end();
        // Prose may start with these words too.
        if matches!(text.split([':', ';']).next().map(str::trim_end), Some("run" | "print")) {
            section.lines.push(Line { number, text });
        }
    }
    sections.push(section);
    sections
}

impl<'a> TestFile<'a> {
    /// A function that uses what a GPU lacks is left out, so that the others can still be tested.
    pub fn read(text: &'a str) -> Result<Self, Error> {
        let mut sections = sections(text);
        let mut readable = text.to_owned();
        let module = loop {
            let error = match Module::parse(&readable) {
                Ok(module) => break module,
                Err(error) if error.kind() == ErrorKind::Unsupported => error,
                Err(error) => return Err(error),
            };
            let offset = error.source_loc().map(|location| location.bits() as usize);
            let at_fault = |section: &&mut Section| {
                section.refusal.is_none()
                    && offset.is_some_and(|offset| section.span.contains(&offset))
            };
            let Some(section) = sections.iter_mut().find(at_fault) else { return Err(error) };
            readable
                .replace_range(section.span.clone(), &without_code(&text[section.span.clone()]));
            section.refusal = Some(error);
        };
        let kernels = module.kernels().iter().map(|kernel| kernel.function());
        let mut functions: Vec<_> = kernels.chain(module.helpers()).cloned().collect();
        functions.sort_by_key(offset_of);
        Ok(Self { sections, functions, variables: module.variables().to_vec() })
    }

    pub fn function_of(&self, section: &Section) -> Option<&Function> {
        let index =
            self.functions.partition_point(|function| offset_of(function) < section.span.start);
        self.functions.get(index).filter(|function| section.span.contains(&offset_of(function)))
    }

    /// `root`, and then every function of the file that it may call.
    pub fn call_tree<'file>(&'file self, root: &'file Function) -> Vec<&'file Function> {
        let mut tree = vec![root];
        let mut visited = 0;
        while let Some(&caller) = tree.get(visited) {
            visited += 1;
            for callee in caller.dfg.ext_funcs.values() {
                let name = match &callee.name {
                    ExternalName::TestCase(name) => UserFuncName::Testcase(name.clone()),
                    ExternalName::User(name) => {
                        UserFuncName::User(caller.params.user_named_funcs()[*name].clone())
                    }
                    _ => continue,
                };
                if tree.iter().all(|function| function.name != name) {
                    tree.extend(self.functions.iter().find(|function| function.name == name));
                }
            }
        }
        tree
    }
}

fn offset_of(function: &Function) -> usize {
    function.params.base_srcloc().bits() as usize
}

/// Blanks all but the comments, and keeps every offset.
fn without_code(text: &str) -> String {
    let blank = |line: &str| {
        let (code, rest) = line.split_at(line.find([';', '\n']).unwrap_or(line.len()));
        " ".repeat(code.len()) + rest
    };
    text.split_inclusive('\n').map(blank).collect()
}
