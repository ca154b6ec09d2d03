//! Reads `llvm-objdump`'s listings, to count instructions and to see the rule families at work.

use super::ir::Kernel;
use std::collections::HashMap;

pub struct Listing<'text> {
    functions: HashMap<&'text str, Vec<Instruction<'text>>>,
}

struct Instruction<'text> {
    mnemonic: &'text str,
    operands: &'text str,
    dwords: Vec<u32>,
}

impl<'text> Listing<'text> {
    pub fn parse(text: &'text str) -> Self {
        let mut functions = HashMap::new();
        for paragraph in text.split("\n\n") {
            let Some((header, body)) = paragraph.split_once(">:\n") else { continue };
            let Some((_, name)) = header.split_once(" <") else { continue };
            let mut instructions: Vec<_> = body.lines().filter_map(Instruction::parse).collect();
            while instructions
                .pop_if(|last| ["s_nop", "s_code_end"].contains(&last.mnemonic))
                .is_some()
            {}
            functions.insert(name, instructions);
        }
        Self { functions }
    }

    fn code(&self, kernel: &Kernel) -> &[Instruction<'text>] {
        self.functions.get(&*kernel.name).map_or(&[], Vec::as_slice)
    }

    /// The kernels' instructions, without the padding after each.
    pub fn count(&self, kernels: &[Kernel]) -> usize {
        kernels.iter().map(|kernel| self.code(kernel).len()).sum()
    }

    /// Where this code falls short of the rules, or of what LLVM's shows to be possible.
    pub fn broken_rules(&self, llvm: &Self, kernels: &[Kernel]) -> Vec<String> {
        let mut broken = Vec::new();
        for kernel in kernels {
            let mut require = |holds: bool, complaint: &str| {
                broken.extend((!holds).then(|| format!("@{}: RULE: {complaint}", kernel.name)));
            };
            let count = |listing: &Self, test: fn(&Instruction<'text>) -> bool| {
                listing.code(kernel).iter().filter(|instruction| test(instruction)).count()
            };
            let in_source = |text| kernel.body.matches(text).count();
            let atomics = in_source(" atomicrmw ") + in_source(" cmpxchg ");
            if atomics > 0 && in_source(" nand ") == 0 && in_source("  br ") == 0 {
                require(
                    count(self, Instruction::is_atomic) == atomics,
                    "not one instruction for each atomic",
                );
                require(count(self, Instruction::branches_back) == 0, "an atomic became a loop");
            }
            for (test, complaint) in [
                (
                    Instruction::has_folded_offset as fn(&Instruction<'text>) -> bool,
                    "fewer folded offsets than LLVM",
                ),
                (Instruction::loads_two_addresses, "fewer two-address loads than LLVM"),
            ] {
                require(count(self, test) >= count(llvm, test), complaint);
            }
            require(
                count(self, Instruction::has_needless_literal) == 0,
                "a literal could be inline",
            );
        }
        broken
    }
}

impl<'text> Instruction<'text> {
    fn parse(line: &'text str) -> Option<Self> {
        let (assembly, comment) = line.split_once("//")?;
        let (mnemonic, operands) = assembly.trim().split_once(' ').unwrap_or((assembly.trim(), ""));
        let encoding = comment.split_once(':')?.1.split_whitespace();
        let dwords = encoding.map_while(|dword| u32::from_str_radix(dword, 16).ok()).collect();
        Some(Self { mnemonic, operands, dwords })
    }

    fn is_atomic(&self) -> bool {
        let moves_data =
            ["load", "read", "store_", "store2", "write_", "write2", "permute", "swizzle"];
        let is_plain = moves_data.iter().any(|verb| self.mnemonic.contains(verb))
            && !self.mnemonic.contains("cmp");
        self.mnemonic.contains("_atomic_") || (self.mnemonic.starts_with("ds_") && !is_plain)
    }

    fn branches_back(&self) -> bool {
        self.mnemonic.contains("branch")
            && self.dwords.first().is_some_and(|&dword| (dword as i16) < 0)
    }

    fn has_folded_offset(&self) -> bool {
        (self.is_atomic() || self.mnemonic.starts_with("ds_")) && self.operands.contains("offset")
    }

    fn loads_two_addresses(&self) -> bool {
        self.mnemonic.starts_with("ds_read2") || self.mnemonic.starts_with("ds_load_2addr")
    }

    /// Whether a bitwise operation or a move spends a dword on what has an inline encoding.
    fn has_needless_literal(&self) -> bool {
        let is_bitwise = ["_and_b32", "_or_b32", "_xor_b32", "_mov_b32"]
            .iter()
            .any(|name| self.mnemonic.contains(name));
        let is_short = self.mnemonic.starts_with("s_") || self.mnemonic.ends_with("_e32");
        let is_inline = |&bits: &u32| {
            (-16..=64).contains(&(bits as i32))
                || [0.5, 1.0, 2.0, 4.0].contains(&f32::from_bits(bits).abs())
        };
        is_bitwise && self.dwords.get(if is_short { 1 } else { 2 }).is_some_and(is_inline)
    }
}
