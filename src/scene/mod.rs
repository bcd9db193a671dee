//! What is seen at an instant: craft, effects, the camera, and what the instruments read.
//!
//! A [`Scene`] is a function of a world, the event log, the smoothing offsets and a time, never of
//! the previous picture, so any moment can be drawn in any order. It knows nothing of GPUs or links.

mod backdrop;
mod camera;
mod compose;
mod effects;
mod hull;
mod instruments;
mod smoothing;
#[cfg(test)]
mod tests;

pub use backdrop::{PLANET, SUN};
pub use camera::{Camera, Viewpoint};
pub use compose::{GhostKind, Source};
pub use hull::{Hull, HullVertex};
pub use instruments::{Contact, Instruments, Target};
pub use smoothing::{Offset, Smoothing};

use glam::{Quat, Vec3};

/// Red, green and blue, as light: values add up, and may pass 1.
pub type Colour = Vec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub camera: Camera,
    pub craft: Vec<Model>,
    /// Drawn as outlines of light.
    pub ghosts: Vec<Model>,
    pub glows: Vec<Glow>,
    /// `None` for a pilot who has no craft yet, or is looking at another.
    pub instruments: Option<Instruments>,
}

/// A hull, placed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model {
    pub position: Vec3,
    pub attitude: Quat,
    pub colour: Colour,
    /// How brightly its shields are flaring, from 0 to 1.
    pub flare: f32,
}

/// A soft capsule of light. With both ends together it is a ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glow {
    pub head: Vec3,
    pub tail: Vec3,
    pub radius: f32,
    /// It never looks thinner than this share of the picture's height, however far away it is.
    pub least_size: f32,
    pub colour: Colour,
    /// How bright the tail is beside the head.
    pub tail_share: f32,
}

impl Glow {
    fn ball(centre: Vec3, radius: f32, colour: Colour) -> Glow {
        Glow {
            tail_share: 1.0,
            ..Glow::streak(centre, centre, radius, colour)
        }
    }

    fn streak(head: Vec3, tail: Vec3, radius: f32, colour: Colour) -> Glow {
        Glow {
            head,
            tail,
            radius,
            least_size: 0.0,
            colour,
            tail_share: 0.0,
        }
    }

    fn at_least(self, least_size: f32) -> Glow {
        Glow { least_size, ..self }
    }
}

/// A direction spread evenly over the sphere.
fn any_direction(random: &mut fastrand::Rng) -> Vec3 {
    let (height, (sin, cos)) = (
        2.0 * random.f32() - 1.0,
        (std::f32::consts::TAU * random.f32()).sin_cos(),
    );
    let across = (1.0 - height * height).sqrt();
    Vec3::new(across * cos, height, across * sin)
}
