//! Plain data for screens, and the commands that they send back. It holds no world and no link.

use crate::frame::Tick;
use crate::sim::CraftId;

/// Twenty seconds of the net graph.
pub const LINK_SAMPLES: usize = 200;
pub const KILL_LINES: usize = 5;

/// What a screen may ask of a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Fly through the next of the named emulated links.
    NextLink,
    /// Draw only the confirmed world, or go back to predicting.
    Lockstep(bool),
    HoldReplay,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Status {
    #[default]
    Dialing,
    /// With the share that is done.
    Loading(f32),
    CatchingUp(f32),
    Flying,
    /// `is_holding` once the horizon has reached its limit, and the picture has stopped.
    LinkLost {
        silent_seconds: f32,
        is_holding: bool,
    },
    Ended(String),
}

#[derive(Clone, Debug)]
pub struct Score {
    pub craft: CraftId,
    pub name: String,
    pub kills: u32,
    pub deaths: u32,
    pub is_pilot: bool,
    pub is_own: bool,
}

#[derive(Clone, Debug)]
pub struct KillLine {
    pub victor: String,
    pub victim: String,
    pub is_own_kill: bool,
    pub is_own_death: bool,
}

#[derive(Clone, Debug, Default)]
pub struct LinkView {
    pub name: String,
    /// What the line carries each way.
    pub budget_bytes_per_s: f32,
    /// Oldest first, as are the ticks.
    pub samples: Vec<LinkSample>,
    pub ticks: Vec<TickState>,
    pub horizon_ticks: u64,
    pub late_share: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LinkSample {
    pub round_trip_ms: f32,
    pub loss: f32,
    pub up_bytes_per_s: f32,
    pub down_bytes_per_s: f32,
    pub horizon_ms: f32,
    pub replay_ticks: f32,
    pub replay_ms: f32,
    /// Since the last sample.
    pub late_ticks: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TickState {
    Confirmed,
    OutOfOrder,
    Predicted,
    Late,
}

/// One step of a held replay.
#[derive(Clone, Debug)]
pub struct ReplayView {
    pub tick: Tick,
    pub step: usize,
    pub steps: usize,
    /// The first this many steps had sealed frames. The rest were guessed afresh.
    pub confirmed_steps: usize,
    /// Those whose craft the replay moved most come first.
    pub guesses: Vec<Guess>,
}

#[derive(Clone, Debug)]
pub struct Guess {
    pub craft: CraftId,
    pub name: String,
    pub is_own: bool,
    pub guessed: StickView,
    pub actual: StickView,
    /// How far the replay moved this craft, by this step and by the last.
    pub warp_m: f32,
    pub final_warp_m: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StickView {
    pub turn: [f32; 3],
    pub throttle: f32,
    pub fire: bool,
}
