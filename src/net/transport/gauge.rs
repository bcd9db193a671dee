//! What a sender knows of the path ahead of it: round trip, loss, jitter, and time spent queueing.

use super::packet::Report;
use crate::net::wire::widen;
use std::collections::VecDeque;

/// Packets remembered while no report comes.
const SENT_MAX: usize = 4096;
/// A queue counts once it has stood this long. Anything briefer is jitter or a burst.
const STANDING_SECONDS: f64 = 0.35;
/// Two clocks differ in pace by no more than this.
const DRIFT_MAX: f64 = 0.008;
/// More drift than this at once is a clock that stood still while its machine slept.
const CLOCK_JUMP_SECONDS: f64 = 1.2;
/// A queue this long may be overflowing.
const OVERFLOW_SECONDS: f64 = 0.35;
/// Loss is averaged over about this many packets.
const LOSS_PACKETS: f64 = 250.0;

#[derive(Clone, Copy)]
struct Sent {
    at: f64,
    bytes: usize,
    /// Bytes sent up to and including this packet.
    total: u64,
}

/// What one report says about the path.
#[derive(Clone, Copy)]
pub struct Sample {
    pub sent_at: f64,
    /// On the receiver's clock, so only differences mean anything.
    pub arrived_at: f64,
    pub total_sent: u64,
    /// How much larger the packet was than the quickest one, and how much longer it took.
    pub extra_bytes: f64,
    pub extra_delay: f64,
    /// How long this packet queued, and the least that any recent one did.
    pub queue: f64,
    pub standing_queue: f64,
    /// The round trip is far shorter than it ever was, so this is another route.
    pub new_route: bool,
}

struct Recent {
    at: f64,
    /// One way, less the time that the packet's own size explains.
    delay: f64,
    round_trip: f64,
}

#[derive(Default)]
pub struct Gauge {
    sent: VecDeque<Sent>,
    first_number: u64,
    total_sent: u64,
    last: Option<(Report, f64)>,
    samples: u32,
    /// The count of samples when the least delay last fell by more than jitter explains.
    quickened_at: u32,
    /// One way, with the unknown difference between the clocks in it.
    delay: f64,
    /// The least such delay, and the size of the packet that had it.
    quickest: Option<(f64, usize)>,
    recent: VecDeque<Recent>,
    round_trip: f64,
    round_trip_min: Option<f64>,
    mean_step: f64,
    packets: f64,
    lost: f64,
}

impl Gauge {
    pub fn round_trip(&self) -> f64 {
        self.round_trip
    }

    pub fn round_trip_min(&self) -> Option<f64> {
        self.round_trip_min
    }

    /// The least round trip, once there have been enough to be sure that no queue is in it.
    pub fn settled_round_trip(&self) -> Option<f64> {
        self.round_trip_min.filter(|_| self.samples > 30)
    }

    /// The width of the jitter one way. An even spread is thrice the mean step between samples.
    pub fn spread(&self) -> f64 {
        3.0 * self.mean_step
    }

    /// The share of packets that do not arrive, outages aside.
    pub fn loss(&self) -> f64 {
        // Twenty imagined good packets keep one early loss from looking like a terrible link.
        (self.lost / (self.packets + 20.0)).clamp(0.0, 0.9)
    }

    pub(super) fn has_baseline(&self) -> bool {
        self.last.is_some()
    }

    /// Whether enough ordinary packets have agreed on the path's delay to judge another by them.
    pub(super) fn is_steady(&self) -> bool {
        self.samples >= self.quickened_at + 5
    }

    pub(super) fn note_sent(&mut self, now: f64, bytes: usize) {
        self.total_sent += bytes as u64;
        self.sent.push_back(Sent {
            at: now,
            bytes,
            total: self.total_sent,
        });
        if self.sent.len() > SENT_MAX {
            self.sent.pop_front();
            self.first_number += 1;
        }
    }

    /// Takes today's delay as the path's own, not as a queue.
    pub(super) fn rebase(&mut self) {
        (self.quickest, self.round_trip_min) = (None, None);
        self.recent.clear();
        (self.samples, self.quickened_at) = (0, 0);
    }

    /// `None` for a report that is stale or names no packet. `rate` is the line's, as believed.
    pub(super) fn read(&mut self, now: f64, report: Report, rate: f64) -> Option<Sample> {
        let newest = self.first_number + self.sent.len() as u64;
        let index = widen(report.number.into(), 16, newest).checked_sub(self.first_number)?;
        let sent = *self.sent.get(index as usize)?;
        self.sent.drain(..=index as usize);
        self.first_number += index + 1;

        let expected_ms = ((sent.at + self.delay) * 1000.0).round() as i64;
        let surprise_ms = report.arrived_ms.wrapping_sub(expected_ms as u16) as i16;
        let arrived_at = (expected_ms + i64::from(surprise_ms)) as f64 / 1000.0;
        self.delay = arrived_at - sent.at;
        self.count_losses(report, sent.at);

        let round_trip = now - sent.at - f64::from(report.held_ms) / 1000.0;
        let round_trip = (report.held_ms < u8::MAX).then_some(round_trip.max(0.0));
        let new_route = round_trip.is_some_and(|seen| self.time_round_trip(seen));

        let (least, least_bytes) = self.quickest.unwrap_or((self.delay, sent.bytes));
        let extra_bytes = sent.bytes as f64 - least_bytes as f64;
        let extra_delay = self.delay - least;
        if extra_delay < -0.003 - self.spread() / 2.0 {
            self.quickened_at = self.samples;
        }
        if extra_delay <= 0.0 {
            self.quickest = Some((self.delay, sent.bytes));
        }
        let delay = self.delay - extra_bytes.max(0.0) / rate;
        let standing_queue = self.stand(Recent {
            at: now,
            delay: delay.max(least.min(self.delay)),
            round_trip: round_trip.unwrap_or(f64::INFINITY),
        });
        if standing_queue > OVERFLOW_SECONDS {
            // A full queue drops packets, and that is not the link's own loss.
            (self.packets, self.lost) = (0.0, 0.0);
        }
        Some(Sample {
            sent_at: sent.at,
            arrived_at,
            total_sent: sent.total,
            extra_bytes,
            extra_delay,
            queue: delay - least,
            standing_queue,
            new_route,
        })
    }

    fn count_losses(&mut self, report: Report, sent_at: f64) {
        let Some((last, last_sent_at)) = self.last.replace((report, sent_at)) else {
            return;
        };
        let packets = f64::from(report.number.wrapping_sub(last.number));
        let arrived = f64::from(report.count.wrapping_sub(last.count));
        if sent_at - last_sent_at < 1.0 && packets < 200.0 {
            let kept = (1.0 - packets / LOSS_PACKETS).max(0.0);
            self.packets = self.packets * kept + packets;
            self.lost = self.lost * kept + packets - arrived;
        }
    }

    /// Returns whether the route has changed.
    fn time_round_trip(&mut self, seen: f64) -> bool {
        let least = self.round_trip_min.unwrap_or(seen);
        self.round_trip += (seen - self.round_trip) / f64::from((self.samples + 1).min(8));
        self.round_trip_min = Some(least.min(seen));
        self.samples > 20 && seen < 0.6 * least - 0.01
    }

    /// Returns the standing queue.
    fn stand(&mut self, sample: Recent) -> f64 {
        self.samples += 1;
        let elapsed = self
            .recent
            .back()
            .map_or(0.0, |previous| sample.at - previous.at);
        let is_queued = |delay| {
            self.quickest
                .is_some_and(|(least, _)| delay - least > OVERFLOW_SECONDS / 2.0)
        };
        if let Some(previous) = self
            .recent
            .back()
            .filter(|previous| !is_queued(previous.delay.min(sample.delay)))
        {
            // A stall is not jitter, so one large step counts only as a fairly large one.
            let step = (sample.delay - previous.delay)
                .abs()
                .min(0.03 + 2.0 * self.mean_step);
            self.mean_step += (step - self.mean_step) / f64::from(self.samples.min(32));
        }
        while self.recent.len() > 2 && sample.at - self.recent[0].at > STANDING_SECONDS {
            self.recent.pop_front();
        }
        self.recent.push_back(sample);
        let least =
            |of: fn(&Recent) -> f64| self.recent.iter().map(of).fold(f64::INFINITY, f64::min);
        let (delay, round_trip) = (least(|r| r.delay), least(|r| r.round_trip));
        let Some((quickest, _)) = &mut self.quickest else {
            return 0.0;
        };
        // Clocks drift, which one way looks like a queue. The round trip knows better.
        let drift = delay - *quickest - (round_trip - self.round_trip_min.unwrap_or(0.0));
        *quickest += if drift > CLOCK_JUMP_SECONDS {
            drift
        } else {
            drift.clamp(0.0, DRIFT_MAX * elapsed)
        };
        delay - *quickest
    }
}
