// A planet's air: the far side of a bigger ball, fading out toward its edge.
shader_type spatial;
render_mode unshaded, blend_add, cull_front, depth_draw_never;

uniform vec3 color : source_color;

varying float outside;

void vertex() {
	// From inside the air, it would wash out the whole view.
	float away = distance(CAMERA_POSITION_WORLD, NODE_POSITION_WORLD) / length(VERTEX);
	outside = smoothstep(1.0, 1.35, away);
}

void fragment() {
	float depth = abs(dot(NORMAL, VIEW));
	ALBEDO = color;
	ALPHA = min(depth * depth * depth * 1.6, 0.45) * outside;
}
