//! The client: it reaches a host, keeps both worlds, and sends one pilot's input.

mod audit;
mod cushion;
mod lead;
mod line;
mod recent;
mod seat;
mod status;
mod worlds;

pub use audit::Desync;
pub use status::{Ending, Health, Phase, Tally, TickMark};
pub use worlds::Worlds;

use super::limits::{HORIZON_TICKS_MAX, MESSAGE_BYTES_MAX};
use super::secure::Version;
use super::talk::{Farewell, Message, Note, Snapshot};
use super::transport::Malformed;
use super::{Identity, Simulation, wire};
use crate::frame::{Frame, TICK_SECONDS, Tick};
use lead::Lead;
use line::Line;
use seat::Seat;
use std::collections::VecDeque;
use std::time::Duration;

/// A silence this long is an outage, and the return from it is timed.
const OUTAGE_SECONDS: f64 = 1.0;

/// The game's side of a client: it supplies input, and sees each step of both worlds.
pub trait Cockpit<S: Simulation> {
    /// The pilot's input for the tick after the predicted world's.
    fn input(&mut self, worlds: &Worlds<S>) -> S::Input;

    /// That tick has been predicted.
    fn flown(&mut self, _worlds: &Worlds<S>) {}

    /// The confirmed world has taken a step. These events happened, and are reported once.
    fn confirmed(&mut self, _worlds: &Worlds<S>, _frame: &Frame<S::Input>, _events: &[S::Event]) {}

    /// The predicted world has taken a step, for the first time or in a replay. These events
    /// replace any predicted earlier for this tick or later ones.
    fn predicted(&mut self, _world: &S, _frame: &Frame<S::Input>, _events: &[S::Event]) {}

    fn replay_begins(&mut self) {}

    /// The predicted world has been rebuilt. Whatever differs from `before` has warped.
    fn replayed(&mut self, _before: &S, _worlds: &Worlds<S>) {}

    /// Flight starts, or starts again after an outage. Nothing carries on from the last picture.
    fn resumed(&mut self) {}

    fn repaired(&mut self, _desync: Desync) {}

    fn message(&mut self, _bytes: Vec<u8>) {}
}

impl From<Malformed> for Ending {
    fn from(_: Malformed) -> Ending {
        Ending::Farewell(Farewell::Malformed)
    }
}

/// Call [`handle_datagram`](Self::handle_datagram) for each datagram from the host, then
/// [`update`](Self::update), which is also due by each [`deadline`](Self::deadline). After that,
/// send all that [`poll_transmit`](Self::poll_transmit) gives. Times count from any fixed moment.
pub struct Client<S: Simulation, C> {
    cockpit: C,
    line: Line,
    seat: Option<Seat<S>>,
    lead: Lead,
    /// The newest frames that came to be read alone, until those in order have had their turn.
    newest: Option<Note>,
    tally: Tally,
    outbox: VecDeque<Vec<u8>>,
    born_at: f64,
    updated_at: f64,
    next_tick_at: Duration,
    recovering_since: Option<f64>,
}

impl<S: Simulation, C: Cockpit<S>> Client<S, C> {
    pub fn new(now: Duration, identity: Identity, callsign: &str, cockpit: C) -> Self {
        let born_at = now.as_secs_f64();
        Client {
            cockpit,
            line: Line::new(born_at, identity, Version::of(S::VERSION), callsign),
            seat: None,
            lead: Lead::default(),
            newest: None,
            tally: Tally::default(),
            outbox: VecDeque::new(),
            born_at,
            updated_at: born_at,
            next_tick_at: now,
            recovering_since: None,
        }
    }

    pub fn cockpit(&self) -> &C {
        &self.cockpit
    }

    pub fn cockpit_mut(&mut self) -> &mut C {
        &mut self.cockpit
    }

    /// `None` until a snapshot has arrived.
    pub fn worlds(&self) -> Option<&Worlds<S>> {
        self.seat.as_ref().map(|seat| &seat.worlds)
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    pub fn health(&self) -> Health {
        self.line
            .connection()
            .map_or_else(Health::default, |connection| Health {
                round_trip: connection.gauge().round_trip(),
                silence: connection.silence(self.updated_at),
                rate: connection.rate(),
            })
    }

    /// Recent ticks, oldest first, up to the predicted world's.
    pub fn marks(&self) -> impl Iterator<Item = TickMark> {
        self.seat.iter().flat_map(Seat::marks)
    }

    /// When `tick` is or was due to be flown, for drawing between ticks.
    pub fn time_of(&self, tick: Tick) -> Option<Duration> {
        Duration::try_from_secs_f64(self.lead.time_of(tick)?).ok()
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.line.ending()
    }

    pub fn phase(&self) -> Phase {
        if let Some(ending) = self.ending() {
            return Phase::Ended(ending.clone());
        }
        let Some(connection) = self.line.connection() else {
            return Phase::Dialing;
        };
        match (&self.seat, connection.bulk_progress()) {
            (Some(seat), _) if seat.is_flying => Phase::Flying,
            (Some(_), _) if connection.silence(self.updated_at) > OUTAGE_SECONDS => Phase::Holding,
            (None, progress) | (_, progress @ Some(_)) => Phase::Loading(progress.unwrap_or(0.0)),
            (Some(seat), None) => {
                let done = seat.worlds.confirmed().tick().since(seat.behind_since);
                let all = self
                    .lead
                    .due(self.updated_at)
                    .map_or(0, |due| due.since(seat.behind_since));
                Phase::CatchingUp((done as f32 / all.max(1) as f32).min(1.0))
            }
        }
    }

    pub fn deadline(&self) -> Duration {
        self.next_tick_at
    }

    pub fn poll_transmit(&mut self) -> Option<Vec<u8>> {
        self.outbox.pop_front()
    }

    /// Sends a reliable message. Returns false if it is too long, or the host is out of reach.
    pub fn send_message(&mut self, bytes: &[u8]) -> bool {
        let message = wire::encode(&Message::Game(bytes.to_vec()));
        let connection = self
            .line
            .connection_mut()
            .filter(|_| bytes.len() <= MESSAGE_BYTES_MAX);
        connection.is_some_and(|connection| connection.send_message(&message))
    }

    /// Tells the host, so that it need not wait to find out.
    pub fn leave(&mut self) {
        self.end(Ending::Farewell(Farewell::Left));
    }

    /// Damages the confirmed world on purpose, to see a desync found and repaired.
    pub fn tamper(&mut self, damage: impl FnOnce(&mut S)) {
        if let Some(seat) = &mut self.seat {
            let mut world = seat.worlds.confirmed().clone();
            damage(&mut world);
            seat.worlds.replace_confirmed(world);
        }
    }

    /// The system says that nothing listens at the host's address. With silence, that is believed.
    pub fn handle_refusal(&mut self, now: Duration) {
        self.line.note_refusal(now.as_secs_f64());
    }

    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        let now = now.as_secs_f64();
        if let Some((number, packet)) = self.line.handle(now, datagram, &mut self.tally)
            && let Err(ending) = self.read_packet(now, number, &packet)
        {
            self.end(ending);
        }
    }

    fn read_packet(&mut self, now: f64, number: u64, packet: &[u8]) -> Result<(), Ending> {
        let Some(connection) = self.line.connection_mut() else {
            return Ok(());
        };
        let was_out = connection.silence(now) >= OUTAGE_SECONDS || !connection.has_skipped();
        if was_out && self.tally.join.is_some() {
            self.recovering_since.get_or_insert(now);
        }
        let lost_before = connection.packets_missed();
        let notes = connection.read(now, number, packet)?;
        self.tally.packets_down += 1;
        self.tally.packets_down_lost += connection.packets_missed();
        self.tally.packets_down_lost -= lost_before;
        for note in notes {
            match (
                wire::decode(note).ok_or(Malformed)?,
                self.seat.as_mut().filter(|seat| seat.is_flying),
            ) {
                (Note::Farewell(why), _) => return Err(Ending::Farewell(why)),
                (Note::Inputs { .. }, _) => return Err(Malformed.into()),
                (Note::Clock { sealed }, None) => self.lead.sight_host(now, sealed, connection),
                (Note::Clock { sealed }, Some(seat)) => {
                    // The host hears no input. If this clock is nowhere near its own, as after a
                    // sleep, that is why.
                    let lead = self.lead.due(now).map_or(0, |due| due.since(sealed));
                    if !(1..HORIZON_TICKS_MAX).contains(&lead) {
                        seat.is_flying = false;
                        self.lead.sight_host(now, sealed, connection);
                    }
                }
                (Note::Margin { heard, margin_ms }, Some(seat)) => {
                    let heard = heard.near(seat.worlds.predicted().tick());
                    seat.heard = seat.heard.max(heard);
                    self.lead
                        .take_margin(now, heard, f64::from(margin_ms) / 1000.0, connection);
                }
                (note @ Note::Newest { .. }, Some(_)) => self.newest = Some(note),
                (Note::Margin { .. } | Note::Newest { .. }, None) => {}
            }
        }
        Ok(())
    }

    pub fn update(&mut self, now: Duration) {
        let is_tick = now >= self.next_tick_at;
        let now = now.as_secs_f64();
        if let Err(ending) = self.advance(now, is_tick) {
            self.end(ending);
        }
        self.updated_at = now;
        if is_tick {
            let next = self
                .lead
                .due(now)
                .and_then(|due| self.lead.time_of(due + 1));
            let next = next
                .unwrap_or(now + TICK_SECONDS)
                .min(now + 2.0 * TICK_SECONDS);
            self.next_tick_at = Duration::from_secs_f64(next.max(now + 1e-6));
        }
    }

    fn advance(&mut self, now: f64, is_tick: bool) -> Result<(), Ending> {
        self.outbox.extend(self.line.poll(now)?);
        self.take_transfers()?;
        self.keep_time(now);
        self.step_worlds(now, is_tick)?;
        if is_tick {
            self.speak(now);
        }
        Ok(())
    }

    /// Confirms what has arrived, replays, and flies the ticks that are due.
    fn step_worlds(&mut self, now: f64, is_tick: bool) -> Result<(), Malformed> {
        let Some(seat) = &mut self.seat else {
            return Ok(());
        };
        // After dialing again, the old worlds are only a picture until a snapshot replaces them.
        let Some(connection) = self
            .line
            .connection_mut()
            .filter(|connection| connection.has_skipped())
        else {
            seat.is_flying = false;
            return Ok(());
        };
        let (cockpit, tally) = (&mut self.cockpit, &mut self.tally);
        seat.confirm(connection, cockpit, tally)?;
        if let Some(Note::Newest { first, coded }) = self.newest.take() {
            seat.take_newest(first, &coded, tally);
        }
        if seat.is_flying
            && let Some(ticks) = seat.worlds.replay(cockpit)
        {
            tally.replay_ticks = ticks;
        }
        let usual_horizon = self.lead.usual_horizon_ticks(connection);
        if is_tick && (tally.join.is_some() || connection.is_sounded(now)) {
            seat.fly(now, &mut self.lead, usual_horizon, cockpit, tally);
        }
        if seat.is_flying && seat.worlds.horizon() <= usual_horizon {
            tally.join.get_or_insert(now - self.born_at);
            let recovery = self
                .recovering_since
                .take()
                .map_or(0.0, |since| now - since);
            tally.recovery = tally.recovery.max(recovery);
        }
        Ok(())
    }

    /// Sends a packet, if one is due.
    fn speak(&mut self, now: f64) {
        let Some(connection) = self.line.connection_mut() else {
            return;
        };
        let flying = self.seat.as_ref().filter(|seat| seat.is_flying);
        // Before the first flight the line is sounded, by sending as fast as input will go.
        let is_sounding = self.tally.join.is_none() && !connection.is_sounded(now);
        if connection.is_due(now, flying.is_some() || is_sounding) {
            let note =
                flying.and_then(|seat| seat.inputs_note(self.lead.useful_seconds(connection)));
            let packet =
                connection.write(now, note.as_ref().map(wire::encode).as_deref(), None, true);
            self.outbox.push_back(self.line.address(now, packet));
        }
    }

    /// Counts the time since the last update as frozen if the predicted world could not use it.
    fn keep_time(&mut self, now: f64) {
        let can_advance = self.seat.as_ref().is_some_and(|seat| {
            let is_ahead_of_clock = self
                .lead
                .due(now)
                .is_some_and(|due| due + 1 < seat.worlds.predicted().tick());
            seat.is_flying && !is_ahead_of_clock
        });
        if self.tally.join.is_some() && self.ending().is_none() && !can_advance {
            self.tally.frozen += now - self.updated_at;
        }
    }

    fn take_transfers(&mut self) -> Result<(), Ending> {
        let Some(connection) = self.line.connection_mut() else {
            return Ok(());
        };
        while let Some(message) = connection.take_message()? {
            let Some(Message::Game(bytes)) = wire::decode(&message) else {
                return Err(Malformed.into());
            };
            self.cockpit.message(bytes);
        }
        while let Some(transfer) = connection.take_bulk()? {
            let snapshot = Snapshot::from_bytes(&transfer).ok_or(Malformed)?;
            let world = S::restore(&snapshot.world).map_err(Ending::BadSnapshot)?;
            self.tally.snapshots += 1;
            if let Some(start) = snapshot.start {
                connection.skip_frames_to(start.stream_offset)?;
                self.seat = Some(Seat::new(world, start, self.seat.take()));
            } else if let Some(seat) = &mut self.seat {
                seat.audit.take_sound(world);
            }
        }
        Ok(())
    }

    fn end(&mut self, ending: Ending) {
        let is_news = self.line.connection().is_some() && self.tally.join.is_some();
        self.tally.disconnects += u64::from(is_news && !ending.is_orderly());
        self.outbox.extend(self.line.end(ending));
    }
}
