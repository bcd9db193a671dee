//! The contract between the netcode and a game.

use super::coding::Coder;
use crate::frame::{Frame, Scope, Tick};
use serde::{Serialize, de::DeserializeOwned};

/// A deterministic world. Cloning it is how a replay begins, so keep that cheap.
pub trait Simulation: Clone {
    type Input: Input;
    /// What a step reports, for effects and scores. Events are not state.
    type Event;

    /// Names the game and its rules in at most 31 bytes. Peers that differ refuse each other.
    const VERSION: &'static str;

    /// The last tick stepped.
    fn tick(&self) -> Tick;

    /// Runs the tick that `frame` is for. With [`Scope::Full`] the result must be the same, to the
    /// bit, on every machine.
    fn step(&mut self, frame: &Frame<Self::Input>, scope: Scope, events: &mut Vec<Self::Event>);

    /// The whole state. Called on key ticks only.
    fn snapshot(&self) -> Vec<u8>;

    /// The world that [`snapshot`](Self::snapshot) saved.
    ///
    /// # Errors
    /// Says what is wrong with bytes that are no snapshot. They come from the network.
    fn restore(snapshot: &[u8]) -> Result<Self, String>;

    /// A hash of the whole state. Called on key ticks only.
    fn checksum(&self) -> u64;

    /// Names the first field in which two worlds differ, for a desync report.
    fn difference(&self, other: &Self) -> String;
}

/// One pilot's controls for one tick: things held, such as a stick, and perhaps a press.
pub trait Input: Copy + Default + Eq + std::fmt::Debug {
    /// What the coder has learnt from all seats. It travels in snapshots, so keep it small. It is
    /// stored and read back on every key tick, so storing may round it.
    type Model: Clone + Default + Serialize + DeserializeOwned;
    /// What the coder remembers of one seat. It travels in snapshots too.
    type History: Clone + Default + Serialize + DeserializeOwned;

    /// What a seat may spend each tick, in the units of [`cost`](Self::cost).
    const BUDGET: u32 = u32::MAX;

    /// Writes `self` through an encoder and returns it, or reads an input through a decoder, which
    /// ignores the values passed to it. Any bits must decode to some valid input.
    #[must_use]
    fn code(
        self,
        coder: &mut impl Coder,
        model: &mut Self::Model,
        seat: &mut Self::History,
    ) -> Self;

    /// The same things held, with `other`'s press in place of its own.
    #[must_use]
    fn with_press_of(self, _other: Self) -> Self {
        self
    }

    /// The best guess at a seat's input `ticks` after this one, with no press.
    #[must_use]
    fn guess(self, _ticks: u64) -> Self {
        self.held()
    }

    /// Roughly what it takes to send this input after `previous`. Holding must cost nothing.
    fn cost(self, _previous: Self) -> u32 {
        0
    }

    /// The same without its press.
    #[must_use]
    fn held(self) -> Self {
        self.with_press_of(Self::default())
    }

    fn has_press(self) -> bool {
        self != self.held()
    }
}
