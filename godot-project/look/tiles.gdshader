// Square tiles on every face, measured in metres from the mesh's own origin.
shader_type spatial;
render_mode specular_disabled;

uniform vec3 color : source_color;
uniform float size = 2.0;
// Above 0, the tiles wrap round the mesh's Y axis, this many to a turn.
uniform float round_count = 0.0;

varying vec3 place;
varying vec3 facing;

void vertex() {
	place = VERTEX / size;
	facing = abs(NORMAL);
}

void fragment() {
	vec2 at = facing.y > 0.6 ? place.xz : (facing.x > facing.z ? place.zy : place.xy);
	vec2 blur = fwidth(at) + 0.002;
	if (round_count > 0.0) {
		at = vec2(atan(place.z, place.x) / TAU * round_count, place.y);
		blur = vec2(length(fwidth(place.xz)), fwidth(place.y)) + 0.002;
	}
	vec2 joint = 1.0 - smoothstep(vec2(0.0), blur, abs(fract(at + 0.5) - 0.5) - 0.008);
	joint *= clamp(0.02 / blur, 0.0, 1.0);
	float dark = mod(floor(at.x) + floor(at.y), 2.0);
	ALBEDO = color * (1.0 - 0.06 * dark) * (1.0 - 0.2 * max(joint.x, joint.y));
}
