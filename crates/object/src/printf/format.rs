//! The syntax of format strings: C's, with OpenCL's vectors.

/// A part of a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Printed as it is.
    Text(&'a str),
    /// Prints an argument.
    Directive(Directive<'a>),
}

/// What a directive takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// `%d` and `%i`.
    Signed,
    /// Any other integer, a character or an address.
    Unsigned,
    /// A float.
    Float,
    /// A string.
    Text,
}

/// From a `%` to its conversion's letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directive<'a> {
    /// All of it.
    pub text: &'a str,
    /// What it takes.
    pub conversion: Conversion,
    /// The `%`, the flags, the width and the precision.
    pub(super) layout: &'a str,
    /// 1, unless it prints a vector.
    pub(super) lanes: usize,
    pub(super) length: &'a str,
    pub(super) letter: char,
}

impl<'a> Directive<'a> {
    fn parse(format: &'a str) -> Option<Self> {
        let prefix = |text: &'a str, allowed: &str| {
            text.split_at(text.find(|it| !allowed.contains(it)).unwrap_or(text.len()))
        };
        let (flags, rest) = prefix(format.strip_prefix('%')?, "-+ #'.*0123456789");
        let (digits, rest) =
            rest.strip_prefix('v').map_or(("1", rest), |it| prefix(it, "0123456789"));
        let (length, rest) = prefix(rest, "hljztL");
        let letter = rest.chars().next()?;
        let conversion = match letter {
            'd' | 'i' => Conversion::Signed,
            'o' | 'u' | 'x' | 'X' | 'c' | 'p' | 'n' => Conversion::Unsigned,
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A' => Conversion::Float,
            's' => Conversion::Text,
            _ => return None,
        };
        let lanes = digits.parse().ok().filter(|lanes| (1..=16).contains(lanes))?;
        let text = &format[..=format.len() - rest.len()];
        Some(Self { text, conversion, layout: &format[..=flags.len()], lanes, length, letter })
    }

    /// How many integers it takes first, for its width and its precision.
    pub fn stars(&self) -> usize {
        self.layout.matches('*').count()
    }
}

/// What is no directive after all counts as text.
pub fn pieces(mut format: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = match (format.find('%'), Directive::parse(format)) {
            _ if format.is_empty() => return None,
            (_, Some(directive)) => (Piece::Directive(directive), directive.text.len()),
            (Some(0), _) => (Piece::Text("%"), if format.starts_with("%%") { 2 } else { 1 }),
            (next, _) => {
                let end = next.unwrap_or(format.len());
                (Piece::Text(&format[..end]), end)
            }
        };
        format = &format[length..];
        Some(piece)
    })
}

/// The same format for C, in which each lane of a vector has a directive of its own.
pub fn without_vectors(format: &str) -> String {
    let rewritten = pieces(format).map(|piece| match piece {
        Piece::Text(text) => text.replace('%', "%%"),
        Piece::Directive(Directive { text, lanes: 1, .. }) => text.into(),
        Piece::Directive(Directive { layout, lanes, length, letter, conversion, .. }) => {
            let length =
                if length == "hl" || conversion == Conversion::Float { "" } else { length };
            vec![format!("{layout}{length}{letter}"); lanes].join(",")
        }
    });
    rewritten.collect()
}
