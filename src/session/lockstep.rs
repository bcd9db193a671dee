//! What a match would look like with no prediction, so that the difference can be felt.

use crate::sim::World;
use std::collections::VecDeque;

/// More than this waiting is the end of an outage, and is skipped.
const WAITING_MAX: usize = 20;

/// Plays confirmed worlds out, one a tick. Each stall leaves more waiting, which covers the next.
#[derive(Default)]
pub struct Lockstep(VecDeque<World>);

impl Lockstep {
    pub fn confirmed(&mut self, world: &World) {
        if self.0.len() > WAITING_MAX {
            self.0.pop_front();
        }
        self.0.push_back(world.clone());
    }

    pub fn tick(&mut self) {
        if self.0.len() > 1 {
            self.0.pop_front();
        }
    }

    pub fn world(&self) -> Option<&World> {
        self.0.front()
    }
}
