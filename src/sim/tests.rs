//! The rules, seen through `step`.

use super::*;
use crate::frame::{Control, Frame, Scope, SeatChange, SeatId, Tick};
use glam::{Quat, Vec3};

fn rules(craft: usize) -> Rules {
    let gun = Gun {
        speed_m_per_s: 900.0,
        range_m: 1000.0,
        shots_per_s: 6.0,
        damage: 10.0,
        offset_m: 0.0,
    };
    let ship = Ship {
        name: "test".to_owned(),
        radius_m: 6.0,
        speed_m_per_s: 110.0,
        acceleration_m_per_s2: 55.0,
        turn_deg_per_s: 80.0,
        roll_deg_per_s: 140.0,
        turn_lag_s: 0.15,
        slide_s: 0.35,
        hull: 30.0,
        shield: 20.0,
        shield_per_s: 10.0,
        shield_delay_s: 2.0,
        gun,
    };
    Rules {
        name: "test".to_owned(),
        seed: 1,
        craft,
        spacing_m: 330.0,
        respawn_s: 3.0,
        lag_compensation_ms: 800.0,
        ship,
    }
}

fn input(turn: [f32; 3], throttle: f32) -> Input {
    Input {
        axes: Axes::default().follow(Stick { turn, throttle }),
        ..Input::default()
    }
}

const IDLE: [f32; 3] = [0.0; 3];

fn firing() -> Input {
    Input {
        fire: true,
        ..Input::default()
    }
}

fn join(seat: u8, returning: bool) -> SeatChange {
    SeatChange::Join {
        seat: SeatId(seat),
        callsign: format!("pilot {seat}"),
        returning,
    }
}

/// A world, and all that has happened in it.
struct Range {
    world: World,
    events: Vec<Event>,
}

impl Range {
    /// Pilots at rest at these places, all facing -Z.
    fn with_pilots(places: &[Vec3]) -> Range {
        let mut range = Range {
            world: World::new(rules(0)),
            events: Vec::new(),
        };
        range.change(
            (0..places.len() as u8)
                .map(|seat| join(seat, false))
                .collect(),
        );
        for (craft, &position) in range.world.craft.iter_mut().zip(places) {
            craft.flight = Flight {
                position,
                ..Flight::default()
            };
        }
        range
    }

    fn change(&mut self, changes: Vec<SeatChange>) {
        let frame = Frame {
            changes,
            ..Frame::empty(self.world.tick() + 1)
        };
        self.world.step(&frame, Scope::Full, &mut self.events);
    }

    fn run_in(&mut self, scope: Scope, ticks: u64, inputs: &[Input]) {
        for _ in 0..ticks {
            let controls = inputs.iter().map(|&input| Control::OnTime(input)).collect();
            let frame = Frame {
                controls,
                ..Frame::empty(self.world.tick() + 1)
            };
            self.world.step(&frame, scope, &mut self.events);
        }
    }

    fn run(&mut self, ticks: u64, inputs: &[Input]) {
        self.run_in(Scope::Full, ticks, inputs);
    }

    fn count(&self, is_wanted: fn(&Happening) -> bool) -> usize {
        self.events
            .iter()
            .filter(|event| is_wanted(&event.what))
            .count()
    }
}

#[test]
fn a_fighter_reaches_its_speed_and_turns_best_at_a_third_of_it() {
    let steady = |throttle| {
        let mut range = Range::with_pilots(&[Vec3::ZERO]);
        range.run(240, &[input(IDLE, throttle)]);
        let speed = range.world.craft[0].flight.velocity.length();
        range.run(60, &[input([1.0, 0.0, 0.0], throttle)]);
        let before = range.world.craft[0].flight.attitude;
        range.run(60, &[input([1.0, 0.0, 0.0], throttle)]);
        (
            speed.round(),
            before
                .angle_between(range.world.craft[0].flight.attitude)
                .to_degrees()
                .round(),
        )
    };
    assert_eq!(
        [0.0, 1.0 / 3.0, 1.0].map(steady),
        [(0.0, 52.0), (36.0, 80.0), (110.0, 60.0)]
    );
}

#[test]
fn the_stick_turns_the_way_that_it_says_and_with_inertia() {
    for (turn, axis, toward) in [
        ([1.0, 0.0, 0.0], Vec3::NEG_Z, Vec3::Y),
        ([0.0, 1.0, 0.0], Vec3::NEG_Z, Vec3::X),
        ([0.0, 0.0, 1.0], Vec3::Y, Vec3::X),
    ] {
        let mut range = Range::with_pilots(&[Vec3::ZERO]);
        let moved = |range: &Range| (range.world.craft[0].flight.attitude * axis).dot(toward);
        range.run(10, &[input(turn, 0.0)]);
        let held = moved(&range);
        range.run(10, &[input(IDLE, 0.0)]);
        assert!(held > 0.0 && moved(&range) > 1.5 * held, "{turn:?}");
    }
}

#[test]
fn a_bolt_takes_time_to_arrive_and_dies_at_its_range() {
    for (distance, hit_after) in [(450.0, Some(30)), (900.0, Some(60)), (1030.0, None)] {
        let mut range = Range::with_pilots(&[Vec3::Z * 500.0, Vec3::Z * (500.0 - distance)]);
        range.run(1, &[firing(), Input::default()]);
        let fired = range.world.tick();
        range.run(90, &[Input::default(); 2]);
        let hit = range
            .events
            .iter()
            .find(|event| matches!(event.what, Happening::Hit { .. }));
        assert_eq!(hit.map(|event| event.tick.since(fired)), hit_after);
        assert_eq!(range.world.bolts(), []);
    }
}

#[test]
fn shields_fall_first_and_recharge_after_a_rest() {
    let mut range = Range::with_pilots(&[Vec3::ZERO, Vec3::NEG_Z * 100.0]);
    range.run(25, &[firing(), Input::default()]);
    range.run(100, &[Input::default(); 2]);
    assert_eq!(
        (range.world.craft[1].shield, range.world.craft[1].hull),
        (0.0, 20.0)
    );
    range.run(240, &[Input::default(); 2]);
    assert_eq!(
        (range.world.craft[1].shield, range.world.craft[1].hull),
        (20.0, 20.0)
    );
}

#[test]
fn a_kill_is_scored_and_the_victim_comes_back_whole() {
    let mut range = Range::with_pilots(&[Vec3::ZERO, Vec3::NEG_Z * 100.0]);
    range.run(60, &[firing(), Input::default()]);
    let [shooter, victim] = range.world.craft[..] else {
        panic!()
    };
    assert_eq!(
        (shooter.kills, victim.deaths, victim.is_flying()),
        (1, 1, false)
    );
    range.run(180, &[Input::default(); 2]);
    let reborn = range.world.craft[1];
    assert_eq!(
        (reborn.is_flying(), reborn.hull, reborn.lives),
        (true, 30.0, victim.lives + 1)
    );
}

#[test]
fn a_prediction_destroys_nothing() {
    let mut range = Range::with_pilots(&[Vec3::ZERO, Vec3::NEG_Z * 100.0]);
    range.run_in(Scope::Around(SeatId(0)), 120, &[firing(), Input::default()]);
    assert_eq!(
        (
            range.world.craft[1].hull,
            range.world.craft[1].is_flying(),
            range.world.craft[0].kills
        ),
        (0.0, true, 0)
    );
    assert_eq!(
        range.count(|what| matches!(what, Happening::Destroyed { .. })),
        0
    );
}

#[test]
fn a_nudge_bounces_and_a_head_on_destroys_both() {
    for (throttle, deaths) in [(0.1, 0), (1.0, 1)] {
        let mut range = Range::with_pilots(&[Vec3::ZERO, Vec3::NEG_Z * (20.0 + 250.0 * throttle)]);
        range.world.craft[1].flight.attitude = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
        range.run(170, &[input(IDLE, throttle); 2]);
        assert!(range.count(|what| matches!(what, Happening::Collision { .. })) > 0);
        assert_eq!([0, 1].map(|id| range.world.craft[id].deaths), [deaths; 2]);
    }
}

#[test]
fn the_edge_of_the_arena_holds_a_runaway() {
    let mut range = Range::with_pilots(&[Vec3::ZERO]);
    range.run(60 * 120, &[input(IDLE, 1.0)]);
    assert!(range.world.craft[0].flight.position.length() < range.world.edge() + 500.0);
}

#[test]
fn each_targeting_key_picks_its_craft() {
    let mut range = Range::with_pilots(&[
        Vec3::ZERO,
        Vec3::X * 300.0,
        Vec3::Z * 100.0,
        Vec3::NEG_Z * 500.0,
    ]);
    let presses = [
        Press::NearestTarget,
        Press::TargetAhead,
        Press::NextTarget,
        Press::NextTarget,
    ];
    let chosen = presses.map(|press| {
        range.run(
            1,
            &[Input {
                press: Some(press),
                ..Input::default()
            }],
        );
        range.world.craft[0].target.map(|id| id.0)
    });
    assert_eq!(chosen, [2, 3, 1, 2].map(Some));
}

#[test]
fn pilots_take_the_place_of_ai_and_find_their_score_on_returning() {
    let mut range = Range {
        world: World::new(rules(1)),
        events: Vec::new(),
    };
    range.change(vec![join(0, false), join(1, false)]);
    assert_eq!(range.world.flying().count(), 2);
    range.world.craft[1].kills = 7;
    range.change(
        [0, 1]
            .map(|seat| SeatChange::Leave { seat: SeatId(seat) })
            .into(),
    );
    assert_eq!(
        range
            .world
            .flying()
            .map(|(_, craft)| craft.seat)
            .collect::<Vec<_>>(),
        [None]
    );
    range.change(vec![join(1, true)]);
    assert_eq!(range.world.craft_of(SeatId(1)).unwrap().1.kills, 7);
    range.change(vec![join(1, false)]);
    assert_eq!(range.world.craft_of(SeatId(1)).unwrap().1.kills, 0);
}

#[test]
fn ai_pursues_leads_breaks_off_and_evades() {
    let mut range = Range {
        world: World::new(rules(24)),
        events: Vec::new(),
    };
    let mut modes = Vec::new();
    for _ in 0..60 {
        range.run(60, &[]);
        modes.extend(range.world.flying().map(|(_, craft)| craft.mind.mode));
    }
    assert!(
        [ai::Mode::Pursue, ai::Mode::BreakOff, ai::Mode::Evade]
            .iter()
            .all(|mode| modes.contains(mode))
    );
    let shots = range.count(|what| matches!(what, Happening::Shot));
    let hits = range.count(|what| matches!(what, Happening::Hit { .. }));
    let collisions = range.count(|what| matches!(what, Happening::Collision { .. }));
    assert!(
        hits * 8 > shots && hits > 20 * collisions,
        "{hits} hits, {shots} shots, {collisions} collisions"
    );
}

#[test]
fn a_narrowed_step_is_exact_near_the_pilot() {
    let mut full = Range {
        world: World::new(rules(400)),
        events: Vec::new(),
    };
    full.change(vec![join(0, false)]);
    full.run(100, &[input(IDLE, 0.5)]);
    let mut narrow = Range {
        world: full.world.clone(),
        events: Vec::new(),
    };
    full.run(15, &[input(IDLE, 0.5)]);
    narrow.run_in(Scope::Around(SeatId(0)), 15, &[input(IDLE, 0.5)]);
    let centre = full.world.craft[0].flight.position;
    let (near, far): (Vec<_>, Vec<_>) = full
        .world
        .flying()
        .partition(|(_, craft)| craft.flight.position.distance(centre) < 1000.0);
    let is_same =
        |(id, craft): &(CraftId, &Craft)| narrow.world.craft[id.index()].flight == craft.flight;
    assert!(near.len() > 10 && near.iter().all(is_same) && !far.iter().all(is_same));
}

/// A pilot with `lag` ticks of horizon aims at the lead of a target that has swerved unseen, and
/// claims `claimed`. Returns by how many metres the bolt passes the true lead point.
fn miss_of_lagged_shot(lag: u8, claimed: u8, has_always_lagged: bool) -> f32 {
    let mut range = Range::with_pilots(&[Vec3::new(400.0, 0.0, -250.0), Vec3::ZERO]);
    let waiting = Input {
        lag: if has_always_lagged { claimed } else { 0 },
        ..Input::default()
    };
    range.run(215, &[waiting, input([0.1, 0.0, 0.0], 1.0)]);
    let mut seen = Range {
        world: range.world.clone(),
        events: Vec::new(),
    };
    for age in 1..=lag {
        seen.run(
            1,
            &[
                waiting,
                Input {
                    axes: input([0.1, 0.0, 0.0], 1.0).axes.guess(age.into()),
                    ..waiting
                },
            ],
        );
    }
    range.run(u64::from(lag) - 1, &[waiting, input([-1.0, 0.0, 0.0], 1.0)]);
    let muzzle = range.world.craft[0].flight.position;
    let lead =
        |world: &World| lead_point(muzzle, &world.craft[1].flight, &world.rules.ship.gun) - muzzle;
    range.world.craft[0].flight.attitude =
        Quat::from_rotation_arc(Vec3::NEG_Z, lead(&seen.world).normalize());
    range.run(
        1,
        &[
            Input {
                lag: claimed,
                ..firing()
            },
            input([-1.0, 0.0, 0.0], 1.0),
        ],
    );
    lead(&range.world)
        .reject_from(range.world.bolts[0].velocity)
        .length()
}

#[test]
fn a_shot_aimed_well_at_the_prediction_is_turned_to_the_true_lead() {
    assert!(miss_of_lagged_shot(42, 0, true) > 15.0);
    assert!(miss_of_lagged_shot(42, 42, true) < 0.2);
}

#[test]
fn lag_that_is_too_long_or_too_sudden_is_not_made_up_for() {
    assert!(miss_of_lagged_shot(60, 60, true) > 3.0);
    assert!(miss_of_lagged_shot(42, 42, false) > 10.0);
}

#[test]
fn no_rules_that_pass_their_check_can_make_a_nan() {
    for is_high in [false, true] {
        let pick = |low: f32, high: f32| if is_high { high } else { low };
        let mut rules = Rules {
            spacing_m: 50.0,
            respawn_s: 1.0,
            ..rules(40)
        };
        let ship = &mut rules.ship;
        (
            ship.radius_m,
            ship.speed_m_per_s,
            ship.acceleration_m_per_s2,
        ) = (50.0, pick(1.0, 1000.0), pick(1.0, 1000.0));
        (ship.turn_deg_per_s, ship.turn_lag_s, ship.slide_s) =
            (pick(1.0, 360.0), pick(10.0, 0.02), pick(10.0, 0.02));
        (ship.shield, ship.gun.speed_m_per_s, ship.gun.shots_per_s) = (pick(0.0, 1e5), 500.0, 15.0);
        assert_eq!(rules.check(), Ok(()));
        let mut range = Range {
            world: World::new(rules),
            events: Vec::new(),
        };
        while range.world.tick() < Tick(1200) {
            range.run(7, &[]);
            assert!(range.world.craft.iter().all(
                |craft| craft.flight.position.is_finite() && craft.flight.attitude.is_finite()
            ));
        }
    }
}
