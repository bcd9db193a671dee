//! The world as a list of whole numbers, written once. Rounding, checksums, snapshots and desync
//! reports all walk this list, so they cannot disagree about what the state is.
//!
//! On each key tick the world is rounded to these numbers. That makes a snapshot small and exact.

use super::ai::{Mind, Mode};
use super::gunnery::Trail;
use super::{Axes, Bolt, CRAFT_MAX, Craft, CraftId, Flight, Seat, Ship, Status, World};
use crate::frame::{KEY_TICK_INTERVAL, SEATS_MAX, SeatId, Tick};
use glam::{Quat, Vec3, Vec4};

/// Steps are powers of two, so that a rounded number is exact in `f32`.
const POSITION_STEP_M: f32 = 1.0 / 128.0;
const SPEED_STEP: f32 = 1.0 / 32.0;
const BOLT_SPEED_STEP: f32 = 1.0 / 8.0;
const ATTITUDE_STEP: f32 = 1.0 / 16_384.0;
const SPIN_STEP: f32 = 1.0 / 512.0;
const STRENGTH_STEP: f32 = 1.0 / 8.0;
/// Steps in any one number: all that `f32` holds exactly. For a position that is 131 km.
const STEPS_MAX: i64 = 1 << 24;
/// The longest-lived bolts from the fastest gun that the rules allow.
const BOLTS_PER_CRAFT_MAX: usize = 64;

/// Sees each number of a world in turn, and may replace it.
pub trait Visitor {
    /// Returns what the field is to be. `likely` is a value that it is often at or near.
    fn field(&mut self, name: &'static str, value: i64, likely: i64) -> i64;

    /// The fields that follow belong to this item of a list.
    fn item(&mut self, _list: &'static str, _index: usize) {}
}

struct Unchanged;

impl Visitor for Unchanged {
    fn field(&mut self, _: &'static str, value: i64, _: i64) -> i64 {
        value
    }
}

/// Whatever a visitor returns is brought into range, so any numbers make a world that can be stepped.
struct Walk<'a, V> {
    visitor: &'a mut V,
    ship: &'a Ship,
    tick: Tick,
    craft_count: usize,
    seat_count: usize,
}

impl World {
    /// Walks the whole state, which must stand on a key tick.
    pub fn visit(&mut self, visitor: &mut impl Visitor) {
        let World {
            rules,
            tick,
            craft,
            bolts,
            seats,
            scratch: _,
        } = self;
        let walk = &mut Walk {
            visitor,
            ship: &rules.ship,
            tick: *tick,
            craft_count: 0,
            seat_count: 0,
        };
        let keys = walk.whole(
            "key_ticks",
            (tick.0 / KEY_TICK_INTERVAL) as i64,
            0,
            0,
            1 << 40,
        );
        *tick = Tick(keys as u64 * KEY_TICK_INTERVAL);
        walk.tick = *tick;
        walk.length("craft", craft, CRAFT_MAX);
        walk.length("seats", seats, SEATS_MAX);
        walk.length("bolts", bolts, craft.len() * BOLTS_PER_CRAFT_MAX);
        (walk.craft_count, walk.seat_count) = (craft.len(), seats.len());
        for (index, craft) in craft.iter_mut().enumerate() {
            walk.visitor.item("craft", index);
            walk.craft(craft);
        }
        for (index, seat) in seats.iter_mut().enumerate() {
            walk.visitor.item("seats", index);
            walk.seat(seat, craft);
        }
        let mut born = *tick - rules.ship.gun.life_ticks();
        for (index, bolt) in bolts.iter_mut().enumerate() {
            walk.visitor.item("bolts", index);
            walk.bolt(bolt, born, craft);
            born = bolt.born;
        }
    }

    pub(super) fn round(&mut self) {
        self.visit(&mut Unchanged);
    }
}

impl<V: Visitor> Walk<'_, V> {
    fn craft(&mut self, craft: &mut Craft) {
        let Craft {
            flight,
            status,
            seat,
            axes,
            is_firing,
            shield,
            hull,
            reload,
            since_hit,
            attacker,
            target,
            kills,
            deaths,
            lives,
            bumps,
            shots,
            mind: Mind { mode, patience },
        } = craft;
        self.flight(
            flight,
            &Flight {
                attitude: Quat::from_vec4(Vec4::ZERO),
                ..Flight::default()
            },
        );
        let code = match *status {
            Status::Flying => 0,
            Status::Gone => -1,
            Status::Wrecked(left) => i64::from(left) + 1,
        };
        *status = match self.whole("status", code, 0, -1, u16::MAX.into()) {
            0 => Status::Flying,
            -1 => Status::Gone,
            code => Status::Wrecked(code as u16 - 1),
        };
        *seat = self
            .index("seat", seat.map(SeatId::index), self.seat_count)
            .map(|n| SeatId(n as u8));
        *axes = self.axes(["pitch", "yaw", "roll", "throttle"], *axes, Axes::default());
        *is_firing = self.whole("is_firing", (*is_firing).into(), 0, 0, 1) == 1;
        for (name, strength, full) in [
            ("shield", shield, self.ship.shield),
            ("hull", hull, self.ship.hull),
        ] {
            *strength = self.real(name, *strength, full, STRENGTH_STEP).abs();
        }
        self.byte("reload", reload, 0);
        self.byte("since_hit", since_hit, u8::MAX);
        *attacker = self.craft_id("attacker", *attacker);
        *target = self.craft_id("target", *target);
        self.score(kills, deaths);
        self.byte("lives", lives, 1);
        self.byte("bumps", bumps, 0);
        self.byte("shots", shots, 0);
        *mode = [Mode::Pursue, Mode::BreakOff, Mode::Evade]
            [self.whole("mode", *mode as i64, 0, 0, 2) as usize];
        self.byte("patience", patience, 0);
    }

    fn flight(&mut self, flight: &mut Flight, likely: &Flight) {
        let Flight {
            position,
            velocity,
            attitude,
            spin,
            drive,
        } = flight;
        *position = self.vector("position", *position, likely.position, POSITION_STEP_M);
        let parts = Vec4::from(*attitude).to_array();
        let parts: [f32; 4] = std::array::from_fn(|n| {
            self.real(
                "attitude",
                parts[n],
                likely.attitude.to_array()[n],
                ATTITUDE_STEP,
            )
        });
        let is_rotation = (Vec4::from(parts).length_squared() - 1.0).abs() < 0.01;
        *attitude = if is_rotation {
            Quat::from_array(parts)
        } else {
            Quat::IDENTITY
        };
        let top = self.ship.speed_m_per_s;
        *drive = self
            .real("drive", *drive, top, SPEED_STEP)
            .clamp(0.0, top.ceil());
        *velocity = self.vector(
            "velocity",
            *velocity,
            flight_path(*attitude, *drive),
            SPEED_STEP,
        );
        *spin = self.vector("spin", *spin, Vec3::ZERO, SPIN_STEP);
    }

    fn seat(&mut self, seat: &mut Seat, all_craft: &[Craft]) {
        let Seat {
            craft,
            callsign,
            score,
            trail,
        } = seat;
        *craft = self.craft_id("craft", *craft);
        let length = callsign
            .iter()
            .rposition(|&byte| byte != 0)
            .map_or(0, |last| last + 1);
        let length = self.whole(
            "callsign_length",
            length as i64,
            0,
            0,
            callsign.len() as i64,
        );
        callsign[..length as usize]
            .iter_mut()
            .for_each(|byte| self.byte("callsign", byte, b'a'));
        self.score(&mut score.0, &mut score.1);
        match craft {
            Some(id) => self.trail(trail, &all_craft[id.index()]),
            None => *trail = Trail::default(),
        }
    }

    /// On a key tick the newer half of a trail is the craft itself, so only the older is stored.
    fn trail(&mut self, trail: &mut Trail, craft: &Craft) {
        let (start, mut flight) = trail.marks[0];
        let span = KEY_TICK_INTERVAL as i64;
        let start = self.tick
            - self.whole("trail_ticks", self.tick.since(start) as i64, span, 0, span) as u64;
        self.flight(&mut flight, &craft.flight);
        trail.marks = [(start, flight), (self.tick, craft.flight)];
        trail.upsets = (craft.lives, craft.bumps);
        self.byte("usual_lag", &mut trail.usual_lag, 0);
        let (mut later, mut latest) = (craft.axes, craft.axes);
        for tick in (start.0..=self.tick.0).rev().map(Tick) {
            // A moving axis tends to move on and a resting one to rest, so each has its own name.
            let names = std::array::from_fn(|n| {
                if later.levels()[n] == latest.levels()[n] {
                    "resting_axis"
                } else {
                    "moving_axis"
                }
            });
            (later, latest) = (self.axes(names, trail.axes(tick), later), later);
            trail.set_axes(tick, later);
        }
    }

    fn bolt(&mut self, bolt: &mut Bolt, last_born: Tick, all_craft: &[Craft]) {
        let Bolt {
            origin,
            velocity,
            born,
            shooter,
            count,
        } = bolt;
        *born = Tick(self.whole(
            "born",
            born.0 as i64,
            last_born.0 as i64,
            0,
            self.tick.0 as i64,
        ) as u64);
        *shooter = self.craft_id("shooter", Some(*shooter)).unwrap_or_default();
        let craft = &all_craft[shooter.index()];
        let heading = flight_path(craft.flight.attitude, self.ship.gun.speed_m_per_s);
        self.byte("count", count, craft.shots);
        *origin = self.vector("origin", *origin, craft.flight.position, POSITION_STEP_M);
        *velocity = self.vector("bolt_velocity", *velocity, heading, BOLT_SPEED_STEP);
    }

    fn score(&mut self, kills: &mut u32, deaths: &mut u32) {
        for (name, count) in [("kills", kills), ("deaths", deaths)] {
            *count = self.whole(name, (*count).into(), 0, 0, u32::MAX.into()) as u32;
        }
    }

    fn axes(&mut self, names: [&'static str; 4], axes: Axes, likely: Axes) -> Axes {
        Axes::from_levels(std::array::from_fn(|n| {
            self.whole(
                names[n],
                axes.levels()[n].into(),
                likely.levels()[n].into(),
                -128,
                127,
            ) as i32
        }))
    }

    fn length<T: Clone + Default>(&mut self, name: &'static str, list: &mut Vec<T>, max: usize) {
        let length = self.whole(name, list.len() as i64, 0, 0, max as i64);
        list.resize(length as usize, T::default());
    }

    fn craft_id(&mut self, name: &'static str, id: Option<CraftId>) -> Option<CraftId> {
        self.index(name, id.map(CraftId::index), self.craft_count)
            .map(|n| CraftId(n as u16))
    }

    fn index(&mut self, name: &'static str, index: Option<usize>, count: usize) -> Option<usize> {
        let code = index.map_or(-1, |index| index as i64);
        self.whole(name, code, -1, -1, count as i64 - 1)
            .try_into()
            .ok()
    }

    fn byte(&mut self, name: &'static str, byte: &mut u8, likely: u8) {
        *byte = self.whole(name, (*byte).into(), likely.into(), 0, 255) as u8;
    }

    fn vector(&mut self, name: &'static str, vector: Vec3, likely: Vec3, step: f32) -> Vec3 {
        Vec3::from(std::array::from_fn(|n| {
            self.real(name, vector[n], likely[n], step)
        }))
    }

    fn real(&mut self, name: &'static str, value: f32, likely: f32, step: f32) -> f32 {
        // Rounds in doubles, where adding a half is exact.
        let steps = |real: f32| (f64::from(real / step) + 0.5_f64.copysign(real.into())) as i64;
        self.whole(name, steps(value), steps(likely), -STEPS_MAX, STEPS_MAX) as f32 * step
    }

    #[inline]
    fn whole(&mut self, name: &'static str, value: i64, likely: i64, min: i64, max: i64) -> i64 {
        self.visitor.field(name, value, likely).clamp(min, max)
    }
}

fn flight_path(attitude: Quat, speed: f32) -> Vec3 {
    attitude * Vec3::NEG_Z * speed
}
