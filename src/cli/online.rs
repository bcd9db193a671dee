//! The commands that use the network and no window, `serve` and `bot`, and the parts that the
//! windowed ones share with them.

use super::args;
use super::output::{Destination, log, log_desyncs, print_table};
use crate::lab::{LinkedPilot, Match, Report};
use crate::net::link::Profile;
use crate::net::{Host, Identity};
use crate::runtime::{self, Clock};
use crate::session::Referee;
use crate::sim::World;
use anyhow::Context;
use std::net::{SocketAddr, UdpSocket};
use std::ops::ControlFlow;
use std::time::Duration;

pub fn serve(args: &args::Serve) -> anyhow::Result<()> {
    let report_file = Destination::open(args.run.report.as_deref())?;
    let mut network = new_match(&args.battle, &report_file)?;
    let socket = listen(args.listen)?;
    let report = run_match(
        Clock::start(),
        Some(socket),
        &mut network,
        &args.run,
        |_| ControlFlow::Continue(()),
    )?;
    report_file.write_report(&report)
}

pub fn bot(args: &args::Bot) -> anyhow::Result<()> {
    let plans = args.bots.plans(args.count, args.seed, Profile::DIRECT)?;
    let report_file = Destination::open(args.run.report.as_deref())?;
    let host = resolve(&args.address)?;
    let build = |(number, plan): (usize, crate::lab::PilotPlan)| {
        plan.build(number, args.seed, report_file.is_wanted())
    };
    let mut pilots: Vec<_> = plans.into_iter().enumerate().map(build).collect();
    let report = run_clients(Clock::start(), &host, &mut pilots, &args.run, |_| {
        ControlFlow::Continue(())
    })?;
    print_table(&report);
    report_file.write_report(&report)?;
    verdict(&args.address, &pilots)
}

pub fn new_match(battle: &args::Battle, report_file: &Destination) -> anyhow::Result<Match> {
    let rules = battle.rules(runtime::random_seed()?)?;
    let (seed, referee) = (rules.seed, Referee::new(report_file.is_wanted()));
    let host = Host::new(
        Duration::ZERO,
        Identity::generate(),
        World::new(rules),
        referee,
    );
    Ok(Match::new(host, Profile::DIRECT, seed))
}

pub fn listen(address: Option<SocketAddr>) -> anyhow::Result<UdpSocket> {
    let named = address.map_or(format!("port {}", runtime::PORT), |address| {
        address.to_string()
    });
    let socket = runtime::listen(address).with_context(|| format!("cannot listen on {named}"))?;
    log(&format!("listening on {}", socket.local_addr()?));
    Ok(socket)
}

pub fn resolve(address: &str) -> anyhow::Result<Vec<SocketAddr>> {
    let found =
        runtime::resolve(address).with_context(|| format!("cannot find the host `{address}`"))?;
    anyhow::ensure!(!found.is_empty(), "the host `{address}` has no address");
    Ok(found)
}

/// Hosts until the time is up or `attend` breaks.
pub fn run_match(
    clock: Clock,
    socket: Option<UdpSocket>,
    network: &mut Match,
    run: &args::Run,
    mut attend: impl FnMut(&mut Match) -> ControlFlow<()>,
) -> anyhow::Result<Report> {
    let is_public = socket.is_some();
    runtime::host(clock, socket, network, |now, network| {
        let notices = network.host.recorder_mut().notices.drain(..);
        notices
            .filter(|_| is_public)
            .for_each(|notice| log(&notice));
        network
            .stations
            .iter_mut()
            .for_each(|station| log_desyncs(&mut station.linked));
        if run.is_over(now) {
            ControlFlow::Break(())
        } else {
            attend(network)
        }
    })?;
    let pilots = network.stations.iter().map(|station| &station.linked);
    Ok(Report::new(&network.host.recorder().tally, clock.now()).with_pilots(pilots))
}

/// Flies each pilot until the time is up, its match ends, or `attend` breaks.
pub fn run_clients(
    clock: Clock,
    host: &[SocketAddr],
    pilots: &mut [LinkedPilot],
    run: &args::Run,
    mut attend: impl FnMut(&mut LinkedPilot) -> ControlFlow<()>,
) -> anyhow::Result<Report> {
    runtime::call(clock, host, pilots, |now, linked| {
        log_desyncs(linked);
        if run.is_over(now) {
            ControlFlow::Break(())
        } else {
            attend(linked)
        }
    })
    .context("cannot open a socket to the host")?;
    Ok(Report::of_clients(pilots, clock.now()))
}

/// Fails if any pilot was put out of the match, or none ever reached it.
pub fn verdict(address: &str, pilots: &[LinkedPilot]) -> anyhow::Result<()> {
    let mut endings = pilots.iter().filter_map(|linked| linked.client.ending());
    if let Some(ending) = endings.clone().find(|ending| !ending.is_orderly()) {
        anyhow::bail!("{address}: {ending}");
    }
    if let Some(ending) = endings.find(|ending| !ending.is_own_choice()) {
        log(&ending.to_string());
    }
    let was_answered = pilots
        .iter()
        .any(|linked| linked.client.tally().packets_down > 0);
    anyhow::ensure!(
        was_answered,
        "{address}: no host answered before the run ended"
    );
    Ok(())
}
