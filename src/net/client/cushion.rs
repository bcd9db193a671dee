//! How much earlier than it usually needs to a client sends its input, against the times when the
//! link is slow. Every millisecond of it is paid for in horizon, and every one too few in late ticks.
//!
//! It is the largest of three: what recent shortfalls call for, what the rate of loss calls for, and,
//! on a link that has not been watched for long, a guess.

use super::recent::Recent;
use crate::frame::TICK_SECONDS;
use crate::net::transport::Connection;

/// The share of ticks that may be late when there is a packet every tick.
const LATE_SHARE: f64 = 0.00042;
/// With rarer packets a lost one costs more to outwait, so the share grows with the square of the
/// ticks between them, and past this many only in proportion.
const SQUARE_UNTIL_TICKS: f64 = 2.6;
/// Long enough to hold several of a bad radio's stalls.
const MEMORY_SECONDS: f64 = 30.0;
/// A shortfall past this is an outage, and no cushion is worth that.
const SHORTFALL_SECONDS_MAX: f64 = 0.45;
/// The guess stands until the link has been watched for this long, and this many times.
const PROBATION_SECONDS: f64 = 4.0;
const PROBATION_SAMPLES: usize = 10;
/// Above this loss, runs of it are reckoned with. The cushion outlasts all but this share of them...
const RECKONED_LOSS: f64 = 0.06;
const RUN_CHANCE: f64 = 3e-5;
/// ...unless that takes the horizon past this, where its warp hurts more than a late tick does.
const AFFORDABLE_SECONDS: f64 = 0.82;
/// A fast link that jitters this much is a radio. It is taken to stall for this long, until it has
/// had time to show that it does not.
const RADIO_SPREAD_SECONDS: f64 = 0.016;
const RADIO_STALL_SECONDS: f64 = 0.3;
const RADIO_PROBATION_SECONDS: f64 = 15.0;
/// A radio's stall is now and then lengthened by a run of losses.
const RADIO_MARGIN: f64 = 1.35;
/// The share of the jitter that is added for what margins do not show.
const UNSEEN_SPREAD: f64 = 0.15;
/// Timers wake a millisecond or two late.
const TIMER_SECONDS: f64 = 0.003;

#[derive(Default)]
pub struct Cushion {
    seconds: f64,
    /// By how much each recent margin fell short of the typical one.
    shortfalls: Recent,
    watched_since: Option<f64>,
    /// The horizon, less the cushion, that one tick in twenty exceeds.
    long_horizon: f64,
}

impl Cushion {
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// `None` for a margin that says nothing about the link.
    pub fn note_shortfall(&mut self, now: f64, shortfall: Option<f64>) {
        self.watched_since.get_or_insert(now);
        if let Some(shortfall) = shortfall.filter(|&shortfall| shortfall < SHORTFALL_SECONDS_MAX) {
            self.shortfalls.add(now, shortfall, MEMORY_SECONDS);
        }
    }

    pub fn note_horizon(&mut self, seconds: f64) {
        // These steps balance where one in twenty is longer.
        let is_long = seconds - self.seconds > self.long_horizon;
        self.long_horizon += 0.001 * (f64::from(is_long) - 0.05);
    }

    pub fn review(&mut self, now: f64, connection: &Connection) {
        let watched = self.watched_since.map_or(0.0, |since| now - since);
        let (spread, gap) = (connection.gauge().spread(), connection.packet_gap());
        let is_radio = connection.is_fast() && spread > RADIO_SPREAD_SECONDS;
        let shortfalls = self.shortfalls.largest_first();
        let guessed = if is_radio && watched < RADIO_PROBATION_SECONDS {
            RADIO_STALL_SECONDS
        } else if watched > PROBATION_SECONDS && shortfalls.len() > PROBATION_SAMPLES {
            0.0
        } else if connection.is_fast() {
            spread
        } else {
            // Room for four packets lost in a row.
            spread + 4.0 * gap.min(2.0 * TICK_SECONDS)
        };
        let reckoned =
            reckoned(connection.gauge().loss(), gap).min(AFFORDABLE_SECONDS - self.long_horizon);
        let needed = learnt(&shortfalls, watched, gap).max(reckoned).max(guessed);
        // A margin speaks only for the slowest of its ticks, so near misses go uncounted.
        let unseen = spread * UNSEEN_SPREAD;
        self.seconds = needed * if is_radio { RADIO_MARGIN } else { 1.0 } + unseen + TIMER_SECONDS;
    }
}

/// The least cushion that would have left no more than the allowed share of ticks late.
fn learnt(largest_first: &[f64], watched: f64, packet_gap: f64) -> f64 {
    let gap_ticks = packet_gap / TICK_SECONDS;
    let share = LATE_SHARE * gap_ticks * gap_ticks.min(SQUARE_UNTIL_TICKS);
    let allowed_ticks = share * watched.min(MEMORY_SECONDS) / TICK_SECONDS;
    // What has happened only once is an accident, not a habit of the link.
    let shortfalls = largest_first.iter().copied().skip(1);
    let late_ticks = |cushion: f64| -> f64 {
        let late = shortfalls
            .clone()
            .take_while(|&shortfall| shortfall > cushion);
        late.map(|shortfall| ((shortfall - cushion) / TICK_SECONDS).ceil())
            .sum()
    };
    shortfalls
        .clone()
        .take_while(|&cushion| late_ticks(cushion) <= allowed_ticks)
        .last()
        .unwrap_or(0.0)
}

/// The longest runs of losses are too rare to have been seen, so they are worked out.
fn reckoned(loss: f64, packet_gap: f64) -> f64 {
    if loss > RECKONED_LOSS {
        (RUN_CHANCE.ln() / loss.ln() - 1.0) * packet_gap
    } else {
        0.0
    }
}
