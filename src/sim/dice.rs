//! Randomness drawn from the seed, the tick and the craft, not from one shared stream. A wrong
//! guess about one craft then changes no other craft's luck.

use super::CraftId;
use crate::frame::Tick;
use glam::Vec3;

/// `SplitMix64`, written out because the rules must not change with a library's version.
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64, tick: Tick, craft: CraftId) -> Self {
        Dice(Dice(seed).next() ^ Dice(tick.0 << 16 | u64::from(craft.0)).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// From 0 up to, but not including, `count`.
    pub fn below(&mut self, count: u16) -> u16 {
        (self.next() % u64::from(count)) as u16
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    /// A point spread evenly through the ball of radius 1.
    pub fn in_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::new(self.signed(), self.signed(), self.signed());
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }
}
