//! Instructions that move values between lanes.

use amdgpu_isa::Inst;

use super::dpp::Permutation;
use super::operand::{Place, row_of, scalar_of};
use super::{Context, Machine, Prepared};
use crate::error::{Checked, FaultKind};
use crate::mnemonic::{Mnemonic, Type};
use crate::wave::{MAX_LANES, Row, Wave, lanes};

/// `None` if `name` is no such instruction.
pub(super) fn vector(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Option<Prepared>> {
    let cost = machine.costs.vector;
    let place = |index: usize| Place::of(inst.srcs[index], Type::U32);
    let selected = |wave: &Wave, select: Place| select.read(wave, false, 0) as usize % wave.size;
    Ok(Some(match name.stem {
        "readfirstlane" | "readlane" => {
            let (source, destination) = (place(0)?, scalar_of(inst.defs[0])?);
            let select = (name.stem == "readlane").then_some(place(1)?);
            Prepared::new(cost, move |Context { wave, .. }| {
                let first_active = lanes(wave.exec()).next().unwrap_or(0);
                let lane = select.map_or(first_active, |select| selected(wave, select));
                wave.set_scalar(destination, false, source.read(wave, false, lane));
                Ok(())
            })
        }
        "writelane" => {
            let (source, select, row) = (place(0)?, place(1)?, row_of(inst.defs[0])?);
            Prepared::new(cost, move |Context { wave, .. }| {
                wave.set_lane_value(
                    row,
                    false,
                    selected(wave, select),
                    source.read(wave, false, 0),
                );
                Ok(())
            })
        }
        _ if inst.op.permutes_rows() => {
            let (source, row) = (row_of(inst.srcs[0])?, row_of(inst.defs[0])?);
            let (low, high, op_sel) = (place(1)?, place(2)?, inst.mods.op_sel);
            let other_row = if name.stem.starts_with("permlanex") { 16 } else { 0 };
            let is_per_lane = name.stem.ends_with("_var");
            Prepared::new(cost, move |Context { wave, .. }| {
                let selectors = low.read(wave, false, 0) | high.read(wave, false, 0) << 32;
                let origin = |lane: usize| match is_per_lane {
                    true => low.read(wave, false, lane) as usize & 15,
                    false => (selectors >> (lane % 16 * 4)) as usize & 15,
                };
                let permutation = Permutation {
                    reads_inactive: op_sel & 1 != 0,
                    zero_fills: op_sel & 2 != 0,
                    ..Permutation::from_fn(|lane| ((lane & !15) ^ other_row) + origin(lane))
                };
                permute(wave, &permutation, source, row);
                Ok(())
            })
        }
        "permlane16_swap" | "permlane32_swap" => {
            let (first, second) = (row_of(inst.defs[0])?, row_of(inst.defs[1])?);
            let distance = if name.stem == "permlane16_swap" { 16 } else { 32 };
            Prepared::new(cost, move |Context { wave, .. }| {
                let before = [wave.vectors[first], wave.vectors[second]];
                for lane in lanes(wave.exec()) {
                    let (row, from) = if lane & distance != 0 { (first, 1) } else { (second, 0) };
                    wave.vectors[row][lane] = before[from][lane ^ distance];
                }
                Ok(())
            })
        }
        _ => return Ok(None),
    }))
}

fn permute(wave: &mut Wave, permutation: &Permutation, source: usize, destination: usize) {
    let mut column = wave.vectors[source].map(u64::from);
    for lane in lanes(permutation.apply(wave.exec(), &mut column)) {
        wave.vectors[destination][lane] = column[lane] as u32;
    }
}

/// The permutes that go through the LDS unit without touching LDS. Lanes that are off read as 0.
pub(super) fn through_lds(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Prepared> {
    let (first, destination) = (row_of(inst.srcs[0])?, row_of(inst.defs[0])?);
    let offset = inst.mods.imm as u16 as usize;
    let cost = machine.costs.memory(1);
    if name.stem == "swizzle" {
        let permutation = swizzle(offset)?;
        return Ok(Prepared::new(cost, move |Context { wave, .. }| {
            permute(wave, &permutation, first, destination);
            Ok(())
        }));
    }
    let (data, pulls) = (row_of(inst.srcs[1])?, name.stem == "bpermute");
    Ok(Prepared::new(cost, move |Context { wave, .. }| {
        let exec = wave.exec();
        let mut results: Row = [0; MAX_LANES];
        for lane in lanes(exec) {
            let named = (wave.vectors[first][lane] as usize + offset) / 4;
            let other = named % wave.size;
            if !pulls {
                results[other] = wave.vectors[data][lane];
            } else if (exec >> other) & 1 != 0 {
                results[lane] = wave.vectors[data][other];
            }
        }
        lanes(exec).for_each(|lane| wave.vectors[destination][lane] = results[lane]);
        Ok(())
    }))
}

fn swizzle(pattern: usize) -> Checked<Permutation> {
    let field = |index: usize| (pattern >> (index * 5)) & 31;
    let within_32 = |origin: &dyn Fn(usize) -> usize| {
        Permutation::from_fn(|lane| (lane & 32) | (origin(lane & 31) & 31))
    };
    Ok(match pattern {
        ..0x8000 => within_32(&|lane| ((lane & field(0)) | field(1)) ^ field(2)),
        0x8000..0xc000 => within_32(&|lane| (lane & !3) | (pattern >> (lane % 4 * 2)) & 3),
        0xc000..0xe000 => {
            let by = if field(2) & 1 != 0 { 32 - field(1) } else { field(1) };
            within_32(&|lane| (lane & field(0)) | ((lane + by) & !field(0)))
        }
        _ => return Err(FaultKind::Unsupported.because("the FFT swizzles are not emulated")),
    })
}
