//! The encoder and the decoder are each other's inverse, and neither panics.

use cranelift_amdgpu_isa::*;
use fastrand::Rng;

use crate::generate;

/// The bits of `op_sel_hi` that mean nothing are not kept.
fn without_ignored_bits(mut inst: Inst) -> Inst {
    let has_halves = inst.op.name().starts_with("v_pk_") || inst.op.is(Flags::MIXED);
    let sources = if has_halves { inst.op.info().srcs.len().min(3) } else { 0 };
    inst.mods.op_sel_hi &= (1 << sources) - 1;
    inst
}

#[test]
fn every_row_decodes_to_what_was_encoded() {
    let mut rng = Rng::with_seed(1);
    for gpu in Gpu::representatives() {
        for (op, form) in generate::rows(gpu) {
            for inst in generate::variations(gpu, op, form, 4, &mut rng) {
                let mut bytes = Vec::new();
                gpu.encode(&inst, &mut bytes).unwrap();
                let context = || format!("{gpu}: {}", gpu.display(&inst));
                let decoded =
                    gpu.decode(&bytes).unwrap_or_else(|error| panic!("{}: {error}", context()));
                assert_eq!(
                    without_ignored_bits(decoded.inst),
                    without_ignored_bits(inst),
                    "{}",
                    context()
                );
                assert_eq!((decoded.size, gpu.encoded_size(&inst)), (bytes.len(), bytes.len()));
                assert_eq!(
                    gpu.decode(&bytes[..bytes.len() - 1]),
                    Err(DecodeError::Truncated),
                    "{}",
                    context()
                );
            }
        }
    }
}

#[test]
fn every_pair_decodes_to_what_was_encoded() {
    let mut rng = Rng::with_seed(2);
    for gpu in Gpu::representatives() {
        for (first, second) in generate::pairs(gpu, 1, &mut rng) {
            let mut bytes = Vec::new();
            gpu.encode_dual(&first, &second, &mut bytes).unwrap();
            let expected = Decoded { inst: first, partner: Some(second), size: bytes.len() };
            assert_eq!(gpu.decode(&bytes), Ok(expected));
        }
    }
}

#[test]
fn any_bytes_give_an_error_or_an_instruction_that_encodes() {
    let mut rng = Rng::with_seed(3);
    for gpu in Gpu::representatives() {
        let mut accepted = 0;
        for _ in 0..30_000 {
            // Sparse bits after the opcode make legal instructions likelier.
            let bytes = (rng.u128(..) & (rng.u128(..) & rng.u128(..) | 0xffff_0000)).to_le_bytes();
            let Ok(decoded) = gpu.decode(&bytes[..rng.usize(..=16)]) else { continue };
            let mut again = Vec::new();
            match decoded.partner {
                Some(partner) => gpu.encode_dual(&decoded.inst, &partner, &mut again).unwrap(),
                None => gpu.encode(&decoded.inst, &mut again).unwrap(),
            }
            assert_eq!(gpu.decode(&again), Ok(decoded), "{gpu}: {bytes:02x?}");
            accepted += 1;
        }
        assert!(accepted > 3000, "{gpu} decoded only {accepted}");
    }
}

#[test]
fn an_illegal_instruction_appends_nothing_and_can_be_printed() {
    let mut rng = Rng::with_seed(4);
    for gpu in Gpu::representatives() {
        for (op, form) in generate::rows(gpu) {
            let mut inst = generate::variations(gpu, op, form, 0, &mut rng)[0];
            for _ in 0..6 {
                inst = generate::mutate(gpu, inst, &mut rng);
            }
            let mut bytes = Vec::new();
            assert_eq!(gpu.encode(&inst, &mut bytes).is_err(), bytes.is_empty());
            assert!(gpu.display(&inst).to_string().starts_with(gpu.mnemonic(op)));
        }
    }
}
