//! Craft running into each other.

use super::{Event, Happening, World};
use glam::Vec3;

/// Damage for each m/s of closing speed: a head-on at full throttle is fatal, and a graze is not.
const DAMAGE_PER_M_PER_S: f32 = 0.8;
/// The share of the closing speed with which they part.
const BOUNCE: f32 = 0.6;

impl World {
    pub(super) fn collide(&mut self, events: &mut Vec<Event>) {
        let touching = 2.0 * self.rules.ship.radius_m;
        let reach = touching + self.grid_slack();
        for &id in &self.scratch.noticed {
            let craft = &mut self.craft;
            self.scratch
                .grid
                .near(craft[id.index()].flight.position, reach, |other| {
                    let Ok([a, b]) = craft.get_disjoint_mut([id.index(), other.index()]) else {
                        return;
                    };
                    let apart = b.flight.position - a.flight.position;
                    if other < id || apart.length_squared() > touching * touching {
                        return;
                    }
                    let normal = apart.normalize_or(Vec3::X);
                    let closing = (a.flight.velocity - b.flight.velocity).dot(normal);
                    if closing <= 0.0 {
                        return;
                    }
                    let position = a.flight.position + apart / 2.0;
                    // Two craft pressed together would otherwise collide on every tick.
                    let push = normal * (closing * (1.0 + BOUNCE) / 2.0 + 4.0);
                    for (craft, push, from) in [(&mut *a, -push, other), (b, push, id)] {
                        craft.flight.velocity += push;
                        craft.bumps = craft.bumps.wrapping_add(1);
                        craft.take_damage(closing * DAMAGE_PER_M_PER_S, from);
                    }
                    let what = Happening::Collision { other, position };
                    events.push(Event {
                        tick: self.tick,
                        source: id,
                        count: a.bumps,
                        what,
                    });
                });
        }
    }
}
