//! What the window shows of a match, and the switches that change it.

use super::bridge::{Battle, WindowSide};
use crate::controls::{Button, Controls, Switch};
use crate::frame::TICK_SECONDS;
use crate::scene::{GhostKind, Scene, Smoothing, Source, Viewpoint};
use crate::session::{self, HeldReplay};
use crate::sim::{Logged, World};
use crate::ui::{self, Screen, Switches};
use crate::view::{Command, Status};
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

/// If the match's thread is held up, the picture runs on by at most this many ticks.
const OVERRUN_TICKS_MAX: f64 = 4.0;
const READING_TIME: Duration = Duration::from_secs(8);

pub struct FlightDeck {
    side: WindowSide,
    switches: Switches,
    /// The replay that was last let go, so that it is not taken for the one asked for next.
    let_go: Option<Arc<HeldReplay>>,
    step: usize,
    has_left: bool,
    over_at: Option<Duration>,
}

impl FlightDeck {
    pub fn new(side: WindowSide, overlays: bool) -> Self {
        FlightDeck {
            side,
            switches: Switches::new(overlays),
            let_go: None,
            step: 0,
            has_left: false,
            over_at: None,
        }
    }

    pub fn controls(&self) -> MutexGuard<'_, Controls> {
        self.side.controls()
    }

    /// The pilot is being asked whether to leave, or has been put out of the match.
    pub fn is_leaving(&self) -> bool {
        self.switches.is_leaving || self.has_ended()
    }

    /// A pilot who is put out of a match is given time to read why, and the last scores.
    pub fn is_done(&mut self) -> bool {
        if !self.side.is_match_over() {
            return self.has_left;
        }
        let now = self.side.clock.now();
        let is_reading = self.has_ended() && self.side.outlook().battle.is_some();
        self.has_left || !is_reading || now > *self.over_at.get_or_insert(now) + READING_TIME
    }

    fn has_ended(&self) -> bool {
        matches!(self.side.outlook().status, Status::Ended(_))
    }

    pub fn release(&mut self, button: Button) {
        self.controls().release(button);
    }

    pub fn press(&mut self, button: Button) {
        let was_leaving = self.is_leaving();
        let switches = &mut self.switches;
        // A key that is merely repeating is no answer to whether to leave.
        switches.is_leaving &= self.side.controls().is_down(button);
        let Some(switch) = self.side.controls().press(button) else {
            return;
        };
        match switch {
            Switch::Escape if switches.keys => switches.keys = false,
            Switch::Escape => {
                (self.has_left, switches.is_leaving) = (was_leaving, true);
                self.side.controls().let_pointer_go();
            }
            Switch::Keys => switches.keys ^= true,
            Switch::Scores => switches.scores ^= true,
            Switch::Viewpoint if switches.viewpoint == Viewpoint::Chase => {
                switches.viewpoint = Viewpoint::Cockpit
            }
            Switch::Viewpoint => switches.viewpoint = Viewpoint::Chase,
            Switch::Ghosts => switches.ghosts ^= true,
            Switch::NetGraph => switches.net_graph ^= true,
            Switch::TickStrip => switches.tick_strip ^= true,
            Switch::Legend => switches.legend ^= true,
            Switch::Smoothing => switches.smoothing ^= true,
            Switch::Prediction => {
                switches.prediction ^= true;
                self.side.send(Command::Lockstep(!switches.prediction));
            }
            Switch::Link => {
                // The legend names the link, so that the change can be seen as well as felt.
                switches.legend = true;
                self.side.send(Command::NextLink);
            }
            Switch::HoldReplay => {
                switches.hold_replay ^= true;
                (self.let_go, self.step) = (self.side.outlook().held.clone(), 0);
                if switches.hold_replay {
                    self.side.send(Command::HoldReplay);
                }
            }
            Switch::StepBack => self.step = self.step.saturating_sub(1),
            Switch::StepOn => self.step += 1,
        }
    }

    /// Paints the HUD for this instant, and returns the scene to draw under it.
    pub fn compose(&mut self, painter: &egui::Painter) -> Scene {
        let outlook = self.side.outlook();
        let is_asked_for = |held: &&Arc<HeldReplay>| {
            !self
                .let_go
                .as_ref()
                .is_some_and(|old| Arc::ptr_eq(old, held))
        };
        let held = outlook
            .held
            .as_ref()
            .filter(is_asked_for)
            .filter(|_| self.switches.hold_replay);
        self.step = held.map_or(0, |held| self.step.min(held.0.len() - 1));
        let battle = outlook.battle.as_ref();
        let replay = battle
            .zip(held)
            .map(|(battle, held)| session::replay_view(held, self.step, battle.seat));
        let most_moved = replay
            .as_ref()
            .and_then(|replay| replay.guesses.first())
            .map(|guess| guess.craft);
        let viewpoint = most_moved.map_or(self.switches.viewpoint, Viewpoint::Beside);
        let scene = battle.map_or_else(Scene::empty, |battle| {
            self.scene(battle, held.map(|held| &**held), viewpoint)
        });
        let screen = Screen {
            scene: &scene,
            switches: self.switches,
            status: &outlook.status,
            link: &outlook.link,
            scores: &battle
                .map(|battle| session::scores(&battle.confirmed, battle.seat))
                .unwrap_or_default(),
            kills: &battle
                .map(|battle| session::kill_feed(&battle.confirmed, battle.seat, &battle.events))
                .unwrap_or_default(),
            replay,
            pointer: self.controls().pointer(),
        };
        ui::paint(painter, &screen);
        scene
    }

    fn scene(&self, battle: &Battle, held: Option<&HeldReplay>, viewpoint: Viewpoint) -> Scene {
        let since_flown = battle
            .flown_at
            .map(|at| self.side.clock.now().saturating_sub(at).as_secs_f64());
        let unsmoothed = &Smoothing::default();
        let ghosts = [
            (GhostKind::Confirmed, &battle.confirmed),
            (GhostKind::Raw, &battle.predicted),
        ];
        let live = Source {
            world: &battle.predicted,
            fraction: (since_flown.unwrap_or(0.0) / TICK_SECONDS).min(OVERRUN_TICKS_MAX) as f32,
            seat: battle.seat,
            own_stick: Some(self.controls().stick()),
            events: &battle.events,
            smoothing: if self.switches.smoothing {
                &battle.smoothing
            } else {
                unsmoothed
            },
            ghosts: if self.switches.ghosts { &ghosts } else { &[] },
            viewpoint,
        };
        // In a world of the past nothing was learnt late, so each event shows at its own tick.
        let past = |world: &World, ghosts: &[(GhostKind, &World)]| {
            let events: Vec<_> = battle
                .events
                .iter()
                .map(|&Logged { event, .. }| Logged {
                    event,
                    shown_from: event.tick,
                })
                .collect();
            Source {
                world,
                fraction: 0.0,
                own_stick: None,
                events: &events,
                smoothing: unsmoothed,
                ghosts,
                ..live
            }
            .scene()
        };
        match (held.map(|held| &held.0[self.step]), &battle.lockstep) {
            (Some(step), _) => past(&step.replayed.1, &[(GhostKind::Guessed, &step.guessed.1)]),
            (None, Some(world)) => past(world, &[]),
            (None, None) => live.scene(),
        }
    }
}
