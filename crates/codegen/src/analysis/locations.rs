//! Which bytes each plain load and store touches, and whether another operation may touch them.

use cranelift_codegen::entity::{PrimaryMap, SecondaryMap, entity_impl};
use cranelift_codegen::ir::types::{I32, I64, I128};
use cranelift_codegen::ir::{Inst, InstructionData, Type, Value};
use rustc_hash::FxHashMap;

use super::Subject;
use super::pointers::{Operation, Pointers, Space};
use super::sums::{Sum, Term, Terms};
use crate::ir::edit::definition;
use crate::ir::memory::{PlainAccess, PlainBufferAccess};

/// How many operations are compared with one location before it is taken to be touched.
const MAX_COMPARED: usize = 256;
/// Offsets stay small, so that their differences never wrap.
const MAX_OFFSET: u32 = 1 << 30;

/// The variable part of an address. Addresses with one base are a known distance apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Base(u32);
entity_impl!(Base, "base");

pub(crate) struct BaseData {
    /// The width that matters: of a scratch address, only the low half does. In a buffer it is
    /// `i128`, and the last two terms are the resource and the scalar offset.
    pub ty: Type,
    pub terms: Terms,
    /// The stack slot or variable that it lies in.
    object: Option<InstructionData>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub base: Base,
    pub offset: i64,
    pub bytes: u32,
    reach: u64,
}

/// Works out locations as they are asked for. Removing accesses and rewriting addresses keep it valid.
#[derive(Default)]
pub(crate) struct Locations {
    pub pointers: Pointers,
    is_fresh: bool,
    pub bases: PrimaryMap<Base, BaseData>,
    by_terms: FxHashMap<(Type, Terms), Base>,
    addresses: SecondaryMap<Value, Option<(Base, i32)>>,
}

impl Locations {
    /// For a pass that has added or moved accesses, or changed the graph.
    pub fn invalidate(&mut self) {
        self.is_fresh = false;
    }

    pub fn refresh(&mut self, subject: Subject) {
        if std::mem::replace(&mut self.is_fresh, true) {
            return;
        }
        self.pointers.compute(subject);
        self.bases.clear();
        self.by_terms.clear();
        self.addresses.clear();
    }

    pub fn of(&mut self, subject: Subject, access: &PlainAccess) -> Location {
        let facts = self.pointers.access(access.inst);
        let (base, offset) = self.addresses[access.address].unwrap_or_else(|| {
            let is_narrow = matches!(facts.space, Space::Lds | Space::Scratch);
            self.split(subject, if is_narrow { I32 } else { I64 }, access.address, facts.is_exact)
        });
        self.addresses[access.address] = Some((base, offset));
        let offset = i64::from(offset) + i64::from(access.offset);
        Location { base, offset, bytes: access.ty.bytes(), reach: facts.reach.0 }
    }

    /// The bytes that it touches if it is in range.
    pub fn in_buffer(&mut self, subject: Subject, access: &PlainBufferAccess) -> Location {
        let Sum { mut terms, mut offset } = Sum::of(subject, I32, Term::whole(access.offset));
        if offset.unsigned_abs() >= MAX_OFFSET.into() {
            (terms, offset) = (Terms::from_elem(Term::whole(access.offset), 1), 0);
        }
        terms.extend([access.resource, access.scalar_offset].map(Term::whole));
        let new_base = |(ty, terms): &(Type, Terms)| {
            self.bases.push(BaseData { ty: *ty, terms: terms.clone(), object: None })
        };
        let base = *self.by_terms.entry((I128, terms)).or_insert_with_key(new_base);
        let reach = self.pointers.access(access.inst).reach.0;
        Location { base, offset, bytes: access.bytes, reach }
    }

    /// None unless it is a plain access, of either kind.
    pub fn of_inst(&mut self, subject: Subject, inst: Inst) -> Option<Location> {
        Some(match PlainAccess::of(subject.func, inst) {
            Some(access) => self.of(subject, &access),
            None => self
                .in_buffer(subject, &PlainBufferAccess::of(subject.func, subject.symbols, inst)?),
        })
    }

    fn split(&mut self, subject: Subject, ty: Type, address: Value, is_exact: bool) -> (Base, i32) {
        let Subject { func, symbols, .. } = subject;
        let Sum { terms, offset } = Sum::of(subject, ty, Term::whole(address));
        let (terms, offset) = match i32::try_from(offset) {
            Ok(offset) if offset.unsigned_abs() < MAX_OFFSET => (terms, offset),
            _ => (Terms::from_elem(Term::whole(address), 1), 0),
        };
        let object = |term: &Term| match func.dfg.insts[definition(func, term.value)?.0] {
            InstructionData::StackAddr { opcode, stack_slot, .. } => {
                Some(InstructionData::StackAddr { opcode, stack_slot, offset: 0.into() })
            }
            data @ InstructionData::UnaryGlobalValue { global_value, .. } => {
                let index = symbols.symbol(global_value).variable()?;
                (!subject.module.variables[index].kind.is_lds()).then_some(data)
            }
            _ => None,
        };
        let new_base = |(_, terms): &(Type, Terms)| {
            let object = terms.iter().filter(|term| is_exact && term.factor == 1).find_map(object);
            self.bases.push(BaseData { ty, terms: terms.clone(), object })
        };
        (*self.by_terms.entry((ty, terms)).or_insert_with_key(new_base), offset)
    }

    /// Whether one of these operations may write the location.
    pub fn may_change(
        &mut self,
        subject: Subject,
        location: Location,
        operations: std::ops::Range<usize>,
    ) -> bool {
        self.may_touch(subject, location, operations, |operation| operation.changes)
    }

    /// Whether one of these operations, as far as `touches` says, may overlap the location.
    /// Those that have been removed don't count.
    pub fn may_touch(
        &mut self,
        subject: Subject,
        location: Location,
        mut operations: std::ops::Range<usize>,
        touches: impl Fn(&Operation) -> u64,
    ) -> bool {
        operations.len() > MAX_COMPARED
            || operations.any(|position| {
                let operation = self.pointers.operations[position];
                touches(&operation) & location.reach != 0
                    && subject.func.layout.inst_block(operation.inst).is_some()
                    && self
                        .of_inst(subject, operation.inst)
                        .is_none_or(|other| self.may_overlap(location, other))
            })
    }

    fn may_overlap(&self, first: Location, second: Location) -> bool {
        if first.base == second.base {
            let distance = second.offset - first.offset;
            return -i64::from(second.bytes) < distance && distance < first.bytes.into();
        }
        let objects = self.bases[first.base].object.zip(self.bases[second.base].object);
        objects.is_none_or(|(first, second)| first == second)
    }
}
