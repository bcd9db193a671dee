//! How frames are protected from loss on their way to a pilot who is waiting for each one.
//!
//! A packet repeats the frames before its own where that covers every likely loss, and carries
//! repair symbols where it does not.

use super::Connection;
use super::draft::{Draft, PACKET_BYTES_MAX};
use super::writing::LONG_PACKET_SECONDS;
use crate::net::transport::packet::{Lane, Section};
use crate::net::transport::repair::{self, REPAIR_WINDOW_BYTES, SYMBOL_BYTES};
use std::ops::Range;

/// Repair aims to leave this share of packets unable to close every gap before them.
const GAP_SHARE: f64 = 0.003;
/// The longest run of losses that is planned for.
const RUN_PACKETS_MAX: usize = 16;
/// Below this loss two packets in a row are hardly ever lost, and below this round trip it is soon
/// done to ask again when they are. Repeating one packet is then enough, and cheapest.
const RARE_LOSS: f64 = 0.04;
const NEAR_SECONDS: f64 = 0.45;
/// Even on a full line, repair gets this many bytes for each that is lost, and this many a packet.
/// That delays the next packet, but without it a loss costs a round trip.
const REPAIR_PER_LOSS: f64 = 4.0;
const REPAIR_BYTES_MIN: usize = 24;
/// Repair of less than one byte in this many is worth less than its bytes, where asking is soon done.
const FUTILE_RATIO: usize = 4;
/// The most that a section of repair or a note adds to its bytes.
const HEADER_BYTES: usize = 5;

impl Connection {
    /// Whether the peer may well lack more frames than one packet can make up for.
    pub fn may_have_gap(&self) -> bool {
        let frames = self.frames_out();
        self.is_lossy() || frames.has_losses() || frames.backlog() > PACKET_BYTES_MAX / 2
    }

    /// Returns whether there was room for as much protection as the loss calls for.
    pub(super) fn write_live_frames(&mut self, draft: &mut Draft, extra: Option<&[u8]>) -> bool {
        // Frames go even if the next packet must wait for them: fewer packets waste less.
        let size = self
            .pacer
            .room(draft.now, LONG_PACKET_SECONDS)
            .max(draft.size);
        // On a lossy line a resend takes the place of repair, since a long packet is much to lose.
        let resend_size = if self.is_lossy() {
            draft.size / 2
        } else {
            size
        };
        let frames = self.outgoing(Lane::Frames);
        draft.add_lost(Lane::Frames, frames, resend_size);
        let Some(new) = frames.take_unsent(draft.now, draft.room_until(size)) else {
            return true;
        };
        let new_bytes = (new.end - new.start) as usize;
        let unacknowledged = (new.start - frames.unsettled().start) as usize;

        let mut spare = draft.room().saturating_sub(new_bytes);
        let extra = extra.filter(|extra| extra.len() + HEADER_BYTES < spare / 2);
        spare -= extra.map_or(0, |extra| extra.len() + HEADER_BYTES);
        if self.is_waiting(&[Lane::Messages, Lane::Bulk]) {
            spare /= 2;
        }
        let essential = (REPAIR_PER_LOSS * self.gauge.loss() * new_bytes as f64) as usize;
        let fits = draft
            .room_at_most()
            .saturating_sub(new_bytes + HEADER_BYTES);
        let spare = spare.max(essential).max(REPAIR_BYTES_MIN).min(fits);

        let at_risk = self.bytes_at_risk(new.start).min(unacknowledged);
        let wanted = if self.is_fast() {
            unacknowledged
        } else {
            at_risk
        };
        let is_mild = self.gauge.loss() < RARE_LOSS && self.gauge.round_trip() < NEAR_SECONDS;
        let needs_symbols = wanted > spare || (wanted < unacknowledged && !is_mild);
        let is_futile = is_mild && spare * FUTILE_RATIO < new_bytes;
        self.is_repairing = needs_symbols && !is_mild;
        if is_futile {
            draft.add_data(Lane::Frames, self.frames_out(), new);
        } else if needs_symbols {
            // A loss spoils the symbols at both its ends, hence one more.
            let count = (wanted.div_ceil(SYMBOL_BYTES) + 1).min(spare / SYMBOL_BYTES);
            self.write_with_repair(draft, new, count);
            if let Some(extra) = extra.filter(|extra| extra.len() < draft.room_at_most()) {
                draft.add(&Section::Note(extra));
            }
        } else {
            draft.add_data(
                Lane::Frames,
                self.frames_out(),
                new.start - wanted as u64..new.end,
            );
        }
        wanted <= spare
    }

    /// The frames of as many packets, before the one starting at `start`, as may be lost in a row.
    fn bytes_at_risk(&mut self, start: u64) -> usize {
        let run = (GAP_SHARE.ln() / self.gauge.loss().max(0.001).ln()).ceil() as usize - 1;
        let first = self.frame_starts.iter().take(run.max(1)).next_back();
        let bytes = first.map_or(0, |first| (start - first) as usize);
        self.frame_starts.push_front(start);
        self.frame_starts.truncate(RUN_PACKETS_MAX);
        bytes
    }

    fn write_with_repair(&self, draft: &mut Draft, new: Range<u64>, count: usize) {
        let frames = self.frames_out();
        let whole = |offset: u64| offset - offset % SYMBOL_BYTES as u64;
        let end = whole(new.end);
        let start = whole(frames.unsettled().start).max(end.saturating_sub(REPAIR_WINDOW_BYTES));
        draft.add_data(Lane::Frames, frames, new);
        if count > 0 && start < end {
            let sums = &repair::sums(self.cipher.next_number(), &frames.copy(start..end), count);
            draft.add(&Section::Repair {
                symbols: (end - start) / SYMBOL_BYTES as u64,
                sums,
            });
        }
    }
}
