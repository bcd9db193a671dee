//! Tag: runners chase each other round a small wrapped field. This is all that `net` needs of a game.

use lightlag::frame::{Frame, Scope, SeatChange, SeatId, Tick};
use lightlag::net::coding::{Coder, NAT, Weight, learned};
use lightlag::net::{self, Simulation};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const FIELD: i32 = 600;
const REACH: i32 = 20;
const DASH: i32 = 30;
/// A runner who has just been tagged cannot tag back for this long.
const GRACE_TICKS: u64 = 90;
const HEADINGS: [(i32, i32); 8] = [
    (2, 0),
    (1, 1),
    (0, 2),
    (-1, 1),
    (-2, 0),
    (-1, -1),
    (0, -2),
    (1, -1),
];

/// A heading is held. A dash is a press: it must happen exactly once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    pub heading: u8,
    pub dash: bool,
}

impl net::Input for Pad {
    /// The odds of a turn and of a dash, learnt from all runners.
    type Model = [Weight; 2];
    /// This runner's last heading.
    type History = u8;

    fn code(self, coder: &mut impl Coder, [turns, dashes]: &mut [Weight; 2], last: &mut u8) -> Pad {
        if learned(coder, -2 * NAT, [turns], self.heading != *last) {
            *last = coder.bits(3, self.heading.into()) as u8;
        }
        Pad {
            heading: *last % 8,
            dash: learned(coder, -3 * NAT, [dashes], self.dash),
        }
    }

    fn with_press_of(self, other: Pad) -> Pad {
        Pad {
            dash: other.dash,
            ..self
        }
    }
}

#[derive(Clone, Debug, Default, Hash, PartialEq, Serialize, Deserialize)]
pub struct Runner {
    pub name: String,
    pub place: (i32, i32),
    pub dashes: u32,
    pub tags: u32,
}

/// Whole numbers only, so every machine agrees without further care.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Tag {
    tick: u64,
    pub runners: BTreeMap<u8, Runner>,
    it: u8,
    tagged_at: u64,
}

impl Simulation for Tag {
    type Input = Pad;
    /// Who has just been tagged.
    type Event = SeatId;

    const VERSION: &'static str = "tag 1";

    fn tick(&self) -> Tick {
        Tick(self.tick)
    }

    fn step(&mut self, frame: &Frame<Pad>, _: Scope, events: &mut Vec<SeatId>) {
        self.tick = frame.tick.0;
        for change in &frame.changes {
            match change {
                SeatChange::Join { seat, callsign, .. } => {
                    let place = (i32::from(seat.0) * 170 % FIELD, 0);
                    self.runners.insert(
                        seat.0,
                        Runner {
                            name: callsign.clone(),
                            place,
                            ..Runner::default()
                        },
                    )
                }
                SeatChange::Leave { seat } => self.runners.remove(&seat.0),
            };
        }
        for (&seat, runner) in &mut self.runners {
            // The autopilot of this game stands still.
            let Some(pad) = frame.control(SeatId(seat)).input() else {
                continue;
            };
            let ((x, y), stride) = (
                HEADINGS[usize::from(pad.heading)],
                if pad.dash { DASH } else { 1 },
            );
            runner.place = (
                wrap(runner.place.0.wrapping_add(x * stride)),
                wrap(runner.place.1.wrapping_add(y * stride)),
            );
            runner.dashes = runner.dashes.saturating_add(pad.dash.into());
        }
        if let Some(tagged) = self.newly_tagged() {
            self.runners
                .entry(self.it)
                .and_modify(|it| it.tags = it.tags.saturating_add(1));
            (self.it, self.tagged_at) = (tagged, self.tick);
            events.push(SeatId(tagged));
        }
    }

    fn snapshot(&self) -> Vec<u8> {
        bincode::serde::encode_to_vec(self, bincode::config::standard())
            .expect("plain data always encodes")
    }

    fn restore(snapshot: &[u8]) -> Result<Tag, String> {
        let config = bincode::config::standard().with_limit::<1_000_000>();
        bincode::serde::decode_from_slice(snapshot, config)
            .map(|(tag, _)| tag)
            .map_err(|error| error.to_string())
    }

    /// Good enough between copies of one build. A game that ships needs a hash that is pinned.
    fn checksum(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    fn difference(&self, other: &Tag) -> String {
        let differing = self
            .runners
            .iter()
            .find(|(seat, runner)| other.runners.get(seat) != Some(runner));
        differing.map_or("who is it".to_owned(), |(seat, _)| format!("runner {seat}"))
    }
}

impl Tag {
    fn newly_tagged(&self) -> Option<u8> {
        let Some(it) = self.runners.get(&self.it) else {
            return self.runners.keys().next().copied();
        };
        let is_near = |a: i32, b: i32| wrap(a.wrapping_sub(b).wrapping_add(REACH)) <= 2 * REACH;
        let mut others = self.runners.iter().filter(|(seat, _)| **seat != self.it);
        let caught = others.find(|(_, other)| {
            is_near(other.place.0, it.place.0) && is_near(other.place.1, it.place.1)
        });
        caught
            .filter(|_| self.tick.saturating_sub(self.tagged_at) > GRACE_TICKS)
            .map(|(&seat, _)| seat)
    }
}

fn wrap(coordinate: i32) -> i32 {
    coordinate.rem_euclid(FIELD)
}
