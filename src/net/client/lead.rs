//! A client's clock: it runs just far enough ahead of the host for its input to arrive in time.
//!
//! The clock is one number, its origin: tick `n` is flown at `origin + n / 60`. Each margin that the
//! host reports says how late the origin could have been. The median of the last few follows drift
//! and queues, and a [`Cushion`] covers jitter and loss.

use super::cushion::Cushion;
use super::recent::Recent;
use crate::frame::{TICK_SECONDS, Tick};
use crate::net::limits::HORIZON_TICKS_MAX;
use crate::net::transport::Connection;
use std::collections::VecDeque;

/// Short enough that a clock 0.5% off drifts only a few milliseconds within it.
const TYPICAL_SECONDS: f64 = 1.5;
/// Long enough that one of the host's notes in it has met no queue.
const SIGHTINGS_SECONDS: f64 = 2.0;
/// An error is trimmed away in about this long, going faster or slower. Lateness hurts at once.
const HURRY_SECONDS: f64 = 0.25;
const DAWDLE_SECONDS: f64 = 1.0;
/// The least and the most by which the clock's pace differs from real time while it is off.
const PACE_MIN: f64 = 0.03;
const PACE_MAX: f64 = 0.35;
/// An error past this is corrected in one step.
const JUMP_SECONDS: f64 = 2.0;
/// A catch-up is over once the horizon is within this of what the link explains.
const CAUGHT_UP_SECONDS: f64 = 0.5;

#[derive(Default)]
pub struct Lead {
    origin: Option<f64>,
    target: f64,
    cushion: Cushion,
    /// The origin at which each recent tick was flown.
    flown: VecDeque<(Tick, f64)>,
    /// The host's own origin, as seen from here a trip later.
    host_origins: Recent,
    /// The latest origins at which input would have been in time.
    latest_origins: Recent,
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

    /// How old an input can be and still reach the host in time.
    pub fn useful_seconds(&self, connection: &Connection) -> f64 {
        self.cushion.seconds() + connection.packet_gap()
    }

    /// The horizon that this link has when all is well, with some to spare.
    pub fn usual_horizon_ticks(&self, connection: &Connection) -> u64 {
        let gauge = connection.gauge();
        let explained =
            gauge.round_trip_min().unwrap_or(0.0) + 2.0 * gauge.spread() + self.cushion.seconds();
        (((explained + CAUGHT_UP_SECONDS) / TICK_SECONDS) as u64).min(HORIZON_TICKS_MAX - 10)
    }

    /// Sets the clock of a client that is not flying, from the tick that the host last sealed.
    pub fn sight_host(&mut self, now: f64, sealed: Tick, connection: &Connection) {
        self.host_origins
            .add(now, now - sealed.seconds(), SIGHTINGS_SECONDS);
        let Some(round_trip) = connection.gauge().round_trip_min() else {
            return;
        };
        // The sighting that took least time says most.
        let host_origin = self
            .host_origins
            .newest_first()
            .fold(f64::INFINITY, f64::min);
        self.cushion.review(now, connection);
        self.target = host_origin - round_trip - self.useful_seconds(connection);
        self.origin = Some(self.target);
        self.latest_origins = Recent::default();
    }

    pub fn take_margin(&mut self, now: f64, heard: Tick, margin: f64, connection: &Connection) {
        let Some(&(_, origin)) = self.flown.iter().rfind(|(tick, _)| *tick == heard) else {
            return;
        };
        let latest = origin + margin;
        self.latest_origins.add(now, latest, TYPICAL_SECONDS);
        let origins = self.latest_origins.largest_first();
        let median = origins[(origins.len() - 1) / 2];
        // Three slow reports in a row are a queue, which the median would be slow to follow.
        let best_of_three = self
            .latest_origins
            .newest_first()
            .take(3)
            .fold(f64::MIN, f64::max);
        let typical =
            median.min(best_of_three + connection.gauge().spread() + connection.interval());

        let is_self_inflicted = connection.was_meddling(origin + heard.seconds());
        self.cushion
            .note_shortfall(now, (!is_self_inflicted).then_some(typical - latest));
        self.cushion.review(now, connection);
        self.target = typical - self.cushion.seconds();
    }

    /// Notes that `tick` has been flown, and moves the clock a little toward where it should be.
    pub fn trim(&mut self, tick: Tick, horizon_ticks: u64) {
        self.cushion
            .note_horizon(horizon_ticks as f64 * TICK_SECONDS);
        let Some(origin) = &mut self.origin else {
            return;
        };
        self.flown.push_back((tick, *origin));
        if self.flown.len() as u64 > 2 * HORIZON_TICKS_MAX {
            self.flown.pop_front();
        }
        let error = self.target - *origin;
        let within = if error < 0.0 {
            HURRY_SECONDS
        } else {
            DAWDLE_SECONDS
        };
        let step = (error.abs() / within).clamp(PACE_MIN, PACE_MAX) * TICK_SECONDS;
        *origin += if error.abs() > JUMP_SECONDS {
            error
        } else {
            error.clamp(-step, step)
        };
    }
}
