//! What is drawn over the battle itself: reticle, target box, lead marker and pilots' names.

use super::style::{AMBER, BRIGHT, Canvas, DIM, FAINT, GREEN, RED, Type, clipped, ink};
use super::{Screen, scores};
use crate::controls::POINTER_REACH;
use crate::scene::{Camera, Instruments, Target};
use egui::{Align2, Color32, Pos2, Stroke, Vec2, vec2};
use glam::Vec3;

/// Pilots further off than this are not named, or a crowd would be all labels.
const NAMED_M: f32 = 1200.0;
const CORNERS: [Vec2; 4] = [
    vec2(1.0, 1.0),
    vec2(-1.0, 1.0),
    vec2(-1.0, -1.0),
    vec2(1.0, -1.0),
];

pub fn paint(canvas: &Canvas, screen: &Screen, instruments: &Instruments) {
    let camera = &screen.scene.camera;
    let target_id = instruments.target.map(|target| target.contact.id);
    for contact in instruments
        .contacts
        .iter()
        .filter(|contact| contact.is_pilot && contact.range_m < NAMED_M)
    {
        if let Some(spot) =
            on_screen(canvas, camera, contact.position).filter(|_| Some(contact.id) != target_id)
        {
            let name = clipped(scores::name(screen.scores, contact.id));
            let clear = 8.0 + 3500.0 / contact.range_m.max(40.0);
            canvas.text(
                spot - vec2(0.0, clear),
                Align2::CENTER_BOTTOM,
                name,
                Type::Small,
                ink(contact.colour),
            );
        }
    }
    if instruments.respawn_seconds.is_some() {
        return;
    }
    if let Some(target) = &instruments.target {
        paint_target(canvas, camera, target);
    }
    if let Some(centre) = instruments
        .arena_centre
        .filter(|&centre| on_screen(canvas, camera, centre).is_none())
    {
        arrow(canvas, camera, centre, BRIGHT);
    }
    if let Some(aim) = on_screen(canvas, camera, instruments.aim) {
        reticle(canvas, aim, instruments);
    }
    if let Some(pointer) = screen.pointer {
        let held = canvas.spot(pointer.clamp_length_max(POINTER_REACH));
        canvas.line(canvas.area.center(), held, 1.0, FAINT);
        canvas.ring(held, 4.5, 1.5, DIM);
    }
    if instruments.hit_taken > 0.0 {
        let glow = Stroke::new(7.0, RED.gamma_multiply(0.45 * instruments.hit_taken));
        canvas
            .painter
            .rect_stroke(canvas.area, 0.0, glow, egui::StrokeKind::Inside);
    }
}

fn on_screen(canvas: &Canvas, camera: &Camera, point: Vec3) -> Option<Pos2> {
    camera
        .project(point)
        .map(|at| canvas.spot(at))
        .filter(|&spot| canvas.area.contains(spot))
}

fn reticle(canvas: &Canvas, aim: Pos2, instruments: &Instruments) {
    let colour = if instruments.target.is_some_and(|target| target.is_lined_up) {
        GREEN
    } else {
        BRIGHT
    };
    canvas.ring(aim, 15.0, 1.2, colour.gamma_multiply(0.7));
    canvas.painter.circle_filled(aim, 1.4, colour);
    for side in [Vec2::LEFT, Vec2::RIGHT, Vec2::DOWN] {
        canvas.line(aim + side * 15.0, aim + side * 25.0, 1.5, colour);
    }
    for corner in CORNERS {
        canvas.line(
            aim + corner * 13.0,
            aim + corner * 20.0,
            2.0,
            Color32::WHITE.gamma_multiply(instruments.hit_given),
        );
    }
}

fn paint_target(canvas: &Canvas, camera: &Camera, target: &Target) {
    let contact = target.contact;
    let Some(spot) = on_screen(canvas, camera, contact.position) else {
        return arrow(canvas, camera, contact.position, AMBER);
    };
    let apparent =
        target.radius_m * Camera::focal_length() / camera.position.distance(contact.position);
    let half = (1.3 * apparent * canvas.half_height()).clamp(13.0, 160.0);
    for corner in CORNERS {
        let (at, arm) = (spot + corner * half, -corner * (0.45 * half).min(14.0));
        canvas.painter.line(
            vec![at + vec2(arm.x, 0.0), at, at + vec2(0.0, arm.y)],
            Stroke::new(1.6, AMBER),
        );
    }
    canvas.text(
        spot + vec2(0.0, half + 3.0),
        Align2::CENTER_TOP,
        format!("{:.0}", contact.range_m),
        Type::Figures,
        AMBER,
    );
    if let Some(lead) = on_screen(canvas, camera, target.lead) {
        let colour = if target.is_in_range { GREEN } else { DIM };
        canvas.line(spot, lead, 1.0, colour.gamma_multiply(0.3));
        let diamond = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|side| lead + side * 6.5);
        canvas.painter.add(egui::Shape::closed_line(
            diamond.to_vec(),
            Stroke::new(1.6, colour),
        ));
    }
}

/// Points the way to turn toward something out of sight.
fn arrow(canvas: &Canvas, camera: &Camera, point: Vec3, colour: Color32) {
    let way = camera.local(point).truncate().normalize_or(glam::Vec2::Y);
    let tip = canvas.spot(way * 0.5);
    let back = vec2(-way.x, way.y) * 17.0;
    let corners = vec![
        tip,
        tip + back + back.rot90() * 0.45,
        tip + back - back.rot90() * 0.45,
    ];
    canvas.painter.add(egui::Shape::convex_polygon(
        corners,
        colour.gamma_multiply(0.85),
        Stroke::NONE,
    ));
}
