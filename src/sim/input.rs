//! A pilot's controls for one tick, in the whole numbers that cross the network.

/// Pitch, yaw and roll have this many levels on each side of centre: seven bits.
const TURN_LEVELS: i8 = 63;
const THROTTLE_LEVELS: i8 = 127;
/// A hand must move this far from a level, in levels, to leave it. Tremor then costs nothing.
/// The throttle's levels are twice as close, and nobody aims with it.
const HYSTERESIS: [f32; 4] = [0.85, 0.85, 0.85, 1.7];
/// The step between levels at centre, beside an even one. Finer costs bytes for every analogue stick.
const CENTRE_STEP: f32 = 0.7;
/// The longest horizon that a shot can claim.
pub const LAG_TICKS_MAX: u8 = 63;

/// Controls as a hand holds them. Pitch is positive nose up; yaw and roll, to the right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stick {
    /// Pitch, yaw and roll, each from -1 to 1.
    pub turn: [f32; 3],
    /// From 0 to 1.
    pub throttle: f32,
}

/// The levels of pitch, yaw, roll and throttle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Axes([i8; 4]);

impl Axes {
    pub const RANGES: [std::ops::RangeInclusive<i8>; 4] = [
        -TURN_LEVELS..=TURN_LEVELS,
        -TURN_LEVELS..=TURN_LEVELS,
        -TURN_LEVELS..=TURN_LEVELS,
        0..=THROTTLE_LEVELS,
    ];

    /// Levels out of range become the nearest in it.
    pub fn from_levels(levels: [i32; 4]) -> Self {
        Axes(std::array::from_fn(|axis| {
            let range = &Self::RANGES[axis];
            levels[axis].clamp((*range.start()).into(), (*range.end()).into()) as i8
        }))
    }

    pub fn levels(self) -> [i32; 4] {
        self.0.map(i32::from)
    }

    /// The levels for a hand that has moved from these to `stick`.
    #[must_use]
    pub fn follow(self, stick: Stick) -> Self {
        let level = |turn: f32| {
            let root = (CENTRE_STEP * CENTRE_STEP + 4.0 * (1.0 - CENTRE_STEP) * turn.abs()).sqrt();
            2.0 * turn / (root + CENTRE_STEP)
        };
        let [pitch, yaw, roll] = stick.turn.map(|turn| level(turn) * f32::from(TURN_LEVELS));
        let wanted = [
            pitch,
            yaw,
            roll,
            stick.throttle * f32::from(THROTTLE_LEVELS),
        ];
        let is_at_stop = stick.throttle <= 0.0 || stick.throttle >= 1.0;
        Self::from_levels(std::array::from_fn(|axis| {
            let stays = (wanted[axis] - f32::from(self.0[axis])).abs() < HYSTERESIS[axis]
                && !(axis == 3 && is_at_stop);
            if stays {
                self.0[axis].into()
            } else {
                wanted[axis].round() as i32
            }
        }))
    }

    /// What the levels mean. They lie nearly twice as close at centre as at full deflection, where
    /// nobody aims.
    pub fn stick(self) -> Stick {
        let turn = |level: i8| {
            let share = f32::from(level) * (1.0 / f32::from(TURN_LEVELS));
            share * (CENTRE_STEP + (1.0 - CENTRE_STEP) * share.abs())
        };
        let [pitch, yaw, roll, throttle] = self.0;
        Stick {
            turn: [pitch, yaw, roll].map(turn),
            throttle: f32::from(throttle) / f32::from(THROTTLE_LEVELS),
        }
    }

    /// The best guess at a hand `ticks` later: it tends back to centre, and leaves the throttle.
    #[must_use]
    pub fn guess(self, ticks: u64) -> Self {
        /// After this many ticks, half the level is left.
        const HALF_TICKS: i32 = 45;
        let ticks = ticks.min(1000) as i32;
        let whole = HALF_TICKS * HALF_TICKS + ticks * ticks;
        let decayed = |level: i8| {
            let scaled = i32::from(level) * HALF_TICKS * HALF_TICKS;
            ((scaled + scaled.signum() * whole / 2) / whole) as i8
        };
        let [pitch, yaw, roll, throttle] = self.0;
        Axes([decayed(pitch), decayed(yaw), decayed(roll), throttle])
    }
}

/// Something done once. It is never lost or doubled, though it may land a little late.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    NextTarget,
    NearestTarget,
    TargetAhead,
}

impl Press {
    pub const ALL: [Press; 3] = [Press::NextTarget, Press::NearestTarget, Press::TargetAhead];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Input {
    pub axes: Axes,
    pub fire: bool,
    /// For a shot: how many ticks before it the pilot's confirmed world stood.
    pub lag: u8,
    pub press: Option<Press>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pitched(pitch: f32) -> Stick {
        Stick {
            turn: [pitch, 0.0, 0.0],
            throttle: 0.0,
        }
    }

    #[test]
    fn every_level_is_reached_and_those_near_centre_are_finest() {
        let pitch = |level| Axes::from_levels([level, 0, 0, 0]).stick().turn[0];
        for level in -63..=63 {
            assert_eq!(
                Axes::default().follow(pitched(pitch(level))).levels()[0],
                level
            );
        }
        assert!(pitch(1) < 0.0115 && pitch(63) - pitch(62) < 0.021 && pitch(63) == 1.0);
    }

    #[test]
    fn tremor_is_ignored_but_a_released_stick_centres() {
        let one = Axes::from_levels([1, 0, 0, 0]);
        assert_eq!(one.follow(pitched(0.004)), one);
        assert_eq!(one.follow(pitched(0.0)), Axes::default());
        assert_eq!(one.follow(pitched(f32::NAN)), Axes::default());
    }
}
