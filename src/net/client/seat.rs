//! A client's place in a match: it confirms frames as they arrive, and flies ticks as they fall due.

use super::audit::Audit;
use super::lead::Lead;
use super::{Cockpit, Tally, TickMark, Worlds};
use crate::frame::{Control, Frame, TICK_SECONDS, Tick};
use crate::net::coding::{FrameCodec, write_inputs};
use crate::net::limits::{FRAME_BYTES_MAX, HORIZON_TICKS_MAX, SILENCE_TICKS_MAX};
use crate::net::seat_rules::Budget;
use crate::net::talk::{Message, Note, ShortTick, Start};
use crate::net::transport::{Connection, Malformed};
use crate::net::{Input, Simulation, wire};
use std::collections::VecDeque;

/// Frames confirmed in one go. A long catch-up leaves time to keep talking to the host.
const CONFIRMS_MAX: usize = 120;
/// Confirmed ticks whose marks are remembered.
const MARKS: usize = 240;

pub struct Seat<S: Simulation> {
    pub worlds: Worlds<S>,
    pub is_flying: bool,
    /// Where the present catch-up began.
    pub behind_since: Tick,
    pub audit: Audit<S>,
    /// The newest of this pilot's ticks that the host has said it heard.
    pub heard: Tick,
    /// Presses made before the last snapshot are not known here, and may land until this tick.
    forgotten_until: Tick,
    /// Any press before this was made by an earlier run of the program.
    first_flown: Tick,
    codec: FrameCodec<S::Input>,
    budget: Budget<S::Input>,
    marks: VecDeque<TickMark>,
}

impl<S: Simulation> Seat<S> {
    /// `earlier` is the seat that this one replaces, if any.
    pub fn new(world: S, start: Start<S::Input>, earlier: Option<Self>) -> Self {
        Seat {
            forgotten_until: earlier.map_or(Tick(0), |seat| {
                seat.worlds.predicted().tick().max(seat.forgotten_until) + SILENCE_TICKS_MAX
            }),
            first_flown: Tick(u64::MAX),
            is_flying: false,
            behind_since: world.tick(),
            audit: Audit::new(),
            heard: world.tick(),
            codec: start.codec,
            budget: Budget::kept(),
            marks: VecDeque::new(),
            worlds: Worlds::new(start.seat, world),
        }
    }

    /// Runs the frames that have arrived in order.
    pub fn confirm(
        &mut self,
        connection: &mut Connection,
        cockpit: &mut impl Cockpit<S>,
        tally: &mut Tally,
    ) -> Result<(), Malformed> {
        for _ in 0..CONFIRMS_MAX {
            let tick = self.worlds.confirmed().tick() + 1;
            let Some((sealed, length)) = self.codec.read(tick, connection.frames()) else {
                if connection.frames().len() > FRAME_BYTES_MAX {
                    return Err(Malformed);
                }
                break;
            };
            connection.consume_frames(length);
            self.account(&sealed.frame, tally);
            self.worlds.confirm(sealed.frame.clone(), cockpit);
            if self.audit.check(self.worlds.confirmed(), &sealed) {
                tally.desyncs += 1;
                connection.send_message(&wire::encode(&Message::Desync(tick)));
            }
        }
        if let Some((sound, desync)) = self.audit.close(self.worlds.confirmed().tick()) {
            self.worlds.replace_confirmed(sound);
            cockpit.repaired(desync);
        }
        Ok(())
    }

    /// Counts what a sealed frame did with this pilot's input.
    fn account(&mut self, frame: &Frame<S::Input>, tally: &mut Tally) {
        let own = frame.control(self.worlds.seat());
        let presses = &mut self.worlds.presses;
        match own.input() {
            None => presses.expire(frame.tick),
            Some(input) if input.has_press() => {
                let is_wrong = presses.land(frame.tick, input) != input;
                tally.presses_lost +=
                    u64::from(is_wrong && frame.tick > self.forgotten_until.max(self.first_flown));
            }
            Some(_) => {
                let overdue = frame.tick - 3 * SILENCE_TICKS_MAX;
                tally.presses_lost +=
                    presses.ticks().filter(|&made| made <= overdue).count() as u64;
                presses.expire(overdue);
            }
        }
        tally.count_own(&own);

        if self.marks.len() == MARKS {
            self.marks.pop_front();
        }
        self.marks.push_back(match own {
            Control::Late(_) => TickMark::Late,
            _ if self.worlds.has_early(frame.tick) => TickMark::OutOfOrder,
            _ => TickMark::Confirmed,
        });
    }

    /// Recent ticks, oldest first, up to the predicted world's.
    pub fn marks(&self) -> impl Iterator<Item = TickMark> {
        let unconfirmed = (1..=self.worlds.horizon()).map(|ahead| {
            let is_early = self
                .worlds
                .has_early(self.worlds.confirmed().tick() + ahead);
            if is_early {
                TickMark::OutOfOrder
            } else {
                TickMark::Predicted
            }
        });
        self.marks.iter().copied().chain(unconfirmed)
    }

    /// Takes frames that were coded to be read alone.
    pub fn take_newest(&mut self, first: ShortTick, mut coded: &[u8], tally: &mut Tally) {
        let mut codec = FrameCodec::default();
        let mut tick = first.near(self.worlds.confirmed().tick());
        while let Some((sealed, length)) = codec.read(tick, coded) {
            tally.early_frames += u64::from(self.worlds.take_early(sealed.frame));
            (tick, coded) = (tick + 1, &coded[length..]);
        }
    }

    /// Flies every tick that is due. `usual_horizon` is how near the present the confirmed world
    /// must be for flight to start.
    pub fn fly(
        &mut self,
        now: f64,
        lead: &mut Lead,
        usual_horizon: u64,
        cockpit: &mut impl Cockpit<S>,
        tally: &mut Tally,
    ) {
        let Some(due) = lead.due(now) else { return };
        let confirmed = self.worlds.confirmed().tick();
        if due.since(confirmed) > HORIZON_TICKS_MAX && self.is_flying {
            (self.is_flying, self.behind_since) = (false, confirmed);
        }
        if !self.is_flying {
            if due.since(confirmed) > usual_horizon {
                return;
            }
            (self.is_flying, self.first_flown) = (true, self.first_flown.min(due));
            self.worlds.bridge_own_inputs(due - 1);
            self.worlds.replay(cockpit);
            self.worlds.predict_until(due - 1, cockpit);
            cockpit.resumed();
        }
        while self.worlds.predicted().tick() < due {
            let wanted = cockpit.input(&self.worlds);
            let input = self.budget.admit(wanted);
            tally.throttled_ticks += u64::from(input != wanted);
            tally.presses += u64::from(input.has_press());
            self.worlds.fly(input, cockpit);
            lead.trim(self.worlds.predicted().tick(), self.worlds.horizon());
            cockpit.flown(&self.worlds);
        }
    }

    /// The input that the host may still need: what could be on time, and any press it has not heard.
    pub fn inputs_note(&self, useful_seconds: f64) -> Option<Note> {
        let (&newest, _) = self
            .worlds
            .own_inputs
            .last_key_value()
            .filter(|_| self.is_flying)?;
        let useful = newest - ((useful_seconds / TICK_SECONDS) as u64 + 4);
        let pressed = self.worlds.presses.ticks().find(|&made| made > self.heard);
        let first = pressed
            .map_or(useful, |made| made.min(useful))
            .max(self.heard + 1);
        let backward = (first.0..=newest.0)
            .rev()
            .map_while(|tick| self.worlds.own_inputs.get(&Tick(tick)));
        let inputs: Vec<_> = backward.copied().collect();
        (!inputs.is_empty()).then(|| Note::Inputs {
            newest: ShortTick::of(newest),
            count: inputs.len() as u8,
            coded: write_inputs(inputs.into_iter().rev()),
        })
    }
}
