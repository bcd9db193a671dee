//! A packet being filled.

use crate::net::limits::{DATAGRAM_BYTES_MAX, DATAGRAM_OVERHEAD_BYTES};
use crate::net::secure::SEAL_BYTES;
use crate::net::transport::outgoing::Outgoing;
use crate::net::transport::packet::{DATA_HEADER_BYTES, Lane, Section};
use std::ops::Range;

/// Leaves room for what a change of address puts in front of a packet.
pub const PACKET_BYTES_MAX: usize = DATAGRAM_BYTES_MAX - SEAL_BYTES - 25;
/// What a packet costs on the line before it says anything.
pub const WRAPPING_BYTES: usize = DATAGRAM_OVERHEAD_BYTES + SEAL_BYTES;

pub struct Draft {
    pub now: f64,
    pub bytes: Vec<u8>,
    /// The size that keeps the line clear for the next packet.
    pub size: usize,
}

impl Draft {
    /// Stream bytes that fit before the packet reaches `size`.
    pub fn room_until(&self, size: usize) -> usize {
        size.min(PACKET_BYTES_MAX)
            .saturating_sub(self.bytes.len() + DATA_HEADER_BYTES)
    }

    pub fn room(&self) -> usize {
        self.room_until(self.size)
    }

    /// The same, however long the next packet must then wait.
    pub fn room_at_most(&self) -> usize {
        self.room_until(PACKET_BYTES_MAX)
    }

    /// What the packet will cost on the line.
    pub fn cost(&self) -> usize {
        self.bytes.len() + WRAPPING_BYTES
    }

    pub fn add(&mut self, section: &Section) {
        section.write(&mut self.bytes);
    }

    pub fn add_data(&mut self, lane: Lane, stream: &Outgoing, range: Range<u64>) {
        self.add(&Section::Data {
            lane,
            offset: range.start,
            bytes: &stream.copy(range),
        });
    }

    /// Adds what has been lost, until the packet reaches `size`.
    pub fn add_lost(&mut self, lane: Lane, stream: &mut Outgoing, size: usize) {
        while let Some(lost) = stream.take_lost(self.now, self.room_until(size)) {
            self.add_data(lane, stream, lost);
        }
    }

    /// Adds what has been lost and then what is new, as far as there is room.
    pub fn add_waiting(&mut self, lane: Lane, stream: &mut Outgoing) {
        self.add_lost(lane, stream, self.size);
        if let Some(new) = stream.take_unsent(self.now, self.room()) {
            self.add_data(lane, stream, new);
        }
    }
}
