// Craft, one instance each, and their ghosts.

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) paint: u32,
}

struct Instance {
    @location(3) attitude: vec4f,
    @location(4) position_and_flare: vec4f,
    @location(5) colour: vec4f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) on_hull: vec3f,
    @location(3) colour_and_flare: vec4f,
    @location(4) @interpolate(flat, either) paint: u32,
}

const PLATE = 0u;
const TRIM = 1u;
const GLASS = 3u;
const FLAME = 4u;

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

@vertex
fn vertex(vertex: Vertex, instance: Instance) -> Surface {
    let position = instance.position_and_flare.xyz + rotate(instance.attitude, vertex.position);
    return Surface(
        view.projection * view.rotation * vec4f(position, 1.0),
        position,
        rotate(instance.attitude, vertex.normal),
        vertex.position,
        vec4f(instance.colour.rgb, instance.position_and_flare.w),
        vertex.paint,
    );
}

// How much the surface is seen edge on.
fn rim(surface: Surface) -> f32 {
    return 1.0 - abs(dot(normalize(surface.normal), normalize(surface.position)));
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    // Panels of slightly different shades, with seams that fade before they can shimmer.
    let panel = vec2f(abs(surface.on_hull.x) * 1.15 + 0.5, surface.on_hull.z * 0.7 - abs(surface.on_hull.x) * 0.2);
    let blur = fwidth(panel.x) + fwidth(panel.y);
    let from_seam = 0.5 - abs(fract(panel) - 0.5);
    let seam = (1.0 - smoothstep(0.01, 0.015 + blur, min(from_seam.x, from_seam.y))) * saturate(1.0 - 3.0 * blur);
    let wear = (0.78 + 0.3 * hash(vec3i(vec2i(floor(panel)), 0))) * (1.0 - 0.55 * seam);

    var albedo = vec3f(0.035, 0.04, 0.05);
    var gloss = 24.0;
    switch surface.paint {
        case PLATE: { albedo = vec3f(0.36, 0.39, 0.43) * wear; }
        case TRIM: { albedo = surface.colour_and_flare.rgb * 0.62 * wear; }
        case GLASS: { albedo = vec3f(0.05, 0.03, 0.005); gloss = 70.0; }
        case FLAME: { return vec4f(0.75, 0.9, 1.0, 1.0); }
        default: {}
    }
    let normal = normalize(surface.normal);
    let eye = -normalize(surface.position);
    let sunlit = max(dot(normal, view.sun.xyz), 0.0);
    let glint = pow(max(dot(normal, normalize(eye + view.sun.xyz)), 0.0), gloss) * gloss / 60.0;
    // The planet and the nebula fill the shadows, so that a craft against the dark still reads.
    let fill = vec3f(0.1, 0.17, 0.26) * (0.6 + 0.6 * dot(normal, view.planet.xyz))
        + vec3f(0.12, 0.1, 0.13) * max(dot(normal, eye), 0.0);
    var light = albedo * (SUNLIGHT * 1.9 * sunlit + fill) + SUNLIGHT * glint * sqrt(sunlit);
    light += vec3f(0.02, 0.035, 0.06) * pow(rim(surface), 3.0);
    light += vec3f(0.15, 0.5, 1.4) * surface.colour_and_flare.a * (0.1 + rim(surface) * rim(surface));
    return vec4f(display(light), 1.0);
}

@fragment
fn ghost(surface: Surface) -> @location(0) vec4f {
    // Far ghosts are a few pixels, so they need to be brighter.
    let strength = mix(0.3, 0.9, saturate(length(surface.position) / 400.0));
    return vec4f(surface.colour_and_flare.rgb * strength * (0.35 + 0.65 * rim(surface)), 0.0);
}
