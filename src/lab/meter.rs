//! Measures what a pilot would see, at 60 pictures a second.
//!
//! Jumps and errors leave out respawns, collisions and recovery from an outage: those are not
//! mispredicted flight.

use crate::frame::{SEATS_MAX, SeatId, TICKS_PER_SECOND, Tick};
use crate::net::Worlds;
use crate::scene::Smoothing;
use crate::session::BattleTally;
use crate::sim::{Craft, DT, Event, Happening, World};
use glam::Vec3;
use hdrhistogram::Histogram;
use std::collections::VecDeque;

/// How long after an upset a craft is left out: until its offset has melted.
const UPSET_TICKS: u64 = 90;

/// A distribution, kept to one part in a thousand.
pub struct Spread {
    histogram: Histogram<u64>,
    /// The smallest difference that matters.
    grain: f64,
    /// The largest value since this was last taken.
    peak: f32,
}

impl Spread {
    fn new(grain: f64) -> Self {
        Spread {
            histogram: Histogram::new(3).expect("three digits are allowed"),
            grain,
            peak: 0.0,
        }
    }

    fn record(&mut self, value: f32) {
        self.peak = self.peak.max(value);
        self.histogram
            .record((f64::from(value) / self.grain).round() as u64)
            .expect("it grows to fit");
    }

    pub fn quantile(&self, quantile: f64) -> f64 {
        self.histogram.value_at_quantile(quantile) as f64 * self.grain
    }

    pub fn take_peak(&mut self) -> f32 {
        std::mem::take(&mut self.peak)
    }
}

/// What changes when a craft respawns, collides or is destroyed.
type Upsets = (u8, u8, bool);

fn upsets(craft: &Craft) -> Upsets {
    (craft.lives, craft.bumps, craft.is_flying())
}

/// Where another pilot's craft was predicted and drawn, until its tick is confirmed.
struct Sighting {
    tick: Tick,
    seat: SeatId,
    upsets: Upsets,
    raw: Vec3,
    shown: Vec3,
}

pub struct Meter {
    pub battle: BattleTally,
    pub horizon_ticks: Spread,
    pub warp_raw_m: Spread,
    pub warp_shown_m: Spread,
    pub error_raw_m: Spread,
    pub error_shown_m: Spread,
    pub view_error_deg: Spread,
    pub view_jump_deg: f32,
    pub shots: u64,
    pub hits: u64,
    /// By seat: how its craft last stood, and the tick from which it is measured.
    calm: Vec<(Upsets, Tick)>,
    sightings: VecDeque<Sighting>,
    pictures_unconfirmed: u64,
    has_flown: bool,
}

impl Meter {
    pub fn new(keeps_checksums: bool) -> Self {
        Meter {
            battle: BattleTally::new(keeps_checksums),
            horizon_ticks: Spread::new(1.0),
            warp_raw_m: Spread::new(1e-4),
            warp_shown_m: Spread::new(1e-4),
            error_raw_m: Spread::new(1e-3),
            error_shown_m: Spread::new(1e-3),
            view_error_deg: Spread::new(1e-3),
            view_jump_deg: 0.0,
            shots: 0,
            hits: 0,
            calm: vec![Default::default(); SEATS_MAX],
            sightings: VecDeque::new(),
            pictures_unconfirmed: 0,
            has_flown: false,
        }
    }

    /// A new tick has been predicted, and `smoothing` is about to melt by a picture's worth.
    pub fn picture(&mut self, worlds: &Worlds<World>, smoothing: &Smoothing) {
        let (world, tick) = (worlds.predicted(), worlds.predicted().tick());
        let is_first = !std::mem::replace(&mut self.has_flown, true);
        self.horizon_ticks.record(worlds.horizon() as f32);
        self.pictures_unconfirmed += 1;
        if is_first {
            // A join is a respawn, and the autopilot's last ticks are still to be confirmed.
            self.calm
                .iter_mut()
                .for_each(|(_, from)| *from = tick + UPSET_TICKS);
        } else if self.pictures_unconfirmed > TICKS_PER_SECOND {
            self.sightings.clear();
            // The pilot's own input may have been lost for as long, which shows a horizon later.
            let calm_from = tick + 2 * worlds.horizon() + UPSET_TICKS;
            self.calm.iter_mut().for_each(|(_, from)| *from = calm_from);
        }
        for (id, craft) in world.all_craft() {
            let Some(seat) = self.calm_seat(tick, craft) else {
                continue;
            };
            let (before, offset) = (
                smoothing.offset(id, craft.lives),
                smoothing.offset_after(id, craft.lives, DT),
            );
            if seat == worlds.seat() {
                self.view_jump_deg = self
                    .view_jump_deg
                    .max(before.turn.distance(offset.turn).to_degrees());
                self.view_error_deg
                    .record(offset.turn.length().to_degrees());
            } else {
                self.warp_shown_m
                    .record(before.position.distance(offset.position));
                let raw = craft.flight.position;
                self.sightings.push_back(Sighting {
                    tick,
                    seat,
                    upsets: upsets(craft),
                    raw,
                    shown: raw + offset.position,
                });
            }
        }
    }

    pub fn replay(&mut self, before: &World, worlds: &Worlds<World>) {
        let world = worlds.predicted();
        for ((_, craft), (_, old)) in world.all_craft().zip(before.all_craft()) {
            let is_other = self
                .calm_seat(world.tick(), craft)
                .is_some_and(|seat| seat != worlds.seat());
            if is_other && before.tick() == world.tick() && self.has_flown {
                self.warp_raw_m
                    .record(old.flight.position.distance(craft.flight.position));
            }
        }
    }

    pub fn confirmed(&mut self, worlds: &Worlds<World>, events: &[Event]) {
        let world = worlds.confirmed();
        self.battle.count(world, events);
        self.pictures_unconfirmed = 0;
        while let Some(sighting) = self
            .sightings
            .pop_front_if(|sighting| sighting.tick <= world.tick())
        {
            let craft = world
                .craft_of(sighting.seat)
                .filter(|_| sighting.tick == world.tick());
            if let Some((_, craft)) = craft.filter(|(_, craft)| upsets(craft) == sighting.upsets) {
                self.error_raw_m
                    .record(sighting.raw.distance(craft.flight.position));
                self.error_shown_m
                    .record(sighting.shown.distance(craft.flight.position));
            }
        }
        // Shots of the autopilot that flew the seat while it loaded are not this pilot's.
        let own = world
            .craft_of(worlds.seat())
            .filter(|_| self.has_flown)
            .map(|(id, _)| id);
        for event in events.iter().filter(|event| Some(event.source) == own) {
            self.shots += u64::from(matches!(event.what, Happening::Shot));
            self.hits += u64::from(matches!(event.what, Happening::Hit { .. }));
        }
    }

    /// The craft's seat, if it has a pilot and has simply been flying.
    fn calm_seat(&mut self, tick: Tick, craft: &Craft) -> Option<SeatId> {
        let seat = craft.seat?;
        let (last, calm_from) = &mut self.calm[seat.index()];
        if std::mem::replace(last, upsets(craft)) != *last {
            *calm_from = (*calm_from).max(tick + UPSET_TICKS);
        }
        (craft.is_flying() && tick >= *calm_from).then_some(seat)
    }
}
