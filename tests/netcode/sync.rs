//! The sync test passes a sound game, and fires on games broken on purpose.

use crate::game::{Pad, Tag};
use lightlag::frame::{Control, Frame, Scope, SeatChange, SeatId, Tick};
use lightlag::net::Simulation;
use lightlag::net::sync::{self, SyncFault};
use std::cell::Cell;
use std::rc::Rc;

/// Tag with a tailwind that grows with a count of steps. The count is kept wrongly: outside the
/// world, where all copies share it, or inside it but out of its snapshots.
#[derive(Clone, Default)]
struct Windy<const IS_SHARED: bool> {
    tag: Tag,
    shared_steps: Rc<Cell<i32>>,
    own_steps: i32,
}

impl<const IS_SHARED: bool> Simulation for Windy<IS_SHARED> {
    type Input = Pad;
    type Event = SeatId;
    const VERSION: &'static str = "windy";

    fn tick(&self) -> Tick {
        self.tag.tick()
    }

    fn step(&mut self, frame: &Frame<Pad>, scope: Scope, events: &mut Vec<SeatId>) {
        self.shared_steps.set(self.shared_steps.get() + 1);
        self.own_steps += 1;
        let wind = if IS_SHARED {
            self.shared_steps.get()
        } else {
            self.own_steps
        } / 7;
        self.tag
            .runners
            .values_mut()
            .for_each(|runner| runner.place.0 += wind);
        self.tag.step(frame, scope, events);
    }

    fn snapshot(&self) -> Vec<u8> {
        self.tag.snapshot()
    }

    fn restore(snapshot: &[u8]) -> Result<Self, String> {
        Ok(Windy {
            tag: Tag::restore(snapshot)?,
            ..Self::default()
        })
    }

    fn checksum(&self) -> u64 {
        self.tag.checksum()
    }

    fn difference(&self, other: &Self) -> String {
        self.tag.difference(&other.tag)
    }
}

fn frames() -> impl Iterator<Item = Frame<Pad>> {
    let mut random = fastrand::Rng::with_seed(1);
    (1..=600).map(move |tick| Frame {
        tick: Tick(tick),
        changes: Vec::from_iter((tick == 1).then(|| SeatChange::Join {
            seat: SeatId(0),
            callsign: String::new(),
            returning: false,
        })),
        controls: vec![Control::OnTime(Pad {
            heading: random.u8(..8),
            dash: random.bool(),
        })],
    })
}

#[test]
fn a_sound_game_passes() {
    assert_eq!(
        sync::test(Tag::default(), frames()).map(|world| world.tick()),
        Ok(Tick(600))
    );
}

#[test]
fn state_kept_outside_the_world_is_caught() {
    let fault = sync::test(Windy::<true>::default(), frames()).err();
    assert_eq!(
        fault,
        Some(SyncFault::Rerun {
            tick: Tick(60),
            field: "runner 0".to_owned()
        })
    );
}

#[test]
fn state_left_out_of_a_snapshot_is_caught() {
    let fault = sync::test(Windy::<false>::default(), frames()).err();
    assert_eq!(
        fault,
        Some(SyncFault::Restored {
            tick: Tick(120),
            field: "runner 0".to_owned()
        })
    );
}
