//! Emulated links, for the lab, for tests, and for feeling a modem on a fast line.

mod line;
mod linked;
mod network;
mod profile;

pub use line::Line;
pub use linked::{Linked, Traffic};
pub use network::{Network, Station};
pub use profile::{BadProfile, Profile};
