//! Where a picture is taken from.

use crate::sim::{CraftId, Flight};
use glam::{Mat4, Quat, Vec2, Vec3};

const FIELD_OF_VIEW_DEG: f32 = 60.0;
const NEAR_M: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Viewpoint {
    #[default]
    Chase,
    Cockpit,
    /// From outside, looking at any craft.
    Beside(CraftId),
}

/// It looks along its own -Z, as a craft does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub attitude: Quat,
    pub velocity: Vec3,
}

impl Camera {
    /// `wrecked_seconds` is how long ago the craft was destroyed, if it has been.
    pub(super) fn following(
        flight: &Flight,
        viewpoint: Viewpoint,
        wrecked_seconds: Option<f32>,
    ) -> Self {
        let seat = match (viewpoint, wrecked_seconds) {
            (Viewpoint::Beside(_), _) => {
                let attitude =
                    flight.attitude * Quat::from_rotation_y(0.9) * Quat::from_rotation_x(-0.4);
                // The craft stands high in the picture, clear of what is written about it.
                let position = flight.position + attitude * Vec3::new(0.0, -5.0, 38.0);
                return Camera {
                    position,
                    attitude,
                    velocity: flight.velocity,
                };
            }
            (_, Some(seconds)) => Vec3::new(0.0, 5.5, 26.0) * (1.0 + 5.0 * seconds.sqrt()),
            // It swings wide in a turn, which shows the craft's flank and the turn's direction.
            (Viewpoint::Chase, None) => {
                Vec3::new(-1.6 * flight.spin.y, 5.5 + 1.1 * flight.spin.x, 26.0)
            }
            (Viewpoint::Cockpit, None) => Vec3::ZERO,
        };
        Camera {
            position: flight.position + flight.attitude * seat,
            attitude: flight.attitude,
            velocity: flight.velocity,
        }
    }

    /// How many half-heights of the picture a thing one unit across spans at one unit away.
    pub fn focal_length() -> f32 {
        1.0 / (FIELD_OF_VIEW_DEG.to_radians() / 2.0).tan()
    }

    /// From the camera's own axes to clip space. Depth is reversed, and holds to any distance.
    pub fn projection(aspect: f32) -> Mat4 {
        glam::camera::rh::proj::directx::perspective_infinite_reverse(
            FIELD_OF_VIEW_DEG.to_radians(),
            aspect,
            NEAR_M,
        )
    }

    /// A point in the camera's own axes.
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.attitude.inverse() * (point - self.position)
    }

    /// Where a point in front is in the picture: from its middle, in half-heights, with Y up.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let local = self.local(point);
        (local.z < -NEAR_M).then(|| local.truncate() * Self::focal_length() / -local.z)
    }
}
