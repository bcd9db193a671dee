//! One battle gives one world: rewound, restored, repeated, and on every machine.

use lightlag::frame::{Control, Frame, Scope, SeatChange, SeatId, Tick};
use lightlag::net::{Simulation, sync};
use lightlag::sim::{Axes, Input, Press, Rules, World};

fn world(craft: usize) -> World {
    World::new(Rules {
        craft,
        seed: 7,
        spacing_m: 150.0,
        ..lightlag::content::mission("melee").unwrap()
    })
}

/// Pilots who come, go, fall silent, lag and shoot. Plain arithmetic, so that it never changes.
fn frames(ticks: u64) -> impl Iterator<Item = Frame<Input>> {
    (1..=ticks).map(|tick| {
        let seat = SeatId((tick / 50 % 6) as u8);
        let change = match tick % 350 {
            0 => Some(SeatChange::Leave { seat }),
            n if n % 50 == 7 && (tick < 300 || n == 7) => Some(SeatChange::Join {
                seat,
                callsign: format!("Ωmega {tick}"),
                returning: true,
            }),
            _ => None,
        };
        let control = |seat: u64| {
            let wave = |period: u64| ((tick * (seat + 2) / period) % 128) as i32;
            let input = Input {
                axes: Axes::from_levels([wave(3) - 64, wave(5) - 64, wave(7) - 64, wave(11)]),
                fire: (tick / 40 + seat).is_multiple_of(2),
                lag: 9 * seat as u8,
                press: Press::ALL.get(((tick + seat) % 97) as usize).copied(),
            };
            if (tick / 200 + seat).is_multiple_of(7) {
                Control::Absent
            } else {
                Control::OnTime(input)
            }
        };
        Frame {
            tick: Tick(tick),
            changes: Vec::from_iter(change),
            controls: (0..6).map(control).collect(),
        }
    })
}

fn run(mut world: World, ticks: u64) -> World {
    let start = world.tick();
    for frame in frames(ticks) {
        world.step(
            &Frame {
                tick: start + frame.tick.0,
                ..frame
            },
            Scope::Full,
            &mut Vec::new(),
        );
    }
    world
}

#[test]
fn a_battle_passes_the_sync_test() {
    for craft in [0, 40] {
        let last = sync::test(world(craft), frames(7200))
            .map_err(|fault| fault.to_string())
            .unwrap();
        assert!(craft == 0 || last.all_craft().map(|(_, craft)| craft.kills).sum::<u32>() > 50);
    }
}

/// If this fails after a change of the rules, raise the number in `World::VERSION` and pin anew.
#[test]
fn the_rules_version_pins_a_battle() {
    let rules_version = World::VERSION.rsplit('/').next();
    for _second_match_in_one_process in 0..2 {
        assert_eq!(
            (rules_version, run(world(40), 3600).checksum()),
            (Some("1"), 17_750_992_102_997_249_519)
        );
    }
}

#[test]
fn a_desync_report_names_the_field() {
    let [ours, theirs] = [63, 62].map(|pitch| {
        let mut world = run(world(8), 59);
        let input = Input {
            axes: Axes::from_levels([pitch, 0, 0, 0]),
            ..Input::default()
        };
        world.step(
            &Frame {
                controls: vec![Control::OnTime(input)],
                ..Frame::empty(Tick(60))
            },
            Scope::Full,
            &mut Vec::new(),
        );
        world
    });
    assert_ne!(ours.checksum(), theirs.checksum());
    assert!(
        ours.difference(&theirs).starts_with("craft[0]."),
        "{}",
        ours.difference(&theirs)
    );
}

#[test]
fn a_snapshot_is_small() {
    let bytes = run(world(500), 1200).snapshot().len();
    assert!(bytes < 500 * 75, "{bytes} bytes");
}

#[test]
fn a_damaged_snapshot_is_refused_or_makes_a_world_that_runs() {
    let (snapshot, mut random) = (run(world(12), 600).snapshot(), fastrand::Rng::with_seed(1));
    assert!(
        (0..snapshot.len())
            .step_by(13)
            .all(|length| World::restore(&snapshot[..length]).is_err())
    );
    for _ in 0..300 {
        let mut damaged = snapshot.clone();
        damaged[random.usize(..snapshot.len())] ^= random.u8(1..);
        if let Ok(world) = World::restore(&damaged) {
            assert_eq!(world.tick() + 120, run(world, 120).tick());
        }
    }
}

#[test]
fn any_numbers_at_all_make_a_world_that_runs() {
    struct Scramble(fastrand::Rng);

    impl lightlag::sim::Visitor for Scramble {
        fn field(&mut self, name: &'static str, value: i64, _: i64) -> i64 {
            match self.0.u8(..8) {
                _ if ["craft", "seats", "bolts"].contains(&name) => self.0.i64(-1..20),
                0 => self.0.i64(..),
                1 | 2 => self.0.i64(-300..300),
                _ => value,
            }
        }
    }

    for seed in 0..200 {
        let mut world = run(world(12), 120);
        world.visit(&mut Scramble(fastrand::Rng::with_seed(seed)));
        let world = run(world, 180);
        assert!(
            world
                .all_craft()
                .all(|(_, craft)| craft.flight.position.is_finite()),
            "seed {seed}"
        );
    }
}
