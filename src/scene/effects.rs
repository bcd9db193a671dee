//! Bolts, flames, sparks and explosions. Each is computed from its cause and its age alone.

use super::{Colour, Glow, Hull, any_direction};
use crate::sim::{Bolt, Event, Flight};
use glam::Vec3;

const FIRE: Colour = Colour::new(1.0, 0.46, 0.12);
const EMBER: Colour = Colour::new(0.55, 0.1, 0.03);
const WHITE_HOT: Colour = Colour::new(1.0, 0.92, 0.75);
const ION: Colour = Colour::new(0.25, 0.6, 1.0);
const BOLT_SECONDS: f32 = 0.04;
pub const FLARE_SECONDS: f32 = 0.35;
const EXPLOSION_SECONDS: f32 = 2.6;

pub fn bolt_colour(is_own: bool) -> Colour {
    if is_own {
        Colour::new(0.25, 1.0, 0.6)
    } else {
        Colour::new(1.0, 0.22, 0.12)
    }
}

/// The same event always scatters the same way.
fn luck(event: &Event) -> fastrand::Rng {
    fastrand::Rng::with_seed(u64::from(event.source.0) << 8 | u64::from(event.count))
}

/// From 1 at birth to 0 at the end of `life`, and `None` after.
fn remaining(age: f32, life: f32) -> Option<f32> {
    (age < life).then(|| 1.0 - age / life)
}

pub fn bolt(glows: &mut Vec<Glow>, bolt: &Bolt, age: f32, colour: Colour) {
    let (head, tail) = (
        bolt.position(age),
        bolt.position((age - BOLT_SECONDS).max(0.0)),
    );
    glows.push(Glow::streak(head, tail, 1.1, colour * 1.3).at_least(0.0055));
    glows.push(Glow::streak(head, tail.lerp(head, 0.3), 0.35, WHITE_HOT).at_least(0.002));
}

pub fn engines(glows: &mut Vec<Glow>, flight: &Flight, throttle: f32) {
    let aft = -flight.forward();
    for engine in &Hull::fighter().engines {
        let nozzle = flight.position + flight.attitude * engine.truncate() + aft * 0.4;
        let flame = Glow::streak(
            nozzle,
            nozzle + aft * (1.0 + 5.0 * throttle),
            engine.w * 1.5,
            ION * (0.4 + 0.5 * throttle),
        );
        glows.push(flame.at_least(0.0035));
    }
}

/// A faint wake, bent by the present turn, that shows a far craft's heading.
pub fn wake(glows: &mut Vec<Glow>, flight: &Flight, colour: Colour) {
    const PIECES: u8 = 4;
    const SECONDS: f32 = 0.6;
    let bend = (flight.attitude * flight.spin).cross(flight.velocity) / 2.0;
    let point = |piece: u8| {
        let ago = SECONDS * f32::from(piece) / f32::from(PIECES);
        flight.position - flight.forward() * 5.0 - flight.velocity * ago + bend * ago * ago
    };
    glows.extend((0..PIECES).map(|piece| {
        let left = f32::from(PIECES - piece);
        let streak = Glow::streak(point(piece), point(piece + 1), 0.7, colour * 0.09 * left);
        Glow {
            tail_share: (left - 1.0) / left,
            ..streak.at_least(0.002)
        }
    }));
}

pub fn muzzle_flash(glows: &mut Vec<Glow>, muzzle: Vec3, age: f32, colour: Colour) {
    glows.extend(remaining(age, 0.07).map(|left| Glow::ball(muzzle, 1.6, (colour + 0.3) * left)));
}

pub fn impact(glows: &mut Vec<Glow>, event: &Event, at: Vec3, age: f32, shielded: bool) {
    let Some(left) = remaining(age, FLARE_SECONDS) else {
        return;
    };
    let colour = if shielded { ION } else { FIRE };
    glows.push(
        Glow::ball(at, 2.0 + 3.0 * (1.0 - left), (colour + 0.25) * left * left).at_least(0.012),
    );
    let random = &mut luck(event);
    glows.extend((0..if shielded { 4 } else { 12 }).map(|_| {
        let velocity = any_direction(random) * (15.0 + 35.0 * random.f32());
        Glow::streak(
            at + velocity * age,
            at + velocity * age * 0.6,
            0.16,
            (colour + 0.4) * left,
        )
        .at_least(0.0016)
    }));
}

/// `centre` drifts on with the wreck.
pub fn explosion(glows: &mut Vec<Glow>, event: &Event, centre: Vec3, age: f32) {
    if age > EXPLOSION_SECONDS {
        return;
    }
    let random = &mut luck(event);
    let eased = |seconds: f32, pace: f32| 1.0 - (-pace * seconds).exp();
    glows.extend(
        remaining(age, 0.3)
            .map(|left| Glow::ball(centre, 50.0, WHITE_HOT * 1.6 * left * left).at_least(0.03)),
    );
    for _ in 0..18 {
        let (reach, delay, life) = (
            any_direction(random) * (4.0 + 15.0 * random.f32()),
            0.25 * random.f32(),
            0.7 + 1.1 * random.f32(),
        );
        if let Some(left) = remaining(age - delay, life).filter(|&left| left <= 1.0) {
            let colour = EMBER.lerp(FIRE, left).lerp(WHITE_HOT, left.powi(6)) * left * 0.75;
            let grown = eased(age - delay, 5.0);
            glows.push(Glow::ball(
                centre + reach * grown,
                5.0 + 10.0 * grown,
                colour,
            ));
        }
    }
    for _ in 0..36 {
        let (reach, life) = (
            any_direction(random) * (25.0 + 75.0 * random.f32()),
            EXPLOSION_SECONDS * (0.3 + 0.7 * random.f32()),
        );
        let [head, tail] =
            [age, (age - 0.15).max(0.0)].map(|seconds| centre + reach * eased(seconds, 1.3));
        glows.extend(remaining(age, life).map(|left| {
            Glow::streak(head, tail, 0.4, (FIRE + 0.3 * left) * 1.5 * left).at_least(0.0018)
        }));
    }
    if let Some(left) = remaining(age, 0.8) {
        const PIECES: u8 = 28;
        let (across, up) = any_direction(random).any_orthonormal_pair();
        let point = |piece: u8| {
            let (sin, cos) =
                (std::f32::consts::TAU * f32::from(piece) / f32::from(PIECES)).sin_cos();
            centre + (across * cos + up * sin) * 65.0 * eased(age, 3.5)
        };
        let arc = |piece| Glow {
            tail_share: 1.0,
            ..Glow::streak(
                point(piece),
                point(piece + 1),
                1.2,
                (ION + 0.2) * 0.6 * left * left,
            )
        };
        glows.extend((0..PIECES).map(arc));
    }
}
