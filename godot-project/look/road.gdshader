// A chequered road, seen from both sides. UV is in metres, across from its middle and along it.
shader_type spatial;
render_mode cull_disabled, specular_disabled;

uniform vec3 color : source_color;
uniform vec3 kerb : source_color;
uniform float half_width = 4.0;

void fragment() {
	float dark = mod(floor(UV.x / 2.0) + floor(UV.y / 2.0), 2.0);
	ALBEDO = abs(UV.x) > half_width - 0.4 ? kerb : color * (1.0 - 0.25 * dark);
}
