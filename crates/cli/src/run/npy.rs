//! NumPy's `.npy` files. A kernel gets the array's bytes as they are, so only the header is read.

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::element::Element;

/// A header is a Python literal, whose parser takes time exponential in its nesting. Plain numbers
/// need two brackets, and NumPy itself reads no header that is longer than this.
const MAX_BRACKETS: usize = 4;
const MAX_HEADER_BYTES: usize = 10_000;
/// The magic, the version and the header's length are no text.
const PREAMBLE_BYTES: usize = 12;
const NOT_RECORDS: &str = "it must hold plain numbers, not records";

/// The length of the header, once it is sure that a kernel would read the rest rightly.
pub fn header_bytes(file: &[u8]) -> Result<usize> {
    let text = file.iter().take(MAX_HEADER_BYTES).skip(PREAMBLE_BYTES);
    let text = text.take_while(|&&byte| byte != b'\n');
    let start = &file[..file.len().min(PREAMBLE_BYTES + text.clone().count() + 1)];
    let brackets = text.filter(|byte| b"([{".contains(byte)).count();
    ensure!(brackets <= MAX_BRACKETS, "{NOT_RECORDS}, and its header has {brackets} brackets");
    let mut rest = start;
    let header = NpyHeader::from_reader(&mut rest).context("this is not a .npy file")?;
    let length = start.len() - rest.len();

    let DType::Plain(dtype) = header.dtype() else { bail!(NOT_RECORDS) };
    use TypeChar::{Bool, Complex, Float, Int, RawData, Uint};
    let is_number = matches!(dtype.type_char(), Bool | Uint | Int | Float | Complex | RawData);
    ensure!(is_number, "it must hold plain numbers, not `{dtype}`");
    ensure!(
        dtype.endianness() != Endianness::Big,
        "it is big-endian: convert it with `astype('<{}{}')`",
        dtype.type_char(),
        dtype.size_field()
    );
    let is_transposed = header.order() == Order::Fortran
        && header.shape().iter().filter(|&&length| length > 1).count() > 1;
    ensure!(!is_transposed, "it is in Fortran order: save `numpy.ascontiguousarray` of it");
    let expected = header
        .shape()
        .iter()
        .fold(dtype.size_field(), |bytes, &length| bytes.saturating_mul(length));
    let found = (file.len() - length) as u64;
    ensure!(expected == found, "its shape needs {expected} bytes, but it has {found}");
    Ok(length)
}

/// The header for an array of this type and shape.
pub fn header(element: Element, shape: &[u64]) -> Result<Vec<u8>> {
    let dtype = DType::Plain(element.numpy_name().context("NumPy has no such type")?.parse()?);
    let options = WriteOptions::new_header_only().dtype(dtype).shape(shape);
    Ok(options.writer(Vec::new()).write_header_only()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(dictionary: &str, data_bytes: usize) -> Vec<u8> {
        let length = [dictionary.len() as u8 + 1, 0];
        [b"\x93NUMPY\x01\x00", &length[..], dictionary.as_bytes(), b"\n", &vec![0; data_bytes]]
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
        assert!(problem(&"(".repeat(100), "False", 24).contains("brackets"));
    }

    #[test]
    fn a_shape_that_overflows_is_refused() {
        let shape = [1_u64 << 32; 2];
        let dictionary = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape:?}}}");
        assert!(header_bytes(&file(&dictionary, 0)).unwrap_err().to_string().ends_with("it has 0"));
    }
}
