//! The host's side of the handshake. Until a sender has shown that it can receive at its address,
//! it gets no memory, no key exchange and no reply larger than its request.

use super::datagram::Cookie;
use super::identity::{random_secret, read_step, write_step};
use super::{Cipher, Datagram, Identity, PublicKey, Version};
use crate::net::limits::{DIAL_SECONDS_MAX, HANDSHAKES_MAX};
use blake2::Blake2sMac;
use blake2::digest::{KeyInit, Mac, consts::U16};
use std::collections::BTreeMap;
use std::net::SocketAddr;

/// A cookie is good in its own period and the next.
const COOKIE_PERIOD_SECONDS: f64 = 30.0;

pub struct Gate {
    identity: Identity,
    version: Version,
    cookie_secret: [u8; 32],
    pending: BTreeMap<SocketAddr, Pending>,
}

struct Pending {
    noise: snow::HandshakeState,
    hello: Vec<u8>,
    welcome: Vec<u8>,
    since: f64,
}

/// A sender that has finished the handshake.
pub struct Admitted {
    pub cipher: Cipher,
    pub key: PublicKey,
    pub greeting: Vec<u8>,
}

impl Gate {
    pub fn new(identity: Identity, version: Version) -> Self {
        Gate {
            identity,
            version,
            cookie_secret: random_secret(),
            pending: BTreeMap::new(),
        }
    }

    /// Asks the sender to prove its address. No valid datagram is shorter than this reply.
    pub fn challenge(&self, now: f64, from: SocketAddr) -> Vec<u8> {
        Datagram::Challenge(self.mac(now, from).finalize().into_bytes().into()).to_bytes()
    }

    pub fn is_proven(&self, now: f64, from: SocketAddr, cookie: &Cookie) -> bool {
        [now, now - COOKIE_PERIOD_SECONDS]
            .into_iter()
            .any(|issued| self.mac(issued, from).verify_slice(cookie).is_ok())
    }

    /// The reply to a `Hello`, if it deserves one.
    pub fn hello(
        &mut self,
        now: f64,
        from: SocketAddr,
        version: Version,
        rest: &[u8],
    ) -> Option<Vec<u8>> {
        if version != self.version {
            return Some(Datagram::WrongVersion(self.version).to_bytes());
        }
        let (cookie, hello) = rest.split_first_chunk()?;
        if !self.is_proven(now, from, cookie) {
            return Some(self.challenge(now, from));
        }
        self.pending
            .retain(|_, pending| now - pending.since < DIAL_SECONDS_MAX);
        if let Some(repeated) = self
            .pending
            .get(&from)
            .filter(|pending| pending.hello == hello)
        {
            return Some(repeated.welcome.clone());
        }
        if self.pending.len() >= HANDSHAKES_MAX {
            self.make_room();
        }
        let mut noise = self.identity.responder(&self.version);
        read_step(&mut noise, hello)?;
        let welcome = Datagram::Welcome(&write_step(&mut noise, &[])?).to_bytes();
        let pending = Pending {
            noise,
            hello: hello.to_vec(),
            welcome: welcome.clone(),
            since: now,
        };
        self.pending.insert(from, pending);
        Some(welcome)
    }

    pub fn finish(&mut self, from: SocketAddr, message: &[u8]) -> Option<Admitted> {
        let greeting = read_step(&mut self.pending.get_mut(&from)?.noise, message)?;
        let noise = self.pending.remove(&from)?.noise;
        let key = PublicKey(noise.get_remote_static()?.try_into().ok()?);
        Some(Admitted {
            cipher: Cipher::new(noise)?,
            key,
            greeting,
        })
    }

    /// Drops the oldest handshake of the machine that has most, so that none can keep others out.
    fn make_room(&mut self) {
        let all: Vec<_> = self
            .pending
            .iter()
            .map(|(&from, pending)| (from, pending.since))
            .collect();
        let greediest = all
            .chunk_by(|a, b| a.0.ip() == b.0.ip())
            .max_by_key(|same| same.len());
        let oldest = greediest.and_then(|same| same.iter().min_by(|a, b| a.1.total_cmp(&b.1)));
        self.pending
            .retain(|from, _| oldest.is_none_or(|(oldest, _)| from != oldest));
    }

    fn mac(&self, now: f64, from: SocketAddr) -> Blake2sMac<U16> {
        let period = (now / COOKIE_PERIOD_SECONDS).floor() as i64;
        Blake2sMac::new(&self.cookie_secret.into())
            .chain_update(period.to_be_bytes())
            .chain_update(from.to_string())
    }
}
