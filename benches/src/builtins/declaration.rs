//! The overloads that clang's header declares, and a kernel that calls each.

use crate::element::{Element, Float};
use crate::tools::output_of;
use anyhow::Result;
use std::process::Command;

/// Each work-item has a row of slots: one for each argument, and then one for the result.
pub const SLOT_BYTES: usize = 256;
pub const SLOTS: usize = 6;
pub const WORK_ITEMS: usize = 72;

const SUBGROUP_EXTENSIONS: [&str; 8] = [
    "extended_types",
    "non_uniform_vote",
    "ballot",
    "non_uniform_arithmetic",
    "shuffle",
    "shuffle_relative",
    "clustered_reduce",
    "rotate",
];
/// What is in the declarations of images, pipes, device enqueue and AMD's sums of four distances.
const LEFT_OUT: [&str; 8] =
    ["image", "reserve_id_t", "clk_", "ndrange", "queue_t", "create_user_event", "qsad(", "sad4("];

pub fn clang() -> Command {
    let mut clang = Command::new("clang-22");
    clang.args(["-xcl", "-cl-std=CL2.0", "-w", "--target=amdgcn-amd-amdhsa"]);
    clang.args(SUBGROUP_EXTENSIONS.map(|name| format!("-Dcl_khr_subgroup_{name}")));
    clang
}

pub struct Declaration {
    pub text: String,
    /// Without a library's prefix or a type's suffix, which `symbol` has.
    pub name: String,
    pub symbol: String,
    pub parameters: Vec<String>,
    pub result: String,
}

pub fn all() -> Result<Vec<Declaration>> {
    let flags = ["-cl-no-stdinc", "-nogpulib", "-E", "-P", "-"];
    let header = String::from_utf8(output_of(clang().args(flags), b"#include <opencl-c.h>")?)?;
    let statements = header.lines().filter(|it| it.contains("overloadable"));
    let plain = statements.map(|statement| {
        let words = statement.split_whitespace().filter(|word| !word.starts_with("__attribute__"));
        words.collect::<Vec<_>>().join(" ")
    });
    let wanted = plain.filter(|text| !LEFT_OUT.iter().any(|word| text.contains(word)));
    Ok(wanted.filter_map(Declaration::parse).collect())
}

/// The element and the lanes of a type, or of what it points to.
pub fn shape(ty: &str) -> Option<(Element, usize)> {
    ty.split([' ', '*']).find_map(|word| {
        let word = word.trim_start_matches("atomic_");
        let scalar = word.trim_end_matches(|it: char| it.is_ascii_digit());
        let bytes = match scalar.trim_start_matches('u') {
            "char" | "bool" => 1,
            "short" | "half" => 2,
            "int" | "float" | "flag" => 4,
            "long" | "double" | "size_t" | "ptrdiff_t" | "intptr_t" => 8,
            _ => return None,
        };
        let element = match Float::ALL.into_iter().find(|it| it.llvm_name() == scalar) {
            Some(float) => Element::Float(float),
            None if scalar.starts_with('u') => Element::Unsigned { bytes },
            None => Element::Signed { bytes },
        };
        Some((element, word[scalar.len()..].parse().unwrap_or(1)))
    })
}

impl Declaration {
    fn parse(text: String) -> Option<Self> {
        let (head, list) = text.split_once('(')?;
        let (result, name) = head.trim().rsplit_once(' ')?;
        let without_name = |parameter: &str| match parameter.rsplit_once('*') {
            Some((pointee, _)) => format!("{}*", pointee.trim_start()),
            None => parameter.split_whitespace().find(|it| *it != "const").unwrap_or("void").into(),
        };
        let parameters = list.trim_end_matches([')', ';', ' ']).split(',').map(without_name);
        let parameters = parameters.filter(|it| it != "void").collect();
        Some(Self {
            name: name.into(),
            symbol: name.into(),
            result: result.into(),
            parameters,
            text,
        })
    }

    /// The value of an argument that must be a constant, small, or the same in all work-items.
    fn fixed_argument(&self, index: usize) -> Option<&'static str> {
        let is_lane = self.name.starts_with("sub_group_")
            && ["broadcast", "shuffle", "rotate", "bit_extract"]
                .iter()
                .any(|it| self.name.contains(it));
        Some(match self.parameters[index].as_str() {
            _ if self.name.contains("clustered") && index + 1 == self.parameters.len() => "4u",
            "bool" => "true",
            "uint" if self.name == "wfbcast" && index == 1 => "1",
            "memory_order" => "memory_order_relaxed",
            "memory_scope" => "memory_scope_work_group",
            "cl_mem_fence_flags" => "CLK_GLOBAL_MEM_FENCE",
            "event_t" => "(event_t)0",
            "event_t *" => "&event",
            "size_t" if self.name.starts_with("async") => ["(size_t)2", "(size_t)1"][index % 2],
            "size_t" if self.name == "work_group_broadcast" && index > 1 => "(size_t)0",
            "size_t" => "(size_t)1",
            "uint" | "int" if is_lane && index == 1 => "1",
            "int" if self.name == "wait_group_events" => "1",
            _ => return None,
        })
    }

    /// The kernel `k{number}`. A pointer argument points to its slot, or to a copy of it in LDS.
    pub fn kernel(&self, number: usize) -> String {
        // A copy by the whole workgroup needs the same pointers in all of it.
        let owner = if self.name.starts_with("async") { "0" } else { "id" };
        let (mut before, mut after, mut arguments) = (String::new(), String::new(), Vec::new());
        for (index, ty) in self.parameters.iter().enumerate() {
            let slot = |owner| format!("{owner} * {} + {}", SLOTS * SLOT_BYTES, index * SLOT_BYTES);
            arguments.push(match self.fixed_argument(index) {
                Some(value) => value.into(),
                None if ty.contains("__local") => {
                    let each = format!("for (int i = 0; i < {SLOT_BYTES}; i++)");
                    let (copy, original) = (
                        format!("lds[id * {SLOT_BYTES} + i]"),
                        format!("rows[{} + i]", slot("id")),
                    );
                    before = format!("{each} {copy} = {original}; SYNC;");
                    after = format!("SYNC; {each} {original} = {copy};");
                    format!("({ty})(lds + {owner} * {SLOT_BYTES})")
                }
                None if ty.contains("__private") => {
                    let pointee = ty.trim_start_matches("__private").trim_end_matches('*');
                    before = format!("{pointee} out;");
                    after = format!("*(global {pointee} *)(rows + {}) = out;", slot("id"));
                    "&out".into()
                }
                None if ty.contains("__constant") => format!("({ty})(table + {})", slot(owner)),
                None if ty.ends_with('*') => format!("({ty})(rows + {})", slot(owner)),
                None => format!("*(global {ty} *)(rows + {})", slot("id")),
            });
        }
        let call = format!("{}({})", self.symbol, arguments.join(", "));
        let place = format!("rows + (id * {SLOTS} + {}) * {SLOT_BYTES}", SLOTS - 1);
        let statement = match self.result.as_str() {
            "void" => call,
            "event_t" => format!("event = {call}; wait_group_events(1, &event)"),
            result => format!("*(global {result} *)({place}) = {call}"),
        };
        let prototype = if self.symbol == self.name { "" } else { &self.text };
        format!(
            "{prototype} kernel void k{number}(global char *rows, constant char *table) {{
               local char lds[{WORK_ITEMS} * {SLOT_BYTES}] __attribute__((aligned(128)));
               uint id = __builtin_amdgcn_workitem_id_x();
               event_t event = 0;
               {before} {statement}; {after}
             }}\n"
        )
    }
}

/// What a file of such kernels starts with.
pub const PRELUDE: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define SYNC __builtin_amdgcn_fence(4, \"workgroup\"); __builtin_amdgcn_s_barrier()\n";
