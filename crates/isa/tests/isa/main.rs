//! The table, the encoder, the decoder and the printer, against each other and against LLVM.

mod generate;
mod gpus;
mod llvm;
mod round_trip;
mod table;
