//! Whole matches on hard links. Every figure is that of the worst pilot in the worst seed.

use crate::{Options, in_parallel, print_heading};
use lightlag::lab::{Experiment, PilotPlan, PilotReport, Report, Sticks};
use lightlag::net::link::Profile;
use lightlag::sim::Rules;
use std::time::Duration;

/// What befalls the last pilot.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Flies,
    JoinsLate,
    /// It is on `modem-bad`, and loses its link for 20 seconds.
    BlacksOut,
}

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    pilots: usize,
    craft: usize,
    link: Profile,
    host_link: Profile,
    noisy: usize,
    last: Last,
}

const fn case(name: &'static str, pilots: usize, craft: usize, link: Profile) -> Case {
    Case {
        name,
        pilots,
        craft,
        link,
        host_link: Profile::DIRECT,
        noisy: 0,
        last: Last::Flies,
    }
}

const CASES: [Case; 17] = [
    Case {
        last: Last::JoinsLate,
        ..case(
            "64 on `modem`, the last joining late",
            64,
            64,
            Profile::MODEM,
        )
    },
    case("32 on `modem-bad`", 32, 32, Profile::MODEM_BAD),
    Case {
        noisy: 8,
        ..case(
            "32 on `modem-bad`, 8 of them white noise",
            32,
            32,
            Profile::MODEM_BAD,
        )
    },
    case("8 on `modem`, 8 craft", 8, 8, Profile::MODEM),
    case("8 on `modem`, 500 craft", 8, 500, Profile::MODEM),
    case("8 on `modem-bad`", 8, 32, Profile::MODEM_BAD),
    case("16 on `modem-far`", 16, 32, Profile::MODEM_FAR),
    case("8 on `modem-slow`", 8, 32, Profile::MODEM_SLOW),
    case("8 on `lan`", 8, 32, Profile::LAN),
    case("8 on `wifi-bad`", 8, 32, Profile::WIFI_BAD),
    Case {
        host_link: Profile::MODEM,
        ..case("host's line `modem`, 3 on `lan`", 3, 8, Profile::LAN)
    },
    Case {
        host_link: Profile::MODEM,
        ..case(
            "host's line `modem`, 3 on `broadband`",
            3,
            8,
            Profile::BROADBAND,
        )
    },
    case("7 on `broadband`, 500 craft", 7, 500, Profile::BROADBAND),
    Case {
        last: Last::BlacksOut,
        ..case(
            "those, and an eighth on `modem-bad` with a blackout",
            8,
            500,
            Profile::BROADBAND,
        )
    },
    Case {
        last: Last::BlacksOut,
        ..case(
            "31 on `broadband`, and one such blackout",
            32,
            32,
            Profile::BROADBAND,
        )
    },
    Case {
        last: Last::JoinsLate,
        ..case(
            "a ninth joins on `modem`, 100 craft",
            9,
            100,
            Profile::MODEM,
        )
    },
    Case {
        last: Last::JoinsLate,
        ..case(
            "a ninth joins on `modem`, 500 craft",
            9,
            500,
            Profile::MODEM,
        )
    },
];

impl Case {
    fn run(&self, sticks: &Sticks, seed: u64, seconds: u64) -> Report {
        let hands = |pilot| {
            if pilot < self.noisy {
                &Sticks::Noise
            } else {
                sticks
            }
            .deal(pilot, seed)
        };
        let mut pilots: Vec<_> = (0..self.pilots)
            .map(|pilot| PilotPlan::new(hands(pilot), self.link))
            .collect();
        let (last, midway) = (
            &mut pilots[self.pilots - 1],
            Duration::from_secs(seconds / 3),
        );
        match self.last {
            Last::Flies => {}
            Last::JoinsLate => last.joins_at = midway,
            Last::BlacksOut => {
                (last.link, last.blackouts) = (
                    Profile::MODEM_BAD,
                    vec![midway..midway + Duration::from_secs(20)],
                )
            }
        }
        let rules = Rules {
            seed,
            craft: self.craft,
            ..lightlag::content::mission("melee").unwrap()
        };
        Experiment {
            rules,
            pilots,
            host_link: self.host_link,
        }
        .run(seconds)
    }

    /// The pilots whose link is what the case's name says.
    fn steady<'a>(&self, reports: &'a [Report]) -> Vec<&'a PilotReport> {
        let count = self.pilots - usize::from(self.last == Last::BlacksOut);
        reports
            .iter()
            .flat_map(|report| &report.pilots[..count])
            .collect()
    }
}

fn worst(pilots: &[&PilotReport], figure: impl Fn(&PilotReport) -> f64) -> f64 {
    pilots.iter().map(|pilot| figure(pilot)).fold(0.0, f64::max)
}

pub fn print(options: &Options, sticks: &Sticks) {
    let cases: Vec<_> = CASES
        .iter()
        .filter(|case| options.wants(&format!("links {}", case.name)))
        .collect();
    if cases.is_empty() {
        return;
    }
    let runs = cases
        .iter()
        .flat_map(|case| (1..=options.seeds).map(move |seed| (case, seed)));
    let reports = in_parallel(runs, |(case, seed)| {
        eprintln!("running {}, seed {seed}", case.name);
        case.run(sticks, seed, options.seconds)
    });
    let results: Vec<_> = cases
        .iter()
        .zip(reports.chunks(options.seeds as usize))
        .collect();

    print_heading(&[
        "case",
        "horizon p50, ms",
        "p95",
        "late input",
        "down, B/s",
        "up",
        "the last pilot",
        "faults",
    ]);
    for (case, reports) in &results {
        let steady = &case.steady(reports);
        let last: &Vec<_> = &reports
            .iter()
            .flat_map(|report| report.pilots.last())
            .collect();
        let last = match case.last {
            Last::Flies => String::new(),
            Last::JoinsLate => format!(
                "joins in {:.1} s",
                worst(last, |p| p.join_ms.unwrap_or(f64::INFINITY)) / 1000.0
            ),
            Last::BlacksOut => format!(
                "recovers in {:.1} s",
                worst(last, |p| p.recovery_ms) / 1000.0
            ),
        };
        println!(
            "| {} | {:.0} | {:.0} | {:.2}% | {:.0} | {:.0} | {last} | {} |",
            case.name,
            worst(steady, |p| p.horizon_ms.p50),
            worst(steady, |p| p.horizon_ms.p95),
            worst(steady, |p| 100.0 * p.late_input_share),
            worst(steady, |p| p.down_bytes_per_s),
            worst(steady, |p| p.up_bytes_per_s),
            faults(case, reports),
        );
    }

    print_heading(&[
        "smoothing",
        "raw warp p99, m",
        "shown ÷ raw",
        "raw error p95, m",
        "shown ÷ raw",
        "view jump",
        "view error",
    ]);
    for (case, reports) in results
        .iter()
        .filter(|(case, _)| [Profile::MODEM_BAD, Profile::WIFI_BAD].contains(&case.link))
    {
        let steady = &case.steady(reports);
        println!(
            "| {} | {:.1} | {:.3} | {:.1} | {:.2} | {:.3}° | {:.1}° |",
            case.name,
            worst(steady, |p| p.warp_m.raw_p99),
            worst(steady, |p| p.warp_m.shown_p99 / p.warp_m.raw_p99),
            worst(steady, |p| p.error_m.raw_p95),
            worst(steady, |p| p.error_m.shown_p95 / p.error_m.raw_p95),
            worst(steady, |p| p.view_jump_deg),
            worst(steady, |p| p.view_error_deg),
        );
    }
}

/// Whatever happened that never should.
fn faults(case: &Case, reports: &[Report]) -> String {
    let all = || reports.iter().flat_map(|report| &report.pilots);
    let ordinary = reports
        .iter()
        .flat_map(|report| &report.pilots[case.noisy..]);
    let counts = [
        (
            "differing checksums",
            reports
                .iter()
                .map(|report| report.checksums_compared_and_differing().1)
                .sum(),
        ),
        ("desynced", all().filter(|p| p.desyncs > 0).count()),
        (
            "disconnected",
            all()
                .filter(|p| p.disconnects > 0 || p.ended.is_some())
                .count(),
        ),
        (
            "never joined",
            all().filter(|p| p.join_ms.is_none()).count(),
        ),
        ("lost presses", all().filter(|p| p.presses_lost > 0).count()),
        (
            "froze",
            case.steady(reports)
                .iter()
                .filter(|p| p.frozen_ms > 0.0)
                .count(),
        ),
        (
            "throttled",
            ordinary.filter(|p| p.throttled_share > 0.0).count(),
        ),
    ];
    let found: Vec<_> = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(what, count)| format!("{count} {what}"))
        .collect();
    if found.is_empty() {
        "none".to_owned()
    } else {
        found.join(", ")
    }
}
