//! A report as a table for people to read.

use super::{PilotReport, Report};

/// Two lines of heading, and how to fill a cell.
type Column = (&'static str, &'static str, fn(&PilotReport) -> String);

const COLUMNS: [Column; 14] = [
    ("", "link", |p| p.link.clone()),
    ("join", "s", |p| {
        p.join_ms
            .map_or("never".to_owned(), |ms| format!("{:.1}", ms / 1000.0))
    }),
    ("horizon ms", "p50/p95/p99", |p| {
        format!(
            "{:.0}/{:.0}/{:.0}",
            p.horizon_ms.p50, p.horizon_ms.p95, p.horizon_ms.p99
        )
    }),
    ("late", "%", |p| {
        format!("{:.2}", 100.0 * p.late_input_share)
    }),
    ("up", "B/s", |p| format!("{:.0}", p.up_bytes_per_s)),
    ("down", "B/s", |p| format!("{:.0}", p.down_bytes_per_s)),
    ("warp m", "raw/shown", |p| {
        format!("{:.2}/{:.2}", p.warp_m.raw_p99, p.warp_m.shown_p99)
    }),
    ("error m", "raw/shown", |p| {
        format!("{:.2}/{:.2}", p.error_m.raw_p95, p.error_m.shown_p95)
    }),
    ("view deg", "jump/error", |p| {
        format!("{:.2}/{:.2}", p.view_jump_deg, p.view_error_deg)
    }),
    ("hits/", "shots", |p| format!("{}/{}", p.hits, p.shots)),
    ("frozen", "s", |p| format!("{:.1}", p.frozen_ms / 1000.0)),
    ("recovery", "s", |p| {
        format!("{:.1}", p.recovery_ms / 1000.0)
    }),
    ("desyncs/", "drops", |p| {
        format!("{}/{}", p.desyncs, p.disconnects)
    }),
    ("presses", "lost", |p| {
        format!("{}/{}", p.presses_lost, p.presses)
    }),
];

pub fn table(report: &Report) -> String {
    let heading = |first: &str, line: fn(&Column) -> &str| {
        std::iter::once(first)
            .chain(COLUMNS.iter().map(line))
            .map(str::to_owned)
            .collect()
    };
    let mut rows: Vec<Vec<String>> = vec![heading("", |c| c.0), heading("pilot", |c| c.1)];
    rows.extend(report.pilots.iter().enumerate().map(|(number, pilot)| {
        std::iter::once(number.to_string())
            .chain(COLUMNS.iter().map(|c| c.2(pilot)))
            .collect()
    }));
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..=COLUMNS.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:>width$}"))
            .collect();
        cells.join("  ")
    };
    let mut lines: Vec<String> = if report.pilots.is_empty() {
        Vec::new()
    } else {
        rows.iter().map(line).collect()
    };
    for (number, pilot) in report.pilots.iter().enumerate() {
        lines.extend(
            pilot
                .ended
                .iter()
                .map(|why| format!("pilot {number}: {why}")),
        );
    }
    lines.push(format!(
        "{} ticks in {:.2} s; {:.1} craft and {:.1} bolts on average; {} kills",
        report.ticks, report.seconds, report.craft_mean, report.projectiles_mean, report.kills
    ));
    match report.checksums_compared_and_differing() {
        (0, _) => {}
        (all, 0) => lines.push(format!("all {all} of the pilots' checksums agree")),
        (all, wrong) => lines.push(format!("{wrong} of the pilots' {all} checksums differ")),
    }
    lines.join("\n")
}
