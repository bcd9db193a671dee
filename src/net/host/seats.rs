//! Who sits where, and the frame that their input makes.

use super::inbox::Inbox;
use crate::frame::{Frame, SEATS_MAX, SeatChange, SeatId, Tick};
use crate::net::limits::SEAT_KEPT_SECONDS;
use crate::net::{Input, PublicKey};

struct Seat<I> {
    key: PublicKey,
    inbox: Inbox<I>,
    vacated_at: Option<f64>,
}

#[derive(Default)]
pub struct Seats<I> {
    seats: Vec<Seat<I>>,
    /// For the next frame.
    changes: Vec<SeatChange>,
}

impl<I: Input> Seats<I> {
    /// The seat that is this key's, whether or not its pilot is in it.
    pub fn of(&self, key: PublicKey) -> Option<SeatId> {
        SeatId::all()
            .zip(&self.seats)
            .find(|(_, seat)| seat.key == key)
            .map(|(id, _)| id)
    }

    /// Seats a pilot. `None` if the match is full.
    pub fn take(&mut self, now: f64, key: PublicKey, callsign: &str) -> Option<SeatId> {
        let own = self.of(key);
        let id = own.or_else(|| self.free(now))?;
        let seat = Seat {
            key,
            inbox: Inbox::default(),
            vacated_at: None,
        };
        let was_empty = match self.seats.get_mut(id.index()) {
            Some(place) => std::mem::replace(place, seat).vacated_at.is_some(),
            None => {
                self.seats.push(seat);
                true
            }
        };
        if was_empty {
            let callsign = callsign.to_owned();
            self.change(
                id,
                SeatChange::Join {
                    seat: id,
                    callsign,
                    returning: own.is_some(),
                },
            );
        }
        Some(id)
    }

    pub fn vacate(&mut self, now: f64, id: SeatId) {
        let seat = &mut self.seats[id.index()];
        (seat.inbox, seat.vacated_at) = (Inbox::default(), Some(now));
        self.change(id, SeatChange::Leave { seat: id });
    }

    pub fn inbox(&mut self, seat: SeatId) -> &mut Inbox<I> {
        &mut self.seats[seat.index()].inbox
    }

    pub fn seal(&mut self, tick: Tick) -> Frame<I> {
        let controls = self
            .seats
            .iter_mut()
            .map(|seat| seat.inbox.seal(tick))
            .collect();
        Frame {
            tick,
            changes: std::mem::take(&mut self.changes),
            controls,
        }
    }

    /// A seat whose pilot has given it up, or else a new one, or else the one empty longest.
    fn free(&self, now: f64) -> Option<SeatId> {
        let vacant = SeatId::all()
            .zip(&self.seats)
            .filter_map(|(id, seat)| Some((seat.vacated_at?, id)));
        let longest_empty = vacant.min_by(|a, b| a.0.total_cmp(&b.0));
        match longest_empty {
            Some((since, id)) if now - since > SEAT_KEPT_SECONDS => Some(id),
            _ if self.seats.len() < SEATS_MAX => Some(SeatId(self.seats.len() as u8)),
            _ => longest_empty.map(|(_, id)| id),
        }
    }

    /// A frame holds at most a leaving and then a joining for each seat, however fast pilots churn.
    fn change(&mut self, id: SeatId, change: SeatChange) {
        if matches!(change, SeatChange::Leave { .. }) {
            self.changes.retain(|earlier| earlier.seat() != id);
        }
        self.changes.push(change);
    }
}
