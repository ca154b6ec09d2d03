//! One run line: the bytes of its arguments, and the judgement of what came back.

use cranelift_amdgpu::cranelift_codegen::data_value::{DataValue, DisplayDataValues};
use cranelift_amdgpu::cranelift_codegen::ir::Type;
use cranelift_reader::{Comparison, RunCommand};

use super::file::Line;
use super::nan;
use super::wrapper::SLOT_BYTES;

pub struct Case<'a> {
    pub line: &'a Line<'a>,
    pub arguments: Vec<Vec<u8>>,
    /// `None` for a `print` line.
    expected: Option<(Comparison, Vec<Vec<u8>>)>,
    /// The first thing that went wrong.
    pub failure: Option<String>,
    /// Whether that was only that the launch's stack is too small.
    pub is_over_limit: bool,
}

/// A function's results.
pub struct Results {
    pub types: Vec<Type>,
    /// For each, the type of the NaNs in it whose bits are open.
    pub open_nans: Vec<Option<Type>>,
}

impl Results {
    pub fn row_bytes(&self) -> usize {
        self.types.len() * SLOT_BYTES
    }

    pub fn format(&self, row: &[u8]) -> String {
        let slots = row.chunks(SLOT_BYTES).zip(&self.types);
        let values: Vec<_> = slots
            .map(|(slot, &value_type)| DataValue::read_from_slice_le(slot, value_type))
            .collect();
        DisplayDataValues(&values).to_string()
    }
}

fn bytes_of(values: &[DataValue]) -> Vec<Vec<u8>> {
    let bytes_of_one = |value: &DataValue| {
        let mut slot = [0; SLOT_BYTES];
        value.write_to_slice_le(&mut slot);
        slot[..value.ty().bytes() as usize].to_vec()
    };
    values.iter().map(bytes_of_one).collect()
}

impl<'a> Case<'a> {
    pub fn new(line: &'a Line, command: RunCommand) -> Self {
        let (invocation, expected) = match command {
            RunCommand::Print(invocation) => (invocation, None),
            RunCommand::Run(invocation, comparison, values) => {
                (invocation, Some((comparison, bytes_of(&values))))
            }
        };
        Self {
            line,
            arguments: bytes_of(&invocation.args),
            expected,
            failure: None,
            is_over_limit: false,
        }
    }

    /// Its arguments, one to a slot.
    pub fn row(&self) -> impl Iterator<Item = u8> {
        let padded =
            |bytes: &Vec<u8>| bytes.clone().into_iter().chain([0; SLOT_BYTES]).take(SLOT_BYTES);
        self.arguments.iter().flat_map(padded)
    }

    /// Records a failure unless a work-item's `row` of results is right.
    pub fn judge(&mut self, results: &Results, row: &[u8], mode: &str, item: usize) {
        let Some((comparison, expected)) = &self.expected else { return };
        let mut values = expected.iter().zip(row.chunks(SLOT_BYTES)).enumerate();
        let equal = values.all(|(index, (expected, slot))| {
            // A bare `; run` expects an `i8` zero, whatever the result's width.
            let mut expected = expected.clone();
            expected.resize(results.types[index].bytes() as usize, 0);
            let open = results.open_nans[index].filter(|_| *comparison == Comparison::Equals);
            nan::agree(&expected, &slot[..expected.len()], open)
        });
        if equal != (*comparison == Comparison::Equals) {
            self.fail(format!("got {} with {mode} arguments, in lane {item}", results.format(row)));
        }
    }

    pub fn fail(&mut self, reason: String) {
        self.failure.get_or_insert(reason);
    }
}
