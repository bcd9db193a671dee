//! A client's line to its host: dialing, following a change of address, and giving up.

use super::{Ending, Tally};
use crate::frame::{CALLSIGN_BYTES_MAX, TICK_SECONDS};
use crate::net::limits::{DIAL_SECONDS_MAX, HORIZON_TICKS_MAX, SILENCE_SECONDS_MAX};
use crate::net::secure::{Cookie, Datagram, Dial, Dialed, Version};
use crate::net::transport::{Connection, Role};
use crate::net::{Farewell, Identity};

/// Anyone can forge a challenge, a refusal or a denial, so each counts only after this much silence.
const DOUBT_SECONDS: f64 = 0.25;
const DENIAL_SECONDS: f64 = 1.0;
const REFUSAL_SECONDS: f64 = 4.0;
/// Past this, even a perfect link has a horizon at its limit.
const ROUND_TRIP_SECONDS_MAX: f64 = (HORIZON_TICKS_MAX - 30) as f64 * TICK_SECONDS;

enum State {
    Dialing { dial: Box<Dial>, since: f64 },
    Connected(Box<Connection>),
    Ended(Ending),
}

pub struct Line {
    identity: Identity,
    version: Version,
    callsign: String,
    state: State,
    /// The host's proof of our new address, to be shown until it answers there.
    cookie: Option<(Cookie, f64)>,
    refused_at: f64,
}

impl Line {
    pub fn new(now: f64, identity: Identity, version: Version, callsign: &str) -> Self {
        let callsign = callsign[..callsign.floor_char_boundary(CALLSIGN_BYTES_MAX)].to_owned();
        let state = State::Dialing {
            dial: Box::new(Dial::new(&identity, version, callsign.as_bytes())),
            since: now,
        };
        Line {
            identity,
            version,
            callsign,
            state,
            cookie: None,
            refused_at: f64::NEG_INFINITY,
        }
    }

    pub fn connection(&self) -> Option<&Connection> {
        if let State::Connected(connection) = &self.state {
            Some(connection)
        } else {
            None
        }
    }

    pub fn connection_mut(&mut self) -> Option<&mut Connection> {
        if let State::Connected(connection) = &mut self.state {
            Some(connection)
        } else {
            None
        }
    }

    pub fn ending(&self) -> Option<&Ending> {
        if let State::Ended(ending) = &self.state {
            Some(ending)
        } else {
            None
        }
    }

    pub fn note_refusal(&mut self, now: f64) {
        self.refused_at = now;
    }

    /// Returns the number and contents of the packet in `datagram`, if it holds one.
    pub fn handle(
        &mut self,
        now: f64,
        datagram: &[u8],
        tally: &mut Tally,
    ) -> Option<(u64, Vec<u8>)> {
        let datagram = Datagram::parse(datagram)?;
        if let State::Connected(connection) = &mut self.state {
            let silence = connection.silence(now);
            match datagram {
                Datagram::Sealed(sealed) => return connection.cipher.open(sealed),
                Datagram::Challenge(cookie) if silence > DOUBT_SECONDS => {
                    self.cookie = Some((cookie, now))
                }
                Datagram::Unknown(id)
                    if id == connection.cipher.id() && silence > DENIAL_SECONDS =>
                {
                    // The host has forgotten us, but our key still owns the seat.
                    tally.disconnects += 1;
                    *self = Line::new(now, self.identity.clone(), self.version, &self.callsign);
                }
                _ => {}
            }
            return None;
        }
        let mut packet = None;
        self.state = match std::mem::replace(&mut self.state, State::Ended(Ending::NoAnswer)) {
            State::Dialing { dial, since } => match dial.handle(&datagram) {
                Dialed::Waiting(dial) => State::Dialing {
                    dial: dial.into(),
                    since,
                },
                Dialed::Answered(dial) => State::Dialing {
                    dial: dial.into(),
                    since: now,
                },
                Dialed::WrongVersion(theirs) => State::Ended(Ending::WrongVersion {
                    theirs: theirs.to_string(),
                    ours: self.version.to_string(),
                }),
                Dialed::Connected(cipher, first) => {
                    packet = Some(first);
                    State::Connected(Box::new(Connection::new(now, cipher, Role::Client)))
                }
            },
            ended => ended,
        };
        packet
    }

    /// The handshake's next datagram, if one is due.
    ///
    /// # Errors
    /// It is time to give up.
    pub fn poll(&mut self, now: f64) -> Result<Option<Vec<u8>>, Ending> {
        match &mut self.state {
            State::Dialing { since, .. } if now - *since > DIAL_SECONDS_MAX => {
                Err(Ending::NoAnswer)
            }
            State::Dialing { dial, .. } => Ok(dial.poll_transmit(now)),
            State::Connected(connection) => {
                let silent_seconds = connection.silence(now);
                let is_refused = now - self.refused_at < 1.0;
                if silent_seconds
                    > if is_refused {
                        REFUSAL_SECONDS
                    } else {
                        SILENCE_SECONDS_MAX
                    }
                {
                    return Err(Ending::HostGone { silent_seconds });
                }
                match connection.gauge().settled_round_trip() {
                    Some(round_trip_seconds) if round_trip_seconds > ROUND_TRIP_SECONDS_MAX => {
                        Err(Ending::TooFar { round_trip_seconds })
                    }
                    _ => Ok(None),
                }
            }
            State::Ended(_) => Ok(None),
        }
    }

    /// The datagram that carries a sealed packet, with proof of our address if the host wants it.
    pub fn address(&mut self, now: f64, sealed: Vec<u8>) -> Vec<u8> {
        let State::Connected(connection) = &self.state else {
            return sealed;
        };
        self.cookie.take_if(|(_, given_at)| {
            now - *given_at > connection.silence(now).min(DIAL_SECONDS_MAX)
        });
        match self.cookie {
            Some((cookie, _)) => Datagram::Move {
                cookie,
                id: connection.cipher.id(),
                sealed: &sealed,
            }
            .to_bytes(),
            None => sealed,
        }
    }

    /// Returns the datagrams that tell the host. The first ending stands.
    pub fn end(&mut self, ending: Ending) -> Vec<Vec<u8>> {
        let ending = self.ending().cloned().unwrap_or(ending);
        match std::mem::replace(&mut self.state, State::Ended(ending)) {
            State::Connected(connection) => Farewell::Left.datagrams(*connection).collect(),
            _ => Vec::new(),
        }
    }
}
