//! When a connection sends a packet.

use super::draft::PACKET_BYTES_MAX;
use super::{Connection, Role};
use crate::frame::TICK_SECONDS;

/// A packet every tick is then a third of the line at most.
const FAST_RATE: f64 = 16_000.0;
/// Above this loss a link is treated as a bad one.
const LOSSY: f64 = 0.08;
/// A peer that has reported on nothing for this long is sent only keep-alives, until it does.
const QUIET_SECONDS: f64 = 2.5;
/// Often enough that the end of an outage is noticed at once.
const KEEP_ALIVE_SECONDS: f64 = 0.2;
/// A peer is behind if the frames waiting for it would take the line longer than this.
const BEHIND_SECONDS: f64 = 0.25;
/// A new client reaches its full pace over this long, so that a slow line is found out before its
/// queue is long.
const WARM_UP_SECONDS: f64 = 1.0;
/// A line that never settles is flown on all the same, after this long.
const SOUNDING_SECONDS_MAX: f64 = 8.0;

impl Connection {
    /// Whether to write a packet now. `news` says that the caller has a note worth one.
    pub fn is_due(&self, now: f64, news: bool) -> bool {
        let waited = now - self.sent_at + TICK_SECONDS / 2.0;
        let ready: usize = self
            .streams
            .iter()
            .map(|stream| stream.outgoing.ready())
            .sum();
        let has_news = (news || self.ack_owed || ready > 0) && waited >= self.interval();
        let has_full_packet = ready >= PACKET_BYTES_MAX && self.gauge.has_baseline();
        let is_awaited = !self.is_repairing && self.frames_out().has_losses();
        let is_talking = (has_news || has_full_packet || is_awaited) && !self.is_quiet(now);
        self.pacer.is_free(now) && (is_talking || waited >= KEEP_ALIVE_SECONDS)
    }

    /// The least time between packets while there is news every tick. The pacer may add to it.
    pub fn interval(&self) -> f64 {
        let coldness = (1.0 - (self.sent_at - self.born_at) / WARM_UP_SECONDS).clamp(0.0, 1.0);
        let ticks = match self.role {
            _ if self.is_fast() => 1.0,
            // A line slower than a modem may be shared, and more than this would starve the others.
            Role::Client if self.pacer.is_below_modem() => 3.0,
            Role::Client => 4_f64.powf(coldness),
            Role::Host if self.pacer.rate() > FAST_RATE / 2.0 => 2.0,
            // On a lossy line each packet lost is a wait for the next, so they go more often,
            // unless repair needs the bytes that their wrapping would take.
            Role::Host if self.is_lossy() && self.frame_rate < self.pacer.rate() / 6.0 => 3.0,
            Role::Host => 4.0,
        };
        ticks * TICK_SECONDS
    }

    /// A running mean of the time between the packets sent.
    pub fn packet_gap(&self) -> f64 {
        self.packet_gap
    }

    pub(super) fn note_departure(&mut self, now: f64) {
        // A pause counts only as a fairly long gap.
        let gap = (now - self.sent_at).min(2.0 * self.interval().max(self.packet_gap));
        self.packet_gap += (gap - self.packet_gap) / 16.0;
        self.sent_at = now;
    }

    /// Whether the link has bandwidth to spare.
    pub fn is_fast(&self) -> bool {
        self.pacer.rate() >= FAST_RATE
    }

    pub(super) fn is_lossy(&self) -> bool {
        self.gauge.loss() > LOSSY
    }

    /// Whether the peer is being sent only keep-alives.
    pub fn is_quiet(&self, now: f64) -> bool {
        self.unanswered(now) > QUIET_SECONDS
    }

    pub fn is_behind(&self) -> bool {
        self.frames_out().ready() as f64 > BEHIND_SECONDS * self.pacer.rate()
    }

    /// Whether sending at full pace has shown what the line carries, and left no queue behind.
    pub fn is_sounded(&self, now: f64) -> bool {
        let warm_at = self.born_at + WARM_UP_SECONDS;
        self.is_fast() || self.pacer.is_clear_since(warm_at) || now > warm_at + SOUNDING_SECONDS_MAX
    }

    /// Whether the search for the link's rate may have delayed what was sent at `time`.
    pub fn was_meddling(&self, time: f64) -> bool {
        !self.is_fast() && self.pacer.was_meddling(time)
    }
}
