//! How often one hunting bot hits targets flown by recordings, on each link.

use crate::{Options, in_parallel, print_heading};
use lightlag::lab::{Experiment, Hunter, PilotPlan, Sticks};
use lightlag::net::link::Profile;
use lightlag::sim::Rules;
use std::time::Duration;

const TARGETS: usize = 7;
/// Hits come in bursts, so it takes this many runs for each seed asked for to settle a rate to 1%.
const RUNS_PER_SEED: u64 = 4;

#[derive(Clone, Copy)]
struct Gunner {
    name: &'static str,
    link: Profile,
    /// A cheat holds back what it receives, and sends on time.
    feigned: Option<Profile>,
    is_compensated: bool,
}

const fn honest(name: &'static str, link: Profile, is_compensated: bool) -> Gunner {
    Gunner {
        name,
        link,
        feigned: None,
        is_compensated,
    }
}

const fn cheat(name: &'static str, feigned: Profile) -> Gunner {
    Gunner {
        feigned: Some(feigned),
        ..honest(name, Profile::LAN, true)
    }
}

const GUNNERS: [Gunner; 7] = [
    honest("`lan`", Profile::LAN, true),
    honest("`modem`", Profile::MODEM, true),
    honest("`modem-bad`", Profile::MODEM_BAD, true),
    honest("`modem`, uncompensated", Profile::MODEM, false),
    honest("`modem-bad`, uncompensated", Profile::MODEM_BAD, false),
    cheat(
        "`lan`, feigning a steady 750 ms",
        Profile {
            round_trip: Duration::from_millis(1500),
            ..Profile::LAN
        },
    ),
    cheat(
        "`lan`, freezing its targets for 700 ms at a time",
        Profile {
            stall: Some((Duration::from_millis(700), Duration::from_millis(1500))),
            ..Profile::LAN
        },
    ),
];

impl Gunner {
    /// Hits and shots.
    fn run(&self, sticks: &Sticks, seed: u64, seconds: u64) -> (u64, u64) {
        let mut rules = Rules {
            seed,
            craft: 0,
            ..lightlag::content::mission("melee").unwrap()
        };
        if !self.is_compensated {
            rules.lag_compensation_ms = 0.0;
        }
        let targets = (0..TARGETS).map(|target| {
            PilotPlan::new(
                sticks.deal(target + TARGETS * seed as usize, seed),
                Profile::LAN,
            )
        });
        let pilots = std::iter::once(PilotPlan::new(Hunter::default(), self.link))
            .chain(targets)
            .collect();
        let mut lab = Experiment {
            rules,
            pilots,
            host_link: Profile::DIRECT,
        }
        .start();
        lab.network.stations[0]
            .linked
            .set_downlink(self.feigned.unwrap_or(self.link));
        lab.run_until(Duration::from_secs(seconds));
        let hunter = lab.report().pilots.swap_remove(0);
        (hunter.hits, hunter.shots)
    }
}

pub fn print(options: &Options, all: &Sticks) -> anyhow::Result<()> {
    let mut kinds = options.kinds_of_stick()?;
    if kinds.len() > 1 {
        kinds.push(("all".to_owned(), all.clone()));
    }
    print_heading(
        &std::iter::once("hit rate, and its share of `lan`'s")
            .chain(kinds.iter().map(|(name, _)| &**name))
            .collect::<Vec<_>>(),
    );
    let rates = |gunner: &Gunner| -> Vec<f64> {
        let rate = |(_, sticks): &(String, Sticks)| {
            let runs = in_parallel(1..=RUNS_PER_SEED * options.seeds, |seed| {
                gunner.run(sticks, seed, options.seconds)
            });
            let (hits, shots) = runs
                .iter()
                .fold((0, 0), |sum, run| (sum.0 + run.0, sum.1 + run.1));
            100.0 * hits as f64 / shots as f64
        };
        kinds.iter().map(rate).collect()
    };
    let all_rates = GUNNERS.each_ref().map(rates);
    for (gunner, rates) in GUNNERS.iter().zip(&all_rates) {
        let cells = rates
            .iter()
            .zip(&all_rates[0])
            .map(|(rate, lan)| format!("{rate:.0}% ({:.2})", rate / lan));
        println!(
            "| {} | {} |",
            gunner.name,
            cells.collect::<Vec<_>>().join(" | ")
        );
    }
    Ok(())
}
