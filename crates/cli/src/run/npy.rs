//! NumPy's `.npy` files: a header that is a Python dictionary, then the array's bytes.

use anyhow::{Context, Result, bail, ensure};

use super::element::Element;

const MAGIC: &[u8] = b"\x93NUMPY";
const HEADER_ALIGN: usize = 64;

/// The length of the header, once it is sure that a kernel would read the rest rightly.
pub fn header_bytes(file: &[u8]) -> Result<usize> {
    let (length, rest) = match file.strip_prefix(MAGIC) {
        Some([1, _, low, high, rest @ ..]) => (u32::from_le_bytes([*low, *high, 0, 0]), rest),
        Some([2 | 3, _, first, second, third, fourth, rest @ ..]) => {
            (u32::from_le_bytes([*first, *second, *third, *fourth]), rest)
        }
        _ => bail!("this is not a .npy file"),
    };
    let (header, data) =
        rest.split_at_checked(length as usize).context("its header is cut short")?;
    let header: String = String::from_utf8_lossy(header).split_whitespace().collect();
    let field = |opening: &str, closing| Some(header.split_once(opening)?.1.split_once(closing)?.0);

    let dtype = field("'descr':'", '\'').context("it must hold plain numbers, not records")?;
    ensure!(
        !dtype.starts_with('>'),
        "it is big-endian: convert it with `astype('<{}')`",
        &dtype[1..]
    );
    let size = dtype
        .strip_prefix(['<', '|', '='])
        .and_then(|rest| rest.strip_prefix(['b', 'u', 'i', 'f', 'c', 'V']));
    let size: Option<usize> = size.and_then(|size| size.parse().ok());
    let size = size.with_context(|| format!("it must hold plain numbers, not `{dtype}`"))?;

    let shape = field("'shape':(", ')').context("its header has no shape")?;
    let shape: Vec<usize> = shape
        .split_terminator(',')
        .map(str::parse)
        .collect::<Result<_, _>>()
        .context("its shape is malformed")?;
    let is_transposed = header.contains("'fortran_order':True")
        && shape.iter().filter(|&&length| length > 1).count() > 1;
    ensure!(!is_transposed, "it is in Fortran order: save `numpy.ascontiguousarray` of it");
    let expected = shape.iter().fold(size, |bytes, &length| bytes.saturating_mul(length));
    ensure!(expected == data.len(), "its shape needs {expected} bytes, but it has {}", data.len());
    Ok(file.len() - data.len())
}

/// The header for an array of this type and shape.
pub fn header(element: Element, shape: &[u64]) -> Result<Vec<u8>> {
    let dtype = element.numpy_name().context("NumPy has no such type")?;
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let dictionary =
        format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let preamble = MAGIC.len() + 4;
    let length = (preamble + dictionary.len() + 1).next_multiple_of(HEADER_ALIGN) - preamble;
    let length_field = u16::try_from(length).context("it has too many dimensions")?.to_le_bytes();
    let padded = format!("{dictionary:width$}\n", width = length - 1);
    Ok([MAGIC, &[1, 0], &length_field, padded.as_bytes()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(dictionary: &str, data_bytes: usize) -> Vec<u8> {
        [MAGIC, &[1, 0, dictionary.len() as u8, 0], dictionary.as_bytes(), &vec![0; data_bytes]]
            .concat()
    }

    #[test]
    fn our_header_reads_back() {
        let header = header("f32".parse().unwrap(), &[2, 3]).unwrap();
        assert_eq!(header_bytes(&[&header[..], &[0; 24]].concat()).unwrap(), 128);
    }

    #[test]
    fn arrays_that_a_kernel_would_misread_are_refused() {
        let problem = |dtype, order, data_bytes| {
            let dictionary =
                format!("{{'descr': {dtype}, 'fortran_order': {order}, 'shape': (2, 3), }}");
            header_bytes(&file(&dictionary, data_bytes)).unwrap_err().to_string()
        };
        assert!(problem("'>f4'", "False", 24).contains("big-endian"));
        assert!(problem("'<f4'", "True", 24).contains("Fortran"));
        assert!(problem("'|O'", "False", 24).contains("not `|O`"));
        assert!(problem("[('x', '<f4')]", "False", 24).contains("records"));
        assert_eq!(problem("'<f4'", "False", 20), "its shape needs 24 bytes, but it has 20");
    }
}
