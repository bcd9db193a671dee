//! A client's clock: it runs just far enough ahead of the host for its input to arrive in time.
//!
//! The clock is one number, its origin: tick `n` is flown at `origin + n / 60`. Each margin that the
//! host reports says how late the origin could have been. The median of the last few follows drift
//! and queues; a cushion, learnt from how far margins fall short of it, covers jitter and loss.

use crate::frame::{TICK_SECONDS, Tick};
use crate::net::limits::HORIZON_TICKS_MAX;
use crate::net::transport::Connection;
use std::collections::VecDeque;

/// The share of ticks that may be late with a packet every tick. It is more where packets are
/// rarer, as it then costs more to outwait a lost one. Each late tick is a small correction of the pilot's own view.
const LATE_SHARE: f64 = 0.00042;
/// Short enough that a clock 0.5% off drifts only a few milliseconds within it.
const TYPICAL_SECONDS: f64 = 1.5;
/// Long enough to hold several of a bad radio's stalls.
const MEMORY_SECONDS: f64 = 30.0;
/// Until the link has been watched this long, the cushion is also a guess.
const PROBATION_SECONDS: f64 = 4.0;
/// On a lossy link the cushion outlasts all but this share of the runs of losses...
const RUN_CHANCE: f64 = 3e-5;
/// ...unless that takes the horizon past this, where its warp hurts more than a late tick does.
const AFFORDABLE_SECONDS: f64 = 0.82;
/// A shortfall past this is an outage, and no cushion is worth that.
const SHORTFALL_SECONDS_MAX: f64 = 0.45;
/// A fast link that jitters this much is a radio, and radios stall.
const RADIO_SPREAD_SECONDS: f64 = 0.016;
const RADIO_STALL_SECONDS: f64 = 0.3;
const RADIO_MARGIN: f64 = 1.35;
const RADIO_PROBATION_SECONDS: f64 = 15.0;
/// An error is trimmed away in about this long, going faster or slower. Lateness hurts at once.
const HURRY_SECONDS: f64 = 0.25;
const DAWDLE_SECONDS: f64 = 1.0;
/// The least and the most by which the clock's pace differs from real time while it is off.
const PACE_MIN: f64 = 0.03;
const PACE_MAX: f64 = 0.35;
/// An error past this is corrected in one step.
const JUMP_SECONDS: f64 = 2.0;

#[derive(Default)]
pub struct Lead {
    origin: Option<f64>,
    target: f64,
    cushion: f64,
    /// The horizon, less the cushion, that one tick in twenty exceeds.
    long_horizon: f64,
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
            .map(|origin| Tick(((now - origin + 1e-6) / TICK_SECONDS).min(1e18) as u64))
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
        self.target = host_origin - round_trip - connection.packet_gap() - self.cushion;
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
        // Three slow reports in a row are a queue, which the median would be slow to follow.
        let best_of_late = self
            .latest_origins
            .iter()
            .rev()
            .take(3)
            .map(|&(_, origin)| origin)
            .fold(f64::MIN, f64::max);
        let typical = origins[(origins.len() - 1) / 2]
            .min(best_of_late + connection.gauge().spread() + connection.interval());
        let is_self_inflicted = connection.was_meddling(origin + heard.seconds());
        if typical - latest < SHORTFALL_SECONDS_MAX && !is_self_inflicted {
            remember(&mut self.shortfalls, now, typical - latest, MEMORY_SECONDS);
        }
        self.first_margin_at.get_or_insert(now);
        self.cushion = self.learnt_cushion(now, connection);
        self.target = typical - self.cushion;
    }

    /// Notes that `tick` has been flown, and moves the clock a little toward where it should be.
    pub fn trim(&mut self, tick: Tick, horizon_ticks: u64) {
        let is_long = horizon_ticks as f64 * TICK_SECONDS - self.cushion > self.long_horizon;
        self.long_horizon += 0.001 * (f64::from(is_long) - 0.05);
        let Some(origin) = &mut self.origin else {
            return;
        };
        self.flown.push_back((tick, *origin));
        if self.flown.len() as u64 > 2 * HORIZON_TICKS_MAX {
            self.flown.pop_front();
        }
        let error = self.target - *origin;
        let pace = (error
            / if error < 0.0 {
                HURRY_SECONDS
            } else {
                DAWDLE_SECONDS
            })
        .abs()
        .clamp(PACE_MIN, PACE_MAX);
        let gentle = error.clamp(-pace * TICK_SECONDS, pace * TICK_SECONDS);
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
            true if spread > RADIO_SPREAD_SECONDS && watched < RADIO_PROBATION_SECONDS => {
                RADIO_STALL_SECONDS
            }
            _ if watched > PROBATION_SECONDS && self.shortfalls.len() > 10 => 0.0,
            true => spread,
            false => spread + 4.0 * connection.packet_gap().min(2.0 * TICK_SECONDS),
        };
        // The least cushion that would have left no more than the allowed share of ticks late.
        let gap_ticks = connection.packet_gap() / TICK_SECONDS;
        let allowed = LATE_SHARE * gap_ticks * gap_ticks.min(2.6) * watched.min(MEMORY_SECONDS)
            / TICK_SECONDS;
        // What has happened only once is an accident, not a habit of the link.
        let shortfalls = descending(&self.shortfalls).split_off(self.shortfalls.len().min(1));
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
        // The longest runs of losses are too rare to have been seen, so they are reckoned.
        let loss = connection.gauge().loss();
        let reckoned = if loss > 0.06 {
            (RUN_CHANCE.ln() / loss.ln() - 1.0) * connection.packet_gap()
        } else {
            0.0
        };
        let guess = guess.max(reckoned.min(AFFORDABLE_SECONDS - self.long_horizon));
        // Timers wake a millisecond or two late.
        let cushion = enough.last().unwrap_or(0.0).max(guess);
        // A radio's stall is now and then lengthened by a run of losses.
        cushion
            * if connection.is_fast() && spread > RADIO_SPREAD_SECONDS {
                RADIO_MARGIN
            } else {
                1.0
            }
            + 0.003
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
