//! The radar. Dead ahead is its middle, abeam its inner ring, and astern its rim.

use super::style::{AMBER, Canvas, DIM, FAINT, MARGIN, ink};
use crate::scene::{Camera, Instruments};
use egui::{Color32, Vec2, vec2};

const RADIUS: f32 = 66.0;
/// A contact is at its faintest from here out.
const FAR_M: f32 = 2000.0;

pub fn paint(canvas: &Canvas, camera: &Camera, instruments: &Instruments) {
    let centre = canvas.area.center_bottom() - vec2(0.0, MARGIN + RADIUS);
    canvas.painter.circle(
        centre,
        RADIUS,
        Color32::from_black_alpha(170),
        (1.0, DIM.gamma_multiply(0.6)),
    );
    canvas.ring(centre, RADIUS / 2.0, 1.0, FAINT);
    for way in [Vec2::X, Vec2::Y] {
        canvas.line(centre - way * RADIUS, centre + way * RADIUS, 1.0, FAINT);
    }
    let target = instruments.target.map(|target| target.contact.id);
    for contact in &instruments.contacts {
        let is_target = Some(contact.id) == target;
        // In a great battle the far contacts would fill the scope.
        if contact.range_m > FAR_M
            && !is_target
            && !contact.is_pilot
            && instruments.contacts.len() > 100
        {
            continue;
        }
        let local = camera.local(contact.position);
        let way = local.truncate().normalize_or_zero() * local.angle_between(glam::Vec3::NEG_Z)
            / std::f32::consts::PI;
        let spot = centre + vec2(way.x, -way.y) * (RADIUS - 3.0);
        let nearness = 1.0 - (contact.range_m / FAR_M).min(1.0);
        canvas.painter.circle_filled(
            spot,
            1.5 + 1.5 * nearness,
            ink(contact.colour).gamma_multiply(0.5 + 0.5 * nearness),
        );
        if is_target {
            canvas.ring(spot, 5.5, 1.4, AMBER);
        }
    }
}
