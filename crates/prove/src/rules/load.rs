//! Reads a folder of rules as the compiler's build does, with their contracts and what those name.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cranelift_isle::ast::{self, AttrKind, AttrTarget, Def, ModelType, ModelValue};
use cranelift_isle::error::Errors;
use cranelift_isle::files::Files;
use cranelift_isle::lexer::{Lexer, Pos};
use cranelift_isle::parser;
use cranelift_isle::sema::{Rule, RuleId, TermEnv, TermId, TypeEnv, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// A file's name and text.
type Source = (String, String);

macro_rules! meanings {
    ($($name:literal),*) => {
        [$((concat!("crates/prove/meanings/", $name), include_str!(concat!("../../meanings/", $name)))),*]
    };
}

const MEANINGS: [(&str, &str); 5] =
    meanings!["prelude.isle", "clif.isle", "operations.isle", "alu.isle", "memory.isle"];
/// In `src/spec` of `cranelift-codegen`.
const CRANELIFT_SPECS: [&str; 2] = ["prelude_spec.isle", "inst_specs.isle"];
/// The simplifier's rules are in this subfolder, and share this file with the lowering rules.
const SIMPLIFIER: &str = "simplify";
const SHARED: &str = "clif.isle";

/// Rules that are compiled together.
pub struct RuleSet {
    files: Arc<Files>,
    /// The number of the first file from the folder.
    first_own_file: usize,
    pub(super) types: TypeEnv,
    pub(super) terms: TermEnv,
    pub(super) rules_of: FxHashMap<TermId, Vec<RuleId>>,
    pub(super) contracts: FxHashMap<String, ast::Spec>,
    pub(super) cranelift_specs: FxHashMap<String, ast::Spec>,
    pub(super) macros: FxHashMap<String, ast::SpecMacro>,
    pub(super) models: FxHashMap<String, ModelType>,
    pub(super) states: FxHashMap<String, ast::State>,
    /// The extractors for kinds of instruction, of which only one matches.
    pub(super) forms: FxHashSet<String>,
    /// The names of rules and terms that are tagged `unproved`.
    excused: FxHashSet<String>,
}

impl RuleSet {
    /// The lowering rules of a folder, and the simplifier's if it has those.
    pub fn load(folder: &Path) -> Result<Vec<Self>> {
        let (generated, cranelift) = (generated_sources()?, cranelift_sources()?);
        let lowering = read_rules(folder)?;
        ensure!(!lowering.is_empty(), "{} has no .isle files", folder.display());
        let mut sets = vec![Self::new(&cranelift, &generated, &lowering)?];
        if folder.join(SIMPLIFIER).is_dir() {
            let shared = lowering.into_iter().filter(|(name, _)| Path::new(name).ends_with(SHARED));
            let simplifier: Vec<_> = shared.chain(read_rules(&folder.join(SIMPLIFIER))?).collect();
            sets.push(Self::new(&cranelift, &generated, &simplifier)?);
        }
        Ok(sets)
    }

    fn new(cranelift: &[Source], generated: &[Source], own: &[Source]) -> Result<Self> {
        let meanings = MEANINGS.map(|(name, text)| (name.to_owned(), text.to_owned()));
        let files = Arc::new(Files::from_names_and_contents(
            [cranelift, generated, &meanings, own].concat(),
        ));
        let report = |errors| anyhow!("{}", Errors::new(errors, files.clone()));
        let mut parsed = Vec::new();
        for (index, text) in files.file_texts.iter().enumerate() {
            parsed.push(
                Lexer::new(index, text)
                    .and_then(parser::parse)
                    .map_err(|error| report(vec![error]))?,
            );
        }
        let mut defs = parsed[cranelift.len()..].concat();
        let forms = keep_instructions_whole(&mut defs, cranelift.len());
        let mut types = TypeEnv::from_ast(&defs).map_err(report)?;
        let terms = TermEnv::from_ast(&mut types, &defs, true).map_err(report)?;
        let mut rules_of: FxHashMap<_, Vec<_>> = FxHashMap::default();
        terms
            .rules
            .iter()
            .for_each(|rule| rules_of.entry(rule.root_term).or_default().push(rule.id));

        let (contracts, cranelift_specs, macros, models, states, excused) = Default::default();
        let first_own_file = files.file_texts.len() - own.len();
        let mut set = Self {
            files: files.clone(),
            first_own_file,
            types,
            terms,
            rules_of,
            contracts,
            cranelift_specs,
            macros,
            models,
            states,
            forms,
            excused,
        };
        for def in parsed[..cranelift.len()].concat() {
            match def {
                Def::Spec(spec) => drop(set.cranelift_specs.insert(spec.term.0.clone(), spec)),
                Def::SpecMacro(_) => set.define(def)?,
                _ => {}
            }
        }
        defs.into_iter().try_for_each(|def| set.define(def))?;
        Ok(set)
    }

    fn define(&mut self, def: Def) -> Result<()> {
        let (name, is_repeated) = match def {
            Def::Spec(spec) => {
                let term = self.terms.get_term_by_name(&self.types, &spec.term);
                let arity = term.map(|term| self.terms.terms[term.index()].arg_tys.len());
                let fits = spec.pos.file < self.first_own_file || arity == Some(spec.args.len());
                ensure!(
                    fits,
                    "{}: no term `{}` has these operands",
                    self.place(spec.pos),
                    spec.term.0
                );
                (spec.term.clone(), self.contracts.insert(spec.term.0.clone(), spec).is_some())
            }
            Def::SpecMacro(it) => {
                (it.name.clone(), self.macros.insert(it.name.0.clone(), it).is_some())
            }
            Def::State(it) => {
                (it.name.clone(), self.states.insert(it.name.0.clone(), it).is_some())
            }
            Def::Model(ast::Model { name, val: ModelValue::TypeValue(ty) }) => {
                (name.clone(), self.models.insert(name.0, ty).is_some())
            }
            Def::Attr(ast::Attr {
                target: AttrTarget::Term(name) | AttrTarget::Rule(name),
                kinds,
                ..
            }) => {
                let is_excused = kinds
                    .iter()
                    .any(|kind| matches!(kind, AttrKind::Tag(tag) if tag.0 == "unproved"));
                self.excused.extend(is_excused.then_some(name.0));
                return Ok(());
            }
            _ => return Ok(()),
        };
        ensure!(!is_repeated, "{}: `{}` is defined twice", self.place(name.1), name.0);
        Ok(())
    }

    pub fn has_macro(&self, name: &str) -> bool {
        self.macros.contains_key(name)
    }

    /// Those from the folder.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.terms.rules.iter().filter(|rule| rule.pos.file >= self.first_own_file)
    }

    pub(super) fn rule(&self, id: RuleId) -> &Rule {
        &self.terms.rules[id.index()]
    }

    pub fn term_name(&self, term: TermId) -> &str {
        &self.types.syms[self.terms.terms[term.index()].name.index()]
    }

    pub(super) fn type_name(&self, ty: TypeId) -> &str {
        self.types.types[ty.index()].name(&self.types)
    }

    pub fn is_excused(&self, rule: &Rule) -> bool {
        let name = rule.name.map(|name| &self.types.syms[name.index()]);
        self.excused.contains(self.term_name(rule.root_term))
            || name.is_some_and(|name| self.excused.contains(name))
    }

    /// A file's name, and a line counted from 1.
    pub fn line(&self, pos: Pos) -> (&str, usize) {
        (&self.files.file_names[pos.file], self.files.file_line_maps[pos.file].line(pos.offset) + 1)
    }

    pub fn place(&self, pos: Pos) -> String {
        let (file, line) = self.line(pos);
        format!("{file}:{line}")
    }
}

/// Makes CLIF's extractors, and others that have contracts, external: they are not expanded then,
/// so that what they mean can be looked up by name. Returns their names.
fn keep_instructions_whole(defs: &mut [Def], clif_file: usize) -> FxHashSet<String> {
    let name = |def: &Def| match def {
        Def::Decl(decl) if decl.pos.file == clif_file && decl.ret_ty.0 == "Inst" => {
            Some(decl.term.0.clone())
        }
        Def::Spec(spec) => Some(spec.term.0.clone()),
        _ => None,
    };
    let (named, mut forms): (FxHashSet<_>, FxHashSet<_>) =
        (defs.iter().filter_map(name).collect(), FxHashSet::default());
    for def in defs {
        if let Def::Extractor(ast::Extractor { term, pos, .. }) = def
            && named.contains(&term.0)
        {
            forms.insert(term.0.clone());
            *def = Def::Extern(ast::Extern::Extractor {
                term: term.clone(),
                func: term.clone(),
                pos: *pos,
                infallible: false,
            });
        }
    }
    forms
}

fn read(path: &Path) -> Result<Source> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok((path.display().to_string(), text.trim_start_matches('\u{feff}').to_owned()))
}

fn read_rules(folder: &Path) -> Result<Vec<Source>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "isle"));
    paths.sort();
    paths.iter().map(|path| read(path)).collect()
}

/// CLIF's extractors, and the enum of machine instructions.
fn generated_sources() -> Result<Vec<Source>> {
    let folder = tempfile::tempdir()?;
    cranelift_codegen_meta::generate_isle(folder.path()).map_err(|error| anyhow!("{error}"))?;
    let names: Vec<_> = amdgpu_isa::Op::ALL.iter().map(|op| op.name()).collect();
    let operations = format!("(type Op extern (enum {}))", names.join(" "));
    Ok(vec![read(&folder.path().join("clif_lower.isle"))?, ("ops.isle".to_owned(), operations)])
}

/// Cargo knows where the Cranelift that the compiler is built with lies.
fn cranelift_sources() -> Result<Vec<Source>> {
    let mut cargo = Command::new(env!("CARGO"));
    let cargo = cargo.args(["metadata", "--format-version=1", "--filter-platform=host-tuple"]);
    let output =
        cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().context("cannot run cargo")?;
    if !output.status.success() {
        bail!("`cargo metadata` failed: {}", String::from_utf8_lossy(&output.stderr));
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|it| it["name"] == "cranelift-codegen")
        .and_then(|it| it["manifest_path"].as_str());
    let folder = PathBuf::from(manifest.context("cargo knows no cranelift-codegen")?)
        .with_file_name("src/spec");
    CRANELIFT_SPECS.iter().map(|name| read(&folder.join(name))).collect()
}
