// The surface of GravityWater3D: ripples that drift with its current.
shader_type spatial;
render_mode cull_disabled;

uniform vec4 color : source_color;
// Along -Z in m/s, and round Y in radians a second.
uniform float speed;
uniform float spin;

varying vec3 place;

void vertex() {
	place = VERTEX;
}

void fragment() {
	float angle = -spin * TIME;
	vec3 at = place + vec3(0.0, 0.0, speed * TIME);
	at.xz = mat2(vec2(cos(angle), -sin(angle)), vec2(sin(angle), cos(angle))) * at.xz;
	vec3 bent = at * 1.7 + sin(at.zxy * 1.3 + TIME * 0.6) + sin(at.yzx * 0.7 - TIME * 0.4);
	float wave = sin(bent.x) + sin(bent.y) + sin(bent.z);
	// Thin crests, which fade where they would be finer than a pixel.
	float blur = fwidth(wave);
	float crest = (1.0 - smoothstep(0.03, 0.1 + blur, abs(wave - 0.6))) * clamp(1.0 - 2.0 * blur, 0.0, 1.0);
	float grazing = pow(1.0 - abs(dot(NORMAL, VIEW)), 3.0);
	ALBEDO = mix(color.rgb, vec3(1.0), 0.3 * crest);
	ALPHA = mix(color.a, 1.0, color.a * max(grazing, 0.4 * crest));
	ROUGHNESS = 0.35;
}
