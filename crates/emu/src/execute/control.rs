//! Branches, barriers, waits, traps and the hardware registers.

use amdgpu_isa::{Counters, Gpu, Inst, M0, VCC, Waitcnt};

use super::operand::{Place, scalar_of};
use super::{Context, Machine, Prepared};
use crate::error::{Checked, FaultKind};
use crate::mnemonic::{Mnemonic, Type, low_bits};
use crate::timing::JUMP_CYCLES;
use crate::waits::{Counted, Counter};
use crate::wave::{Mode, Status, Wave};

/// `s_trap`'s operand for a breakpoint, which does nothing without a debugger.
const DEBUG_TRAP: u16 = 3;
const ABORT_QUEUE: u32 = 0x400;
const MESSAGE_INTERRUPT: u16 = 1;
const MESSAGE_DEALLOCATE_VGPRS: u16 = 3;
const MESSAGE_REAL_TIME: u16 = 131;

/// An instruction that touches only its wave, and cannot fail.
fn simple(cost: u32, run: impl Fn(&mut Wave) + Send + Sync + 'static) -> Prepared {
    Prepared::new(cost, move |context| {
        run(context.wave);
        Ok(())
    })
}

fn stop(kind: FaultKind, message: &'static str) -> Prepared {
    Prepared::new(0, move |_| Err(kind.because(message)))
}

fn jump(wave: &mut Wave, target: u64) {
    if target < wave.pc {
        wave.status = Status::Looping;
    }
    (wave.jumped_from, wave.pc) = (wave.issued_at, target);
    wave.clock += JUMP_CYCLES;
}

/// `None` if `name` is no such instruction.
pub(super) fn prepare(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Option<Prepared>> {
    let cost = machine.costs.scalar;
    let imm = inst.mods.imm as u16;
    let branch = |taken: fn(&Wave) -> bool| {
        simple(cost, move |wave| {
            if taken(wave) {
                jump(wave, wave.pc.wrapping_add_signed(i64::from(imm as i16) * 4));
            }
        })
    };
    let set_mode = |shift: u32| {
        simple(cost, move |wave| wave.mode.0 = insert(wave.mode.0, imm.into(), shift, 4))
    };
    Ok(Some(match name.stem {
        "branch" => branch(|_| true),
        "cbranch_scc0" => branch(|wave| !wave.scc),
        "cbranch_scc1" => branch(|wave| wave.scc),
        "cbranch_vccz" => branch(|wave| wave.mask(VCC.into()) == 0),
        "cbranch_vccnz" => branch(|wave| wave.mask(VCC.into()) != 0),
        "cbranch_execz" => branch(|wave| wave.exec() == 0),
        "cbranch_execnz" => branch(|wave| wave.exec() != 0),
        "getpc" | "setpc" | "swappc" => {
            let link = scalar_of(inst.defs[0])?;
            let target = (name.stem != "getpc").then_some(Place::of(inst.srcs[0], Type::U64)?);
            simple(cost, move |wave| {
                let target = target.map(|target| target.read(wave, true, 0));
                wave.set_scalar(link, true, wave.pc);
                target.into_iter().for_each(|target| jump(wave, target));
            })
        }
        "endpgm" => simple(cost, |wave| wave.status = Status::Ended),
        "code_end" => stop(FaultKind::IllegalInstruction, "the wave ran past the end of its code"),
        "barrier" | "barrier_signal" => {
            let status = if name.stem == "barrier" { Status::AtBarrier } else { Status::Running };
            Prepared::new(cost, move |Context { wave, shared, .. }| {
                (wave.signalled, wave.status) = (true, status);
                shared.sanitizer.iter_mut().for_each(|sanitizer| sanitizer.arrive(wave));
                Ok(())
            })
        }
        "barrier_wait" => simple(cost, |wave| wave.status = Status::AtBarrier),
        "trap" if imm == DEBUG_TRAP => Prepared::nothing(cost),
        "trap" | "sethalt" => stop(FaultKind::Trap, "the kernel trapped"),
        "sendmsg" => match imm & 15 {
            // It rings for the host, or else does a trap handler's work.
            MESSAGE_INTERRUPT => Prepared::new(cost, |context| {
                let shared = &mut *context.shared;
                let is_abort = context.wave.m0() & ABORT_QUEUE != 0;
                let host = shared.host.as_mut().filter(|_| !is_abort);
                let host = host.ok_or_else(|| FaultKind::Trap.because("the kernel trapped"))?;
                shared.changed |= host.serve(&mut shared.memory)?;
                Ok(())
            }),
            MESSAGE_DEALLOCATE_VGPRS => simple(cost, |wave| wave.declared.vgprs = 0),
            _ => stop(FaultKind::Unsupported, "this message is not emulated"),
        },
        "memtime" | "memrealtime" | "sendmsg_rtn" => {
            let destination = scalar_of(inst.defs[0])?;
            let (is_time, wide) = match name.stem {
                "sendmsg_rtn" => (imm == MESSAGE_REAL_TIME, name.source == Type::U64),
                _ => (true, true),
            };
            simple(cost, move |wave| {
                wave.set_scalar(destination, wide, if is_time { wave.clock } else { 0 })
            })
            .counted([Some(Counted::scalar_memory(machine.features)), None])
        }
        "dcache_inv" => Prepared::new(cost, |context| {
            context.shared.memory.stamps.invalidate();
            Ok(())
        }),
        "round_mode" => set_mode(0),
        "denorm_mode" => set_mode(Mode::DENORMALS_SHIFT),
        "getreg" | "setreg" | "setreg_imm32" => hardware_register(machine, inst, name)?,
        "set_gpr_idx_on" => {
            let index = Place::of(inst.srcs[0], Type::U32)?;
            simple(cost, move |wave| {
                let m0 = insert(wave.m0(), index.read(wave, false, 0) as u32, 0, 8);
                wave.scalars[usize::from(M0)] = insert(m0, imm.into(), 12, 4);
                wave.indexed_operands = imm as u8 & 15;
            })
        }
        "set_gpr_idx_off" => simple(cost, |wave| wave.indexed_operands = 0),
        "nop" => {
            Prepared::new(cost * (u32::from(imm & 15) + 1), |Context { wave, shared, .. }| {
                shared.sanitizer.iter_mut().for_each(|sanitizer| sanitizer.pause(wave));
                Ok(())
            })
        }
        "sleep" => Prepared::nothing(cost + 64 * u32::from(imm & 127)),
        // Hints, which the hardware takes out of the instruction stream.
        "delay_alu" | "clause" => Prepared::nothing(0),
        "setprio" | "set_inst_prefetch_distance" | "icache_inv" | "dcache_wb" | "gl1_inv" => {
            Prepared::nothing(cost)
        }
        _ => return Ok(wait(machine, name.stem, imm.into())),
    }))
}

fn wait(machine: &Machine, stem: &str, imm: usize) -> Option<Prepared> {
    let limits = wait_limits(machine.gpu, stem, imm)?;
    Some(Prepared::new(machine.costs.scalar, move |Context { wave, shared, .. }| {
        for &(counter, outstanding) in &limits {
            wave.waits.wait(counter, outstanding, &mut wave.clock);
        }
        shared.arrivals.settle(wave, &mut shared.races)
    }))
}

/// How many operations of each counter a wait leaves in flight. `None` if `stem` is no wait.
pub(crate) fn wait_limits(gpu: Gpu, stem: &str, imm: usize) -> Option<Vec<(Counter, usize)>> {
    use Counter::{Lds, Load, Scalar, Store};
    let field = |shift: u32, bits: u32| (imm >> shift) & low_bits(bits) as usize;
    Some(match stem {
        // RDNA4 keeps the old instruction, as a wait for everything.
        "waitcnt" if gpu.features().counters == Counters::Split => {
            vec![(Load, 0), (Store, 0), (Lds, 0), (Scalar, 0)]
        }
        "waitcnt" => {
            let counts = Waitcnt::unpack(imm as i32, gpu);
            vec![(Load, counts.vm.into()), (Lds, counts.lgkm.into())]
        }
        "waitcnt_vscnt" | "wait_storecnt" => vec![(Store, imm)],
        "wait_loadcnt" => vec![(Load, imm)],
        "wait_dscnt" => vec![(Lds, imm)],
        "wait_kmcnt" => vec![(Scalar, imm)],
        "wait_loadcnt_dscnt" => vec![(Load, field(8, 6)), (Lds, field(0, 6))],
        "wait_storecnt_dscnt" => vec![(Store, field(8, 6)), (Lds, field(0, 6))],
        "waitcnt_depctr" | "wait_samplecnt" | "wait_bvhcnt" | "wait_expcnt" => Vec::new(),
        _ => return None,
    })
}

fn insert(word: u32, value: u32, shift: u32, bits: u32) -> u32 {
    let mask = (low_bits(bits) << shift) as u32;
    (word & !mask) | ((value << shift) & mask)
}

/// `s_getreg` and `s_setreg`, on a run of bits of one register.
fn hardware_register(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Prepared> {
    const MODE: u32 = 1;
    const FLAT_SCRATCH_LOW: u32 = 20;
    const FLAT_SCRATCH_HIGH: u32 = 21;
    const CYCLES: u32 = 29;
    let imm = u32::from(inst.mods.imm as u16);
    let (id, shift, bits) = (imm & 63, (imm >> 6) & 31, (imm >> 11) + 1);
    let is_high = id == CYCLES + 1 && machine.features.long_cycle_register;
    if name.stem == "getreg" && (id == CYCLES || is_high) {
        let (destination, shift) = (scalar_of(inst.defs[0])?, shift + if is_high { 32 } else { 0 });
        return Ok(simple(machine.costs.scalar, move |wave| {
            wave.set_scalar(destination, false, wave.clock >> shift & low_bits(bits));
        }));
    }
    let register: fn(&mut Wave) -> &mut u32 = match id {
        MODE => |wave| &mut wave.mode.0,
        FLAT_SCRATCH_LOW => |wave| &mut wave.flat_scratch[0],
        FLAT_SCRATCH_HIGH => |wave| &mut wave.flat_scratch[1],
        _ => return Ok(stop(FaultKind::Unsupported, "this hardware register is not emulated")),
    };
    let (source, destination) = (Place::of(inst.srcs[0], Type::U32)?, scalar_of(inst.defs[0])?);
    let reads = name.stem == "getreg";
    Ok(Prepared::new(machine.costs.scalar, move |Context { wave, .. }| {
        let old = *register(wave);
        if reads {
            wave.set_scalar(destination, false, u64::from(old >> shift) & low_bits(bits));
        } else {
            *register(wave) = insert(old, source.read(wave, false, 0) as u32, shift, bits);
        }
        Ok(())
    }))
}
