//! What passes between the match's thread and the window's. Neither ever waits for the other's work.

use crate::controls::Controls;
use crate::frame::{SeatId, TICKS_PER_SECOND, Tick};
use crate::lab::{Flyer, LinkedPilot};
use crate::net::Worlds;
use crate::net::link::Profile;
use crate::runtime::Clock;
use crate::scene::Smoothing;
use crate::session::{self, HeldReplay, LinkWatch, Wish};
use crate::sim::{Logged, Press, World};
use crate::view::{Command, LinkView, Status};
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The match as last published.
#[derive(Default)]
pub struct Outlook {
    pub status: Status,
    pub link: LinkView,
    pub battle: Option<Battle>,
    pub held: Option<Arc<HeldReplay>>,
}

pub struct Battle {
    pub seat: SeatId,
    pub predicted: World,
    pub confirmed: World,
    /// While prediction is switched off: the confirmed world, played out evenly.
    pub lockstep: Option<World>,
    /// When the predicted world's tick was due, while it is advancing.
    pub flown_at: Option<Duration>,
    pub events: Vec<Logged>,
    pub smoothing: Smoothing,
}

/// A lock that is held only for a moment, around a value that a panic cannot leave half made.
#[derive(Default)]
struct Shared<T>(Arc<Mutex<T>>);

impl<T> Shared<T> {
    fn share(&self) -> Self {
        Shared(Arc::clone(&self.0))
    }

    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct WindowSide {
    pub clock: Clock,
    controls: Shared<Controls>,
    outlook: Shared<Arc<Outlook>>,
    commands: Sender<Command>,
}

/// Dropping this closes the window.
pub struct MatchSide {
    controls: Shared<Controls>,
    outlook: Shared<Arc<Outlook>>,
    commands: Receiver<Command>,
    link_watch: LinkWatch,
    held: Option<Arc<HeldReplay>>,
    published: Option<(Status, Option<(Tick, Tick)>)>,
}

pub fn bridge(clock: Clock) -> (MatchSide, WindowSide) {
    let (sender, commands) = std::sync::mpsc::channel();
    let window = WindowSide {
        clock,
        controls: Shared::default(),
        outlook: Shared::default(),
        commands: sender,
    };
    let (controls, outlook) = (window.controls.share(), window.outlook.share());
    (
        MatchSide {
            controls,
            outlook,
            commands,
            link_watch: LinkWatch::default(),
            held: None,
            published: None,
        },
        window,
    )
}

impl WindowSide {
    pub fn controls(&self) -> MutexGuard<'_, Controls> {
        self.controls.lock()
    }

    pub fn outlook(&self) -> Arc<Outlook> {
        Arc::clone(&self.outlook.lock())
    }

    pub fn send(&self, command: Command) {
        // A match that is over has nothing left to change.
        let _ = self.commands.send(command);
    }

    pub fn is_match_over(&self) -> bool {
        Arc::strong_count(&self.outlook.0) == 1
    }
}

impl MatchSide {
    /// The person at the window, as the match's thread sees them.
    pub fn flyer(&self) -> Box<dyn Flyer> {
        Box::new(Person {
            controls: self.controls.share(),
            next_tick: Tick(0),
            ticks_without_target: 0,
        })
    }

    /// Carries out the window's commands, and publishes what has changed. Breaks once it has closed.
    pub fn attend(&mut self, linked: &mut LinkedPilot) -> ControlFlow<()> {
        loop {
            match self.commands.try_recv() {
                Ok(Command::NextLink) => linked.set_profile(next_link(linked.profile())),
                Ok(Command::Lockstep(is_on)) => linked.client.cockpit_mut().set_lockstep(is_on),
                Ok(Command::HoldReplay) => linked.client.cockpit_mut().hold_next_replay(),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return ControlFlow::Break(()),
            }
        }
        self.held = linked
            .client
            .cockpit_mut()
            .take_held()
            .map(Arc::new)
            .or(self.held.take());
        self.publish(linked);
        ControlFlow::Continue(())
    }

    fn publish(&mut self, linked: &LinkedPilot) {
        let (client, pilot) = (&linked.client, linked.client.cockpit());
        let status = session::status(client);
        let ticks = client
            .worlds()
            .map(|worlds| (worlds.confirmed().tick(), worlds.predicted().tick()));
        if self.published.replace((status.clone(), ticks)) == self.published {
            return;
        }
        let is_advancing = matches!(
            status,
            Status::Flying
                | Status::LinkLost {
                    is_holding: false,
                    ..
                }
        );
        let battle = client.worlds().map(|worlds| Battle {
            seat: worlds.seat(),
            predicted: worlds.predicted().clone(),
            confirmed: worlds.confirmed().clone(),
            lockstep: pilot.lockstep_world().cloned(),
            flown_at: client
                .time_of(worlds.predicted().tick())
                .filter(|_| is_advancing),
            events: pilot.events().collect(),
            smoothing: pilot.hands.smoothing().clone(),
        });
        let outlook = Arc::new(Outlook {
            status,
            link: self.link_watch.look(linked),
            battle,
            held: self.held.clone(),
        });
        *self.outlook.lock() = outlook;
    }
}

fn next_link(now: Profile) -> Profile {
    let place = Profile::NAMED.iter().position(|(_, named)| *named == now);
    Profile::NAMED[place.map_or(0, |place| (place + 1) % Profile::NAMED.len())].1
}

struct Person {
    controls: Shared<Controls>,
    next_tick: Tick,
    ticks_without_target: u64,
}

impl Flyer for Person {
    fn wish(&mut self, worlds: &Worlds<World>, _: &Smoothing) -> Wish {
        let (world, mut controls) = (worlds.predicted(), self.controls.lock());
        if std::mem::replace(&mut self.next_tick, world.tick() + 1) != world.tick() {
            controls.forget_presses();
        }
        let (stick, fire, press) = controls.take_tick();
        let has_target = world
            .craft_of(worlds.seat())
            .is_some_and(|(_, own)| world.target_of(own).is_some());
        self.ticks_without_target = if has_target {
            0
        } else {
            self.ticks_without_target + 1
        };
        // A pilot with no target is soon given the nearest.
        let assist = self.ticks_without_target % TICKS_PER_SECOND == TICKS_PER_SECOND / 2;
        Wish {
            stick,
            fire,
            press: press.or(assist.then_some(Press::NearestTarget)),
        }
    }
}
