//! Hides the warp. When a replay moves a craft, it is drawn where it was, and the offset melts away.
//!
//! Smoothing is drawn, never simulated: nothing here reaches a world.

use crate::sim::{CraftId, DT, Flight, World};
use glam::{Quat, Vec3};

/// The share of an offset that melts in a second's worth of ticks is set by these times.
const POSITION_SECONDS: f32 = 0.3;
const ATTITUDE_SECONDS: f32 = 0.15;
/// A jump this long is no misprediction to hide, so the craft is shown where it is.
const SNAP_M: f32 = 150.0;
/// A turn of the pilot's own view slower than this is lost in the flying: under 0.1° a picture.
const VIEW_DEG_PER_S: f32 = 5.7;
/// The part of an error in the pilot's own view that is past this melts as fast as any other.
const VIEW_ERROR_DEG_MAX: f32 = 10.0;

/// From where a craft is predicted to be, to where it is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Offset {
    pub position: Vec3,
    /// A rotation, as its axis times its angle.
    pub turn: Vec3,
}

impl Offset {
    pub fn apply(&self, flight: &Flight) -> Flight {
        let attitude = Quat::from_scaled_axis(self.turn) * flight.attitude;
        Flight {
            position: flight.position + self.position,
            attitude,
            ..*flight
        }
    }

    fn melted(&self, seconds: f32, is_own: bool) -> Offset {
        let angle = self.turn.length();
        let mut fall = angle * (1.0 - (-seconds / ATTITUDE_SECONDS).exp());
        if is_own {
            let glaring = (1.0 - VIEW_ERROR_DEG_MAX.to_radians() / angle).max(0.0);
            fall = fall.min(VIEW_DEG_PER_S.to_radians() * seconds) + fall * glaring;
        }
        Offset {
            position: self.position * (-seconds / tune("PS", POSITION_SECONDS)).exp(),
            turn: self.turn.clamp_length_max((angle - fall).max(0.0)),
        }
    }
}

pub fn tune(name: &str, default: f32) -> f32 {
    let _ = name;
    default
}

/// Every craft's offset at the predicted world's tick.
#[derive(Clone, Default)]
pub struct Smoothing {
    /// By craft, each with the life that it belongs to.
    offsets: Vec<(u8, Offset)>,
    own: Option<CraftId>,
}

impl Smoothing {
    /// Takes up the difference between two predictions of the same tick.
    pub fn absorb(&mut self, before: &World, after: &World, own: Option<CraftId>) {
        self.own = own;
        self.offsets
            .resize(after.all_craft().count(), Default::default());
        for ((id, craft), (life, offset)) in after.all_craft().zip(&mut self.offsets) {
            if std::mem::replace(life, craft.lives) != craft.lives {
                *offset = Offset::default();
            }
            let Some(old) = before.craft(id).filter(|old| old.lives == craft.lives) else {
                continue;
            };
            if old.flight == craft.flight {
                continue;
            }
            let drawn = offset.apply(&old.flight);
            let position = drawn.position - craft.flight.position;
            let turn = drawn.attitude * craft.flight.attitude.inverse();
            // Twice the sine of half the angle loses nothing for tiny turns, unlike an arc cosine.
            let half_sine = turn.xyz() * turn.w.signum();
            let turn = half_sine.normalize_or_zero() * 2.0 * half_sine.length().min(1.0).asin();
            *offset = if position.length() < SNAP_M {
                Offset { position, turn }
            } else {
                Offset::default()
            };
        }
    }

    /// Moves on to the next tick.
    pub fn advance(&mut self) {
        for (index, (_, offset)) in self.offsets.iter_mut().enumerate() {
            if *offset != Offset::default() {
                *offset = offset.melted(DT, self.own.is_some_and(|own| own.index() == index));
                if offset.position.length_squared() + offset.turn.length_squared() < 1e-10 {
                    *offset = Offset::default();
                }
            }
        }
    }

    /// A craft's offset at this tick. `lives` is its count of them: a new life starts unsmoothed.
    pub fn offset(&self, id: CraftId, lives: u8) -> Offset {
        self.offsets
            .get(id.index())
            .filter(|(life, _)| *life == lives)
            .map(|(_, offset)| *offset)
            .unwrap_or_default()
    }

    /// The same, `seconds` after this tick.
    pub fn offset_after(&self, id: CraftId, lives: u8, seconds: f32) -> Offset {
        self.offset(id, lives).melted(seconds, self.own == Some(id))
    }
}
