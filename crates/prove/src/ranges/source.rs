//! The functions, constants and structs of the compiler's own source files.

use anyhow::Result;
use rustc_hash::FxHashMap;
use syn::{Block, Expr, ImplItem, Item, ItemStruct, Signature, Type};

macro_rules! sources {
    ($($name:literal),*) => {
        [$((concat!("crates/codegen/src/", $name), include_str!(concat!("../../../codegen/src/", $name)))),*]
    };
}

const FILES: [(&str, &str); 3] =
    sources!["analysis/ranges/range.rs", "analysis/ranges/transfer.rs", "lower/known.rs"];

pub struct Function {
    pub file: &'static str,
    pub signature: Signature,
    pub body: Block,
}

/// What belongs to a type is named as in `Range::add`.
#[derive(Default)]
pub struct Source {
    pub functions: FxHashMap<String, Function>,
    pub constants: FxHashMap<String, (Type, Expr)>,
    pub structs: FxHashMap<String, ItemStruct>,
}

pub fn type_name(ty: &Type) -> String {
    match ty {
        Type::Path(path) => {
            path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
        }
        _ => String::new(),
    }
}

impl Source {
    pub fn parse() -> Result<Self> {
        let mut source = Self::default();
        for (file, text) in FILES {
            for item in syn::parse_file(text)?.items {
                match item {
                    Item::Fn(it) => source.add_function("", file, it.sig, *it.block),
                    Item::Const(it) => {
                        drop(source.constants.insert(it.ident.to_string(), (*it.ty, *it.expr)))
                    }
                    Item::Struct(it) => drop(source.structs.insert(it.ident.to_string(), it)),
                    Item::Impl(block) => source.add_members(
                        &format!("{}::", type_name(&block.self_ty)),
                        file,
                        block.items,
                    ),
                    _ => {}
                }
            }
        }
        Ok(source)
    }

    fn add_members(&mut self, owner: &str, file: &'static str, members: Vec<ImplItem>) {
        for member in members {
            match member {
                ImplItem::Fn(it) => self.add_function(owner, file, it.sig, it.block),
                ImplItem::Const(it) => {
                    drop(self.constants.insert(format!("{owner}{}", it.ident), (it.ty, it.expr)))
                }
                _ => {}
            }
        }
    }

    fn add_function(&mut self, owner: &str, file: &'static str, signature: Signature, body: Block) {
        for statement in &body.stmts {
            if let syn::Stmt::Item(Item::Fn(inner)) = statement {
                self.add_function("", file, inner.sig.clone(), *inner.block.clone());
            }
        }
        self.functions
            .insert(format!("{owner}{}", signature.ident), Function { file, signature, body });
    }
}
