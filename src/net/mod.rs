//! Input-only netcode for any deterministic game: a [`Host`] seals frames on its own clock, and each
//! [`Client`] keeps a confirmed world and a predicted one.
//!
//! This module knows nothing of spacecraft, owns no socket and reads no clock. Each end is handed
//! datagrams and the time, and hands back datagrams and its next deadline. A game supplies a
//! [`Simulation`]. `docs/protocol.md` gives the bytes, and `docs/own-game.md` is a guide.

mod client;
pub mod coding;
mod game;
mod host;
pub mod limits;
pub mod link;
mod seat_rules;
mod secure;
pub mod sync;
mod talk;
mod transport;
mod wire;

pub use client::{Client, Cockpit, Desync, Ending, Health, Phase, Tally, TickMark, Worlds};
pub use game::{Input, Simulation};
pub use host::{Host, HostEvent, Recorder};
pub use secure::{Identity, PublicKey};
pub use talk::Farewell;
