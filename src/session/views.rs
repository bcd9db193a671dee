//! Turns a match into the plain data that screens show.

use super::{Hands, HeldReplay, Pilot, ReplayStep};
use crate::frame::{Control, SeatId, TICK_SECONDS};
use crate::net::link::{Linked, Traffic};
use crate::net::{Client, Phase, Tally, TickMark};
use crate::sim::{CraftId, Happening, Input, Logged, Status, World};
use crate::view::{
    self, Guess, KillLine, LinkSample, LinkView, ReplayView, Score, StickView, TickState,
};
use std::collections::VecDeque;

/// The net graph takes a sample this often, and smooths rates over this many.
const SAMPLE_SECONDS: f64 = 0.1;
const RATE_SAMPLES: usize = 10;
const LOSS_SAMPLES: usize = 30;
/// The HUD speaks of a lost link after this much silence.
const LOST_SECONDS: f64 = 1.0;

fn name(world: &World, id: CraftId) -> String {
    let seat = world.craft(id).and_then(|craft| craft.seat);
    match seat.map(|seat| {
        (
            seat,
            world
                .seat(seat)
                .map(|seat| seat.callsign())
                .unwrap_or_default(),
        )
    }) {
        None => format!("Raider {}", id.0 + 1),
        Some((seat, callsign)) if callsign.trim().is_empty() => {
            format!("Pilot {}", seat.index() + 1)
        }
        Some((_, callsign)) => callsign,
    }
}

/// Every craft's score, in the order of their ids. Give it the confirmed world.
pub fn scores(world: &World, own: SeatId) -> Vec<Score> {
    let present = world
        .all_craft()
        .filter(|(_, craft)| craft.status != Status::Gone);
    present
        .map(|(id, craft)| Score {
            craft: id,
            name: name(world, id),
            kills: craft.kills,
            deaths: craft.deaths,
            is_pilot: craft.seat.is_some(),
            is_own: craft.seat == Some(own),
        })
        .collect()
}

/// The latest kills, oldest first.
pub fn kill_feed(world: &World, own: SeatId, events: &[Logged]) -> Vec<KillLine> {
    let own = world.craft_of(own).map(|(id, _)| id);
    let mut kills: Vec<_> = (events.iter())
        .filter_map(|logged| match logged.event.what {
            Happening::Destroyed { by, .. } => Some((logged.event.tick, by, logged.event.source)),
            _ => None,
        })
        .collect();
    kills.sort_unstable();
    let latest = kills
        .iter()
        .skip(kills.len().saturating_sub(view::KILL_LINES));
    latest
        .map(|&(_, by, victim)| KillLine {
            victor: name(world, by.unwrap_or(victim)),
            victim: name(world, victim),
            is_own_kill: by.is_some() && by == own,
            is_own_death: Some(victim) == own,
        })
        .collect()
}

pub fn status<H: Hands>(client: &Client<World, Pilot<H>>) -> view::Status {
    let silent_seconds = client.health().silence as f32;
    let is_silent = client.health().silence > LOST_SECONDS;
    match client.phase() {
        Phase::Dialing => view::Status::Dialing,
        // A pilot who chose to leave needs no telling.
        Phase::Ended(ending) if ending.is_own_choice() => view::Status::Flying,
        Phase::Ended(ending) => view::Status::Ended(ending.to_string()),
        Phase::Holding => view::Status::LinkLost {
            silent_seconds,
            is_holding: true,
        },
        _ if is_silent => view::Status::LinkLost {
            silent_seconds,
            is_holding: false,
        },
        Phase::Loading(share) => view::Status::Loading(share),
        Phase::CatchingUp(share) => view::Status::CatchingUp(share),
        Phase::Flying => view::Status::Flying,
    }
}

/// One step of a held replay: each pilot's input as it was guessed, and as the replay had it.
pub fn replay_view(held: &HeldReplay, index: usize, own: SeatId) -> ReplayView {
    let step = &held.0[index];
    let ((guessed_frame, _), (frame, world)) = (&step.guessed, &step.replayed);
    let stick = |control: Control<Input>| {
        let Input { axes, fire, .. } = control.input()?;
        Some(StickView {
            turn: axes.stick().turn,
            throttle: axes.stick().throttle,
            fire,
        })
    };
    let guess = |seat| {
        let (id, _) = world.craft_of(seat)?;
        let warp = |step: &ReplayStep| {
            let [before, after] = [&step.guessed.1, &step.replayed.1].map(|world| world.craft(id));
            let (before, after) = before
                .zip(after)
                .filter(|(before, after)| before.lives == after.lives)?;
            Some(before.flight.position.distance(after.flight.position))
        };
        Some(Guess {
            craft: id,
            name: name(world, id),
            is_own: seat == own,
            guessed: stick(guessed_frame.control(seat))?,
            actual: stick(frame.control(seat))?,
            warp_m: warp(step)?,
            final_warp_m: held.0.last().and_then(warp).unwrap_or(0.0),
        })
    };
    let mut guesses: Vec<_> = SeatId::all()
        .take(frame.controls.len())
        .filter_map(guess)
        .collect();
    guesses.sort_by(|a, b| b.final_warp_m.total_cmp(&a.final_warp_m));
    ReplayView {
        tick: frame.tick,
        step: index,
        steps: held.0.len(),
        confirmed_steps: held.0.iter().filter(|step| step.is_confirmed).count(),
        guesses,
    }
}

/// Samples a client's link over time, for the net graph.
#[derive(Default)]
pub struct LinkWatch {
    counts: VecDeque<(Traffic, Tally)>,
    samples: VecDeque<LinkSample>,
    /// The worst since the last sample.
    horizon_ticks: u64,
}

impl LinkWatch {
    pub fn look<H: Hands>(&mut self, linked: &Linked<World, Pilot<H>>) -> LinkView {
        let client = &linked.client;
        let horizon_ticks = client.worlds().map_or(0, |worlds| worlds.horizon());
        self.horizon_ticks = self.horizon_ticks.max(horizon_ticks);
        let (traffic, tally) = (linked.traffic(), *client.tally());
        if self
            .counts
            .front()
            .is_none_or(|(last, _)| (traffic.at - last.at).as_secs_f64() >= SAMPLE_SECONDS)
        {
            self.counts.push_front((traffic, tally));
            self.counts.truncate(LOSS_SAMPLES + 1);
            let ago = |samples: usize| &self.counts[samples.min(self.counts.len() - 1)];
            let (up, down) = traffic.rates_since(&ago(RATE_SAMPLES).0);
            let lost = tally
                .packets_down_lost
                .saturating_sub(ago(LOSS_SAMPLES).1.packets_down_lost);
            let sent = lost + tally.packets_down - ago(LOSS_SAMPLES).1.packets_down;
            let sample = LinkSample {
                round_trip_ms: 1000.0 * client.health().round_trip as f32,
                loss: lost as f32 / sent.max(1) as f32,
                up_bytes_per_s: up as f32,
                down_bytes_per_s: down as f32,
                horizon_ms: std::mem::take(&mut self.horizon_ticks) as f32
                    * 1000.0
                    * TICK_SECONDS as f32,
                replay_ticks: tally.replay_ticks as f32,
                replay_ms: 1000.0 * client.cockpit().replay_cost().as_secs_f32(),
                late_ticks: (tally.late_ticks - ago(1).1.late_ticks) as f32,
            };
            if self.samples.len() == view::LINK_SAMPLES {
                self.samples.pop_front();
            }
            self.samples.push_back(sample);
        }
        let state = |mark| match mark {
            TickMark::Confirmed => TickState::Confirmed,
            TickMark::Late => TickState::Late,
            TickMark::OutOfOrder => TickState::OutOfOrder,
            TickMark::Predicted => TickState::Predicted,
        };
        let profile = linked.profile();
        LinkView {
            name: profile.to_string(),
            // A real link's rate is known only as far as the pacer has found it.
            budget_bytes_per_s: profile
                .bits_per_second
                .map_or(client.health().rate, |bits| bits / 8.0)
                as f32,
            samples: self.samples.iter().copied().collect(),
            ticks: client.marks().map(state).collect(),
            horizon_ticks,
            late_share: tally.late_ticks as f32 / tally.ticks.max(1) as f32,
        }
    }
}
