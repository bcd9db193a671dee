//! What a client says about itself.

use crate::frame::Control;
use crate::net::Farewell;
use crate::net::limits::{DIAL_SECONDS_MAX, SILENCE_TICKS_MAX};

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    Dialing,
    /// A snapshot is on its way, and this share of it is here.
    Loading(f32),
    /// Frames are being run to reach the present, and this share of them has been.
    CatchingUp(f32),
    Flying,
    /// The horizon is as long as it may be, and nothing is arriving.
    Holding,
    Ended(Ending),
}

/// Why a client is no longer in the match.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Ending {
    #[error(transparent)]
    Farewell(Farewell),
    #[error(
        "no host answered within {DIAL_SECONDS_MAX} seconds; check the address, and that its UDP \
         port is open"
    )]
    NoAnswer,
    #[error("the host runs another version: it has {theirs}, and this is {ours}")]
    WrongVersion { theirs: String, ours: String },
    #[error("the host is gone: nothing has been heard from it for {silent_seconds:.0} seconds")]
    HostGone { silent_seconds: f64 },
    #[error(
        "the link is too slow for this match: its round trip of {round_trip_seconds:.1} seconds \
         leaves no room to predict"
    )]
    TooFar { round_trip_seconds: f64 },
    #[error("the host sent a world that cannot be read: {0}")]
    BadSnapshot(String),
}

impl Ending {
    pub fn is_own_choice(&self) -> bool {
        *self == Ending::Farewell(Farewell::Left)
    }

    /// Whether the pilot or the host meant it.
    pub fn is_orderly(&self) -> bool {
        self.is_own_choice() || *self == Ending::Farewell(Farewell::HostQuit)
    }
}

/// The link at this moment. Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Health {
    pub round_trip: f64,
    /// Since the host was last heard.
    pub silence: f64,
    /// What the line toward the host is believed to carry, in bytes a second.
    pub rate: f64,
}

/// Counts since the client was made. Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// From the first datagram to being in control.
    pub join: Option<f64>,
    pub desyncs: u64,
    pub disconnects: u64,
    pub presses: u64,
    pub presses_lost: u64,
    /// Time after joining in which the predicted world could not advance.
    pub frozen: f64,
    /// The longest time from hearing the host again, after a silence, to being in control.
    pub recovery: f64,
    /// Sealed ticks flown by this pilot, and those of them sealed without its input.
    pub ticks: u64,
    pub late_ticks: u64,
    /// Late ticks that will count if the input resumes before the autopilot takes over.
    late_run: u64,
    /// Ticks on which the seat's byte budget held the input back.
    pub throttled_ticks: u64,
    /// Frames that came past a gap and were used at once.
    pub early_frames: u64,
    pub packets_down: u64,
    pub packets_down_lost: u64,
    /// Ticks re-run by the latest replay.
    pub replay_ticks: u64,
    pub snapshots: u64,
}

impl Tally {
    pub(super) fn count_own<I>(&mut self, control: &Control<I>) {
        match control {
            // A run this long is an outage, not lateness.
            Control::Absent => self.late_run = 0,
            Control::Late(_) => self.late_run += 1,
            Control::OnTime(_) => {}
        }
        // Input that keeps coming, but always late, never ends its run.
        if matches!(control, Control::OnTime(_)) || self.late_run > 2 * SILENCE_TICKS_MAX {
            self.ticks += self.late_run + u64::from(matches!(control, Control::OnTime(_)));
            self.late_ticks += std::mem::take(&mut self.late_run);
        }
    }
}

/// What a client knows of one recent tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TickMark {
    Confirmed,
    /// Confirmed, and sealed without this pilot's input.
    Late,
    /// Its frame came past a gap, and was used before it could be confirmed.
    OutOfOrder,
    Predicted,
}
