//! AI fighters. They fly with a stick and a trigger, as pilots do, and cost no bandwidth.

use super::dice::Dice;
use super::{Craft, CraftId, Flight, Ship, Stick, World, lead_point, threads};
use glam::{Vec2, Vec3};

/// AI looks again this often, each craft on its own ticks. It is about a quick human's reaction.
const THINK_TICKS: u64 = 6;
/// The rate of turn asked for each radian of error. Higher overshoots at this pace of thought.
const STEERING_GAIN: f32 = 5.0;
const SEARCH_M: f32 = 700.0;
/// Nearer than this, or this many seconds from impact, an attack is broken off.
const BREAK_OFF_M: f32 = 60.0;
const BREAK_OFF_SECONDS: f32 = 0.9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Pursue,
    /// Turns away and opens the range for another pass.
    BreakOff,
    /// Under fire: jinks.
    Evade,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mind {
    pub mode: Mode,
    /// Thoughts until the mode ends.
    pub patience: u8,
}

/// How to fly an attack at this instant.
pub struct Pursuit {
    pub stick: Stick,
    /// How far a shot fired now would pass from the lead point, if the target is in range.
    pub miss_m: Option<f32>,
    pub is_too_close: bool,
}

/// Steers to hold the nose on the lead point. `gain` is as [`STEERING_GAIN`].
pub fn pursue(own: &Flight, target: &Flight, ship: &Ship, gain: f32) -> Pursuit {
    let to_lead = lead_point(own.position, target, &ship.gun) - own.position;
    let (offset, relative) = (
        target.position - own.position,
        target.velocity - own.velocity,
    );
    let (range, forward) = (offset.length(), own.forward());
    let ahead = to_lead.dot(forward);
    // Aiming a little into the future supplies the turn that keeps up with a crossing target.
    let turn = steer(own, to_lead + relative / gain, ship, gain);
    let is_turning_hard = ahead < 0.7 * to_lead.length();
    let keeps_station = (target.drive + (range - 200.0) * 0.4) / ship.speed_m_per_s;
    let throttle = if is_turning_hard && range < 500.0 {
        0.45
    } else {
        keeps_station.clamp(0.3, 1.0)
    };
    let closing = -relative.dot(offset.normalize_or_zero());
    Pursuit {
        stick: Stick { turn, throttle },
        miss_m: (ahead > 0.0 && ahead < 0.85 * ship.gun.range_m)
            .then(|| (to_lead - forward * ahead).length()),
        is_too_close: range < BREAK_OFF_M || range < closing * BREAK_OFF_SECONDS,
    }
}

/// Pitch, yaw and roll that bring the nose toward `direction`, banking into the turn.
fn steer(own: &Flight, direction: Vec3, ship: &Ship, gain: f32) -> [f32; 3] {
    let local = own.attitude.inverse() * direction.normalize_or(Vec3::Y);
    let error = if local.z < 0.0 {
        local.truncate()
    } else {
        local.truncate().normalize_or(Vec2::Y)
    };
    let wanted = error * gain;
    // Asking for more than is lacking makes up for the craft's inertia.
    let asked = (2.0 * wanted - Vec2::new(-own.spin.y, own.spin.x)) / own.turn_rate(ship);
    [asked.y, asked.x, error.x].map(|axis| axis.clamp(-1.0, 1.0))
}

impl World {
    /// Lets each craft that AI flies, and whose turn it is, look round and move its stick.
    pub(super) fn think(&mut self, is_flown_by_ai: impl Fn(&Craft) -> bool) {
        let mut thinkers = std::mem::take(&mut self.scratch.thinkers);
        let due = self
            .scratch
            .noticed
            .iter()
            .filter(|id| (self.tick.0 + u64::from(id.0)).is_multiple_of(THINK_TICKS));
        thinkers.extend(
            due.map(|&id| (id, self.craft[id.index()]))
                .filter(|(_, craft)| is_flown_by_ai(craft)),
        );
        let arena_radius = self.arena_radius();
        threads::for_each(&mut thinkers, |(_, (id, craft))| {
            self.decide(*id, craft, arena_radius)
        });
        for (id, craft) in thinkers.drain(..) {
            self.craft[id.index()] = craft;
        }
        self.scratch.thinkers = thinkers;
    }

    fn decide(&self, id: CraftId, craft: &mut Craft, arena_radius: f32) {
        let dice = &mut self.dice(id);
        self.reconsider(id, craft, dice);
        let (own, ship) = (&craft.flight, &self.rules.ship);
        let mut stick = craft.axes.stick();
        craft.is_firing = false;
        let is_straying = own.position.length_squared() > 1.5 * arena_radius * arena_radius;
        match (craft.mind.mode, self.target_of(craft)) {
            (Mode::Evade, _) if craft.mind.patience % 6 == 5 => {
                let pull = if dice.signed() < -0.5 { -1.0 } else { 1.0 };
                stick = Stick {
                    turn: [pull, dice.signed(), dice.signed()],
                    throttle: 0.8,
                };
            }
            (Mode::Evade, _) => {}
            (Mode::BreakOff, Some((_, target))) => {
                let away = (own.position - target.flight.position).normalize_or_zero();
                let aside = own.attitude * Vec3::new(0.0, 0.8, -1.0);
                stick = Stick {
                    turn: steer(own, away + aside, ship, STEERING_GAIN),
                    throttle: 1.0,
                };
            }
            (Mode::Pursue, Some((_, target))) if !is_straying || target.seat.is_some() => {
                let pursuit = pursue(own, &target.flight, ship, STEERING_GAIN);
                stick = pursuit.stick;
                // An unsteady hand, so that it can be out-flown.
                stick.turn[..2]
                    .iter_mut()
                    .for_each(|axis| *axis += 0.4 * dice.signed());
                craft.is_firing = pursuit
                    .miss_m
                    .is_some_and(|miss| miss < 5.0 * ship.radius_m);
                if pursuit.is_too_close {
                    craft.mind = Mind {
                        mode: Mode::BreakOff,
                        patience: 15 + dice.below(15) as u8,
                    };
                }
            }
            _ => {
                let heading = if is_straying {
                    -own.position
                } else {
                    own.forward()
                };
                stick = Stick {
                    turn: steer(own, heading, ship, 1.0),
                    throttle: 1.0,
                };
            }
        }
        craft.axes = craft.axes.follow(stick);
    }

    /// Changes mode and target.
    fn reconsider(&self, id: CraftId, craft: &mut Craft, dice: &mut Dice) {
        let mind = &mut craft.mind;
        mind.patience = mind.patience.saturating_sub(1);
        let was_hit = u64::from(craft.since_hit) < THINK_TICKS;
        if was_hit && mind.mode != Mode::Evade && craft.shield < self.rules.ship.shield / 2.0 {
            // One less than a multiple of six, so that the first jink comes at once.
            *mind = Mind {
                mode: Mode::Evade,
                patience: 17 + 6 * dice.below(3) as u8,
            };
            craft.target = craft.attacker;
        } else if mind.patience == 0 {
            let was_pursuing = mind.mode == Mode::Pursue;
            *mind = Mind {
                mode: Mode::Pursue,
                patience: 60 + dice.below(60) as u8,
            };
            if was_pursuing {
                craft.target = self.nearest(id).or(craft.target);
            }
        }
        if self.target_of(craft).is_none() && dice.below(4) == 0 {
            // With nobody near, it goes looking for somebody far off.
            let anyone = CraftId(dice.below(self.craft.len() as u16));
            craft.target = self
                .nearest(id)
                .or(Some(anyone).filter(|&other| other != id));
        }
    }

    fn nearest(&self, id: CraftId) -> Option<CraftId> {
        let position = self.craft[id.index()].flight.position;
        let mut best = (SEARCH_M * SEARCH_M, None);
        self.scratch.grid.near(position, SEARCH_M, |other| {
            let candidate = (
                self.craft[other.index()]
                    .flight
                    .position
                    .distance_squared(position),
                Some(other),
            );
            if other != id && candidate < best {
                best = candidate;
            }
        });
        best.1
    }
}
