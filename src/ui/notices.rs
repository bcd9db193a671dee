//! The one thing that the pilot most needs to be told, in the middle of the picture.

use super::Screen;
use super::style::{AMBER, BLUE, BRIGHT, Canvas, DIM, MARGIN, RED, Type};
use crate::view::Status;
use egui::{Align2, Color32, FontId, Rect, vec2};

const WIDTH: f32 = 440.0;

struct Notice {
    title: &'static str,
    detail: String,
    colour: Color32,
    progress: Option<f32>,
}

fn notice(title: &'static str, detail: impl Into<String>, colour: Color32) -> Notice {
    Notice {
        title,
        detail: detail.into(),
        colour,
        progress: None,
    }
}

fn most_urgent(screen: &Screen) -> Option<Notice> {
    let instruments = screen.scene.instruments.as_ref();
    Some(match *screen.status {
        Status::Ended(ref why) => notice("Out of the match", format!("{}.", capitalised(why)), RED),
        _ if screen.switches.is_leaving => notice(
            "Leave the match?",
            "Escape leaves. Any other key or a click flies on.",
            BRIGHT,
        ),
        Status::Dialing => notice("Calling the host", "", BRIGHT),
        Status::Loading(share) => Notice {
            progress: Some(share),
            ..notice("Receiving the battle", "", BRIGHT)
        },
        Status::CatchingUp(share) => Notice {
            progress: Some(share),
            ..notice(
                "Catching up",
                "The autopilot flies your craft until the link is ready.",
                BRIGHT,
            )
        },
        Status::LinkLost {
            silent_seconds,
            is_holding,
        } => {
            let picture = if is_holding {
                "The picture is held: it cannot guess further"
            } else {
                "What you see is a guess"
            };
            notice(
                "Link lost",
                format!(
                    "Nothing from the host for {silent_seconds:.0} s. {picture}.\nYour seat is kept."
                ),
                RED,
            )
        }
        Status::Flying => match (instruments?.respawn_seconds, instruments?.arena_centre) {
            (Some(seconds), _) => notice(
                "Destroyed",
                format!("Back in {:.0}", seconds.ceil().max(1.0)),
                RED,
            ),
            (None, Some(_)) => notice("Edge of the arena", "Turn back toward the battle.", AMBER),
            (None, None) => return None,
        },
    })
}

fn capitalised(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

pub fn paint(canvas: &Canvas, screen: &Screen) {
    let corner = canvas.area.shrink(MARGIN).right_bottom();
    let mut hint = canvas.text(
        corner,
        Align2::RIGHT_BOTTOM,
        "F1 lists the keys",
        Type::Small,
        DIM,
    );
    let switches = screen.switches;
    for (is_on, reminder) in [
        (switches.smoothing, "Smoothing is off (F5)"),
        (switches.prediction, "Lockstep: prediction is off (F6)"),
    ] {
        if !is_on {
            hint = canvas.text(
                hint.right_top(),
                Align2::RIGHT_BOTTOM,
                reminder,
                Type::Body,
                AMBER,
            );
        }
    }
    let Some(Notice {
        title,
        detail,
        colour,
        progress,
    }) = most_urgent(screen)
    else {
        return;
    };
    let detail = canvas
        .painter
        .layout(detail, FontId::proportional(13.5), DIM, WIDTH);
    let detail_height = if detail.is_empty() {
        0.0
    } else {
        detail.size().y
    };
    let size = vec2(
        detail.size().x.max(240.0),
        30.0 + detail_height + progress.map_or(0.0, |_| 12.0),
    );
    let panel = canvas.panel(Align2::CENTER_TOP, vec2(0.0, 90.0), size);
    canvas.text(
        panel.center_top(),
        Align2::CENTER_TOP,
        title,
        Type::Large,
        colour,
    );
    canvas.painter.galley(
        panel.center_top() + vec2(-detail.size().x / 2.0, 30.0),
        detail,
        DIM,
    );
    if let Some(share) = progress {
        canvas.bar(
            Rect::from_min_max(panel.left_bottom() - vec2(0.0, 6.0), panel.max),
            share,
            BLUE,
        );
    }
}
