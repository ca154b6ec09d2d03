//! The host's side of ROCm's hostcalls, for the one service that the emulator has: `printf`.
//!
//! A wave takes a packet off one stack, fills it, pushes it on another, rings a doorbell, and spins
//! until the host has answered. A message comes in pieces of up to seven words for each lane.

use amdgpu_object::printf::{self, Message};

use crate::error::{Checked, Error, FaultKind};
use crate::memory::{Memory, Protection};
use crate::wave::lanes;

/// A workgroup has fewer waves, and only one runs at a time.
const PACKETS: usize = 64;

/// The buffer starts with the addresses of the headers, the payloads and the doorbell, the tops of
/// the two stacks, and the mask that takes the tag off a packet's number.
const READY_STACK: usize = 32;
/// A signal, whose third word points to a mailbox and whose fourth is the event to post there.
const DOORBELL: usize = 64;
const MAILBOX: usize = 128;
/// Each has the next packet, the active lanes, and then the service and a flag that the host clears.
const HEADERS: usize = 256;
const HEADER_BYTES: usize = 24;
const PAYLOADS: usize = HEADERS + PACKETS * HEADER_BYTES;
const LANE_BYTES: usize = 64;
const PAYLOAD_BYTES: usize = 64 * LANE_BYTES;
const BUFFER_BYTES: usize = PAYLOADS + PACKETS * PAYLOAD_BYTES;

const PRINTF_SERVICE: u32 = 2;
/// A piece's first word has these flags, its length from bit 5, and its message's number from bit 8.
const BEGINS: u64 = 1;
const ENDS: u64 = 2;

pub(crate) struct Host {
    pub buffer: u64,
    /// The bytes so far of each message that has begun.
    pieces: Vec<Vec<u8>>,
    pub printed: Vec<Message>,
}

fn word(buffer: &[u8], offset: usize) -> u64 {
    u64::from_le_bytes(buffer[offset..][..8].try_into().expect("it has 8 bytes"))
}

fn set_word(buffer: &mut [u8], offset: usize, value: u64) {
    buffer[offset..][..8].copy_from_slice(&value.to_le_bytes());
}

impl Host {
    pub fn new(memory: &mut Memory) -> Result<Self, Error> {
        let address = memory.allocate_with(&vec![0; BUFFER_BYTES], Protection::Writable)?;
        let buffer = memory.get_mut(address, BUFFER_BYTES).expect("it was just made");
        let at = |offset: usize| address + offset as u64;
        // The tag keeps packet 0 from looking like a stack's end.
        let tagged = |packet: usize| (PACKETS + packet) as u64;
        let start = [at(HEADERS), at(PAYLOADS), at(DOORBELL), tagged(0), 0, PACKETS as u64 - 1];
        let links = (1..PACKETS).map(|next| (HEADERS + (next - 1) * HEADER_BYTES, tagged(next)));
        let signal = [(DOORBELL + 16, at(MAILBOX)), (DOORBELL + 24, 1)];
        for (offset, value) in (0..).step_by(8).zip(start).chain(links).chain(signal) {
            set_word(buffer, offset, value);
        }
        Ok(Self { buffer: address, pieces: Vec::new(), printed: Vec::new() })
    }

    /// Answers every packet that is ready, and says whether there was any.
    pub fn serve(&mut self, memory: &mut Memory) -> Checked<bool> {
        let buffer = memory.get_mut(self.buffer, BUFFER_BYTES).expect("it outlives the launch");
        let first = word(buffer, READY_STACK);
        let mut next = first;
        set_word(buffer, READY_STACK, 0);
        for _ in 0..PACKETS {
            if next == 0 {
                break;
            }
            let packet = next as usize % PACKETS;
            let header = HEADERS + packet * HEADER_BYTES;
            let service = word(buffer, header + 16) as u32;
            if service != PRINTF_SERVICE {
                let message = format_args!("the host's service {service} is not emulated");
                return Err(FaultKind::Unsupported.because(message));
            }
            for lane in lanes(word(buffer, header + 8)) {
                let start = PAYLOADS + packet * PAYLOAD_BYTES + lane * LANE_BYTES;
                self.take_piece(&mut buffer[start..][..LANE_BYTES])?;
            }
            set_word(buffer, header + 16, service.into());
            next = word(buffer, header);
        }
        Ok(first != 0)
    }

    /// Leaves the answer in the piece's first word.
    fn take_piece(&mut self, piece: &mut [u8]) -> Checked {
        let mut control = word(piece, 0);
        if control & BEGINS != 0 {
            control = control & 0xfe | (self.pieces.len() as u64) << 8;
            self.pieces.push(Vec::new());
        }
        let unknown = || FaultKind::Unsupported.because("a message to the host has no beginning");
        let bytes = self.pieces.get_mut((control >> 8) as usize).ok_or_else(unknown)?;
        bytes.extend(&piece[8..][..8 * (control >> 5 & 7) as usize]);
        if control & ENDS != 0 {
            let message = printf::hostcall_message(&std::mem::take(bytes));
            control = message.text.len() as u64;
            self.printed.push(message);
        }
        set_word(piece, 0, control);
        Ok(())
    }
}
