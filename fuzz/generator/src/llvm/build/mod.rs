//! Builds a module of LLVM IR from choices.
//!
//! Every kernel ends, has no undefined behaviour and no race, and never shows an address, a NaN's
//! bits or padding, so it has one right result on any machine. It knows a range for each integer
//! and the memory behind each pointer, and writes flags and metadata only where those prove them.

mod aggregates;
mod atomics;
mod buffers;
mod conditions;
mod control;
mod floats;
mod function;
mod helpers;
mod integers;
mod loops;
mod memory;
mod objects;
mod pointers;
mod types;
mod values;
mod variables;

pub use self::buffers::with_host_buffers;
use self::conditions::Comparison;
use self::function::{Function, Known, Label, Scope};
pub use self::objects::DYNAMIC_LDS;
use self::objects::Object;
use self::types::*;
use super::inputs::*;
use crate::choices::Choices;
use crate::setup::{KERNEL_NAME, Setup};

/// The most times that one work-item runs a statement.
const MAX_REPEATS: u32 = 128;

pub fn module(setup: &Setup, choices: &mut Choices) -> String {
    let mut builder = Builder {
        statements_left: choices.pick(&[4, 12, 25, 50]),
        eighths_in_slots: choices.pick(&[0, 8, 8, 3]),
        has_rare_types: choices.one_in(3),
        has_tally: choices.one_in(2),
        setup,
        choices,
        function: Function::new(),
        context: Context::default(),
        is_uniform: false,
        objects: Vec::new(),
        definitions: Vec::new(),
        metadata: vec!["!{}".into()],
        output_bytes: 0,
        stash_bytes: 0,
    };
    builder.kernel();
    let metadata = builder.metadata.iter().enumerate();
    let metadata: String = metadata.map(|(index, node)| format!("!{index} = {node}\n")).collect();
    let definitions = builder.definitions.join("\n");
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"\n\n{definitions}\n\
         declare i32 @llvm.amdgcn.workitem.id.x()\n\
         declare i32 @llvm.amdgcn.workgroup.id.x()\n\
         declare void @llvm.amdgcn.s.barrier()\n\n{metadata}"
    )
}

/// What a statement may do, which depends on the statements around it.
#[derive(Clone)]
struct Context {
    /// The most times that a work-item gets here.
    repeats: u32,
    /// Whether all work-items get here together, as a barrier needs.
    is_converged: bool,
    is_in_helper: bool,
    /// Where `break` and `continue` may go.
    labels: Vec<Label>,
    /// Comparisons that a branch on the way here has decided.
    decided: Vec<Comparison>,
    /// Pointers from before this scope are to windows that another work-item now owns.
    usable_pointers: Scope,
    /// Variables from before this scope outlive some of what pointers now point at.
    assignable_pointers: Scope,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            repeats: 1,
            is_converged: true,
            is_in_helper: false,
            labels: Vec::new(),
            decided: Vec::new(),
            usable_pointers: Scope::default(),
            assignable_pointers: Scope::default(),
        }
    }
}

struct Builder<'a, 'bytes> {
    setup: &'a Setup,
    choices: &'a mut Choices<'bytes>,
    function: Function,
    context: Context,
    /// Whether the expression being built should be the same in every lane.
    is_uniform: bool,
    statements_left: u32,
    /// How many variables of eight are in `alloca`s.
    eighths_in_slots: u32,
    /// Whether odd widths, 16-bit floats and vectors appear.
    has_rare_types: bool,
    /// Whether the results of atomics on counters are used. A tally is right only if it has them all.
    has_tally: bool,
    objects: Vec<Object>,
    /// The module's variables and functions.
    definitions: Vec<String>,
    /// The first node is the empty one.
    metadata: Vec<String>,
    output_bytes: u32,
    stash_bytes: u32,
}

impl Builder<'_, '_> {
    fn kernel(&mut self) {
        let size = self.setup.workgroup_size;
        let id_range = self.maybe(&format!("range(i32 0, {size}) ")).to_owned();
        for line in [
            format!("%id = call {id_range}i32 @llvm.amdgcn.workitem.id.x()"),
            "%group = call i32 @llvm.amdgcn.workgroup.id.x()".into(),
            format!("%group.start = mul i32 %group, {size}"),
            "%item = add i32 %group.start, %id".into(),
            format!(
                "%output.row = getelementptr [{OUTPUT_ROW_BYTES} x i8], ptr addrspace(1) %outputs, i32 %item"
            ),
            format!(
                "%input.row = getelementptr [{INPUT_ROW_BYTES} x i8], ptr addrspace(1) %inputs, i32 %item"
            ),
        ] {
            self.function.line(line);
        }
        let windows_may_alias = self.part(Self::declare_objects);
        self.with_variables(|builder| builder.region(3));
        self.part(Self::observe_objects);
        self.function.line("ret void".into());

        let pointers = POINTERS.map(|name| {
            let may_alias = windows_may_alias && ["%first", "%second"].contains(&name);
            let noalias = if may_alias { "" } else { self.maybe("noalias ") };
            let readonly = if name == "%inputs" { self.maybe("readonly ") } else { "" };
            format!("ptr addrspace(1) {noalias}{readonly}{}{name}", self.maybe("align 16 "))
        });
        let numbers = NUMBERS.map(|(bits, name)| format!("i{bits} {name}"));
        let unnamed = self.maybe(" local_unnamed_addr");
        let limit = format!(" \"amdgpu-flat-work-group-size\"=\"1,{size}\"");
        let limit = self.maybe(&limit);
        let body = std::mem::replace(&mut self.function, Function::new()).finish();
        self.definitions.push(format!(
            "define amdgpu_kernel void @{KERNEL_NAME}({}, {}){unnamed}{limit} {{\n{body}}}\n",
            list(pointers),
            list(numbers),
        ));
    }

    /// Builds something that the reducer may leave out or simplify by itself.
    fn part<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.choices.begin_part();
        let result = build(self);
        self.choices.end_part();
        result
    }

    /// Builds in a context that `build` may change.
    fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        let result = build(self);
        self.context = outer;
        result
    }

    /// The text, or nothing.
    fn maybe<'text>(&mut self, text: &'text str) -> &'text str {
        self.choices.pick(&["", text])
    }

    /// The flag, most of the times that it is true.
    fn flag(&mut self, flag: &'static str, is_true: bool) -> &'static str {
        if is_true { self.choices.pick(&["", flag, flag]) } else { "" }
    }

    /// The node's name.
    fn add_metadata(&mut self, node: String) -> String {
        self.metadata.push(node);
        format!("!{}", self.metadata.len() - 1)
    }

    fn emit(&mut self, ty: Type, instruction: String) -> Value {
        Value { is_uniform: self.is_uniform, ..Value::new(ty, self.function.define(instruction)) }
    }

    /// Lets later expressions use the value, which must be the same on every machine.
    fn remember(&mut self, value: &Value) {
        let definition = self.function.pure_definition(value);
        self.function.known.push(Known { value: value.clone(), definition });
    }

    /// The first argument's type chooses the overload.
    fn intrinsic(&mut self, ty: Type, name: &str, arguments: &[&Value]) -> Value {
        let suffix = arguments[0].ty.suffix();
        self.emit(ty, format!("call {ty} @llvm.{name}.{suffix}({})", list(arguments)))
    }

    fn cast(&mut self, opcode: &str, value: &Value, ty: Type) -> Value {
        self.emit(ty, format!("{opcode} {value} to {ty}"))
    }

    fn select(&mut self, condition: &Value, chosen: &Value, other: &Value) -> Value {
        self.emit(chosen.ty, format!("select {condition}, {chosen}, {other}"))
    }
}

fn workitem_id(setup: &Setup) -> Value {
    let id = Value::new(I32, "%id").within(Range::new(0, setup.workgroup_size - 1));
    Value { is_uniform: false, ..id }
}

/// A zero that no compiler can see through.
fn opaque_zero() -> Value {
    Value::new(I32, "%zero").within(Range::new(0, 0))
}

fn global(name: &str) -> Value {
    Value::new(Space::Global.pointer(), name)
}
