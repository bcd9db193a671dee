//! The commands with a window: `fly`, `host` and `join`.

use super::args;
use super::online::{listen, new_match, resolve, run_clients, run_match, verdict};
use super::output::Destination;
use crate::app::{Desktop, MatchSide, bridge};
use crate::lab::{Crew, Hunter, LinkedPilot, Match, PilotPlan};
use crate::net::link::{Linked, Profile};
use crate::net::{Client, Identity};
use crate::runtime::{self, Clock, Home};
use crate::session::Pilot;
use std::net::UdpSocket;
use std::ops::ControlFlow;
use std::time::Duration;

pub fn fly(args: &args::Fly) -> anyhow::Result<()> {
    let report_file = Destination::open(args.run.report.as_deref())?;
    let mut network = new_match(&args.battle, &report_file)?;
    let (link, seed) = (
        args.link.unwrap_or(Profile::DIRECT),
        network.host.world().rules().seed,
    );
    // Bots are there to show prediction at work, so with them the overlays start on.
    show(
        Desktop::connect()?,
        "Lightlag",
        args.pilots > 0,
        |clock, side| {
            network.add(person(
                &side,
                Identity::generate(),
                &args.person,
                link,
                seed,
                &report_file,
            ));
            for number in 0..args.pilots {
                network.add(PilotPlan::new(Hunter::unsteady(number, seed), link).build(
                    number,
                    seed,
                    report_file.is_wanted(),
                ));
            }
            fly_hosted(clock, side, None, network, &args.run, &report_file)
        },
    )
}

pub fn host(args: &args::Host) -> anyhow::Result<()> {
    let args::Host { serve, person: who } = args;
    let report_file = Destination::open(serve.run.report.as_deref())?;
    let mut network = new_match(&serve.battle, &report_file)?;
    let (desktop, socket) = (Desktop::connect()?, listen(serve.listen)?);
    let title = format!("Lightlag: hosting on port {}", socket.local_addr()?.port());
    show(desktop, &title, false, |clock, side| {
        let seed = network.host.world().rules().seed;
        network.add(person(
            &side,
            Identity::generate(),
            who,
            Profile::DIRECT,
            seed,
            &report_file,
        ));
        serve
            .threads
            .run(|| fly_hosted(clock, side, Some(socket), network, &serve.run, &report_file))
    })
}

pub fn join(args: &args::Join) -> anyhow::Result<()> {
    let report_file = Destination::open(args.run.report.as_deref())?;
    let (host, key) = (resolve(&args.address)?, Home::find()?.take_key()?);
    let title = format!("Lightlag: {}", args.address);
    show(Desktop::connect()?, &title, false, |clock, mut side| {
        let link = args.link.unwrap_or(Profile::DIRECT);
        let mut pilots = [person(
            &side,
            key.identity.clone(),
            &args.person,
            link,
            runtime::random_seed()?,
            &report_file,
        )];
        let report = run_clients(clock, &host, &mut pilots, &args.run, |linked| {
            side.attend(linked)
        })?;
        report_file.write_report(&report)?;
        verdict(&args.address, &pilots)
    })
}

/// Runs the match on a thread of its own, and the window on this one.
fn show(
    desktop: Desktop,
    title: &str,
    overlays: bool,
    play: impl FnOnce(Clock, MatchSide) -> anyhow::Result<()> + Send,
) -> anyhow::Result<()> {
    let clock = Clock::start();
    let (match_side, window_side) = bridge(clock);
    std::thread::scope(|scope| {
        let playing = scope.spawn(move || play(clock, match_side));
        let shown = desktop.run(title, window_side, overlays);
        shown.and(
            playing
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    })
}

fn person(
    side: &MatchSide,
    identity: Identity,
    who: &args::Person,
    link: Profile,
    seed: u64,
    report_file: &Destination,
) -> LinkedPilot {
    let pilot = Pilot::with_screen(Crew::new(side.flyer(), report_file.is_wanted()));
    let callsign = who.callsign.as_deref().unwrap_or_default();
    Linked::new(
        Client::new(Duration::ZERO, identity, callsign, pilot),
        link,
        seed,
    )
}

/// The person at the window is the match's first station.
fn fly_hosted(
    clock: Clock,
    mut side: MatchSide,
    socket: Option<UdpSocket>,
    mut network: Match,
    run: &args::Run,
    report_file: &Destination,
) -> anyhow::Result<()> {
    // A host whose own pilot is put out goes on hosting the others.
    let is_alone = socket.is_none();
    let report = run_match(clock, socket, &mut network, run, |network| {
        let own = &mut network.stations[0].linked;
        side.attend(own)?;
        if is_alone && own.client.ending().is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    report_file.write_report(&report)?;
    report.pilots[0]
        .ended
        .clone()
        .map_or(Ok(()), |why| Err(anyhow::Error::msg(why)))
}
