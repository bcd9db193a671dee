//! Test pilots, measurement, and whole matches in virtual time.
//!
//! Everything measured here is the code that the real game runs. Only the clock and the links are
//! made up.

mod crew;
mod experiment;
mod flyers;
mod meter;
mod plot;
mod recording;
mod report;
mod table;

pub use crew::{Crew, Flyer};
pub use experiment::{Experiment, Lab, PilotPlan, Second};
pub use flyers::{Hunter, Playback, Sticks};
pub use plot::plot;
pub use recording::{Recording, RecordingError};
pub use report::{PilotReport, Report};
pub use table::table;

use crate::net::link::{Linked, Network};
use crate::session::{Pilot, Referee};
use crate::sim::World;

/// A measured pilot's client, behind its link.
pub type LinkedPilot = Linked<World, Pilot<Crew>>;
/// A host, and the pilots that share its process.
pub type Match = Network<World, Referee, Pilot<Crew>>;
