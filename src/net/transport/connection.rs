//! One end of a connection: it reads packets into streams and measures the path.

mod cadence;
mod draft;
mod protection;
mod writing;

use super::Malformed;
use super::gauge::Gauge;
use super::incoming::Incoming;
use super::outgoing::Outgoing;
use super::pacer::Pacer;
use super::packet::{LANES, Lane, Report, Section};
use super::parcels::{self, Parcels};
use super::repair::{REPAIR_WINDOW_BYTES, SYMBOL_BYTES, Solver};
use crate::frame::TICK_SECONDS;
use crate::net::limits::{BULK_BYTES_MAX, MESSAGE_BACKLOG_BYTES_MAX, MESSAGE_BYTES_MAX};
use crate::net::secure::Cipher;
use std::collections::VecDeque;

/// The share of the line that each end uses. Frames need every byte; input needs an empty queue.
const HOST_LOAD: f64 = 0.975;
const CLIENT_LOAD: f64 = 0.86;
/// Repair mends most lost frames a few packets later, so they are given this long before a resend.
const REPAIR_GRACE_SECONDS: f64 = 0.25;

/// Frames and bulk transfers flow from host to client only. Messages and notes flow both ways.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Host,
    Client,
}

/// A packet that the next report will be about.
#[derive(Clone, Copy)]
struct Arrival {
    number: u64,
    at: f64,
    count: u8,
    is_probe: bool,
}

#[derive(Default)]
struct Stream {
    outgoing: Outgoing,
    incoming: Incoming,
    /// When data last came.
    data_at: Option<f64>,
}

/// Pass each packet that arrives to [`read`](Self::read). Once a tick, ask
/// [`is_due`](Self::is_due), and [`write`](Self::write) a packet for as long as it says so.
pub struct Connection {
    pub cipher: Cipher,
    role: Role,
    streams: [Stream; 3],
    messages: Parcels,
    bulk: Parcels,
    solver: Solver,
    has_skipped: bool,
    /// Losses of frames are being left to repair for a while, rather than resent at once.
    is_repairing: bool,
    gauge: Gauge,
    pacer: Pacer,
    heard_at: f64,
    /// When the peer last showed that it hears us.
    answered_at: f64,
    packets_heard: u64,
    newest_heard: u64,
    unreported: Option<Arrival>,
    /// Stream data has come since the last packet left.
    ack_owed: bool,
    reported_at: f64,
    sent_at: f64,
    packet_gap: f64,
    /// A running mean of the bytes a second that frames take.
    frame_rate: f64,
    born_at: f64,
    /// Where the frames of the latest packets began, newest first.
    frame_starts: VecDeque<u64>,
}

impl Connection {
    pub fn new(now: f64, cipher: Cipher, role: Role) -> Self {
        let load = match role {
            Role::Host => HOST_LOAD,
            Role::Client => CLIENT_LOAD,
        };
        Connection {
            cipher,
            role,
            streams: Default::default(),
            // A message is wrapped in a few bytes that say what it is.
            messages: Parcels::new(MESSAGE_BYTES_MAX + 16),
            bulk: Parcels::new(BULK_BYTES_MAX),
            solver: Solver::default(),
            has_skipped: false,
            is_repairing: false,
            gauge: Gauge::default(),
            pacer: Pacer::new(now, load),
            heard_at: now,
            answered_at: now,
            packets_heard: 0,
            newest_heard: 0,
            unreported: None,
            ack_owed: false,
            reported_at: f64::NEG_INFINITY,
            sent_at: f64::NEG_INFINITY,
            packet_gap: 0.0,
            frame_rate: 0.0,
            born_at: now,
            frame_starts: VecDeque::new(),
        }
    }

    /// Takes in a packet that [`Cipher::open`] gave, and returns its notes.
    pub fn read<'a>(
        &mut self,
        now: f64,
        number: u64,
        mut packet: &'a [u8],
    ) -> Result<Vec<&'a [u8]>, Malformed> {
        let (mut notes, mut report, mut frames_end, mut is_probe) = (Vec::new(), None, None, false);
        while !packet.is_empty() {
            match Section::read(&mut packet).ok_or(Malformed)? {
                Section::Data { lane, .. } if self.role == Role::Host && lane != Lane::Messages => {
                    return Err(Malformed);
                }
                Section::Data {
                    lane,
                    offset,
                    bytes,
                } => {
                    let stream = &mut self.streams[lane as usize];
                    let offset = stream.incoming.widen(offset);
                    stream.incoming.insert(offset, bytes);
                    stream.data_at = Some(now);
                    self.ack_owed = true;
                    frames_end = (lane == Lane::Frames).then_some(offset + bytes.len() as u64);
                }
                Section::Repair { symbols, sums } => {
                    let end = frames_end.take().ok_or(Malformed)?;
                    let end = end - end % SYMBOL_BYTES as u64;
                    let length =
                        Some(symbols * SYMBOL_BYTES as u64).filter(|&n| n <= REPAIR_WINDOW_BYTES);
                    let start = length
                        .and_then(|length| end.checked_sub(length))
                        .ok_or(Malformed)?;
                    let frames = &self.streams[Lane::Frames as usize].incoming;
                    self.solver.add(frames, number, start..end, sums);
                }
                Section::Ack {
                    lane,
                    offset,
                    ranges,
                } => self.outgoing(lane).acknowledge(offset, &ranges),
                Section::Report(given) => report = Some(given),
                Section::Note(note) => notes.push(note),
                Section::Padding(_) => is_probe = true,
            }
        }
        self.solver
            .solve(&mut self.streams[Lane::Frames as usize].incoming);
        self.note_arrival(now, number, is_probe);
        if let Some(report) = report {
            self.learn(now, report);
        }
        Ok(notes)
    }

    fn note_arrival(&mut self, now: f64, number: u64, is_probe: bool) {
        self.heard_at = now;
        self.packets_heard += 1;
        self.newest_heard = self.newest_heard.max(number);
        if number == self.newest_heard && !self.unreported.is_some_and(|waiting| waiting.is_probe) {
            self.unreported = Some(Arrival {
                number,
                at: now,
                count: self.packets_heard as u8,
                is_probe,
            });
        }
    }

    fn learn(&mut self, now: f64, report: Report) {
        let Some(sample) = self.gauge.read(now, report, self.pacer.rate()) else {
            return;
        };
        self.answered_at = now;
        self.pacer.learn(now, sample, &mut self.gauge);
        // Jitter can let a packet overtake those sent just before it.
        let overtaken_until = sample.sent_at - self.gauge.spread() - 0.001;
        for (lane, stream) in LANES.into_iter().zip(&mut self.streams) {
            let is_repairing = lane == Lane::Frames && self.is_repairing;
            let grace = if is_repairing {
                REPAIR_GRACE_SECONDS
            } else {
                0.0
            };
            stream.outgoing.judge(overtaken_until - grace);
        }
    }

    pub fn gauge(&self) -> &Gauge {
        &self.gauge
    }

    /// What the line toward the peer is believed to carry.
    pub fn rate(&self) -> f64 {
        self.pacer.rate()
    }

    /// For how long the peer has shown no sign of hearing us.
    pub fn unanswered(&self, now: f64) -> f64 {
        now - self.answered_at
    }

    pub fn silence(&self, now: f64) -> f64 {
        now - self.heard_at
    }

    /// How many of the peer's packets, up to the newest heard, have not arrived.
    pub fn packets_missed(&self) -> u64 {
        self.newest_heard
            .saturating_sub(self.packets_heard.saturating_sub(1))
    }

    pub fn send_frame(&mut self, coded: &[u8]) {
        self.frame_rate +=
            ((coded.len() as f64 / TICK_SECONDS).min(self.rate()) - self.frame_rate) / 120.0;
        self.outgoing(Lane::Frames).push(coded);
    }

    /// Drops every frame not yet delivered. Returns the offset that the peer must skip to.
    pub fn abandon_frames(&mut self) -> u64 {
        self.frame_starts.clear();
        self.outgoing(Lane::Frames).abandon()
    }

    pub fn frames_backlog(&self) -> usize {
        self.frames_out().backlog()
    }

    /// The frames that have arrived in order and are still unread.
    pub fn frames(&self) -> &[u8] {
        self.streams[Lane::Frames as usize].incoming.readable()
    }

    pub fn consume_frames(&mut self, bytes: usize) {
        self.streams[Lane::Frames as usize].incoming.consume(bytes);
    }

    /// Whether a snapshot has said where this connection's frames begin.
    pub fn has_skipped(&self) -> bool {
        self.has_skipped
    }

    pub fn skip_frames_to(&mut self, offset: u64) -> Result<(), Malformed> {
        (self.solver, self.has_skipped) = (Solver::default(), true);
        self.streams[Lane::Frames as usize]
            .incoming
            .skip_to(offset)
            .then_some(())
            .ok_or(Malformed)
    }

    /// Returns false, and sends nothing, while the peer is too far behind with earlier messages.
    pub fn send_message(&mut self, message: &[u8]) -> bool {
        let stream = self.outgoing(Lane::Messages);
        let fits = stream.backlog() + message.len() <= MESSAGE_BACKLOG_BYTES_MAX;
        if fits {
            parcels::send(stream, message);
        }
        fits
    }

    pub fn take_message(&mut self) -> Result<Option<Vec<u8>>, Malformed> {
        self.messages
            .take(&mut self.streams[Lane::Messages as usize].incoming)
    }

    pub fn send_bulk(&mut self, transfer: &[u8]) {
        parcels::send(self.outgoing(Lane::Bulk), transfer);
    }

    pub fn bulk_backlog(&self) -> usize {
        self.streams[Lane::Bulk as usize].outgoing.backlog()
    }

    pub fn take_bulk(&mut self) -> Result<Option<Vec<u8>>, Malformed> {
        self.bulk
            .take(&mut self.streams[Lane::Bulk as usize].incoming)
    }

    pub fn bulk_progress(&self) -> Option<f32> {
        self.bulk.progress()
    }

    fn frames_out(&self) -> &Outgoing {
        &self.streams[Lane::Frames as usize].outgoing
    }

    fn outgoing(&mut self, lane: Lane) -> &mut Outgoing {
        &mut self.streams[lane as usize].outgoing
    }
}
