//! What is always there: the sun, a planet, stars, and dust that shows speed.

use super::{Camera, Colour, Glow, any_direction};
use glam::{Vec3, Vec4};
use std::sync::LazyLock;

/// Toward the sun.
pub const SUN: Vec3 = Vec3::new(0.6, 0.64, 0.48);
/// Toward the planet's centre, and the sine of its angular radius.
pub const PLANET: Vec4 = Vec4::new(-0.48, -0.36, 0.8, 0.3);

const STARS: usize = 2600;
const STAR_DISTANCE_M: f32 = 1e6;
const MOTES: u64 = 260;
/// Dust repeats in every direction at this distance.
const DUST_CELL_M: f32 = 200.0;
const DUST_BLUR_SECONDS: f32 = 0.035;

static STAR_FIELD: LazyLock<Vec<Glow>> = LazyLock::new(|| {
    let random = &mut fastrand::Rng::with_seed(1);
    let star = |random: &mut fastrand::Rng| {
        let (direction, magnitude) = (any_direction(random), random.f32().powi(7));
        let tint = Colour::new(1.0, 0.8, 0.62).lerp(Colour::new(0.62, 0.78, 1.0), random.f32());
        Glow::ball(
            direction * STAR_DISTANCE_M,
            0.0,
            tint * (0.3 + 1.2 * magnitude),
        )
        .at_least(0.0022 + 0.003 * magnitude)
    };
    let planet_edge = (1.0 - PLANET.w * PLANET.w).sqrt() * STAR_DISTANCE_M;
    (0..STARS)
        .map(|_| star(random))
        .filter(|star| star.head.dot(PLANET.truncate()) < planet_edge)
        .collect()
});

pub(super) fn glows(camera: Camera) -> impl Iterator<Item = Glow> {
    let stars = STAR_FIELD.iter().map(move |star| Glow {
        head: star.head + camera.position,
        tail: star.tail + camera.position,
        ..*star
    });
    let mut random = fastrand::Rng::with_seed(2);
    let dust = (0..MOTES).filter_map(move |_| {
        let home = Vec3::new(random.f32(), random.f32(), random.f32()) * DUST_CELL_M;
        let offset =
            (home - camera.position).rem_euclid(Vec3::splat(DUST_CELL_M)) - DUST_CELL_M / 2.0;
        // It fades out before it wraps round.
        let nearness = 1.0 - offset.length() / (DUST_CELL_M / 2.0);
        let head = camera.position + offset;
        let colour = Colour::new(0.55, 0.65, 0.8) * nearness;
        (nearness > 0.0).then(|| {
            Glow::streak(
                head,
                head + camera.velocity * DUST_BLUR_SECONDS,
                0.05,
                colour,
            )
            .at_least(0.0018)
        })
    });
    stars.chain(dust)
}
