//! Compiles the ISLE rules to Rust.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fs};

use cranelift_isle::codegen::CodegenOptions;
use cranelift_isle::files::Files;
use cranelift_isle::{compile, lexer::Lexer, parser};

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    let result = compile_rules().inspect_err(|error| eprintln!("{error}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn compile_rules() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let clif = ("clif_lower.isle".to_owned(), clif_extractors(&out)?);
    let ops = ("ops.isle".to_owned(), machine_operations());
    fs::write(out.join("simplify.rs"), translate(vec![clif.clone()], amdgpu_isle::SIMPLIFY)?)?;
    fs::write(out.join("rules.rs"), translate(vec![clif, ops], amdgpu_isle::LOWER)?)?;
    Ok(())
}

fn translate(
    mut sources: Vec<(String, String)>,
    rules: &[(&str, &str)],
) -> Result<String, Box<dyn std::error::Error>> {
    sources.extend(rules.iter().map(|&(name, text)| (name.into(), text.into())));
    let files = Arc::new(Files::from_names_and_contents(sources));

    let mut definitions = Vec::new();
    for (index, text) in files.file_texts.iter().enumerate() {
        let parsed = Lexer::new(index, text).and_then(parser::parse);
        definitions.extend(
            parsed
                .map_err(|error| cranelift_isle::error::Errors::new(vec![error], files.clone()))?,
        );
    }
    let options = CodegenOptions {
        exclude_global_allow_pragmas: true,
        emit_logging: cfg!(feature = "rule-coverage"),
        ..CodegenOptions::default()
    };
    Ok(compile::compile(files, &definitions, &options)?)
}

fn clif_extractors(out: &Path) -> Result<String, Box<dyn std::error::Error>> {
    cranelift_codegen_meta::generate_isle(out)?;
    Ok(fs::read_to_string(out.join("clif_lower.isle"))?)
}

fn machine_operations() -> String {
    let mut text = "(type Op extern (enum".to_owned();
    for op in amdgpu_isa::Op::ALL {
        write!(text, "\n  {}", op.name()).expect("a string takes any text");
    }
    text + "))\n"
}
