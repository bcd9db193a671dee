//! Builds a craft's mesh from its recipe in `assets/hulls`.

use glam::{Vec3, Vec4};
use serde::Deserialize;
use std::f32::consts::TAU;
use std::sync::LazyLock;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    engines: Vec<Vec4>,
    loft: Vec<Loft>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Loft {
    paint: Paint,
    axis: Axis,
    sides: u16,
    /// It has a twin on the other side.
    #[serde(default)]
    mirrored: bool,
    rings: Vec<[f32; 5]>,
}

/// In the order that `shaders/hull.wgsl` expects.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Paint {
    Plate,
    /// The craft's own colour.
    Trim,
    Dark,
    Glass,
    Flame,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, Debug)]
pub struct HullVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub paint: u32,
}

pub struct Hull {
    /// Flat-shaded triangles, anticlockwise from outside.
    pub vertices: Vec<HullVertex>,
    /// Each nozzle's centre and radius.
    pub engines: Vec<Vec4>,
}

impl Hull {
    pub fn fighter() -> &'static Hull {
        static FIGHTER: LazyLock<Hull> = LazyLock::new(|| {
            Hull::build(
                toml::from_str(include_str!("../../assets/hulls/kestrel.toml"))
                    .expect("a built-in recipe is valid"),
            )
        });
        &FIGHTER
    }

    fn build(recipe: Recipe) -> Hull {
        let mut hull = Hull {
            vertices: Vec::new(),
            engines: recipe.engines,
        };
        for loft in &recipe.loft {
            hull.add(loft, Vec3::ONE);
            if loft.mirrored {
                hull.add(loft, Vec3::new(-1.0, 1.0, 1.0));
            }
        }
        hull
    }

    fn add(&mut self, loft: &Loft, mirror: Vec3) {
        let (across, up) = match loft.axis {
            Axis::X => (Vec3::Z, Vec3::Y),
            Axis::Y => (Vec3::X, Vec3::Z),
            Axis::Z => (Vec3::X, Vec3::Y),
        };
        let centre = |ring: &[f32; 5]| Vec3::from_slice(ring) * mirror;
        let corner = |ring: &[f32; 5], side: u16| {
            let (sin, cos) = (TAU * f32::from(side) / f32::from(loft.sides)).sin_cos();
            centre(ring) + (across * ring[3] * cos + up * ring[4] * sin) * mirror
        };
        for side in 0..loft.sides {
            for pair in loft.rings.windows(2) {
                let [a, b, c, d] = [(0, side), (0, side + 1), (1, side + 1), (1, side)]
                    .map(|(ring, side)| corner(&pair[ring], side));
                self.add_face(
                    &[a, b, c, d],
                    centre(&pair[0]).midpoint(centre(&pair[1])),
                    loft.paint,
                );
            }
            if let ([first, second, ..], [.., before_last, last]) =
                (&loft.rings[..], &loft.rings[..])
            {
                for (end, inner) in [(first, second), (last, before_last)] {
                    self.add_face(
                        &[centre(end), corner(end, side), corner(end, side + 1)],
                        centre(inner),
                        loft.paint,
                    );
                }
            }
        }
    }

    /// A triangle or a quad, facing away from `inside`.
    fn add_face(&mut self, corners: &[Vec3], inside: Vec3, paint: Paint) {
        let normal = (corners[2] - corners[0])
            .cross(corners[corners.len() - 1] - corners[1])
            .normalize_or_zero();
        let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let is_outward = normal.dot(middle - inside) > 0.0;
        for pair in corners[1..].windows(2) {
            let triangle = if is_outward {
                [corners[0], pair[0], pair[1]]
            } else {
                [corners[0], pair[1], pair[0]]
            };
            let normal = if is_outward { normal } else { -normal };
            self.vertices.extend(triangle.map(|position| HullVertex {
                position,
                normal,
                paint: paint as u32,
            }));
        }
    }
}
