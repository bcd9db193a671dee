// Behind everything: the painted nebula, the sun and a planet.

@group(1) @binding(0) var painting: texture_cube<f32>;
@group(1) @binding(1) var smoothly: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let p = covering_corner(index);
    let local = vec4f(p.x / view.projection[0].x, p.y / view.projection[1].y, -1.0, 0.0);
    return Corner(vec4f(p, 0.0, 1.0), (transpose(view.rotation) * local).xyz);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let d = normalize(corner.direction);
    var colour = textureSampleLevel(painting, smoothly, d, 0.0).rgb;

    let off_sun = 1.0 - dot(d, view.sun.xyz);
    colour += SUNLIGHT * (0.0007 / (off_sun + 0.0004) + 0.012 / (off_sun + 0.06));

    // How far the ray passes from the planet's centre, in radii.
    let along = dot(d, view.planet.xyz);
    let aside = (d * along - view.planet.xyz) / view.planet.w;
    let miss = length(aside);
    if along > 0.0 && miss < 1.12 {
        let depth = sqrt(max(1.0 - miss * miss, 0.0));
        let normal = normalize(aside - d * depth);
        let day = dot(normal, view.sun.xyz);
        let belts = textureSampleLevel(painting, smoothly, normal, 0.0).a;
        let ground = mix(vec3f(0.03, 0.12, 0.2), vec3f(0.5, 0.5, 0.42), smoothstep(0.3, 0.72, belts));
        let surface = display(ground * (SUNLIGHT * max(day, 0.0) * 0.9 + 0.006));
        colour = mix(surface, colour, smoothstep(0.995, 1.0, miss));
        let air = select(pow(1.0 - depth, 3.0), pow((1.12 - miss) / 0.12, 7.0), miss > 1.0);
        colour += vec3f(0.25, 0.5, 0.9) * air * smoothstep(-0.35, 0.6, day) * 0.7;
    }
    // A grain finer than the screen's steps hides their bands.
    return vec4f(colour + (hash(vec3i(vec2i(corner.clip.xy), 0)) - 0.5) / 255.0, 1.0);
}
