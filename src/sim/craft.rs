//! One fighter, and what damage and time do to it.

use super::ai::Mind;
use super::dice::Dice;
use super::rules::ticks;
use super::{Axes, DT, Flight, Ship, Stick};
use crate::frame::SeatId;
use glam::{Quat, Vec3};

/// A craft's place in the world's list. It lasts through respawns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CraftId(pub u16);

impl CraftId {
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub(super) fn all() -> impl Iterator<Item = CraftId> {
        (0..=u16::MAX).map(CraftId)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Flying,
    /// Destroyed, and back in this many ticks.
    Wrecked(u16),
    /// Its pilot has left, and the battle needs no AI in its place.
    #[default]
    Gone,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Craft {
    pub flight: Flight,
    pub status: Status,
    pub seat: Option<SeatId>,
    /// The controls on the last tick, whoever held them.
    pub axes: Axes,
    pub is_firing: bool,
    pub shield: f32,
    pub hull: f32,
    /// Ticks until the gun is ready.
    pub reload: u8,
    /// Ticks since it was last damaged, up to 255.
    pub since_hit: u8,
    pub attacker: Option<CraftId>,
    pub target: Option<CraftId>,
    pub kills: u32,
    pub deaths: u32,
    /// Wrapping counts of its respawns, collisions and shots. They tell one from the next.
    pub lives: u8,
    pub bumps: u8,
    pub shots: u8,
    pub(super) mind: Mind,
}

impl Craft {
    pub fn is_flying(&self) -> bool {
        self.status == Status::Flying
    }

    /// Starts a new life somewhere in the arena, heading for its middle.
    pub(super) fn spawn(&mut self, ship: &Ship, arena_radius: f32, dice: &mut Dice) {
        let position = dice.in_ball() * arena_radius;
        let heading = (dice.in_ball() * (arena_radius / 2.0) - position).normalize_or(Vec3::NEG_Z);
        let throttle = 0.6;
        let drive = throttle * ship.speed_m_per_s;
        let attitude = Quat::from_rotation_arc(Vec3::NEG_Z, heading);
        *self = Craft {
            flight: Flight {
                position,
                velocity: heading * drive,
                attitude,
                spin: Vec3::ZERO,
                drive,
            },
            status: Status::Flying,
            axes: Axes::default().follow(Stick {
                turn: [0.0; 3],
                throttle,
            }),
            shield: ship.shield,
            hull: ship.hull,
            since_hit: u8::MAX,
            lives: self.lives.wrapping_add(1),
            seat: self.seat,
            kills: self.kills,
            deaths: self.deaths,
            bumps: self.bumps,
            shots: self.shots,
            ..Craft::default()
        };
    }

    /// Reloads and recharges for a tick.
    pub(super) fn recover(&mut self, ship: &Ship) {
        self.reload = self.reload.saturating_sub(1);
        self.since_hit = self.since_hit.saturating_add(1);
        if self.shield < ship.shield && u16::from(self.since_hit) >= ticks(ship.shield_delay_s) {
            self.shield = (self.shield + ship.shield_per_s * DT).clamp(0.0, ship.shield);
        }
    }

    /// Shields take damage first. Returns whether they took it all.
    pub(super) fn take_damage(&mut self, damage: f32, from: CraftId) -> bool {
        let absorbed = damage.clamp(0.0, self.shield);
        self.shield -= absorbed;
        // The blow that finishes a craft earns the kill, whatever else lands on the same tick.
        if self.hull > 0.0 {
            self.attacker = Some(from);
        }
        self.hull -= (damage - absorbed).clamp(0.0, self.hull);
        self.since_hit = 0;
        absorbed == damage
    }
}
