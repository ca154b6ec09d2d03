//! Reads the line tables of any compiler. What is malformed in them counts as absent.

use std::collections::BTreeMap;

use gimli::{EndianSlice, LittleEndian};

use super::{Frame, Place};
use crate::CodeObject;

type Context<'a> = addr2line::Context<EndianSlice<'a, LittleEndian>>;

/// The source lines of a code object's instructions.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    /// The end and the place of each run of code, by its start.
    runs: BTreeMap<u64, (u64, Place)>,
}

impl Lines {
    /// The place of the instruction at this distance from the start of the loaded image.
    pub fn at(&self, address: u64) -> Option<&Place> {
        let (_, (end, place)) = self.runs.range(..=address).next_back()?;
        (address < *end).then_some(place)
    }
}

impl CodeObject {
    /// Reads its line tables, which takes about as long as reading all else.
    pub fn lines(&self) -> Lines {
        self.read_lines().unwrap_or_default()
    }

    fn read_lines(&self) -> gimli::Result<Lines> {
        let section = |id: gimli::SectionId| -> gimli::Result<_> {
            Ok(EndianSlice::new(self.section(id.name()).unwrap_or_default(), LittleEndian))
        };
        let context = Context::from_dwarf(gimli::Dwarf::load(section)?)?;
        let mut runs = BTreeMap::new();
        for (start, size, _) in context.find_location_range(0, self.image_bytes())? {
            let frames = frames(&context, start)?;
            if !frames.is_empty() {
                runs.insert(start, (start.saturating_add(size), Place(frames.into())));
            }
        }
        Ok(Lines { runs })
    }
}

fn frames(context: &Context, address: u64) -> gimli::Result<Vec<Frame>> {
    let (mut found, mut frames) = (context.find_frames(address).skip_all_loads()?, Vec::new());
    while let Some(addr2line::Frame { function, location, .. }) = found.next()? {
        if let Some(addr2line::Location { file: Some(file), line: Some(line), column }) = location {
            let function = function.and_then(|it| Some(it.raw_name().ok()?.into()));
            frames.push(Frame { file: file.into(), line, column: column.unwrap_or(0), function });
        }
    }
    Ok(frames)
}
