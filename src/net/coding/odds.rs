//! Odds that are learnt while coding: logistic regression, in integers so that all machines agree.
//!
//! Each thing known about a decision selects one weight, and the weights add up to its log-odds.
//! Adding rather than crossing contexts keeps a model small enough to send in a snapshot.

use super::range::{Chance, Coder};
use serde::{Deserialize, Serialize};

/// One unit of natural log-odds.
pub const NAT: i32 = 1 << 16;
/// A weight moves by this much for a wholly wrong guess. More forgets; less learns too late.
const LEARNING_RATE: i32 = NAT / 48;
/// A weight is stored as one byte, in these steps.
const STORED_STEP: i32 = NAT / 16;
const STEPS_PER_NAT: i32 = 32;
const STEPS_MAX: i32 = 8 * STEPS_PER_NAT;

/// The logistic function, from -8 to 8 nats.
static CHANCES: [Chance; 2 * STEPS_MAX as usize + 1] = {
    /// e^(1/32).
    const STEP: f64 = 1.031_743_407_499_102_8;
    let mut table = [Chance::EVEN; 2 * STEPS_MAX as usize + 1];
    let (mut odds, mut step) = (1.0, 0);
    while step <= STEPS_MAX {
        let parts = (Chance::WHOLE as f64 * odds / (1.0 + odds) + 0.5) as i32;
        table[(STEPS_MAX + step) as usize] = Chance::of_whole(parts);
        table[(STEPS_MAX - step) as usize] = Chance::of_whole(Chance::WHOLE - parts);
        odds *= STEP;
        step += 1;
    }
    table
};

/// What one circumstance adds to the log-odds of a yes. It starts by adding nothing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(from = "i8", into = "i8")]
pub struct Weight(i32);

impl From<i8> for Weight {
    fn from(stored: i8) -> Self {
        Weight(i32::from(stored) * STORED_STEP)
    }
}

impl From<Weight> for i8 {
    fn from(weight: Weight) -> i8 {
        (weight.0 + STORED_STEP / 2)
            .div_euclid(STORED_STEP)
            .clamp(-127, 127) as i8
    }
}

/// Codes `bit` at the odds that `prior` and `weights` add up to, then teaches them the answer.
#[inline]
pub fn learned<const N: usize>(
    coder: &mut impl Coder,
    prior: i32,
    weights: [&mut Weight; N],
    bit: bool,
) -> bool {
    let sum = weights.iter().fold(prior, |sum, weight| sum + weight.0);
    let step = (sum / (NAT / STEPS_PER_NAT)).clamp(-STEPS_MAX, STEPS_MAX);
    let chance = CHANCES[(step + STEPS_MAX) as usize];
    let bit = coder.bit(chance, bit);
    let error = i32::from(bit) * Chance::WHOLE - chance.parts();
    let lesson = error * LEARNING_RATE / Chance::WHOLE;
    for weight in weights {
        weight.0 = (weight.0 + lesson).clamp(-16 * NAT, 16 * NAT);
    }
    bit
}
