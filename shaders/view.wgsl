// Put in front of every other shader. Positions are in metres from the camera, on the world's axes.

struct View {
    // From the world's axes to the camera's, and from those to clip space.
    rotation: mat4x4f,
    projection: mat4x4f,
    sun: vec4f,
    // Toward the planet's centre, and the sine of its angular radius.
    planet: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;

const SUNLIGHT = vec3f(1.0, 0.93, 0.82);

// From light to what the screen is sent: highlights roll off, then gamma.
fn display(light: vec3f) -> vec3f {
    return pow(1.0 - exp(-1.3 * max(light, vec3f(0.0))), vec3f(1.0 / 2.2));
}

// From 0 to 1, and the same for the same point of the lattice.
fn hash(cell: vec3i) -> f32 {
    let parts = bitcast<vec3u>(cell) * vec3u(0x2c1b3c6du, 0x297a2d39u, 0x1b873593u);
    var mixed = parts.x ^ parts.y ^ parts.z;
    mixed = (mixed ^ (mixed >> 15u)) * 0x85ebca6bu;
    return f32((mixed ^ (mixed >> 13u)) >> 8u) / 16777216.0;
}

// The corner of a triangle that covers the whole target.
fn covering_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}
