//! `--arg`: its forms, the memory that each one needs, and where its result goes.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use cranelift_amdgpu_runtime::{Arg, Buffer, Device};

use super::element::Element;
use super::npy;
use crate::{input, output};

pub const FORMS: &str = "\
One argument of the kernel:
  TYPE:VALUE          a number, such as u32:7, i64:-1 or f32:0.5; several, with commas, are a vector
  buf:TYPE:A,B,...    a buffer of these numbers, printed after the run
  zeros:TYPE:COUNT    a buffer of zeros, printed after the run
  uninit:TYPE:COUNT   the same, but to the sanitizer its contents are uninitialised
  range:TYPE:COUNT    a buffer of 0, 1, 2 ..., printed after the run
  in:PATH             a buffer read from a file: raw bytes, or .npy
  inout:PATH          the same, written back after the run
  out:PATH:BYTES      a zeroed buffer, written after the run; BYTES may be a shape such as 4x8xf32
  alias:INDEX         the buffer of an earlier argument, counted from 0
  lds:BYTES           LDS, for an argument that points to it";

/// An argument as it was typed.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Value(Vec<u8>),
    Lds(u32),
    Alias(usize),
    Listed(Element, Vec<u8>),
    Zeros(Element, u64),
    Uninitialised(Element, u64),
    Range(Element, u64),
    Input { path: PathBuf, write_back: bool },
    Output { path: PathBuf, element: Element, shape: Vec<u64> },
}

impl FromStr for Argument {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (form, rest) = text.split_once(':').ok_or_else(|| format!("it has no `:`. {FORMS}"))?;
        let typed = || -> Result<(Element, &str), String> {
            let (name, rest) = rest.split_once(':').ok_or(format!("expected `{form}:TYPE:...`"))?;
            Ok((name.parse()?, rest))
        };
        match form {
            "lds" => Ok(Self::Lds(count(rest)?)),
            "alias" => Ok(Self::Alias(count(rest)?)),
            "buf" => typed()
                .and_then(|(element, list)| Ok(Self::Listed(element, element.parse_list(list)?))),
            "zeros" => typed().and_then(|(element, rest)| Ok(Self::Zeros(element, count(rest)?))),
            "uninit" => {
                typed().and_then(|(element, rest)| Ok(Self::Uninitialised(element, count(rest)?)))
            }
            "range" => typed().and_then(|(element, rest)| Ok(Self::Range(element, count(rest)?))),
            "in" | "inout" => Ok(Self::Input { path: rest.into(), write_back: form == "inout" }),
            "out" => {
                let (path, size) = rest.rsplit_once(':').ok_or("expected `out:PATH:BYTES`")?;
                let (element, shape) = match size.rsplit_once('x') {
                    Some((shape, name)) => (name.parse()?, shape),
                    None => (Element::BYTE, size),
                };
                let shape = shape.split('x').map(count).collect::<Result<_, _>>()?;
                Ok(Self::Output { path: path.into(), element, shape })
            }
            _ => {
                let element: Element = form.parse().map_err(|error| format!("{error}. {FORMS}"))?;
                Ok(Self::Value(element.parse_list(rest)?))
            }
        }
    }
}

fn count<Number: FromStr>(text: &str) -> Result<Number, String> {
    text.parse().map_err(|_| format!("`{text}` is not a count"))
}

/// An argument that is ready for the launch.
pub enum Prepared<'a> {
    Plain(Arg<'a>),
    Memory(Buffer, Destination<'a>),
    Address([u8; 8]),
}

/// Where a buffer's contents go after the run.
pub enum Destination<'a> {
    Nowhere,
    Screen(Element),
    File { path: &'a Path, header: Vec<u8> },
}

impl Argument {
    pub fn prepare(&self, device: &Device, earlier: &[Prepared]) -> Result<Prepared<'_>> {
        let zeros = |element: &Element, shape: &[u64]| {
            device.allocate(
                shape
                    .iter()
                    .fold(element.bytes as u64, |bytes, &length| bytes.saturating_mul(length)),
            )
        };
        let (buffer, destination) = match self {
            Self::Value(bytes) => return Ok(Prepared::Plain(Arg::bytes(bytes))),
            Self::Lds(bytes) => return Ok(Prepared::Plain(Arg::lds(*bytes))),
            Self::Alias(index) => {
                let Some(Prepared::Memory(buffer, _)) = earlier.get(*index) else {
                    bail!("`alias:{index}` must name an earlier argument that is a buffer");
                };
                return Ok(Prepared::Address(buffer.address().to_le_bytes()));
            }
            Self::Listed(element, bytes) => (device.upload(bytes)?, Destination::Screen(*element)),
            Self::Zeros(element, count) => {
                (zeros(element, &[*count])?, Destination::Screen(*element))
            }
            Self::Uninitialised(element, count) => {
                let bytes = count.saturating_mul(element.bytes as u64);
                (device.allocate_uninitialised(bytes)?, Destination::Screen(*element))
            }
            Self::Range(element, count) => {
                let (buffer, mut bytes) = (zeros(element, &[*count])?, Vec::new());
                for number in 0..*count {
                    element
                        .append(&number.to_string(), &mut bytes)
                        .map_err(|error| anyhow!(error))?;
                }
                buffer.write(0, &bytes)?;
                (buffer, Destination::Screen(*element))
            }
            Self::Input { path, write_back } => {
                let file = input::read(path)?;
                let header_bytes = if_npy(path, || npy::header_bytes(&file))?;
                let (header, data) = file.split_at(header_bytes);
                let destination = Destination::File { path, header: header.to_vec() };
                (device.upload(data)?, if *write_back { destination } else { Destination::Nowhere })
            }
            Self::Output { path, element, shape } => {
                let header = if_npy(path, || npy::header(*element, shape))?;
                (zeros(element, shape)?, Destination::File { path, header })
            }
        };
        Ok(Prepared::Memory(buffer, destination))
    }
}

/// A raw file has no header, which is the default.
fn if_npy<Header: Default>(path: &Path, header: impl FnOnce() -> Result<Header>) -> Result<Header> {
    if !input::has_extension(path, "npy") {
        return Ok(Header::default());
    }
    header().with_context(|| path.display().to_string())
}

impl Prepared<'_> {
    pub fn as_arg(&self) -> Arg<'_> {
        match self {
            Self::Plain(arg) => *arg,
            Self::Memory(buffer, _) => buffer.into(),
            Self::Address(bytes) => Arg::bytes(bytes),
        }
    }

    /// Prints or writes what the kernel left in the buffer.
    pub fn deliver(&self, label: &str) -> Result<()> {
        match self {
            Self::Plain(_) | Self::Address(_) | Self::Memory(_, Destination::Nowhere) => Ok(()),
            Self::Memory(buffer, Destination::Screen(element)) => {
                output::print(format!("{label}: {}\n", element.format_list(&buffer.to_vec()?)))
            }
            Self::Memory(buffer, Destination::File { path, header }) => {
                output::write(path, [&header[..], &buffer.to_vec()?].concat())
            }
        }
    }
}
