//! Draws a run's horizon, bandwidth and warp over time, as SVG.

use super::Second;
use plotters::prelude::*;

/// A line's name and colour, and its value for one pilot.
type Series = (&'static str, RGBColor, fn(&Second) -> f64);

const BLUE: RGBColor = RGBColor(0, 114, 178);
const ORANGE: RGBColor = RGBColor(213, 94, 0);
const PANELS: [(&str, &[Series]); 3] = [
    (
        "Horizon, ms: the longest in each second",
        &[("horizon", BLUE, |s| s.horizon_ms)],
    ),
    (
        "Bandwidth, bytes a second",
        &[
            ("down", BLUE, |s| s.down_bytes_per_s),
            ("up", ORANGE, |s| s.up_bytes_per_s),
        ],
    ),
    (
        "Warp of other pilots' craft, m: the largest in each second",
        &[
            ("raw", ORANGE, |s| s.warp_raw_m),
            ("shown", BLUE, |s| s.warp_shown_m),
        ],
    ),
];

/// Each series is drawn twice: for the median pilot, and faintly for the worst.
pub fn plot(timeline: &[Vec<Second>]) -> String {
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, (1000, 840)).into_drawing_area();
    draw(&page, timeline).expect("drawing into a string cannot fail");
    drop(page);
    svg
}

fn draw(
    page: &DrawingArea<SVGBackend, plotters::coord::Shift>,
    timeline: &[Vec<Second>],
) -> Result<(), Box<dyn std::error::Error>> {
    page.fill(&WHITE)?;
    for (area, (title, all_series)) in page.split_evenly((PANELS.len(), 1)).iter().zip(PANELS) {
        let values = all_series
            .iter()
            .flat_map(|series| timeline.iter().flatten().map(series.2));
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(38)
            .y_label_area_size(56)
            .build_cartesian_2d(
                0..timeline.len().max(1),
                0.0..1.3 * values.fold(0.1, f64::max),
            )?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .y_labels(6)
            .y_label_formatter(&|value| format!("{}", *value as f32))
            .label_style(("sans-serif", 14))
            .x_desc("seconds")
            .draw()?;
        for &(name, colour, value) in all_series {
            for (who, rank, style) in [
                ("worst", 1.0, colour.mix(0.35).stroke_width(1)),
                ("median", 0.5, colour.stroke_width(2)),
            ] {
                let points = (1..).zip(timeline).filter_map(|(second, pilots)| {
                    let mut values: Vec<f64> = pilots.iter().map(value).collect();
                    values.sort_unstable_by(f64::total_cmp);
                    Some((
                        second,
                        values[(values.len().checked_sub(1)? as f64 * rank) as usize],
                    ))
                });
                chart
                    .draw_series(LineSeries::new(points, style))?
                    .label(format!("{name}, {who} pilot"))
                    .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
            }
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperRight)
            .label_font(("sans-serif", 14))
            .background_style(WHITE.mix(0.85))
            .draw()?;
    }
    Ok(page.present()?)
}
