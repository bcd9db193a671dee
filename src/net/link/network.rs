//! A host and clients in one process, joined by emulated links instead of sockets.

use super::{Line, Linked, Profile};
use crate::net::{Cockpit, Host, Recorder, Simulation};
use std::collections::VecDeque;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

/// The discard-only prefix of RFC 6666, which no real sender has. A station's number goes in the
/// last bits.
const STATION_PREFIX: u128 = 0x0100 << 112;

/// One client of a [`Network`].
pub struct Station<S: Simulation, C> {
    pub linked: Linked<S, C>,
    /// Changing this changes the client's address, as a router may.
    pub port: u16,
    /// Its deadline, remembered because most stations have nothing to do at most moments.
    wakes_at: Duration,
}

/// Driven just as a [`Host`] is, so it runs in virtual time or in real time. Senders from outside
/// reach the same host.
pub struct Network<S: Simulation, R, C> {
    pub host: Host<S, R>,
    pub stations: Vec<Station<S, C>>,
    /// The host's own link, which all of its traffic shares.
    to_host: Line<SocketAddr>,
    from_host: Line<SocketAddr>,
    outbox: VecDeque<(SocketAddr, Vec<u8>)>,
}

impl<S: Simulation, R: Recorder<S>, C: Cockpit<S>> Network<S, R, C> {
    pub fn new(host: Host<S, R>, host_link: Profile, seed: u64) -> Self {
        let (to_host, from_host) = (Line::new(host_link, seed), Line::new(host_link, !seed));
        Network {
            host,
            stations: Vec::new(),
            to_host,
            from_host,
            outbox: VecDeque::new(),
        }
    }

    /// The client starts dialing at the time that it was made with.
    pub fn add(&mut self, linked: Linked<S, C>) {
        self.stations.push(Station {
            wakes_at: linked.deadline(),
            linked,
            port: 1,
        });
    }

    /// Takes a datagram from outside.
    pub fn handle_datagram(&mut self, now: Duration, from: SocketAddr, datagram: Vec<u8>) {
        if station_at(from).is_none() {
            self.to_host.send(now, from, datagram);
        }
    }

    /// A datagram for outside.
    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.outbox.pop_front()
    }

    pub fn deadline(&self) -> Duration {
        let lines = [self.to_host.deadline(), self.from_host.deadline()]
            .into_iter()
            .flatten();
        let stations = self.stations.iter().map(|station| station.wakes_at);
        lines
            .chain(stations)
            .fold(self.host.deadline(), Duration::min)
    }

    pub fn update(&mut self, now: Duration) {
        for (number, station) in (0..)
            .zip(&mut self.stations)
            .filter(|(_, s)| s.wakes_at <= now)
        {
            station.linked.update(now);
            let address = SocketAddr::new(
                Ipv6Addr::from_bits(STATION_PREFIX + number).into(),
                station.port,
            );
            while let Some(datagram) = station.linked.poll_transmit(now) {
                self.to_host.send(now, address, datagram);
            }
            station.wakes_at = station.linked.deadline();
        }
        while let Some((from, datagram)) = self.to_host.receive(now) {
            self.host.handle_datagram(now, from, &datagram);
        }
        self.host.update(now);
        while let Some((to, datagram)) = self.host.poll_transmit() {
            self.from_host.send(now, to, datagram);
        }
        while let Some((to, datagram)) = self.from_host.receive(now) {
            match station_at(to).and_then(|number| self.stations.get_mut(number)) {
                Some(station) if station.port == to.port() => {
                    station.linked.handle_datagram(now, datagram);
                    station.wakes_at = station.linked.deadline();
                }
                Some(_) => {}
                None => self.outbox.push_back((to, datagram)),
            }
        }
    }

    /// Jumps from deadline to deadline in virtual time, up to and including `end`.
    pub fn run_until(&mut self, end: Duration) {
        while let Some(now) = Some(self.deadline()).filter(|&now| now <= end) {
            self.update(now);
        }
    }
}

fn station_at(address: SocketAddr) -> Option<usize> {
    let IpAddr::V6(ip) = address.ip() else {
        return None;
    };
    u32::try_from(ip.to_bits().checked_sub(STATION_PREFIX)?)
        .ok()
        .map(|number| number as usize)
}
