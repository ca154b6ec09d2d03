//! What a variable of a rule or of a contract stands for.
//!
//! Shapes are concrete and bits are symbolic. A value stays unknown until something asks for it.
//! Then a contract that says what it is defines it, or else each of its shapes gets a path.

use std::fmt;
use std::rc::Rc;

use cranelift_isle::ast::ModelType;
use cranelift_isle::sema;

use super::path::{Path, Step, malformed};
use crate::term::Term;

/// The sizes of operands that CLIF's types give.
const DWORD_COUNTS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];

/// Every scalar type, and vectors of each size of lane: below, at and above a dword.
const TYPES: &[&str] = &[
    "i8", "i16", "i32", "i64", "i128", "f16", "f32", "f64", "i8x2", "i8x8", "i16x2", "i16x4",
    "i32x2", "i32x4", "i32x16", "i64x2", "f16x2", "f32x2",
];

/// One of CLIF's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub lane_bits: u32,
    pub lanes: u32,
    pub is_float: bool,
}

impl Type {
    /// From a name such as `i16x2`, in either case.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let (bits, lanes) = name.split_once('x').unwrap_or((&name, "1"));
        let lane_bits = bits.strip_prefix(['i', 'f'])?.parse().ok()?;
        Some(Self { lane_bits, lanes: lanes.parse().ok()?, is_float: name.starts_with('f') })
    }

    pub fn bits(self) -> u32 {
        self.lane_bits * self.lanes
    }

    pub fn lane(self) -> Self {
        Self { lanes: 1, ..self }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", if self.is_float { 'f' } else { 'i' }, self.lane_bits)?;
        if self.lanes > 1 { write!(out, "x{}", self.lanes) } else { Ok(()) }
    }
}

#[derive(Clone, Debug)]
pub enum Val {
    /// A literal or a width, which takes the width of what it meets.
    Number(i128),
    Bits(Term),
    Type(Type),
    Variant(Rc<str>, Rc<[Val]>),
    /// Its index in the path. Where bits are wanted, it stands for its field `value`.
    Record(usize),
    /// Its index in the path.
    Unknown(usize),
}

impl Val {
    pub fn truth(holds: bool) -> Self {
        Self::Bits(Term::truth(holds))
    }

    pub fn variant(name: &str) -> Self {
        Self::Variant(name.into(), [].into())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Bits(u32),
    Dwords,
    /// A bit for each lane of the wave.
    Mask,
    /// As many bits as this record's `type` has.
    OfType(usize),
    /// One of ISLE's types.
    Named(&'a str),
}

pub(super) struct Unknown<'a> {
    kind: Kind<'a>,
    value: Option<Val>,
    /// Whether it was made while another rule was being ruled out.
    is_aside: bool,
}

pub(super) struct Record<'a> {
    model: &'a str,
    fields: Vec<(&'a str, Val)>,
    is_aside: bool,
    /// What each extractor that has matched it gave.
    pub extracted: Vec<(&'a str, Vec<Val>)>,
}

impl<'a> Path<'a> {
    pub(super) fn unknown(&mut self, kind: Kind<'a>) -> Val {
        self.unknown_of(kind, self.aside.is_some())
    }

    fn unknown_of(&mut self, kind: Kind<'a>, is_aside: bool) -> Val {
        self.unknowns.push(Unknown { kind, value: None, is_aside });
        Val::Unknown(self.unknowns.len() - 1)
    }

    pub(super) fn record(&mut self, model: &'a str, fields: Vec<(&'a str, Val)>) -> Val {
        self.records.push(Record {
            model,
            fields,
            is_aside: self.aside.is_some(),
            extracted: Vec::new(),
        });
        Val::Record(self.records.len() - 1)
    }

    /// A CLIF value.
    pub(super) fn clif_value(&mut self, ty: Type, bits: Term) -> Val {
        self.record("Value", vec![("type", Val::Type(ty)), ("value", Val::Bits(bits))])
    }

    /// Something about the GPU, the kernel or the instruction being lowered.
    pub(super) fn state(&mut self, name: &str) -> Step<Option<Val>> {
        let Some((name, state)) = self.set.states.get_key_value(name) else { return Ok(None) };
        if let Some(value) = self.states.get(name.as_str()) {
            return Ok(Some(value.clone()));
        }
        let value = self.unknown_of(kind_of(&state.ty, Kind::Dwords), false);
        self.states.insert(name, value.clone());
        let fact = self.truth_of(&state.default, &[], false)?;
        self.facts.push(fact);
        Ok(Some(value))
    }

    /// As far as it is known.
    pub(super) fn resolve(&self, value: &Val) -> Val {
        match value {
            Val::Unknown(id) if let Some(known) = &self.unknowns[*id].value => self.resolve(known),
            _ => value.clone(),
        }
    }

    /// The unknown that this is, if a contract may say what it stands for.
    pub(super) fn open(&self, value: &Val) -> Option<usize> {
        let Val::Unknown(id) = self.resolve(value) else { return None };
        (self.aside.is_none() || self.unknowns[id].is_aside).then_some(id)
    }

    pub(super) fn define(&mut self, id: usize, value: Val) {
        self.unknowns[id].value = Some(value);
    }

    /// The same as [`Self::open`], but for a record its bits, and with the width that it must have.
    pub(super) fn open_bits(&mut self, value: &Val) -> Step<Option<(usize, Kind<'a>)>> {
        let value = match self.resolve(value) {
            Val::Unknown(id) if self.struct_model(self.unknowns[id].kind).is_none() => {
                Val::Unknown(id)
            }
            Val::Unknown(_) | Val::Record(_) => self.field(value, "value")?,
            _ => return Ok(None),
        };
        let found = self.open(&value).map(|id| (id, self.plain_kind(self.unknowns[id].kind)));
        Ok(found.filter(|(_, kind)| !matches!(kind, Kind::Mask | Kind::OfType(_))))
    }

    /// Looks through the models that only name another type.
    fn plain_kind(&self, kind: Kind<'a>) -> Kind<'a> {
        match kind {
            Kind::Named("bool") => Kind::Bits(1),
            Kind::Named("i64") => Kind::Bits(64),
            Kind::Named(name) => match self.set.models.get(name) {
                None | Some(ModelType::Struct(_)) => kind,
                Some(model) => self.plain_kind(kind_of(model, Kind::Dwords)),
            },
            _ => kind,
        }
    }

    fn struct_model(&self, kind: Kind<'a>) -> Option<&'a str> {
        let Kind::Named(name) = self.plain_kind(kind) else { return None };
        self.set.models.contains_key(name).then_some(name)
    }

    /// Gives an unknown each shape that it can have, one on each path.
    pub(super) fn force(&mut self, value: &Val) -> Step<Val> {
        let Val::Unknown(id) = self.resolve(value) else { return Ok(self.resolve(value)) };
        let Unknown { kind, is_aside, .. } = self.unknowns[id];
        let width = match self.plain_kind(kind) {
            Kind::Bits(width) => width,
            Kind::Dwords => 32 * DWORD_COUNTS[self.choose(DWORD_COUNTS.len())],
            Kind::Mask => self.wave_size()?,
            Kind::OfType(record) => self.type_of(&Val::Record(record))?.bits(),
            Kind::Named(name) => {
                let made = self.any_of_type(name, is_aside);
                self.define(id, made.clone());
                return Ok(made);
            }
        };
        let bits = Val::Bits(self.variable(width));
        self.define(id, bits.clone());
        Ok(bits)
    }

    fn any_of_type(&mut self, name: &'a str, is_aside: bool) -> Val {
        let types = &self.set.types;
        match types.types.iter().find(|ty| ty.name(types) == name) {
            _ if name == "Type" => {
                Val::Type(Type::parse(TYPES[self.choose(TYPES.len())]).expect("each is a type"))
            }
            Some(sema::Type::Enum { variants, .. }) if !self.set.models.contains_key(name) => {
                let variant = &variants[self.choose(variants.len())];
                self.any_variant(
                    &types.syms[variant.name.index()],
                    &variant.fields.types(),
                    is_aside,
                )
            }
            _ => {
                self.records.push(Record {
                    model: name,
                    fields: Vec::new(),
                    is_aside,
                    extracted: Vec::new(),
                });
                Val::Record(self.records.len() - 1)
            }
        }
    }

    pub(super) fn any_variant(
        &mut self,
        name: &str,
        fields: &[sema::TypeId],
        is_aside: bool,
    ) -> Val {
        let set = self.set;
        Val::Variant(
            name.into(),
            fields
                .iter()
                .map(|&ty| self.unknown_of(Kind::Named(set.type_name(ty)), is_aside))
                .collect(),
        )
    }

    pub(super) fn field(&mut self, owner: &Val, name: &str) -> Step<Val> {
        let id = match self.force(owner)? {
            Val::Record(id) => id,
            Val::Type(ty) => return field_of_type(ty, name),
            _ => return malformed(format!("`:{name}` of something that has no fields")),
        };
        let Record { model, ref fields, is_aside, .. } = self.records[id];
        if let Some((_, value)) = fields.iter().find(|(field, _)| *field == name) {
            return Ok(value.clone());
        }
        let declared = match self.set.models.get(model) {
            Some(ModelType::Struct(fields)) => fields.iter().find(|field| field.name.0 == name),
            _ => None,
        };
        let Some(declared) = declared else {
            return malformed(format!("a `{model}` has no `:{name}`"));
        };
        let unsized_kind = match model {
            "Value" => Kind::OfType(id),
            "Mask" => Kind::Mask,
            _ => Kind::Dwords,
        };
        let value = self.unknown_of(kind_of(&declared.ty, unsized_kind), is_aside);
        self.records[id].fields.push((&declared.name.0, value.clone()));
        Ok(value)
    }

    /// Neither unknown nor a record.
    pub(super) fn plain(&mut self, value: &Val) -> Step<Val> {
        match self.force(value)? {
            record @ Val::Record(_) => {
                self.field(&record, "value").and_then(|bits| self.plain(&bits))
            }
            plain => Ok(plain),
        }
    }

    /// A bare number has 64 bits, as those of the rules do.
    pub(super) fn bits(&mut self, value: &Val) -> Step<Term> {
        match self.plain(value)? {
            Val::Bits(term) => Ok(term),
            Val::Number(number) => Ok(Term::number(64, number)),
            other => malformed(format!("{other:?} has no bits")),
        }
    }

    pub(super) fn truth(&mut self, value: &Val) -> Step<Term> {
        let term = self.bits(value)?;
        if term.width() == 1 {
            Ok(term)
        } else {
            malformed(format!("{} bits are used as a truth", term.width()))
        }
    }

    /// A width or a position.
    pub(super) fn count(&mut self, value: &Val) -> Step<u32> {
        match self.bits(value)?.signed_value().map(u32::try_from) {
            Some(Ok(count)) => Ok(count),
            _ => malformed("a width or a position is negative, or is not a constant"),
        }
    }

    pub(super) fn variant(&mut self, value: &Val) -> Step<(Rc<str>, Rc<[Val]>)> {
        match self.force(value)? {
            Val::Variant(name, fields) => Ok((name, fields)),
            other => malformed(format!("{other:?} is no enum")),
        }
    }

    pub(super) fn type_of(&mut self, value: &Val) -> Step<Type> {
        match self.force(value)? {
            Val::Type(ty) => Ok(ty),
            record => self.field(&record, "type").and_then(|ty| self.type_of(&ty)),
        }
    }

    fn wave_size(&mut self) -> Step<u32> {
        self.expand("wave_size", Vec::new(), false).and_then(|size| self.count(&size))
    }

    /// For a counterexample. What was never asked for is left out.
    pub(super) fn describe(&self, value: &Val, spell: &impl Fn(&Term) -> String) -> Option<String> {
        Some(match self.resolve(value) {
            Val::Number(number) => number.to_string(),
            Val::Bits(term) => spell(&term),
            Val::Type(ty) => ty.to_string(),
            Val::Variant(name, fields) if fields.is_empty() => name.to_string(),
            Val::Variant(name, fields) => {
                let fields: Vec<_> = fields
                    .iter()
                    .map(|field| self.describe(field, spell).unwrap_or("_".into()))
                    .collect();
                format!("{name}({})", fields.join(", "))
            }
            Val::Record(id) => {
                let field = |(name, value): &(&str, Val)| {
                    Some(format!("{name} {}", self.describe(value, spell)?))
                };
                format!(
                    "{{{}}}",
                    self.records[id].fields.iter().filter_map(field).collect::<Vec<_>>().join(", ")
                )
            }
            Val::Unknown(_) => return None,
        })
    }
}

fn kind_of<'a>(model: &'a ModelType, unsized_kind: Kind<'a>) -> Kind<'a> {
    match model {
        ModelType::Bool => Kind::Bits(1),
        ModelType::Int => Kind::Bits(64),
        ModelType::BitVec(Some(width)) => Kind::Bits(*width as u32),
        ModelType::Named(name) => Kind::Named(&name.0),
        _ => unsized_kind,
    }
}

fn field_of_type(ty: Type, name: &str) -> Step<Val> {
    Ok(match name {
        "bits" => Val::Number(ty.bits().into()),
        "bytes" => Val::Number((ty.bits() / 8).into()),
        "lanes" => Val::Number(ty.lanes.into()),
        "lane" => Val::Type(ty.lane()),
        "float" => Val::truth(ty.is_float),
        _ => return malformed(format!("a type has no `:{name}`")),
    })
}
