//! One function's text, its variables, and the values that are in scope.
//!
//! A variable is either in memory, as clang leaves it, or in SSA values, for which phis are placed
//! here. Every block must be made at a point that dominates it.

use super::types::{Space, Type, Value, list};

#[derive(Clone, Copy, PartialEq)]
pub struct Label(usize);

#[derive(Clone)]
pub struct Variable {
    /// What is true of all its values. Without an address, this is the current one.
    pub value: Value,
    pub address: Option<Value>,
    pub is_volatile: bool,
    /// Only its loop may change it.
    pub is_induction: bool,
}

/// How many variables and known values there are.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub variables: usize,
    pub known: usize,
}

/// A value that dominates the current instruction.
#[derive(Clone)]
pub struct Known {
    pub value: Value,
    /// The instruction that made it, if that would give the same again.
    pub definition: Option<String>,
}

#[derive(Default)]
struct Block {
    scope: Scope,
    is_loop_header: bool,
    /// The predecessor, and the name of each variable's value there.
    edges: Vec<(Label, Vec<String>)>,
    /// Variables, and their values in this block.
    phis: Vec<(usize, Value)>,
    lines: Vec<String>,
}

pub struct Function {
    pub variables: Vec<Variable>,
    pub known: Vec<Known>,
    allocas: Vec<String>,
    blocks: Vec<Block>,
    /// The blocks that have been entered. The last is the current one.
    layout: Vec<Label>,
    names: u32,
}

impl Function {
    pub fn new() -> Self {
        let (blocks, layout) = (vec![Block::default()], vec![Label(0)]);
        Self {
            variables: Vec::new(),
            known: Vec::new(),
            allocas: Vec::new(),
            blocks,
            layout,
            names: 0,
        }
    }

    pub fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    pub fn line(&mut self, text: String) {
        let Label(current) = self.current();
        self.blocks[current].lines.push(text);
    }

    /// Adds to the last instruction.
    pub fn append(&mut self, text: &str) {
        let Label(current) = self.current();
        self.blocks[current].lines.last_mut().expect("there is an instruction").push_str(text);
    }

    /// The result's name.
    pub fn define(&mut self, instruction: String) -> String {
        let name = self.fresh_name();
        self.line(format!("{name} = {instruction}"));
        name
    }

    /// The last instruction, if it made this value and reads no memory.
    pub fn pure_definition(&self, value: &Value) -> Option<String> {
        let last = self.blocks[self.current().0].lines.last()?;
        let instruction = last.strip_prefix(&value.name)?.strip_prefix(" = ")?;
        let is_repeatable =
            !["load ", "phi ", "alloca ", "(ptr addrspace(1) %output.row", ".buffer.", ".masked."]
                .iter()
                .any(|word| instruction.contains(word));
        is_repeatable.then(|| instruction.into())
    }

    pub fn alloca(&mut self, contents: String) -> Value {
        let name = self.fresh_name();
        self.allocas.push(format!("{name} = alloca {contents}, addrspace(5)"));
        Value::new(Space::Private.pointer(), name)
    }

    pub fn scope(&self) -> Scope {
        Scope { variables: self.variables.len(), known: self.known.len() }
    }

    pub fn leave_scope(&mut self, outer: Scope) {
        self.variables.truncate(outer.variables);
        self.known.truncate(outer.known);
    }

    pub fn current(&self) -> Label {
        *self.layout.last().expect("the entry is there")
    }

    pub fn block(&mut self) -> Label {
        self.blocks.push(Block { scope: self.scope(), ..Block::default() });
        Label(self.blocks.len() - 1)
    }

    /// A block that gets more predecessors after it is entered.
    pub fn loop_header(&mut self) -> Label {
        let label = self.block();
        self.blocks[label.0].is_loop_header = true;
        label
    }

    /// Records an edge from the current block, and gives the operand that names its target.
    pub fn edge(&mut self, target: Label) -> String {
        let names = self.variables.iter().map(|variable| variable.value.name.clone()).collect();
        let source = self.current();
        self.blocks[target.0].edges.push((source, names));
        format!("label %b{}", target.0)
    }

    pub fn enter(&mut self, label: Label) {
        self.layout.push(label);
        self.leave_scope(self.blocks[label.0].scope);
        for index in 0..self.variables.len() {
            let block = &self.blocks[label.0];
            let first = block.edges[0].1[index].clone();
            let varies =
                block.is_loop_header || block.edges.iter().any(|edge| edge.1[index] != first);
            let needs_phi = varies && self.variables[index].address.is_none();
            self.variables[index].value.name = if needs_phi { self.fresh_name() } else { first };
            if needs_phi {
                self.blocks[label.0].phis.push((index, self.variables[index].value.clone()));
            }
        }
    }

    pub fn phi<'a>(ty: Type, inputs: impl IntoIterator<Item = (Label, &'a String)>) -> String {
        let inputs =
            inputs.into_iter().map(|(Label(block), name)| format!("[ {name}, %b{block} ]"));
        format!("phi {ty} {}", list(inputs))
    }

    /// The text between the braces.
    pub fn finish(mut self) -> String {
        self.blocks[0].lines.splice(..0, self.allocas);
        let mut text = String::new();
        for Label(index) in self.layout {
            let Block { phis, edges, lines, .. } = &self.blocks[index];
            let phis = phis.iter().map(|(variable, value)| {
                let inputs = edges.iter().map(|(source, names)| (*source, &names[*variable]));
                format!("{} = {}", value.name, Self::phi(value.ty, inputs))
            });
            text += &format!("b{index}:\n");
            text.extend(phis.chain(lines.iter().cloned()).map(|line| format!("  {line}\n")));
        }
        text
    }
}
