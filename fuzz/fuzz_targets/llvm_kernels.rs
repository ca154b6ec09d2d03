//! Valid LLVM IR, against LLVM's code for the host.

#![no_main]

use std::sync::{LazyLock, Mutex};

use generator::llvm::{Case, Host};

/// Starting LLVM takes longer than many cases do.
static HOST: LazyLock<Mutex<Host>> = LazyLock::new(|| Host::start().expect("LLVM 22").into());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let case = Case::generate(&generator::completed(bytes));
    if let Err(failure) = case.check(&mut HOST.lock().unwrap()) {
        panic!("{failure}\n{case}");
    }
});
