// Makes a star of a SphereMesh with ten segments and one ring. It sways, and faces the camera, so
// that it stands upright under any gravity.
shader_type spatial;
render_mode unshaded, cull_disabled;

uniform vec3 light : source_color = vec3(1.0, 0.93, 0.45);
uniform vec3 shade : source_color = vec3(1.0, 0.62, 0.1);

void vertex() {
	float notch = 0.76 + 0.24 * cos(5.0 * TAU * UV.x);
	vec3 point = vec3(VERTEX.xz * notch, 0.4 * VERTEX.y);
	float sway = 0.6 * sin(2.5 * TIME + NODE_POSITION_WORLD.x * 0.1);
	point.xz = mat2(vec2(cos(sway), sin(sway)), vec2(-sin(sway), cos(sway))) * point.xz;
	VERTEX = point * length(MODEL_MATRIX[0].xyz);
	MODELVIEW_MATRIX = VIEW_MATRIX
			* mat4(INV_VIEW_MATRIX[0], INV_VIEW_MATRIX[1], INV_VIEW_MATRIX[2], MODEL_MATRIX[3]);
}

void fragment() {
	vec3 facet = normalize(cross(dFdx(VERTEX), dFdy(VERTEX)));
	ALBEDO = mix(shade, light, smoothstep(0.3, 0.95, abs(dot(facet, vec3(-0.36, 0.48, 0.8)))));
}
