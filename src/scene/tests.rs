//! Scenes, from real battles.

use super::*;
use crate::frame::{Control, Frame, Scope, SeatChange, SeatId, Tick};
use crate::sim::{Axes, CraftId, Happening, Input, Logged, Rules, Stick, World};

const OWN: SeatId = SeatId(0);

/// Two pilots among AI. Both hold `pitch` for the last `ticks` of twenty seconds.
fn battle(pitch: i32, ticks: u64) -> (World, Vec<Logged>) {
    let mut world = World::new(Rules {
        craft: 40,
        ..crate::content::mission("melee").unwrap()
    });
    let mut events = Vec::new();
    for tick in 1..=1200 {
        let joins = (0..2)
            .filter(|_| tick == 1140)
            .map(|seat| SeatChange::Join {
                seat: SeatId(seat),
                callsign: String::new(),
                returning: false,
            });
        let axes = Axes::from_levels([if tick > 1200 - ticks { pitch } else { 0 }, 0, 0, 127]);
        let frame = Frame {
            tick: Tick(tick),
            changes: joins.collect(),
            controls: vec![
                Control::OnTime(Input {
                    axes,
                    ..Input::default()
                });
                2
            ],
        };
        world.step(&frame, Scope::Full, &mut events);
    }
    (
        world,
        events
            .into_iter()
            .map(|event| Logged {
                event,
                shown_from: event.tick,
            })
            .collect(),
    )
}

fn source<'a>(world: &'a World, events: &'a [Logged], smoothing: &'a Smoothing) -> Source<'a> {
    Source {
        world,
        fraction: 0.0,
        seat: OWN,
        own_stick: None,
        events,
        smoothing,
        ghosts: &[],
        viewpoint: Viewpoint::Cockpit,
    }
}

#[test]
fn an_explosion_is_a_function_of_its_age() {
    let ((world, events), smoothing) = (battle(0, 0), Smoothing::default());
    let blast = *events
        .iter()
        .rfind(|logged| matches!(logged.event.what, Happening::Destroyed { .. }))
        .unwrap();
    let at_age = |ticks: u64| {
        source(
            &world,
            &[Logged {
                shown_from: world.tick() - ticks,
                ..blast
            }],
            &smoothing,
        )
        .scene()
    };
    let forward = [10, 60, 600].map(at_age);
    let mut backward = [600, 60, 10].map(at_age);
    backward.reverse();
    assert_eq!(forward, backward);
    assert_eq!(
        forward[2],
        source(&world, &[], &smoothing).scene(),
        "it is over"
    );
    assert!(
        forward[0].glows.len() > forward[1].glows.len()
            && forward[1].glows.len() > forward[2].glows.len()
    );
}

#[test]
fn the_newest_input_turns_the_very_next_picture() {
    let ((world, events), smoothing) = (battle(0, 0), Smoothing::default());
    let view = |pitch| {
        let own_stick = Some(Stick {
            turn: [pitch, 0.0, 0.0],
            throttle: 1.0,
        });
        Source {
            fraction: 0.5,
            own_stick,
            ..source(&world, &events, &smoothing)
        }
        .scene()
        .camera
    };
    let ahead = view(1.0).position + view(1.0).attitude * Vec3::NEG_Z * 1000.0;
    assert!(view(0.0).project(ahead).unwrap().y > 1e-3);
}

#[test]
fn a_replay_moves_nothing_in_the_picture_and_its_offset_soon_melts() {
    let ((guessed, _), (actual, _)) = (battle(0, 0), battle(19, 22));
    let mut smoothing = Smoothing::default();
    (0..120).for_each(|_| smoothing.advance());
    let [(own, _), (other, craft)] = [0, 1].map(|seat| actual.craft_of(SeatId(seat)).unwrap());
    let drawn = |world, smoothing: &Smoothing| {
        let scene = source(world, &[], smoothing).scene();
        (
            scene.camera.attitude * Vec3::NEG_Z,
            scene
                .instruments
                .unwrap()
                .contacts
                .iter()
                .find(|c| c.id == other)
                .unwrap()
                .position,
        )
    };
    let (before, raw) = (drawn(&guessed, &smoothing), drawn(&actual, &smoothing));
    smoothing.absorb(&guessed, &actual, Some(own));
    let mut last = drawn(&actual, &smoothing);
    assert!(raw.1.distance(before.1) > 0.1 && raw.0.distance(before.0).to_degrees() > 2.0);
    assert!(last.1.distance(before.1) < 1e-3 && last.0.distance(before.0) < 1e-4);
    for _ in 0..60 {
        smoothing.advance();
        let now = drawn(&actual, &smoothing);
        assert!(
            now.0.distance(last.0).to_degrees() <= 0.1,
            "the stars jumped"
        );
        last = now;
    }
    assert!(last.1.distance(raw.1) < 1e-3 && last.0.distance(raw.0).to_degrees() < 0.05);
    assert_eq!(
        smoothing.offset(CraftId(other.0), craft.lives.wrapping_add(1)),
        Offset::default()
    );
}

#[test]
fn the_hull_faces_outward_and_fits_what_can_be_hit() {
    let hull = Hull::fighter();
    let volume: f32 = hull
        .vertices
        .as_chunks()
        .0
        .iter()
        .map(|[a, b, c]| a.position.dot(b.position.cross(c.position)) / 6.0)
        .sum();
    let reach = hull
        .vertices
        .iter()
        .map(|vertex| vertex.position.length())
        .fold(0.0, f32::max);
    let radius = crate::content::mission("melee").unwrap().ship.radius_m;
    assert!(
        volume > 20.0 && (reach - radius).abs() < 0.5,
        "{volume} m³, {reach} m"
    );
}
