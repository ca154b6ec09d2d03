//! Kernels of any length at a fixed register pressure, as CLIF and as equivalent LLVM IR.
//!
//! A kernel is a row of stages. Each loads a word, mixes it into a few integers and floats, and
//! stores one of them. Every result is used, so no optimiser can shorten it.

use anyhow::Result;
use cranelift_amdgpu::Module;
use std::fmt::Write;

const LIVE_OF_EACH_TYPE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Shape {
    /// One block.
    Straight,
    /// Each stage's store is behind a divergent branch.
    Branchy,
}

/// Where the work-item's index comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    Gpu,
    /// From the second parameter, which the GPU form ignores.
    Cpu,
}

pub struct Synthetic {
    pub clif: String,
    pub llvm: String,
    instructions: usize,
}

impl Synthetic {
    /// A kernel of at least this many CLIF instructions, and less than a stage more.
    pub fn new(instructions: usize, shape: Shape, machine: Machine) -> Self {
        let mut kernel = Self::prologue(machine);
        let mut integers: Vec<_> =
            (0..LIVE_OF_EACH_TYPE).map(|word| kernel.load("i32", word)).collect();
        let mut floats: Vec<_> =
            (0..LIVE_OF_EACH_TYPE).map(|word| kernel.load("f32", 4 + word)).collect();
        let mut stage = 0;
        while kernel.instructions + 2 * LIVE_OF_EACH_TYPE < instructions {
            let [this, next, third] = [0, 1, 2].map(|step| (stage + step) % LIVE_OF_EACH_TYPE);
            let word = kernel.load("i32", 8 + stage);
            let sum = kernel.binary("iadd", "add i32", integers[this], word);
            let product = kernel.binary("imul", "mul i32", sum, integers[next]);
            integers[this] = kernel.binary("bxor", "xor i32", product, integers[third]);
            let float = kernel.value(
                &format!("fcvt_from_sint.f32 v{sum}"),
                &format!("sitofp i32 %v{sum} to float"),
            );
            let scaled = kernel.binary("fmul", "fmul float", float, floats[next]);
            floats[this] = kernel.binary("fadd", "fadd float", scaled, floats[this]);
            match shape {
                Shape::Straight => kernel.store("f32", floats[this], 8 + stage),
                Shape::Branchy => kernel.store_if_below(sum, product, floats[this], stage),
            }
            stage += 1;
        }
        for (word, (&integer, &float)) in integers.iter().zip(&floats).enumerate() {
            kernel.store("i32", integer, word);
            kernel.store("f32", float, 4 + word);
        }
        kernel.lines("return\n}", "ret void\n}");
        kernel
    }

    pub fn module(&self) -> Result<Module> {
        Ok(Module::parse(&self.clif)?)
    }

    /// Leaves in `v4` the address of the work-item's own megabyte.
    fn prologue(machine: Machine) -> Self {
        let (import, index) = match machine {
            Machine::Gpu => ("fn0 = %workitem_id_x() -> i32", "v2 = call fn0()"),
            Machine::Cpu => ("", "v2 -> v1"),
        };
        let clif = format!(
            "function %synthetic(i64, i32) {{
            {import}
            block0(v0: i64, v1: i32):
                {index}
                v3 = uextend.i64 v2
                v5 = iconst.i64 20
                v6 = ishl v3, v5
                v4 = iadd v0, v6\n"
        );
        let llvm = "define amdgpu_kernel void @synthetic(ptr addrspace(1) %v0, i32 %v1) {
                %v2 = call i32 @llvm.amdgcn.workitem.id.x()
                %v3 = zext i32 %v2 to i64
                %v6 = shl i64 %v3, 20
                %v4 = getelementptr i8, ptr addrspace(1) %v0, i64 %v6\n";
        Self { clif, llvm: llvm.into(), instructions: 6 }
    }

    fn lines(&mut self, clif: &str, llvm: &str) {
        self.instructions += 1;
        writeln!(self.clif, "{clif}").and(writeln!(self.llvm, "{llvm}")).expect("strings can grow");
    }

    fn value(&mut self, clif: &str, llvm: &str) -> usize {
        let number = self.instructions + 1;
        self.lines(&format!("v{number} = {clif}"), &format!("%v{number} = {llvm}"));
        number
    }

    fn binary(&mut self, clif: &str, llvm: &str, left: usize, right: usize) -> usize {
        self.value(&format!("{clif} v{left}, v{right}"), &format!("{llvm} %v{left}, %v{right}"))
    }

    /// The address of a word, as an operand of each language.
    fn address(&mut self, word: usize) -> (String, String) {
        let (name, offset) = (format!("%address{}", self.instructions), 4 * word);
        self.llvm += &format!("{name} = getelementptr i8, ptr addrspace(1) %v4, i64 {offset}\n");
        (format!("v4+{offset}"), format!("ptr addrspace(1) {name}"))
    }

    fn load(&mut self, ty: &str, word: usize) -> usize {
        let (clif, llvm) = self.address(word);
        self.value(
            &format!("load.{ty} notrap aligned {clif}"),
            &format!("load {}, {llvm}", llvm_type(ty)),
        )
    }

    fn store(&mut self, ty: &str, value: usize, word: usize) {
        let (clif, llvm) = self.address(word);
        self.lines(
            &format!("store notrap aligned v{value}, {clif}"),
            &format!("store {} %v{value}, {llvm}", llvm_type(ty)),
        );
    }

    fn store_if_below(&mut self, left: usize, right: usize, float: usize, stage: usize) {
        let below = self.binary("icmp ult", "icmp ult i32", left, right);
        let (then, join) = (format!("block{}", 2 * stage + 1), format!("block{}", 2 * stage + 2));
        self.lines(
            &format!("brif v{below}, {then}, {join}\n{then}:"),
            &format!("br i1 %v{below}, label %{then}, label %{join}\n{then}:"),
        );
        self.store("f32", float, 8 + stage);
        self.lines(&format!("jump {join}\n{join}:"), &format!("br label %{join}\n{join}:"));
    }
}

fn llvm_type(ty: &str) -> &str {
    if ty == "f32" { "float" } else { ty }
}
