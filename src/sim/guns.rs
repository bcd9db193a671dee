//! Guns, and the bolts that they fire.

use super::rules::ticks;
use super::{CraftId, DT, Event, Flight, Gun, Happening, Input, World, threads};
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

#[derive(Clone, Copy)]
pub struct Strike {
    victim: CraftId,
    /// How far through the tick, and where on the victim.
    share: f32,
    offset: Vec3,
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
        for &id in &self.scratch.noticed {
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
        is_noticed: impl Fn(Vec3) -> bool + Sync,
        events: &mut Vec<Event>,
    ) {
        let mut strikes = std::mem::take(&mut self.scratch.strikes);
        strikes.resize(self.bolts.len(), None);
        threads::for_each(&mut strikes, |(index, strike)| {
            *strike = self.sweep(&self.bolts[index], &is_noticed)
        });
        let gun = &self.rules.ship.gun;
        let (life_ticks, mut outcomes) = (gun.life_ticks(), strikes.iter());
        self.bolts.retain(|bolt| {
            let Some(&Some(Strike { victim, offset, .. })) = outcomes.next() else {
                return self.tick.since(bolt.born) < life_ticks;
            };
            let shielded = self.craft[victim.index()].take_damage(gun.damage, bolt.shooter);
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
        self.scratch.strikes = strikes;
    }

    /// The first craft that a bolt meets on this tick.
    #[inline]
    fn sweep(&self, bolt: &Bolt, is_noticed: impl Fn(Vec3) -> bool) -> Option<Strike> {
        let age = self.tick.since(bolt.born).checked_sub(1)?;
        let from = Some(bolt.position(age as f32 * DT)).filter(|&from| is_noticed(from))?;
        let ship = &self.rules.ship;
        let reach = ship.gun.speed_m_per_s * DT / 2.0 + ship.radius_m + self.grid_slack();
        let mut first: Option<Strike> = None;
        self.scratch
            .grid
            .near(from + bolt.velocity * (DT / 2.0), reach, |victim| {
                if victim != bolt.shooter
                    && let Some((share, offset)) =
                        bolt.strike(from, &self.craft[victim.index()].flight, ship.radius_m)
                    && first.is_none_or(|first| (share, victim) < (first.share, first.victim))
                {
                    first = Some(Strike {
                        victim,
                        share,
                        offset,
                    });
                }
            });
        first
    }
}
