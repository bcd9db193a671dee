// Soft capsules of light, added to the picture: bolts, flames, sparks, dust and stars.

struct Instance {
    @location(0) head_and_radius: vec4f,
    @location(1) tail_and_least_size: vec4f,
    @location(2) colour_and_tail_share: vec4f,
}

struct Patch {
    @builtin(position) clip: vec4f,
    // Along the capsule from its head and across it, the radius there, and its whole length: all in
    // half-heights of the picture.
    @location(0) shape: vec4f,
    @location(1) colour_and_tail_share: vec4f,
}

// Anything nearer than this is cut off.
const NEAR_M = 1.0;

fn cut(end: vec3f, other: vec3f) -> vec3f {
    return select(end, mix(end, other, (-NEAR_M - end.z) / (other.z - end.z)), end.z > -NEAR_M);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, glow: Instance) -> Patch {
    let whole_head = (view.rotation * vec4f(glow.head_and_radius.xyz, 1.0)).xyz;
    let whole_tail = (view.rotation * vec4f(glow.tail_and_least_size.xyz, 1.0)).xyz;
    if min(whole_head.z, whole_tail.z) > -NEAR_M {
        return Patch(vec4f(2.0, 2.0, 2.0, 1.0), vec4f(1.0), vec4f(0.0));
    }
    let head = cut(whole_head, whole_tail);
    let tail = cut(whole_tail, whole_head);
    let focal = view.projection[1].y;
    let start = head.xy * focal / -head.z;
    let span = tail.xy * focal / -tail.z - start;
    let reach = length(span);
    let along = select(vec2f(1.0, 0.0), span / reach, reach > 1e-6);

    let is_tail = index >= 2u;
    let end = select(head, tail, is_tail);
    let radius = max(glow.head_and_radius.w * focal / -end.z, 2.0 * glow.tail_and_least_size.w);
    let corner = vec2f(select(-radius, reach + radius, is_tail), select(-radius, radius, (index & 1u) == 1u));
    let spot = start + along * corner.x + vec2f(-along.y, along.x) * corner.y;
    // Drawn a radius nearer, so that a ball of light wraps what is inside it.
    let depth = view.projection[3].z / max(-end.z - glow.head_and_radius.w, NEAR_M);
    let clip = vec4f(spot.x * view.projection[0].x / focal, spot.y, depth, 1.0);
    return Patch(clip, vec4f(corner, radius, reach), glow.colour_and_tail_share);
}

@fragment
fn fragment(at: Patch) -> @location(0) vec4f {
    let nearest = clamp(at.shape.x, 0.0, at.shape.w);
    let inside = saturate(1.0 - length(at.shape.xy - vec2f(nearest, 0.0)) / at.shape.z);
    let fade = mix(1.0, at.colour_and_tail_share.a, nearest / (at.shape.w + at.shape.z));
    return vec4f(at.colour_and_tail_share.rgb * inside * inside * 1.5 * fade, 0.0);
}
