//! Speed, shields and hull: the pilot's own, and the target's.

use super::style::{AMBER, BLUE, BRIGHT, Canvas, DIM, GREEN, LINE, RED, Type, clipped};
use super::{Screen, scores};
use crate::scene::Instruments;
use egui::{Align2, Color32, Rect, vec2};

const SIZE: egui::Vec2 = vec2(170.0, 78.0);
/// Each panel stands this far to one side of the radar.
const SHIFT: f32 = 175.0;
const LABEL_WIDTH: f32 = 62.0;

pub fn paint(canvas: &Canvas, screen: &Screen, instruments: &Instruments) {
    let own = canvas.panel(Align2::CENTER_BOTTOM, vec2(-SHIFT, 0.0), SIZE);
    let speed = canvas.left(
        own.min - vec2(0.0, 4.0),
        format!("{:.0}", instruments.speed_m_per_s),
        Type::Large,
        BRIGHT,
    );
    canvas.text(
        speed.right_bottom() + vec2(4.0, -3.0),
        Align2::LEFT_BOTTOM,
        "m/s",
        Type::Small,
        DIM,
    );
    let drive = gauge(
        canvas,
        own,
        0,
        "THROTTLE",
        instruments.drive,
        BRIGHT.gamma_multiply(0.6),
    );
    // The marks are where the throttle is set, and where the craft turns best.
    for (share, reach, colour) in [(1.0 / 3.0, 2.0, GREEN), (instruments.throttle, 4.0, BRIGHT)] {
        let x = drive.lerp_inside(vec2(share, 0.0)).x;
        canvas
            .painter
            .vline(x, drive.y_range().expand(reach), (1.5, colour));
    }
    condition(canvas, own, instruments.shield, instruments.hull);

    let other = canvas.panel(Align2::CENTER_BOTTOM, vec2(SHIFT, 0.0), SIZE);
    let Some(target) = instruments.target else {
        canvas.text(
            other.center(),
            Align2::CENTER_CENTER,
            "No target",
            Type::Body,
            DIM,
        );
        return;
    };
    canvas.left(
        other.min,
        clipped(scores::name(screen.scores, target.contact.id)),
        Type::Body,
        AMBER,
    );
    canvas.left(row(other, 0).min, "RANGE", Type::Small, DIM);
    let range = format!("{:.0} m", target.contact.range_m);
    canvas.left(
        row(other, 0).min + vec2(LABEL_WIDTH, 0.0),
        range,
        Type::Figures,
        if target.is_in_range { GREEN } else { BRIGHT },
    );
    condition(canvas, other, target.shield, target.hull);
}

fn condition(canvas: &Canvas, panel: Rect, shield: f32, hull: f32) {
    gauge(canvas, panel, 1, "SHIELD", shield, BLUE);
    gauge(
        canvas,
        panel,
        2,
        "HULL",
        hull,
        if hull < 0.35 { RED } else { AMBER },
    );
}

fn row(panel: Rect, index: u8) -> Rect {
    panel.with_min_y(panel.top() + 29.0 + LINE * f32::from(index))
}

fn gauge(
    canvas: &Canvas,
    panel: Rect,
    index: u8,
    label: &str,
    share: f32,
    colour: Color32,
) -> Rect {
    let at = row(panel, index).min;
    canvas.left(at, label, Type::Small, DIM);
    let bar = Rect::from_min_size(at + vec2(LABEL_WIDTH, 4.0), vec2(SIZE.x - LABEL_WIDTH, 6.0));
    canvas.bar(bar, share, colour);
    bar
}
