//! A match as its host has it: who came and went, and how the battle has gone.

use crate::frame::{Frame, SeatId, Tick};
use crate::net::{Farewell, HostEvent, Recorder, Simulation};
use crate::sim::{Event, Happening, Input, World};
use std::collections::BTreeMap;

/// A confirmed world's checksum on each key tick.
pub type Checksums = BTreeMap<Tick, u64>;

/// The size and violence of a battle, summed over its confirmed ticks.
#[derive(Clone, Debug, Default)]
pub struct BattleTally {
    pub ticks: u64,
    pub craft_ticks: u64,
    pub projectile_ticks: u64,
    pub kills: u64,
    /// `None` unless somebody will read them: they grow for as long as the match runs.
    pub checksums: Option<Checksums>,
}

impl BattleTally {
    pub fn new(keeps_checksums: bool) -> Self {
        BattleTally {
            checksums: keeps_checksums.then(Checksums::new),
            ..BattleTally::default()
        }
    }

    pub fn count(&mut self, world: &World, events: &[Event]) {
        self.ticks += 1;
        self.craft_ticks += world.flying().count() as u64;
        self.projectile_ticks += world.bolts().len() as u64;
        let is_kill = |event: &&Event| matches!(event.what, Happening::Destroyed { .. });
        self.kills += events.iter().filter(is_kill).count() as u64;
        if let Some(checksums) = self.checksums.as_mut().filter(|_| world.tick().is_key()) {
            checksums.insert(world.tick(), world.checksum());
        }
    }
}

pub struct Referee {
    pub tally: BattleTally,
    /// Lines for the host's log that nobody has written yet.
    pub notices: Vec<String>,
    callsigns: BTreeMap<SeatId, String>,
}

impl Referee {
    pub fn new(keeps_checksums: bool) -> Self {
        Referee {
            tally: BattleTally::new(keeps_checksums),
            notices: Vec::new(),
            callsigns: BTreeMap::new(),
        }
    }
}

impl Recorder<World> for Referee {
    fn sealed(&mut self, world: &World, _: &Frame<Input>, events: &[Event]) {
        self.tally.count(world, events);
    }

    fn event(&mut self, event: HostEvent) {
        let (seat, news) = match event {
            HostEvent::Joined { seat, callsign } => {
                self.callsigns.insert(seat, callsign);
                (seat, "joined".to_owned())
            }
            HostEvent::Left { seat, why: None } => (seat, "timed out".to_owned()),
            HostEvent::Left {
                seat,
                why: Some(Farewell::Left),
            } => (seat, "left".to_owned()),
            HostEvent::Left {
                seat,
                why: Some(why),
            } => (seat, format!("was dropped: {why}")),
            HostEvent::Desynced { seat, tick } => {
                (seat, format!("desynced at tick {tick}; repairing"))
            }
            HostEvent::Message { .. } => return,
        };
        // Quoted and escaped, so that a callsign cannot pass for a line of the log.
        let callsign = self.callsigns.get(&seat).map_or("", String::as_str);
        self.notices
            .push(format!("seat {} {callsign:?} {news}", seat.0));
    }
}
