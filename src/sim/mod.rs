//! The rules of the game: a [`World`], and the one [`World::step`] that changes it.
//!
//! Results must be the same to the bit on every machine. So nothing here reads a clock, does I/O,
//! iterates in hash order or calls the platform's maths; `clippy.toml` lists the methods to avoid.
//! This module knows nothing of networks, files or pictures.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod ai;
mod collisions;
mod craft;
mod dice;
mod event;
mod flight;
mod grid;
mod gunnery;
mod guns;
mod input;
mod roster;
mod rules;
mod state;
mod targeting;
#[cfg(test)]
mod tests;
mod threads;
mod world;

pub use ai::{Pursuit, pursue};
pub use craft::{Craft, CraftId, Status};
pub use event::{Event, EventId, Happening, Logged};
pub use flight::Flight;
pub use guns::{Bolt, lead_point};
pub use input::{Axes, Input, LAG_TICKS_MAX, Press, Stick};
pub use roster::Seat;
pub use rules::{CRAFT_MAX, Gun, OutOfRange, Rules, Ship};
pub use state::Visitor;
pub use world::World;

/// One tick, in seconds.
pub const DT: f32 = crate::frame::TICK_SECONDS as f32;
