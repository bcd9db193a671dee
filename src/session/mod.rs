//! A match as its host or a pilot has it: this module joins `net` to `sim`.
//!
//! It knows nothing of sockets, pictures or devices.

mod event_log;
mod held_replay;
mod input_code;
mod lockstep;
mod pilot;
mod referee;
mod snapshot;
mod views;

pub use held_replay::{HeldReplay, ReplayStep};
pub use pilot::{Hands, Pilot, Wish};
pub use referee::{BattleTally, Checksums, Referee};
pub use views::{LinkWatch, kill_feed, replay_view, scores, status};

use crate::frame::{Frame, Scope, Tick};
use crate::net::Simulation;
use crate::sim::{Event, Input, World};

impl Simulation for World {
    type Input = Input;
    type Event = Event;

    /// The number after the slash is the rules' own. A test pins it to a battle's checksums.
    const VERSION: &'static str = concat!("lightlag ", env!("CARGO_PKG_VERSION"), "/1");

    fn tick(&self) -> Tick {
        World::tick(self)
    }

    fn step(&mut self, frame: &Frame<Input>, scope: Scope, events: &mut Vec<Event>) {
        World::step(self, frame, scope, events);
    }

    fn snapshot(&self) -> Vec<u8> {
        snapshot::pack(self)
    }

    fn restore(bytes: &[u8]) -> Result<Self, String> {
        snapshot::unpack(bytes)
    }

    fn checksum(&self) -> u64 {
        snapshot::checksum(self)
    }

    fn difference(&self, other: &Self) -> String {
        snapshot::difference(self, other)
    }
}
