//! The memory that a kernel works on: arguments, variables of every linkage, and arrays on the stack.
//!
//! An object that work-items share has a window for each. Between two barriers they may visit each
//! other's.

use cranelift_codegen::ir::condcodes::IntCC;

use super::types::*;
use super::{Builder, MAX_REPEATS, global, workitem_id};
use crate::llvm::inputs::{WINDOW_BYTES, WINDOW_ROW_BYTES, distance};

/// The variable of size zero, which stands for the launch's LDS.
pub const DYNAMIC_LDS: &str = "@dynamic";

const LINKAGES: &[&str] =
    &["internal ", "private ", "", "protected ", "hidden ", "weak ", "weak_odr ", "linkonce_odr "];

/// Memory with a window for each work-item.
#[derive(Clone)]
pub struct Object {
    start: Value,
    stride: u32,
}

impl Object {
    fn is_argument(&self) -> bool {
        self.start.name.starts_with('%')
    }
}

impl Builder<'_, '_> {
    /// Says whether one byte can be reached through both `%first` and `%second`.
    pub(super) fn declare_objects(&mut self) -> bool {
        let has_second = !self.choices.one_in(3);
        for name in &["%first", "%second"][..1 + usize::from(has_second)] {
            self.objects.push(Object { start: global(name), stride: WINDOW_ROW_BYTES });
        }
        for number in 0..self.choices.below(4) {
            self.part(|builder| builder.declare_variable(number));
        }
        for object in self.objects.clone() {
            let window = self.open_window(&object, &workitem_id(self.setup), Access::Write);
            if object.start.space() == Space::Lds {
                self.part(|builder| builder.initialise(&window));
            }
        }
        has_second && distance(self.setup) < WINDOW_BYTES
    }

    fn declare_variable(&mut self, number: u32) {
        let (linkage, mut name) = (self.choices.pick(LINKAGES), format!("@variable{number}"));
        let (items, size) = (self.setup.work_items(), self.setup.workgroup_size);
        let has_dynamic = self.objects.iter().any(|object| object.start.name == DYNAMIC_LDS);
        let (space, definition) = match self.choices.below(6) {
            0 => return,
            1 => return self.declare_table(&name, linkage),
            2 => (
                Space::Global,
                format!(
                    "{linkage}addrspace(1) global [{} x i8] zeroinitializer",
                    items * WINDOW_BYTES
                ),
            ),
            3 if !has_dynamic => {
                name = DYNAMIC_LDS.into();
                let defined = format!("{linkage}addrspace(3) global [0 x i32] poison");
                (
                    Space::Lds,
                    self.choices.pick(&["external addrspace(3) global [0 x i32]".into(), defined]),
                )
            }
            _ => {
                let contents = self.choices.pick(&["poison", "undef"]);
                (
                    Space::Lds,
                    format!(
                        "{linkage}addrspace(3) global [{size} x [{WINDOW_BYTES} x i8]] {contents}"
                    ),
                )
            }
        };
        self.definitions.push(format!("{name} = {definition}, align 16"));
        self.objects
            .push(Object { start: Value::new(space.pointer(), name), stride: WINDOW_BYTES });
    }

    /// A constant, which may be reached through another that holds an address inside it.
    fn declare_table(&mut self, name: &str, linkage: &str) {
        let (element, space) = (
            self.choices.pick(&[I32, I64, I16, FLOAT]),
            self.choices.pick(&[Space::Constant, Space::Global]),
        );
        let count = WINDOW_BYTES / element.bytes();
        let contents = self.part(|builder| list((0..count).map(|_| builder.constant(element))));
        let kind = format!("{linkage}addrspace({}) constant", space as u32);
        self.definitions
            .push(format!("{name} = {kind} [{count} x {element}] [{contents}], align 16"));
        let mut extent =
            Extent { bytes: WINDOW_BYTES, align: 16, access: Access::Invariant, element: None };
        let mut table = Value::new(space.pointer(), name);
        if self.choices.one_in(3) {
            let ty = table.ty;
            self.definitions
                .push(format!("{name}.link = {kind} {ty} getelementptr (i8, {table}, i64 16)"));
            table = self.emit(ty, format!("load {ty}, {ty} {name}.link"));
            extent.bytes -= 16;
        }
        self.remember(&table.reaching(extent));
    }

    /// The window of the work-item `owner` of this workgroup.
    fn open_window(&mut self, object: &Object, owner: &Value, access: Access) -> Value {
        let row = match object.start.space() {
            Space::Lds => owner.clone(),
            _ if owner.name == "%id" => Value::new(I32, "%item"),
            _ => self.binary("add", &Value::new(I32, "%group.start"), owner),
        };
        let extent = Extent { bytes: WINDOW_BYTES, align: 16, access, element: None };
        let window = self
            .element(&object.start, &format!("[{} x i8]", object.stride), &row)
            .reaching(extent);
        self.remember(&window);
        window
    }

    fn initialise(&mut self, memory: &Value) {
        let Extent { bytes, element, .. } = memory.extent;
        let length = Value::int(I64, bytes);
        let ty = element.unwrap_or(I64);
        // The values may not come from the memory itself.
        let usable = std::mem::replace(&mut self.context.usable_pointers, self.function.scope());
        match self.choices.below(4) {
            0 => self.copy(memory, &self.input_row(), &length),
            1 => self.fill(memory, &length),
            _ => self.for_each(bytes / ty.bytes(), |builder, index| {
                let place = builder.nth(memory, ty, &index);
                builder.store_new_value(ty, &place);
            }),
        }
        self.context.usable_pointers = usable;
    }

    fn nth(&mut self, array: &Value, ty: Type, index: &Value) -> Value {
        let extent =
            Extent { bytes: ty.bytes(), align: ty.bytes().min(array.extent.align), ..array.extent };
        self.element(array, &ty.to_string(), index).reaching(extent)
    }

    /// The arguments' memory is compared as it is, but no other can be.
    pub(super) fn observe_objects(&mut self) {
        for object in self.objects.clone().iter().filter(|object| !object.is_argument()) {
            let window = self.open_window(object, &workitem_id(self.setup), Access::Read);
            let cell = self.output_cell(WINDOW_BYTES);
            self.copy(&cell, &window, &Value::int(I64, WINDOW_BYTES));
        }
    }

    /// An array on the stack that lives for some statements.
    pub(super) fn with_array(&mut self, depth: u32) {
        let ty = self.choices.pick(&[I32, I32, FLOAT, I64, I8, I16, DOUBLE]);
        let (count, element) = match self.choices.one_in(3) {
            true => (self.choices.pick(&[32, 48]) / ty.bytes(), None),
            false => (self.choices.pick(&[4, 2, 3, 8, 16]), Some(ty)),
        };
        if self.context.repeats * count > 4 * MAX_REPEATS {
            return;
        }
        let (outer, align) = (self.function.scope(), element.map_or(16, Type::bytes));
        let extent = Extent { bytes: count * ty.bytes(), align, access: Access::Write, element };
        let mark = self.choices.one_in(6).then(|| {
            self.emit(Space::Private.pointer(), "call ptr addrspace(5) @llvm.stacksave.p5()".into())
        });
        let slot = match mark {
            Some(_) => self.growing_array(ty, count, align),
            None => self.function.alloca(format!("[{count} x {ty}], align {align}")),
        };
        let slot = slot.reaching(extent);
        let marker = |event| format!("call void @llvm.lifetime.{event}.p5({slot})");
        let has_markers = mark.is_none() && !self.choices.one_in(4);
        if has_markers {
            self.function.line(marker("start"));
        }
        let array = if self.choices.one_in(3) {
            self.in_space(&slot, Space::Flat.pointer())
        } else {
            slot.clone()
        };
        self.part(|builder| builder.initialise(&array));
        self.remember(&array);
        self.nested(|builder| {
            builder.context.assignable_pointers = outer;
            if element.is_some() {
                builder.region(depth)
            } else {
                builder.with_variables(|it| it.region(depth))
            }
        });
        self.part(|builder| {
            builder.for_each(count, |builder, index| {
                let place = builder.nth(&array, ty, &index);
                let value = builder.load(ty, &place);
                builder.observe(value);
            });
        });
        if has_markers {
            self.function.line(marker("end"));
        }
        if let Some(mark) = mark.filter(|_| !self.choices.one_in(4)) {
            self.function.line(format!("call void @llvm.stackrestore.p5({mark})"));
        }
        self.function.leave_scope(outer);
    }

    /// At least `count` elements, allocated where the statement stands.
    fn growing_array(&mut self, ty: Type, count: u32, align: u32) -> Value {
        let spare = self.value(I32, 1);
        let spare = self.confine(&spare, 3);
        let length = self.binary("add", &spare, &Value::int(I32, count));
        let name =
            self.function.define(format!("alloca {ty}, {length}, align {align}, addrspace(5)"));
        Value::new(Space::Private.pointer(), name)
    }

    /// Statements on other windows than before: a neighbour's, or those of the first work-item,
    /// whose addresses are uniform.
    pub(super) fn visit(&mut self, depth: u32) {
        if self.context.is_in_helper || !self.context.is_converged {
            return;
        }
        let (id, first) = (workitem_id(self.setup), Value::int(I32, 0));
        self.barrier();
        match self.choices.below(4) {
            2 => self.with_windows_of(&first, Access::Read, depth),
            3 => {
                let leader = self.choices.below(self.setup.workgroup_size);
                let is_leader = self.compare(IntCC::Equal, &id, &Value::int(I32, leader));
                self.only_if(&is_leader, |builder| {
                    builder.with_windows_of(&first, Access::Write, depth)
                });
            }
            _ => {
                let turn = self.choices.pick(&[1, 33, 67]);
                let turned = self.with_constant("add", &id, turn);
                let neighbour = self.with_constant("urem", &turned, self.setup.workgroup_size);
                self.with_windows_of(&neighbour, Access::Write, depth);
            }
        }
        self.barrier();
    }

    fn with_windows_of(&mut self, owner: &Value, access: Access, depth: u32) {
        let outer = self.function.scope();
        self.nested(|builder| {
            builder.context.labels.clear();
            (builder.context.usable_pointers, builder.context.assignable_pointers) = (outer, outer);
            for object in builder.objects.clone() {
                builder.open_window(&object, owner, access);
            }
            builder.region(depth);
        });
        self.function.leave_scope(outer);
    }
}
