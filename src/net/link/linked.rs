//! A client behind an emulated link.

use super::{Line, Profile};
use crate::net::{Client, Cockpit, Simulation};
use std::ops::Range;
use std::time::Duration;

/// Bytes so far, with each datagram's overhead.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub at: Duration,
    pub bytes_up: u64,
    pub bytes_down: u64,
}

impl Traffic {
    /// Bytes a second, up and down, since `earlier`.
    pub fn rates_since(&self, earlier: &Traffic) -> (f64, f64) {
        let seconds = self.at.saturating_sub(earlier.at).as_secs_f64().max(1e-3);
        let rate = |now: u64, then: u64| (now - then) as f64 / seconds;
        (
            rate(self.bytes_up, earlier.bytes_up),
            rate(self.bytes_down, earlier.bytes_down),
        )
    }
}

/// Driven just as a [`Client`] is, with everything it sends and receives passing through the link.
pub struct Linked<S: Simulation, C> {
    pub client: Client<S, C>,
    /// Times at which nothing gets through to the host, and from it.
    pub outages_up: Vec<Range<Duration>>,
    pub outages_down: Vec<Range<Duration>>,
    /// How fast the client's clock runs. 1.005 is half a per cent fast.
    pub clock_rate: f64,
    /// How long the client's clock has stood still, as it does while a laptop sleeps.
    pub slept: Duration,
    up: Line,
    down: Line,
    /// Stops when the client ends.
    updated_at: Duration,
    traffic_at_join: Option<Traffic>,
}

impl<S: Simulation, C: Cockpit<S>> Linked<S, C> {
    pub fn new(client: Client<S, C>, profile: Profile, seed: u64) -> Self {
        let mut seeds = fastrand::Rng::with_seed(seed);
        let (up, down) = (
            Line::new(profile, seeds.u64(..)),
            Line::new(profile, seeds.u64(..)),
        );
        Linked {
            client,
            outages_up: Vec::new(),
            outages_down: Vec::new(),
            clock_rate: 1.0,
            slept: Duration::ZERO,
            up,
            down,
            updated_at: Duration::ZERO,
            traffic_at_join: None,
        }
    }

    pub fn profile(&self) -> Profile {
        self.up.profile
    }

    /// Changes the link under a running client, which is not told.
    pub fn set_profile(&mut self, profile: Profile) {
        (self.up.profile, self.down.profile) = (profile, profile);
    }

    /// Lets nothing through, either way, for a time.
    pub fn black_out(&mut self, during: Range<Duration>) {
        self.outages_up.push(during.clone());
        self.outages_down.push(during);
    }

    /// Changes only the way from the host.
    pub fn set_downlink(&mut self, profile: Profile) {
        self.down.profile = profile;
    }

    /// All that has been sent into the link, lost or not.
    pub fn traffic(&self) -> Traffic {
        Traffic {
            at: self.updated_at,
            bytes_up: self.up.bytes_offered(),
            bytes_down: self.down.bytes_offered(),
        }
    }

    /// That, as it stood when the pilot first had control.
    pub fn traffic_at_join(&self) -> Option<Traffic> {
        self.traffic_at_join
    }

    /// Whether datagrams are still on their way to the host.
    pub fn is_sending(&self) -> bool {
        self.up.deadline().is_some()
    }

    pub fn handle_datagram(&mut self, now: Duration, datagram: Vec<u8>) {
        self.down.send(now, (), datagram);
    }

    pub fn update(&mut self, now: Duration) {
        let own_time = now.saturating_sub(self.slept).mul_f64(self.clock_rate);
        while let Some(datagram) = pass(&mut self.down, &self.outages_down, now) {
            self.client.handle_datagram(own_time, &datagram);
        }
        self.client.update(own_time);
        while let Some(datagram) = self.client.poll_transmit() {
            self.up.send(now, (), datagram);
        }
        if self.client.ending().is_none() {
            self.updated_at = now;
        }
        if self.traffic_at_join.is_none() && self.client.tally().join.is_some() {
            self.traffic_at_join = Some(self.traffic());
        }
    }

    pub fn poll_transmit(&mut self, now: Duration) -> Option<Vec<u8>> {
        pass(&mut self.up, &self.outages_up, now)
    }

    pub fn deadline(&self) -> Duration {
        // Rounded up, so that the client's own clock has surely reached its deadline.
        let client =
            self.client.deadline().div_f64(self.clock_rate) + self.slept + Duration::from_nanos(2);
        [self.up.deadline(), self.down.deadline()]
            .into_iter()
            .flatten()
            .fold(client, Duration::min)
    }
}

fn pass(line: &mut Line, outages: &[Range<Duration>], now: Duration) -> Option<Vec<u8>> {
    let is_out = outages.iter().any(|outage| outage.contains(&now));
    std::iter::from_fn(|| line.receive(now))
        .find(|_| !is_out)
        .map(|((), datagram)| datagram)
}
