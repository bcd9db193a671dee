//! The few types that every module shares: ticks, seats and frames.

use serde::{Deserialize, Serialize};
use std::ops::{Add, Sub};

pub const TICKS_PER_SECOND: u64 = 60;
pub const TICK_SECONDS: f64 = 1.0 / TICKS_PER_SECOND as f64;
/// Checksums and snapshots are taken on every tick that this divides.
pub const KEY_TICK_INTERVAL: u64 = 60;
/// Seats in a match: as many as a [`SeatId`] can name.
pub const SEATS_MAX: usize = 256;
/// Bytes of UTF-8 in a callsign: sixteen letters of any script.
pub const CALLSIGN_BYTES_MAX: usize = 64;

/// One step of the simulation, counted from the start of the match. It never wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tick(pub u64);

impl Tick {
    pub fn is_key(self) -> bool {
        self.0.is_multiple_of(KEY_TICK_INTERVAL)
    }

    /// Ticks since `earlier`, or zero if that is still to come.
    pub fn since(self, earlier: Tick) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    /// Match time at this tick.
    pub fn seconds(self) -> f64 {
        self.0 as f64 * TICK_SECONDS
    }
}

impl Add<u64> for Tick {
    type Output = Tick;
    fn add(self, ticks: u64) -> Tick {
        Tick(self.0 + ticks)
    }
}

impl Sub<u64> for Tick {
    type Output = Tick;
    /// Stops at the start of the match.
    fn sub(self, ticks: u64) -> Tick {
        Tick(self.0.saturating_sub(ticks))
    }
}

impl std::fmt::Display for Tick {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// A pilot's place in a match. It outlives a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SeatId(pub u8);

impl SeatId {
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// Every seat in order, to zip with a list that is indexed by seat.
    pub fn all() -> impl Iterator<Item = SeatId> {
        (0..=u8::MAX).map(SeatId)
    }
}

/// Who flies a seat for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Control<I> {
    /// The seat is empty, or its pilot is silent and the game's autopilot flies it.
    #[default]
    Absent,
    /// The pilot's input for this tick arrived in time.
    OnTime(I),
    /// It did not, and the last input stands in for it.
    Late(I),
}

impl<I: Copy> Control<I> {
    pub fn input(self) -> Option<I> {
        match self {
            Control::Absent => None,
            Control::OnTime(input) | Control::Late(input) => Some(input),
        }
    }
}

/// A pilot coming or going.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SeatChange {
    Join {
        seat: SeatId,
        callsign: String,
        /// The same pilot sat here last, and keeps what the seat has earned.
        returning: bool,
    },
    Leave {
        seat: SeatId,
    },
}

impl SeatChange {
    pub fn seat(&self) -> SeatId {
        match *self {
            SeatChange::Join { seat, .. } | SeatChange::Leave { seat } => seat,
        }
    }
}

/// All that the host fixed for one tick. Nothing else changes a world from outside.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame<I> {
    pub tick: Tick,
    /// Applied in order, before the input.
    pub changes: Vec<SeatChange>,
    /// Indexed by seat. Seats past the end are absent.
    pub controls: Vec<Control<I>>,
}

impl<I: Copy> Frame<I> {
    /// A frame in which nobody flies.
    pub fn empty(tick: Tick) -> Self {
        Frame {
            tick,
            changes: Vec::new(),
            controls: Vec::new(),
        }
    }

    pub fn control(&self, seat: SeatId) -> Control<I> {
        self.controls
            .get(seat.index())
            .copied()
            .unwrap_or(Control::Absent)
    }
}

/// How much of a world a step must get exactly right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// All of it: the frame is sealed.
    Full,
    /// What this seat's pilot can notice: the frame is a guess, and the step will be redone.
    Around(SeatId),
}
