//! The list of keys.

use super::style::{AMBER, BRIGHT, Canvas, DIM, Type};
use crate::controls::{BINDINGS, label};
use egui::{Align2, Vec2, vec2};

const COLUMN_WIDTH: f32 = 340.0;
const KEYS_WIDTH: f32 = 120.0;
const ROW_HEIGHT: f32 = 21.0;

pub fn paint(canvas: &Canvas) {
    let rows = BINDINGS
        .iter()
        .map(|(_, lines)| lines.len())
        .max()
        .unwrap_or(0)
        + 1;
    let size = vec2(
        COLUMN_WIDTH * BINDINGS.len() as f32,
        ROW_HEIGHT * rows as f32,
    );
    let mut top = canvas.panel(Align2::CENTER_CENTER, Vec2::ZERO, size).min;
    for (heading, lines) in BINDINGS {
        canvas.left(top, heading, Type::Small, DIM);
        for (row, (meaning, buttons)) in (1_u8..).zip(lines) {
            let at = top + vec2(0.0, ROW_HEIGHT * f32::from(row));
            let names: Vec<_> = buttons.iter().map(|&(button, _)| label(button)).collect();
            canvas.left(at, names.join(", "), Type::Body, AMBER);
            canvas.left(at + vec2(KEYS_WIDTH, 0.0), meaning, Type::Body, BRIGHT);
        }
        top.x += COLUMN_WIDTH;
    }
}
