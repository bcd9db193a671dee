//! Test pilots: one that plays a recording, and one that hunts.

use super::{Flyer, Recording, RecordingError};
use crate::frame::TICKS_PER_SECOND;
use crate::net::Worlds;
use crate::scene::Smoothing;
use crate::session::Wish;
use crate::sim::{DT, Press, Stick, World, pursue};
use std::path::Path;

/// Made-up recordings are this long before they loop.
const MADE_UP_TICKS: u64 = 300 * TICKS_PER_SECOND;
/// A playback presses a key about this often.
const PRESS_TICKS: u64 = 4 * TICKS_PER_SECOND;
/// A hunter looks at every picture, so it can steer harder than AI that looks ten times a second.
const HUNTER_GAIN: f32 = 7.0;

/// Where the hands of test pilots come from.
#[derive(Clone)]
pub enum Sticks {
    Recorded(Vec<Recording>),
    /// A stand-in for real hands, and no cheaper to send.
    Synthetic,
    /// A new position on every tick: the worst that a broken stick can do.
    Noise,
}

impl Sticks {
    /// `synthetic`, `noise`, a recording, or a folder of them.
    ///
    /// # Errors
    /// A recording cannot be read.
    pub fn named(name: &Path) -> Result<Sticks, RecordingError> {
        Ok(match name.to_str() {
            Some("synthetic") => Sticks::Synthetic,
            Some("noise") => Sticks::Noise,
            _ => Sticks::Recorded(Recording::read_all(name)?),
        })
    }

    /// Recordings are dealt in turn, each reuse from another place.
    pub fn deal(&self, pilot: usize, seed: u64) -> Playback {
        let mut random =
            fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ pilot as u64);
        let made_up = |wishes: &mut dyn FnMut() -> Wish| Recording {
            name: String::new(),
            wishes: (0..MADE_UP_TICKS).map(|_| wishes()).collect(),
        };
        let (recording, reuse) = match self {
            Sticks::Recorded(all) => (all[pilot % all.len()].clone(), pilot / all.len()),
            Sticks::Synthetic => (made_up(&mut synthetic(random.fork())), 0),
            Sticks::Noise => (made_up(&mut || random_wish(&mut random)), 0),
        };
        // Steps of the golden ratio keep any number of reuses far apart.
        let place =
            (0.618_033_988_75 * reuse as f64 + fastrand::Rng::with_seed(seed).f64()).fract();
        Playback {
            next: (place * recording.wishes.len() as f64) as usize,
            recording,
            random,
        }
    }
}

fn random_wish(random: &mut fastrand::Rng) -> Wish {
    let stick = Stick {
        turn: [(); 3].map(|()| 2.0 * random.f32() - 1.0),
        throttle: random.f32(),
    };
    Wish {
        stick,
        fire: random.bool(),
        press: None,
    }
}

/// A hand on an analogue stick. Each axis eases toward a goal that changes every second or so.
fn synthetic(mut random: fastrand::Rng) -> impl FnMut() -> Wish {
    let (mut goals, mut places, mut speeds, mut fire) =
        ([0.0_f32; 4], [0.0_f32; 4], [0.0_f32; 4], false);
    move || {
        for axis in 0..4 {
            if random.f32() < DT * if axis == 3 { 0.4 } else { 1.3 } {
                goals[axis] = if random.f32() < 0.4 {
                    0.0
                } else {
                    2.0 * random.f32() - 1.0
                };
            }
            speeds[axis] += (130.0 * (goals[axis] - places[axis]) - 20.0 * speeds[axis]) * DT;
            places[axis] = (places[axis] + speeds[axis] * DT).clamp(-1.0, 1.0);
        }
        fire ^= random.f32() < DT * if fire { 1.5 } else { 0.5 };
        let [pitch, yaw, roll, throttle] = places;
        let turn = [pitch, yaw, roll].map(|place| place * (1.0 + 0.07 * (random.f32() - 0.5)));
        Wish {
            stick: Stick {
                turn,
                throttle: 0.6 + 0.4 * throttle,
            },
            fire,
            press: None,
        }
    }
}

/// Plays a recording round and round, and presses a key now and then.
pub struct Playback {
    recording: Recording,
    next: usize,
    random: fastrand::Rng,
}

impl Iterator for Playback {
    type Item = Wish;

    fn next(&mut self) -> Option<Wish> {
        self.next = (self.next + 1) % self.recording.wishes.len();
        let press = self
            .random
            .choice(Press::ALL)
            .filter(|_| self.random.u64(..PRESS_TICKS) == 0);
        Some(Wish {
            press,
            ..self.recording.wishes[self.next]
        })
    }
}

impl Flyer for Playback {
    fn wish(&mut self, _: &Worlds<World>, _: &Smoothing) -> Wish {
        self.next().unwrap_or_default()
    }
}

/// Chases the nearest craft and shoots at it, by the view and the lead marker of its own screen.
#[derive(Default)]
pub struct Hunter {
    /// Ticks until it may choose another target, and until it stops pulling away.
    loyalty: u32,
    breaking: u32,
    /// Added to its aim, if its hand is unsteady.
    tremor: Option<Playback>,
}

impl Hunter {
    /// One that a person can outfly.
    pub fn unsteady(pilot: usize, seed: u64) -> Self {
        Hunter {
            tremor: Some(Sticks::Synthetic.deal(pilot, seed)),
            ..Hunter::default()
        }
    }
}

impl Flyer for Hunter {
    fn wish(&mut self, worlds: &Worlds<World>, smoothing: &Smoothing) -> Wish {
        let world = worlds.predicted();
        let cruise = Wish {
            stick: Stick {
                turn: [0.0; 3],
                throttle: 1.0,
            },
            ..Wish::default()
        };
        let Some((id, own)) = world
            .craft_of(worlds.seat())
            .filter(|(_, own)| own.is_flying())
        else {
            return cruise;
        };
        (self.loyalty, self.breaking) = (
            self.loyalty.saturating_sub(1),
            self.breaking.saturating_sub(1),
        );
        let Some((_, target)) = world.target_of(own).filter(|_| self.loyalty > 0) else {
            let is_time = self.loyalty == 0 || self.loyalty.is_multiple_of(30);
            if is_time {
                self.loyalty = 10 * TICKS_PER_SECOND as u32;
            }
            return Wish {
                press: is_time.then_some(Press::NearestTarget),
                ..cruise
            };
        };
        let ship = &world.rules().ship;
        // The view is smoothed. The lead marker is not: it stands on the raw prediction.
        let view = smoothing.offset(id, own.lives).apply(&own.flight);
        let mut pursuit = pursue(&view, &target.flight, ship, HUNTER_GAIN);
        if let Some(tremor) = self.tremor.as_mut().and_then(Playback::next) {
            let axes = pursuit.stick.turn.iter_mut().zip(tremor.stick.turn);
            axes.for_each(|(axis, shake)| *axis = (*axis + shake).clamp(-1.0, 1.0));
        }
        if pursuit.is_too_close {
            self.breaking = 50;
        }
        if self.breaking > 0 {
            return Wish {
                stick: Stick {
                    turn: [1.0, 0.0, 0.0],
                    throttle: 1.0,
                },
                ..cruise
            };
        }
        Wish {
            stick: pursuit.stick,
            // A kill is shown only when confirmed, but the display already reads a hull of nothing.
            fire: target.hull > 0.0 && pursuit.miss_m.is_some_and(|miss| miss < ship.radius_m),
            press: None,
        }
    }
}
