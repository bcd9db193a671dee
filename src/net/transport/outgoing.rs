//! The sending half of a reliable stream of bytes: what to send, and what to send again.

use super::WINDOW_BYTES;
use super::packet::{ACK_RANGES_MAX, OFFSET_BITS};
use super::repair::SYMBOL_BYTES;
use crate::net::wire::widen;
use rangemap::RangeSet;
use std::collections::VecDeque;
use std::ops::Range;

#[derive(Default)]
pub struct Outgoing {
    /// The stream from `base` on. It starts on a whole symbol, which repair may still need.
    bytes: VecDeque<u8>,
    base: u64,
    /// Nothing before this is owed to the peer.
    settled: u64,
    /// Where the peer says its unbroken run ends. It trails `settled` after an `abandon`.
    peer_offset: u64,
    /// Everything before this has been sent once.
    sent: u64,
    /// What has been sent and not acknowledged.
    owed: RangeSet<u64>,
    /// The part of that which is known to be lost.
    lost: RangeSet<u64>,
    /// What was sent when, oldest first.
    flights: VecDeque<(f64, Range<u64>)>,
    /// The last acknowledgement was cut short here, so nothing is known past it.
    unknown_from: Option<u64>,
}

impl Outgoing {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
    }

    /// Gives up on everything so far. Returns the offset at which the stream goes on.
    pub fn abandon(&mut self) -> u64 {
        // The gap keeps the peer from reading on into what follows as if nothing were missing.
        let start = (self.sent + 1).next_multiple_of(SYMBOL_BYTES as u64);
        let peer_offset = self.peer_offset;
        *self = Outgoing {
            base: start,
            settled: start,
            sent: start,
            peer_offset,
            ..Self::default()
        };
        start
    }

    /// From the first byte that the peer may lack to the last one sent.
    pub fn unsettled(&self) -> Range<u64> {
        self.settled..self.sent
    }

    /// Bytes that the peer does not have, whether sent or not.
    pub fn backlog(&self) -> usize {
        total(&self.owed) + self.unsent()
    }

    /// Bytes that could go now, for the first time or again.
    pub fn ready(&self) -> usize {
        total(&self.lost) + self.unsent().min(self.window_left())
    }

    pub fn has_losses(&self) -> bool {
        !self.lost.is_empty()
    }

    pub fn copy(&self, range: Range<u64>) -> Vec<u8> {
        let within = (range.start - self.base) as usize..(range.end - self.base) as usize;
        self.bytes.range(within).copied().collect()
    }

    /// Up to `room` bytes that were lost.
    pub fn take_lost(&mut self, now: f64, room: usize) -> Option<Range<u64>> {
        let range = clip(self.lost.first()?, room)?;
        self.lost.remove(range.clone());
        self.flights.push_back((now, range.clone()));
        Some(range)
    }

    /// Up to `room` bytes that have never been sent.
    pub fn take_unsent(&mut self, now: f64, room: usize) -> Option<Range<u64>> {
        let available = self.unsent().min(self.window_left()) as u64;
        let range = clip(&(self.sent..self.sent + available), room)?;
        self.sent = range.end;
        self.owed.insert(range.clone());
        self.flights.push_back((now, range.clone()));
        Some(range)
    }

    /// Treats the longest-unanswered data before `end` as lost, rather than wait a round trip to
    /// hear that it was. Returns whether there was any.
    pub fn suspect_oldest(&mut self, now: f64, end: u64) -> bool {
        let suspect = |(at, range): &(f64, Range<u64>)| {
            *at < now && range.start < end && self.owed.overlaps(range)
        };
        let oldest = self.flights.iter().position(suspect);
        let flight = oldest.and_then(|index| self.flights.remove(index));
        flight.map(|(_, range)| self.mark_lost(&range)).is_some()
    }

    pub fn acknowledge(&mut self, short_offset: u64, ranges: &[Range<u64>]) {
        let offset = widen(short_offset, OFFSET_BITS, self.peer_offset);
        if offset < self.peer_offset || offset > self.sent {
            return;
        }
        self.peer_offset = offset;
        let held = ranges
            .iter()
            .map(|range| offset + range.start..offset + range.end);
        self.unknown_from = held.clone().nth(ACK_RANGES_MAX - 1).map(|last| last.end);
        for range in held
            .take(ACK_RANGES_MAX)
            .chain((offset > 0).then_some(0..offset))
        {
            self.owed.remove(range.clone());
            self.lost.remove(range);
        }
        self.settled = self.owed.first().map_or(self.sent, |range| range.start);
        let base = self.settled - self.settled % SYMBOL_BYTES as u64;
        self.bytes.drain(..(base - self.base) as usize);
        self.base = base;
    }

    /// Whatever was sent up to `time` and is still owed has been lost.
    pub fn judge(&mut self, time: f64) {
        let known_until = self.unknown_from.unwrap_or(u64::MAX);
        let mut unjudged = Vec::new();
        while let Some((at, range)) = self.flights.pop_front_if(|(at, _)| *at <= time) {
            if range.start < known_until {
                self.mark_lost(&range);
            } else {
                unjudged.push((at, range));
            }
        }
        unjudged
            .into_iter()
            .rev()
            .for_each(|flight| self.flights.push_front(flight));
    }

    fn mark_lost(&mut self, range: &Range<u64>) {
        for owed in self.owed.overlapping(range) {
            self.lost
                .insert(owed.start.max(range.start)..owed.end.min(range.end));
        }
    }

    fn unsent(&self) -> usize {
        self.bytes.len() - (self.sent - self.base) as usize
    }

    fn window_left(&self) -> usize {
        (self.peer_offset + WINDOW_BYTES).saturating_sub(self.sent) as usize
    }
}

fn total(ranges: &RangeSet<u64>) -> usize {
    ranges
        .iter()
        .map(|range| (range.end - range.start) as usize)
        .sum()
}

fn clip(range: &Range<u64>, room: usize) -> Option<Range<u64>> {
    Some(range.start..range.end.min(range.start + room as u64)).filter(|range| !range.is_empty())
}
