//! Twins of a module, which do the same wherever it is defined, and otherwise show that it isn't.
//!
//! In one twin every `undef` and every poison result is all zeros. In the other it is all ones, and
//! the order of a branch's sides and the stack's layout differ. Undefined behaviour faults in both.
//! They are compiled without optimisation, so that stack slots really start as garbage, and divide
//! in 64 bits, so that they don't share LLVM's wrong narrow division.

use super::ir::split_list;
use crate::llvm;
use anyhow::Result;
use std::collections::BTreeSet;

pub const FLAGS: &[&str] = &["-O0"];

pub fn twins(module: &str) -> Result<[String; 2]> {
    // Lowering a switch would drop a default that is nothing but `unreachable`.
    let marked = llvm::reprint(module, "verify")?
        .replace("\n  unreachable", "\n  call void @llvm.sideeffect()\n  unreachable");
    let module = llvm::reprint(&marked, "lower-switch")?;
    Ok([false, true].map(|ones| {
        let mut twin = Twin {
            ones,
            lines: Vec::new(),
            next_name: 0,
            declarations: BTreeSet::new(),
            slots: BTreeSet::new(),
        };
        for line in module.lines() {
            twin.rewrite(line);
        }
        twin.lines
            .extend(twin.declarations.into_iter().filter(|line| !module.contains(line.as_str())));
        twin.lines.join("\n")
    }))
}

struct Twin {
    ones: bool,
    lines: Vec<String>,
    next_name: usize,
    declarations: BTreeSet<String>,
    /// The names of the current function's stack slots.
    slots: BTreeSet<String>,
}

/// An integer or float type, or a vector of one.
#[derive(Clone, Copy)]
struct Type<'text> {
    lanes: Option<&'text str>,
    element: &'text str,
}

impl<'text> Type<'text> {
    /// The type at the start of `text`, and what follows it.
    fn split(text: &'text str) -> Option<(Self, &'text str)> {
        let (lanes, (element, rest)) = match text.strip_prefix('<') {
            Some(vector) => {
                let (lanes, rest) = vector.split_once(" x ")?;
                (Some(lanes), rest.split_once('>')?)
            }
            None => (None, text.split_at(text.find([' ', ',']).unwrap_or(text.len()))),
        };
        let ty = Self { lanes, element };
        (ty.bits().is_some() || ty.is_float()).then(|| (ty, rest.trim_start()))
    }

    fn bits(self) -> Option<u32> {
        self.element.strip_prefix('i')?.parse().ok()
    }

    fn is_float(self) -> bool {
        ["half", "float", "double"].contains(&self.element)
    }

    fn of(self, element: &str) -> String {
        self.lanes.map_or(element.into(), |lanes| format!("<{lanes} x {element}>"))
    }

    fn name(self) -> String {
        self.of(self.element)
    }

    fn splat(self, value: impl ToString) -> String {
        let value = value.to_string();
        if self.lanes.is_some() { format!("splat ({} {value})", self.element) } else { value }
    }
}

/// `result = opcode flags type operands`
struct Instruction<'text> {
    result: &'text str,
    opcode: &'text str,
    flags: Vec<&'text str>,
    ty: Type<'text>,
    operands: Vec<&'text str>,
}

impl<'text> Instruction<'text> {
    fn parse(line: &'text str) -> Option<Self> {
        let (result, rest) = line.trim_start().split_once(" = ")?;
        let (opcode, mut rest) = rest.split_once(' ')?;
        let mut flags = Vec::new();
        while let Some((flag @ ("nsw" | "nuw" | "exact" | "volatile"), after)) =
            rest.split_once(' ')
        {
            flags.push(flag);
            rest = after;
        }
        let (ty, operands) = Type::split(rest)?;
        Some(Self { result, opcode, flags, ty, operands: split_list(operands) })
    }
}

impl Twin {
    fn rewrite(&mut self, line: &str) {
        if !line.starts_with("  ") {
            self.slots.retain(|_| line != "}");
            return self.lines.push(line.into());
        }
        if line.starts_with("  unreachable") {
            self.trap_if("true");
        }
        let line = self.fill_undefined(line);
        if let Some((slot, _)) = line.trim_start().split_once(" = alloca ") {
            self.slots.insert(slot.into());
            if self.ones {
                self.emit("alloca [64 x i8], addrspace(5)".into());
            }
        }
        let replaced = (self.ones.then(|| self.swap_sides(&line)).flatten())
            .or_else(|| self.guard(&Instruction::parse(&line)?));
        if replaced.is_none() {
            self.lines.push(line.clone());
            self.check_bounds(&line);
        }
    }

    fn swap_sides(&mut self, line: &str) -> Option<()> {
        let operands = split_list(line.strip_prefix("  br i1 ")?);
        let [condition, then, otherwise, ..] = operands[..] else { return None };
        let inverse = self.emit(format!("xor i1 {condition}, true"));
        self.lines.push(format!("  br i1 {inverse}, {otherwise}, {then}"));
        Some(())
    }

    /// Faults after an index into a variable or a stack slot that leads outside it.
    fn check_bounds(&mut self, line: &str) -> Option<()> {
        let (result, rest) = line.trim_start().split_once(" = getelementptr ")?;
        let operands = split_list(rest.trim_start_matches("inbounds ").trim_start_matches("nuw "));
        let [aggregate, base, first_index, _, ..] = operands[..] else { return None };
        let (pointer, name) = base.rsplit_once(' ')?;
        let is_variable = name.starts_with('@') || self.slots.contains(name);
        if is_variable && first_index.ends_with(" 0") && !aggregate.starts_with("[0 x") {
            let end = self.emit(format!("getelementptr {aggregate}, {base}, i32 1"));
            let is_before = self.emit(format!("icmp ult {pointer} {result}, {name}"));
            let is_after = self.emit(format!("icmp uge {pointer} {result}, {end}"));
            let is_outside = self.emit(format!("or i1 {is_before}, {is_after}"));
            self.trap_if(&is_outside);
        }
        Some(())
    }

    fn garbage(&self, ty: Type) -> String {
        match (self.ones, ty.is_float()) {
            (false, _) => "zeroinitializer".into(),
            (true, false) => ty.splat(-1),
            (true, true) => ty.splat("-1.5"),
        }
    }

    /// Replaces `undef` and `poison`. Their type is the last one that the line names before them.
    fn fill_undefined(&self, line: &str) -> String {
        let (mut filled, mut ty, mut in_type) = (String::new(), None, false);
        for piece in line.split_inclusive([' ', ',', '(', ')', '<', '>']) {
            let word = piece.trim_end_matches([' ', ',', '(', ')', '<', '>']);
            if let ("undef" | "poison", _) = (word, in_type) {
                let is_lane_index =
                    line.contains("shufflevector") && ty.is_some_and(|ty: Type| ty.name() == "i32");
                filled += &match ty {
                    _ if is_lane_index => u8::from(self.ones).to_string(),
                    Some(ty) => self.garbage(ty),
                    None => "zeroinitializer".into(),
                };
                filled += &piece[word.len()..];
                continue;
            }
            let rest = &line[piece.as_ptr() as usize - line.as_ptr() as usize..];
            let opens_vector =
                piece == "<" && rest[1..].starts_with(|next: char| next.is_ascii_digit());
            if in_type {
                in_type = !piece.ends_with('>');
            } else if opens_vector
                || word == "ptr"
                || word.ends_with(['}', ']'])
                || Type::split(word).is_some()
            {
                (ty, in_type) = (Type::split(rest).map(|(ty, _)| ty), opens_vector);
            }
            filled += piece;
        }
        filled
    }

    /// Emits the guarded form of an instruction that can be undefined.
    fn guard(&mut self, instruction: &Instruction) -> Option<()> {
        let Instruction { result, opcode, ty, ref operands, ref flags } = *instruction;
        let (name, list) = (ty.name(), operands.join(", "));
        let (is_poison, result_type) = match opcode {
            "udiv" | "urem" | "sdiv" | "srem" => return self.divide(instruction),
            "shl" | "lshr" | "ashr" => {
                let limit = ty.splat(ty.bits()?);
                (self.emit(format!("icmp uge {name} {}, {limit}", operands.get(1)?)), ty)
            }
            "add" | "sub" | "mul" if !flags.is_empty() => (self.overflows(instruction)?, ty),
            "extractelement" | "insertelement" => {
                let index = operands.last()?;
                let is_outside = self.emit(format!("icmp uge {index}, {}", ty.lanes?));
                // Indexing past a vector in registers may damage others.
                self.trap_if(&is_outside);
                return None;
            }
            "load" => return self.check_padding(ty, operands.get(1)?),
            "fptosi" | "fptoui" => {
                let (value, target) = operands.first()?.rsplit_once(" to ")?;
                let target = Type::split(target)?.0;
                (self.is_out_of_range(ty, value, target.bits()?, opcode == "fptosi"), target)
            }
            _ => return None,
        };
        let plain = match list.rsplit_once(" to ") {
            // LLVM converts 1.5 to an `i1` of 0.
            Some((value, narrow)) if result_type.bits()? < 32 => {
                let wide = self.emit(format!("{opcode} {name} {value} to {}", ty.of("i32")));
                self.emit(format!("trunc {} {wide} to {narrow}", ty.of("i32")))
            }
            _ => self.emit(format!("{opcode} {name} {list}")),
        };
        let (condition, name, garbage) =
            (ty.of("i1"), result_type.name(), self.garbage(result_type));
        self.lines.push(format!(
            "  {result} = select {condition} {is_poison}, {name} {garbage}, {name} {plain}"
        ));
        Some(())
    }

    /// A load of part of a byte is undefined unless a store of that type wrote it, padded with zeros.
    /// The load itself stays as it is.
    fn check_padding(&mut self, ty: Type, pointer: &str) -> Option<()> {
        let bits = ty.bits()? * ty.lanes.map_or(Ok(1), str::parse).ok()?;
        let padded = Some(bits.next_multiple_of(8)).filter(|&padded| padded > bits)?;
        let whole = self.emit(format!("load i{padded}, {pointer}, align 1"));
        let padding = self.emit(format!("lshr i{padded} {whole}, {bits}"));
        let is_dirty = self.emit(format!("icmp ne i{padded} {padding}, 0"));
        self.trap_if(&is_dirty);
        None
    }

    fn overflows(&mut self, instruction: &Instruction) -> Option<String> {
        let Instruction { opcode, ty, ref operands, ref flags, .. } = *instruction;
        let (name, wide) = (ty.name(), ty.of(&format!("i{}", 2 * ty.bits()?)));
        let mut overflows = "zeroinitializer".to_owned();
        for flag in flags {
            let extend = if *flag == "nsw" { "sext" } else { "zext" };
            let left = self.emit(format!("{extend} {name} {} to {wide}", operands.first()?));
            let right = self.emit(format!("{extend} {name} {} to {wide}", operands.get(1)?));
            let exact = self.emit(format!("{opcode} {wide} {left}, {right}"));
            let wrapped = self.emit(format!("trunc {wide} {exact} to {name}"));
            let wrapped = self.emit(format!("{extend} {name} {wrapped} to {wide}"));
            let differs = self.emit(format!("icmp ne {wide} {exact}, {wrapped}"));
            overflows = self.emit(format!("or {} {overflows}, {differs}", ty.of("i1")));
        }
        Some(overflows)
    }

    fn is_out_of_range(&mut self, ty: Type, value: &str, bits: u32, signed: bool) -> String {
        let double = Type { element: "double", ..ty };
        let (name, wide) = (ty.name(), double.name());
        let conversion = if name == wide { "bitcast" } else { "fpext" };
        let value = self.emit(format!("{conversion} {name} {value} to {wide}"));
        let end = f64::from(bits - u32::from(signed)).exp2();
        let below = if signed { (-end - 1.0).min((-end).next_down()) } else { -1.0 };
        let [below, end] =
            [below, end].map(|bound| double.splat(format!("0x{:016X}", bound.to_bits())));
        let too_low = self.emit(format!("fcmp ule {wide} {value}, {below}"));
        let too_high = self.emit(format!("fcmp uge {wide} {value}, {end}"));
        self.emit(format!("or {} {too_low}, {too_high}", ty.of("i1")))
    }

    fn divide(&mut self, instruction: &Instruction) -> Option<()> {
        let Instruction { result, opcode, ty, ref operands, .. } = *instruction;
        let (name, bits, condition) = (ty.name(), ty.bits()?, ty.of("i1"));
        let (dividend, divisor, signed) =
            (operands.first()?, operands.get(1)?, opcode.starts_with('s'));
        let mut is_undefined = self.emit(format!("icmp eq {name} {divisor}, zeroinitializer"));
        if signed {
            let least = self.emit(format!("shl {name} {}, {}", ty.splat(1), ty.splat(bits - 1)));
            let is_least = self.emit(format!("icmp eq {name} {dividend}, {least}"));
            let is_minus_one = self.emit(format!("icmp eq {name} {divisor}, {}", ty.splat(-1)));
            let overflows = self.emit(format!("and {condition} {is_least}, {is_minus_one}"));
            is_undefined = self.emit(format!("or {condition} {is_undefined}, {overflows}"));
        }
        if let Some(lanes) = ty.lanes {
            let mask = self.emit(format!("bitcast {condition} {is_undefined} to i{lanes}"));
            is_undefined = self.emit(format!("icmp ne i{lanes} {mask}, 0"));
        }
        self.trap_if(&is_undefined);

        let wide = ty.of(&format!("i{}", bits.max(64)));
        let (extend, narrow) = match (bits < 64, signed) {
            (false, _) => ("bitcast", "bitcast"),
            (true, true) => ("sext", "trunc"),
            (true, false) => ("zext", "trunc"),
        };
        let [dividend, divisor] = [dividend, divisor].map(|operand| {
            let extended = self.emit(format!("{extend} {name} {operand} to {wide}"));
            self.hide(&wide, &extended)
        });
        let quotient = self.emit(format!("{opcode} {wide} {dividend}, {divisor}"));
        self.lines.push(format!("  {result} = {narrow} {wide} {quotient} to {name}"));
        Some(())
    }

    /// Passes a value through the stack, so that LLVM can't know that it is narrow.
    fn hide(&mut self, ty: &str, value: &str) -> String {
        let function = format!("@\"twin.hide {ty}\"");
        self.declarations.insert(format!(
            "define internal {ty} {function}({ty} %value) alwaysinline {{
               %slot = alloca {ty}, addrspace(5)
               store volatile {ty} %value, ptr addrspace(5) %slot
               %hidden = load volatile {ty}, ptr addrspace(5) %slot
               ret {ty} %hidden
             }}"
        ));
        self.emit(format!("call {ty} {function}({ty} {value})"))
    }

    /// A branch would split the block, and its `phi`s would need mending. A load from null doesn't.
    fn trap_if(&mut self, condition: &str) {
        self.declarations.insert("@twin.harmless = internal addrspace(1) global i8 0".into());
        let address = self.emit(format!(
            "select i1 {condition}, ptr addrspace(1) null, ptr addrspace(1) @twin.harmless"
        ));
        self.emit(format!("load volatile i8, ptr addrspace(1) {address}"));
    }

    fn emit(&mut self, operation: String) -> String {
        self.next_name += 1;
        let name = format!("%twin.{}", self.next_name);
        self.lines.push(format!("  {name} = {operation}"));
        name
    }
}
