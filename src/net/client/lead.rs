//! A client's clock: it runs just far enough ahead of the host for its input to arrive in time.
//!
//! The clock is one number, its origin: tick `n` is flown at `origin + n / 60`. Each margin that the
//! host reports says how late the origin could have been. The median of the last few follows drift
//! and queues; a cushion, learnt from how far margins fall short of it, covers jitter and loss.

use crate::frame::{TICK_SECONDS, Tick};
use crate::net::limits::HORIZON_TICKS_MAX;
use crate::net::transport::Connection;
use std::collections::VecDeque;

/// The share of ticks that may be late. Each one is a small correction of the pilot's own view.
const LATE_SHARE: f64 = 0.001;
/// Short enough that a clock 0.5% off drifts only a few milliseconds within it.
const TYPICAL_SECONDS: f64 = 1.5;
/// Long enough to hold several of a bad radio's stalls.
const MEMORY_SECONDS: f64 = 30.0;
/// Until the link has been watched this long, the cushion is also a guess.
const PROBATION_SECONDS: f64 = 8.0;
/// A shortfall past this is an outage, and no cushion is worth that.
const SHORTFALL_SECONDS_MAX: f64 = 0.45;
/// A fast link that jitters this much is a radio, and radios stall.
const RADIO_SPREAD_SECONDS: f64 = 0.016;
const RADIO_STALL_SECONDS: f64 = 0.32;
/// How much faster and slower than real time the clock may run. Lateness hurts at once.
const HURRY: f64 = 0.15;
const DAWDLE: f64 = 0.05;
/// An error past this is corrected in one step.
const JUMP_SECONDS: f64 = 0.6;

#[derive(Default)]
pub struct Lead {
    origin: Option<f64>,
    target: f64,
    cushion: f64,
    /// The origin at which each recent tick was flown.
    flown: VecDeque<(Tick, f64)>,
    /// Each of these holds the time of a sample and its value, oldest first.
    host_origins: VecDeque<(f64, f64)>,
    latest_origins: VecDeque<(f64, f64)>,
    shortfalls: VecDeque<(f64, f64)>,
    first_margin_at: Option<f64>,
}

impl Lead {
    /// The tick that is due by `now`, once the clock is set.
    pub fn due(&self, now: f64) -> Option<Tick> {
        // The microsecond absorbs the rounding of a deadline.
        self.origin
            .map(|origin| Tick(((now - origin + 1e-6) / TICK_SECONDS) as u64))
    }

    /// When `tick` is due.
    pub fn time_of(&self, tick: Tick) -> Option<f64> {
        self.origin.map(|origin| origin + tick.seconds())
    }

    /// How much earlier than usual input is sent, against the times when it is slow.
    pub fn cushion(&self) -> f64 {
        self.cushion
    }

    /// The horizon that this link has when all is well, with some to spare.
    pub fn usual_horizon_ticks(&self, connection: &Connection) -> u64 {
        let gauge = connection.gauge();
        let seconds =
            gauge.round_trip_min().unwrap_or(0.0) + 2.0 * gauge.spread() + self.cushion + 0.5;
        ((seconds / TICK_SECONDS) as u64).min(HORIZON_TICKS_MAX - 10)
    }

    /// Sets the clock of a client that is not flying, from the tick that the host last sealed.
    pub fn sight_host(&mut self, now: f64, sealed: Tick, connection: &Connection) {
        remember(&mut self.host_origins, now, now - sealed.seconds(), 2.0);
        let Some(round_trip) = connection.gauge().round_trip_min() else {
            return;
        };
        // The sighting that took least time says most.
        let host_origin = values(&self.host_origins).fold(f64::INFINITY, f64::min);
        self.cushion = self.learnt_cushion(now, connection);
        self.target = host_origin - round_trip - connection.interval() - self.cushion;
        self.origin = Some(self.target);
        self.latest_origins.clear();
    }

    pub fn take_margin(&mut self, now: f64, heard: Tick, margin: f64, connection: &Connection) {
        let Some(&(_, origin)) = self.flown.iter().rfind(|(tick, _)| *tick == heard) else {
            return;
        };
        let latest = origin + margin;
        remember(&mut self.latest_origins, now, latest, TYPICAL_SECONDS);
        let origins = descending(&self.latest_origins);
        let typical = origins[(origins.len() - 1) / 2];
        if typical - latest < SHORTFALL_SECONDS_MAX {
            remember(&mut self.shortfalls, now, typical - latest, MEMORY_SECONDS);
        }
        self.first_margin_at.get_or_insert(now);
        self.cushion = self.learnt_cushion(now, connection);
        self.target = typical - self.cushion;
    }

    /// Notes that `tick` has been flown, and moves the clock a little toward where it should be.
    pub fn trim(&mut self, tick: Tick) {
        let Some(origin) = &mut self.origin else {
            return;
        };
        self.flown.push_back((tick, *origin));
        if self.flown.len() as u64 > 2 * HORIZON_TICKS_MAX {
            self.flown.pop_front();
        }
        let error = self.target - *origin;
        let gentle = error.clamp(-HURRY * TICK_SECONDS, DAWDLE * TICK_SECONDS);
        *origin += if error.abs() > JUMP_SECONDS {
            error
        } else {
            gentle
        };
    }

    fn learnt_cushion(&self, now: f64, connection: &Connection) -> f64 {
        let watched = self.first_margin_at.map_or(0.0, |since| now - since);
        let spread = connection.gauge().spread();
        let guess = match connection.is_fast() {
            _ if watched > PROBATION_SECONDS => 0.0,
            true if spread > RADIO_SPREAD_SECONDS => RADIO_STALL_SECONDS,
            true => spread,
            false => spread + connection.interval(),
        };
        // The least cushion that would have left no more than the allowed share of ticks late.
        let allowed = LATE_SHARE * watched.min(MEMORY_SECONDS) / TICK_SECONDS;
        let shortfalls = descending(&self.shortfalls);
        let late_ticks = |cushion: f64| -> f64 {
            let late = shortfalls
                .iter()
                .take_while(|&&shortfall| shortfall > cushion);
            late.map(|shortfall| ((shortfall - cushion) / TICK_SECONDS).ceil())
                .sum()
        };
        let enough = shortfalls
            .iter()
            .copied()
            .take_while(|&cushion| late_ticks(cushion) <= allowed);
        // Timers wake a millisecond or two late.
        enough.last().unwrap_or(0.0).max(guess) + 0.003
    }
}

fn remember(samples: &mut VecDeque<(f64, f64)>, now: f64, value: f64, seconds: f64) {
    samples.push_back((now, value));
    while samples
        .pop_front_if(|(at, _)| now - *at > seconds)
        .is_some()
    {}
}

fn values(samples: &VecDeque<(f64, f64)>) -> impl Iterator<Item = f64> {
    samples.iter().map(|&(_, value)| value)
}

fn descending(samples: &VecDeque<(f64, f64)>) -> Vec<f64> {
    let mut sorted: Vec<f64> = values(samples).collect();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    sorted
}
