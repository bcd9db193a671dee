//! Guns, and the bolts that they fire.

use super::rules::ticks;
use super::{CraftId, DT, Event, Flight, Gun, Happening, Input, World};
use crate::frame::{Frame, Tick};
use glam::Vec3;

/// A bolt flies straight, so it is only where and when it began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bolt {
    pub origin: Vec3,
    pub velocity: Vec3,
    pub born: Tick,
    pub shooter: CraftId,
    /// Which of the shooter's shots this is.
    pub count: u8,
}

impl Bolt {
    pub fn position(&self, age_seconds: f32) -> Vec3 {
        self.origin + self.velocity * age_seconds
    }

    /// Where on this tick's sweep, from 0 to 1, it enters a sphere that has just flown a tick.
    fn strike(&self, from: Vec3, flight: &Flight, radius: f32) -> Option<(f32, Vec3)> {
        let start = from - (flight.position - flight.velocity * DT);
        let sweep = (self.velocity - flight.velocity) * DT;
        let outside = start.length_squared() - radius * radius;
        let approach = -start.dot(sweep);
        let discriminant = approach * approach - sweep.length_squared() * outside;
        if outside <= 0.0 {
            return Some((0.0, start));
        }
        if approach <= 0.0 || discriminant < 0.0 {
            return None;
        }
        let share = outside / (approach + discriminant.sqrt());
        (share <= 1.0).then(|| (share, start + sweep * share))
    }
}

/// Where to aim from `muzzle` to hit a craft that holds its course.
pub fn lead_point(muzzle: Vec3, target: &Flight, gun: &Gun) -> Vec3 {
    // Bolts are so much faster than craft that three rounds settle it to a hand's width.
    (0..3).fold(target.position, |aim, _| {
        target.position + target.velocity * (aim.distance(muzzle) / gun.speed_m_per_s)
    })
}

impl World {
    pub(super) fn fire(&mut self, frame: &Frame<Input>, events: &mut Vec<Event>) {
        let gun = &self.rules.ship.gun;
        for &id in &self.noticed {
            let craft = &self.craft[id.index()];
            if !craft.is_firing || craft.reload > 0 {
                continue;
            }
            let Flight {
                position, attitude, ..
            } = craft.flight;
            let count = craft.shots.wrapping_add(1);
            let muzzle = position + attitude * gun.muzzle(count);
            let claimed_lag = craft
                .seat
                .and_then(|seat| frame.control(seat).input())
                .map_or(0, |input| input.lag);
            let velocity = self.fair_aim(id, claimed_lag) * gun.speed_m_per_s;
            self.bolts.push(Bolt {
                origin: muzzle,
                velocity,
                born: self.tick,
                shooter: id,
                count,
            });
            events.push(Event {
                tick: self.tick,
                source: id,
                count,
                what: Happening::Shot,
            });
            let craft = &mut self.craft[id.index()];
            (craft.shots, craft.reload) = (count, ticks(1.0 / gun.shots_per_s) as u8);
        }
    }

    /// Sweeps each bolt through the tick, and removes those that hit or are spent.
    pub(super) fn move_bolts(
        &mut self,
        is_noticed: impl Fn(Vec3) -> bool,
        events: &mut Vec<Event>,
    ) {
        let ship = &self.rules.ship;
        let reach = ship.gun.speed_m_per_s * DT / 2.0 + ship.radius_m + self.grid_slack();
        let life_ticks = ship.gun.life_ticks();
        self.bolts.retain(|bolt| {
            let Some(age) = self.tick.since(bolt.born).checked_sub(1) else {
                return true;
            };
            let from = bolt.position(age as f32 * DT);
            let mut first: Option<(f32, Vec3, CraftId)> = None;
            if is_noticed(from) {
                self.grid
                    .near(from + bolt.velocity * (DT / 2.0), reach, |id| {
                        if id != bolt.shooter
                            && let Some((share, offset)) =
                                bolt.strike(from, &self.craft[id.index()].flight, ship.radius_m)
                            && first
                                .is_none_or(|(earliest, _, other)| (share, id) < (earliest, other))
                        {
                            first = Some((share, offset, id));
                        }
                    });
            }
            let Some((_, offset, victim)) = first else {
                return age + 1 < life_ticks;
            };
            let shielded = self.craft[victim.index()].take_damage(ship.gun.damage, bolt.shooter);
            let what = Happening::Hit {
                victim,
                offset,
                shielded,
            };
            events.push(Event {
                tick: self.tick,
                source: bolt.shooter,
                count: bolt.count,
                what,
            });
            false
        });
    }
}
