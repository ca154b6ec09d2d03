//! Compares the memory model's sequences with `llc`'s, for every order, scope and address space.
//!
//! Each kernel leaves a load, a store and an LDS store in flight, does one ordered thing, and
//! stores again. Both compilers must emit the same accesses and cache operations with the same
//! cache bits, and before each of them we must have waited for whatever LLVM has.

use amdgpu_isa::Gpu;
use cranelift_amdgpu::OptLevel;
use cranelift_amdgpu_benches::{llvm, ours};
use std::collections::BTreeMap;

const SCOPES: [&str; 5] = ["singlethread", "wavefront", "workgroup", "agent", ""];
const POINTERS: [&str; 3] = ["ptr addrspace(1) %global", "ptr addrspace(3) %lds", "ptr %flat"];
const ORDERS: [&str; 5] = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// Each is one instruction, and what the last store takes.
fn cases() -> Vec<(String, &'static str)> {
    let mut cases = Vec::new();
    for (scope, order) in SCOPES.iter().flat_map(|scope| ORDERS.map(|order| (scope, order))) {
        let how = format!("syncscope(\"{scope}\") {order}");
        if order != "monotonic" {
            cases.push((format!("fence {how}"), "%id"));
        }
        for pointer in POINTERS {
            if !["release", "acq_rel"].contains(&order) {
                cases.push((format!("%old = load atomic i32, {pointer} {how}, align 4"), "%old"));
            }
            if !["acquire", "acq_rel"].contains(&order) {
                cases.push((format!("store atomic i32 %id, {pointer} {how}, align 4"), "%id"));
            }
            let local = "!amdgpu.no.remote.memory !0, !amdgpu.no.fine.grained.memory !0";
            let update = format!("%old = atomicrmw umax {pointer}, i32 %id {how}, {local}");
            cases.extend([(update.clone(), "%old"), (update, "%id")]);
        }
    }
    cases
}

fn kernel(index: usize, (instruction, last): &(String, &str)) -> String {
    let plain = "syncscope(\"singlethread\") monotonic, align 4";
    format!(
        "define amdgpu_kernel void @case{index}(ptr addrspace(1) %base) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %global = getelementptr i32, ptr addrspace(1) %base, i32 %id
          %lds = getelementptr i32, ptr addrspace(3) @shared, i32 %id
          %far = addrspacecast ptr addrspace(1) %global to ptr
          %near = addrspacecast ptr addrspace(3) %lds to ptr
          %odd = trunc i32 %id to i1
          %flat = select i1 %odd, ptr %far, ptr %near
          %loaded = load atomic i32, ptr addrspace(1) %global {plain}
          store atomic i32 %id, ptr addrspace(1) %global {plain}
          store atomic i32 %id, ptr addrspace(3) %lds {plain}
          {instruction}
          store atomic i32 %id, ptr addrspace(1) %global {plain}
          store atomic i32 {last}, ptr addrspace(1) %global {plain}
          store atomic i32 %loaded, ptr addrspace(1) %global {plain}
          ret void
        }}\n"
    )
}

/// An access or a cache operation, and the positions of the earlier ones that may be unfinished.
#[derive(Debug)]
struct Event {
    what: String,
    in_flight: Vec<usize>,
}

/// Vector stores share a counter with loads where there is no other for them.
fn counters(mnemonic: &str, line: &str, shares: bool) -> Vec<&'static str> {
    let returns = ["glc", "sc0", "TH_ATOMIC_RETURN"].iter().any(|bit| line.contains(bit));
    let loads = mnemonic.contains("load") || (mnemonic.contains("atomic") && returns);
    let vector = if loads || shares { "load" } else { "store" };
    match mnemonic.split('_').next() {
        _ if mnemonic.contains("inv") => vec![],
        Some("ds") => vec!["ds"],
        Some("flat") => vec![vector, "ds"],
        _ => vec![vector],
    }
}

fn waits(mnemonic: &str, line: &str) -> Vec<(&'static str, usize)> {
    let named = |name: &str| line.split_once(name)?.1.split(')').next()?.parse().ok();
    let number = || {
        let last = line.rsplit(' ').next()?;
        usize::from_str_radix(last.strip_prefix("0x")?, 16).ok()
    };
    let waits = match mnemonic {
        "s_waitcnt" => vec![("load", named("vmcnt(")), ("ds", named("lgkmcnt("))],
        "s_waitcnt_vscnt" | "s_wait_storecnt" => vec![("store", number())],
        "s_wait_loadcnt" => vec![("load", number())],
        "s_wait_dscnt" => vec![("ds", number())],
        "s_wait_loadcnt_dscnt" | "s_wait_storecnt_dscnt" => {
            let first = if mnemonic.contains("load") { "load" } else { "store" };
            vec![(first, number().map(|both| both >> 8)), ("ds", number().map(|both| both & 63))]
        }
        _ => vec![],
    };
    waits.into_iter().filter_map(|(counter, count)| Some((counter, count?))).collect()
}

/// By kernel.
fn events(object: &[u8], gpu: Gpu) -> BTreeMap<String, Vec<Event>> {
    let shares = gpu.features().counters == amdgpu_isa::Counters::Shared;
    let listing = llvm::disassemble(object).unwrap();
    let kernels = listing.split(" <case").skip(1).map(|text| {
        let (name, code) = text.split_once(">:").unwrap();
        let mut queues: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut events = Vec::new();
        for line in code.lines().filter_map(|line| line.split("//").next()).map(str::trim) {
            let mnemonic = line.split(' ').next().unwrap();
            for (counter, allowed) in waits(mnemonic, line) {
                let queue = queues.entry(counter).or_default();
                queue.drain(..queue.len().saturating_sub(allowed));
            }
            if ["global_", "flat_", "ds_", "buffer_"].iter().any(|unit| mnemonic.starts_with(unit))
            {
                let is_bit = |word: &&str| {
                    ["glc", "dlc", "sc0", "sc1", "th:", "scope:"]
                        .iter()
                        .any(|bit| word.starts_with(bit))
                };
                let what = std::iter::once(mnemonic)
                    .chain(line.split(' ').filter(is_bit))
                    .collect::<Vec<_>>()
                    .join(" ");
                let in_flight = queues.values().flatten().copied().collect();
                for counter in counters(mnemonic, line, shares) {
                    queues.entry(counter).or_default().push(events.len());
                }
                events.push(Event { what, in_flight });
            }
        }
        (name.to_owned(), events)
    });
    kernels.collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn sequences_match_llvm() {
    let cases = cases();
    let mut text = "@shared = internal addrspace(3) global [1024 x i32] poison
        declare i32 @llvm.amdgcn.workitem.id.x()
        !0 = !{}\n"
        .to_owned();
    text.extend(cases.iter().enumerate().map(|(index, case)| kernel(index, case)));

    let mut failures = Vec::new();
    for gpu in Gpu::representatives() {
        let theirs = events(&llvm::compile(&text, gpu, &[]).unwrap(), gpu);
        let own = events(&ours::compile(&text, gpu, OptLevel::Speed).unwrap(), gpu);
        for (index, (instruction, _)) in cases.iter().enumerate() {
            let (theirs, own) = (&theirs[&index.to_string()], &own[&index.to_string()]);
            // The last two stores wait for their data, which is no part of the model.
            let ordered = own.len() - 2;
            let agrees = own.len() == theirs.len()
                && own.iter().zip(theirs).take(ordered).all(|(own, theirs)| {
                    own.what == theirs.what
                        && own.in_flight.iter().all(|access| theirs.in_flight.contains(access))
                });
            if !agrees {
                failures.push(format!("{gpu}: {instruction}\n  ours {own:?}\n  LLVM {theirs:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{} differ:\n{}", failures.len(), failures.join("\n"));
}
