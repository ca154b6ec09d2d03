//! Regions, branches and loops. CubeCL has already written `break` and `return` as flags.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{Block, InstBuilder, TrapCode, Value};
use cranelift_amdgpu::cranelift_frontend::Switch;
use cubecl_core::ir::dialect::branch::*;
use pliron::basic_block::BasicBlock;
use pliron::context::Ptr;
use pliron::linked_list::{ContainsLinkedList, LinkedList};

use super::numbers::Number;
use super::{Item, Op, Result, Table, Walk, refuse};

/// Each region takes some stack, and each `return` or `break` nests what follows it.
const MAX_DEPTH: u32 = 256;
const UNREACHABLE: TrapCode = TrapCode::unwrap_user(1);

type Region = Ptr<BasicBlock>;

pub(super) fn register(table: &mut Table) {
    table.effect::<IfOp>(|walk, op| walk.if_else(op).map(|()| None));
    table.effect::<SwitchOp>(|walk, op| walk.switch(op).map(|()| None));
    table.effect::<WhileOp>(|walk, op| walk.while_loop(op).map(|()| None));
    table.effect::<RangeLoopOp>(|walk, op| {
        let body = walk.as_kind::<RangeLoopOp>(op).loop_body(walk.context);
        let outcome = walk.count_up(walk.numbers(op)?, |walk, counter| {
            walk.items.insert(body.deref(walk.context).get_argument(0), Item::Number(counter));
            walk.region(body)
        });
        outcome.map(|()| None)
    });
    // What a region gives is read by the operation around it.
    table.effect::<YieldOp>(|_, _| Ok(None));
    table.effect::<ConditionOp>(|_, _| Ok(None));
    table.effect::<ReturnOp>(|walk, op| {
        if op.deref(walk.context).get_num_operands() == 0 {
            walk.builder.ins().return_(&[]);
            walk.enter_nowhere();
        }
        Ok(None)
    });
    table.effect::<UnreachableOp>(|walk, _| {
        walk.builder.ins().trap(UNREACHABLE);
        walk.enter_nowhere();
        Ok(None)
    });
}

impl Walk<'_> {
    pub(super) fn region(&mut self, region: Region) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return refuse(format!("branches and loops are nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let (mut next, own_variables) =
            (region.deref(self.context).get_head(), self.variables.count());
        while let Some(op) = next {
            self.operation(op)?;
            next = op.deref(self.context).get_next();
        }
        self.variables.discard_from(own_variables);
        self.depth -= 1;
        Ok(())
    }

    /// What the region's last operation hands out.
    pub(super) fn outcome(&self, region: Region) -> Result<Number> {
        match region
            .deref(self.context)
            .get_tail()
            .filter(|last| last.deref(self.context).get_num_operands() > 0)
        {
            Some(last) => self.number(last, 0),
            None => refuse("a condition or a closure gives no value"),
        }
    }

    fn is_empty(&self, region: Region) -> bool {
        region
            .deref(self.context)
            .get_head()
            .is_none_or(|op| pliron::operation::Operation::is_op::<YieldOp>(op, self.context))
    }

    /// Goes on in a block whose predecessors are all known.
    fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    fn enter_nowhere(&mut self) {
        let block = self.builder.create_block();
        self.enter(block);
    }

    /// Fills `block`, and jumps to `next` with what `emit` gives. Nothing later is dominated by it.
    fn side(
        &mut self,
        block: Block,
        next: Block,
        emit: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<()> {
        let known = self.known.count();
        self.enter(block);
        let argument = emit(self)?.map(Into::into);
        self.save_variables()?;
        self.builder.ins().jump(next, argument.as_slice());
        self.known.truncate(known);
        self.variables.forget();
        Ok(())
    }

    fn if_else(&mut self, op: Op) -> Result<()> {
        let (branch, condition) = (self.as_kind::<IfOp>(op), self.number(op, 0)?);
        let regions = [branch.then_block(self.context), branch.else_block(self.context)];
        if let Some(bits) = condition.bits() {
            return self.region(regions[usize::from(bits == 0)]);
        }
        if regions.iter().all(|&region| self.is_empty(region)) {
            return Ok(());
        }
        let (condition, join) = (self.value(condition), self.builder.create_block());
        let blocks = regions
            .map(|region| if self.is_empty(region) { join } else { self.builder.create_block() });
        self.save_variables()?;
        self.builder.ins().brif(condition, blocks[0], &[], blocks[1], &[]);
        for (block, region) in blocks.into_iter().zip(regions).filter(|&(block, _)| block != join) {
            self.side(block, join, |walk| walk.region(region).map(|()| None))?;
        }
        self.enter(join);
        Ok(())
    }

    /// What `emit` gives, or zero where the condition fails. It must not change a variable.
    pub(super) fn only_if(
        &mut self,
        condition: Option<Value>,
        emit: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let Some(condition) = condition else { return emit(self) };
        let [guarded, skipped, join] = [(); 3].map(|()| self.builder.create_block());
        self.builder.ins().brif(condition, guarded, &[], skipped, &[]);
        let known = self.known.count();
        self.enter(guarded);
        let result = emit(self)?;
        self.builder.ins().jump(join, result.map(Into::into).as_slice());
        self.known.truncate(known);

        let ty = result.map(|result| self.builder.func.dfg.value_type(result));
        self.enter(skipped);
        let zero = ty.map(|ty| self.bits(ty.lane_type(), 0));
        let zero = zero.zip(ty).map(|(zero, ty)| {
            if ty.is_vector() { self.builder.ins().splat(ty, zero) } else { zero }
        });
        self.builder.ins().jump(join, zero.map(Into::into).as_slice());
        self.known.truncate(known);
        let merged = ty.map(|ty| self.builder.append_block_param(join, ty));
        self.enter(join);
        Ok(merged)
    }

    fn switch(&mut self, op: Op) -> Result<()> {
        let (branch, selector) = (self.as_kind::<SwitchOp>(op), self.number(op, 0)?);
        let [default, join] = [(); 2].map(|()| self.builder.create_block());
        let (mut switch, mut sides) =
            (Switch::new(), vec![(default, branch.default_block(self.context))]);
        for (case, region) in branch.cases(self.context) {
            let case = Number::constant(selector.shape, case.value().to_u64())
                .bits()
                .unwrap_or_default()
                .into();
            if !switch.entries().contains_key(&case) {
                let block = self.builder.create_block();
                switch.set_entry(case, block);
                sides.push((block, region));
            }
        }
        let selector = self.value(selector);
        self.save_variables()?;
        switch.emit(&mut self.builder, selector, default);
        for (block, region) in sides {
            self.side(block, join, |walk| walk.region(region).map(|()| None))?;
        }
        self.enter(join);
        Ok(())
    }

    fn while_loop(&mut self, op: Op) -> Result<()> {
        let repeated = self.as_kind::<WhileOp>(op);
        let (test, body) =
            (repeated.before_block(self.context), repeated.after_block(self.context));
        let test = |walk: &mut Self, _| walk.region(test).and_then(|()| walk.outcome(test));
        self.repeat(None, test, |walk, _| walk.region(body).map(|()| None))
    }

    /// From a start to before an end, in steps.
    pub(super) fn count_up(
        &mut self,
        [start, end, step]: [Number; 3],
        body: impl FnOnce(&mut Self, Number) -> Result<()>,
    ) -> Result<()> {
        let below = if start.shape.scalar.is_signed() {
            IntCC::SignedLessThan
        } else {
            IntCC::UnsignedLessThan
        };
        let counter =
            |value: Option<Value>| value.map_or(start, |value| Number::whole(start.shape, value));
        let first = self.value(start);
        self.repeat(
            Some(first),
            |walk, value| Ok(walk.compare(below, counter(value), end)),
            |walk, value| {
                body(walk, counter(value))?;
                let step = walk.value_as(step, start.shape.scalar)?;
                Ok(value.map(|value| walk.builder.ins().iadd(value, step)))
            },
        )
    }

    /// A loop that may carry one value, which starts as `first` and is then what `body` gives.
    fn repeat(
        &mut self,
        first: Option<Value>,
        test: impl FnOnce(&mut Self, Option<Value>) -> Result<Number>,
        body: impl FnOnce(&mut Self, Option<Value>) -> Result<Option<Value>>,
    ) -> Result<()> {
        let [header, inside, exit] = [(); 3].map(|()| self.builder.create_block());
        let carried = first.map(|first| {
            self.builder.append_block_param(header, self.builder.func.dfg.value_type(first))
        });
        self.save_variables()?;
        self.builder.ins().jump(header, first.map(Into::into).as_slice());
        self.builder.switch_to_block(header);
        self.variables.forget();
        let goes_on = test(self, carried)?;
        let goes_on = self.value(goes_on);
        self.save_variables()?;
        self.builder.ins().brif(goes_on, inside, &[], exit, &[]);
        self.side(inside, header, |walk| body(walk, carried))?;
        self.builder.seal_block(header);
        self.enter(exit);
        Ok(())
    }
}
