// Paints the sky's cube once: the nebula in colour, and the planet's clouds in alpha.

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

// The instance is the cube's face: +X, -X, +Y, -Y, +Z, -Z.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) face: u32) -> Corner {
    let p = covering_corner(index);
    var directions = array(
        vec3f(1.0, p.y, -p.x),
        vec3f(-1.0, p.y, p.x),
        vec3f(p.x, 1.0, -p.y),
        vec3f(p.x, -1.0, p.y),
        vec3f(p.x, p.y, 1.0),
        vec3f(-p.x, p.y, -1.0),
    );
    return Corner(vec4f(p, 0.0, 1.0), directions[face]);
}

fn noise(point: vec3f) -> f32 {
    let cell = vec3i(floor(point));
    let t = smoothstep(vec3f(0.0), vec3f(1.0), fract(point));
    var sum = 0.0;
    for (var corner = 0; corner < 8; corner++) {
        let step = vec3i(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        let weights = mix(1.0 - t, t, vec3f(step));
        sum += hash(cell + step) * weights.x * weights.y * weights.z;
    }
    return sum;
}

fn clouds(point: vec3f) -> f32 {
    var sum = 0.0;
    var p = point;
    var weight = 0.5;
    for (var octave = 0; octave < 5; octave++) {
        sum += weight * noise(p);
        p = p.yzx * 2.1 + 7.3;
        weight *= 0.52;
    }
    return sum;
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let d = normalize(corner.direction);
    let swirl = clouds(d * 2.2 + 11.0);
    let gas = clouds(d * 3.0 + swirl * 1.6);
    let dust = clouds(d * 5.5 - swirl * 2.0 + 31.0);
    // The gas lies along a great circle, which gives a pilot a horizon to turn by.
    let height = dot(d, vec3f(0.26, 0.94, -0.22)) + (swirl - 0.5) * 0.7;
    let band = exp(-height * height * 5.0);
    let tint = mix(vec3f(0.02, 0.13, 0.22), vec3f(0.2, 0.04, 0.16), smoothstep(0.35, 0.65, swirl));
    var light = vec3f(0.001, 0.0016, 0.004) + tint * pow(gas, 3.0) * (0.12 + 2.0 * band);
    light += vec3f(0.5, 0.24, 0.1) * pow(gas, 7.0) * band * 2.2;
    light *= 1.0 - 0.85 * smoothstep(0.45, 0.7, dust) * band;
    let belts = clouds(vec3f(d.x * 1.5, (d.y + d.x * 0.3) * 13.0, d.z * 1.5) + dust * 1.3);
    return vec4f(display(light), belts);
}
