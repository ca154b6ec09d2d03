//! Checks each function when it is first needed, and leaves it with direct calls only.
//!
//! So a helper that no kernel calls may hold anything.

use std::borrow::Cow;
use std::collections::BTreeSet;

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    Function, GlobalValueData, Inst, InstBuilder, InstructionData, Opcode, Type, Value,
};
use rustc_hash::FxHashMap;

use super::function_pointers::{self, types_of};
use super::names::Names;
use super::{check, dynamic_stack, printf};
use crate::ir::declare::import;
use crate::ir::edit::{cursor_at, instructions, operands, replace_inst, resolve_aliases};
use crate::ir::inline::Body;
use crate::ir::symbols::{Callee, Symbols};
use crate::ir::verify::verify;
use crate::{Error, GpuOp, Options, Stream, VariableKind};

pub(super) struct Bodies<'m> {
    pub names: Names<'m>,
    verifies: bool,
    checked: FxHashMap<usize, Body<'m>>,
    address_taken: Option<Vec<usize>>,
    /// By the types of their arguments and of their results.
    dispatchers: FxHashMap<[Vec<Type>; 2], usize>,
    /// The metadata's entries for each `%printf` so far.
    pub formats: BTreeSet<String>,
}

impl<'m> Bodies<'m> {
    pub fn new(names: Names<'m>, options: &Options) -> Self {
        let verifies = options.verifier() && (!names.module.verified || cfg!(debug_assertions));
        let (checked, address_taken, dispatchers, formats) = Default::default();
        Self { names, verifies, checked, address_taken, dispatchers, formats }
    }

    pub fn get(&mut self, index: usize) -> Result<&Body<'m>, Error> {
        if !self.checked.contains_key(&index) {
            let body = self.check(index)?;
            self.checked.insert(index, body);
        }
        Ok(&self.checked[&index])
    }

    fn check(&mut self, index: usize) -> Result<Body<'m>, Error> {
        let mut func = match self.names.module.function(index) {
            Some(func) => Cow::Borrowed(func),
            None => Cow::Owned(self.names.function(index).clone()),
        };
        if self.verifies {
            verify(&func)?;
        }
        let sees_module = self.names.sees_module(index);
        let mut symbols = check::resolve(&func, &mut self.names, sees_module)?;
        make_terminators_plain(&mut func);
        if symbols.needs.own_helpers {
            let func = func.to_mut();
            for inst in instructions(func).collect::<Vec<_>>() {
                self.call_own_helper(func, &mut symbols, inst).map_err(|it| it.at(func, inst))?;
            }
            resolve_aliases(func);
        }
        if symbols.needs.dynamic_stack {
            dynamic_stack::free_on_return(func.to_mut(), &mut symbols);
        }
        Ok(Body { func, symbols })
    }

    /// Replaces a function's address with a number, and an indirect call or a `%printf` with a call.
    fn call_own_helper(
        &mut self,
        func: &mut Function,
        symbols: &mut Symbols,
        inst: Inst,
    ) -> Result<(), Error> {
        let helper = match (func.dfg.insts[inst], symbols.op_of(func, inst)) {
            (InstructionData::FuncAddr { func_ref, .. }, _) => {
                let Some(Callee::Function(index)) = symbols.callees[func_ref] else {
                    unreachable!("checking has resolved it")
                };
                func.replace(inst).iconst(I64, function_pointers::pointer_to(index) as i64);
                return Ok(());
            }
            (InstructionData::CallIndirect { sig_ref, .. }, _) => {
                let (names, signature) = (&mut self.names, &func.dfg.signatures[sig_ref]);
                let taken = self
                    .address_taken
                    .get_or_insert_with(|| function_pointers::address_taken(names));
                let key = [&signature.params, &signature.returns].map(|list| types_of(list));
                *self.dispatchers.entry(key).or_insert_with(|| {
                    names.add(function_pointers::dispatcher(names, taken, signature), true)
                })
            }
            (_, Some(GpuOp::Printf(stream))) => self.printer(func, symbols, inst, stream)?,
            _ => return Ok(()),
        };
        let callee = import(func, "", self.names.function(helper).signature.clone());
        symbols.callees[callee] = Some(Callee::Function(helper));
        symbols.needs.helpers = true;
        let arguments = operands(func, inst);
        let call = cursor_at(func, inst).ins().call(callee, &arguments);
        let results = func.dfg.inst_results(call).to_vec();
        replace_inst(func, inst, &results);
        Ok(())
    }

    fn printer(
        &mut self,
        func: &Function,
        symbols: &Symbols,
        call: Inst,
        stream: Stream,
    ) -> Result<usize, Error> {
        let arguments = func.dfg.inst_args(call);
        let format = self.constant_text(func, symbols, arguments[0]).ok_or_else(|| {
            Error::unsupported("the format of `%printf` must be the `symbol_value` of a constant")
        })?;
        let types: Vec<_> = arguments.iter().map(|&value| func.dfg.value_type(value)).collect();
        let printer = printf::printer(&format, &types, stream).map_err(Error::new)?;
        self.formats.insert(printer.entry);
        Ok(self.names.add(printer.helper, false))
    }

    fn constant_text(
        &self,
        func: &Function,
        symbols: &Symbols,
        address: Value,
    ) -> Option<Cow<'m, str>> {
        let inst = func.dfg.value_def(func.dfg.resolve_aliases(address)).inst()?;
        let InstructionData::UnaryGlobalValue { global_value, .. } = func.dfg.insts[inst] else {
            return None;
        };
        let GlobalValueData::Symbol { offset, .. } = func.global_values[global_value] else {
            return None;
        };
        let variable = &self.names.module.variables[symbols.symbol(global_value).variable()?];
        let bytes = variable.bytes.get(usize::try_from(offset.bits()).ok()?..).unwrap_or_default();
        let text = bytes.split(|&byte| byte == 0).next()?;
        (variable.kind == VariableKind::Constant).then(|| String::from_utf8_lossy(text))
    }
}

/// A tail call becomes a call and a return. And passes edit a branch's arguments in place, so no two
/// branches may share a jump table.
fn make_terminators_plain(func: &mut Cow<Function>) {
    let (mut next, mut tables) = (func.layout.entry_block(), EntitySet::new());
    while let Some(block) = next {
        next = func.layout.next_block(block);
        let Some(inst) = func.layout.last_inst(block) else { continue };
        let call = match func.dfg.insts[inst] {
            InstructionData::Call { opcode: Opcode::ReturnCall, func_ref, .. } => {
                let args = operands(func, inst);
                cursor_at(func.to_mut(), inst).ins().call(func_ref, &args)
            }
            InstructionData::CallIndirect { sig_ref, .. } => {
                let args = operands(func, inst);
                cursor_at(func.to_mut(), inst).ins().call_indirect(sig_ref, args[0], &args[1..])
            }
            InstructionData::BranchTable { arg, table, .. } if !tables.insert(table) => {
                let mut copy = func.dfg.jump_tables[table].clone();
                let func = func.to_mut();
                for call in copy.all_branches_mut() {
                    *call = call.deep_clone(&mut func.dfg.value_lists);
                }
                let table = func.create_jump_table(copy);
                func.replace(inst).br_table(arg, table);
                continue;
            }
            _ => continue,
        };
        let results = func.dfg.inst_results(call).to_vec();
        func.to_mut().replace(inst).return_(&results);
    }
}
