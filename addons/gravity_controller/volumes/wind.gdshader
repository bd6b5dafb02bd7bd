// The streaks of GravityWind3D. Each instance is a unit cube, which is stretched and blown along -Z.
shader_type spatial;
render_mode unshaded;

uniform vec3 size;
uniform float speed;
uniform vec4 color : source_color;

varying float fade;

void vertex() {
	// Steps of these irrational lengths spread any number of streaks evenly through the box.
	vec3 spot = fract(0.5 + float(INSTANCE_ID) * vec3(0.819173, 0.671044, 0.549700));
	spot.z = fract(spot.z - TIME * speed / size.z);
	fade = sin(PI * spot.z) * (0.5 - VERTEX.z);
	float reach = min(1.2, 0.3 * size.z);
	vec3 streak = vec3(0.02, 0.02, 1.0) * reach;
	VERTEX = VERTEX * streak + (spot - 0.5) * (size - streak);
}

void fragment() {
	ALBEDO = color.rgb;
	ALPHA = color.a * fade;
}
