//! Whoever flies, together with what their screen would show and a meter that watches it.

use super::meter::Meter;
use crate::net::Worlds;
use crate::scene::Smoothing;
use crate::session::{Hands, Wish};
use crate::sim::{Event, World};

/// Decides each tick's controls from what a pilot could see.
pub trait Flyer: Send {
    fn wish(&mut self, worlds: &Worlds<World>, smoothing: &Smoothing) -> Wish;
}

pub struct Crew {
    flyer: Box<dyn Flyer>,
    smoothing: Smoothing,
    pub(super) meter: Meter,
}

impl Crew {
    pub fn new(flyer: Box<dyn Flyer>, keeps_checksums: bool) -> Self {
        Crew {
            flyer,
            smoothing: Smoothing::default(),
            meter: Meter::new(keeps_checksums),
        }
    }

    pub fn smoothing(&self) -> &Smoothing {
        &self.smoothing
    }
}

impl Hands for Crew {
    fn wish(&mut self, worlds: &Worlds<World>) -> Wish {
        self.flyer.wish(worlds, &self.smoothing)
    }

    fn flown(&mut self, worlds: &Worlds<World>) {
        self.meter.picture(worlds, &self.smoothing);
        self.smoothing.advance();
    }

    fn confirmed(&mut self, worlds: &Worlds<World>, events: &[Event]) {
        self.meter.confirmed(worlds, events);
    }

    fn warped(&mut self, before: &World, worlds: &Worlds<World>) {
        let own = worlds.predicted().craft_of(worlds.seat()).map(|(id, _)| id);
        self.smoothing.absorb(before, worlds.predicted(), own);
        self.meter.replay(before, worlds);
    }

    fn resumed(&mut self) {
        self.smoothing = Smoothing::default();
    }
}
