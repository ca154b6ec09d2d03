//! CLIF's instructions, for which Cranelift's own specifications give the values of scalars.

use super::expression::Scope;
use super::matching::scope_of;
use super::path::{Path, Step, Stop, malformed};
use super::values::{Kind, Val};
use crate::term::Term;

impl<'a> Path<'a> {
    /// `scope` is that of a contract. Its term's specification applies to each lane.
    pub(super) fn as_cranelift_specifies(
        &mut self,
        scope: &Scope<'a>,
        asserted: bool,
    ) -> Step<Term> {
        let [(_, Val::Variant(name, _)), (_, result), operands @ ..] = scope else {
            return malformed("`cranelift!` is outside a contract");
        };
        let Some(spec) = self.set.cranelift_specs.get(&**name) else {
            return Err(Stop::Unproved(format!("Cranelift doesn't specify `{name}`")));
        };
        let operands: Vec<_> = operands.iter().map(|(_, operand)| operand.clone()).collect();
        let lanes = if spec.args[0].0 == "ty" { self.type_of(&operands[0])?.lanes } else { 1 };
        if lanes == 1 {
            return self.all_of(&spec.provides, &scope_of(spec, &operands, result), asserted);
        }
        let mut all = Term::truth(true);
        for lane in 0..lanes {
            let operands = operands
                .iter()
                .map(|operand| self.lane(operand, lane))
                .collect::<Step<Vec<_>>>()?;
            let scope = scope_of(spec, &operands, &self.lane(result, lane)?);
            all = all.and(&self.all_of(&spec.provides, &scope, false)?);
        }
        Ok(all)
    }

    /// Of a value or a type. A scalar is in every lane.
    pub(super) fn lane(&mut self, whole: &Val, index: u32) -> Step<Val> {
        let ty = self.type_of(whole)?;
        match self.force(whole)? {
            Val::Type(_) => Ok(Val::Type(ty.lane())),
            _ if ty.lanes == 1 => Ok(whole.clone()),
            _ if index >= ty.lanes => malformed(format!("an {ty} has no lane {index}")),
            _ => {
                let bits = self.bits(whole)?.extract(index * ty.lane_bits, ty.lane_bits);
                Ok(self.clif_value(ty.lane(), bits))
            }
        }
    }

    /// A new instruction's result. The first operand is its type.
    pub(super) fn build_clif(&mut self, opcode: &Val, operands: &[Val]) -> Step<Val> {
        let name = self.variant(opcode)?.0.to_lowercase();
        let contract = self.contract(&name)?;
        if contract.args.len() != operands.len() {
            return malformed(format!("`{name}` is built with the wrong number of operands"));
        }
        let result = self.unknown(Kind::Named("Value"));
        self.field(&result, "type").and_then(|ty| self.equal(&ty, &operands[0], true))?;
        let scope = scope_of(contract, operands, &result);
        let is_typed = self.all_of(&contract.matches, &scope, false)?;
        self.must(is_typed, || format!("it builds `{name}` with the wrong types"))?;
        self.all_of(&contract.provides, &scope, true).and_then(|fact| self.assume(fact))?;
        Ok(result)
    }
}
