//! The protocol's limits, each with its reason.

use crate::frame::TICKS_PER_SECOND;

/// Passes any path unfragmented: IPv6 guarantees 1,280, less headers and room for a tunnel.
pub const DATAGRAM_BYTES_MAX: usize = 1200;
/// IP (20), UDP (8) and PPP (7): what a datagram costs on a modem beside its payload.
pub const DATAGRAM_OVERHEAD_BYTES: usize = 35;

/// Past three seconds a prediction is fiction, so the picture holds instead.
pub const HORIZON_TICKS_MAX: u64 = 3 * TICKS_PER_SECOND;
/// After this long without input the autopilot takes a seat, and its presses expire.
pub const SILENCE_TICKS_MAX: u64 = TICKS_PER_SECOND;

/// Enough for a dozen tries at each step of the handshake on the slowest link.
pub const DIAL_SECONDS_MAX: f64 = 10.0;
/// A connection outlasts a tunnel or a router's restart.
pub const SILENCE_SECONDS_MAX: f64 = 90.0;
/// How long a seat and its score wait for a pilot who has gone, unless the match fills up.
pub const SEAT_KEPT_SECONDS: f64 = 600.0;

/// A chat line or a command.
pub const MESSAGE_BYTES_MAX: usize = 4096;
/// Unacknowledged messages to one peer. Past this, sending fails.
pub const MESSAGE_BACKLOG_BYTES_MAX: usize = 64 * 1024;
/// Twenty times the snapshot of a battle of 10,000 craft.
pub const BULK_BYTES_MAX: usize = 16 << 20;
/// A coded frame: every seat joining at once with the longest callsign, and room to spare.
pub const FRAME_BYTES_MAX: usize = 64 * 1024;
/// Half-finished handshakes, all from proven addresses: two for each seat.
pub const HANDSHAKES_MAX: usize = 512;
