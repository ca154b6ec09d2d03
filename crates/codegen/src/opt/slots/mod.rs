//! Keeps stack slots in registers.
//!
//! A slot whose address goes nowhere but to its own loads and stores is cut into equal cells
//! wherever accesses overlap, and each cell becomes an SSA variable. A small array with a computed
//! index is indexed as a vector, or with a `select` for each cell, which beats a trip to scratch.

mod addresses;
pub(crate) mod share;

use std::ops::Range;

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Function, InstBuilder, Type, Value, types};
use smallvec::{SmallVec, smallvec};

use crate::GpuOp;
use crate::ir::context::Context;
use crate::ir::edit::{Emit, Values, cursor_at, is_wide, resolve_aliases};
use crate::ir::ssa::Variables;
use crate::ir::symbols::Symbols;
use addresses::{Offset, SlotAccess, Survey};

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

/// Which slots are promoted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Indices {
    /// Unrolling may yet make the others constant.
    Constant,
    Any,
}

#[derive(Default)]
pub(crate) struct Promoter {
    survey: Survey,
    by_place: Vec<(SlotAccess, usize)>,
    cells: Vec<Option<Cells>>,
}

impl Promoter {
    /// A slot that held another's address frees that one for the next run.
    pub fn may_free_more(&self) -> bool {
        self.survey.stores_addresses
    }

    pub fn run(&mut self, cx: &mut Context, indices: Indices) -> bool {
        let Self { survey, by_place, cells } = self;
        survey.run(cx.subject());
        let Context { func, symbols, graph, .. } = cx;
        let mut variables = Variables::default();
        cells.clear();
        cells.resize(survey.accesses.len(), None);
        by_place.clear();
        by_place.extend(survey.accesses.iter().copied().zip(0..));
        by_place.sort_unstable_by_key(|&(access, index)| (access.slot, access.offset, index));
        for members in by_place.chunk_by(|left, right| left.0.slot == right.0.slot) {
            let slot = members[0].0.slot;
            let size = func.sized_stack_slots[slot].size;
            let plan = (!survey.kept.contains(slot)).then(|| plan_slot(members, size, indices));
            let Some(plan) = plan.flatten() else {
                survey.kept.insert(slot);
                continue;
            };
            for (range, mut run) in plan {
                run.first_variable = variables.declare(run.ty, run.count);
                members[range].iter().for_each(|&(_, index)| cells[index] = Some(run));
            }
        }
        for (access, cells) in survey.accesses.iter().zip(cells) {
            let Some(cells) = *cells else { continue };
            symbols.needs.wide_types |=
                is_wide(cells.ty) || access.plain.ty.bits() != cells.ty.bits();
            rewrite(func, symbols, access, cells, &mut variables);
        }
        // Not every address on the stack is a slot's.
        let has_others = symbols.needs.calls || symbols.needs.dynamic_stack;
        symbols.needs.stack = !survey.kept.is_empty() || symbols.needs.stack && has_others;
        let promoted_any = survey.turn_addresses_into_offsets(func);
        if promoted_any {
            variables.connect(func, graph);
            resolve_aliases(func);
        }
        promoted_any
    }
}

type Plan = SmallVec<[(Range<usize>, Cells); 1]>;

/// Groups a slot's accesses, which are sorted by offset, and chooses cells for each group.
fn plan_slot(members: &[(SlotAccess, usize)], size: u32, indices: Indices) -> Option<Plan> {
    let accesses = || members.iter().map(|(access, _)| access);
    let start =
        |access: &SlotAccess| if let Offset::Known(start) = access.offset { start } else { 0 };
    let in_bounds = |access: &SlotAccess| {
        (0..=i64::from(size) - i64::from(access.plain.ty.bytes())).contains(&start(access))
    };
    if !accesses().all(in_bounds) {
        return None;
    }
    let indexed = || accesses().filter(|access| matches!(access.offset, Offset::Computed(_)));
    if indexed().next().is_some() {
        let cells = choose_cells(members, 0..size);
        let widths = indexed().map(|access| access.plain.ty.bytes() / cells.ty.bytes());
        let selects = widths.map(|width| u64::from(width) * u64::from(cells.count)).sum::<u64>();
        let is_small = cells.count <= MAX_INDEXED_CELLS && size <= MAX_INDEXED_BYTES;
        return (indices == Indices::Any && is_small && selects <= MAX_SELECTS.into())
            .then(|| smallvec![(0..members.len(), cells)]);
    }
    let span = |(access, _): &(SlotAccess, usize)| {
        start(access) as u32..start(access) as u32 + access.plain.ty.bytes()
    };
    let (mut plan, mut first) = (Plan::new(), 0);
    while let Some(mut bytes) = members.get(first).map(span) {
        let mut end = first + 1;
        while let Some(next) = members.get(end).map(span).filter(|next| next.start < bytes.end) {
            bytes.end = bytes.end.max(next.end);
            end += 1;
        }
        plan.push((first..end, choose_cells(&members[first..end], bytes)));
        first = end;
    }
    Some(plan)
}

/// The largest cells that no access cuts in two.
fn choose_cells(members: &[(SlotAccess, usize)], bytes: Range<u32>) -> Cells {
    let granule = |(access, _): &(SlotAccess, usize)| {
        access.plain.ty.bytes().min(match access.offset {
            Offset::Known(offset) => {
                1 << (offset - i64::from(bytes.start)).trailing_zeros().min(16)
            }
            Offset::Computed(multiple) => multiple,
        })
    };
    let size = members.iter().map(granule).min().unwrap_or(1);
    let types = || members.iter().map(|(access, _)| access.plain.ty);
    // Fills and copies move integers, so a float says more about what the cells hold.
    let ty = if types().all(|ty| ty.bytes() == size) {
        types().min_by_key(|ty| !ty.lane_type().is_float())
    } else {
        // Wider accesses see the cells as the lanes of a vector.
        let size = size.min(8);
        let lanes = types().map(Type::lane_type).filter(|lane| lane.bytes() == size);
        lanes.min_by_key(|lane| !lane.is_float()).or(Type::int(8 * size as u16))
    };
    let ty = ty.unwrap_or(types::I8);
    Cells {
        start: bytes.start,
        count: (bytes.end - bytes.start) / ty.bytes(),
        ty,
        first_variable: 0,
    }
}

fn rewrite(
    func: &mut Function,
    symbols: &mut Symbols,
    access: &SlotAccess,
    cells: Cells,
    variables: &mut Variables,
) {
    let plain = &access.plain;
    let width = plain.ty.bytes() / cells.ty.bytes();
    let mut cursor = cursor_at(func, plain.inst);
    let position = match access.offset {
        Offset::Known(offset) => Position::Known((offset as u32 - cells.start) / cells.ty.bytes()),
        Offset::Computed(_) => {
            let address = cursor.ins().ireduce(types::I32, plain.address);
            let offset = cursor.integer(types::I32, plain.offset.into());
            let offset = cursor.ins().iadd(address, offset);
            Position::Computed(cursor.ins().ushr_imm_u(offset, i64::from(cells.ty.bytes().ilog2())))
        }
    };
    let mut array =
        Array { cursor, symbols, variables, cells, position, last_position: cells.count - width };
    if plain.stored.is_none() {
        let parts: Values = (0..width).map(|lane| array.read(lane)).collect();
        let bits = array.cursor.vector(&parts);
        return plain.finish_load(func, bits);
    }
    let value = plain.contents(&mut array.cursor);
    let value =
        array.cursor.reinterpret(cells.ty.by(width).expect("a value has at most 256 bytes"), value);
    for lane in 0..width {
        let part =
            if width == 1 { value } else { array.cursor.ins().extractlane(value, lane as u8) };
        array.write(lane, part);
    }
    func.layout.remove_inst(plain.inst);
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
    symbols: &'a mut Symbols,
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

    /// All cells, if a GPU operation can index them and the access is to one.
    fn vector(&mut self) -> Option<Value> {
        let Cells { count, ty, .. } = self.cells;
        let fits = matches!(ty, types::I32 | types::F32) && matches!(count, 8 | 16 | 32);
        (fits && self.last_position + 1 == count).then_some(())?;
        self.symbols.needs.wide_types = true;
        let cells: Values = (0..count).map(|position| self.cell(position)).collect();
        Some(self.cursor.vector(&cells))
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
        let computed = match self.position {
            Position::Known(position) => return self.cell(position + lane),
            Position::Computed(computed) => computed,
        };
        if let Some(vector) = self.vector() {
            let args = [vector, computed];
            return self.cursor.op(self.symbols, GpuOp::ExtractAt, &args, self.cells.ty);
        }
        (1..=self.last_position).fold(self.cell(lane), |so_far, position| {
            let cell = self.cell(position + lane);
            self.select_at(computed, position, cell, so_far)
        })
    }

    fn write(&mut self, lane: u32, value: Value) {
        let computed = match self.position {
            Position::Known(position) => return self.set_cell(position + lane, value),
            Position::Computed(computed) => computed,
        };
        if let Some(vector) = self.vector() {
            let ty = self.cursor.type_of(vector);
            let vector =
                self.cursor.op(self.symbols, GpuOp::InsertAt, &[vector, value, computed], ty);
            for position in 0..self.cells.count {
                let cell = self.cursor.ins().extractlane(vector, position as u8);
                self.set_cell(position, cell);
            }
            return;
        }
        for position in 0..=self.last_position {
            let old = self.cell(position + lane);
            let new = self.select_at(computed, position, value, old);
            self.set_cell(position + lane, new);
        }
    }
}
