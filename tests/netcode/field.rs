//! A match of tag that a test can meddle with.

use crate::game::{Pad, Tag};
use lightlag::frame::{Frame, SeatId, Tick};
use lightlag::net::link::{Linked, Network, Profile};
use lightlag::net::{
    Client, Cockpit, Desync, Host, HostEvent, Identity, Phase, Recorder, Simulation, Tally, Worlds,
};
use std::collections::BTreeMap;
use std::time::Duration;

pub fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count)
}

/// Turns and dashes at random, and remembers all that it is told.
pub struct Player {
    random: fastrand::Rng,
    heading: u8,
    pub turn_chance: f32,
    pub dash_chance: f32,
    pub checksums: BTreeMap<Tick, u64>,
    pub horizons: Vec<u64>,
    pub desyncs: Vec<Desync>,
    pub messages: Vec<Vec<u8>>,
}

impl Player {
    pub fn new(seed: u64) -> Self {
        Player {
            random: fastrand::Rng::with_seed(seed),
            heading: 0,
            turn_chance: 0.3,
            dash_chance: 0.02,
            checksums: BTreeMap::new(),
            horizons: Vec::new(),
            desyncs: Vec::new(),
            messages: Vec::new(),
        }
    }
}

impl Cockpit<Tag> for Player {
    fn input(&mut self, worlds: &Worlds<Tag>) -> Pad {
        self.horizons.push(worlds.horizon() + 1);
        if self.random.f32() < self.turn_chance {
            self.heading = self.random.u8(..8);
        }
        Pad {
            heading: self.heading,
            dash: self.random.f32() < self.dash_chance,
        }
    }

    fn confirmed(&mut self, worlds: &Worlds<Tag>, frame: &Frame<Pad>, _: &[SeatId]) {
        if frame.tick.is_key() {
            self.checksums
                .insert(frame.tick, worlds.confirmed().checksum());
        }
    }

    fn repaired(&mut self, desync: Desync) {
        self.desyncs.push(desync);
    }

    fn message(&mut self, bytes: Vec<u8>) {
        self.messages.push(bytes);
    }
}

#[derive(Default)]
pub struct Ledger {
    pub checksums: BTreeMap<Tick, u64>,
    pub events: Vec<HostEvent>,
    pub last_frame: Frame<Pad>,
}

impl Recorder<Tag> for Ledger {
    fn sealed(&mut self, world: &Tag, frame: &Frame<Pad>, _: &[SeatId]) {
        self.last_frame = frame.clone();
        if frame.tick.is_key() {
            self.checksums.insert(frame.tick, world.checksum());
        }
    }

    fn event(&mut self, event: HostEvent) {
        self.events.push(event);
    }
}

pub struct Field {
    pub network: Network<Tag, Ledger, Player>,
    pub now: Duration,
    seed: u64,
}

impl Field {
    pub fn new(links: &[Profile]) -> Self {
        Field::with(Tag::default(), 1, links)
    }

    pub fn with(world: Tag, seed: u64, links: &[Profile]) -> Self {
        let host = Host::new(
            Duration::ZERO,
            Identity::generate(),
            world,
            Ledger::default(),
        );
        let mut field = Field {
            network: Network::new(host, Profile::DIRECT, seed),
            now: Duration::ZERO,
            seed,
        };
        for &link in links {
            field.join(link, Identity::generate(), 1.0);
        }
        field
    }

    /// Returns the new pilot's number.
    pub fn join(&mut self, link: Profile, identity: Identity, clock_rate: f64) -> usize {
        let number = self.network.stations.len();
        let seed = self.seed * 1000 + number as u64;
        let client = Client::new(
            self.now.mul_f64(clock_rate),
            identity,
            &format!("runner {number}"),
            Player::new(seed),
        );
        let mut linked = Linked::new(client, link, seed);
        linked.clock_rate = clock_rate;
        self.network.add(linked);
        number
    }

    pub fn run(&mut self, length: f64) {
        self.now += seconds(length);
        self.network.run_until(self.now);
    }

    pub fn linked(&mut self, pilot: usize) -> &mut Linked<Tag, Player> {
        &mut self.network.stations[pilot].linked
    }

    pub fn client(&self, pilot: usize) -> &Client<Tag, Player> {
        &self.network.stations[pilot].linked.client
    }

    pub fn player(&mut self, pilot: usize) -> &mut Player {
        self.linked(pilot).client.cockpit_mut()
    }

    pub fn tally(&self, pilot: usize) -> Tally {
        *self.client(pilot).tally()
    }

    pub fn seat(&self, pilot: usize) -> SeatId {
        self.client(pilot).worlds().expect("it has joined").seat()
    }

    pub fn ledger(&self) -> &Ledger {
        self.network.host.recorder()
    }

    pub fn black_out(&mut self, pilot: usize, length: f64) {
        let during = self.now..self.now + seconds(length);
        self.linked(pilot).black_out(during);
    }

    /// The 95th percentile of a pilot's horizon over the next while, in milliseconds.
    pub fn horizon_ms_over(&mut self, pilot: usize, length: f64) -> u64 {
        self.player(pilot).horizons.clear();
        self.run(length);
        let horizons = &mut self.player(pilot).horizons;
        horizons.sort_unstable();
        horizons[horizons.len() * 95 / 100] * 1000 / 60
    }

    /// The pilot is in control, near the present, and in the host's world.
    #[track_caller]
    pub fn assert_in_step(&self, pilot: usize) {
        let client = self.client(pilot);
        assert_eq!(client.phase(), Phase::Flying, "pilot {pilot}");
        let (tick, checksum) = client
            .cockpit()
            .checksums
            .last_key_value()
            .expect("a key tick has passed");
        assert!(
            self.network.host.world().tick().since(*tick) < 240,
            "pilot {pilot} is behind"
        );
        assert_eq!(
            self.ledger().checksums.get(tick),
            Some(checksum),
            "pilot {pilot}"
        );
        assert!(
            self.ledger()
                .last_frame
                .control(self.seat(pilot))
                .input()
                .is_some(),
            "pilot {pilot} is not heard"
        );
    }
}
