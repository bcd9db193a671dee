//! What goes into a packet, in order of priority.

use super::draft::{Draft, WRAPPING_BYTES};
use super::{Connection, Role};
use crate::net::transport::pacer::Appetite;
use crate::net::transport::packet::{DATA_HEADER_BYTES, LANES, Lane, Report, Section};
use crate::net::transport::repair::REPAIR_WINDOW_BYTES;

/// While catching up, packets this long waste little on wrapping and still steer the pacer.
pub const LONG_PACKET_SECONDS: f64 = 0.2;
/// On a slow line a few reports a second must do. The host has the more to decide by them.
const HOST_REPORT_SECONDS: f64 = 0.16;
const CLIENT_REPORT_SECONDS: f64 = 0.09;
/// Data is acknowledged for this long after it stops coming, in case some answers are lost.
const ACK_SECONDS: f64 = 2.0;
/// However full the line is, a message creeps through at this many bytes a packet.
const TRICKLE_BYTES: usize = 8;
/// Packets further apart than this are worth trying for more of the line.
const CROWDED_GAP_SECONDS: f64 = 0.1;

impl Connection {
    /// The next datagram. `note` goes in it, and `extra` does if it is a small part of the room.
    /// A `live` peer is waiting for each frame, so delay matters more than throughput.
    pub fn write(
        &mut self,
        now: f64,
        note: Option<&[u8]>,
        extra: Option<&[u8]>,
        live: bool,
    ) -> Vec<u8> {
        let seconds = if live {
            self.interval()
        } else {
            LONG_PACKET_SECONDS
        };
        let size = self.pacer.room(now, seconds).saturating_sub(WRAPPING_BYTES);
        let draft = &mut Draft {
            now,
            bytes: Vec::new(),
            size,
        };
        self.write_feedback(draft);
        note.iter().for_each(|note| draft.add(&Section::Note(note)));
        // Until the empty path has been timed, a queue of our own would pass for its length.
        let may_talk = self.gauge.has_baseline() && !self.is_quiet(now);
        let appetite = if may_talk {
            self.write_streams(draft, extra, live)
        } else {
            Appetite::Sated
        };
        let unpadded_cost = draft.cost();
        if may_talk && let Some(padding) = self.pacer.take_probe(now, &self.gauge) {
            draft.add(&Section::Padding(padding.min(draft.room_at_most())));
        }
        // Input does not wait out a probe: it would be late even where the line proves fast.
        let charged = if self.role == Role::Host {
            draft.cost()
        } else {
            unpadded_cost
        };
        self.pacer.note_sent(now, charged, appetite);
        self.gauge.note_sent(now, draft.cost());
        self.note_departure(now);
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
        if !self.is_feedback_due(now) {
            return;
        }
        if let Some(arrival) = self.unreported.take() {
            self.reported_at = now;
            draft.add(&Section::Report(Report {
                number: arrival.number as u16,
                arrived_ms: (arrival.at * 1000.0).round() as u64 as u16,
                held_ms: ((now - arrival.at) * 1000.0) as u8,
                count: arrival.count,
            }));
        }
        for (lane, stream) in LANES.into_iter().zip(&self.streams) {
            // Frames are always acknowledged, so that an outage is not mistaken for their loss.
            if stream
                .data_at
                .is_some_and(|at| lane == Lane::Frames || now - at < ACK_SECONDS)
            {
                draft.add(&stream.incoming.ack(lane));
            }
        }
        self.ack_owed = false;
    }

    fn is_feedback_due(&self, now: f64) -> bool {
        // On a lossy line there is nearly always a gap, and repair is already on its way.
        let has_rare_gap =
            !self.is_lossy() && self.streams.iter().any(|stream| stream.incoming.has_gap());
        let (is_urgent, rest) = match self.role {
            Role::Host => (self.ack_owed, HOST_REPORT_SECONDS),
            Role::Client => (self.ack_owed && has_rare_gap, CLIENT_REPORT_SECONDS),
        };
        let is_probed = self.unreported.is_some_and(|arrival| arrival.is_probe);
        self.is_fast() || is_urgent || is_probed || now - self.reported_at >= rest
    }

    fn write_streams(&mut self, draft: &mut Draft, extra: Option<&[u8]>, live: bool) -> Appetite {
        let mut is_protected = true;
        if live {
            is_protected = self.write_live_frames(draft, extra);
        } else {
            self.is_repairing = false;
            draft.add_waiting(Lane::Frames, self.outgoing(Lane::Frames));
        }
        draft.size = draft
            .size
            .max(draft.bytes.len() + DATA_HEADER_BYTES + TRICKLE_BYTES);
        for lane in [Lane::Messages, Lane::Bulk] {
            draft.add_waiting(lane, self.outgoing(lane));
        }
        if self.is_lossy() {
            self.write_suspects(draft, live);
        }
        let is_waiting = self.is_waiting(&LANES);
        if is_waiting && (!live || self.is_fast()) {
            Appetite::Hungry
        } else if is_waiting || !is_protected || (live && self.packet_gap > CROWDED_GAP_SECONDS) {
            Appetite::Peckish
        } else {
            Appetite::Sated
        }
    }

    pub(super) fn is_waiting(&self, lanes: &[Lane]) -> bool {
        lanes
            .iter()
            .any(|&lane| self.streams[lane as usize].outgoing.ready() > 0)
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
                draft.add_lost(lane, stream, draft.size);
            }
        }
    }
}
