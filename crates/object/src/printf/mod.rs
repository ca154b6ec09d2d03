//! ROCm's buffered `printf`: the metadata's entries, and what a kernel's records say.
//!
//! The buffer starts with two dwords, the bytes of records that it holds and the bytes that it has
//! room for. ROCm has one kind of record for HIP and one for OpenCL, and a module uses one of them.
//!
//! | For | An entry | A record |
//! |---|---|---|
//! | HIP | `0:0:HASH,FORMAT` | A control dword, the hash or else the format, and arguments padded to 8 bytes |
//! | OpenCL | `ID:COUNT:SIZE:...:FORMAT` | The ID, and arguments of those sizes |

mod format;

pub use format::{Conversion, Directive, Piece, pieces, without_vectors};

use fish_printf::Arg;

/// In a control dword, below the record's size.
pub const TO_STDERR: u32 = 1;
/// In a control dword: the record has the format's hash, and not the format.
pub const HASHED: u32 = 2;
/// The entry of a module whose records all hold their own formats.
pub const PLACEHOLDER: &str = "0:0:ffffffff,";
/// The size of the buffer, as in ROCm.
pub const BUFFER_BYTES: usize = 4 << 20;
const HEADER_BYTES: usize = 8;
/// A wider field would take too long to print.
const MAX_WIDTH: u64 = 1 << 16;

/// What one call of `printf` printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// With its arguments in place.
    pub text: String,
    /// Whether it is for the standard error stream.
    pub is_error: bool,
}

/// How an empty buffer starts.
pub fn header() -> [u8; HEADER_BYTES] {
    (((BUFFER_BYTES - HEADER_BYTES) as u64) << 32).to_le_bytes()
}

/// Whether an entry is HIP's.
pub fn is_hashed(entry: &str) -> bool {
    entry.starts_with("0:0:")
}

/// A hash for a format, by FNV-1a, and the entry that ties the two together.
pub fn hashed_entry(format: &str) -> (u64, String) {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = format.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    (hash, format!("0:0:{hash:x},{format}"))
}

/// The messages in a buffer, as far as they make sense.
pub fn messages(entries: &[String], buffer: &[u8]) -> Vec<Message> {
    let mut records = Bytes(buffer);
    let used = records.number(4).zip(records.take(4)).map_or(0, |(used, _)| used as usize);
    let mut records = Bytes(&records.0[..used.min(records.0.len())]);
    let read =
        if entries.iter().all(|entry| is_hashed(entry)) { hip_record } else { opencl_record };
    std::iter::from_fn(|| read(entries, &mut records)).collect()
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, count: usize) -> Option<Self> {
        self.0.split_off(..count).map(Self)
    }

    fn number(&mut self, bytes: usize) -> Option<u64> {
        let bytes = self.take(bytes)?.0;
        Some(bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low)))
    }

    /// A string, whose NUL is followed by padding to a multiple of 8 bytes.
    fn text(&mut self) -> String {
        let length = self.0.iter().position(|&byte| byte == 0).unwrap_or(self.0.len());
        let text = String::from_utf8_lossy(&self.0[..length]).into_owned();
        self.0 = self.0.get((length + 1).next_multiple_of(8)..).unwrap_or_default();
        text
    }
}

fn hip_record(entries: &[String], records: &mut Bytes) -> Option<Message> {
    let control = records.number(4)? as u32;
    let mut record = records.take((control as usize >> 2).checked_sub(4)?)?;
    let format = if control & HASHED == 0 {
        record.text()
    } else {
        let hash = record.number(8)?;
        let mut formats = entries.iter().filter_map(|entry| entry[4..].split_once(','));
        formats.find(|(digits, _)| u64::from_str_radix(digits, 16) == Ok(hash))?.1.to_owned()
    };
    Some(hip_message(control, &format, record))
}

/// What came by hostcalls: a control word of 8 bytes, the format, and arguments as in HIP's records.
pub fn hostcall_message(bytes: &[u8]) -> Message {
    let mut record = Bytes(bytes);
    let control = record.number(8).unwrap_or(0) as u32;
    hip_message(control, &record.text(), record)
}

fn hip_message(control: u32, format: &str, mut arguments: Bytes) -> Message {
    let text = print(format, |directive, conversion| {
        Some(vec![match conversion {
            Conversion::Text => Arg::String(arguments.text()),
            _ => argument(directive, conversion, arguments.number(8)?, 8),
        }])
    });
    Message { text, is_error: control & TO_STDERR != 0 }
}

fn opencl_record(entries: &[String], records: &mut Bytes) -> Option<Message> {
    let prefix = format!("{}:", records.number(4)?);
    let (count, rest) = entries.iter().find_map(|it| it.strip_prefix(&prefix))?.split_once(':')?;
    let mut fields: Vec<_> =
        rest.splitn(count.parse::<usize>().ok()?.checked_add(1)?, ':').collect();
    let format = unescape(fields.pop()?);
    let arguments = fields.iter().map(|size| records.take(size.parse().ok()?));
    let mut arguments = arguments.collect::<Option<Vec<_>>>()?.into_iter();
    let text = print(&format, |directive, conversion| {
        let mut bytes = arguments.next()?;
        if conversion == Conversion::Text {
            return Some(vec![Arg::String(bytes.text())]);
        }
        let size = bytes.0.len() / directive.lanes.next_power_of_two();
        let lane = |_| Some(argument(directive, conversion, bytes.number(size)?, size));
        (0..directive.lanes).map(lane).collect()
    });
    Some(Message { text, is_error: false })
}

/// LLVM writes these in an entry for OpenCL.
fn unescape(format: &str) -> String {
    let escapes = [
        ("\\72", ":"),
        ("\\a", "\x07"),
        ("\\b", "\x08"),
        ("\\f", "\x0c"),
        ("\\n", "\n"),
        ("\\r", "\r"),
        ("\\v", "\x0b"),
    ];
    escapes.iter().fold(format.to_owned(), |text, (from, to)| text.replace(from, to))
}

/// A number of `size` bytes, as `conversion` reads it.
fn argument(directive: &Directive, conversion: Conversion, bits: u64, size: usize) -> Arg<'static> {
    let width = match directive.length {
        _ if directive.letter == 'p' => 64,
        "hh" => 8,
        "h" => 16,
        "" | "hl" => 32,
        _ => 64,
    };
    let spare = 64 - width.min(8 * size.max(1) as u32);
    match (conversion, size) {
        (Conversion::Float, 2) => Arg::Float(half::f16::from_bits(bits as u16).into()),
        (Conversion::Float, 4) => Arg::Float(f32::from_bits(bits as u32).into()),
        (Conversion::Float, _) => Arg::Float(f64::from_bits(bits)),
        (Conversion::Signed, _) => Arg::SInt((bits << spare) as i64 >> spare, 64),
        _ if directive.letter == 'c' => Arg::UInt(bits & 0xff),
        _ => Arg::UInt(bits << spare >> spare),
    }
}

/// `next` gives the lanes of the next argument. The text ends where those run out.
fn print(
    format: &str,
    mut next: impl FnMut(&Directive, Conversion) -> Option<Vec<Arg<'static>>>,
) -> String {
    let printed = pieces(format).map_while(|piece| {
        let directive = match piece {
            Piece::Text(text) => return Some(text.to_owned()),
            Piece::Directive(directive) => directive,
        };
        let mut layout = directive.layout.to_owned();
        for _ in 0..directive.stars() {
            let as_int = Directive { lanes: 1, length: "", letter: 'd', ..directive };
            let Some(Arg::SInt(number, _)) = next(&as_int, Conversion::Signed)?.pop() else {
                return None;
            };
            let is_no_precision =
                number < 0 && layout.find('*') == layout.find(".*").map(|it| it + 1);
            layout = match is_no_precision {
                true => layout.replacen(".*", "", 1),
                false => layout.replacen('*', &number.to_string(), 1),
            };
        }
        let lanes = next(&directive, directive.conversion)?;
        let mut numbers = layout.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
        if directive.letter == 'n'
            || numbers.any(|it| !it.parse().is_ok_and(|it: u64| it <= MAX_WIDTH))
        {
            return Some(String::new());
        }
        let plain = format!("{layout}{}", directive.letter);
        let lanes = lanes.into_iter().map(|lane| {
            let mut text = String::new();
            let result = fish_printf::printf_c_locale(&mut text, plain.as_str(), &mut [lane]);
            result.map_or_else(|_| directive.text.to_owned(), |_| text)
        });
        Some(lanes.collect::<Vec<_>>().join(","))
    });
    printed.collect()
}
