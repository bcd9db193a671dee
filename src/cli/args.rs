//! The commands and their options. Outside scripts depend on these names.

use crate::content;
use crate::frame::{CALLSIGN_BYTES_MAX, SEATS_MAX};
use crate::lab::{Hunter, PilotPlan, Sticks};
use crate::net::link::{BadProfile, Profile};
use crate::sim::{CRAFT_MAX, Rules};
use anyhow::Context;
use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand};
use std::net::SocketAddr;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

const LINKS: &str = "Fly through an emulated link: lan, broadband, wifi-bad, modem, modem-slow, \
    modem-bad, modem-far, or your own, as in rate=56k,rtt=150,jitter=10,loss=2%";

/// A space flight-combat game in which only the pilots' input crosses the network.
///
/// With no command it flies a melee against AI.
#[derive(Parser)]
#[command(name = "lightlag", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

impl Cli {
    pub fn into_command(self) -> Command {
        self.command
            .unwrap_or_else(|| Cli::parse_from(["lightlag", "fly"]).into_command())
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Fly at once, with no socket
    Fly(Fly),
    /// Host a match and fly in it
    Host(Host),
    /// Join a match and fly in it
    Join(Join),
    /// Host a match with no window
    Serve(Serve),
    /// Join a match with windowless pilots, each a full client
    Bot(Bot),
    /// Run a host and pilots on emulated links in virtual time, and measure them
    Lab(Lab),
    /// Run the simulation alone, as fast as it goes, with AI in every craft
    Simulate(Simulate),
}

#[derive(Args)]
pub struct Fly {
    #[command(flatten)]
    pub battle: Battle,
    /// Add this many bot clients, on the same kind of link, to see prediction at work
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = count(0, SEATS_MAX - 1))]
    pub pilots: usize,
    #[arg(long, value_name = "PROFILE", help = LINKS)]
    pub link: Option<Profile>,
    #[command(flatten)]
    pub person: Person,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Host {
    #[command(flatten)]
    pub serve: Serve,
    #[command(flatten)]
    pub person: Person,
}

#[derive(Args)]
pub struct Join {
    /// The host's name or address, with :PORT unless that is 28800
    pub address: String,
    #[arg(long, value_name = "PROFILE", help = LINKS)]
    pub link: Option<Profile>,
    #[command(flatten)]
    pub person: Person,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub battle: Battle,
    /// Where to listen [default: every address, port 28800]
    #[arg(long, value_name = "ADDR", value_parser = listen_address)]
    pub listen: Option<SocketAddr>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Bot {
    /// The host's name or address, with :PORT unless that is 28800
    pub address: String,
    /// How many pilots
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(1, SEATS_MAX))]
    pub count: usize,
    /// Seeds the emulated links and the pilots' hands
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    #[command(flatten)]
    pub bots: Bots,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Lab {
    #[command(flatten)]
    pub battle: Battle,
    /// How many pilots
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = count(1, SEATS_MAX))]
    pub pilots: usize,
    #[command(flatten)]
    pub bots: Bots,
    /// One emulated line that all of the host's traffic shares
    #[arg(long, value_name = "PROFILE")]
    pub host_link: Option<Profile>,
    /// Draw horizon, bandwidth and warp over time
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Simulate {
    #[command(flatten)]
    pub battle: Battle,
    /// How many ticks, at 60 to a second of the match [default: 3600, unless --seconds is given]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Battle {
    /// A built-in mission, or the path of a mission file
    #[arg(default_value = "melee")]
    mission: String,
    /// AI fighters fill the battle up to this many craft, as densely at any number
    #[arg(long, value_name = "N", value_parser = count(0, CRAFT_MAX))]
    craft: Option<usize>,
    /// The match's seed [default: 1 in the lab and simulate, otherwise random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Battle {
    pub fn rules(&self, default_seed: u64) -> anyhow::Result<Rules> {
        let rules = content::mission(&self.mission)?;
        Ok(Rules {
            seed: self.seed.unwrap_or(default_seed),
            craft: self.craft.unwrap_or(rules.craft),
            ..rules
        })
    }
}

#[derive(Args)]
pub struct Threads {
    /// Threads for the simulation. More than one helps from a few thousand craft, and changes no result
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(1, 256))]
    threads: usize,
}

impl Threads {
    /// Runs `work` where the steps that it takes can use the threads.
    pub fn run<T: Send>(
        &self,
        work: impl FnOnce() -> anyhow::Result<T> + Send,
    ) -> anyhow::Result<T> {
        if self.threads == 1 {
            return work();
        }
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()?
            .install(work)
    }
}

#[derive(Args)]
pub struct Person {
    /// The name that other pilots see
    #[arg(long, value_name = "NAME", value_parser = callsign)]
    pub callsign: Option<String>,
}

#[derive(Args)]
pub struct Run {
    /// Stop cleanly after this long; the lab counts virtual seconds, 60 by default
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// Write a report, as JSON, on exit
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

impl Run {
    pub fn is_over(&self, now: Duration) -> bool {
        self.seconds.is_some_and(|end| now >= end)
    }
}

#[derive(Clone)]
pub struct Links(Vec<Profile>);

#[derive(Args)]
pub struct Bots {
    #[arg(long, value_name = "PROFILE,...", value_parser = links, help = format!("{LINKS}. A list is dealt to the pilots in turn"))]
    link: Vec<Links>,
    /// Fly from a recording, a folder of them, `synthetic` or `noise`, instead of hunting
    #[arg(long, value_name = "PATH")]
    stick: Option<PathBuf>,
    /// The first N pilots hunt, whatever --stick says
    #[arg(long, value_name = "N", default_value_t = 0)]
    hunters: usize,
    /// The last N pilots' sticks are white noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    noisy: usize,
    /// That pilot, counted from 0, joins late
    #[arg(long, value_name = "PILOT:SECONDS", value_parser = join_at)]
    join_at: Vec<(usize, Duration)>,
    /// Nothing gets through to or from that pilot for a time
    #[arg(long, value_name = "PILOT:START:SECONDS", value_parser = blackout)]
    blackout: Vec<(usize, Range<Duration>)>,
}

impl Bots {
    pub fn plans(
        &self,
        count: usize,
        seed: u64,
        default_link: Profile,
    ) -> anyhow::Result<Vec<PilotPlan>> {
        let sticks = self.stick.as_deref().map(Sticks::named).transpose()?;
        let links: Vec<Profile> = self.link.iter().flat_map(|links| links.0.clone()).collect();
        let plan = |pilot: usize| {
            let link = if links.is_empty() {
                default_link
            } else {
                links[pilot % links.len()]
            };
            let sticks = if count - pilot <= self.noisy {
                Some(&Sticks::Noise)
            } else {
                sticks.as_ref()
            };
            match sticks.filter(|_| pilot >= self.hunters) {
                Some(sticks) => PilotPlan::new(sticks.deal(pilot, seed), link),
                None => PilotPlan::new(Hunter::default(), link),
            }
        };
        let mut plans: Vec<_> = (0..count).map(plan).collect();
        let missing = |option: &str, pilot| {
            format!(
                "{option} names pilot {pilot}, but the pilots are 0 to {}",
                count - 1
            )
        };
        for &(pilot, time) in &self.join_at {
            plans
                .get_mut(pilot)
                .with_context(|| missing("--join-at", pilot))?
                .joins_at = time;
        }
        for (pilot, during) in self.blackout.iter().cloned() {
            plans
                .get_mut(pilot)
                .with_context(|| missing("--blackout", pilot))?
                .blackouts
                .push(during);
        }
        Ok(plans)
    }
}

fn count(min: usize, max: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(min as u64..=max as u64)
}

fn links(text: &str) -> Result<Links, BadProfile> {
    Profile::list(text).map(Links)
}

fn seconds(text: &str) -> Result<Duration, String> {
    // Thirty years, so that sums of these cannot overflow.
    let seconds = text
        .trim()
        .parse()
        .ok()
        .filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("`{text}` is not a number of seconds"))
}

fn join_at(text: &str) -> Result<(usize, Duration), String> {
    let (pilot, time) = pilot_and_rest(text)?;
    Ok((pilot, seconds(time)?))
}

fn blackout(text: &str) -> Result<(usize, Range<Duration>), String> {
    let (pilot, times) = pilot_and_rest(text)?;
    let (start, length) = times
        .split_once(':')
        .ok_or("it needs a pilot, a start and a length, as in 0:30:20")?;
    Ok((pilot, seconds(start)?..seconds(start)? + seconds(length)?))
}

fn pilot_and_rest(text: &str) -> Result<(usize, &str), String> {
    let parts = text
        .split_once(':')
        .and_then(|(pilot, rest)| Some((pilot.trim().parse().ok()?, rest)));
    parts.ok_or_else(|| "it must begin with a pilot's number and a colon".to_owned())
}

fn listen_address(text: &str) -> Result<SocketAddr, String> {
    let found = crate::runtime::resolve(text).map_err(|error| error.to_string())?;
    found
        .first()
        .copied()
        .ok_or_else(|| "it names no address".to_owned())
}

fn callsign(text: &str) -> Result<String, String> {
    let fits = text.len() <= CALLSIGN_BYTES_MAX;
    fits.then(|| text.to_owned())
        .ok_or_else(|| format!("it is longer than {CALLSIGN_BYTES_MAX} bytes"))
}
