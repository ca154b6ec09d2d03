//! Compares every declaration in `sys` with ROCr's own headers and library, under `$ROCM_PATH`.
//!
//! Both sides describe a type by its shape: its size, `*` and a shape for a pointer, or
//! `result(parameters)` for a function. A C++ program prints the headers' side.

use std::ffi::c_void;
use std::fmt::Write;
use std::process::Command;

use super::agent::rocm_path;
use super::sys::{self, Handle, Hsa, Status};

pub trait Abi {
    fn shape() -> String;
}

macro_rules! shaped_by_size {
    ($($type:ty),*) => {$(
        impl Abi for $type {
            fn shape() -> String {
                size_of::<Self>().to_string()
            }
        }
    )*};
}

shaped_by_size!((), i8, u8, i32, u32, i64, u64, usize, Handle, Status);

impl Abi for c_void {
    fn shape() -> String {
        <()>::shape()
    }
}

impl<Pointee: Abi> Abi for *mut Pointee {
    fn shape() -> String {
        format!("*{}", Pointee::shape())
    }
}

impl<Pointee: Abi> Abi for *const Pointee {
    fn shape() -> String {
        <*mut Pointee>::shape()
    }
}

macro_rules! shaped_callback {
    ($($parameter:ident),*) => {
        impl<Output: Abi, $($parameter: Abi),*> Abi for unsafe extern "C" fn($($parameter),*) -> Output {
            fn shape() -> String {
                format!("*{}", signature(Output::shape(), &[$($parameter::shape()),*]))
            }
        }
    };
}

shaped_callback!(First, Second);
shaped_callback!(First, Second, Third);

pub fn signature(result: String, parameters: &[String]) -> String {
    format!("{result}({})", parameters.iter().map(|shape| format!("{shape},")).collect::<String>())
}

const PRELUDE: &str = r#"
#include <cstddef>
#include <hsa/hsa_ext_amd.h>
#include <iostream>
#include <string>
using std::string;
template <class T> struct Abi { static string shape() { return std::to_string(sizeof(T)); } };
template <> struct Abi<void> { static string shape() { return "0"; } };
template <class T> struct Abi<const T> : Abi<T> {};
template <class T> struct Abi<T *> { static string shape() { return "*" + Abi<T>::shape(); } };
template <class R, class... P> struct Abi<R(P...)> {
  static string shape() { return ((Abi<R>::shape() + "(") + ... + (Abi<P>::shape() + ",")) + ")"; }
};
int main() {
"#;

#[test]
#[ignore = "needs ROCm's runtime and g++"]
fn declarations_match_the_headers() {
    // C++ expressions, each with the text that it must print.
    let mut claims: Vec<(String, String)> = Vec::new();
    for (name, value) in sys::CONSTANTS {
        claims.push((name.to_string(), value.to_string()));
    }
    for (structure, field, offset, size) in sys::FIELDS {
        let field = field.trim_start_matches("r#");
        claims.push((format!("offsetof({structure}, {field})"), offset.to_string()));
        claims.push((format!("sizeof({structure}::{field})"), size.to_string()));
    }
    for (name, shape) in sys::signatures() {
        claims.push((format!("Abi<decltype({name})>::shape()"), shape));
    }

    let mut source = PRELUDE.to_owned();
    for (expression, _) in &claims {
        writeln!(source, "std::cout << {expression} << '\\n';").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("check.cpp"), source + "}").unwrap();
    let include = format!("-I{}/include", rocm_path().display());
    let mut compile = Command::new("g++");
    compile.args(["-std=c++17", &include, "check.cpp", "-o", "check"]).current_dir(&folder);
    assert!(compile.status().unwrap().success());

    let printed = Command::new(folder.path().join("check")).output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    assert_eq!(printed.lines().count(), claims.len());
    for ((expression, ours), theirs) in claims.iter().zip(printed.lines()) {
        assert_eq!(ours, theirs, "{expression}");
    }
}

#[test]
#[ignore = "needs ROCm's runtime"]
fn the_library_has_every_function() {
    let hsa = Hsa::open(&rocm_path().join("lib").join(sys::LIBRARY)).unwrap();
    let text = hsa.describe(Status(sys::HSA_STATUS_ERROR_EXCEPTION));
    assert!(text.starts_with("HSA_STATUS_ERROR_EXCEPTION"), "{text}");
}
