//! A host and its pilots on emulated links, in virtual time. A seed repeats the whole run.

use super::{Crew, Flyer, LinkedPilot, Match, Report};
use crate::frame::TICK_SECONDS;
use crate::net::link::{Linked, Profile, Traffic};
use crate::net::{Client, Host, Identity};
use crate::session::{Pilot, Referee};
use crate::sim::{Rules, World};
use std::ops::Range;
use std::time::{Duration, Instant};

/// One test pilot, and what befalls it.
pub struct PilotPlan {
    pub flyer: Box<dyn Flyer>,
    pub link: Profile,
    pub joins_at: Duration,
    pub blackouts: Vec<Range<Duration>>,
}

impl PilotPlan {
    pub fn new(flyer: impl Flyer + 'static, link: Profile) -> Self {
        PilotPlan {
            flyer: Box::new(flyer),
            link,
            joins_at: Duration::ZERO,
            blackouts: Vec::new(),
        }
    }

    /// The pilot's client, with a key of its own. Its luck depends on `number` and `seed` alone.
    pub fn build(self, number: usize, seed: u64, keeps_checksums: bool) -> LinkedPilot {
        let pilot = Pilot::new(Crew::new(self.flyer, keeps_checksums));
        let client = Client::new(
            self.joins_at,
            Identity::generate(),
            &format!("Bot {}", number + 1),
            pilot,
        );
        let luck = fastrand::Rng::with_seed(!seed).u64(..) ^ number as u64;
        let mut linked = Linked::new(client, self.link, luck);
        self.blackouts
            .into_iter()
            .for_each(|during| linked.black_out(during));
        linked
    }
}

pub struct Experiment {
    pub rules: Rules,
    pub pilots: Vec<PilotPlan>,
    /// One line that all of the host's traffic shares.
    pub host_link: Profile,
}

impl Experiment {
    pub fn start(self) -> Lab {
        let seed = self.rules.seed;
        let host = Host::new(
            Duration::ZERO,
            Identity::generate(),
            World::new(self.rules),
            Referee::new(true),
        );
        let mut network = Match::new(host, self.host_link, seed);
        let traffic = vec![Traffic::default(); self.pilots.len()];
        for (number, plan) in self.pilots.into_iter().enumerate() {
            network.add(plan.build(number, seed, true));
        }
        Lab {
            network,
            timeline: Vec::new(),
            traffic,
            now: Duration::ZERO,
            began: Instant::now(),
        }
    }

    /// Runs it for `seconds`, and reports.
    pub fn run(self, seconds: u64) -> Report {
        let mut lab = self.start();
        lab.run_until(Duration::from_secs(seconds));
        lab.report()
    }
}

/// One pilot's worst moments in one second, and its traffic.
#[derive(Clone, Copy)]
pub struct Second {
    pub horizon_ms: f64,
    pub up_bytes_per_s: f64,
    pub down_bytes_per_s: f64,
    pub warp_raw_m: f64,
    pub warp_shown_m: f64,
}

/// An experiment under way.
pub struct Lab {
    pub network: Match,
    /// For each second, each pilot who had joined by then.
    pub timeline: Vec<Vec<Second>>,
    traffic: Vec<Traffic>,
    now: Duration,
    began: Instant,
}

impl Lab {
    pub fn now(&self) -> Duration {
        self.now
    }

    pub fn run_until(&mut self, end: Duration) {
        while self.now < end {
            self.now = Duration::from_secs(self.now.as_secs() + 1).min(end);
            self.network.run_until(self.now);
            if self.now.subsec_nanos() == 0 {
                self.sample();
            }
        }
    }

    pub fn report(&self) -> Report {
        let pilots = self.network.stations.iter().map(|station| &station.linked);
        Report::new(&self.network.host.recorder().tally, self.began.elapsed()).with_pilots(pilots)
    }

    fn sample(&mut self) {
        let pilots = self.network.stations.iter_mut().zip(&mut self.traffic);
        let second = pilots.filter_map(|(station, earlier)| {
            let linked = &mut station.linked;
            let (up_bytes_per_s, down_bytes_per_s) = linked.traffic().rates_since(earlier);
            *earlier = linked.traffic();
            linked.client.tally().join?;
            let meter = &mut linked.client.cockpit_mut().hands.meter;
            Some(Second {
                horizon_ms: f64::from(meter.horizon_ticks.take_peak()) * TICK_SECONDS * 1000.0,
                up_bytes_per_s,
                down_bytes_per_s,
                warp_raw_m: meter.warp_raw_m.take_peak().into(),
                warp_shown_m: meter.warp_shown_m.take_peak().into(),
            })
        });
        self.timeline.push(second.collect());
    }
}
