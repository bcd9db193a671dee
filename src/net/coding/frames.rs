//! Frames as bytes. The host codes each frame once, and every client reads the same stream.

use super::{Chance, Coder, Decoder, Encoder, NAT, Weight, learned};
use crate::frame::{CALLSIGN_BYTES_MAX, Control, Frame, SEATS_MAX, SeatChange, SeatId, Tick};
use crate::net::{Input, wire};
use serde::{Deserialize, Serialize};

/// A frame as it travels.
#[derive(Clone, Debug, PartialEq)]
pub struct Sealed<I> {
    pub frame: Frame<I>,
    /// On a key tick, the low half of the host's checksum after the frame. Otherwise zero.
    pub checksum: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Presence {
    #[default]
    Absent,
    OnTime,
    Late,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound = "")]
struct Seat<I: Input> {
    presence: Presence,
    history: I::History,
}

/// What the frames so far have taught both ends. A new one codes frames that can be read alone.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct FrameCodec<I: Input> {
    model: I::Model,
    seats: Vec<Seat<I>>,
    /// The odds that a seat's presence changes, by what it was.
    turnover: [Weight; 3],
}

impl<I: Input> FrameCodec<I> {
    pub fn write(&mut self, sealed: &Sealed<I>) -> Vec<u8> {
        let mut encoder = Encoder::default();
        self.code(&mut encoder, sealed);
        encoder.finish()
    }

    /// The frame for `tick` at the start of `bytes`, and its length. If only part of it is there,
    /// nothing is learnt and the read can be tried again.
    pub fn read(&mut self, tick: Tick, bytes: &[u8]) -> Option<(Sealed<I>, usize)> {
        if bytes.is_empty() {
            return None;
        }
        let mut attempt = self.clone();
        let mut decoder = Decoder::new(bytes);
        let blank = Sealed {
            frame: Frame::empty(tick),
            checksum: 0,
        };
        let sealed = attempt.code(&mut decoder, &blank);
        let length = decoder.finish()?;
        *self = attempt;
        Some((sealed, length))
    }

    fn code(&mut self, coder: &mut impl Coder, sealed: &Sealed<I>) -> Sealed<I> {
        let given = &sealed.frame;
        let mut frame = Frame::empty(given.tick);
        let mut seats = self.seats.len();
        let unusual = !given.changes.is_empty() || given.controls.len() != seats;
        if coder.bit(Chance::one_in(256), unusual) {
            seats = coder.count(given.controls.len());
            // A seat can be left and taken again within one tick.
            let changes = coder.count(given.changes.len()).min(2 * SEATS_MAX);
            frame.changes = (0..changes)
                .map(|n| change(coder, given.changes.get(n)))
                .collect();
        }
        self.seats.resize_with(seats.min(SEATS_MAX), Seat::default);
        frame.controls = SeatId::all()
            .take(seats)
            .map(|seat| self.control(coder, seat, given.control(seat)))
            .collect();
        if given.tick.is_key() {
            // Storing rounds what has been learnt. All ends do so now, so a snapshot loses nothing.
            *self = wire::decode(&wire::encode(self)).expect("a model decodes from its own bytes");
        }
        let checksum_bits = if given.tick.is_key() { 32 } else { 0 };
        Sealed {
            frame,
            checksum: coder.bits(checksum_bits, sealed.checksum.into()) as u32,
        }
    }

    fn control(&mut self, coder: &mut impl Coder, seat: SeatId, given: Control<I>) -> Control<I> {
        let seat = &mut self.seats[seat.index()];
        let presence = match given {
            Control::Absent => Presence::Absent,
            Control::OnTime(_) => Presence::OnTime,
            Control::Late(_) => Presence::Late,
        };
        let (prior, likely, unlikely) = match seat.presence {
            Presence::Absent => (0, Presence::OnTime, Presence::Late),
            Presence::OnTime => (-6 * NAT, Presence::Late, Presence::Absent),
            Presence::Late => (0, Presence::OnTime, Presence::Absent),
        };
        let turnover = &mut self.turnover[seat.presence as usize];
        if learned(coder, prior, [turnover], presence != seat.presence) {
            let surprise = coder.bit(Chance::one_in(32), presence == unlikely);
            seat.presence = if surprise { unlikely } else { likely };
        }
        let mut input = || {
            given
                .input()
                .unwrap_or_default()
                .code(coder, &mut self.model, &mut seat.history)
        };
        match seat.presence {
            Presence::Absent => Control::Absent,
            Presence::OnTime => Control::OnTime(input()),
            Presence::Late => Control::Late(input()),
        }
    }
}

fn change(coder: &mut impl Coder, given: Option<&SeatChange>) -> SeatChange {
    let (seat, joining) = match given {
        Some(SeatChange::Join {
            seat,
            callsign,
            returning,
        }) => (*seat, Some((callsign.as_bytes(), *returning))),
        Some(SeatChange::Leave { seat }) => (*seat, None),
        None => (SeatId(0), None),
    };
    let seat = SeatId(coder.bits(8, seat.0.into()) as u8);
    if !coder.bit(Chance::EVEN, joining.is_some()) {
        return SeatChange::Leave { seat };
    }
    let (name, returning) = joining.unwrap_or_default();
    let returning = coder.bit(Chance::EVEN, returning);
    let name: Vec<u8> = (0..coder.count(name.len()).min(CALLSIGN_BYTES_MAX))
        .map(|n| coder.bits(8, name.get(n).copied().unwrap_or(0).into()) as u8)
        .collect();
    SeatChange::Join {
        seat,
        callsign: String::from_utf8_lossy(&name).into_owned(),
        returning,
    }
}

/// One seat's inputs for consecutive ticks, coded to be read alone.
pub fn write_inputs<I: Input>(inputs: impl Iterator<Item = I>) -> Vec<u8> {
    let mut encoder = Encoder::default();
    code_inputs(&mut encoder, inputs);
    encoder.finish()
}

pub fn read_inputs<I: Input>(count: usize, bytes: &[u8]) -> Option<Vec<I>> {
    let mut decoder = Decoder::new(bytes);
    let inputs = code_inputs(&mut decoder, std::iter::repeat_n(I::default(), count));
    decoder.finish().map(|_| inputs)
}

fn code_inputs<I: Input>(coder: &mut impl Coder, inputs: impl Iterator<Item = I>) -> Vec<I> {
    let (mut model, mut history) = Default::default();
    inputs
        .map(|input| input.code(coder, &mut model, &mut history))
        .collect()
}
