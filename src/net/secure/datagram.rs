//! The outermost layout: which kind of datagram this is.

use crate::net::limits::DATAGRAM_BYTES_MAX;

/// Raised whenever the bytes of any layer of `net` change.
const PROTOCOL: u8 = 1;

/// Proves that its holder can receive at an address.
pub type Cookie = [u8; 16];
/// Names a connection when its address changes.
pub type ConnectionId = [u8; 8];

/// The protocol's number, then the game's name for its rules, padded with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(pub(super) [u8; 32]);

impl Version {
    pub fn of(game: &str) -> Self {
        let mut bytes = [0; 32];
        bytes[0] = PROTOCOL;
        bytes[1..=game.len()].copy_from_slice(game.as_bytes());
        Version(bytes)
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let game = self.0[1..]
            .split(|&byte| byte == 0)
            .next()
            .unwrap_or_default();
        write!(f, "{} (protocol {})", game.escape_ascii(), self.0[0])
    }
}

/// Every version keeps `WrongVersion` and the first 33 bytes of `Hello`, so that any two can
/// refuse each other plainly.
#[derive(Debug)]
pub enum Datagram<'a> {
    /// An encrypted packet. Its first bit is clear.
    Sealed(&'a [u8]),
    Hello {
        version: Version,
        rest: &'a [u8],
    },
    WrongVersion(Version),
    Challenge(Cookie),
    Welcome(&'a [u8]),
    Finish(&'a [u8]),
    /// A sealed packet from a new address, with proof of that address.
    Move {
        cookie: Cookie,
        id: ConnectionId,
        sealed: &'a [u8],
    },
    /// The host has no such connection.
    Unknown(ConnectionId),
}

impl<'a> Datagram<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&kind, body) = bytes
            .split_first()
            .filter(|_| bytes.len() <= DATAGRAM_BYTES_MAX)?;
        Some(match kind {
            ..0x80 if bytes.len() >= super::SEAL_BYTES => Datagram::Sealed(bytes),
            0x80 => {
                let (&version, rest) = body.split_first_chunk()?;
                Datagram::Hello {
                    version: Version(version),
                    rest,
                }
            }
            0x81 => Datagram::WrongVersion(Version(body.try_into().ok()?)),
            0x82 => Datagram::Challenge(body.try_into().ok()?),
            0x83 => Datagram::Welcome(body),
            0x84 => Datagram::Finish(body),
            0x85 => {
                let (&cookie, rest) = body.split_first_chunk()?;
                let (&id, sealed) = rest.split_first_chunk()?;
                Datagram::Move { cookie, id, sealed }
            }
            0x86 => Datagram::Unknown(body.try_into().ok()?),
            _ => return None,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let parts: &[&[u8]] = match self {
            Datagram::Sealed(sealed) => &[sealed],
            Datagram::Hello { version, rest } => &[&[0x80], &version.0, rest],
            Datagram::WrongVersion(version) => &[&[0x81], &version.0],
            Datagram::Challenge(cookie) => &[&[0x82], cookie],
            Datagram::Welcome(noise) => &[&[0x83], noise],
            Datagram::Finish(noise) => &[&[0x84], noise],
            Datagram::Move { cookie, id, sealed } => &[&[0x85], cookie, id, sealed],
            Datagram::Unknown(id) => &[&[0x86], id],
        };
        parts.concat()
    }
}
