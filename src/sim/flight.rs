//! How a craft moves. The window calls this too, to show the newest input between ticks.

use super::{DT, Ship, Stick};
use glam::{Quat, Vec3};

/// A craft turns best at this share of its top speed.
const BEST_TURN_SPEED: f32 = 1.0 / 3.0;
/// The share of its best turn that it has at rest, and at top speed.
const TURN_AT_REST: f32 = 0.65;
const TURN_FLAT_OUT: f32 = 0.75;
/// Past the arena's edge a current sets inward, this many m/s stronger with each metre.
const CURRENT_PER_SECOND: f32 = 0.25;

/// A craft's nose is its -Z, its top +Y and its right wing +X. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flight {
    pub position: Vec3,
    pub velocity: Vec3,
    pub attitude: Quat,
    /// In radians a second, about the craft's own axes.
    pub spin: Vec3,
    /// The speed that the engines are driving at.
    pub drive: f32,
}

impl Flight {
    pub fn forward(&self) -> Vec3 {
        self.attitude * Vec3::NEG_Z
    }

    /// One tick on. `edge` is the distance from the centre at which the arena pushes back.
    #[must_use]
    pub fn advanced(&self, stick: Stick, ship: &Ship, edge: f32) -> Flight {
        let step = ship.acceleration_m_per_s2 * DT;
        let drive =
            self.drive + (stick.throttle * ship.speed_m_per_s - self.drive).clamp(-step, step);

        let [pitch, yaw, roll] = stick.turn;
        let turn = self.turn_rate(ship);
        let wanted = Vec3::new(
            pitch * turn,
            -yaw * turn,
            -roll * ship.roll_deg_per_s.to_radians(),
        );
        let spin = self.spin.lerp(wanted, DT / ship.turn_lag_s);
        // For a tick's small angle this is a rotation to within a part in 10,000, with no sine.
        let turned = self.attitude * Quat::from_vec4((spin * (DT / 2.0)).extend(1.0));
        let attitude = turned.normalize();

        let mut wanted = attitude * Vec3::NEG_Z * drive;
        if self.position.length_squared() > edge * edge {
            let distance = self.position.length();
            wanted -= self.position * ((distance - edge) / distance * CURRENT_PER_SECOND);
        }
        let velocity = self.velocity.lerp(wanted, DT / ship.slide_s);
        Flight {
            position: self.position + velocity * DT,
            velocity,
            attitude,
            spin,
            drive,
        }
    }

    /// In radians a second, at full stick and the present speed.
    pub fn turn_rate(&self, ship: &Ship) -> f32 {
        let off_best = self.drive / ship.speed_m_per_s - BEST_TURN_SPEED;
        let loss = if off_best < 0.0 {
            -off_best * ((1.0 - TURN_AT_REST) / BEST_TURN_SPEED)
        } else {
            off_best * ((1.0 - TURN_FLAT_OUT) / (1.0 - BEST_TURN_SPEED))
        };
        ship.turn_deg_per_s.to_radians() * (1.0 - loss)
    }
}
