//! What the ghosts mean, and how the switches stand.

use super::Screen;
use super::style::{BRIGHT, Canvas, DIM, GREEN, LINE, RED, Type, ink};
use crate::scene::GhostKind;
use egui::{Align2, Vec2, vec2};

const WIDTH: f32 = 250.0;

pub fn paint(canvas: &Canvas, screen: &Screen) {
    let meanings = [
        (BRIGHT, "Solid craft: predicted, then smoothed"),
        (
            ink(GhostKind::Raw.colour()),
            "Raw prediction; its line is being smoothed",
        ),
        (
            ink(GhostKind::Confirmed.colour()),
            "Confirmed: the same on every machine",
        ),
        (
            ink(GhostKind::Guessed.colour()),
            "In a held replay: what had been guessed",
        ),
    ];
    let on_or_off = |is_on| if is_on { ("on", GREEN) } else { ("off", RED) };
    let switches = screen.switches;
    let settings = [
        ("F2  Ghosts", on_or_off(switches.ghosts)),
        ("F5  Smoothing", on_or_off(switches.smoothing)),
        ("F6  Prediction", on_or_off(switches.prediction)),
        ("F7  Link", (screen.link.name.as_str(), BRIGHT)),
        (
            "F8  Hold a replay",
            (if switches.hold_replay { "held" } else { "" }, BRIGHT),
        ),
    ];
    let rows = meanings.len() + settings.len();
    let panel = canvas.panel(
        Align2::LEFT_BOTTOM,
        Vec2::ZERO,
        vec2(WIDTH, LINE * rows as f32 + 4.0),
    );
    let mut at = panel.min;
    for (colour, meaning) in meanings {
        canvas.swatch(at, colour, meaning);
        at.y += LINE;
    }
    at.y += 6.0;
    for (name, (state, colour)) in settings {
        canvas.left(at, name, Type::Small, DIM);
        canvas.right(at + vec2(WIDTH, 0.0), state, Type::Small, colour);
        at.y += LINE;
    }
}
