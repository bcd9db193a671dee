//! The leaders, the latest kills, and the full table.

use super::Screen;
use super::style::{AMBER, BRIGHT, Canvas, DIM, GREEN, LINE, PADDING, RED, Type, clipped};
use crate::sim::CraftId;
use crate::view::Score;
use egui::{Align2, Rect, Vec2, vec2};

const WIDTH: f32 = 200.0;
const LEADERS: usize = 5;
/// The full table has up to this many columns of this many rows.
const COLUMNS_MAX: usize = 4;
const ROWS: usize = 24;

pub fn name(scores: &[Score], craft: CraftId) -> &str {
    scores
        .binary_search_by_key(&craft, |score| score.craft)
        .map_or("", |index| &scores[index].name)
}

/// The best `count` with their places. The pilot's own line is always among them.
fn ranked(scores: &[Score], count: usize) -> Vec<(usize, &Score)> {
    let mut order: Vec<&Score> = scores.iter().collect();
    order.sort_by_key(|score| {
        (
            std::cmp::Reverse(score.kills),
            score.deaths,
            !score.is_pilot,
        )
    });
    let own_is_below = order.iter().skip(count).any(|score| score.is_own);
    let shown = count - usize::from(own_is_below);
    (1..)
        .zip(order)
        .filter(|(place, score)| *place <= shown || score.is_own)
        .collect()
}

pub fn paint(canvas: &Canvas, screen: &Screen) {
    let leaders = ranked(screen.scores, LEADERS);
    if leaders.is_empty() {
        return;
    }
    let panel = canvas.panel(
        Align2::RIGHT_TOP,
        Vec2::ZERO,
        vec2(WIDTH, LINE * (leaders.len() + 1) as f32),
    );
    column(canvas, panel, &leaders);
    for (row, kill) in (1_u8..).zip(screen.kills) {
        let colour = if kill.is_own_death {
            RED
        } else if kill.is_own_kill {
            GREEN
        } else {
            DIM
        };
        let at = panel.right_bottom() + vec2(PADDING, LINE * f32::from(row));
        canvas.right(
            at,
            format!(
                "{} destroyed {}",
                clipped(&kill.victor),
                clipped(&kill.victim)
            ),
            Type::Small,
            colour,
        );
    }
}

pub fn paint_all(canvas: &Canvas, scores: &[Score]) {
    let all = ranked(scores, COLUMNS_MAX * ROWS);
    let pitch = WIDTH + 30.0;
    let size = vec2(
        pitch * all.len().div_ceil(ROWS).max(1) as f32 - 30.0,
        LINE * (all.len().min(ROWS) + 1) as f32,
    );
    let panel = canvas.panel(Align2::CENTER_CENTER, Vec2::ZERO, size);
    for (index, lines) in (0_u8..).zip(all.chunks(ROWS)) {
        column(
            canvas,
            Rect::from_min_size(
                panel.min + vec2(pitch * f32::from(index), 0.0),
                vec2(WIDTH, size.y),
            ),
            lines,
        );
    }
}

fn column(canvas: &Canvas, area: Rect, lines: &[(usize, &Score)]) {
    let (kills_x, deaths_x) = (vec2(WIDTH - 42.0, 0.0), vec2(WIDTH, 0.0));
    canvas.left(area.min, "SCORES", Type::Small, DIM);
    canvas.right(area.min + kills_x, "KILLS", Type::Small, DIM);
    canvas.right(area.min + deaths_x, "LOST", Type::Small, DIM);
    for (row, (place, score)) in (1_u8..).zip(lines) {
        let at = area.min + vec2(0.0, LINE * f32::from(row));
        let colour = if score.is_own {
            AMBER
        } else if score.is_pilot {
            BRIGHT
        } else {
            DIM
        };
        canvas.left(
            at,
            format!("{place}  {}", clipped(&score.name)),
            Type::Body,
            colour,
        );
        canvas.right(at + kills_x, score.kills, Type::Body, colour);
        canvas.right(at + deaths_x, score.deaths, Type::Body, colour);
    }
}
