// A soap bubble: clear in the middle and bright at the rim.
shader_type spatial;
render_mode unshaded;

uniform vec3 color : source_color = vec3(0.6, 0.95, 1.0);

void fragment() {
	float rim = 1.0 - abs(dot(NORMAL, VIEW));
	ALBEDO = color;
	ALPHA = 0.1 + 0.9 * rim * rim;
}
