//! Lightlag: a space flight-combat game in which only the pilots' input crosses the network.
//!
//! With no features this crate is [`frame`] and [`net`] alone, for other people's games. `server`
//! adds all that needs no graphics, and `client`, the default, adds the window.
//! `docs/architecture.md` says which module may use which.

pub mod frame;
pub mod net;

#[cfg(feature = "server")]
pub mod cli;
#[cfg(feature = "server")]
pub mod content;
#[cfg(feature = "server")]
pub mod lab;
#[cfg(feature = "server")]
mod runtime;
#[cfg(feature = "server")]
pub mod scene;
#[cfg(feature = "server")]
pub mod session;
#[cfg(feature = "server")]
pub mod sim;
#[cfg(feature = "server")]
pub mod view;

#[cfg(feature = "client")]
mod app;
#[cfg(feature = "client")]
mod controls;
#[cfg(feature = "client")]
mod render;
#[cfg(feature = "client")]
mod ui;
