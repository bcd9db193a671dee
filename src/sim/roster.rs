//! Pilots coming and going, and the craft that they take.

use super::gunnery::Trail;
use super::{Craft, CraftId, Status, World};
use crate::frame::{CALLSIGN_BYTES_MAX, SeatChange, SeatId};

/// What the world keeps of a pilot, whether present or not.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    /// `None` while the pilot is away.
    pub craft: Option<CraftId>,
    /// Padded with zeros. An array keeps the world flat.
    pub(super) callsign: [u8; CALLSIGN_BYTES_MAX],
    /// Kills and deaths, put by until the pilot returns.
    pub(super) score: (u32, u32),
    pub(super) trail: Trail,
}

impl Default for Seat {
    fn default() -> Self {
        Seat {
            craft: None,
            callsign: [0; CALLSIGN_BYTES_MAX],
            score: (0, 0),
            trail: Trail::default(),
        }
    }
}

impl Seat {
    /// The pilot's name, without anything that could act on a terminal.
    pub fn callsign(&self) -> String {
        String::from_utf8_lossy(&self.callsign).replace(char::is_control, "")
    }
}

impl World {
    pub(super) fn change_seat(&mut self, change: &SeatChange) {
        let id = change.seat();
        if self.seats.len() <= id.index() {
            self.seats.resize(id.index() + 1, Seat::default());
        }
        self.release_craft(id);
        if let SeatChange::Join {
            callsign,
            returning,
            ..
        } = change
        {
            let score = if *returning {
                self.seats[id.index()].score
            } else {
                (0, 0)
            };
            let mut seat = Seat {
                craft: Some(self.take_craft(id, score)),
                ..Seat::default()
            };
            seat.callsign
                .iter_mut()
                .zip(callsign.bytes())
                .for_each(|(place, byte)| *place = byte);
            self.seats[id.index()] = seat;
        }
    }

    /// A pilot takes the place of an AI fighter if there is one, and starts a fresh life.
    fn take_craft(&mut self, seat: SeatId, (kills, deaths): (u32, u32)) -> CraftId {
        let unpiloted = self.all_craft().find(|(_, craft)| craft.seat.is_none());
        let id = unpiloted.map_or(CraftId(self.craft.len() as u16), |(id, _)| id);
        if id.index() == self.craft.len() {
            self.craft.push(Craft::default());
        }
        let craft = &mut self.craft[id.index()];
        (craft.seat, craft.kills, craft.deaths) = (Some(seat), kills, deaths);
        self.spawn(id);
        id
    }

    /// AI flies on in a craft that the battle needs to keep its size. Any other leaves.
    fn release_craft(&mut self, seat: SeatId) {
        let seat = &mut self.seats[seat.index()];
        let Some(id) = seat.craft.take() else { return };
        let craft = &mut self.craft[id.index()];
        seat.score = (
            std::mem::take(&mut craft.kills),
            std::mem::take(&mut craft.deaths),
        );
        craft.seat = None;
        if id.index() >= self.rules.craft {
            craft.status = Status::Gone;
        }
    }
}
