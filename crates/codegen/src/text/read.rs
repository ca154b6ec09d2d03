//! Builds a module from text. Only the form is checked here; compiling checks the meaning.

use super::directive::{Directive, Word, integer};
use super::scan::{Scanned, scan};
use super::{VERSION, error_at, source_loc};
use crate::keyword::Keyword;
use crate::module::{InitialPointer, function_name, rename_references};
use crate::{Argument, Error, ErrorKind, Kernel, Mode, Module, Variable, VariableKind};
use cranelift_codegen::ir::{Function, UserFuncName};
use cranelift_reader::{ParseOptions, parse_test};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

impl Module {
    /// Reads CLIF text with `;!` directives, the form that `Display` prints.
    ///
    /// Without directives, a function that returns nothing is a kernel and any other is a helper.
    /// Each instruction's source location is its byte offset in `text`, for [`Error::report`].
    ///
    /// ```
    /// let module = cranelift_amdgpu::Module::parse(
    ///     ";! kernel workgroup_size=64
    ///      ;! arg 0 name=out pointer
    ///      function %clear(i64) {
    ///      block0(v0: i64):
    ///          v1 = iconst.i32 0
    ///          store v1, v0
    ///          return
    ///      }",
    /// )?;
    /// assert_eq!(module.kernels()[0].workgroup_size(), Some([64, 1, 1]));
    /// # Ok::<(), cranelift_amdgpu::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self, Error> {
        let scanned = scan(text)?;
        let mut reader = Reader::default();
        for comment in &scanned.directives {
            let mut directive = Directive::parse(comment)?;
            reader.read(&mut directive, comment.function)?;
            directive.finish()?;
        }
        reader.build(read_functions(&scanned)?)
    }
}

fn read_functions(scanned: &Scanned) -> Result<Vec<Function>, Error> {
    let lines = &scanned.line_offsets;
    let offset_of_line = |line: usize| lines[line.clamp(1, lines.len()) - 1];
    // `scan` refuses every input that is known to make the reader panic. A host program must
    // survive the unknown ones too.
    let file = std::panic::catch_unwind(|| parse_test(&scanned.clif, ParseOptions::default()))
        .map_err(|_| Error::new("the CLIF is malformed in a way that its reader can't describe"))?
        .map_err(|error| error_at(offset_of_line(error.location.line_number), error.message))?;
    let mut functions = Vec::with_capacity(file.functions.len());
    for (mut func, details) in file.functions {
        func.params.ensure_base_srcloc(source_loc(offset_of_line(details.location.line_number)));
        for inst in (0..func.dfg.num_insts() as u32).map(cranelift_codegen::ir::Inst::from_u32) {
            if let Some(location) = details.map.location(inst.into()) {
                func.set_srcloc(inst, source_loc(offset_of_line(location.line_number)));
            }
        }
        functions.push(func);
    }
    Ok(functions)
}

/// What the directives say about one function.
#[derive(Default)]
struct Properties {
    /// Where the first of them is.
    offset: usize,
    /// Whether there was a `kernel` or a `helper` line.
    has_role: bool,
    is_helper: bool,
    noinline: bool,
    is_kernel: bool,
    name: Option<String>,
    workgroup_size: Option<[u32; 3]>,
    max_workgroup_size: Option<u32>,
    min_occupancy: Option<u32>,
    max_occupancy: Option<u32>,
    arguments: BTreeMap<usize, Argument>,
    modes: Vec<Mode>,
    preoptimised: bool,
}

#[derive(Default)]
struct Reader<'a> {
    variables: Vec<Variable>,
    /// Each variable's index, by the `%name` that the text uses.
    labels: FxHashMap<&'a str, usize>,
    functions: BTreeMap<usize, Properties>,
    printf_formats: Vec<String>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, directive: &mut Directive<'a>, function: usize) -> Result<(), Error> {
        match directive.keyword.text {
            "version" => read_version(directive),
            "data" => self.read_data(directive),
            "address" => self.read_address(directive),
            "printf" => {
                let entry =
                    directive.text("entry").ok_or_else(|| directive.missing("`entry=TEXT`"))?;
                self.printf_formats.push(entry);
                Ok(())
            }
            "kernel" | "helper" | "arg" | "mode" => {
                let first = Properties { offset: directive.keyword.offset, ..Default::default() };
                self.functions.entry(function).or_insert(first).read(directive)
            }
            other => match VariableKind::from_word(other) {
                Some(kind) => self.read_variable(directive, kind),
                None => Err(directive.keyword.error(format!(
                    "unknown directive `{other}`: expected version, kernel, helper, arg, mode, \
                     {}, data, address or printf",
                    VariableKind::words()
                ))),
            },
        }
    }

    fn read_variable(&mut self, line: &mut Directive<'a>, kind: VariableKind) -> Result<(), Error> {
        let label = line.label()?;
        if self.labels.insert(label, self.variables.len()).is_some() {
            return Err(line.keyword.error(format!("`%{label}` is declared twice")));
        }
        let size = match kind {
            VariableKind::DynamicLds => 0,
            _ => line.number("size")?.ok_or_else(|| line.missing("`size=BYTES`"))?,
        };
        let name = line.text("name").unwrap_or_else(|| label.to_owned());
        let mut variable = Variable::new(name, kind, size);
        variable.align = line.number("align")?.unwrap_or(variable.align);
        variable.location = source_loc(line.keyword.offset);
        self.variables.push(variable);
        Ok(())
    }

    fn declared_variable(&mut self, line: &mut Directive<'a>) -> Result<&mut Variable, Error> {
        let label = line.label()?;
        let undeclared = || line.keyword.error(format!("`%{label}` is not declared above"));
        Ok(&mut self.variables[*self.labels.get(label).ok_or_else(undeclared)?])
    }

    fn read_data(&mut self, line: &mut Directive<'a>) -> Result<(), Error> {
        let variable = self.declared_variable(line)?;
        let format = line.expect("a format: hex, i8, i16, i32, i64, f32 or f64")?;
        while let Some(word) = line.next_plain() {
            append_datum(&mut variable.bytes, &format, word.text)?
                .ok_or_else(|| word.error(format!("this is not valid as {}", format.text)))?;
        }
        Ok(())
    }

    fn read_address(&mut self, line: &mut Directive<'a>) -> Result<(), Error> {
        let variable = self.declared_variable(line)?;
        let offset = line.number("offset")?.ok_or_else(|| line.missing("`offset=BYTES`"))?;
        let target = line.parsed("of", "a `%name`", |text| Some(text.strip_prefix('%')?.into()))?;
        let target = target.ok_or_else(|| line.missing("`of=%name`"))?;
        let addend = line.number("addend")?.unwrap_or(0);
        variable.pointers.push(InitialPointer { offset, target, addend });
        Ok(())
    }

    fn build(mut self, functions: Vec<Function>) -> Result<Module, Error> {
        if let Some((_, stray)) = self.functions.range(functions.len()..).next() {
            return Err(error_at(stray.offset, "no function follows this directive"));
        }
        let variable_names: FxHashMap<&str, String> = self
            .labels
            .iter()
            .map(|(&label, &i)| (label, self.variables[i].name.clone()))
            .collect();
        let function_names: FxHashMap<String, String> = (self.functions.iter())
            .filter_map(|(&i, props)| {
                Some((function_name(&functions[i]).into(), props.name.clone()?))
            })
            .collect();
        let mut module = Module::new();
        for (index, mut func) in functions.into_iter().enumerate() {
            rename_references(
                &mut func,
                |label| function_names.get(label).cloned(),
                |label| variable_names.get(label).cloned(),
            );
            self.functions.remove(&index).unwrap_or_default().add_function(func, &mut module);
        }
        for pointer in self.variables.iter_mut().flat_map(|variable| &mut variable.pointers) {
            let label = pointer.target.as_str();
            if let Some(name) = variable_names.get(label).or_else(|| function_names.get(label)) {
                pointer.target.clone_from(name);
            }
        }
        (module.variables, module.printf_formats) = (self.variables, self.printf_formats);
        Ok(module)
    }
}

impl Properties {
    fn read(&mut self, line: &mut Directive) -> Result<(), Error> {
        let keyword = line.keyword.text;
        if matches!(keyword, "kernel" | "helper") {
            if std::mem::replace(&mut self.has_role, true) {
                return Err(line.keyword.error("a function has one `kernel` or `helper` line"));
            }
            self.name = line.text("name");
        }
        self.is_helper |= keyword == "helper";
        self.is_kernel |= keyword != "helper";
        if self.is_helper && self.is_kernel {
            return Err(line.keyword.error("a helper has no `arg` or `mode` lines"));
        }
        match keyword {
            "kernel" => {
                self.preoptimised = line.flag("preoptimised");
                self.workgroup_size = line.parsed("workgroup_size", "X[,Y[,Z]]", shape)?;
                if self.workgroup_size.is_none() {
                    self.max_workgroup_size = line.number("max_workgroup_size")?;
                }
                self.min_occupancy = line.number("min_occupancy")?;
                self.max_occupancy = line.number("max_occupancy")?;
            }
            "helper" => self.noinline = line.flag("noinline"),
            "arg" => {
                let word = line.expect("a parameter's index")?;
                let index = integer(word.text).ok_or_else(|| word.error("expected an index"))?;
                if self.arguments.insert(index, read_argument(line)?).is_some() {
                    return Err(word.error(format!("argument {index} is described twice")));
                }
            }
            "mode" => {
                while let Some(word) = line.next_plain() {
                    let unknown =
                        || word.error(format!("unknown mode: expected {}", Mode::words()));
                    self.modes.push(Mode::from_word(word.text).ok_or_else(unknown)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add_function(self, mut func: Function, module: &mut Module) {
        if self.is_helper || !(self.is_kernel || func.signature.returns.is_empty()) {
            if let Some(name) = self.name {
                func.name = UserFuncName::testcase(name);
            }
            if self.noinline {
                module.add_noinline_helper(func);
            } else {
                module.add_helper(func);
            }
            return;
        }
        let name = self.name.unwrap_or_else(|| function_name(&func).into_owned());
        let mut kernel = self.modes.into_iter().fold(Kernel::new(name, func), Kernel::with_mode);
        kernel.arguments = self.arguments;
        if let Some(size) = self.workgroup_size {
            kernel = kernel.with_workgroup_size(size);
        }
        if let Some(size) = self.max_workgroup_size {
            kernel = kernel.with_max_workgroup_size(size);
        }
        if let Some(waves) = self.min_occupancy {
            kernel = kernel.with_min_occupancy(waves);
        }
        if let Some(waves) = self.max_occupancy {
            kernel = kernel.with_max_occupancy(waves);
        }
        module.add_kernel(kernel.with_preoptimised(self.preoptimised));
    }
}

fn read_version(line: &mut Directive) -> Result<(), Error> {
    let word = line.expect("a number")?;
    match integer(word.text) {
        Some(1..=VERSION) => Ok(()),
        other => {
            let is_newer = other.is_some_and(|version| version > VERSION);
            let kind = if is_newer { ErrorKind::Unsupported } else { ErrorKind::BadInput };
            let message = format!("this compiler reads version {VERSION}, not {}", word.text);
            Err(word.error(message).with_kind(kind))
        }
    }
}

fn read_argument(line: &mut Directive) -> Result<Argument, Error> {
    let kind = if line.flag("pointer") {
        Argument::pointer()
    } else if line.flag("lds_pointer") {
        Argument::lds_pointer()
    } else {
        line.number("bytes")?.map_or(Argument::value(), Argument::bytes)
    };
    Ok(Argument {
        name: line.text("name"),
        readonly: line.flag("readonly"),
        noalias: line.flag("noalias"),
        align: line.number("align")?,
        kernarg_offset: line.number("kernarg_offset")?,
        kernarg_align: line.number("kernarg_align")?,
        ..kind
    })
}

fn shape(text: &str) -> Option<[u32; 3]> {
    let mut shape = [1; 3];
    for (axis, size) in text.split(',').enumerate() {
        *shape.get_mut(axis)? = integer(size)?;
    }
    Some(shape)
}

/// Appends one item of a `data` line, or gives `None` if it doesn't suit the format.
fn append_datum(bytes: &mut Vec<u8>, format: &Word, text: &str) -> Result<Option<()>, Error> {
    let mut append_integer = |size: usize| {
        let range = -(1i128 << (8 * size - 1))..1i128 << (8 * size);
        let value = integer::<i128>(text).filter(|value| range.contains(value));
        value.map(|value| bytes.extend(&value.to_le_bytes()[..size]))
    };
    Ok(match format.text {
        "i8" => append_integer(1),
        "i16" => append_integer(2),
        "i32" => append_integer(4),
        "i64" => append_integer(8),
        "f32" => text.parse::<f32>().ok().map(|value| bytes.extend(value.to_le_bytes())),
        "f64" => text.parse::<f64>().ok().map(|value| bytes.extend(value.to_le_bytes())),
        "hex" => text.as_bytes().chunks(2).try_for_each(|pair| {
            let digit = |index: usize| char::from(*pair.get(index)?).to_digit(16);
            bytes.push((digit(0)? << 4 | digit(1)?) as u8);
            Some(())
        }),
        _ => return Err(format.error("the formats are hex, i8, i16, i32, i64, f32 and f64")),
    })
}
