//! Replaces one call with a copy of its callee.
//!
//! Cranelift's inliner drops source locations, splits a block even for a straight-line callee, and
//! gives every call its own stack slots. Recursion is never inlined, so calls of one function can share theirs.
//! Where constant arguments decide all its branches, only the one path is copied.

use crate::Error;
use crate::analysis::path::{Path, Step};
use crate::ir::edit::{Values, constant, replace_inst};
use crate::ir::symbols::{Callee, Symbols};
use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::ir::instructions::InstructionMapper;
use cranelift_codegen::ir::{self, Block, BlockArg, BlockCall, Function, Inst, Opcode, Value};
use cranelift_codegen::packed_option::PackedOption;
use cranelift_codegen::traversals::Dfs;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::borrow::Cow;

/// The most instructions that a function may have, counting the calls that were inlined.
pub(crate) const MAX_INSTRUCTIONS: usize = 1 << 19;

/// A checked function without tail calls.
#[derive(Clone)]
pub(crate) struct Body<'m> {
    pub func: Cow<'m, Function>,
    pub symbols: Symbols,
}

/// The caller's copies of one callee's declarations.
#[derive(Default)]
struct Declarations {
    callees: SecondaryMap<ir::FuncRef, PackedOption<ir::FuncRef>>,
    globals: SecondaryMap<ir::GlobalValue, PackedOption<ir::GlobalValue>>,
    slots: SecondaryMap<ir::StackSlot, PackedOption<ir::StackSlot>>,
}

/// Inlines into one caller.
#[derive(Default)]
pub(crate) struct Inliner {
    declarations: FxHashMap<usize, Declarations>,
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    traversal: Dfs,
    path: Path,
    /// The size of the callees so far, whether or not all of each was copied.
    inlined: usize,
}

impl Inliner {
    pub fn check_size(&self, func: &Function) -> Result<(), Error> {
        if func.dfg.num_insts().max(self.inlined) <= MAX_INSTRUCTIONS {
            return Ok(());
        }
        let message =
            format!("with its calls inlined, it has over {MAX_INSTRUCTIONS} instructions");
        Err(Error::over_limit(message).in_function(func))
    }

    /// Inlines `body` at `call`, and gives the new instructions. `key` tells the callees apart.
    pub fn inline(
        &mut self,
        func: &mut Function,
        symbols: &mut Symbols,
        call: Inst,
        key: usize,
        body: &Body,
    ) -> Result<impl Iterator<Item = Inst> + use<>, Error> {
        let callee = &*body.func;
        let first_copy = func.dfg.num_insts();
        self.values.clear();
        self.blocks.clear();
        let entry = callee.layout.entry_block().expect("a checked function has a block");
        for (&param, &arg) in callee.dfg.block_params(entry).iter().zip(func.dfg.inst_args(call)) {
            self.values[param] = arg.into();
        }
        symbols.needs.include(body.symbols.needs);
        let constants = func.dfg.inst_args(call).iter().map(|&arg| constant(func, arg));
        let is_straight = self.path.follow(callee, &body.symbols, constants);
        // A block's dominators come before it, so each value is copied before its uses.
        let blocks = (!is_straight).then(|| self.traversal.pre_order_iter(callee));
        let order: SmallVec<[Block; 8]> = blocks.into_iter().flatten().collect();
        let exit = (!is_straight).then(|| self.make_blocks(func, call, callee, &order));
        let mut copier = Copier {
            declarations: self.declarations.entry(key).or_default(),
            values: &mut self.values,
            blocks: &self.blocks,
            func,
            symbols,
            body,
            too_many_flags: false,
        };
        for &step in self.path.steps().filter(|_| is_straight) {
            match step {
                Step::Run(inst) => copier.copy(inst, entry, call, None),
                Step::Pass { arg, param } => copier.values[param] = copier.map_value(arg).into(),
            }
        }
        for &block in &order {
            for inst in callee.layout.block_insts(block) {
                copier.copy(inst, block, call, exit);
            }
        }
        if copier.too_many_flags {
            return Err(Error::over_limit("it has too many alias regions").in_function(func));
        }
        if let Some(exit) = exit {
            let results = Values::from_slice(func.dfg.block_params(exit));
            replace_inst(func, call, &results);
        }
        self.inlined += callee.dfg.num_insts();
        self.check_size(func)?;
        Ok((first_copy..func.dfg.num_insts()).map(Inst::new))
    }

    /// Splits the caller's block at the call, and puts the callee's blocks between the halves. Gives
    /// the second half, whose parameters are the results.
    fn make_blocks(
        &mut self,
        func: &mut Function,
        call: Inst,
        callee: &Function,
        order: &[Block],
    ) -> Block {
        self.blocks[order[0]] = func.layout.inst_block(call).into();
        let exit = func.dfg.make_block();
        func.layout.split_block(exit, call);
        for result in &callee.signature.returns {
            func.dfg.append_block_param(exit, result.value_type);
        }
        for &block in &order[1..] {
            let copy = func.dfg.make_block();
            self.blocks[block] = copy.into();
            for &param in callee.dfg.block_params(block) {
                let ty = callee.dfg.value_type(param);
                self.values[param] = func.dfg.append_block_param(copy, ty).into();
            }
        }
        for block in callee.layout.blocks().filter(|&block| block != order[0]) {
            if let Some(copy) = self.blocks[block].expand() {
                func.layout.insert_block(copy, exit);
                if callee.layout.is_cold(block) {
                    func.layout.set_cold(copy);
                }
            }
        }
        exit
    }
}

struct Copier<'a> {
    declarations: &'a mut Declarations,
    values: &'a mut SecondaryMap<Value, PackedOption<Value>>,
    blocks: &'a SecondaryMap<Block, PackedOption<Block>>,
    func: &'a mut Function,
    symbols: &'a mut Symbols,
    body: &'a Body<'a>,
    too_many_flags: bool,
}

impl Copier<'_> {
    fn copy(&mut self, inst: Inst, block: Block, call: Inst, exit: Option<Block>) {
        let callee = &*self.body.func;
        let data = if callee.dfg.insts[inst].opcode() == Opcode::Return {
            let results: Values =
                callee.dfg.inst_args(inst).iter().map(|&v| self.map_value(v)).collect();
            let Some(exit) = exit else { return replace_inst(self.func, call, &results) };
            let args = results.into_iter().map(BlockArg::Value);
            let destination = BlockCall::new(exit, args, &mut self.func.dfg.value_lists);
            ir::InstructionData::Jump { opcode: Opcode::Jump, destination }
        } else {
            callee.dfg.insts[inst].map(&mut *self)
        };
        let copy = self.func.dfg.make_inst(data);
        self.func.dfg.make_inst_results(copy, callee.dfg.ctrl_typevar(inst));
        for (&result, &new) in
            callee.dfg.inst_results(inst).iter().zip(self.func.dfg.inst_results(copy))
        {
            self.values[result] = new.into();
        }
        match self.blocks[block].expand() {
            Some(block) => self.func.layout.append_inst(copy, block),
            None => self.func.layout.insert_inst(copy, call),
        }
        let location = callee.srcloc(inst);
        let location = if location.is_default() { self.func.srcloc(call) } else { location };
        if !location.is_default() {
            self.func.set_srcloc(copy, location);
        }
    }
}

impl InstructionMapper for Copier<'_> {
    fn map_value(&mut self, value: Value) -> Value {
        let copy = self.values[self.body.func.dfg.resolve_aliases(value)];
        copy.expect("a definition dominates its uses")
    }

    fn map_value_list(&mut self, list: ir::ValueList) -> ir::ValueList {
        let values = list.as_slice(&self.body.func.dfg.value_lists);
        let copies: Values = values.iter().map(|&value| self.map_value(value)).collect();
        ir::ValueList::from_slice(&copies, &mut self.func.dfg.value_lists)
    }

    fn map_block(&mut self, block: Block) -> Block {
        self.blocks[block].expect("a reachable block branches to reachable ones")
    }

    fn map_block_call(&mut self, call: BlockCall) -> BlockCall {
        let pool = &self.body.func.dfg.value_lists;
        let args = call.args(pool).filter_map(|arg| arg.as_value());
        let args: Values = args.map(|value| self.map_value(value)).collect();
        let block = self.map_block(call.block(pool));
        BlockCall::new(block, args.into_iter().map(BlockArg::Value), &mut self.func.dfg.value_lists)
    }

    fn map_jump_table(&mut self, table: ir::JumpTable) -> ir::JumpTable {
        let table = &self.body.func.dfg.jump_tables[table];
        let default = self.map_block_call(table.default_block());
        let entries: Vec<_> =
            table.as_slice().iter().map(|&call| self.map_block_call(call)).collect();
        self.func.create_jump_table(ir::JumpTableData::new(default, &entries))
    }

    fn map_func_ref(&mut self, original: ir::FuncRef) -> ir::FuncRef {
        if let Some(copy) = self.declarations.callees[original].expand() {
            return copy;
        }
        let (source, callee) = (&self.body.func, self.body.symbols.callees[original]);
        let declared = &source.dfg.ext_funcs[original];
        let signature = &source.dfg.signatures[declared.signature];
        let copy = if let Some(Callee::Op(op)) = callee {
            let params: SmallVec<[_; 6]> = signature.params.iter().map(|p| p.value_type).collect();
            let result = signature.returns.first().map(|result| result.value_type);
            self.symbols.import(self.func, op, &params, result)
        } else {
            let signature = self.func.import_signature(signature.clone());
            let name = self.copy_name(&declared.name);
            self.func.import_function(ir::ExtFuncData { name, signature, ..*declared })
        };
        self.symbols.callees[copy] = callee;
        self.declarations.callees[original] = copy.into();
        copy
    }

    fn map_global_value(&mut self, original: ir::GlobalValue) -> ir::GlobalValue {
        if let Some(copy) = self.declarations.globals[original].expand() {
            return copy;
        }
        let mut data = self.body.func.global_values[original].clone();
        if let ir::GlobalValueData::Symbol { name, .. } = &mut data {
            *name = self.copy_name(name);
        }
        let copy = self.func.create_global_value(data);
        self.symbols.globals[copy] = self.body.symbols.globals[original];
        self.declarations.globals[original] = copy.into();
        copy
    }

    fn map_stack_slot(&mut self, original: ir::StackSlot) -> ir::StackSlot {
        if let Some(copy) = self.declarations.slots[original].expand() {
            return copy;
        }
        let data = self.body.func.sized_stack_slots[original].clone();
        let copy = self.func.create_sized_stack_slot(data);
        self.declarations.slots[original] = copy.into();
        copy
    }

    fn map_constant(&mut self, constant: ir::Constant) -> ir::Constant {
        self.func.dfg.constants.insert(self.body.func.dfg.constants.get(constant).clone())
    }

    fn map_immediate(&mut self, immediate: ir::Immediate) -> ir::Immediate {
        self.func.dfg.immediates.push(self.body.func.dfg.immediates[immediate].clone())
    }

    fn map_mem_flags(&mut self, flags: ir::MemFlags) -> ir::MemFlags {
        let (source, dfg) = (&self.body.func.dfg, &mut self.func.dfg);
        let data = source.mem_flags[flags];
        let region = data.alias_region().map(|region| source.alias_regions[region].clone());
        let region = region.map(|region| dfg.alias_regions.insert(region));
        let copy = dfg.mem_flags.insert(data.with_alias_region(region));
        self.too_many_flags |= copy.is_err();
        copy.unwrap_or(flags)
    }

    fn map_sig_ref(&mut self, _: ir::SigRef) -> ir::SigRef {
        unreachable!("a checked function has direct calls only")
    }

    fn map_exception_table(&mut self, _: ir::ExceptionTable) -> ir::ExceptionTable {
        unreachable!("checking refuses exceptions")
    }

    fn map_dynamic_stack_slot(&mut self, _: ir::DynamicStackSlot) -> ir::DynamicStackSlot {
        unreachable!("checking refuses dynamic vectors")
    }
}

impl Copier<'_> {
    /// A `u0:1` name is an index into its own function's table, so it is copied as text.
    fn copy_name(&self, name: &ir::ExternalName) -> ir::ExternalName {
        ir::ExternalName::testcase(&*crate::module::reference_name(name, &self.body.func.params))
    }
}
