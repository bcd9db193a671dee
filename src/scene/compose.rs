//! Turns a world and a time into a scene.

use super::effects::{self, FLARE_SECONDS};
use super::{
    Camera, Colour, Contact, Glow, Instruments, Model, Scene, Smoothing, Target, Viewpoint,
    backdrop,
};
use crate::frame::{SeatId, Tick};
use crate::sim::{Craft, CraftId, DT, Flight, Happening, Logged, Status, Stick, World, lead_point};
use glam::Vec3;

/// Where the reticle stands when there is no target to give it a range.
const AIM_RANGE_M: f32 = 500.0;
const AI_COLOUR: Colour = Colour::new(0.85, 0.16, 0.1);
const PILOT_COLOURS: [Colour; 6] = [
    Colour::new(0.1, 0.5, 1.0),
    Colour::new(1.0, 0.7, 0.1),
    Colour::new(0.7, 0.3, 1.0),
    Colour::new(0.1, 0.85, 0.75),
    Colour::new(1.0, 0.35, 0.65),
    Colour::new(0.6, 0.9, 0.15),
];

/// Another state of the same craft, to be shown beside them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GhostKind {
    Confirmed,
    /// The prediction without smoothing.
    Raw,
    /// The prediction that a held replay corrected.
    Guessed,
}

impl GhostKind {
    pub fn colour(self) -> Colour {
        match self {
            GhostKind::Confirmed => Colour::new(0.2, 0.85, 0.45),
            GhostKind::Raw => Colour::new(1.0, 0.7, 0.15),
            GhostKind::Guessed => Colour::new(1.0, 0.35, 0.85),
        }
    }
}

/// Everything that a scene is a function of.
pub struct Source<'a> {
    pub world: &'a World,
    /// How far past the world's tick the picture is, in ticks.
    pub fraction: f32,
    pub seat: SeatId,
    /// The pilot's newest input, which no world has seen yet.
    pub own_stick: Option<Stick>,
    pub events: &'a [Logged],
    pub smoothing: &'a Smoothing,
    pub ghosts: &'a [(GhostKind, &'a World)],
    pub viewpoint: Viewpoint,
}

/// A craft at the picture's instant.
struct Seen<'a> {
    id: CraftId,
    craft: &'a Craft,
    raw: Flight,
    shown: Flight,
    flare: f32,
}

impl Seen<'_> {
    fn colour(&self) -> Colour {
        self.craft.seat.map_or(AI_COLOUR, |seat| {
            PILOT_COLOURS[seat.index() % PILOT_COLOURS.len()]
        })
    }
}

impl Scene {
    /// The sky alone, for when there is no world yet.
    pub fn empty() -> Scene {
        Scene {
            glows: backdrop::glows(Camera::default()).collect(),
            ..Scene::default()
        }
    }
}

impl Source<'_> {
    pub fn scene(&self) -> Scene {
        let edge = self.world.edge();
        let mut all: Vec<Seen> = self
            .world
            .all_craft()
            .map(|(id, craft)| self.see(id, craft, edge))
            .collect();
        let own_id = self.world.craft_of(self.seat).map(|(id, _)| id);
        let mut scene = Scene::default();
        self.add_effects(&mut scene.glows, &mut all, own_id);
        let own = own_id.map(|id| &all[id.index()]);
        if let Viewpoint::Beside(id) = self.viewpoint
            && let Some(seen) = all.get(id.index())
        {
            scene.camera = Camera::following(&seen.shown, self.viewpoint, None);
        } else if let Some(own) = own {
            scene.camera = Camera::following(&own.shown, self.viewpoint, self.wrecked_seconds(own));
            scene.instruments = Some(self.instruments(own, &all));
        }
        let is_hidden = |id| Some(id) == own_id && self.viewpoint == Viewpoint::Cockpit;
        for seen in all
            .iter()
            .filter(|seen| seen.craft.is_flying() && !is_hidden(seen.id))
        {
            let Flight {
                position,
                attitude,
                drive,
                ..
            } = seen.shown;
            scene.craft.push(Model {
                position,
                attitude,
                colour: seen.colour(),
                flare: seen.flare,
            });
            effects::engines(
                &mut scene.glows,
                &seen.shown,
                drive / self.world.rules().ship.speed_m_per_s,
            );
            if Some(seen.id) != own_id {
                effects::wake(&mut scene.glows, &seen.shown, seen.colour());
            }
            self.add_ghosts(&mut scene, seen, Some(seen.id) == own_id);
        }
        for bolt in self.world.bolts() {
            let colour = effects::bolt_colour(Some(bolt.shooter) == own_id);
            effects::bolt(
                &mut scene.glows,
                bolt,
                self.seconds_since(bolt.born),
                colour,
            );
        }
        scene.glows.extend(backdrop::glows(scene.camera));
        scene
    }

    fn seconds_since(&self, tick: Tick) -> f32 {
        (self.world.tick().since(tick) as f32 + self.fraction) * DT
    }

    /// Carries a craft on from its tick with `sim`'s own flight function.
    fn see<'a>(&self, id: CraftId, craft: &'a Craft, edge: f32) -> Seen<'a> {
        let now = craft.flight;
        let raw = if craft.is_flying() {
            let stick = self
                .own_stick
                .filter(|_| craft.seat == Some(self.seat))
                .unwrap_or(craft.axes.stick());
            let next = now.advanced(stick, &self.world.rules().ship, edge);
            Flight {
                position: now.position.lerp(next.position, self.fraction),
                attitude: now.attitude.lerp(next.attitude, self.fraction),
                spin: now.spin.lerp(next.spin, self.fraction),
                ..now
            }
        } else {
            Flight {
                position: now.position + now.velocity * self.fraction * DT,
                ..now
            }
        };
        let shown = self
            .smoothing
            .offset_after(id, craft.lives, self.fraction * DT)
            .apply(&raw);
        Seen {
            id,
            craft,
            raw,
            shown,
            flare: 0.0,
        }
    }

    /// Each event that has begun to show, with its age in seconds.
    fn showing(&self) -> impl Iterator<Item = (&crate::sim::Event, f32)> {
        let begun = self
            .events
            .iter()
            .filter(|logged| logged.shown_from <= self.world.tick());
        begun.map(|logged| (&logged.event, self.seconds_since(logged.shown_from)))
    }

    fn add_effects(&self, glows: &mut Vec<Glow>, all: &mut [Seen], own: Option<CraftId>) {
        let gun = &self.world.rules().ship.gun;
        for (event, age) in self.showing() {
            let Some(source) = all.get(event.source.index()) else {
                continue;
            };
            match event.what {
                Happening::Shot => {
                    let muzzle = source.shown.position
                        + source.shown.attitude * (gun.muzzle(event.count) + Vec3::NEG_Z * 3.6);
                    effects::muzzle_flash(
                        glows,
                        muzzle,
                        age,
                        effects::bolt_colour(Some(source.id) == own),
                    );
                }
                Happening::Hit {
                    victim,
                    offset,
                    shielded,
                } => {
                    let Some(victim) = all.get_mut(victim.index()) else {
                        continue;
                    };
                    effects::impact(
                        glows,
                        event,
                        victim.shown.position + offset * 0.7,
                        age,
                        shielded,
                    );
                    if shielded {
                        victim.flare = victim.flare.max(1.0 - age / FLARE_SECONDS);
                    }
                }
                Happening::Collision { position, .. } => {
                    effects::impact(glows, event, position, age, false)
                }
                Happening::Destroyed {
                    position, velocity, ..
                } => {
                    let is_same_life = source.craft.lives == event.count;
                    let centre = if is_same_life {
                        source.shown.position
                    } else {
                        position + velocity * self.seconds_since(event.tick)
                    };
                    effects::explosion(glows, event, centre, age);
                }
            }
        }
    }

    fn add_ghosts(&self, scene: &mut Scene, seen: &Seen, is_own: bool) {
        for &(kind, world) in self.ghosts {
            let same_life = world
                .craft(seen.id)
                .filter(|craft| craft.is_flying() && craft.lives == seen.craft.lives);
            let Some(craft) = same_life else { continue };
            let flight = if kind == GhostKind::Raw {
                seen.raw
            } else {
                craft.flight
            };
            // A ghost that fits its craft exactly would only hide the paint.
            if flight.position.distance(seen.shown.position) > 0.05 {
                scene.ghosts.push(Model {
                    position: flight.position,
                    attitude: flight.attitude,
                    colour: kind.colour(),
                    flare: 0.0,
                });
            }
            // The line to the pilot's own confirmed ghost would run through the camera.
            if kind != GhostKind::Confirmed || !is_own {
                let strength = if kind == GhostKind::Confirmed {
                    0.3
                } else {
                    1.2
                };
                let line = Glow::streak(
                    flight.position,
                    seen.shown.position,
                    0.06,
                    kind.colour() * strength,
                );
                scene.glows.push(Glow {
                    tail_share: 1.0,
                    ..line.at_least(0.002)
                });
            }
        }
    }

    fn wrecked_seconds(&self, own: &Seen) -> Option<f32> {
        let is_its_end = |event: &crate::sim::Event| {
            (event.source, event.count) == (own.id, own.craft.lives)
                && matches!(event.what, Happening::Destroyed { .. })
        };
        let age = self
            .showing()
            .find(|(event, _)| is_its_end(event))
            .map(|(_, age)| age);
        (!own.craft.is_flying()).then(|| age.unwrap_or(self.world.rules().respawn_s))
    }

    fn instruments(&self, own: &Seen, all: &[Seen]) -> Instruments {
        let ship = &self.world.rules().ship;
        let (position, forward) = (own.shown.position, own.shown.forward());
        let share = |part: f32, whole: f32| {
            if whole > 0.0 {
                (part / whole).min(1.0)
            } else {
                0.0
            }
        };
        let contact = |seen: &Seen| Contact {
            id: seen.id,
            position: seen.shown.position,
            range_m: seen.shown.position.distance(position),
            colour: seen.colour(),
            is_pilot: seen.craft.seat.is_some(),
        };
        let target = self.world.target_of(own.craft).map(|(id, craft)| {
            let lead = lead_point(position, &all[id.index()].raw, &ship.gun);
            let is_in_range = lead.distance(position) < ship.gun.range_m;
            Target {
                contact: contact(&all[id.index()]),
                radius_m: ship.radius_m,
                shield: share(craft.shield, ship.shield),
                hull: share(craft.hull, ship.hull),
                lead,
                is_in_range,
                is_lined_up: is_in_range
                    && lead.distance(position + forward * lead.distance(position)) < ship.radius_m,
            }
        });
        let freshest_hit = |involves: &dyn Fn(CraftId, CraftId) -> bool| {
            let hits = self.showing().filter(|(event, _)| matches!(event.what, Happening::Hit { victim, .. } if involves(event.source, victim)));
            hits.map(|(_, age)| 1.0 - age / FLARE_SECONDS)
                .fold(0.0, f32::max)
        };
        Instruments {
            speed_m_per_s: own.raw.velocity.length(),
            drive: share(own.raw.drive, ship.speed_m_per_s),
            throttle: self.own_stick.unwrap_or(own.craft.axes.stick()).throttle,
            shield: share(own.craft.shield, ship.shield),
            hull: share(own.craft.hull, ship.hull),
            aim: position
                + forward
                    * target.map_or(AIM_RANGE_M, |target| {
                        target.lead.distance(position).max(100.0)
                    }),
            target,
            contacts: all
                .iter()
                .filter(|seen| seen.id != own.id && seen.craft.is_flying())
                .map(contact)
                .collect(),
            hit_given: freshest_hit(&|shooter, _| shooter == own.id),
            hit_taken: freshest_hit(&|_, victim| victim == own.id),
            respawn_seconds: if let Status::Wrecked(ticks) = own.craft.status {
                Some(f32::from(ticks) * DT)
            } else {
                None
            },
            arena_centre: (position.length() > self.world.edge()).then_some(Vec3::ZERO),
        }
    }
}
