//! Fair gunnery. A lagged pilot aims at where a craft was predicted to be, so a shot says how far
//! back the pilot's confirmed world stood. The step makes the same prediction, and turns the bolt by
//! the angle between the lead that the pilot saw and the true one. No client claims a hit.

use super::{Axes, CraftId, Flight, Input, World, lead_point};
use crate::frame::{Frame, KEY_TICK_INTERVAL, SeatId, Tick};
use glam::{Quat, Vec3};

/// Two key intervals of a pilot's controls.
const TRAIL_TICKS: usize = 2 * KEY_TICK_INTERVAL as usize + 1;
/// A shot is taken to be meant for a craft whose lead, as seen, was within 5° of it.
const AIMED_COSINE: f32 = 0.996;
/// No prediction is further from the truth than this, for each second of lag squared.
const STRAY_M_PER_S2: f32 = 150.0;
/// A pilot's claimed lag may rise by a tick in this many. Real lag creeps; a feigned one would
/// leap just before a shot, to freeze a target's last manoeuvre.
const LAG_GROWTH_TICKS: u64 = 4;
/// Packets arrive in bunches, so real lag saws up and down by about this much.
const LAG_RIPPLE_TICKS: u8 = 12;

/// Enough of a piloted craft's past to fly it again: its state on the last two key ticks, and the
/// controls since. A state for each tick would swell snapshots.
#[derive(Clone, Copy, Debug)]
pub struct Trail {
    /// Older first. Both move up to the present whenever the craft does not simply fly.
    pub marks: [(Tick, Flight); 2],
    axes: [Axes; TRAIL_TICKS],
    /// The craft's lives and bumps when the trail was last extended.
    pub upsets: (u8, u8),
    /// The lag that this pilot is believed to have.
    pub usual_lag: u8,
}

impl Default for Trail {
    fn default() -> Self {
        Trail {
            marks: Default::default(),
            axes: [Axes::default(); TRAIL_TICKS],
            upsets: (0, 0),
            usual_lag: 0,
        }
    }
}

impl Trail {
    pub fn axes(&self, tick: Tick) -> Axes {
        self.axes[(tick.0 % TRAIL_TICKS as u64) as usize]
    }

    pub fn set_axes(&mut self, tick: Tick, axes: Axes) {
        self.axes[(tick.0 % TRAIL_TICKS as u64) as usize] = axes;
    }
}

impl World {
    /// Extends each pilot's trail by the tick just flown.
    pub(super) fn note_pilots(&mut self, frame: &Frame<Input>) {
        for (id, seat) in SeatId::all().zip(&mut self.seats) {
            let Some(craft) = seat.craft.map(|craft| &self.craft[craft.index()]) else {
                continue;
            };
            let (trail, now) = (&mut seat.trail, (self.tick, craft.flight));
            let input = frame.control(id).input();
            trail.set_axes(self.tick, craft.axes);
            let was_upset =
                std::mem::replace(&mut trail.upsets, (craft.lives, craft.bumps)) != trail.upsets;
            if was_upset || input.is_none() || !craft.is_flying() {
                trail.marks = [now; 2];
            } else if self.tick.is_key() {
                trail.marks = [trail.marks[1], now];
            }
            let claimed = input.map_or(0, |input| input.lag);
            let growth = u8::from(self.tick.0.is_multiple_of(LAG_GROWTH_TICKS));
            trail.usual_lag = claimed.min(trail.usual_lag.saturating_add(growth));
        }
    }

    /// The direction in which a craft's shot leaves.
    pub(super) fn fair_aim(&self, id: CraftId, claimed_lag: u8) -> Vec3 {
        let shooter = &self.craft[id.index()];
        let (muzzle, forward) = (shooter.flight.position, shooter.flight.forward());
        let believed = shooter
            .seat
            .map_or(0, |seat| self.seats[seat.index()].trail.usual_lag);
        let lag = claimed_lag
            .min(believed.saturating_add(LAG_RIPPLE_TICKS))
            .min(self.rules.lag_ticks_max());
        if lag == 0 {
            return forward;
        }
        let gun = &self.rules.ship.gun;
        let lag_seconds = f32::from(lag) * super::DT;
        let stray = STRAY_M_PER_S2 * lag_seconds * lag_seconds;
        let mut best = (AIMED_COSINE, forward);
        // AI is left out: it runs inside the prediction, so it is seen very nearly where it is.
        for seat in &self.seats {
            let Some(craft) = seat
                .craft
                .filter(|&other| other != id)
                .map(|id| &self.craft[id.index()])
            else {
                continue;
            };
            let offset = craft.flight.position - muzzle;
            let ahead = offset.dot(forward);
            // Cheap and generous: a lead is under a quarter of the range.
            let is_near_line = (offset - forward * ahead).length() < 0.35 * ahead + stray;
            if is_near_line
                && ahead < gun.range_m + stray
                && let Some(seen) = self.as_predicted(&seat.trail, self.tick - lag.into())
            {
                let bearing =
                    |flight| (lead_point(muzzle, flight, gun) - muzzle).normalize_or(forward);
                let (seen, actual) = (bearing(&seen), bearing(&craft.flight));
                if seen.dot(forward) > best.0 {
                    best = (seen.dot(forward), turn_by_arc(forward, seen, actual));
                }
            }
        }
        best.1
    }

    /// A piloted craft as predicted for this tick by someone whose confirmed world was at `known`.
    fn as_predicted(&self, trail: &Trail, known: Tick) -> Option<Flight> {
        let &(start, flight) = trail.marks.iter().rfind(|(tick, _)| *tick <= known)?;
        let edge = self.edge();
        Some(
            (start.0 + 1..=self.tick.0)
                .map(Tick)
                .fold(flight, |flight, tick| {
                    let axes = trail.axes(tick.min(known)).guess(tick.since(known));
                    flight.advanced(axes.stick(), &self.rules.ship, edge)
                }),
        )
    }
}

/// Turns `vector` as `from` must turn to become `to`. Unlike glam's arc, this keeps tiny angles.
fn turn_by_arc(vector: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let arc = from.cross(to).extend(1.0 + from.dot(to));
    Quat::from_vec4(arc.normalize_or(glam::Vec4::W)) * vector
}
