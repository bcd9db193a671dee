//! The commands that need no socket and no real time: `lab` and `simulate`.

use super::args;
use super::output::{Destination, log_desyncs, print_table};
use crate::frame::{Frame, Scope, TICKS_PER_SECOND, Tick};
use crate::lab::{Experiment, Report, plot};
use crate::net::link::Profile;
use crate::session::BattleTally;
use crate::sim::World;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::{Duration, Instant};

const DEFAULT_LENGTH: Duration = Duration::from_secs(60);
/// Runs repeat exactly unless asked not to.
const DEFAULT_SEED: u64 = 1;

pub fn lab(args: &args::Lab) -> anyhow::Result<()> {
    let rules = args.battle.rules(DEFAULT_SEED)?;
    let pilots = args.bots.plans(args.pilots, rules.seed, Profile::LAN)?;
    let (report_file, plot_file) = (
        Destination::open(args.run.report.as_deref())?,
        Destination::open(args.plot.as_deref())?,
    );
    let mut lab = Experiment {
        rules,
        pilots,
        host_link: args.host_link.unwrap_or(Profile::DIRECT),
    }
    .start();
    let length = args.run.seconds.unwrap_or(DEFAULT_LENGTH);
    let progress = progress(length.as_secs());
    while lab.now() < length {
        lab.run_until(length.min(lab.now() + Duration::from_secs(1)));
        lab.network
            .stations
            .iter_mut()
            .for_each(|station| log_desyncs(&mut station.linked));
        progress.inc(1);
    }
    drop(progress);
    let report = lab.report();
    print_table(&report);
    report_file.write_report(&report)?;
    plot_file.write(|| plot(&lab.timeline))
}

pub fn simulate(args: &args::Simulate) -> anyhow::Result<()> {
    let mut world = World::new(args.battle.rules(DEFAULT_SEED)?);
    let report_file = Destination::open(args.run.report.as_deref())?;
    let default_ticks = args
        .run
        .seconds
        .map_or(DEFAULT_LENGTH.as_secs() * TICKS_PER_SECOND, |_| u64::MAX);
    let ticks = args.ticks.unwrap_or(default_ticks);
    let (mut tally, mut events) = (BattleTally::new(report_file.is_wanted()), Vec::new());
    let (progress, began) = (progress(ticks / TICKS_PER_SECOND), Instant::now());
    for tick in (1..=ticks)
        .map(Tick)
        .take_while(|_| !args.run.is_over(began.elapsed()))
    {
        events.clear();
        world.step(&Frame::empty(tick), Scope::Full, &mut events);
        tally.count(&world, &events);
        if tick.is_key() {
            progress.inc(1);
        }
    }
    let report = Report::new(&tally, began.elapsed());
    drop(progress);
    print_table(&report);
    report_file.write_report(&report)
}

/// Shown only on a terminal.
fn progress(seconds: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} s of the match, {eta} to go");
    ProgressBar::new(seconds)
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear)
}
