//! The latest ticks, one cell each, with the pilot's present at the right.

use super::style::{AMBER, BLUE, BRIGHT, Canvas, GREEN, RED, Type};
use crate::frame::TICK_SECONDS;
use crate::view::{LinkView, TickState};
use egui::{Align2, Color32, Rect, Vec2, vec2};

/// Two seconds.
const CELLS: u8 = 120;
const CELL: Vec2 = vec2(4.5, 16.0);

const STATES: [(TickState, Color32, &str); 4] = [
    (TickState::Confirmed, GREEN, "confirmed"),
    (TickState::OutOfOrder, BLUE, "out of order"),
    (TickState::Predicted, AMBER, "predicted"),
    (TickState::Late, RED, "your input late"),
];

pub fn paint(canvas: &Canvas, link: &LinkView) {
    let panel = canvas.panel(
        Align2::CENTER_TOP,
        Vec2::ZERO,
        vec2(CELL.x * f32::from(CELLS), CELL.y + 19.0),
    );
    for (age, state) in (1..=CELLS).zip(link.ticks.iter().rev()) {
        let cell = Rect::from_min_size(
            panel.right_top() - vec2(CELL.x * f32::from(age), 0.0),
            CELL - vec2(1.2, 0.0),
        );
        for (_, colour, _) in STATES.iter().filter(|(known, ..)| known == state) {
            // A guess is drawn short, so that the strip reads without its colours too.
            let cell = if *state == TickState::Predicted {
                cell.with_min_y(cell.center().y)
            } else {
                cell
            };
            canvas.painter.rect_filled(cell, 0.0, *colour);
        }
    }
    let key = panel.min + vec2(0.0, CELL.y + 6.0);
    STATES.iter().fold(key, |at, (_, colour, meaning)| {
        canvas.swatch(at, *colour, meaning)
    });
    let horizon = format!(
        "horizon {:>4.0} ms",
        link.horizon_ticks as f64 * TICK_SECONDS * 1000.0
    );
    canvas.right(
        key + vec2(panel.width(), 0.0),
        horizon,
        Type::Figures,
        BRIGHT,
    );
}
