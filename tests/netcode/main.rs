//! `net` alone, running the example's game in virtual time. These tests need none of the features.

#[path = "../../examples/tag/game.rs"]
mod game;

mod connecting;
mod faults;
mod field;
mod links;
mod recovery;
mod sync;
