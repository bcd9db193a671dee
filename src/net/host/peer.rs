//! The host's care of one connected pilot: starting it, feeding it, and catching it up.

use super::history::History;
use super::inbox::Inbox;
use crate::frame::{SeatId, Tick};
use crate::net::talk::Farewell;
use crate::net::transport::Connection;
use crate::net::{Simulation, wire};

/// A client hears about its lead this often. More would cost a modem for no gain.
const NOTE_SECONDS: f64 = 0.16;
/// A backlog of fewer seconds of frames than this is never worth a snapshot.
const BACKLOG_SECONDS_MIN: usize = 4;
/// Weighing a snapshot against the frames means making one, so it is done only this often.
const WEIGH_SECONDS: f64 = 1.0;
/// How often a pilot who is behind is checked for progress.
const REVIEW_SECONDS: f64 = 8.0;
/// After this many reviews without progress, or snapshots without catching up, it never will.
const STRIKES_MAX: u8 = 3;

pub struct Peer {
    pub connection: Connection,
    pub seat: SeatId,
    pub wants_repair: Option<Tick>,
    /// The frames are of no use until a snapshot has arrived.
    is_loading: bool,
    noted_at: f64,
    weighed_at: f64,
    /// The time of the last review, and the bytes owed then.
    reviewed: (f64, usize),
    strikes: u8,
}

impl Peer {
    pub fn new<S: Simulation>(
        now: f64,
        connection: Connection,
        seat: SeatId,
        history: &History<S>,
    ) -> Self {
        let noted_at = f64::NEG_INFINITY;
        let mut peer = Peer {
            connection,
            seat,
            wants_repair: None,
            is_loading: true,
            noted_at,
            weighed_at: now,
            reviewed: (now, 0),
            strikes: 0,
        };
        peer.start(now, history);
        peer
    }

    /// Sends a snapshot if one is asked for, or is cheaper than the frames that the pilot lacks.
    ///
    /// # Errors
    /// The link will never catch up with the match.
    pub fn keep_up<S: Simulation>(
        &mut self,
        now: f64,
        history: &History<S>,
    ) -> Result<(), Farewell> {
        if self.connection.is_quiet(now) {
            self.reviewed = (now, self.owed());
            return Ok(());
        }
        if self.connection.bulk_backlog() == 0 {
            self.is_loading = false;
            let backlog = self.connection.frames_backlog();
            if let Some(tick) = self.wants_repair.take() {
                self.connection.send_bulk(&history.repair(tick));
            } else if backlog > BACKLOG_SECONDS_MIN * history.bytes_per_second()
                && now - self.weighed_at > WEIGH_SECONDS
            {
                self.weighed_at = now;
                let (snapshot, frames) = history.start(self.seat, 0);
                if snapshot.len() + frames.len() < backlog {
                    self.strikes += 1;
                    self.start(now, history);
                }
            }
        }
        self.review(now, history.bytes_per_second())
    }

    fn start<S: Simulation>(&mut self, now: f64, history: &History<S>) {
        let (snapshot, frames) = history.start(self.seat, self.connection.abandon_frames());
        self.connection.send_bulk(&snapshot);
        self.connection.send_frame(frames);
        self.is_loading = true;
        self.reviewed = (now, self.owed());
    }

    fn owed(&self) -> usize {
        self.connection.frames_backlog() + self.connection.bulk_backlog()
    }

    fn review(&mut self, now: f64, needs: usize) -> Result<(), Farewell> {
        let (reviewed_at, owed_then) = self.reviewed;
        let owed = self.owed();
        if !self.is_loading && !self.connection.is_behind() {
            (self.reviewed, self.strikes) = ((now, owed), 0);
        } else if now - reviewed_at >= REVIEW_SECONDS {
            self.strikes += u8::from(owed >= owed_then);
            self.reviewed = (now, owed);
        }
        if self.strikes <= STRIKES_MAX {
            return Ok(());
        }
        let delivered = self.connection.rate() * (1.0 - self.connection.gauge().loss());
        Err(Farewell::TooSlow {
            needs: needs as u32,
            carries: delivered as u32,
        })
    }

    pub fn poll_transmit<S: Simulation>(
        &mut self,
        now: f64,
        inbox: &mut Inbox<S::Input>,
        history: &History<S>,
    ) -> Option<Vec<u8>> {
        let connection = &mut self.connection;
        if !connection.is_due(now, false) {
            return None;
        }
        let note = (now - self.noted_at >= NOTE_SECONDS)
            .then(|| inbox.take_note(history.sealed()))
            .flatten();
        if note.is_some() {
            self.noted_at = now;
        }
        let note = note.as_ref().map(wire::encode);
        let live = !self.is_loading && !connection.is_behind();
        let newest = (live && connection.may_have_gap()).then(|| history.newest_note());
        Some(connection.write(now, note.as_deref(), newest, live))
    }
}
