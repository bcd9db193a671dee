//! Lightlag beside two other ways of doing the job, on the same input and the same emulated links.

mod ggrs;
mod repeat;

use crate::{Options, levels, print_heading};
use lightlag::frame::{TICK_SECONDS, TICKS_PER_SECOND, Tick};
use lightlag::lab::{Experiment, PilotPlan, Sticks};
use lightlag::net::link::Profile;
use lightlag::sim::Rules;
use std::ops::Range;
use std::time::Duration;

/// GGRS reads the real clock, so all three run for a time that one can wait out.
const SECONDS: u64 = 40;
/// Figures start after this, once everyone has joined.
const SETTLING_SECONDS: u64 = 10;

#[derive(Clone)]
struct Case {
    pilots: usize,
    link: Profile,
    /// The last pilot hears and says nothing for this time. The figures are the others'.
    outage: Range<Duration>,
}

#[derive(Default)]
struct Outcome {
    bytes_down_per_s: f64,
    /// On each tick, how old each pilot's newest confirmed tick was, in ticks.
    ages: Vec<u64>,
    frozen_share: f64,
}

impl Case {
    fn measured(&self) -> usize {
        self.pilots - usize::from(!self.outage.is_empty())
    }
}

fn time_of(tick: u64) -> Duration {
    Duration::from_secs_f64(tick as f64 * TICK_SECONDS)
}

pub fn print(_: &Options, sticks: &Sticks) {
    let case = |pilots, link| Case {
        pilots,
        link,
        outage: Range::default(),
    };
    let outage = Duration::from_secs(20)..Duration::from_secs(25);
    let cases = [
        case(8, Profile::BROADBAND),
        Case {
            outage,
            ..case(8, Profile::BROADBAND)
        },
        case(2, Profile::MODEM),
        case(8, Profile::MODEM),
        case(8, Profile::MODEM_BAD),
        case(32, Profile::MODEM_BAD),
        case(64, Profile::MODEM),
    ];
    // A mesh of more than eight cannot start on a modem, and would only slow the others here.
    let theirs = ggrs::run(&cases[..5], sticks);
    print_heading(&[
        "case",
        "scheme",
        "down, B/s",
        "age of the confirmed tick, p95",
        "time frozen",
    ]);
    for (index, case) in cases.iter().enumerate() {
        let outage = if case.outage.is_empty() {
            ""
        } else {
            ", one of them out for 5 s"
        };
        let name = format!("{} on `{}`{outage}", case.pilots, case.link);
        let ours = [
            ("Lightlag", &lightlag(case, sticks)),
            ("repeat the last packet", &repeat::run(case, sticks)),
        ];
        for (scheme, outcome) in ours
            .into_iter()
            .chain(theirs.get(index).map(|outcome| ("GGRS", outcome)))
        {
            let mut ages = outcome.ages.clone();
            ages.sort_unstable();
            let age_ms = ages[ages.len() * 95 / 100] as f64 * TICK_SECONDS * 1000.0;
            let (bytes, frozen) = (outcome.bytes_down_per_s, 100.0 * outcome.frozen_share);
            println!("| {name} | {scheme} | {bytes:.0} | {age_ms:.0} ms | {frozen:.0}% |");
        }
    }
}

fn lightlag(case: &Case, sticks: &Sticks) -> Outcome {
    let mut pilots: Vec<_> = (0..case.pilots)
        .map(|pilot| PilotPlan::new(sticks.deal(pilot, 1), case.link))
        .collect();
    pilots[case.pilots - 1].blackouts.push(case.outage.clone());
    let rules = Rules {
        craft: 0,
        ..lightlag::content::mission("melee").unwrap()
    };
    let mut lab = Experiment {
        rules,
        pilots,
        host_link: Profile::DIRECT,
    }
    .start();
    let mut ages = Vec::new();
    for tick in SETTLING_SECONDS * TICKS_PER_SECOND..SECONDS * TICKS_PER_SECOND {
        lab.run_until(time_of(tick));
        let clients = lab.network.stations[..case.measured()]
            .iter()
            .map(|station| &station.linked.client);
        ages.extend(clients.map(|client| {
            Tick(tick).since(
                client
                    .worlds()
                    .map_or(Tick(0), |worlds| worlds.confirmed().tick()),
            )
        }));
    }
    let report = lab.report();
    let mean = |figure: fn(&lightlag::lab::PilotReport) -> f64| {
        report.pilots[..case.measured()]
            .iter()
            .map(figure)
            .sum::<f64>()
            / case.measured() as f64
    };
    Outcome {
        bytes_down_per_s: mean(|p| p.down_bytes_per_s),
        ages,
        frozen_share: mean(|p| p.frozen_ms) / 1000.0 / SECONDS as f64,
    }
}
