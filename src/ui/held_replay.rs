//! One step of a held replay: each pilot's input as it had been guessed, against what it was.

use super::style::{AMBER, BRIGHT, Canvas, DIM, FAINT, GREEN, LINE, Type, clipped, ink};
use crate::scene::GhostKind;
use crate::view::{ReplayView, StickView};
use egui::{Align2, Color32, Pos2, Rect, Vec2, vec2};

const WIDTH: f32 = 590.0;
const PILOTS_MAX: usize = 8;
const NAME_WIDTH: f32 = 120.0;
const AXIS_WIDTH: f32 = 88.0;

pub fn paint(canvas: &Canvas, replay: &ReplayView) {
    let guesses = &replay.guesses[..replay.guesses.len().min(PILOTS_MAX)];
    let panel = canvas.panel(
        Align2::CENTER_BOTTOM,
        Vec2::ZERO,
        vec2(WIDTH, 76.0 + LINE * guesses.len() as f32),
    );
    let is_confirmed = replay.step < replay.confirmed_steps;
    let (guessed, actual) = (
        ink(GhostKind::Guessed.colour()),
        if is_confirmed { GREEN } else { AMBER },
    );

    let title = format!(
        "HELD REPLAY: tick {}, step {} of {}",
        replay.tick,
        replay.step + 1,
        replay.steps
    );
    canvas.left(panel.min, title, Type::Body, BRIGHT);
    canvas.right(
        panel.right_top(),
        "Comma and Period step; F8 lets go. The match goes on.",
        Type::Small,
        DIM,
    );
    let cell = vec2(WIDTH / replay.steps as f32, 8.0);
    for step in 0..replay.steps {
        let rect = Rect::from_min_size(
            panel.min + vec2(cell.x * step as f32, 23.0),
            cell - vec2(1.5, 0.0),
        );
        let colour = if step < replay.confirmed_steps {
            GREEN
        } else {
            AMBER.gamma_multiply(0.6)
        };
        canvas.painter.rect_filled(
            if step == replay.step {
                rect.expand2(vec2(0.0, 4.0))
            } else {
                rect
            },
            0.0,
            colour,
        );
    }
    if let Some(first) = guesses.first() {
        let shown = format!(
            "In view: {}, moved {:.1} m by the last step",
            clipped(&first.name),
            first.final_warp_m
        );
        canvas.right(panel.right_top() + vec2(0.0, 39.0), shown, Type::Small, DIM);
    }
    let next = canvas.swatch(panel.min + vec2(0.0, 39.0), guessed, "guessed before");
    canvas.swatch(
        next,
        actual,
        if is_confirmed {
            "actual, from the frame that arrived"
        } else {
            "guessed again, from the newer frame"
        },
    );

    let mut at = panel.min + vec2(0.0, 59.0);
    let column = |at: Pos2, index: u8| at + vec2(NAME_WIDTH + AXIS_WIDTH * f32::from(index), 0.0);
    for (index, name) in (0..).zip(["PITCH", "YAW", "ROLL", "THROTTLE", "FIRE"]) {
        canvas.left(column(at, index), name, Type::Small, DIM);
    }
    canvas.right(at + vec2(WIDTH, 0.0), "WARP", Type::Small, DIM);
    for guess in guesses {
        at.y += LINE;
        canvas.left(
            at,
            clipped(&guess.name),
            Type::Body,
            if guess.is_own { AMBER } else { BRIGHT },
        );
        for (stick, colour, drop) in [(guess.guessed, guessed, 2.0), (guess.actual, actual, 8.0)] {
            paint_stick(
                canvas,
                |index| column(at, index) + vec2(0.0, drop),
                stick,
                colour,
            );
        }
        canvas.right(
            at + vec2(WIDTH, 0.0),
            format!("{:.2} m", guess.warp_m),
            Type::Figures,
            BRIGHT,
        );
    }
}

/// One thin bar an axis, from its centre or, for the throttle, from its left.
fn paint_stick(canvas: &Canvas, column: impl Fn(u8) -> Pos2, stick: StickView, colour: Color32) {
    let [pitch, yaw, roll] = stick.turn.map(|turn| (0.5, 0.5 + turn / 2.0));
    for (index, (from, to)) in (0..).zip([pitch, yaw, roll, (0.0, stick.throttle)]) {
        let track = Rect::from_min_size(column(index), vec2(AXIS_WIDTH - 12.0, 5.0));
        canvas.painter.rect_filled(track, 0.0, FAINT);
        let bar = Rect::from_two_pos(
            track.lerp_inside(vec2(from, 0.0)),
            track.lerp_inside(vec2(to, 1.0)),
        );
        canvas
            .painter
            .rect_filled(bar.expand2(vec2(0.5, 0.0)), 0.0, colour);
    }
    canvas.painter.rect_filled(
        Rect::from_min_size(column(4), vec2(24.0, 5.0)),
        0.0,
        if stick.fire { colour } else { FAINT },
    );
}
