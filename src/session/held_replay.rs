//! One replay, recorded tick by tick so that a pilot can step through it.

use crate::frame::Frame;
use crate::sim::{Input, World};

/// A replay is worth holding if it moves a pilot's craft this far.
const STRIKING_M: f32 = 2.0;
/// If none of this many is, one is held all the same.
const TRIES: u8 = 40;

/// One tick, as it was predicted before the replay and as the replay had it.
#[derive(Clone)]
pub struct ReplayStep {
    pub guessed: (Frame<Input>, World),
    pub replayed: (Frame<Input>, World),
    /// Its frame arrived with this replay. Later steps are fresh guesses.
    pub is_confirmed: bool,
}

/// Never empty.
#[derive(Clone)]
pub struct HeldReplay(pub Vec<ReplayStep>);

/// Records each prediction until a replay corrects one.
pub struct ReplayTrap {
    /// Whether `before` holds a whole prediction. The one under way when the trap was set is not.
    is_primed: bool,
    is_replaying: bool,
    before: Vec<(Frame<Input>, World)>,
    confirmed: Vec<(Frame<Input>, World)>,
    after: Vec<(Frame<Input>, World)>,
    tries_left: u8,
}

impl ReplayTrap {
    pub fn new() -> Self {
        ReplayTrap {
            is_primed: false,
            is_replaying: false,
            before: Vec::new(),
            confirmed: Vec::new(),
            after: Vec::new(),
            tries_left: TRIES,
        }
    }

    pub fn confirmed(&mut self, world: &World, frame: &Frame<Input>) {
        // While catching up there is no prediction to compare with.
        if self
            .before
            .iter()
            .any(|(guess, _)| guess.tick == frame.tick)
        {
            self.confirmed.push((frame.clone(), world.clone()));
        }
    }

    pub fn replay_begins(&mut self) {
        self.is_replaying = true;
    }

    pub fn predicted(&mut self, world: &World, frame: &Frame<Input>) {
        let list = if self.is_replaying {
            &mut self.after
        } else {
            &mut self.before
        };
        list.push((frame.clone(), world.clone()));
    }

    /// The replay that has just ended, if it is worth holding.
    pub fn replayed(&mut self) -> Option<HeldReplay> {
        self.is_replaying = false;
        let before = std::mem::replace(&mut self.before, self.after.clone());
        let confirmed = self.confirmed.drain(..).map(|step| (step, true));
        let replayed = confirmed.chain(self.after.drain(..).map(|step| (step, false)));
        let steps: Vec<_> = (before.into_iter().zip(replayed))
            .filter(|(guessed, (replayed, _))| guessed.0.tick == replayed.0.tick)
            .map(|(guessed, (replayed, is_confirmed))| ReplayStep {
                guessed,
                replayed,
                is_confirmed,
            })
            .collect();
        let is_striking = steps.last().is_some_and(|last| {
            let mut pairs = last.guessed.1.all_craft().zip(last.replayed.1.all_craft());
            pairs.any(|((_, old), (_, new))| {
                new.is_flying()
                    && new.seat.is_some()
                    && old.lives == new.lives
                    && old.flight.position.distance(new.flight.position) > STRIKING_M
            })
        });
        self.tries_left = self.tries_left.saturating_sub(1);
        let is_worthy = !steps.is_empty() && (self.tries_left == 0 || is_striking);
        (std::mem::replace(&mut self.is_primed, true) && is_worthy).then_some(HeldReplay(steps))
    }
}
