//! The host: it seals a frame every tick by its own clock, and waits for nobody.

mod history;
mod inbox;
mod peer;
mod seats;

use super::coding::{Sealed, read_inputs};
use super::limits::{MESSAGE_BYTES_MAX, SILENCE_SECONDS_MAX};
use super::secure::{Admitted, Datagram, Gate, Version};
use super::talk::{Farewell, Message, Note};
use super::transport::{Connection, Malformed, Role};
use super::{Identity, Simulation, wire};
use crate::frame::{CALLSIGN_BYTES_MAX, Frame, Scope, SeatId, TICK_SECONDS, Tick};
use history::History;
use peer::Peer;
use seats::Seats;
use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

/// A host that wakes later than this was asleep. The match resumes rather than races to catch up.
const OVERSLEPT_SECONDS: f64 = 1.0;

/// Sees what happens on a host, as it happens.
pub trait Recorder<S: Simulation> {
    fn sealed(&mut self, _world: &S, _frame: &Frame<S::Input>, _events: &[S::Event]) {}
    fn event(&mut self, _event: HostEvent) {}
}

impl<S: Simulation> Recorder<S> for () {}

#[derive(Debug, PartialEq, Eq)]
pub enum HostEvent {
    Joined {
        seat: SeatId,
        callsign: String,
    },
    /// `why` is `None` if the pilot fell silent for good.
    Left {
        seat: SeatId,
        why: Option<Farewell>,
    },
    Desynced {
        seat: SeatId,
        tick: Tick,
    },
    Message {
        seat: SeatId,
        bytes: Vec<u8>,
    },
}

/// Call [`handle_datagram`](Self::handle_datagram) for each datagram that arrives and
/// [`update`](Self::update) by each [`deadline`](Self::deadline). After either, send all that
/// [`poll_transmit`](Self::poll_transmit) gives. Times count from any fixed moment.
pub struct Host<S: Simulation, R = ()> {
    world: S,
    recorder: R,
    /// When tick zero was, or would have been, sealed.
    epoch: f64,
    history: History<S>,
    seats: Seats<S::Input>,
    gate: Gate,
    peers: BTreeMap<SocketAddr, Peer>,
    outbox: VecDeque<(SocketAddr, Vec<u8>)>,
    events: Vec<S::Event>,
    strays: u64,
    is_open: bool,
}

impl<S: Simulation, R: Recorder<S>> Host<S, R> {
    /// Starts a match from `world`, which must stand on a key tick.
    pub fn new(now: Duration, identity: Identity, world: S, recorder: R) -> Self {
        assert!(world.tick().is_key(), "a match starts on a key tick");
        Host {
            epoch: now.as_secs_f64() - world.tick().seconds(),
            history: History::new(&world),
            world,
            recorder,
            seats: Seats::default(),
            gate: Gate::new(identity, Version::of(S::VERSION)),
            peers: BTreeMap::new(),
            outbox: VecDeque::new(),
            events: Vec::new(),
            strays: 0,
            is_open: true,
        }
    }

    pub fn world(&self) -> &S {
        &self.world
    }

    pub fn recorder(&self) -> &R {
        &self.recorder
    }

    pub fn recorder_mut(&mut self) -> &mut R {
        &mut self.recorder
    }

    /// Datagrams dropped as damaged, repeated, forged or meant for someone else.
    pub fn strays(&self) -> u64 {
        self.strays
    }

    pub fn deadline(&self) -> Duration {
        Duration::from_secs_f64(self.epoch + (self.world.tick() + 1).seconds())
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.outbox.pop_front()
    }

    /// Sends a reliable message. Returns false if it is too long, or its pilot is gone or far behind.
    pub fn send_message(&mut self, seat: SeatId, bytes: &[u8]) -> bool {
        let message = wire::encode(&Message::Game(bytes.to_vec()));
        let peer = self.peers.values_mut().find(|peer| peer.seat == seat);
        bytes.len() <= MESSAGE_BYTES_MAX
            && peer.is_some_and(|peer| peer.connection.send_message(&message))
    }

    /// Tells every pilot that the match is over. Nothing more is sealed, and nobody is let in.
    pub fn close(&mut self) {
        self.is_open = false;
        for (address, peer) in std::mem::take(&mut self.peers) {
            self.bid_farewell(address, peer.connection, Farewell::HostQuit);
        }
    }

    pub fn update(&mut self, now: Duration) {
        if now < self.deadline() {
            return;
        }
        let overdue = (now - self.deadline()).as_secs_f64();
        if !self.is_open {
            self.epoch += overdue + TICK_SECONDS;
            return;
        }
        if overdue > OVERSLEPT_SECONDS {
            self.epoch += overdue - TICK_SECONDS / 2.0;
        }
        while self.deadline() <= now {
            self.seal();
        }
        self.serve_peers(now.as_secs_f64());
    }

    fn seal(&mut self) {
        let frame = self.seats.seal(self.world.tick() + 1);
        self.events.clear();
        self.world.step(&frame, Scope::Full, &mut self.events);
        self.recorder.sealed(&self.world, &frame, &self.events);
        let checksum = if frame.tick.is_key() {
            self.world.checksum() as u32
        } else {
            0
        };
        let coded = self.history.record(&self.world, Sealed { frame, checksum });
        for peer in self.peers.values_mut() {
            peer.connection.send_frame(&coded);
        }
    }

    fn serve_peers(&mut self, now: f64) {
        let mut departures = Vec::new();
        for (&address, peer) in &mut self.peers {
            if peer.connection.unanswered(now) > SILENCE_SECONDS_MAX {
                departures.push((address, None));
            } else if let Err(why) = peer.keep_up(now, &self.history) {
                departures.push((address, Some(why)));
            }
            let inbox = self.seats.inbox(peer.seat);
            while let Some(datagram) = peer.poll_transmit(now, inbox, &self.history) {
                self.outbox.push_back((address, datagram));
            }
        }
        for (address, why) in departures {
            self.dismiss(now, address, why);
        }
    }

    pub fn handle_datagram(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        let parsed = Datagram::parse(datagram).filter(|_| self.is_open);
        if parsed
            .and_then(|datagram| self.route(now.as_secs_f64(), from, &datagram))
            .is_none()
        {
            self.strays += 1;
        }
    }

    /// `None` if the datagram was of no use.
    fn route(&mut self, now: f64, from: SocketAddr, datagram: &Datagram) -> Option<()> {
        match *datagram {
            Datagram::Hello { version, rest } => {
                let reply = self.gate.hello(now, from, version, rest)?;
                self.outbox.push_back((from, reply));
            }
            Datagram::Finish(message) => {
                let admitted = self.gate.finish(from, message)?;
                self.admit(now, from, admitted);
            }
            Datagram::Sealed(sealed) if self.peers.contains_key(&from) => {
                let packet = self.peers.get_mut(&from)?.connection.cipher.open(sealed)?;
                self.hear(now, from, packet);
            }
            Datagram::Sealed(_) => {
                // Perhaps a pilot whose address has changed.
                self.outbox
                    .push_back((from, self.gate.challenge(now, from)));
                return None;
            }
            Datagram::Move { cookie, id, sealed } if self.gate.is_proven(now, from, &cookie) => {
                let known = self
                    .peers
                    .iter_mut()
                    .find(|(_, peer)| peer.connection.cipher.id() == id);
                let Some((&old, peer)) = known else {
                    self.outbox
                        .push_back((from, Datagram::Unknown(id).to_bytes()));
                    return None;
                };
                let cipher = &mut peer.connection.cipher;
                let packet = cipher
                    .open(sealed)
                    .filter(|(number, _)| cipher.is_newest(*number))?;
                let peer = self.peers.remove(&old)?;
                self.dismiss(now, from, None);
                self.peers.insert(from, peer);
                self.hear(now, from, packet);
            }
            _ => return None,
        }
        Some(())
    }

    fn admit(&mut self, now: f64, from: SocketAddr, admitted: Admitted) {
        let connection = Connection::new(now, admitted.cipher, Role::Host);
        let callsign = String::from_utf8_lossy(&admitted.greeting);
        let callsign = callsign[..callsign.floor_char_boundary(CALLSIGN_BYTES_MAX)].to_owned();
        let seat = self.seats.of(admitted.key);
        // A pilot who comes back before the host has missed them keeps their craft as it flies.
        let earlier = self
            .peers
            .extract_if(.., |_, peer| Some(peer.seat) == seat)
            .next();
        if let Some((address, peer)) = earlier {
            self.bid_farewell(address, peer.connection, Farewell::Replaced);
        }
        self.dismiss(now, from, None);
        let Some(seat) = self.seats.take(now, admitted.key, &callsign) else {
            return self.bid_farewell(from, connection, Farewell::Full);
        };
        self.peers
            .insert(from, Peer::new(now, connection, seat, &self.history));
        self.recorder.event(HostEvent::Joined { seat, callsign });
    }

    fn hear(&mut self, now: f64, from: SocketAddr, (number, packet): (u64, Vec<u8>)) {
        match self.read_packet(now, from, number, &packet) {
            Ok(None) => {}
            Ok(Some(why)) => self.dismiss(now, from, Some(why)),
            Err(Malformed) => self.dismiss(now, from, Some(Farewell::Malformed)),
        }
    }

    /// Returns the pilot's farewell, if the packet held one.
    fn read_packet(
        &mut self,
        now: f64,
        from: SocketAddr,
        number: u64,
        packet: &[u8],
    ) -> Result<Option<Farewell>, Malformed> {
        let Some(peer) = self.peers.get_mut(&from) else {
            return Ok(None);
        };
        let (seat, sealed) = (peer.seat, self.world.tick());
        for note in peer.connection.read(now, number, packet)? {
            match wire::decode(note) {
                Some(Note::Inputs {
                    newest,
                    count,
                    coded,
                }) => {
                    let inputs = read_inputs(count.into(), &coded).ok_or(Malformed)?;
                    self.seats.inbox(seat).receive(
                        now - self.epoch,
                        sealed,
                        newest.near(sealed),
                        &inputs,
                    );
                }
                Some(Note::Farewell(why)) => return Ok(Some(why)),
                _ => return Err(Malformed),
            }
        }
        while let Some(message) = peer.connection.take_message()? {
            self.recorder
                .event(match wire::decode(&message).ok_or(Malformed)? {
                    Message::Desync(tick) => {
                        peer.wants_repair = Some(tick);
                        HostEvent::Desynced { seat, tick }
                    }
                    Message::Game(bytes) => HostEvent::Message { seat, bytes },
                });
        }
        Ok(None)
    }

    /// Ends the connection at `address`, if there is one, and takes its craft out of the match.
    fn dismiss(&mut self, now: f64, address: SocketAddr, why: Option<Farewell>) {
        let Some(Peer {
            seat, connection, ..
        }) = self.peers.remove(&address)
        else {
            return;
        };
        self.seats.vacate(now, seat);
        self.recorder.event(HostEvent::Left { seat, why });
        if let Some(why) = why.filter(|&why| why != Farewell::Left) {
            self.bid_farewell(address, connection, why);
        }
    }

    fn bid_farewell(&mut self, address: SocketAddr, connection: Connection, why: Farewell) {
        self.outbox.extend(
            why.datagrams(connection)
                .map(|datagram| (address, datagram)),
        );
    }
}
