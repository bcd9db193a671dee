//! Finds a link's rate, and keeps the sender inside it.
//!
//! Loss says nothing about congestion on the links we care for, so the pacer goes by delay alone.
//! It starts by assuming a modem, and changes its mind only on proof. The rate rises when one large
//! packet, or a run of packets, has crossed faster than that. It falls when a queue stands and less
//! is delivered.

use super::gauge::{Gauge, Sample};
use crate::frame::TICK_SECONDS;
use std::collections::VecDeque;

/// 28.8 kbit/s.
const MODEM_RATE: f64 = 3600.0;
/// Below this a link is no use, so cutting further gains nothing.
const RATE_MIN: f64 = 500.0;
/// 100 Mbit/s.
const RATE_MAX: f64 = 12_500_000.0;
/// A queue shorter than this, beside jitter, is tolerated.
const QUEUE_SECONDS_MAX: f64 = 0.04;
/// A probe is as large as the line is thought to carry in this time: enough to stand out of jitter.
const PROBE_SECONDS: f64 = 0.07;
/// Probes delay what follows them, so once this many have shown nothing new they grow rare.
const PROBES: u8 = 4;
const PROBE_REST_SECONDS: f64 = 5.0;
/// One packet cannot prove much more than this. Bulk transfers find the rest.
const PROBED_RATE_MAX: f64 = 50_000.0;
/// Throughput is measured over up to this long, which makes jitter a small part of it.
const WINDOW_SECONDS: f64 = 2.0;
/// Over less than this, beside jitter, throughput cannot be told at all.
const FLOW_SECONDS_MIN: f64 = 0.3;
/// A cut goes a little below what was measured, so that the queue stays away.
const SHAVE: f64 = 0.96;
/// A delay that stays level this long, whatever we do, is not a queue of our making.
const LEVEL_SECONDS: f64 = 2.5;
/// A line a third too slow has built a queue that cannot be missed within this long.
const CLEAR_SECONDS: f64 = 0.4;
/// A line that carries what a modem does is most likely just that, so more is rarely tried for.
const MODEM_PATIENCE_SECONDS: f64 = 80.0;
/// A cut may have been caused by something that soon passes.
const CUT_PATIENCE_SECONDS: f64 = 3.0;
/// A line that gets better is noticed within this long.
const PATIENCE_SECONDS_MAX: f64 = 240.0;

/// What the sender had left over after its last packet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Appetite {
    Sated,
    /// More packets or more repair would help, but a queue would hurt.
    Peckish,
    /// A transfer is waiting, and a brief queue does no harm.
    Hungry,
}

/// A time in which a queue has stood without a break.
struct Episode {
    rate_before: f64,
    /// The queue's length when it last changed much, and when that was.
    level: (f64, f64),
}

/// Some packets, and how long they took to be sent and to arrive.
struct Flow {
    bytes: f64,
    sending: f64,
    arriving: f64,
    last_sent_at: f64,
}

impl Flow {
    fn offered(&self) -> f64 {
        self.bytes / self.sending.max(TICK_SECONDS)
    }
}

pub struct Pacer {
    /// The share of the line that is used. The rest absorbs errors of the estimate.
    load: f64,
    rate: f64,
    /// The most that the line has ever seemed to carry.
    peak: f64,
    /// How much faster than its share the sender is trying to go, to see whether it can.
    daring: f64,
    /// When the line will have carried everything sent so far.
    busy_until: f64,
    appetite: Appetite,
    probes_left: u8,
    /// The last probe has been answered or lost by this time.
    probe_at: f64,
    /// Once the first probes are spent, the next waits this long.
    probe_rest: f64,
    /// The latest samples since the last cut, oldest first.
    window: VecDeque<Sample>,
    /// Packets sent before this know nothing of the last cut.
    cut_felt_from: f64,
    episode: Option<Episode>,
    /// A sender in flight tries for more only after this, and waits longer each time it fails.
    calm_until: f64,
    patience: f64,
}

impl Pacer {
    pub fn new(now: f64, load: f64) -> Self {
        Pacer {
            load,
            rate: MODEM_RATE,
            peak: MODEM_RATE,
            daring: 1.0,
            busy_until: 0.0,
            appetite: Appetite::Sated,
            probes_left: PROBES,
            probe_at: 0.0,
            probe_rest: PROBE_REST_SECONDS,
            window: VecDeque::new(),
            cut_felt_from: f64::NEG_INFINITY,
            episode: None,
            calm_until: now + MODEM_PATIENCE_SECONDS,
            patience: MODEM_PATIENCE_SECONDS,
        }
    }

    /// What the line is believed to carry.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    pub fn is_below_modem(&self) -> bool {
        self.rate < 0.75 * MODEM_RATE
    }

    /// Whether packets sent after `time`, for long enough to tell, have met no standing queue.
    pub fn is_clear_since(&self, time: f64) -> bool {
        let since = time.max(self.cut_felt_from);
        let latest = self.window.iter().rev().take(3);
        let mut clear = latest
            .filter(|sample| sample.sent_at > since + CLEAR_SECONDS)
            .map(|sample| sample.queue);
        self.episode.is_none()
            && clear.clone().count() > 1
            && clear.any(|queue| queue < QUEUE_SECONDS_MAX)
    }

    /// Whether this pacer's own probing or overreaching may have delayed what was sent at `time`.
    pub fn was_meddling(&self, time: f64) -> bool {
        self.episode.is_some() || time < self.probe_at.max(self.cut_felt_from + 0.5)
    }

    /// Senders look once a tick, so a packet may go if the line would otherwise fall idle.
    pub fn is_free(&self, now: f64) -> bool {
        self.busy_until < now + TICK_SECONDS / 2.0
    }

    /// Bytes that can be sent now and leave the line free again in `seconds`.
    pub fn room(&self, now: f64, seconds: f64) -> usize {
        ((now + seconds - self.free_from(now)) * self.pace()) as usize
    }

    pub fn note_sent(&mut self, now: f64, bytes: usize, appetite: Appetite) {
        self.busy_until = self.free_from(now) + bytes as f64 / self.pace();
        if appetite != self.appetite {
            (self.appetite, self.daring) = (appetite, 1.0);
        }
    }

    /// Half a tick of idleness may be made up for, as the sender cannot act between ticks.
    fn free_from(&self, now: f64) -> f64 {
        self.busy_until.max(now - TICK_SECONDS / 2.0)
    }

    fn pace(&self) -> f64 {
        (self.rate * self.load * self.daring).min(RATE_MAX)
    }

    /// How many bytes of padding the next packet should carry, if a probe is due.
    pub fn take_probe(&mut self, now: f64, gauge: &Gauge) -> Option<usize> {
        let rest = if self.probes_left > 0 {
            0.0
        } else {
            self.probe_rest
        };
        let is_due = now >= self.probe_at.max(self.cut_felt_from) + rest;
        // A line whose limit has been met holds no surprise, unless it used to be far faster.
        let is_known = self.cut_felt_from.is_finite() && !self.has_collapsed();
        if !is_due
            || is_known
            || !gauge.is_steady()
            || self.episode.is_some()
            || self.rate > PROBED_RATE_MAX
        {
            return None;
        }
        self.probe_at = now + 2.0 * gauge.round_trip() + 0.2;
        match self.probes_left.checked_sub(1) {
            Some(left) => self.probes_left = left,
            None => self.probe_rest = (3.0 * self.probe_rest).min(PATIENCE_SECONDS_MAX),
        }
        Some((self.rate * PROBE_SECONDS) as usize)
    }

    pub fn learn(&mut self, now: f64, sample: Sample, gauge: &mut Gauge) {
        let tolerated = QUEUE_SECONDS_MAX + gauge.spread() / 2.0;
        if sample.new_route {
            self.start_over(now, self.rate);
        }
        if sample.sent_at < self.cut_felt_from {
            return;
        }
        let elapsed = self
            .window
            .back()
            .map_or(0.0, |last| (sample.sent_at - last.sent_at).min(0.5));
        self.window
            .retain(|earlier| sample.sent_at - earlier.sent_at < WINDOW_SECONDS);
        self.window.push_back(sample);
        if sample.standing_queue > tolerated {
            self.face_queue(now, sample.standing_queue, gauge);
        } else {
            self.episode = None;
            self.take_proof(now, &sample, gauge);
            if sample.standing_queue < tolerated / 2.0 {
                self.dare(now, elapsed);
            } else if self.appetite == Appetite::Peckish && self.daring * self.load > 1.0 {
                self.give_up_daring(now);
            }
        }
    }

    fn take_proof(&mut self, now: f64, sample: &Sample, gauge: &Gauge) {
        let first = &self.window[0];
        let seconds = (sample.arrived_at - first.arrived_at).max(sample.sent_at - first.sent_at);
        let carried = (sample.total_sent - first.total_sent) as f64
            / (seconds + gauge.spread() + TICK_SECONDS);
        if seconds > WINDOW_SECONDS / 2.0 && carried > self.rate {
            (self.daring, self.rate) = ((self.daring * self.rate / carried).max(1.0), carried);
        }
        // A large packet that took little longer than a small one puts a floor under the rate.
        if gauge.is_steady() && sample.extra_bytes > 0.8 * (self.rate * PROBE_SECONDS).min(1000.0) {
            let proven =
                sample.extra_bytes / (sample.extra_delay.max(0.0) + 0.002 + gauge.spread() / 4.0);
            // A shared line carries one packet at full speed, so it must beat all that went before.
            if proven > 1.5 * self.peak || (proven > 2.0 * self.rate && self.has_collapsed()) {
                (self.rate, self.probes_left) = (proven, PROBES);
                (self.probe_at, self.probe_rest) = (now, PROBE_REST_SECONDS);
            } else if proven < self.rate {
                // One slow crossing may be bad luck. After a second, probes would only make input late.
                if self.probe_rest > PROBE_REST_SECONDS && !self.has_collapsed() {
                    self.probe_rest = PATIENCE_SECONDS_MAX;
                }
                self.probes_left = 0;
            }
        }
        self.peak = self.peak.max(self.rate);
    }

    /// A line that was fast, and is not now, probably will be again.
    fn has_collapsed(&self) -> bool {
        self.peak > 4.0 * self.rate.max(MODEM_RATE)
    }

    fn dare(&mut self, now: f64, elapsed: f64) {
        let was_cut = self.cut_felt_from.is_finite();
        let growth_per_second = match self.appetite {
            // A fast line may be far faster still, and a slow one is probably near its limit.
            Appetite::Hungry if !was_cut && self.rate > 2.0 * MODEM_RATE => 2.0,
            Appetite::Hungry if now > self.cut_felt_from + 2.0 => 0.06,
            Appetite::Peckish if now > self.calm_until => 0.03,
            _ => 0.0,
        };
        self.daring = (self.daring * (1.0 + growth_per_second * elapsed)).min(8.0);
    }

    fn face_queue(&mut self, now: f64, queue: f64, gauge: &mut Gauge) {
        let episode = self.episode.get_or_insert(Episode {
            rate_before: self.rate,
            level: (queue, now),
        });
        if (queue - episode.level.0).abs() > QUEUE_SECONDS_MAX / 2.0 + gauge.spread() / 3.0 {
            episode.level = (queue, now);
        } else if now - episode.level.1 > LEVEL_SECONDS + gauge.round_trip() {
            // The route is longer than it was, or someone else keeps the line full.
            let rate_before = episode.rate_before;
            gauge.rebase();
            return self.start_over(now, rate_before);
        }
        let Some(flow) = self.queued_flow(gauge.spread()) else {
            return;
        };
        let rate = self.rate_after(now, &flow, gauge.spread());
        if rate < 0.8 * self.rate {
            self.patience = CUT_PATIENCE_SECONDS;
        }
        // A short look can be fooled by somebody else's burst, so one cut only goes so far.
        self.rate = rate.clamp(RATE_MIN.max(self.rate.min(MODEM_RATE) / 3.0), self.rate);
        self.give_up_daring(now);
        // The queue has gone on growing while the news of it travelled.
        let excess = (flow.offered() / self.rate - 1.0).clamp(0.0, 1.0);
        let queue = queue + excess * (now - flow.last_sent_at - queue);
        // Silence for as long as the queue is drains it, and delays nothing that it would not have.
        self.busy_until = self.busy_until.max(now) + queue.min(1.0);
        self.cut_felt_from = self.busy_until - TICK_SECONDS;
        self.probes_left = 0;
        self.window.clear();
    }

    /// The latest packets that all met a queue, if they span enough time to be measured by.
    fn queued_flow(&self, spread: f64) -> Option<Flow> {
        let queued = self
            .window
            .iter()
            .rev()
            .take_while(|sample| sample.queue > QUEUE_SECONDS_MAX);
        let (first, last) = (queued.last()?, self.window.back()?);
        let flow = Flow {
            bytes: (last.total_sent - first.total_sent) as f64,
            sending: last.sent_at - first.sent_at,
            arriving: last.arrived_at - first.arrived_at,
            last_sent_at: last.sent_at,
        };
        (flow.arriving >= FLOW_SECONDS_MIN + spread).then_some(flow)
    }

    /// While packets queue the line is never idle, so what it delivers is all that it can.
    fn rate_after(&self, now: f64, flow: &Flow, spread: f64) -> f64 {
        let delivered = (flow.bytes / flow.arriving).max(0.5 * flow.offered().min(self.rate));
        let is_growing = flow.arriving - flow.sending > (QUEUE_SECONDS_MAX + spread) / 2.0;
        let is_surely_less = flow.bytes / (flow.arriving - spread / 2.0) < 0.9 * self.rate;
        let keeps_coming_back = now - self.cut_felt_from < 2.0 * WINDOW_SECONDS;
        if self.daring * self.load > 1.0 && !is_surely_less {
            // Overreaching explains this queue.
            self.rate
        } else if is_growing && is_surely_less {
            SHAVE * delivered
        } else if keeps_coming_back {
            SHAVE * delivered.max(flow.offered()) / self.load
        } else {
            // It is left from a burst.
            self.rate
        }
    }

    fn give_up_daring(&mut self, now: f64) {
        if self.daring > 1.0 && self.appetite == Appetite::Peckish {
            self.patience = (3.0 * self.patience).min(PATIENCE_SECONDS_MAX);
        }
        (self.daring, self.calm_until) = (1.0, now + self.patience);
    }

    /// Forgets what was learnt on another route.
    fn start_over(&mut self, now: f64, rate_before: f64) {
        *self = Pacer {
            rate: rate_before.min(MODEM_RATE),
            ..Pacer::new(now, self.load)
        };
    }
}
