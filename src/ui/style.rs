//! The HUD's colours and its few ways of drawing.

use crate::scene::Colour;
use egui::{Align2, Color32, FontId, Pos2, Rect, Stroke, Vec2, vec2};

pub const BRIGHT: Color32 = Color32::from_rgb(214, 238, 250);
pub const DIM: Color32 = Color32::from_rgb(132, 160, 180);
pub const FAINT: Color32 = Color32::from_rgba_premultiplied(34, 46, 56, 70);
pub const BLUE: Color32 = Color32::from_rgb(86, 180, 240);
pub const GREEN: Color32 = Color32::from_rgb(70, 215, 135);
pub const AMBER: Color32 = Color32::from_rgb(255, 184, 60);
pub const RED: Color32 = Color32::from_rgb(255, 92, 80);
const PANEL: Color32 = Color32::from_rgba_premultiplied(3, 7, 13, 205);
/// From the window's edge to a panel, and from a panel's edge to what is in it.
pub const MARGIN: f32 = 14.0;
pub const PADDING: f32 = 10.0;
/// From one line of ordinary text to the next.
pub const LINE: f32 = 17.0;

#[derive(Clone, Copy)]
pub enum Type {
    Small,
    Body,
    Figures,
    Large,
}

pub fn ink(colour: Colour) -> Color32 {
    let [red, green, blue] = (colour.powf(0.7) * 255.0).to_array().map(|part| part as u8);
    Color32::from_rgb(red, green, blue)
}

pub struct Canvas<'a> {
    pub painter: &'a egui::Painter,
    pub area: Rect,
}

impl<'a> Canvas<'a> {
    pub fn new(painter: &'a egui::Painter) -> Self {
        Canvas {
            painter,
            area: painter.clip_rect(),
        }
    }

    pub fn half_height(&self) -> f32 {
        self.area.height() / 2.0
    }

    /// The point that is `at` half-heights from the middle, with Y up.
    pub fn spot(&self, at: glam::Vec2) -> Pos2 {
        self.area.center() + vec2(at.x, -at.y) * self.half_height()
    }

    /// Draws a panel against an edge or corner, moved by `shift`. Returns the room inside it.
    pub fn panel(&self, place: Align2, shift: Vec2, inside: Vec2) -> Rect {
        let rect = place
            .align_size_within_rect(
                inside + Vec2::splat(2.0 * PADDING),
                self.area.shrink(MARGIN),
            )
            .translate(shift);
        self.painter.rect(
            rect,
            4.0,
            PANEL,
            Stroke::new(1.0, FAINT),
            egui::StrokeKind::Inside,
        );
        rect.shrink(PADDING)
    }

    pub fn text(
        &self,
        at: Pos2,
        anchor: Align2,
        text: impl ToString,
        kind: Type,
        colour: Color32,
    ) -> Rect {
        let font = match kind {
            Type::Small => FontId::proportional(11.5),
            Type::Body => FontId::proportional(13.5),
            Type::Figures => FontId::monospace(12.0),
            Type::Large => FontId::proportional(23.0),
        };
        self.painter.text(at, anchor, text, font, colour)
    }

    pub fn left(&self, at: Pos2, text: impl ToString, kind: Type, colour: Color32) -> Rect {
        self.text(at, Align2::LEFT_TOP, text, kind, colour)
    }

    pub fn right(&self, at: Pos2, text: impl ToString, kind: Type, colour: Color32) -> Rect {
        self.text(at, Align2::RIGHT_TOP, text, kind, colour)
    }

    pub fn line(&self, from: Pos2, to: Pos2, width: f32, colour: Color32) {
        self.painter
            .line_segment([from, to], Stroke::new(width, colour));
    }

    pub fn ring(&self, centre: Pos2, radius: f32, width: f32, colour: Color32) {
        self.painter
            .circle_stroke(centre, radius, Stroke::new(width, colour));
    }

    /// A gauge, filled from the left.
    pub fn bar(&self, rect: Rect, share: f32, colour: Color32) {
        self.painter.rect_filled(rect, 1.0, FAINT);
        self.painter.rect_filled(
            rect.with_max_x(rect.lerp_inside(vec2(share.clamp(0.0, 1.0), 0.0)).x),
            1.0,
            colour,
        );
    }

    /// A square of colour and what it stands for. Returns where the next one may start.
    pub fn swatch(&self, at: Pos2, colour: Color32, meaning: &str) -> Pos2 {
        self.painter.rect_filled(
            Rect::from_min_size(at + vec2(0.0, 2.5), Vec2::splat(9.0)),
            1.0,
            colour,
        );
        self.left(at + vec2(14.0, 0.0), meaning, Type::Small, DIM)
            .right_top()
            + vec2(12.0, 0.0)
    }
}

/// A name cut to fit a column.
pub fn clipped(name: &str) -> String {
    const LETTERS_MAX: usize = 16;
    match name.char_indices().nth(LETTERS_MAX) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}
