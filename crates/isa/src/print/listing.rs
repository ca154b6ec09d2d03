//! A run of code as assembly text, with labels where its branches go.

use crate::{Decoded, Gpu, Operand};

impl Gpu {
    /// Lists `code`, an instruction a line. Labels are `label_prefix` and a number.
    ///
    /// Any bytes can be listed, and assemble to themselves: what is no instruction appears as data.
    pub fn listing(self, code: &[u8], label_prefix: &str) -> String {
        self.symbolic_listing(code, label_prefix, |_, _| None, |_| None)
    }

    /// The same, but `name_literal` sees each instruction with its offset, and may give an
    /// expression to stand for its last operand.
    pub fn symbolic_listing(
        self,
        code: &[u8],
        label_prefix: &str,
        mut name_literal: impl FnMut(usize, &crate::Inst) -> Option<String>,
        mut comment: impl FnMut(usize) -> Option<String>,
    ) -> String {
        let mut entries: Vec<(usize, Option<Decoded>)> = Vec::new();
        let mut address = 0;
        while address + 4 <= code.len() {
            let decoded = self.decode(&code[address..]).ok();
            entries.push((address, decoded));
            address += decoded.map_or(4, |decoded| decoded.size);
        }
        let end = address;

        let starts_line = |target: &usize| {
            *target == end || entries.binary_search_by_key(target, |entry| entry.0).is_ok()
        };
        let target_of = |&(address, decoded): &(usize, Option<Decoded>)| {
            usize::try_from(decoded?.branch_target(address)?).ok().filter(starts_line)
        };
        let mut targets: Vec<usize> = entries.iter().filter_map(target_of).collect();
        targets.sort_unstable();
        targets.dedup();
        let label =
            |address| Some(format!("{label_prefix}{}", targets.binary_search(&address).ok()?));
        let definition = |address| label(address).map_or(String::new(), |label| label + ":\n");

        let mut text = String::new();
        for entry @ &(address, decoded) in &entries {
            text += &definition(address);
            text.extend(comment(address).map(|comment| format!("; {comment}\n")));
            text += &match (decoded, target_of(entry).and_then(label)) {
                (Some(decoded), Some(label)) => {
                    format!("\t{} {label}\n", self.mnemonic(decoded.inst.op))
                }
                (Some(decoded), None) if reads_a_vgpr_twice(&decoded) => {
                    let words = code[address..][..decoded.size].as_chunks::<4>().0.iter();
                    let words: Vec<_> =
                        words.map(|&word| format!("{:#010x}", u32::from_le_bytes(word))).collect();
                    format!("\t.long {} ; {}\n", words.join(", "), self.display_decoded(&decoded))
                }
                (Some(decoded), None) => {
                    let line = self.display_decoded(&decoded).to_string();
                    match name_literal(address, &decoded.inst).zip(line.rsplit_once(", ")) {
                        Some((name, (start, _))) => format!("\t{start}, {name}\n"),
                        None => format!("\t{line}\n"),
                    }
                }
                (None, _) => {
                    let dword =
                        u32::from_le_bytes(std::array::from_fn(|byte| code[address + byte]));
                    format!("\t.long {dword:#010x}\n")
                }
            };
        }
        text += &definition(end);
        text.extend(code[end..].iter().map(|byte| format!("\t.byte {byte:#04x}\n")));
        text
    }
}

/// Assemblers up to LLVM 22 refuse such a pair, though RDNA4 runs it.
fn reads_a_vgpr_twice(decoded: &Decoded) -> bool {
    let is_shared = |(first, second)| matches!(first, Operand::Vector(_)) && first == second;
    decoded
        .partner
        .is_some_and(|partner| decoded.inst.srcs.into_iter().zip(partner.srcs).any(is_shared))
}
