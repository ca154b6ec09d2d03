//! Parses one instruction, from its opcode to its last metadata attachment.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_amdgpu::{AtomicOp, Order, Scope};

use super::Parser;
use super::attributes::Reference;
use super::constant::starts_value;
use super::types::starts_type;
use crate::error::{Position, Result, unsupported};
use crate::lexer::Token;
use crate::syntax::{
    Atomicity, Cast, Flags, FloatOp, Instruction, IntOp, Opcode, Operand, RmwOp, Span, Term,
};
use crate::types::{Type, TypeId, space};

/// The opcode that a word names. Its predicate, operation or atomicity is filled in later.
pub fn opcode(word: &str) -> Option<Opcode> {
    const STRONGEST: Atomicity = Atomicity { order: Order::SeqCst, scope: Scope::System };
    Some(match word {
        "add" => Opcode::Int(IntOp::Add),
        "sub" => Opcode::Int(IntOp::Sub),
        "mul" => Opcode::Int(IntOp::Mul),
        "udiv" => Opcode::Int(IntOp::UDiv),
        "sdiv" => Opcode::Int(IntOp::SDiv),
        "urem" => Opcode::Int(IntOp::URem),
        "srem" => Opcode::Int(IntOp::SRem),
        "shl" => Opcode::Int(IntOp::Shl),
        "lshr" => Opcode::Int(IntOp::LShr),
        "ashr" => Opcode::Int(IntOp::AShr),
        "and" => Opcode::Int(IntOp::And),
        "or" => Opcode::Int(IntOp::Or),
        "xor" => Opcode::Int(IntOp::Xor),
        "fadd" => Opcode::Float(FloatOp::Add),
        "fsub" => Opcode::Float(FloatOp::Sub),
        "fmul" => Opcode::Float(FloatOp::Mul),
        "fdiv" => Opcode::Float(FloatOp::Div),
        "frem" => Opcode::Float(FloatOp::Rem),
        "fneg" => Opcode::FNeg,
        "icmp" => Opcode::ICmp(IntCC::Equal),
        "fcmp" => Opcode::FCmp(FloatCC::Equal),
        "trunc" => Opcode::Cast(Cast::Trunc),
        "zext" => Opcode::Cast(Cast::ZExt),
        "sext" => Opcode::Cast(Cast::SExt),
        "fptrunc" => Opcode::Cast(Cast::FpTrunc),
        "fpext" => Opcode::Cast(Cast::FpExt),
        "fptoui" => Opcode::Cast(Cast::FpToUi),
        "fptosi" => Opcode::Cast(Cast::FpToSi),
        "uitofp" => Opcode::Cast(Cast::UiToFp),
        "sitofp" => Opcode::Cast(Cast::SiToFp),
        "ptrtoint" | "ptrtoaddr" => Opcode::Cast(Cast::PtrToInt),
        "inttoptr" => Opcode::Cast(Cast::IntToPtr),
        "bitcast" => Opcode::Cast(Cast::Bits),
        "addrspacecast" => Opcode::Cast(Cast::AddressSpace),
        "select" => Opcode::Select,
        "freeze" => Opcode::Freeze,
        "phi" => Opcode::Phi,
        "getelementptr" => Opcode::GetElementPtr,
        "alloca" => Opcode::Alloca(space::FLAT),
        "load" => Opcode::Load(None),
        "store" => Opcode::Store(None),
        "atomicrmw" => Opcode::AtomicRmw(RmwOp::Native(AtomicOp::Xchg), STRONGEST),
        "cmpxchg" => Opcode::CmpXchg(STRONGEST),
        "fence" => Opcode::Fence(STRONGEST),
        "call" | "tail" | "musttail" | "notail" => Opcode::Call,
        "va_arg" => Opcode::VaArg,
        "extractelement" => Opcode::ExtractElement,
        "insertelement" => Opcode::InsertElement,
        "shufflevector" => Opcode::ShuffleVector,
        "extractvalue" => Opcode::ExtractValue,
        "insertvalue" => Opcode::InsertValue,
        "br" => Opcode::Br,
        "switch" => Opcode::Switch,
        "ret" => Opcode::Ret,
        "unreachable" => Opcode::Unreachable,
        _ => return None,
    })
}

#[inline]
fn flag(word: &str) -> Option<Flags> {
    Some(match word {
        "nsw" | "inbounds" | "nusw" => Flags::NO_SIGNED_WRAP,
        "nuw" => Flags::NO_UNSIGNED_WRAP,
        "disjoint" => Flags::DISJOINT,
        "nneg" => Flags::NON_NEGATIVE,
        "volatile" => Flags::VOLATILE,
        "nnan" => Flags::NO_NANS,
        "arcp" => Flags::RECIPROCAL,
        "contract" => Flags::CONTRACT,
        "afn" => Flags::APPROXIMATE,
        "fast" => Flags::NO_NANS | Flags::RECIPROCAL | Flags::CONTRACT | Flags::APPROXIMATE,
        "exact" | "samesign" | "ninf" | "nsz" | "reassoc" | "weak" => Flags::empty(),
        _ => return None,
    })
}

fn integer_predicate(word: &str) -> Option<Opcode> {
    Some(Opcode::ICmp(match word {
        "eq" => IntCC::Equal,
        "ne" => IntCC::NotEqual,
        "ugt" => IntCC::UnsignedGreaterThan,
        "uge" => IntCC::UnsignedGreaterThanOrEqual,
        "ult" => IntCC::UnsignedLessThan,
        "ule" => IntCC::UnsignedLessThanOrEqual,
        "sgt" => IntCC::SignedGreaterThan,
        "sge" => IntCC::SignedGreaterThanOrEqual,
        "slt" => IntCC::SignedLessThan,
        "sle" => IntCC::SignedLessThanOrEqual,
        _ => return None,
    }))
}

fn float_predicate(word: &str) -> Option<Opcode> {
    Some(Opcode::FCmp(match word {
        "true" | "false" => return Some(Opcode::FCmpConstant(word == "true")),
        "oeq" => FloatCC::Equal,
        "ogt" => FloatCC::GreaterThan,
        "oge" => FloatCC::GreaterThanOrEqual,
        "olt" => FloatCC::LessThan,
        "ole" => FloatCC::LessThanOrEqual,
        "one" => FloatCC::OrderedNotEqual,
        "ord" => FloatCC::Ordered,
        "uno" => FloatCC::Unordered,
        "ueq" => FloatCC::UnorderedOrEqual,
        "ugt" => FloatCC::UnorderedOrGreaterThan,
        "uge" => FloatCC::UnorderedOrGreaterThanOrEqual,
        "ult" => FloatCC::UnorderedOrLessThan,
        "ule" => FloatCC::UnorderedOrLessThanOrEqual,
        "une" => FloatCC::NotEqual,
        _ => return None,
    }))
}

fn rmw_op(word: &str) -> Option<RmwOp> {
    Some(RmwOp::Native(match word {
        "xchg" => AtomicOp::Xchg,
        "add" => AtomicOp::Add,
        "sub" => AtomicOp::Sub,
        "and" => AtomicOp::And,
        "nand" => AtomicOp::Nand,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "max" => AtomicOp::Smax,
        "min" => AtomicOp::Smin,
        "umax" => AtomicOp::Umax,
        "umin" => AtomicOp::Umin,
        "fadd" => AtomicOp::Fadd,
        "fmax" | "fmaximumnum" => AtomicOp::Fmax,
        "fmin" | "fminimumnum" => AtomicOp::Fmin,
        "uinc_wrap" => AtomicOp::Inc,
        "udec_wrap" => AtomicOp::Dec,
        "fmaximum" => AtomicOp::Fmaximum,
        "fminimum" => AtomicOp::Fminimum,
        "usub_cond" => AtomicOp::UsubCond,
        "usub_sat" => AtomicOp::UsubSat,
        "fsub" => return Some(RmwOp::FSub),
        _ => return None,
    }))
}

fn order(word: &str) -> Option<Order> {
    Some(match word {
        "unordered" | "monotonic" => Order::Relaxed,
        "acquire" => Order::Acquire,
        "release" => Order::Release,
        "acq_rel" => Order::AcqRel,
        "seq_cst" => Order::SeqCst,
        _ => return None,
    })
}

impl Instruction {
    pub(super) fn new(opcode: Opcode, at: Position) -> Self {
        let (flags, ty, operands) = (Flags::empty(), TypeId::VOID, Span::default());
        Self { opcode, flags, ty, operands, result: None, align: None, max: None, at }
    }
}

impl Parser<'_> {
    pub(super) fn instruction(&mut self) -> Result<Instruction> {
        let (at, word) = (self.cursor.at, self.cursor.text);
        let Some(opcode) = opcode(word) else { return self.refuse_instruction() };
        self.cursor.advance();
        if opcode == Opcode::Call && word != "call" {
            self.cursor.expect_word("call")?;
        }
        let atomic =
            matches!(opcode, Opcode::Load(_) | Opcode::Store(_)) && self.cursor.eat_word("atomic");
        let mut instruction = Instruction::new(opcode, at);
        self.flags_and_predicate(&mut instruction)?;

        let mark = self.open_operands.len();
        self.operands(&mut instruction, atomic)?;
        instruction.operands = self.close_operands(mark);
        while self.cursor.eat(Token::Comma) {
            self.clause(&mut instruction)?;
        }
        Ok(instruction)
    }

    fn refuse_instruction(&self) -> Result<Instruction> {
        let (at, word) = (self.cursor.at, self.cursor.text);
        match word {
            "invoke" | "landingpad" | "resume" | "catchswitch" | "catchpad" | "catchret"
            | "cleanuppad" | "cleanupret" => {
                unsupported!(at, "exceptions (`{word}`) are not supported")
            }
            "indirectbr" => unsupported!(at, "`{word}` is not supported"),
            "callbr" => unsupported!(at, "inline assembly (`callbr`) is not supported"),
            _ => Err(self.cursor.unexpected("an instruction")),
        }
    }

    #[inline]
    pub(super) fn flags_and_predicate(&mut self, instruction: &mut Instruction) -> Result<()> {
        while let Some(flag) = flag(self.cursor.text).filter(|_| !self.cursor.is_label()) {
            instruction.flags |= flag;
            self.cursor.advance();
        }
        instruction.opcode = match instruction.opcode {
            Opcode::ICmp(_) => {
                self.cursor.keyword("a predicate such as `eq`", integer_predicate)?
            }
            Opcode::FCmp(_) => self.cursor.keyword("a predicate such as `oeq`", float_predicate)?,
            other => other,
        };
        Ok(())
    }

    fn operands(&mut self, instruction: &mut Instruction, atomic: bool) -> Result<()> {
        match instruction.opcode {
            Opcode::Int(_)
            | Opcode::Float(_)
            | Opcode::ICmp(_)
            | Opcode::FCmp(_)
            | Opcode::FCmpConstant(_) => {
                let ty = self.push_typed_operand()?;
                self.cursor.expect(Token::Comma)?;
                self.push_operand(ty)?;
            }
            Opcode::FNeg | Opcode::Freeze => self.push_typed_operands(1)?,
            Opcode::ExtractElement => self.push_typed_operands(2)?,
            Opcode::Select | Opcode::InsertElement | Opcode::ShuffleVector => {
                self.push_typed_operands(3)?;
            }
            Opcode::Cast(_) => self.cast(instruction)?,
            Opcode::VaArg => {
                self.push_typed_operand()?;
                self.cursor.expect(Token::Comma)?;
                instruction.ty = self.ty()?;
            }
            Opcode::Phi => self.phi(instruction)?,
            Opcode::GetElementPtr => self.element_address(instruction)?,
            Opcode::Alloca(_) => self.alloca(instruction)?,
            Opcode::Load(_) => {
                instruction.ty = self.ty()?;
                self.cursor.expect(Token::Comma)?;
                self.push_typed_operand()?;
                instruction.opcode = Opcode::Load(atomic.then(|| self.atomicity()).transpose()?);
            }
            Opcode::Store(_) => {
                self.push_typed_operands(2)?;
                instruction.opcode = Opcode::Store(atomic.then(|| self.atomicity()).transpose()?);
            }
            Opcode::AtomicRmw(..) => {
                let op = self.cursor.keyword("an atomic operation such as `add`", rmw_op)?;
                self.push_typed_operands(2)?;
                instruction.opcode = Opcode::AtomicRmw(op, self.atomicity()?);
            }
            Opcode::CmpXchg(_) => {
                self.push_typed_operands(3)?;
                let success = self.atomicity()?;
                // One instruction serves both outcomes, so it gets the stronger order.
                let order = match (success.order, self.atomicity()?.order) {
                    (_, Order::SeqCst) => Order::SeqCst,
                    (Order::Relaxed, Order::Acquire) => Order::Acquire,
                    (Order::Release, Order::Acquire) => Order::AcqRel,
                    (order, _) => order,
                };
                instruction.opcode = Opcode::CmpXchg(Atomicity { order, ..success });
            }
            Opcode::Fence(_) => instruction.opcode = Opcode::Fence(self.atomicity()?),
            Opcode::Call => self.call(instruction)?,
            Opcode::ExtractValue => self.member_path(1, instruction)?,
            Opcode::InsertValue => self.member_path(2, instruction)?,
            Opcode::Br if self.cursor.text == "label" => self.push_label()?,
            Opcode::Br => {
                self.push_typed_operand()?;
                for _ in 0..2 {
                    self.cursor.expect(Token::Comma)?;
                    self.push_label()?;
                }
            }
            Opcode::Switch => self.switch()?,
            Opcode::Ret if self.cursor.eat_word("void") => {}
            Opcode::Ret => self.push_typed_operands(1)?,
            Opcode::Unreachable => {}
        }
        Ok(())
    }

    pub(super) fn push_typed_operands(&mut self, count: usize) -> Result<()> {
        for index in 0..count {
            if index > 0 {
                self.cursor.expect(Token::Comma)?;
            }
            self.push_typed_operand()?;
        }
        Ok(())
    }

    fn push_label(&mut self) -> Result<()> {
        self.cursor.expect_word("label")?;
        self.push_operand(TypeId::LABEL)
    }

    /// Reads a comma and says whether an operand follows. Metadata there ends the operands.
    fn continues(&mut self, instruction: &mut Instruction) -> Result<bool> {
        if !self.cursor.eat(Token::Comma) {
            return Ok(false);
        }
        let is_metadata = self.cursor.token == Token::Metadata;
        if is_metadata {
            self.clause(instruction)?;
        }
        Ok(!is_metadata)
    }

    /// Reads what may follow a comma after the operands.
    fn clause(&mut self, instruction: &mut Instruction) -> Result<()> {
        if self.cursor.eat_word("align") {
            instruction.align = Some(self.cursor.alignment()?);
            return Ok(());
        }
        if matches!(instruction.opcode, Opcode::Alloca(_)) && self.cursor.eat_word("addrspace") {
            instruction.opcode = Opcode::Alloca(self.cursor.parenthesized_number()?);
            return Ok(());
        }
        let (kind, index) = (self.cursor.text, self.syntax.instructions.len() as u32);
        if !self.cursor.eat(Token::Metadata) {
            return Err(self.cursor.unexpected("`align` or metadata"));
        }
        instruction.flags |= match kind {
            "!invariant.load" => Flags::INVARIANT,
            "!amdgpu.no.fine.grained.memory" => Flags::COARSE_MEMORY,
            "!amdgpu.no.remote.memory" => Flags::OWN_MEMORY,
            "!amdgpu.ignore.denormal.mode" | "!atomic.ignore.denormal.mode" => Flags::MAY_FLUSH,
            _ => Flags::empty(),
        };
        self.attachment(match kind {
            "!range" if self.depth == 0 => Some(Reference::Range(index)),
            "!mmra" if matches!(instruction.opcode, Opcode::Fence(_)) => {
                Some(Reference::FencedSpaces(index))
            }
            "!llvm.loop" => Some(Reference::Loop(instruction.at)),
            "!fpmath" if self.depth == 0 => Some(Reference::Accuracy(index)),
            _ => None,
        })
    }

    pub(super) fn cast(&mut self, instruction: &mut Instruction) -> Result<()> {
        self.push_typed_operand()?;
        self.cursor.expect_word("to")?;
        instruction.ty = self.ty()?;
        Ok(())
    }

    pub(super) fn element_address(&mut self, instruction: &mut Instruction) -> Result<()> {
        instruction.ty = self.ty()?;
        self.cursor.expect(Token::Comma)?;
        self.push_typed_operand()?;
        while self.continues(instruction)? {
            self.push_typed_operand()?;
        }
        Ok(())
    }

    fn phi(&mut self, instruction: &mut Instruction) -> Result<()> {
        instruction.ty = self.ty()?;
        // A phi in a block that nothing reaches may have no entries.
        while self.cursor.eat(Token::OpenBracket) {
            self.push_operand(instruction.ty)?;
            self.cursor.expect(Token::Comma)?;
            self.push_operand(TypeId::LABEL)?;
            self.cursor.expect(Token::CloseBracket)?;
            if !self.continues(instruction)? {
                break;
            }
        }
        Ok(())
    }

    fn alloca(&mut self, instruction: &mut Instruction) -> Result<()> {
        instruction.ty = self.ty()?;
        if !self.cursor.eat(Token::Comma) {
            return Ok(());
        }
        if starts_type(self.cursor.text) {
            self.push_typed_operands(1)
        } else {
            self.clause(instruction)
        }
    }

    fn member_path(&mut self, values: usize, instruction: &mut Instruction) -> Result<()> {
        self.push_typed_operands(values)?;
        self.cursor.expect(Token::Comma)?;
        loop {
            let (at, index) = (self.cursor.at, self.cursor.number()?);
            self.open_operands.push(Operand { ty: TypeId::I64, at, term: Term::Bits(index) });
            if !self.continues(instruction)? {
                return Ok(());
            }
        }
    }

    fn switch(&mut self) -> Result<()> {
        self.push_typed_operand()?;
        self.cursor.expect(Token::Comma)?;
        self.push_label()?;
        self.cursor.expect(Token::OpenBracket)?;
        while !self.cursor.eat(Token::CloseBracket) {
            let ty = self.ty()?;
            let case = self.constant(ty)?;
            self.open_operands.push(case);
            self.cursor.expect(Token::Comma)?;
            self.push_label()?;
        }
        Ok(())
    }

    fn atomicity(&mut self) -> Result<Atomicity> {
        let mut scope = Scope::System;
        if self.cursor.eat_word("syncscope") {
            self.cursor.expect(Token::OpenParen)?;
            let (at, name) = (self.cursor.at, self.cursor.string()?);
            // `one-as` orders one address space only, so ordering all of them is right too.
            scope = match name.strip_suffix("-one-as").unwrap_or(name) {
                "" | "one-as" => Scope::System,
                "agent" | "cluster" => Scope::Device,
                "workgroup" => Scope::Workgroup,
                "wavefront" => Scope::Wave,
                "singlethread" => Scope::Thread,
                _ => unsupported!(at, "the synchronisation scope `{name}` is not known"),
            };
            self.cursor.expect(Token::CloseParen)?;
        }
        Ok(Atomicity { order: self.cursor.keyword("an order such as `seq_cst`", order)?, scope })
    }

    fn call(&mut self, call: &mut Instruction) -> Result<()> {
        call.max = self.value_attributes(starts_type)?.max;
        let start = self.cursor.at;
        call.ty = self.call_result_type()?;
        let spelled = self.cursor.text_since(start).as_bytes();
        let code = spelled.split(|&byte| byte == b';').next().unwrap_or_default();
        call.flags.set(Flags::VARIADIC, code.windows(3).any(|bytes| bytes == b"..."));
        self.push_operand(TypeId::FLAT_POINTER)?;
        self.cursor.expect(Token::OpenParen)?;
        self.list(Token::CloseParen, |parser| parser.argument(call))?;
        // Function attributes and operand bundles follow. None of them changes the result.
        loop {
            match self.cursor.token {
                Token::Hash if !self.cursor.text.starts_with("#dbg_") => self.cursor.advance(),
                _ if self.cursor.starts_line() || self.cursor.is_label() => return Ok(()),
                Token::Word if opcode(self.cursor.text).is_none() => self.skip_attribute()?,
                Token::String | Token::Equals | Token::OpenBracket => self.cursor.skip_group()?,
                _ => return Ok(()),
            }
        }
    }

    fn argument(&mut self, call: &mut Instruction) -> Result<()> {
        let ty = self.ty()?;
        if ty == TypeId::METADATA {
            let (at, mut term) = (self.cursor.at, Term::Undefined);
            while !matches!(self.cursor.token, Token::Comma | Token::CloseParen) {
                if self.cursor.token == Token::String {
                    term = Term::String(self.syntax.strings.len() as u32);
                    self.syntax.strings.push(crate::lexer::unquote(self.cursor.text));
                }
                self.cursor.skip_group()?;
            }
            self.open_operands.push(Operand { ty, at, term });
            return Ok(());
        }
        let align = self.value_attributes(starts_value)?.align.unwrap_or(1);
        if matches!(self.types.get(ty), Type::Pointer(_)) {
            call.align = Some(call.align.map_or(align, |least| least.min(align)));
        }
        self.push_operand(ty)
    }
}
