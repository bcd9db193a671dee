//! Entropy coding of input. A game describes its input as a series of yes-or-no decisions, once, and
//! that description both writes and reads it.

mod frames;
mod odds;
mod range;

pub(super) use frames::{FrameCodec, Sealed, read_inputs, write_inputs};
pub use odds::{NAT, Weight, learned};
pub use range::{Chance, Coder, Decoder, Encoder};
