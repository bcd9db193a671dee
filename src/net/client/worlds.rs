//! The two worlds: confirmed by sealed frames, and predicted from there to the pilot's present.

use super::Cockpit;
use crate::frame::{Control, Frame, Scope, SeatId, Tick};
use crate::net::limits::{HORIZON_TICKS_MAX, SILENCE_TICKS_MAX};
use crate::net::seat_rules::Presses;
use crate::net::{Input, Simulation};
use std::collections::BTreeMap;

pub struct Worlds<S: Simulation> {
    seat: SeatId,
    confirmed: S,
    predicted: S,
    /// The prediction before the last replay. Its memory serves the next one.
    superseded: S,
    /// The frame that made the confirmed world.
    last_sealed: Frame<S::Input>,
    /// Sealed frames that came past a gap. They cannot confirm anything, but beat a guess.
    early: BTreeMap<Tick, Frame<S::Input>>,
    pub(super) own_inputs: BTreeMap<Tick, S::Input>,
    /// Made here, and not yet seen in a sealed frame.
    pub(super) presses: Presses<S::Input>,
    /// Those of them that the prediction has not reached.
    presses_ahead: Presses<S::Input>,
    /// Something has arrived that the prediction does not reflect.
    is_stale: bool,
    guess: Frame<S::Input>,
    events: Vec<S::Event>,
}

impl<S: Simulation> Worlds<S> {
    pub(super) fn new(seat: SeatId, world: S) -> Self {
        Worlds {
            seat,
            predicted: world.clone(),
            superseded: world.clone(),
            last_sealed: Frame::empty(world.tick()),
            confirmed: world,
            early: BTreeMap::new(),
            own_inputs: BTreeMap::new(),
            presses: Presses::default(),
            presses_ahead: Presses::default(),
            is_stale: false,
            guess: Frame::default(),
            events: Vec::new(),
        }
    }

    pub fn seat(&self) -> SeatId {
        self.seat
    }

    /// The world after every sealed frame received in order. It is the same on all machines.
    pub fn confirmed(&self) -> &S {
        &self.confirmed
    }

    /// The confirmed world run on to the pilot's present. Draw this one.
    pub fn predicted(&self) -> &S {
        &self.predicted
    }

    /// How many ticks the predicted world is ahead of the confirmed one.
    pub fn horizon(&self) -> u64 {
        self.predicted.tick().since(self.confirmed.tick())
    }

    pub(super) fn has_early(&self, tick: Tick) -> bool {
        self.early.contains_key(&tick)
    }

    pub(super) fn confirm(&mut self, frame: Frame<S::Input>, cockpit: &mut impl Cockpit<S>) {
        self.events.clear();
        self.confirmed.step(&frame, Scope::Full, &mut self.events);
        self.early.remove(&frame.tick);
        self.last_sealed = frame;
        self.is_stale = true;
        cockpit.confirmed(self, &self.last_sealed, &self.events);
    }

    /// Returns whether the frame was news.
    pub(super) fn take_early(&mut self, frame: Frame<S::Input>) -> bool {
        let is_ahead = (1..=HORIZON_TICKS_MAX).contains(&frame.tick.since(self.confirmed.tick()));
        let is_news = is_ahead && self.early.insert(frame.tick, frame).is_none();
        self.is_stale |= is_news;
        is_news
    }

    /// `world` must stand on the same tick.
    pub(super) fn replace_confirmed(&mut self, world: S) {
        self.confirmed = world;
        self.is_stale = true;
    }

    /// Rebuilds the prediction, if anything has arrived since it was made. Returns the ticks re-run.
    pub(super) fn replay(&mut self, cockpit: &mut impl Cockpit<S>) -> Option<u64> {
        if !std::mem::take(&mut self.is_stale) {
            return None;
        }
        cockpit.replay_begins();
        let ticks = self.horizon();
        std::mem::swap(&mut self.predicted, &mut self.superseded);
        self.predicted.clone_from(&self.confirmed);
        self.presses_ahead.clone_from(&self.presses);
        self.predict_until(self.superseded.tick(), cockpit);
        cockpit.replayed(&self.superseded, self);
        Some(ticks)
    }

    /// Predicts the next tick with the pilot's own input.
    pub(super) fn fly(&mut self, input: S::Input, cockpit: &mut impl Cockpit<S>) {
        let tick = self.predicted.tick() + 1;
        self.own_inputs.insert(tick, input);
        // A late press is sent again, with what followed it, for as long as one note can hold.
        while self.own_inputs.len() > u8::MAX.into() {
            self.own_inputs.pop_first();
        }
        self.presses.note(tick, input);
        self.presses_ahead.note(tick, input);
        self.predict_until(tick, cockpit);
    }

    /// Holds the last input through a pause too short for the autopilot. The host takes input in
    /// unbroken runs, so a press made just before the pause could not otherwise be sent again.
    pub(super) fn bridge_own_inputs(&mut self, until: Tick) {
        let last = self
            .own_inputs
            .last_key_value()
            .map(|(&tick, input)| (tick, input.held()));
        if let Some((tick, held)) = last.filter(|(tick, _)| until.since(*tick) <= SILENCE_TICKS_MAX)
        {
            self.own_inputs
                .extend((tick.0 + 1..=until.0).map(|tick| (Tick(tick), held)));
        }
    }

    pub(super) fn predict_until(&mut self, present: Tick, cockpit: &mut impl Cockpit<S>) {
        while self.predicted.tick() < present {
            self.guess_frame(self.predicted.tick() + 1);
            self.events.clear();
            self.predicted
                .step(&self.guess, Scope::Around(self.seat), &mut self.events);
            cockpit.predicted(&self.predicted, &self.guess, &self.events);
        }
    }

    fn guess_frame(&mut self, tick: Tick) {
        let known = self
            .early
            .range(..=tick)
            .next_back()
            .map_or(&self.last_sealed, |(_, frame)| frame);
        let guess = &mut self.guess;
        guess.tick = tick;
        guess.changes.clear();
        guess.controls.clear();
        if known.tick == tick {
            guess.controls.extend(&known.controls);
        } else {
            let age = tick.since(known.tick);
            let guessed = |input: S::Input| Control::Late(input.guess(age));
            let others = known.controls.iter().map(|control| control.input());
            guess
                .controls
                .extend(others.map(|input| input.map_or(Control::Absent, guessed)));
        }
        if let (Some(&input), Some(own)) = (
            self.own_inputs.get(&tick),
            guess.controls.get_mut(self.seat.index()),
        ) {
            // Past a gap too the pilot's own input stands, as its presses are still being counted.
            *own = Control::OnTime(self.presses_ahead.land(tick, input));
        }
    }
}
