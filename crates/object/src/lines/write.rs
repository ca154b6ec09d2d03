//! Writes one DWARF unit: a line table, and an entry for each kernel and each inlined call.

use std::collections::{BTreeMap, HashMap};

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, FileId, LineProgram, LineString, Range,
    RangeList, Result, Sections, UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};

use super::{Frame, Place};
use crate::KernelSpec;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// The name and the contents of each section, for kernels at these addresses.
pub(crate) fn sections(kernels: &[(u64, &KernelSpec)]) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let rows = kernels.iter().flat_map(|(_, kernel)| kernel.lines);
    let Some(first) = rows.filter_map(|row| row.place.0.last()).next() else {
        return Ok(Vec::new());
    };
    let mut writer = Writer::new(&first.file);
    kernels.iter().for_each(|&(address, kernel)| writer.kernel(address, kernel));
    writer.finish()
}

/// DWARF's strings end at a NUL, and an empty one ends a list.
fn text(name: &str) -> Vec<u8> {
    if name.is_empty() { b"?".into() } else { name.replace('\0', "?").into() }
}

struct Writer<'a> {
    dwarf: DwarfUnit,
    /// The entry of each inlined call, by the entry that holds it, its place and its callee.
    calls: HashMap<(UnitEntryId, &'a Frame, Option<&'a str>), usize>,
    /// The entries that have code, in the order in which they were made.
    extents: Vec<(UnitEntryId, Vec<std::ops::Range<u64>>)>,
    callees: BTreeMap<&'a str, UnitEntryId>,
}

impl<'a> Writer<'a> {
    fn new(file: &str) -> Self {
        let mut dwarf = DwarfUnit::new(ENCODING);
        let [folder, name] = [".", file].map(|name| LineString::String(text(name)));
        dwarf.unit.line_program =
            LineProgram::new(ENCODING, LineEncoding::default(), folder, None, name, None);
        let root = dwarf.unit.root();
        let entry = dwarf.unit.get_mut(root);
        entry.set(gimli::DW_AT_producer, AttributeValue::String(text("cranelift-amdgpu")));
        entry.set(gimli::DW_AT_name, AttributeValue::String(text(file)));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        let extents = vec![(root, Vec::new())];
        Self { dwarf, calls: HashMap::new(), extents, callees: BTreeMap::new() }
    }

    fn kernel(&mut self, address: u64, kernel: &'a KernelSpec) {
        let size = kernel.code.len() as u64;
        let function = self.function(kernel.name);
        let entry = self.dwarf.unit.get_mut(function);
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(address)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(size));
        self.extents[0].1.push(address..address + size);

        self.dwarf.unit.line_program.begin_sequence(Some(Address::Constant(address)));
        let ends = kernel.lines.iter().skip(1).map(|row| row.offset.into()).chain([size]);
        for (row, end) in kernel.lines.iter().zip(ends) {
            self.row(row.offset.into(), row.place.0.first());
            self.inlined(function, &row.place, address + u64::from(row.offset)..address + end);
        }
        self.dwarf.unit.line_program.end_sequence(size);
    }

    fn function(&mut self, name: &str) -> UnitEntryId {
        let unit = &mut self.dwarf.unit;
        let function = unit.add(unit.root(), gimli::DW_TAG_subprogram);
        unit.get_mut(function).set(gimli::DW_AT_name, AttributeValue::String(text(name)));
        function
    }

    fn file(&mut self, frame: &Frame) -> FileId {
        let program = &mut self.dwarf.unit.line_program;
        program.add_file(LineString::String(text(&frame.file)), program.default_directory(), None)
    }

    fn row(&mut self, offset: u64, frame: Option<&Frame>) {
        let file = frame.map(|frame| self.file(frame));
        let row = self.dwarf.unit.line_program.row();
        (row.address_offset, row.file) = (offset, file.unwrap_or(row.file));
        (row.line, row.column) = frame.map_or((0, 0), |it| (it.line.into(), it.column.into()));
        self.dwarf.unit.line_program.generate_row();
    }

    /// Gives the code to each call through which it was inlined.
    fn inlined(&mut self, mut parent: UnitEntryId, place: &'a Place, code: std::ops::Range<u64>) {
        for [inner, call] in place.0.array_windows().rev() {
            let key = (parent, call, inner.function.as_deref());
            let index = self.calls.get(&key).copied().unwrap_or_else(|| {
                let entry = self.call(parent, call, key.2.unwrap_or_default());
                self.extents.push((entry, Vec::new()));
                self.extents.len() - 1
            });
            self.calls.insert(key, index);
            let (entry, ranges) = &mut self.extents[index];
            match ranges.last_mut() {
                Some(last) if last.end == code.start => last.end = code.end,
                _ => ranges.push(code.clone()),
            }
            parent = *entry;
        }
    }

    fn call(&mut self, parent: UnitEntryId, call: &Frame, name: &'a str) -> UnitEntryId {
        let callee = self.callees.get(name).copied().unwrap_or_else(|| self.function(name));
        self.callees.insert(name, callee);
        let (file, unit) = (self.file(call), &mut self.dwarf.unit);
        unit.get_mut(callee)
            .set(gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
        let id = unit.add(parent, gimli::DW_TAG_inlined_subroutine);
        let entry = unit.get_mut(id);
        entry.set(gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(callee));
        entry.set(gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
        entry.set(gimli::DW_AT_call_line, AttributeValue::Udata(call.line.into()));
        entry.set(gimli::DW_AT_call_column, AttributeValue::Udata(call.column.into()));
        id
    }

    fn finish(mut self) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let unit = &mut self.dwarf.unit;
        for (entry, ranges) in self.extents {
            let ranges = ranges.iter().map(|it| Range::OffsetPair { begin: it.start, end: it.end });
            let base = Range::BaseAddress { address: Address::Constant(0) };
            let list = unit.ranges.add(RangeList([base].into_iter().chain(ranges).collect()));
            unit.get_mut(entry).set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
        }
        let (mut sections, mut written) = (Sections::new(EndianVec::new(LittleEndian)), Vec::new());
        self.dwarf.write(&mut sections)?;
        sections.for_each_mut(|id, bytes| -> Result<()> {
            written.push((id.name(), bytes.take()));
            Ok(())
        })?;
        written.retain(|(_, bytes)| !bytes.is_empty());
        Ok(written)
    }
}
