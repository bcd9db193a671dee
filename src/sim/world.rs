//! The whole state of a battle, and the order of a tick.

use super::dice::Dice;
use super::grid::Grid;
use super::guns::Strike;
use super::rules::ticks;
use super::threads;
use super::{Bolt, Craft, CraftId, DT, Event, Happening, Input, Rules, Seat, Status};
use crate::frame::{Frame, Scope, SeatId, Tick};
use glam::Vec3;
use std::sync::Arc;

/// In a narrowed step, AI thinks and things are hit only this near the pilot: a gun's range, and
/// as far again as two craft can close in the longest horizon.
const NOTICED_M: f32 = 1600.0;

pub struct World {
    pub(super) rules: Arc<Rules>,
    pub(super) tick: Tick,
    pub(super) craft: Vec<Craft>,
    pub(super) bolts: Vec<Bolt>,
    pub(super) seats: Vec<Seat>,
    pub(super) scratch: Scratch,
}

/// Rebuilt on every step, so it is not state. It is kept only to spare allocating it again.
#[derive(Default)]
pub(super) struct Scratch {
    /// The flying craft that this step treats exactly, as a list and by place.
    pub noticed: Vec<CraftId>,
    pub grid: Grid,
    /// The AI craft whose turn it is to think, as they will be once they have.
    pub thinkers: Vec<(CraftId, Craft)>,
    /// What each bolt strikes on this tick.
    pub strikes: Vec<Option<Strike>>,
}

impl Clone for World {
    fn clone(&self) -> Self {
        let mut copy = World::blank(Arc::clone(&self.rules));
        copy.clone_from(self);
        copy
    }

    /// Three copies of flat arrays, into memory that is already there.
    fn clone_from(&mut self, source: &Self) {
        self.rules.clone_from(&source.rules);
        self.tick = source.tick;
        self.craft.clone_from(&source.craft);
        self.bolts.clone_from(&source.bolts);
        self.seats.clone_from(&source.seats);
    }
}

impl World {
    /// A battle at its first tick, flown by AI. The rules must have passed [`Rules::check`].
    pub fn new(rules: Rules) -> Self {
        let mut world = World::blank(Arc::new(rules));
        world.craft.resize(world.rules.craft, Craft::default());
        CraftId::all()
            .take(world.craft.len())
            .for_each(|id| world.spawn(id));
        world.round();
        world
    }

    /// A world with nothing in it, for [`visit`](Self::visit) to fill.
    pub fn blank(rules: Arc<Rules>) -> Self {
        World {
            rules,
            tick: Tick(0),
            craft: Vec::new(),
            bolts: Vec::new(),
            seats: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub fn craft(&self, id: CraftId) -> Option<&Craft> {
        self.craft.get(id.index())
    }

    pub fn all_craft(&self) -> impl Iterator<Item = (CraftId, &Craft)> {
        CraftId::all().zip(&self.craft)
    }

    pub fn flying(&self) -> impl Iterator<Item = (CraftId, &Craft)> {
        self.all_craft().filter(|(_, craft)| craft.is_flying())
    }

    pub fn bolts(&self) -> &[Bolt] {
        &self.bolts
    }

    pub fn seat(&self, seat: SeatId) -> Option<&Seat> {
        self.seats.get(seat.index())
    }

    pub fn craft_of(&self, seat: SeatId) -> Option<(CraftId, &Craft)> {
        let id = self.seat(seat)?.craft?;
        Some((id, self.craft(id)?))
    }

    /// Craft spawn, and AI stays, within this distance of the centre.
    pub fn arena_radius(&self) -> f32 {
        self.rules.spacing_m * libm::cbrtf(self.craft.len().max(2) as f32)
    }

    /// Past this distance from the centre, a current carries craft back.
    pub fn edge(&self) -> f32 {
        self.arena_radius() + 800.0
    }

    /// Runs one tick. This is the only way that a world changes.
    pub fn step(&mut self, frame: &Frame<Input>, scope: Scope, events: &mut Vec<Event>) {
        self.tick = frame.tick;
        frame
            .changes
            .iter()
            .for_each(|change| self.change_seat(change));
        let centre = self.take_notice(scope);
        self.take_controls(frame);
        self.fly();
        self.collide(events);
        self.note_pilots(frame);
        self.fire(frame, events);
        self.move_bolts(|position| is_noticed(centre, position), events);
        if scope == Scope::Full {
            self.destroy(events);
        }
        if self.tick.is_key() {
            self.round();
        }
    }

    /// Finds the craft that this step treats exactly, and returns the middle of them.
    fn take_notice(&mut self, scope: Scope) -> Option<Vec3> {
        let pilot = match scope {
            Scope::Full => None,
            Scope::Around(seat) => self.craft_of(seat).map(|(_, craft)| *craft),
        };
        let centre = pilot.map(|craft| craft.flight.position);
        let target = pilot.and_then(|craft| craft.target);
        self.scratch.noticed.clear();
        self.scratch.grid.clear(self.craft.len());
        for (id, craft) in CraftId::all().zip(&self.craft) {
            if craft.is_flying()
                && (is_noticed(centre, craft.flight.position) || target == Some(id))
            {
                self.scratch.noticed.push(id);
                self.scratch.grid.insert(id, craft.flight.position);
            }
        }
        centre
    }

    /// Pilots take their craft's controls, and AI takes the rest.
    fn take_controls(&mut self, frame: &Frame<Input>) {
        for (seat, control) in SeatId::all().zip(&frame.controls) {
            if let (Some(input), Some((id, _))) = (control.input(), self.craft_of(seat)) {
                let craft = &mut self.craft[id.index()];
                (craft.axes, craft.is_firing) = (input.axes, input.fire);
                if let Some(press) = input.press {
                    self.choose_target(id, press);
                }
            }
        }
        self.think(|craft| {
            craft
                .seat
                .is_none_or(|seat| frame.control(seat).input().is_none())
        });
    }

    fn fly(&mut self) {
        let (edge, arena_radius) = (self.edge(), self.arena_radius());
        let Rules { ship, seed, .. } = &*self.rules;
        threads::for_each(&mut self.craft, |(index, craft)| {
            let id = CraftId(index as u16);
            match craft.status {
                Status::Flying => {
                    craft.flight = craft.flight.advanced(craft.axes.stick(), ship, edge);
                    craft.recover(ship);
                }
                Status::Wrecked(0) => {
                    craft.spawn(ship, arena_radius, &mut Dice::new(*seed, self.tick, id))
                }
                Status::Wrecked(left) => {
                    craft.status = Status::Wrecked(left - 1);
                    craft.flight.position += craft.flight.velocity * DT;
                }
                Status::Gone => {}
            }
        });
    }

    pub(super) fn spawn(&mut self, id: CraftId) {
        let (arena_radius, mut dice) = (self.arena_radius(), self.dice(id));
        self.craft[id.index()].spawn(&self.rules.ship, arena_radius, &mut dice);
    }

    pub(super) fn dice(&self, id: CraftId) -> Dice {
        Dice::new(self.rules.seed, self.tick, id)
    }

    /// A guess may be wrong, so only a full step does this, and no kill is ever taken back.
    fn destroy(&mut self, events: &mut Vec<Event>) {
        for &id in &self.scratch.noticed {
            let craft = &mut self.craft[id.index()];
            if craft.hull > 0.0 {
                continue;
            }
            craft.status = Status::Wrecked(ticks(self.rules.respawn_s));
            craft.deaths = craft.deaths.saturating_add(1);
            let (by, flight) = (craft.attacker, craft.flight);
            let what = Happening::Destroyed {
                by,
                position: flight.position,
                velocity: flight.velocity,
            };
            events.push(Event {
                tick: self.tick,
                source: id,
                count: craft.lives,
                what,
            });
            if let Some(victor) = by.map(|by| &mut self.craft[by.index()]) {
                victor.kills = victor.kills.saturating_add(1);
            }
        }
    }

    /// How far a craft can be from where the grid has it, which is where it began the tick.
    pub(super) fn grid_slack(&self) -> f32 {
        3.0 * self.rules.ship.speed_m_per_s * DT
    }
}

fn is_noticed(centre: Option<Vec3>, position: Vec3) -> bool {
    centre.is_none_or(|centre| centre.distance_squared(position) < NOTICED_M * NOTICED_M)
}
