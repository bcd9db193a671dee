//! What may happen to a pilot's input on its way into a frame. The host enforces these rules, and a
//! client applies them first so that it predicts what the host will do.

use super::Input;
use crate::frame::{TICKS_PER_SECOND, Tick};
use std::collections::VecDeque;

/// Keeps one seat's input cheap enough to send, so that a noisy stick cannot crowd a modem.
pub struct Budget<I> {
    credit: u64,
    credit_max: u64,
    last: I,
}

impl<I: Input> Budget<I> {
    /// What a client keeps to: two seconds' worth may go in one burst.
    pub fn kept() -> Self {
        Self::with_burst(2 * TICKS_PER_SECOND)
    }

    /// What the host enforces. It is looser, because late input changes what follows what.
    pub fn enforced() -> Self {
        Self::with_burst(4 * TICKS_PER_SECOND)
    }

    fn with_burst(ticks: u64) -> Self {
        let credit_max = u64::from(I::BUDGET) * ticks;
        Budget {
            credit: credit_max,
            credit_max,
            last: I::default(),
        }
    }

    /// This tick's input: `wanted` if the seat can afford it, or else the last one again. A press
    /// always passes.
    pub fn admit(&mut self, wanted: I) -> I {
        self.credit = (self.credit + u64::from(I::BUDGET)).min(self.credit_max);
        if let Some(left) = self.credit.checked_sub(wanted.cost(self.last).into()) {
            self.credit = left;
            self.last = wanted;
        }
        self.last.with_press_of(wanted)
    }
}

/// Presses that have not landed in a frame yet. They land in order, one a tick, none early.
#[derive(Clone, Default)]
pub struct Presses<I>(VecDeque<(Tick, I)>);

impl<I: Input> Presses<I> {
    /// Queues the press that `input` carries, if it has one.
    pub fn note(&mut self, tick: Tick, input: I) {
        if input.has_press() {
            self.0.push_back((tick, input));
        }
    }

    /// `input` with the oldest press that is due by `tick`, or with none.
    pub fn land(&mut self, tick: Tick, input: I) -> I {
        let due = self.0.pop_front_if(|(made, _)| *made <= tick);
        input.with_press_of(due.map_or_else(I::default, |(_, press)| press))
    }

    /// Forgets the presses made up to `tick`.
    pub fn expire(&mut self, tick: Tick) {
        self.0.retain(|(made, _)| *made > tick);
    }

    /// When each press was made, oldest first.
    pub fn ticks(&self) -> impl Iterator<Item = Tick> {
        self.0.iter().map(|(made, _)| *made)
    }
}
