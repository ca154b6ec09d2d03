//! Accesses that leave out what lies past a buffer's end, or what a mask excludes.

use super::Builder;
use super::types::*;

const TYPES: [Type; 7] = [I32, I32.by(2), I8, I16, FLOAT.by(4), I64, I16.by(2)];
/// They have the offset checked against the size on every GPU.
const FLAGS: u32 = 0x3102_7000;
const RESOURCE: &str = "ptr addrspace(8)";

impl Builder<'_, '_> {
    fn plain_target(&mut self) -> Option<Value> {
        let access = self.choices.pick(&[Access::Read, Access::Write]);
        self.target(access).filter(|pointer| pointer.extent.element.is_none())
    }

    /// A few accesses at nearby offsets, through one resource.
    pub(super) fn buffer_accesses(&mut self) {
        let found = self.plain_target().filter(|pointer| pointer.space() == Space::Global);
        let pointer = found.unwrap_or_else(|| self.input_row());
        let (ty, bytes) = (self.choices.pick(&TYPES), pointer.extent.bytes);
        let size =
            if self.choices.one_in(2) { self.index(bytes + 1) } else { Value::int(I64, bytes) };
        let size = self.resize(&size, I64);
        let resource = self.function.define(format!(
            "call {RESOURCE} @llvm.amdgcn.make.buffer.rsrc.p8.p1({pointer}, i16 0, {size}, i32 {FLAGS})"
        ));
        let step = ty.bytes().min(4);
        let first = self.buffer_offset(bytes, step);
        let scalar = if self.choices.one_in(3) { self.multiple(4, 4) } else { Value::int(I32, 0) };
        for index in 0..self.choices.within(1..=4) {
            self.part(|builder| {
                let distance = builder.choices.pick(&[index * ty.bytes(), index * step, 4096]);
                let offset = builder.with_constant("add", &first, distance);
                let place = format!("{RESOURCE} {resource}, {offset}, {scalar}, i32 0");
                builder.buffer_access(ty, &place, pointer.extent);
                if builder.choices.one_in(6) {
                    builder.store_any();
                }
            });
        }
    }

    fn multiple(&mut self, step: u32, count: u32) -> Value {
        let index = self.index(count);
        let index = self.resize(&index, I32);
        self.with_constant("mul", &index, step)
    }

    /// Mostly in range, but also just below zero, or far out as Triton masks a lane.
    fn buffer_offset(&mut self, bytes: u32, step: u32) -> Value {
        let offset = self.multiple(step, bytes / step + 1);
        match self.choices.below(4) {
            1 => {
                let below = self.choices.pick(&[-8, -4096]);
                self.with_constant("add", &offset, below)
            }
            2 => {
                let condition = self.condition(1);
                self.select(&condition, &offset, &Value::int(I32, i32::MIN))
            }
            _ => offset,
        }
    }

    fn buffer_access(&mut self, ty: Type, place: &str, extent: Extent) {
        let name = |operation| format!("@llvm.amdgcn.raw.ptr.buffer.{operation}.{}", ty.suffix());
        if extent.access != Access::Write || self.choices.one_in(3) {
            let value = self.emit(ty, format!("call {ty} {}({place})", name("load")));
            return self.observe(value);
        }
        let value = self.value(ty, 1);
        let value = self.without_nan(value);
        if ty == I32 && extent.align >= 4 && self.choices.one_in(4) {
            let old = self.emit(ty, format!("call {ty} {}({value}, {place})", name("atomic.add")));
            return self.observe(old);
        }
        self.function.line(format!("call void {}({value}, {place})", name("store")));
    }

    /// Now and then, a fat pointer to the same place. `opt` takes it to be in range.
    pub(super) fn maybe_fat(&mut self, place: &Value) -> String {
        if place.space() != Space::Global || !self.choices.one_in(16) {
            return place.to_string();
        }
        let size = place.extent.bytes;
        let name = self.function.define(format!(
            "call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1({place}, i16 0, i64 {size}, i32 {FLAGS})"
        ));
        format!("ptr addrspace(7) {name}")
    }

    pub(super) fn masked_access(&mut self) {
        let Some(pointer) = self.plain_target() else { return };
        let lanes = self.choices.pick(&[2, 4]);
        let ty = self.choices.pick(&[I32, I8, I16, FLOAT, I64]).by(lanes);
        let Some(mut place) = self.place_for(ty, &pointer) else { return };
        let mut names = ["load", "store"];
        let align = place.extent.align.min(ty.lane().bytes());
        if self.choices.one_in(2) {
            let indices = self.value(I32.by(lanes), 1);
            let indices = self.with_constant("and", &indices, lanes - 1);
            let instruction = format!("getelementptr {}, {place}, {indices}", ty.lane());
            place = self.emit(place.ty.by(lanes), instruction);
            names = ["gather", "scatter"];
        }
        let (mask, data) = (self.comparison(I32.by(lanes), 1), self.value(ty, 1));
        let data = self.without_nan(data);
        let [load, store] =
            names.map(|name| format!("@llvm.masked.{name}.{}.{}", ty.suffix(), place.ty.suffix()));
        let place = format!("{} align {align} {}", place.ty, place.name);
        if pointer.extent.access == Access::Write && !self.choices.one_in(3) {
            return self.function.line(format!("call void {store}({data}, {place}, {mask})"));
        }
        let value = self.emit(ty, format!("call {ty} {load}({place}, {mask}, {data})"));
        self.observe(value);
    }
}

/// Gives the host the buffer intrinsics that a module calls, once it has named them `@host.*`.
pub fn with_host_buffers(text: &str) -> String {
    const PAIR: &str = "{ ptr addrspace(1), i64 }";
    let arguments = "(ptr addrspace(1) %base, i16 %stride, i64 %size, i32 %flags)";
    let place = format!("{PAIR} %resource, i32 %offset, i32 %scalar, i32 %cache");
    let mut text = text.replace(RESOURCE, PAIR);
    let mut define = |result: &str, name: &str, rest: String| {
        if text.contains(&format!("@host.{name}(")) {
            text += &format!("define {result} @host.{name}{rest} }}\n");
        }
    };
    define(
        "ptr addrspace(7)",
        "make.buffer.rsrc.p7.p1",
        format!(
            "{arguments} {{ %fat = addrspacecast ptr addrspace(1) %base to ptr addrspace(7)
             ret ptr addrspace(7) %fat"
        ),
    );
    define(
        PAIR,
        "make.buffer.rsrc.p8.p1",
        format!(
            "{arguments} {{ %half = insertvalue {PAIR} poison, ptr addrspace(1) %base, 0
             %pair = insertvalue {PAIR} %half, i64 %size, 1
             ret {PAIR} %pair"
        ),
    );
    define(
        "i32",
        "raw.ptr.buffer.atomic.add.i32",
        format!(
            "(i32 %term, {place}) {{ %old = call i32 @host.raw.ptr.buffer.load.i32({place})
             %new = add i32 %old, %term
             call void @host.raw.ptr.buffer.store.i32(i32 %new, {place})
             ret i32 %old"
        ),
    );
    for ty in TYPES {
        // Each dword is checked by itself.
        let (width, lanes) = (ty.bytes().min(4), ty.bytes().div_ceil(4));
        let [words, wide, mask] = [8 * width, 64, 1].map(|bits| format!("<{lanes} x i{bits}>"));
        let ends = list((1..=lanes).map(|lane| format!("i64 {}", lane * width)));
        let check = format!(
            "%base = extractvalue {PAIR} %resource, 0
             %size = extractvalue {PAIR} %resource, 1
             %first = zext i32 %offset to i64
             %second = zext i32 %scalar to i64
             %sum = add i64 %first, %second
             %at = getelementptr i8, ptr addrspace(1) %base, i64 %sum
             %room = sub i64 %size, %sum
             %one = insertelement {wide} poison, i64 %room, i32 0
             %all = shufflevector {wide} %one, {wide} poison, <{lanes} x i32> zeroinitializer
             %mask = icmp sge {wide} %all, <{ends}>"
        );
        let (masked, at) = (format!("v{lanes}i{}.p1", 8 * width), "ptr addrspace(1) align 1 %at");
        let name = |operation| format!("raw.ptr.buffer.{operation}.{}", ty.suffix());
        define(
            &ty.to_string(),
            &name("load"),
            format!(
                "({place}) {{ {check}
                 %words = call {words} @llvm.masked.load.{masked}({at}, {mask} %mask, {words} zeroinitializer)
                 %value = bitcast {words} %words to {ty}
                 ret {ty} %value"
            ),
        );
        define(
            "void",
            &name("store"),
            format!(
                "({ty} %value, {place}) {{ {check}
                 %words = bitcast {ty} %value to {words}
                 call void @llvm.masked.store.{masked}({words} %words, {at}, {mask} %mask)
                 ret void"
            ),
        );
    }
    text
}
