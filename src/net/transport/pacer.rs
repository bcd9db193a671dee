//! Finds a link's rate, and keeps the sender inside it.
//!
//! Loss says nothing about congestion on the links we care for, so the pacer goes by delay alone.
//! It starts by assuming a modem. The estimate jumps when a large packet crosses sooner than a
//! modem could carry it, falls to the delivered rate when a queue stands, and creeps up while the
//! sender has more to say.

use super::gauge::{Gauge, Sample};
use crate::frame::TICK_SECONDS;
use std::collections::VecDeque;

/// 28.8 kbit/s.
const MODEM_RATE: f64 = 3600.0;
/// Below this a link is no use, so cutting further gains nothing.
const RATE_MIN: f64 = 500.0;
/// 100 Mbit/s.
const RATE_MAX: f64 = 12_500_000.0;
/// The share of the line that is used. The rest absorbs errors of the estimate.
const LOAD: f64 = 0.93;
/// A queue shorter than this, beside jitter, is tolerated.
const QUEUE_SECONDS_MAX: f64 = 0.04;
/// A probe is as large as the line is thought to carry in this time: enough to stand out of jitter.
const PROBE_SECONDS: f64 = 0.07;
/// Probes delay what follows them, so after this many show nothing new they stop.
const PROBES: u8 = 4;
/// One packet cannot prove much more than this. Bulk transfers find the rest.
const PROBED_RATE_MAX: f64 = 50_000.0;

/// What the sender had left over after its last packet.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Appetite {
    #[default]
    Sated,
    /// More packets or more repair would help, but a queue would hurt.
    Peckish,
    /// A transfer is waiting, and a brief queue does no harm.
    Hungry,
}

/// A run of cuts, with no calm between them.
struct Episode {
    rate_before: f64,
    queue: f64,
    /// Cuts in a row that left the delay as it was.
    futile_cuts: u8,
}

pub struct Pacer {
    rate: f64,
    /// The most that the line has ever seemed to carry.
    peak: f64,
    /// When the line will have carried everything sent so far.
    busy_until: f64,
    appetite: Appetite,
    probes_left: u8,
    probe_at: f64,
    /// Arrival time and bytes sent, for the latest packets that all met a queue.
    queued: VecDeque<(f64, u64)>,
    /// Packets sent before this know nothing of the last cut.
    cut_felt_from: f64,
    episode: Option<Episode>,
    /// The rate holds still for this long after a cut, and longer each time.
    patience: f64,
    last_sample_at: f64,
}

impl Default for Pacer {
    fn default() -> Self {
        Pacer {
            rate: MODEM_RATE,
            peak: MODEM_RATE,
            busy_until: 0.0,
            appetite: Appetite::Sated,
            probes_left: PROBES,
            probe_at: 0.0,
            queued: VecDeque::new(),
            cut_felt_from: f64::NEG_INFINITY,
            episode: None,
            patience: 0.0,
            last_sample_at: 0.0,
        }
    }
}

impl Pacer {
    /// What the line is believed to carry.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Senders look once a tick, so a packet may go if the line would otherwise fall idle.
    pub fn is_free(&self, now: f64) -> bool {
        self.busy_until < now + TICK_SECONDS
    }

    /// Bytes that can be sent now and leave the line free again in `seconds`.
    pub fn room(&self, now: f64, seconds: f64) -> usize {
        ((now + seconds - self.busy_until.max(now)) * self.rate * LOAD) as usize
    }

    pub fn note_sent(&mut self, now: f64, bytes: usize, appetite: Appetite) {
        self.busy_until = self.busy_until.max(now) + bytes as f64 / (self.rate * LOAD);
        self.appetite = appetite;
    }

    /// How many bytes of padding the next packet should carry, if a probe is due.
    pub fn take_probe(&mut self, now: f64, gauge: &Gauge) -> Option<usize> {
        // It takes a few ordinary packets to know what a probe should be compared with.
        let ready = gauge.samples() >= 6 && now >= self.probe_at;
        if !ready || self.probes_left == 0 || self.rate > PROBED_RATE_MAX {
            return None;
        }
        self.probe_at =
            now + 2.0 * gauge.round_trip() + 0.1 * f64::from(1 << (PROBES - self.probes_left));
        self.probes_left -= 1;
        Some((self.rate * PROBE_SECONDS) as usize)
    }

    pub fn learn(&mut self, now: f64, sample: &Sample, gauge: &mut Gauge) {
        let elapsed = (now - std::mem::replace(&mut self.last_sample_at, now)).min(0.5);
        let tolerated = QUEUE_SECONDS_MAX + gauge.spread() / 2.0;
        if sample.new_route {
            self.start_over(self.rate);
        }
        self.take_proof(sample, gauge);
        if sample.queue < tolerated / 2.0 || sample.sent_at < self.cut_felt_from {
            self.queued.clear();
        } else {
            self.queued.retain(|(at, _)| sample.arrived_at - at < 2.0);
            self.queued
                .push_back((sample.arrived_at, sample.total_sent));
        }
        if sample.standing_queue > tolerated {
            self.cut(now, sample.standing_queue, gauge);
        } else {
            self.episode = None;
            if sample.standing_queue < tolerated / 2.0 {
                self.creep(now, elapsed);
            }
        }
    }

    /// A large packet that took little longer than a small one puts a floor under the line's rate.
    fn take_proof(&mut self, sample: &Sample, gauge: &Gauge) {
        let doubt = 0.002 + gauge.spread() / 4.0;
        let proven = sample.extra_bytes / (sample.extra_delay.max(0.0) + doubt);
        let telling = gauge.samples() > 6
            && sample.extra_bytes > 0.8 * (self.rate * PROBE_SECONDS).min(1000.0);
        // A shared line carries one packet at full speed, so only a new peak is believed.
        if telling && proven > 1.5 * self.peak {
            (self.rate, self.peak) = (proven, proven);
            (self.probes_left, self.probe_at) = (PROBES, 0.0);
        }
    }

    fn cut(&mut self, now: f64, queue: f64, gauge: &mut Gauge) {
        let (Some(first), Some(last)) = (self.queued.front(), self.queued.back()) else {
            return;
        };
        if last.0 - first.0 < 0.4 {
            return;
        }
        // While a queue stands the line is never idle, so what it delivers is what it can.
        let delivered = (last.1 - first.1) as f64 / (last.0 - first.0);
        let episode = self.episode.get_or_insert_with(|| {
            self.patience = (3.0 * self.patience).clamp(2.0, 120.0);
            Episode {
                rate_before: self.rate,
                queue: f64::INFINITY,
                futile_cuts: 0,
            }
        });
        let futile = (queue - episode.queue).abs() < QUEUE_SECONDS_MAX / 2.0 + gauge.spread() / 4.0;
        episode.futile_cuts = if futile { episode.futile_cuts + 1 } else { 0 };
        episode.queue = queue;
        if episode.futile_cuts == 2 {
            // The delay is not of our making: the route is longer, or someone else fills the line.
            let rate_before = episode.rate_before;
            gauge.rebase();
            return self.start_over(rate_before);
        }
        self.rate = delivered.clamp(RATE_MIN, self.rate);
        self.busy_until = self.busy_until.max(now) + queue.min(0.25);
        self.cut_felt_from = self.busy_until - TICK_SECONDS;
        self.queued.clear();
    }

    fn creep(&mut self, now: f64, elapsed: f64) {
        let calm = now - self.cut_felt_from - self.patience;
        let never_cut = calm.is_infinite();
        let growth_per_second = match self.appetite {
            Appetite::Hungry if never_cut && self.rate > 4.0 * MODEM_RATE => 2.0,
            Appetite::Hungry if never_cut => 0.04,
            _ if never_cut || calm < 0.0 => 0.0,
            // Back to where it once was, ever faster: what caused the cut has probably passed.
            _ if self.rate < self.peak / 4.0 => 0.05 * calm.min(10.0),
            Appetite::Hungry => 0.04,
            Appetite::Peckish => 0.01,
            Appetite::Sated => 0.0,
        };
        self.rate = (self.rate * (1.0 + growth_per_second * elapsed)).min(RATE_MAX);
        self.peak = self.peak.max(self.rate);
    }

    /// Forgets what was learnt on another route.
    fn start_over(&mut self, rate_before: f64) {
        let rate = if rate_before > MODEM_RATE {
            MODEM_RATE
        } else {
            rate_before.max(self.rate)
        };
        *self = Pacer {
            rate,
            last_sample_at: self.last_sample_at,
            ..Pacer::default()
        };
    }
}
