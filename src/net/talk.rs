//! What a host and a client say to each other over a connection, beside the frames.

use super::coding::FrameCodec;
use super::limits::BULK_BYTES_MAX;
use super::transport::Connection;
use super::{Input, wire};
use crate::frame::{SeatId, Tick};
use serde::{Deserialize, Serialize};

/// The lowest 16 bits of a tick: 18 minutes, and no connection is silent that long.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ShortTick([u8; 2]);

impl ShortTick {
    pub fn of(tick: Tick) -> Self {
        ShortTick((tick.0 as u16).to_be_bytes())
    }

    pub fn near(self, tick: Tick) -> Tick {
        Tick(wire::widen(u16::from_be_bytes(self.0).into(), 16, tick.0))
    }
}

/// Sent once, in one packet. A newer note makes up for a lost one.
#[derive(Debug, Serialize, Deserialize)]
pub enum Note {
    /// To the host: the inputs of `count` ticks up to `newest`, coded to be read alone.
    Inputs {
        newest: ShortTick,
        count: u8,
        coded: Vec<u8>,
    },
    /// To a flying client: its newest input heard, and the least time by which any input since the
    /// last such note beat its seal.
    Margin { heard: ShortTick, margin_ms: i16 },
    /// To a client that is not flying: the newest sealed tick.
    Clock { sealed: Tick },
    /// To a client that may have a gap: the newest frames, coded to be read alone.
    Newest { first: ShortTick, coded: Vec<u8> },
    /// Either way: the connection is over.
    Farewell(Farewell),
}

/// Delivered once, in order.
#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    /// To the host: the client's world had another checksum at this key tick.
    Desync(Tick),
    /// Either way: the game's own bytes.
    Game(Vec<u8>),
}

/// The bulk transfer that serves late join, rejoin, recovery and repair alike.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Snapshot<I: Input> {
    pub world: Vec<u8>,
    /// Absent in the repair of a desync, through which the frames keep flowing.
    pub start: Option<Start<I>>,
}

impl<I: Input> Snapshot<I> {
    /// Deflated, which leaves a packed world as it is and takes a third off the coder's state.
    pub fn to_bytes(&self) -> Vec<u8> {
        miniz_oxide::deflate::compress_to_vec(&wire::encode(self), 6)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        wire::decode(
            &miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, BULK_BYTES_MAX).ok()?,
        )
    }
}

/// How to read the frames that follow a snapshot.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Start<I: Input> {
    pub seat: SeatId,
    pub stream_offset: u64,
    pub codec: FrameCodec<I>,
}

/// Why one end closed a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Farewell {
    #[error("left the match")]
    Left,
    #[error("the host ended the match")]
    HostQuit,
    #[error("the match is full")]
    Full,
    #[error("the same pilot joined from somewhere else")]
    Replaced,
    #[error(
        "the link is too slow for this match: it delivers about {carries} bytes a second, and the \
         pilots' input alone takes {needs}"
    )]
    TooSlow { needs: u32, carries: u32 },
    #[error("the other end broke the protocol")]
    Malformed,
}

impl Farewell {
    /// The last datagrams of a connection. Nothing will answer them, so there are several.
    pub(super) fn datagrams(self, mut connection: Connection) -> impl Iterator<Item = Vec<u8>> {
        let note = wire::encode(&Note::Farewell(self));
        std::iter::repeat_with(move || connection.write_last(&note)).take(5)
    }
}
