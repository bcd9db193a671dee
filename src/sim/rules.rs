//! What a match is played with. The rules never change during one, and travel in its snapshots.

use super::{DT, LAG_TICKS_MAX};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// Twice the largest battle that we aim to run.
pub const CRAFT_MAX: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub name: String,
    pub seed: u64,
    /// AI fighters fill the battle up to this many craft.
    pub craft: usize,
    /// The arena's radius is this times the cube root of the number of craft, so that a battle is
    /// as dense at any size.
    pub spacing_m: f32,
    pub respawn_s: f32,
    /// The longest horizon that gunnery makes up for. Zero turns that off.
    pub lag_compensation_ms: f32,
    pub ship: Ship,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ship {
    pub name: String,
    /// Of the sphere that bolts and other craft hit.
    pub radius_m: f32,
    pub speed_m_per_s: f32,
    pub acceleration_m_per_s2: f32,
    /// Pitch and yaw, at the best speed for turning.
    pub turn_deg_per_s: f32,
    pub roll_deg_per_s: f32,
    /// How long the craft's turn takes to follow the stick, and its path to follow its nose.
    pub turn_lag_s: f32,
    pub slide_s: f32,
    pub hull: f32,
    pub shield: f32,
    pub shield_per_s: f32,
    /// Shields recharge only this long after the last hit.
    pub shield_delay_s: f32,
    pub gun: Gun,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gun {
    pub speed_m_per_s: f32,
    pub range_m: f32,
    pub shots_per_s: f32,
    pub damage: f32,
    /// Shots leave in turn from muzzles this far to each side.
    pub offset_m: f32,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("`{key}` is {value}, but must be from {} to {}", range.start(), range.end())]
pub struct OutOfRange {
    pub key: &'static str,
    pub value: f32,
    pub range: RangeInclusive<f32>,
}

impl Rules {
    /// Within these ranges no step can make a NaN or run away.
    ///
    /// # Errors
    /// The first value outside its range.
    pub fn check(&self) -> Result<(), OutOfRange> {
        let Ship { gun, .. } = &self.ship;
        let ship = &self.ship;
        let limits = [
            ("craft", self.craft as f32, 0.0..=CRAFT_MAX as f32),
            ("spacing_m", self.spacing_m, 50.0..=2000.0),
            ("respawn_s", self.respawn_s, 1.0..=60.0),
            (
                "lag_compensation_ms",
                self.lag_compensation_ms,
                0.0..=1000.0,
            ),
            ("radius_m", ship.radius_m, 1.0..=50.0),
            ("speed_m_per_s", ship.speed_m_per_s, 1.0..=1000.0),
            (
                "acceleration_m_per_s2",
                ship.acceleration_m_per_s2,
                1.0..=1000.0,
            ),
            ("turn_deg_per_s", ship.turn_deg_per_s, 1.0..=360.0),
            ("roll_deg_per_s", ship.roll_deg_per_s, 1.0..=360.0),
            ("turn_lag_s", ship.turn_lag_s, 0.02..=10.0),
            ("slide_s", ship.slide_s, 0.02..=10.0),
            ("hull", ship.hull, 1.0..=100_000.0),
            ("shield", ship.shield, 0.0..=100_000.0),
            ("shield_per_s", ship.shield_per_s, 0.0..=100_000.0),
            ("shield_delay_s", ship.shield_delay_s, 0.0..=4.0),
            ("gun.speed_m_per_s", gun.speed_m_per_s, 500.0..=5000.0),
            ("gun.range_m", gun.range_m, 100.0..=2000.0),
            ("gun.shots_per_s", gun.shots_per_s, 0.25..=15.0),
            ("gun.damage", gun.damage, 0.0..=100_000.0),
            ("gun.offset_m", gun.offset_m, 0.0..=50.0),
        ];
        match limits
            .into_iter()
            .find(|(_, value, range)| !range.contains(value))
        {
            Some((key, value, range)) => Err(OutOfRange { key, value, range }),
            None => Ok(()),
        }
    }

    pub(super) fn lag_ticks_max(&self) -> u8 {
        (ticks(self.lag_compensation_ms / 1000.0) as u8).min(LAG_TICKS_MAX)
    }
}

impl Gun {
    /// Where on the craft the shot with this count leaves from.
    pub fn muzzle(&self, count: u8) -> glam::Vec3 {
        glam::Vec3::X
            * if count.is_multiple_of(2) {
                self.offset_m
            } else {
                -self.offset_m
            }
    }

    /// How long a bolt flies.
    pub fn life_ticks(&self) -> u64 {
        ticks(self.range_m / self.speed_m_per_s).into()
    }
}

pub(super) fn ticks(seconds: f32) -> u16 {
    (seconds / DT).round() as u16
}
