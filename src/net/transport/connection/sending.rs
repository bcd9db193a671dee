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
/// A peer that has reported on nothing for this long is sent only keep-alives, until it does.
const QUIET_SECONDS: f64 = 2.5;
/// Often enough that the end of an outage is noticed at once.
const KEEP_ALIVE_SECONDS: f64 = 0.2;
/// On a slow line a few reports a second must do. The host has the more to decide by them.
const HOST_REPORT_SECONDS: f64 = 0.16;
const CLIENT_REPORT_SECONDS: f64 = 0.09;
/// Repair aims to leave this share of packets unable to close every gap before them.
const GAP_SHARE: f64 = 0.003;
/// Packets further apart than this are worth trying for more of the line.
const CROWDED_GAP_SECONDS: f64 = 0.1;
/// A line that never settles is flown on all the same, after this long.
const SOUNDING_SECONDS_MAX: f64 = 8.0;
const STALL_SECONDS: f64 = 0.7;
const WARM_UP_SECONDS: f64 = 1.0;
/// Below this loss, two packets in a row are hardly ever lost.
const RARE_LOSS: f64 = 0.04;
/// Below this round trip, asking again when they are is soon done.
const NEAR_SECONDS: f64 = 0.45;
/// Even on a full line, repair gets this many bytes for each that is lost, and this many a packet.
const REPAIR_PER_LOSS: f64 = 4.0;
const REPAIR_BYTES_MIN: usize = 24;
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
        now - self.answered_at > QUIET_SECONDS
    }

    /// Whether the frames waiting to go are more than the line clears in a moment.
    pub fn is_behind(&self) -> bool {
        self.streams[Lane::Frames as usize].outgoing.ready() as f64 > 0.25 * self.pacer.rate()
    }

    /// Whether the peer has lacked the same frame for much longer than a round trip.
    fn is_stalled(&self) -> bool {
        let unsettled = self.streams[Lane::Frames as usize].outgoing.unsettled();
        (unsettled.end - unsettled.start) as f64
            > self.frame_rate * (self.gauge.round_trip() + STALL_SECONDS)
    }

    /// The time between packets while there is news every tick.
    pub fn interval(&self) -> f64 {
        let ticks = match self.role {
            _ if self.is_fast() => 1.0,
            // A line slower than a modem may be shared, and more than this would starve the others.
            Role::Client if self.pacer.is_below_modem() => 3.0,
            // A new client gathers pace, so that a slow line is found out before its queue is long.
            Role::Client => {
                4_f64.powf((1.0 - (self.sent_at - self.born_at) / WARM_UP_SECONDS).clamp(0.0, 1.0))
            }
            Role::Host if self.pacer.rate() > FAST_RATE / 2.0 => 2.0,
            // The peer cannot use new frames until a gap is mended, and fewer packets mend more.
            Role::Host if self.is_stalled() => 8.0,
            // On a lossy line each packet lost is a wait for the next, so they go more often,
            // unless repair needs the bytes that their wrapping would take.
            Role::Host if self.is_lossy() && self.frame_rate < self.pacer.rate() / 6.0 => 3.0,
            Role::Host => 4.0,
        };
        ticks * TICK_SECONDS
    }

    /// Whether sending at full pace has shown what the line carries, and left no queue behind.
    pub fn is_sounded(&self, now: f64) -> bool {
        let warm_at = self.born_at + WARM_UP_SECONDS;
        self.is_fast() || self.pacer.is_clear_since(warm_at) || now > warm_at + SOUNDING_SECONDS_MAX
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
        let talking = (has_news && waited >= self.interval())
            || (ready >= PACKET_BYTES_MAX && self.gauge.has_baseline());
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
        // Until the empty path has been timed, a queue of our own would pass for its length.
        let is_quiet = self.is_quiet(now) || !self.gauge.has_baseline();
        let appetite = if is_quiet {
            Appetite::Sated
        } else {
            self.write_streams(&mut draft, extra, live)
        };
        let unpadded = draft.bytes.len();
        if !is_quiet && let Some(padding) = self.pacer.take_probe(now, &self.gauge) {
            Section::Padding(padding.min(draft.room_until(PACKET_BYTES_MAX)))
                .write(&mut draft.bytes);
        }
        // Input does not wait out a probe: it would be late even where the line proves fast.
        let charged = if self.role == Role::Host {
            draft.bytes.len()
        } else {
            unpadded
        };
        self.pacer
            .note_sent(now, charged + WRAPPING_BYTES, appetite);
        self.gauge
            .note_sent(now, draft.bytes.len() + WRAPPING_BYTES);
        self.packet_gap += ((now - self.sent_at).min(2.0 * self.interval().max(self.packet_gap))
            - self.packet_gap)
            / 16.0;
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
        let has_gap =
            self.streams.iter().any(|stream| stream.incoming.has_gap()) && !self.is_lossy();
        let is_waited_on = self.ack_owed && (self.role == Role::Host || has_gap);
        let is_probed = self.unreported.is_some_and(|arrival| arrival.is_probe);
        let rest = if self.role == Role::Host {
            HOST_REPORT_SECONDS
        } else {
            CLIENT_REPORT_SECONDS
        };
        if now - self.reported_at < rest && !self.is_fast() && !is_waited_on && !is_probed {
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
        let is_crowded = live && self.packet_gap > CROWDED_GAP_SECONDS;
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
            self.is_repairing = false;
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
            (false, true) if !is_crowded => Appetite::Sated,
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
        // As many packets as may be lost in a row.
        let run = (GAP_SHARE.ln() / self.gauge.loss().max(0.001).ln()).ceil() as usize - 1;
        let first = self.frame_starts.iter().take(run.max(1)).next_back();
        let recent = first.map_or(0, |first| (new.start - settled.max(*first)) as usize);
        let wanted = if self.is_fast() {
            unacknowledged
        } else {
            recent
        };
        self.frame_starts.push_front(new.start);
        self.frame_starts.truncate(16);
        // Repeating is the simplest case of repair, and the cheapest where one loss is the worst.
        // Some repair is worth delaying the next packet for: without it a loss costs a round trip.
        let essential = REPAIR_PER_LOSS * self.gauge.loss() * (new.end - new.start) as f64;
        let fits = draft
            .room_until(PACKET_BYTES_MAX)
            .saturating_sub((new.end - new.start) as usize + 4);
        let spare = spare
            .max(essential as usize)
            .max(REPAIR_BYTES_MIN)
            .min(fits);
        let is_mild = self.gauge.loss() < RARE_LOSS && self.gauge.round_trip() < NEAR_SECONDS;
        let repeats = wanted <= spare && (wanted == unacknowledged || is_mild);
        self.is_repairing = !repeats;
        if repeats {
            self.write_data(draft, Lane::Frames, new.start - wanted as u64..new.end);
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
        if let Some(extra) = extra.filter(|extra| extra.len() < draft.room_until(PACKET_BYTES_MAX))
        {
            Section::Note(extra).write(&mut draft.bytes);
        }
        wanted <= spare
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
