//! What a pilot's instruments read.

use super::Colour;
use crate::sim::CraftId;
use glam::Vec3;

#[derive(Clone, Debug, PartialEq)]
pub struct Instruments {
    pub speed_m_per_s: f32,
    /// These four are shares, from 0 to 1.
    pub drive: f32,
    pub throttle: f32,
    pub shield: f32,
    pub hull: f32,
    /// Where the guns point, at the target's range.
    pub aim: Vec3,
    pub target: Option<Target>,
    pub contacts: Vec<Contact>,
    /// How freshly this pilot has scored a hit, and has taken one, from 0 to 1.
    pub hit_given: f32,
    pub hit_taken: f32,
    pub respawn_seconds: Option<f32>,
    /// The way back, for a craft past the arena's edge.
    pub arena_centre: Option<Vec3>,
}

/// Another craft, where it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub id: CraftId,
    pub position: Vec3,
    pub range_m: f32,
    pub colour: Colour,
    pub is_pilot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub contact: Contact,
    pub radius_m: f32,
    pub shield: f32,
    pub hull: f32,
    /// Where to aim. It stands on the raw prediction, which is what fair gunnery assumes.
    pub lead: Vec3,
    pub is_in_range: bool,
    /// A shot fired now would strike it, if it held its course.
    pub is_lined_up: bool,
}
