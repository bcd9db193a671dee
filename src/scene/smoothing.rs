//! Hides the warp. When a replay moves a craft, it is drawn where it was, and the offset melts away.
//!
//! Smoothing is drawn, never simulated: nothing here reaches a world.

use crate::sim::{CraftId, DT, Flight, World};
use glam::{Quat, Vec3};

/// An offset closes as fast as can pass unnoticed: in one picture, by this share of what counts as
/// a large jump on this link. The sooner it is gone, the nearer the truth a craft is drawn.
const SHARE_OF_LARGE_JUMP: f32 = 0.07;
/// A large jump is one that only this share of them beat.
const LARGE_JUMPS: f32 = 0.01;
/// However large the jumps, no slide faster than a fifth of a fighter's speed is unnoticed.
const SLIDE_M_PER_S: std::ops::Range<f32> = 0.5..20.0;
/// An offset shrinks to about a third in no more than the first of these, and no less than the second.
const POSITION_SECONDS: (f32, f32) = (0.27, 0.05);
const ATTITUDE_SECONDS: f32 = 0.15;
/// A jump this long is no misprediction to hide, so the craft is shown where it is.
const SNAP_M: f32 = 150.0;
/// A turn of the pilot's own view slower than this is lost in the flying: under 0.1° a picture.
const VIEW_DEG_PER_S: f32 = 5.7;
/// The part of an error in the pilot's own view that is past this melts as fast as any other.
const VIEW_ERROR_DEG_MAX: f32 = 10.0;
/// For this long after a pilot takes the controls, the view is corrected as fast as anything else.
const HANDOVER_SECONDS: f32 = 1.4;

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

    fn melted(&self, seconds: f32, slide_m_per_s: f32, is_own: bool) -> Offset {
        let length = self.position.length();
        let [slowest, quickest] =
            <[f32; 2]>::from(POSITION_SECONDS).map(|time| length * (-seconds / time).exp());
        let left = (length - slide_m_per_s * seconds)
            .max(quickest)
            .min(slowest);
        let angle = self.turn.length();
        let mut fall = angle * (1.0 - (-seconds / ATTITUDE_SECONDS).exp());
        if is_own {
            let glaring = (1.0 - VIEW_ERROR_DEG_MAX.to_radians() / angle).max(0.0);
            fall = fall.min(VIEW_DEG_PER_S.to_radians() * seconds) + fall * glaring;
        }
        Offset {
            position: self.position.clamp_length_max(left),
            turn: self.turn.clamp_length_max((angle - fall).max(0.0)),
        }
    }
}

/// Every craft's offset at the predicted world's tick.
#[derive(Clone, Default)]
pub struct Smoothing {
    /// By craft, each with the life that it belongs to.
    offsets: Vec<(u8, Offset)>,
    own: Option<CraftId>,
    age_seconds: f32,
    /// The logarithm of a large jump in metres, as learnt from other pilots' craft.
    large_jump_log: f32,
}

impl Smoothing {
    /// Takes up the difference between two predictions of the same tick.
    pub fn absorb(&mut self, before: &World, after: &World, own: Option<CraftId>) {
        // Flight begins where the autopilot left off, which can be guessed badly wrong.
        self.own = own.filter(|_| self.age_seconds > HANDOVER_SECONDS);
        self.offsets
            .resize(after.all_craft().count(), Default::default());
        for ((id, craft), (life, offset)) in after.all_craft().zip(&mut self.offsets) {
            if std::mem::replace(life, craft.lives) != craft.lives {
                *offset = Offset::default();
            }
            let Some(old) = before.craft(id).filter(|old| old.lives == craft.lives) else {
                continue;
            };
            let is_flight = old.bumps == craft.bumps && old.is_flying() && craft.is_flying();
            if is_flight && craft.seat.is_some() && own != Some(id) {
                // These steps balance where the right share of jumps is larger.
                let is_large =
                    old.flight.position.distance(craft.flight.position) > self.large_jump_log.exp();
                self.large_jump_log =
                    (self.large_jump_log + 0.01 * (f32::from(is_large) - LARGE_JUMPS)).max(-3.0);
            }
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

    fn slide_m_per_s(&self) -> f32 {
        (SHARE_OF_LARGE_JUMP * self.large_jump_log.exp() / DT)
            .clamp(SLIDE_M_PER_S.start, SLIDE_M_PER_S.end)
    }

    /// Moves on to the next tick.
    pub fn advance(&mut self) {
        self.age_seconds += DT;
        let slide = self.slide_m_per_s();
        for (index, (_, offset)) in self.offsets.iter_mut().enumerate() {
            if *offset != Offset::default() {
                *offset =
                    offset.melted(DT, slide, self.own.is_some_and(|own| own.index() == index));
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
        self.offset(id, lives)
            .melted(seconds, self.slide_m_per_s(), self.own == Some(id))
    }
}
