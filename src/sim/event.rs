//! What a step reports. Events are not state: the world never reads them.

use super::CraftId;
use crate::frame::Tick;
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub tick: Tick,
    /// The craft that shot, collided or was destroyed.
    pub source: CraftId,
    /// Which of its shots, collisions or lives this was.
    pub count: u8,
    pub what: Happening,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    Shot,
    /// `offset` is from the victim's centre to where the bolt struck.
    Hit {
        victim: CraftId,
        offset: Vec3,
        shielded: bool,
    },
    Collision {
        other: CraftId,
        position: Vec3,
    },
    /// Reported by full steps only, so it is never taken back.
    Destroyed {
        by: Option<CraftId>,
        position: Vec3,
        velocity: Vec3,
    },
}

/// The same for an event in every replay, even one that moves it by a few ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EventId(CraftId, u8, u8);

impl Event {
    pub fn id(&self) -> EventId {
        let kind = match self.what {
            Happening::Shot => 0,
            Happening::Hit { .. } => 1,
            Happening::Collision { .. } => 2,
            Happening::Destroyed { .. } => 3,
        };
        EventId(self.source, self.count, kind)
    }
}

/// An event as one pilot has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logged {
    pub event: Event,
    /// When its effects begin: its own tick, or the pilot's present if it was learnt late.
    pub shown_from: Tick,
}
