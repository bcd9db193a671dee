//! A match as one pilot has it.

use super::event_log::EventLog;
use super::held_replay::{HeldReplay, ReplayTrap};
use super::lockstep::Lockstep;
use crate::frame::{Frame, Tick};
use crate::net::limits::HORIZON_TICKS_MAX;
use crate::net::{Cockpit, Desync, Worlds};
use crate::sim::{Event, Input, LAG_TICKS_MAX, Logged, Press, Stick, World};
use std::time::{Duration, Instant};

/// Between shots, the lag that input claims is corrected only when it is this many ticks out.
const LAG_SLACK_TICKS: u8 = 8;

/// What a pilot wants for one tick, before it is rounded to levels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wish {
    pub stick: Stick,
    pub fire: bool,
    pub press: Option<Press>,
}

/// Whoever is at the controls: a person, a recording or a bot.
pub trait Hands {
    fn wish(&mut self, worlds: &Worlds<World>) -> Wish;

    /// The predicted world has moved on a tick.
    fn flown(&mut self, worlds: &Worlds<World>);

    fn confirmed(&mut self, worlds: &Worlds<World>, events: &[Event]);

    /// A replay has turned the prediction `before` into the present one.
    fn warped(&mut self, before: &World, worlds: &Worlds<World>);

    /// Flight starts, or starts again after an outage.
    fn resumed(&mut self);
}

pub struct Pilot<H> {
    pub hands: H,
    /// Repaired desyncs that nobody has written down yet.
    pub desyncs: Vec<Desync>,
    last_input: Input,
    /// The newest tick predicted.
    present: Tick,
    /// Kept only for a pilot who has a screen to show it on.
    log: Option<EventLog>,
    lockstep: Option<Lockstep>,
    trap: Option<ReplayTrap>,
    held: Option<HeldReplay>,
    replay_began: Option<Instant>,
    replay_cost: Duration,
}

impl<H> Pilot<H> {
    pub fn new(hands: H) -> Self {
        Pilot {
            hands,
            desyncs: Vec::new(),
            last_input: Input::default(),
            present: Tick(0),
            log: None,
            lockstep: None,
            trap: None,
            held: None,
            replay_began: None,
            replay_cost: Duration::ZERO,
        }
    }

    /// A pilot whose events are logged, to be drawn.
    pub fn with_screen(hands: H) -> Self {
        Pilot {
            log: Some(EventLog::default()),
            ..Pilot::new(hands)
        }
    }

    pub fn events(&self) -> impl Iterator<Item = Logged> {
        self.log.iter().flat_map(EventLog::entries)
    }

    /// The processor time that the latest replay took.
    pub fn replay_cost(&self) -> Duration {
        self.replay_cost
    }

    /// Starts or stops keeping a world for [`lockstep_world`](Self::lockstep_world).
    pub fn set_lockstep(&mut self, is_on: bool) {
        self.lockstep = is_on.then(Lockstep::default);
    }

    /// What a game with no prediction would be showing now.
    pub fn lockstep_world(&self) -> Option<&World> {
        self.lockstep.as_ref()?.world()
    }

    /// Records the next replay that corrects a guess, for [`take_held`](Self::take_held).
    pub fn hold_next_replay(&mut self) {
        self.trap = Some(ReplayTrap::new());
    }

    pub fn take_held(&mut self) -> Option<HeldReplay> {
        self.held.take()
    }
}

impl<H: Hands> Cockpit<World> for Pilot<H> {
    fn input(&mut self, worlds: &Worlds<World>) -> Input {
        let Wish { stick, fire, press } = self.hands.wish(worlds);
        let last = self.last_input;
        // A pilot who is not looking at the prediction is not aiming by it.
        let lag = if self.lockstep.is_some() {
            0
        } else {
            (worlds.horizon() + 1).min(LAG_TICKS_MAX.into()) as u8
        };
        // The lag changes on every tick, but costs bits, and matters only when a shot leaves.
        let own = worlds.predicted().craft_of(worlds.seat());
        let shoots = fire && own.is_some_and(|(_, craft)| craft.reload <= 1);
        let lag = if shoots || lag.abs_diff(last.lag) > LAG_SLACK_TICKS {
            lag
        } else {
            last.lag
        };
        self.last_input = Input {
            axes: last.axes.follow(stick),
            fire,
            lag,
            press,
        };
        self.last_input
    }

    fn flown(&mut self, worlds: &Worlds<World>) {
        self.lockstep.iter_mut().for_each(Lockstep::tick);
        self.hands.flown(worlds);
    }

    fn confirmed(&mut self, worlds: &Worlds<World>, frame: &Frame<Input>, events: &[Event]) {
        if self.present.since(frame.tick) > 2 * HORIZON_TICKS_MAX {
            // Time has gone back, so the host has been started again with another match.
            self.present = frame.tick;
            self.log
                .iter_mut()
                .for_each(|log| *log = EventLog::default());
        }
        if let Some(log) = &mut self.log {
            log.confirm(events, self.present);
        }
        if let Some(trap) = &mut self.trap {
            trap.confirmed(worlds.confirmed(), frame);
        }
        if let Some(lockstep) = &mut self.lockstep {
            lockstep.confirmed(worlds.confirmed());
        }
        self.hands.confirmed(worlds, events);
    }

    fn predicted(&mut self, world: &World, frame: &Frame<Input>, events: &[Event]) {
        self.present = self.present.max(frame.tick);
        if let Some(log) = &mut self.log {
            log.predict(events, self.present);
        }
        if let Some(trap) = &mut self.trap {
            trap.predicted(world, frame);
        }
    }

    fn replay_begins(&mut self) {
        self.replay_began = Some(Instant::now());
        if let Some(log) = &mut self.log {
            log.withdraw_predictions(self.present);
        }
        if let Some(trap) = &mut self.trap {
            trap.replay_begins();
        }
    }

    fn replayed(&mut self, before: &World, worlds: &Worlds<World>) {
        self.replay_cost = self
            .replay_began
            .take()
            .map_or(Duration::ZERO, |began| began.elapsed());
        self.present = worlds.predicted().tick();
        if let Some(held) = self.trap.as_mut().and_then(ReplayTrap::replayed) {
            (self.held, self.trap) = (Some(held), None);
        }
        self.hands.warped(before, worlds);
    }

    fn resumed(&mut self) {
        self.hands.resumed();
    }

    fn repaired(&mut self, desync: Desync) {
        self.desyncs.push(desync);
    }
}
