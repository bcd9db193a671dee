//! The link over the last twenty seconds, one small chart a measure.

use super::style::{AMBER, BLUE, BRIGHT, Canvas, DIM, FAINT, GREEN, LINE, RED, Type};
use crate::view::{LINK_SAMPLES, LinkSample, LinkView};
use egui::{Align2, Color32, Rect, Vec2, pos2, vec2};

const WIDTH: f32 = 250.0;
const CHART_HEIGHT: f32 = 24.0;
const ROW_HEIGHT: f32 = 46.0;

struct Chart {
    name: &'static str,
    value: fn(&LinkSample) -> f32,
    reading: String,
    /// The chart reaches at least this high.
    ceiling: f32,
    colour: Color32,
}

pub fn paint(canvas: &Canvas, link: &LinkView) {
    let now = link.samples.last().copied().unwrap_or_default();
    let budget = link.budget_bytes_per_s;
    let chart = |name, value, reading, ceiling, colour| Chart {
        name,
        value,
        reading,
        ceiling,
        colour,
    };
    let traffic = |bytes: f32| {
        format!(
            "{bytes:.0} of {} B/s",
            if budget < 1e5 {
                format!("{budget:.0}")
            } else {
                format!("{:.0}k", budget / 1e3)
            }
        )
    };
    let charts = [
        chart(
            "Round trip",
            |s| s.round_trip_ms,
            format!("{:.0} ms", now.round_trip_ms),
            100.0,
            BLUE,
        ),
        chart(
            "Loss",
            |s| s.loss,
            format!("{:.0}%", 100.0 * now.loss),
            0.1,
            RED,
        ),
        chart(
            "Down",
            |s| s.down_bytes_per_s,
            traffic(now.down_bytes_per_s),
            budget,
            GREEN,
        ),
        chart(
            "Up",
            |s| s.up_bytes_per_s,
            traffic(now.up_bytes_per_s),
            budget,
            GREEN,
        ),
        chart(
            "Horizon",
            |s| s.horizon_ms,
            format!("{:.0} ms", now.horizon_ms),
            100.0,
            AMBER,
        ),
        chart(
            "Replay length",
            |s| s.replay_ticks,
            format!("{:.0} ticks", now.replay_ticks),
            6.0,
            AMBER,
        ),
        chart(
            "Replay cost",
            |s| s.replay_ms,
            format!("{:.2} ms", now.replay_ms),
            0.5,
            BLUE,
        ),
        chart(
            "Late input",
            |s| s.late_ticks,
            format!("{:.2}%", 100.0 * link.late_share),
            3.0,
            RED,
        ),
    ];
    let panel = canvas.panel(
        Align2::LEFT_TOP,
        Vec2::ZERO,
        vec2(WIDTH, LINE + ROW_HEIGHT * charts.len() as f32),
    );
    canvas.left(panel.min, "NET GRAPH, 20 s", Type::Small, DIM);
    canvas.right(panel.right_top(), &link.name, Type::Small, BRIGHT);
    for (row, chart) in (0_u8..).zip(&charts) {
        let at = panel.min + vec2(0.0, LINE + 3.0 + ROW_HEIGHT * f32::from(row));
        canvas.left(at, chart.name, Type::Small, chart.colour);
        canvas.right(at + vec2(WIDTH, 0.0), &chart.reading, Type::Figures, BRIGHT);
        plot(
            canvas,
            Rect::from_min_size(at + vec2(0.0, LINE), vec2(WIDTH, CHART_HEIGHT)),
            chart,
            &link.samples,
        );
    }
}

fn plot(canvas: &Canvas, area: Rect, chart: &Chart, samples: &[LinkSample]) {
    canvas
        .painter
        .rect_filled(area, 1.0, FAINT.gamma_multiply(0.6));
    let top = samples
        .iter()
        .map(chart.value)
        .fold(chart.ceiling.max(1e-6), f32::max);
    let point = |(age, sample): (u16, &LinkSample)| {
        let x = area.right() - area.width() * f32::from(age) / (LINK_SAMPLES - 1) as f32;
        pos2(
            x,
            area.bottom() - area.height() * (chart.value)(sample) / top,
        )
    };
    canvas.painter.line(
        (0..).zip(samples.iter().rev()).map(point).collect(),
        (1.2, chart.colour),
    );
}
