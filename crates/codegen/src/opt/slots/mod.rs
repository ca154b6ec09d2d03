//! Keeps stack slots in registers.
//!
//! A slot whose address goes nowhere but to its own loads and stores is cut into equal cells
//! wherever accesses overlap, and each cell becomes an SSA variable. A small array with a computed
//! index is read and written with a `select` for each cell, which beats a trip to scratch.

mod addresses;

use crate::analysis::uses::Uses;
use crate::ir::edit::{Emit, Values, cursor_at, is_wide, operands, replace_inst};
use crate::ir::ssa::Variables;
use crate::ir::symbols::Symbols;
use addresses::{SlotAccess, Survey};
use cranelift_codegen::Context;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Function, InstBuilder, InstructionData, Opcode, Type, Value, types};
use std::ops::Range;

/// A slot that held another's address frees that one for the next round.
pub(crate) const MAX_ROUNDS: usize = 4;
/// The most cells and bytes of an array with a computed index, and `select`s for its accesses.
const MAX_INDEXED_CELLS: u32 = 32;
const MAX_INDEXED_BYTES: u32 = 128;
const MAX_SELECTS: u32 = 4096;

/// A run of cells of one type.
#[derive(Clone, Copy)]
struct Cells {
    /// The first one's offset in the slot.
    start: u32,
    count: u32,
    ty: Type,
    first_variable: usize,
}

/// Needs the graph and dominators, and keeps them. Says whether another round may do more.
pub(crate) fn promote(context: &mut Context, symbols: &mut Symbols, uses: &mut Uses) -> bool {
    let func = &mut context.func;
    let mut survey = Survey::of(func, symbols, &context.domtree, uses);
    let mut variables = Variables::default();
    let mut plans = vec![None; survey.accesses.len()];
    let mut by_place: Vec<usize> = (0..survey.accesses.len()).collect();
    by_place.sort_by_key(|&i| (survey.accesses[i].slot, survey.accesses[i].offset.bits));
    for members in by_place.chunk_by(|&a, &b| survey.accesses[a].slot == survey.accesses[b].slot) {
        let accesses: Vec<_> = members.iter().map(|&index| survey.accesses[index]).collect();
        let slot = accesses[0].slot;
        let plan = plan_slot(&accesses, func.sized_stack_slots[slot].size);
        let Some(plan) = plan.filter(|_| !survey.kept.contains(slot)) else {
            survey.kept.insert(slot);
            continue;
        };
        for (range, mut cells) in plan {
            cells.first_variable = variables.declare(cells.ty, cells.count);
            members[range].iter().for_each(|&index| plans[index] = Some(cells));
        }
    }
    for (access, cells) in survey.accesses.iter().zip(plans) {
        let Some(cells) = cells else { continue };
        symbols.needs.wide_types |= is_wide(cells.ty) || access.ty.bits() != cells.ty.bits();
        rewrite(func, access, cells, &mut variables);
    }
    let promoted_any = survey.turn_addresses_into_offsets(func);
    variables.connect(func, &context.cfg, &context.domtree);
    func.dfg.resolve_all_aliases();
    symbols.needs.stack = !survey.kept.is_empty();
    promoted_any && symbols.needs.stack
}

/// Groups a slot's accesses, which are sorted by offset, and chooses cells for each group.
fn plan_slot(accesses: &[SlotAccess], size: u32) -> Option<Vec<(Range<usize>, Cells)>> {
    let in_bounds = |access: &SlotAccess| {
        let last_start = i64::from(size) - i64::from(access.ty.bytes());
        (0..=last_start).contains(&access.offset.constant().unwrap_or(0))
    };
    if !accesses.iter().all(in_bounds) {
        return None;
    }
    let indexed = || accesses.iter().filter(|access| access.offset.constant().is_none());
    if indexed().next().is_some() {
        let cells = choose_cells(accesses, 0..size);
        let widths = indexed().map(|access| access.ty.bytes() / cells.ty.bytes());
        let selects = widths.map(|width| u64::from(width) * u64::from(cells.count)).sum::<u64>();
        let is_small = cells.count <= MAX_INDEXED_CELLS && size <= MAX_INDEXED_BYTES;
        return (is_small && selects <= MAX_SELECTS.into())
            .then(|| vec![(0..accesses.len(), cells)]);
    }
    let span = |access: &SlotAccess| {
        access.offset.bits as u32..access.offset.bits as u32 + access.ty.bytes()
    };
    let (mut plan, mut first) = (Vec::new(), 0);
    while let Some(mut bytes) = accesses.get(first).map(span) {
        let mut end = first + 1;
        while let Some(next) = accesses.get(end).map(span).filter(|next| next.start < bytes.end) {
            bytes.end = bytes.end.max(next.end);
            end += 1;
        }
        plan.push((first..end, choose_cells(&accesses[first..end], bytes)));
        first = end;
    }
    Some(plan)
}

/// The largest cells that no access cuts in two.
fn choose_cells(accesses: &[SlotAccess], bytes: Range<u32>) -> Cells {
    let granule = |access: &SlotAccess| {
        let zeros = match access.offset.constant() {
            Some(offset) => (offset - i64::from(bytes.start)).trailing_zeros(),
            None => access.offset.trailing_zeros(),
        };
        access.ty.bytes().min(1 << zeros.min(16))
    };
    let size = accesses.iter().map(granule).min().unwrap_or(1);
    let ty = if accesses.iter().all(|access| access.ty.bytes() == size) {
        accesses[0].ty
    } else {
        // Wider accesses see the cells as the lanes of a vector.
        let size = size.min(8);
        let mut lanes = accesses.iter().map(|access| access.ty.lane_type());
        lanes.find(|lane| lane.bytes() == size).or(Type::int(8 * size as u16)).unwrap_or(types::I8)
    };
    Cells {
        start: bytes.start,
        count: (bytes.end - bytes.start) / ty.bytes(),
        ty,
        first_variable: 0,
    }
}

fn rewrite(func: &mut Function, access: &SlotAccess, cells: Cells, variables: &mut Variables) {
    let (data, args) = (func.dfg.insts[access.inst], operands(func, access.inst));
    let width = access.ty.bytes() / cells.ty.bytes();
    let bundle = cells.ty.by(width).expect("a value has at most 256 bytes");
    let mut cursor = cursor_at(func, access.inst);
    let position = match access.offset.constant() {
        Some(offset) => Position::Known((offset as u32 - cells.start) / cells.ty.bytes()),
        None => {
            let address = cursor.ins().ireduce(types::I32, args[args.len() - 1]);
            let offset = cursor.integer(types::I32, data.load_store_offset().unwrap_or(0).into());
            let offset = cursor.ins().iadd(address, offset);
            Position::Computed(cursor.ins().ushr_imm_u(offset, i64::from(cells.ty.bytes().ilog2())))
        }
    };
    let mut array =
        Array { cursor, variables, cells, position, last_position: cells.count - width };
    if let InstructionData::Store { .. } = data {
        let mut value = args[0];
        if data.opcode() != Opcode::Store {
            value = array.cursor.resize(access.ty, value, false);
        }
        let value = array.cursor.reinterpret(bundle, value);
        for lane in 0..width {
            let part =
                if width == 1 { value } else { array.cursor.ins().extractlane(value, lane as u8) };
            array.write(lane, part);
        }
        return replace_inst(func, access.inst, &[]);
    }
    let parts: Values = (0..width).map(|lane| array.read(lane)).collect();
    let mut cursor = array.cursor;
    let value = cursor.vector(&parts);
    let mut value = cursor.reinterpret(access.ty, value);
    if data.opcode() != Opcode::Load {
        let ty = cursor.type_of(cursor.func.dfg.first_result(access.inst));
        let signed = matches!(data.opcode(), Opcode::Sload8 | Opcode::Sload16 | Opcode::Sload32);
        value = cursor.resize(ty, value, signed);
    }
    replace_inst(func, access.inst, &[value]);
}

/// The index of the first cell that an access touches.
#[derive(Clone, Copy)]
enum Position {
    Known(u32),
    Computed(Value),
}

/// Cells as one access sees them: `lane` counts from its position.
struct Array<'a> {
    cursor: FuncCursor<'a>,
    variables: &'a mut Variables,
    cells: Cells,
    position: Position,
    last_position: u32,
}

impl Array<'_> {
    fn cell(&mut self, index: u32) -> Value {
        self.variables.read(&mut self.cursor, self.cells.first_variable + index as usize)
    }

    fn set_cell(&mut self, index: u32, value: Value) {
        self.variables.write(&self.cursor, self.cells.first_variable + index as usize, value);
    }

    fn select_at(
        &mut self,
        computed: Value,
        position: u32,
        there: Value,
        elsewhere: Value,
    ) -> Value {
        let is_there = self.cursor.ins().icmp_imm_u(IntCC::Equal, computed, i64::from(position));
        self.cursor.ins().select(is_there, there, elsewhere)
    }

    fn read(&mut self, lane: u32) -> Value {
        match self.position {
            Position::Known(position) => self.cell(position + lane),
            Position::Computed(computed) => {
                (1..=self.last_position).fold(self.cell(lane), |so_far, position| {
                    let cell = self.cell(position + lane);
                    self.select_at(computed, position, cell, so_far)
                })
            }
        }
    }

    fn write(&mut self, lane: u32, value: Value) {
        let computed = match self.position {
            Position::Known(position) => return self.set_cell(position + lane, value),
            Position::Computed(computed) => computed,
        };
        for position in 0..=self.last_position {
            let old = self.cell(position + lane);
            let new = self.select_at(computed, position, value, old);
            self.set_cell(position + lane, new);
        }
    }
}
