//! The little that a host remembers of the past: enough to start or repair any client.

use crate::frame::{KEY_TICK_INTERVAL, SeatId, Tick};
use crate::net::coding::{FrameCodec, Sealed};
use crate::net::talk::{Note, ShortTick, Snapshot, Start};
use crate::net::{Simulation, wire};
use std::cell::OnceCell;
use std::collections::VecDeque;

/// A desync is reported within a round trip and a repair or two, even on the worst link.
const KEY_WORLDS: usize = 6;
/// As many frames as the slowest cadence puts in a packet.
const NEWEST_FRAMES: usize = 4;

struct KeyWorld<S> {
    world: S,
    /// Made when somebody first needs it.
    snapshot: OnceCell<Vec<u8>>,
}

impl<S: Simulation> KeyWorld<S> {
    fn new(world: &S) -> Self {
        KeyWorld {
            world: world.clone(),
            snapshot: OnceCell::new(),
        }
    }

    fn snapshot(&self) -> Vec<u8> {
        self.snapshot.get_or_init(|| self.world.snapshot()).clone()
    }
}

pub struct History<S: Simulation> {
    codec: FrameCodec<S::Input>,
    /// Newest first, and never empty.
    keys: VecDeque<KeyWorld<S>>,
    codec_at_key: FrameCodec<S::Input>,
    coded_since_key: Vec<u8>,
    bytes_per_second: usize,
    newest: VecDeque<Sealed<S::Input>>,
    newest_note: OnceCell<Vec<u8>>,
}

impl<S: Simulation> History<S> {
    pub fn new(world: &S) -> Self {
        History {
            codec: FrameCodec::default(),
            keys: VecDeque::from([KeyWorld::new(world)]),
            codec_at_key: FrameCodec::default(),
            coded_since_key: Vec::new(),
            bytes_per_second: KEY_TICK_INTERVAL as usize,
            newest: VecDeque::new(),
            newest_note: OnceCell::new(),
        }
    }

    /// Codes the frame that made `world`, once for all clients.
    pub fn record(&mut self, world: &S, sealed: Sealed<S::Input>) -> Vec<u8> {
        let coded = self.codec.write(&sealed);
        self.coded_since_key.extend(&coded);
        if world.tick().is_key() {
            self.keys.push_front(KeyWorld::new(world));
            self.keys.truncate(KEY_WORLDS);
            self.codec_at_key = self.codec.clone();
            self.bytes_per_second = self.coded_since_key.len();
            self.coded_since_key.clear();
        }
        if self.newest.len() == NEWEST_FRAMES {
            self.newest.pop_front();
        }
        self.newest.push_back(sealed);
        self.newest_note.take();
        coded
    }

    pub fn sealed(&self) -> Tick {
        self.newest
            .back()
            .map_or(self.keys[0].world.tick(), |sealed| sealed.frame.tick)
    }

    /// What the frames of the last whole second took.
    pub fn bytes_per_second(&self) -> usize {
        self.bytes_per_second
    }

    /// The transfer that starts a client at the latest key tick, and the frames since then.
    pub fn start(&self, seat: SeatId, stream_offset: u64) -> (Vec<u8>, &[u8]) {
        let start = Start {
            seat,
            stream_offset,
            codec: self.codec_at_key.clone(),
        };
        let snapshot = Snapshot {
            world: self.keys[0].snapshot(),
            start: Some(start),
        };
        (snapshot.to_bytes(), &self.coded_since_key)
    }

    /// The transfer that repairs a desync: the world at that very tick if it is still here, since
    /// the first field to differ is then nearest the cause.
    pub fn repair(&self, tick: Tick) -> Vec<u8> {
        let key = self
            .keys
            .iter()
            .find(|key| key.world.tick() == tick)
            .unwrap_or(&self.keys[0]);
        Snapshot::<S::Input> {
            world: key.snapshot(),
            start: None,
        }
        .to_bytes()
    }

    /// A note with the newest frames, readable without those before them.
    pub fn newest_note(&self) -> &[u8] {
        self.newest_note.get_or_init(|| {
            let mut codec = FrameCodec::default();
            let coded = self
                .newest
                .iter()
                .flat_map(|sealed| codec.write(sealed))
                .collect();
            let first = ShortTick::of(self.sealed() + 1 - self.newest.len() as u64);
            wire::encode(&Note::Newest { first, coded })
        })
    }
}
