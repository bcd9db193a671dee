//! A connection: frames, messages and bulk transfers over sealed datagrams, under one pacer.
//!
//! Times in here are seconds on the caller's clock, and rates are bytes a second on the line,
//! each datagram's overhead included.

mod connection;
mod gauge;
mod incoming;
mod outgoing;
mod pacer;
mod packet;
mod parcels;
mod repair;

pub use connection::{Connection, Role};

/// The other end sent something that no honest peer would.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed;

/// A stream's sender stays within this many bytes of what the receiver holds in order: a tenth of a
/// second at 80 Mbit/s, and far inside the 24 bits that an offset has on the wire.
const WINDOW_BYTES: u64 = 1 << 20;
