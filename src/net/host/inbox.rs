//! One seat's input between its arrival and its tick.

use crate::frame::{Control, Tick};
use crate::net::Input;
use crate::net::limits::{HORIZON_TICKS_MAX, SILENCE_TICKS_MAX};
use crate::net::seat_rules::{Budget, Presses};
use crate::net::talk::{Note, ShortTick};
use std::collections::VecDeque;

pub struct Inbox<I> {
    /// The newest tick heard. Each tick is taken once, so no press is doubled.
    heard: Tick,
    /// Input for ticks still to be sealed, oldest first.
    waiting: VecDeque<(Tick, I)>,
    /// What stands in for missing input, or `None` while the autopilot flies.
    last: Option<I>,
    /// The last tick that the autopilot flew. Presses made by then have expired.
    last_absent: Tick,
    presses: Presses<I>,
    budget: Budget<I>,
    /// The least time, since the last note, by which an input beat its seal.
    margin: Option<f64>,
}

impl<I: Input> Default for Inbox<I> {
    fn default() -> Self {
        Inbox {
            heard: Tick(0),
            waiting: VecDeque::new(),
            last: None,
            last_absent: Tick(0),
            presses: Presses::default(),
            budget: Budget::enforced(),
            margin: None,
        }
    }
}

impl<I: Input> Inbox<I> {
    /// Takes the inputs of consecutive ticks up to `newest`. `now` is match time.
    pub fn receive(&mut self, now: f64, sealed: Tick, newest: Tick, inputs: &[I]) {
        if newest <= self.heard || newest.since(sealed) > HORIZON_TICKS_MAX {
            return;
        }
        // After a silence the ticks in between say nothing about the pilot's lead.
        let awaited = if self.last.is_some() {
            self.heard + 1
        } else {
            newest
        };
        let margin = awaited.seconds() - now;
        self.margin = Some(self.margin.map_or(margin, |least| least.min(margin)));

        if sealed.since(newest) >= SILENCE_TICKS_MAX {
            // Too late to fly by, but the margin tells the pilot's clock so.
            self.heard = newest;
            return;
        }
        let first = newest + 1 - inputs.len() as u64;
        for (tick, &input) in (first.0..=newest.0).map(Tick).zip(inputs) {
            if tick <= self.heard {
                continue;
            }
            if tick > sealed {
                self.waiting.push_back((tick, input));
            } else {
                self.last = Some(input);
            }
            if tick > self.last_absent {
                self.presses.note(tick, input);
            }
        }
        self.heard = newest;
    }

    pub fn seal(&mut self, tick: Tick) -> Control<I> {
        let on_time = self
            .waiting
            .pop_front_if(|(due, _)| *due == tick)
            .map(|(_, input)| input);
        self.last = on_time
            .or(self.last)
            .filter(|_| tick.since(self.heard) <= SILENCE_TICKS_MAX);
        let Some(last) = self.last else {
            self.presses.expire(tick);
            self.last_absent = tick;
            return Control::Absent;
        };
        let input = self.presses.land(tick, self.budget.admit(last));
        if on_time.is_some() {
            Control::OnTime(input)
        } else {
            Control::Late(input)
        }
    }

    /// What the pilot's client needs to know to set or hold its lead.
    pub fn take_note(&mut self, sealed: Tick) -> Option<Note> {
        match self.margin.take() {
            Some(margin) => Some(Note::Margin {
                heard: ShortTick::of(self.heard),
                margin_ms: (margin * 1000.0).floor() as i16,
            }),
            None => self.last.is_none().then_some(Note::Clock { sealed }),
        }
    }
}
