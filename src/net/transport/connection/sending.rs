//! When a connection sends a packet, and what goes into it.

use super::{Connection, Role};
use crate::frame::TICK_SECONDS;
use crate::net::limits::{DATAGRAM_BYTES_MAX, DATAGRAM_OVERHEAD_BYTES};
use crate::net::secure::SEAL_BYTES;
use crate::net::transport::pacer::Appetite;
use crate::net::transport::packet::{DATA_HEADER_BYTES, LANES, Lane, Report, Section};
use crate::net::transport::repair::{self, REPAIR_WINDOW_BYTES, SYMBOL_BYTES};
use std::ops::Range;

/// Leaves room for what a change of address puts in front of a packet.
const PACKET_BYTES_MAX: usize = DATAGRAM_BYTES_MAX - SEAL_BYTES - 25;
/// What a packet costs on the line before it says anything.
const WRAPPING_BYTES: usize = DATAGRAM_OVERHEAD_BYTES + SEAL_BYTES;
/// A packet every tick is then a third of the line at most.
const FAST_RATE: f64 = 16_000.0;
/// While catching up, packets this long waste little on wrapping and still steer the pacer.
const BULK_PACKET_SECONDS: f64 = 0.2;
/// A peer silent for this long is sent only keep-alives, until it answers.
const QUIET_SECONDS: f64 = 2.5;
/// Often enough that the end of an outage is noticed at once.
const KEEP_ALIVE_SECONDS: f64 = 0.2;
/// Reports cost the host's scarce direction, and the client needs only a few a second.
const HOST_REPORT_SECONDS: f64 = 0.12;
/// Repair aims to leave this share of packets unable to close every gap before them.
const GAP_SHARE: f64 = 0.003;
/// Above this loss, spare room goes to guessing what was lost.
const LOSSY: f64 = 0.08;

/// A packet being filled.
struct Draft {
    now: f64,
    bytes: Vec<u8>,
    /// The size that keeps the line clear for the next packet.
    size: usize,
}

impl Draft {
    /// Stream bytes that fit before the packet reaches `size`.
    fn room_until(&self, size: usize) -> usize {
        size.min(PACKET_BYTES_MAX)
            .saturating_sub(self.bytes.len() + DATA_HEADER_BYTES)
    }

    fn room(&self) -> usize {
        self.room_until(self.size)
    }
}

impl Connection {
    /// Whether the link has bandwidth to spare.
    pub fn is_fast(&self) -> bool {
        self.pacer.rate() >= FAST_RATE
    }

    fn is_lossy(&self) -> bool {
        self.gauge.loss() > LOSSY
    }

    /// Whether the peer may well lack more frames than one packet can make up for.
    pub fn may_have_gap(&self) -> bool {
        let frames = &self.streams[Lane::Frames as usize].outgoing;
        self.is_lossy() || frames.has_losses() || frames.backlog() > PACKET_BYTES_MAX / 2
    }

    /// Whether the peer is being sent only keep-alives.
    pub fn is_quiet(&self, now: f64) -> bool {
        self.silence(now) > QUIET_SECONDS
    }

    /// Whether the frames waiting to go are more than the line clears in a moment.
    pub fn is_behind(&self) -> bool {
        self.streams[Lane::Frames as usize].outgoing.ready() as f64 > 0.25 * self.pacer.rate()
    }

    /// The time between packets while there is news every tick.
    pub fn interval(&self) -> f64 {
        let ticks = match self.role {
            _ if self.is_fast() => 1,
            Role::Client => 2,
            // On a lossy line each packet lost is a wait for the next, so they go more often.
            Role::Host if self.pacer.rate() > FAST_RATE / 2.0 => 2,
            Role::Host if self.is_lossy() => 3,
            Role::Host => 4,
        };
        f64::from(ticks) * TICK_SECONDS
    }

    /// Whether to write a packet now. `news` says that the caller has a note worth one.
    pub fn is_due(&self, now: f64, news: bool) -> bool {
        let waited = now - self.sent_at + TICK_SECONDS / 2.0;
        let ready: usize = self
            .streams
            .iter()
            .map(|stream| stream.outgoing.ready())
            .sum();
        let has_news = news || self.ack_owed || ready > 0;
        let talking = (has_news && waited >= self.interval()) || ready >= PACKET_BYTES_MAX;
        self.pacer.is_free(now)
            && (waited >= KEEP_ALIVE_SECONDS || (talking && !self.is_quiet(now)))
    }

    /// The next datagram. `notes` all go in it, and `extra` does if it is a small part of the room.
    /// A `live` peer is waiting for each frame, so delay matters more than throughput.
    pub fn write(
        &mut self,
        now: f64,
        notes: &[Vec<u8>],
        extra: Option<&[u8]>,
        live: bool,
    ) -> Vec<u8> {
        let seconds = if live {
            self.interval()
        } else {
            BULK_PACKET_SECONDS
        };
        let size = self.pacer.room(now, seconds).saturating_sub(WRAPPING_BYTES);
        let mut draft = Draft {
            now,
            bytes: Vec::new(),
            size,
        };
        self.write_feedback(&mut draft);
        for note in notes {
            Section::Note(note).write(&mut draft.bytes);
        }
        let mut appetite = Appetite::Sated;
        if !self.is_quiet(now) {
            appetite = self.write_streams(&mut draft, extra, live);
            if let Some(padding) = self.pacer.take_probe(now, &self.gauge) {
                Section::Padding(padding.min(draft.room_until(PACKET_BYTES_MAX)))
                    .write(&mut draft.bytes);
            }
        }
        let cost = draft.bytes.len() + WRAPPING_BYTES;
        self.gauge.note_sent(now, cost);
        self.pacer.note_sent(now, cost, appetite);
        self.sent_at = now;
        self.cipher.seal(&draft.bytes)
    }

    /// A datagram with only this note in it, outside the pacer. Nothing may be written after it.
    pub fn write_last(&mut self, note: &[u8]) -> Vec<u8> {
        let mut packet = Vec::new();
        Section::Note(note).write(&mut packet);
        self.cipher.seal(&packet)
    }

    fn write_feedback(&mut self, draft: &mut Draft) {
        let now = draft.now;
        let sparing = self.role == Role::Host && !self.is_fast() && !self.ack_owed;
        if sparing && now - self.reported_at < HOST_REPORT_SECONDS {
            return;
        }
        if let Some(arrival) = self.unreported.take() {
            self.reported_at = now;
            let report = Report {
                number: arrival.number as u16,
                arrived_ms: (arrival.at * 1000.0).round() as u64 as u16,
                held_ms: ((now - arrival.at) * 1000.0) as u8,
                count: arrival.count,
            };
            Section::Report(report).write(&mut draft.bytes);
        }
        for (lane, stream) in LANES.into_iter().zip(&self.streams) {
            // Frames are always acknowledged, so that an outage is not mistaken for their loss.
            if stream
                .data_at
                .is_some_and(|at| lane == Lane::Frames || now - at < 2.0)
            {
                stream.incoming.ack(lane).write(&mut draft.bytes);
            }
        }
        self.ack_owed = false;
    }

    fn write_streams(&mut self, draft: &mut Draft, extra: Option<&[u8]>, live: bool) -> Appetite {
        let waiting = |this: &Self, lanes: &[Lane]| {
            lanes
                .iter()
                .any(|&lane| this.streams[lane as usize].outgoing.ready() > 0)
        };
        let others = [Lane::Messages, Lane::Bulk];
        let mut repaired = true;
        if live {
            // Frames go even if the next packet must wait for them: fewer packets waste less.
            let size = self
                .pacer
                .room(draft.now, BULK_PACKET_SECONDS)
                .max(draft.size);
            while self.write_lost(draft, Lane::Frames, size) {}
            let room = draft.room_until(size);
            if let Some(new) = self.outgoing(Lane::Frames).take_unsent(draft.now, room) {
                let spare = draft.room().saturating_sub((new.end - new.start) as usize);
                let extra = extra.filter(|extra| extra.len() < spare / 2);
                let spare = spare - extra.map_or(0, |extra| extra.len() + 3);
                let spare = if waiting(self, &others) {
                    spare / 2
                } else {
                    spare
                };
                repaired = self.write_protected(draft, new, spare, extra);
            }
        } else {
            self.write_lane(draft, Lane::Frames);
        }
        // However full the line is, a message creeps through.
        draft.size = draft.size.max(draft.bytes.len() + DATA_HEADER_BYTES + 8);
        others
            .into_iter()
            .for_each(|lane| self.write_lane(draft, lane));
        if self.is_lossy() {
            self.write_suspects(draft, live);
        }
        match (waiting(self, &LANES), repaired) {
            (true, _) if !live || self.is_fast() => Appetite::Hungry,
            (false, true) => Appetite::Sated,
            _ => Appetite::Peckish,
        }
    }

    /// Writes the `new` frames, with up to `spare` bytes that make up for lost packets before them.
    /// Returns whether that was as much as the loss calls for.
    fn write_protected(
        &mut self,
        draft: &mut Draft,
        new: Range<u64>,
        spare: usize,
        extra: Option<&[u8]>,
    ) -> bool {
        let settled = self.outgoing(Lane::Frames).unsettled().start;
        let unacknowledged = (new.start - settled) as usize;
        let wanted = if self.is_fast() {
            unacknowledged
        } else {
            self.repair_wanted(&new)
        };
        self.frame_starts.push_front(new.start);
        self.frame_starts.truncate(16);
        if unacknowledged <= wanted.min(spare) {
            // Repeating it all is the simplest case of repair: this packet can be read alone.
            self.write_data(draft, Lane::Frames, settled..new.end);
            return true;
        }
        let whole = |offset: u64| offset - offset % SYMBOL_BYTES as u64;
        let end = whole(new.end);
        let start = whole(settled).max(end.saturating_sub(REPAIR_WINDOW_BYTES));
        // A loss spoils the symbols at both its ends, hence one more.
        let count = (wanted.div_ceil(SYMBOL_BYTES) + 1).min(spare / SYMBOL_BYTES);
        self.write_data(draft, Lane::Frames, new);
        if count > 0 && start < end {
            let window = self.outgoing(Lane::Frames).copy(start..end);
            let sums = &repair::sums(self.cipher.next_number(), &window, count);
            Section::Repair {
                symbols: (end - start) / SYMBOL_BYTES as u64,
                sums,
            }
            .write(&mut draft.bytes);
        }
        if let Some(extra) = extra {
            Section::Note(extra).write(&mut draft.bytes);
        }
        wanted <= spare
    }

    /// As many bytes as the last few packets' frames: as many packets as may be lost in a row.
    fn repair_wanted(&self, new: &Range<u64>) -> usize {
        let run = (GAP_SHARE.ln() / self.gauge.loss().max(0.001).ln()).ceil() as usize - 1;
        let first = self.frame_starts.iter().take(run.max(1)).next_back();
        first.map_or(0, |first| (new.start - first) as usize)
    }

    /// Fills spare room with what is in flight and beyond the reach of repair. At a fifth lost,
    /// waiting to hear about each loss would cost the end of a transfer several round trips.
    fn write_suspects(&mut self, draft: &mut Draft, live: bool) {
        for lane in LANES {
            let stream = self.outgoing(lane);
            let protected = if live && lane == Lane::Frames {
                REPAIR_WINDOW_BYTES
            } else {
                0
            };
            let end = stream.unsettled().end.saturating_sub(protected);
            if draft.room() > 0 && !stream.has_losses() && stream.suspect_oldest(draft.now, end) {
                while self.write_lost(draft, lane, draft.size) {}
            }
        }
    }

    fn write_lane(&mut self, draft: &mut Draft, lane: Lane) {
        while self.write_lost(draft, lane, draft.size) {}
        if let Some(new) = self.outgoing(lane).take_unsent(draft.now, draft.room()) {
            self.write_data(draft, lane, new);
        }
    }

    fn write_lost(&mut self, draft: &mut Draft, lane: Lane, size: usize) -> bool {
        let lost = self
            .outgoing(lane)
            .take_lost(draft.now, draft.room_until(size));
        lost.map(|range| self.write_data(draft, lane, range))
            .is_some()
    }

    fn write_data(&mut self, draft: &mut Draft, lane: Lane, range: Range<u64>) {
        let bytes = &self.outgoing(lane).copy(range.clone());
        Section::Data {
            lane,
            offset: range.start,
            bytes,
        }
        .write(&mut draft.bytes);
    }
}
