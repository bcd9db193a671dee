//! The receiving half of a reliable stream of bytes: it puts pieces back in order.

use super::WINDOW_BYTES;
use super::packet::{ACK_RANGES_MAX, Lane, OFFSET_BITS, Section};
use super::repair::REPAIR_WINDOW_BYTES;
use crate::net::wire::widen;
use rangemap::RangeSet;
use std::ops::Range;

/// Far more separate pieces than loss leaves in a window. It bounds what a peer can make us track.
const PIECES_MAX: usize = 2048;

#[derive(Default)]
pub struct Incoming {
    /// The stream from `base` on, with zeros in its gaps.
    bytes: Vec<u8>,
    base: u64,
    /// The reader has had everything before this.
    consumed: u64,
    held: RangeSet<u64>,
}

impl Incoming {
    /// Where the unbroken run ends.
    pub fn offset(&self) -> u64 {
        self.held
            .get(&self.consumed)
            .map_or(self.consumed, |run| run.end)
    }

    pub fn has_gap(&self) -> bool {
        self.held
            .last()
            .is_some_and(|last| last.end > self.offset())
    }

    pub fn widen(&self, short_offset: u64) -> u64 {
        widen(short_offset, OFFSET_BITS, self.offset())
    }

    pub fn insert(&mut self, offset: u64, bytes: &[u8]) {
        let range = offset.max(self.base)..offset + bytes.len() as u64;
        let crowded = self.held.len() >= PIECES_MAX && offset > self.offset();
        // A reader that falls far behind stops the stream, and so bounds this buffer.
        if range.is_empty() || crowded || range.end > self.consumed + 2 * WINDOW_BYTES {
            return;
        }
        let within = self.within(&range);
        self.bytes.resize(self.bytes.len().max(within.end), 0);
        self.bytes[within].copy_from_slice(&bytes[(range.start - offset) as usize..]);
        self.held.insert(range);
    }

    /// The bytes that are in order and not yet consumed.
    pub fn readable(&self) -> &[u8] {
        self.bytes
            .get(self.within(&(self.consumed..self.offset())))
            .unwrap_or_default()
    }

    pub fn consume(&mut self, count: usize) {
        self.consumed += count as u64;
        // Repair needs what came just before a gap. Dropping the rest in batches keeps this cheap.
        if self.consumed - self.base > 4 * REPAIR_WINDOW_BYTES {
            self.forget_before(self.consumed - 2 * REPAIR_WINDOW_BYTES);
        }
    }

    /// Goes on from `offset`, without what came before. Returns false for an impossible offset.
    pub fn skip_to(&mut self, offset: u64) -> bool {
        let possible = (self.consumed..=self.offset() + 2 * WINDOW_BYTES).contains(&offset);
        if possible {
            self.consumed = offset;
            self.forget_before(offset);
        }
        possible
    }

    /// The parts of `range` that have not arrived, or are no longer kept.
    pub fn gaps<'a>(&'a self, range: &'a Range<u64>) -> impl Iterator<Item = Range<u64>> + 'a {
        self.held.gaps(range)
    }

    /// What is stored for `range`, which must have arrived.
    pub fn stored(&self, range: &Range<u64>) -> &[u8] {
        &self.bytes[self.within(range)]
    }

    pub fn ack(&self, lane: Lane) -> Section<'static> {
        let offset = self.offset();
        let ranges = (self.held.iter())
            .filter(|range| range.start > offset)
            .map(|range| range.start - offset..range.end - offset);
        Section::Ack {
            lane,
            offset,
            ranges: ranges.take(ACK_RANGES_MAX).collect(),
        }
    }

    fn forget_before(&mut self, offset: u64) {
        if offset > self.base {
            self.bytes
                .drain(..self.bytes.len().min((offset - self.base) as usize));
            self.held.remove(self.base..offset);
            self.base = offset;
        }
    }

    fn within(&self, range: &Range<u64>) -> Range<usize> {
        (range.start - self.base) as usize..(range.end - self.base) as usize
    }
}
