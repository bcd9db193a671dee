//! GGRS, in which every peer sends its input to every other. A datagram waits for its sender's line,
//! crosses in the time that it would take to reach a host, and waits for its receiver's line.
//!
//! It is given every advantage that its settings allow: a second of prediction, no input delay, no
//! encryption, and no disconnection.

use super::{Case, Outcome, SECONDS, SETTLING_SECONDS, levels, time_of};
use ggrs::{GgrsRequest, Message, P2PSession, PlayerType, SessionBuilder};
use lightlag::frame::TICKS_PER_SECOND;
use lightlag::lab::Sticks;
use lightlag::net::link::{Line, Profile};
use lightlag::sim::Input;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

struct Game;

impl ggrs::Config for Game {
    /// Four axes, then the trigger and the press.
    type Input = [u8; 5];
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = usize;
}

/// Each peer's line up and line down. A datagram's label is its sender and its receiver.
struct Mesh {
    case: Case,
    began: Instant,
    lines: Vec<[Line<(usize, usize)>; 2]>,
}

struct Socket(usize, Rc<RefCell<Mesh>>);

impl ggrs::NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        // The encoding of GGRS's own UDP socket.
        let bytes = bincode::serde::encode_to_vec(message, bincode::config::legacy()).unwrap();
        let mesh = &mut *self.1.borrow_mut();
        let now = mesh.began.elapsed();
        if !(mesh.case.outage.contains(&now) && self.0.max(*to) == mesh.case.pilots - 1) {
            mesh.lines[self.0][0].send(now, (self.0, *to), bytes);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mesh = &mut *self.1.borrow_mut();
        let now = mesh.began.elapsed();
        for sender in 0..mesh.lines.len() {
            while let Some((label, bytes)) = mesh.lines[sender][0].receive(now) {
                mesh.lines[label.1][1].send(now, label, bytes);
            }
        }
        let arrived = std::iter::from_fn(|| mesh.lines[self.0][1].receive(now));
        arrived
            .map(|((from, _), bytes)| {
                (
                    from,
                    bincode::serde::decode_from_slice(&bytes, bincode::config::legacy())
                        .unwrap()
                        .0,
                )
            })
            .collect()
    }
}

struct Peer {
    session: P2PSession<Game>,
    inputs: Box<dyn Iterator<Item = Input>>,
    /// When each of its frames was flown, in ticks of the real clock.
    flown_at: Vec<u64>,
}

impl Peer {
    fn new(number: usize, mesh: &Rc<RefCell<Mesh>>, sticks: &Sticks) -> Self {
        let pilots = mesh.borrow().case.pilots;
        let mut builder = SessionBuilder::<Game>::new()
            .with_num_players(pilots)
            .unwrap();
        builder = builder
            .with_max_prediction_window(60)
            .with_disconnect_timeout(Duration::from_secs(10 * SECONDS));
        for player in 0..pilots {
            let kind = if player == number {
                PlayerType::Local
            } else {
                PlayerType::Remote(player)
            };
            builder = builder.add_player(kind, player).unwrap();
        }
        let session = builder
            .start_p2p_session(Socket(number, Rc::clone(mesh)))
            .unwrap();
        Peer {
            session,
            inputs: Box::new(levels(sticks.deal(number, 1))),
            flown_at: Vec::new(),
        }
    }

    /// Returns whether the picture moved.
    fn tick(&mut self, number: usize, tick: u64) -> bool {
        // Peers start at different moments, and GGRS leaves it to the game to wait for the others.
        if tick < SETTLING_SECONDS * TICKS_PER_SECOND
            && tick.is_multiple_of(10)
            && self.session.frames_ahead() > 0
        {
            return false;
        }
        let input = self.inputs.next().unwrap_or_default();
        let [pitch, yaw, roll, throttle] = input.axes.levels().map(|level| level as u8);
        let buttons = u8::from(input.fire) | input.press.map_or(0, |press| (press as u8 + 1) << 1);
        let before = self.session.current_frame();
        self.session
            .add_local_input(number, [pitch, yaw, roll, throttle, buttons])
            .unwrap();
        for request in self.session.advance_frame().unwrap_or_default() {
            if let GgrsRequest::SaveGameState { cell, frame } = request {
                cell.save(frame, Some(()), None);
            }
        }
        self.flown_at
            .resize(self.session.current_frame().max(0) as usize, tick);
        self.session.current_frame() > before
    }
}

/// Runs all the cases at once, in real time.
pub fn run(cases: &[Case], sticks: &Sticks) -> Vec<Outcome> {
    let began = Instant::now();
    let start = |case: &Case| {
        let rate_only = Profile {
            bits_per_second: case.link.bits_per_second,
            ..Profile::DIRECT
        };
        let lines = (0..case.pilots as u64)
            .map(|peer| [Line::new(case.link, peer), Line::new(rate_only, peer)])
            .collect();
        let mesh = Rc::new(RefCell::new(Mesh {
            case: case.clone(),
            began,
            lines,
        }));
        let peers: Vec<_> = (0..case.pilots)
            .map(|number| Peer::new(number, &mesh, sticks))
            .collect();
        (mesh, peers, Outcome::default())
    };
    let mut matches: Vec<_> = cases.iter().map(start).collect();
    for tick in 0..SECONDS * TICKS_PER_SECOND {
        while began.elapsed() < time_of(tick) {
            matches
                .iter_mut()
                .flat_map(|(_, peers, _)| peers)
                .for_each(|peer| peer.session.poll_remote_clients());
            std::thread::sleep(Duration::from_millis(1));
        }
        for (case, (_, peers, outcome)) in cases.iter().zip(&mut matches) {
            for (number, peer) in peers.iter_mut().enumerate() {
                let has_moved = peer.tick(number, tick);
                if tick >= SETTLING_SECONDS * TICKS_PER_SECOND && number < case.measured() {
                    let confirmed = usize::try_from(peer.session.confirmed_frame()).ok();
                    outcome.ages.push(
                        tick - confirmed
                            .and_then(|frame| peer.flown_at.get(frame))
                            .unwrap_or(&0),
                    );
                    outcome.frozen_share += f64::from(!has_moved);
                }
            }
        }
    }
    let finish = |(mesh, _, outcome): (Rc<RefCell<Mesh>>, Vec<Peer>, Outcome)| {
        // What the peers send is what, between them, they are sent.
        let bytes: u64 = mesh
            .borrow()
            .lines
            .iter()
            .map(|[up, _]| up.bytes_offered())
            .sum();
        let bytes_down_per_s = bytes as f64 / (mesh.borrow().case.pilots as u64 * SECONDS) as f64;
        Outcome {
            bytes_down_per_s,
            frozen_share: outcome.frozen_share / outcome.ages.len() as f64,
            ..outcome
        }
    };
    matches.into_iter().map(finish).collect()
}
