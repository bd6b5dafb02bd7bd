// Paints seas, beaches and meadows on a sphere of radius 1, with a haze of air at its rim.
shader_type spatial;

uniform float radius = 8.0;
uniform vec3 land_color : source_color = vec3(0.3, 0.56, 0.24);
uniform vec3 sea_color : source_color = vec3(0.12, 0.38, 0.68);
uniform float sea_level = 0.42;
uniform int pattern = 0;

const vec3 SAND = vec3(0.72, 0.62, 0.36);
const vec3 AIR = vec3(0.25, 0.5, 1.0);

varying vec3 outward;

float random(vec3 cell) {
	uvec3 bits = uvec3(ivec3(cell) + 4096) * uvec3(73856093u, 19349663u, 83492791u);
	uint mixed = bits.x ^ bits.y ^ bits.z;
	mixed = (mixed ^ (mixed >> 15u)) * 2246822519u;
	return float((mixed ^ (mixed >> 13u)) & 65535u) / 65535.0;
}

// From 0 to 1, with bumps about 1 apart.
float noise(vec3 point) {
	vec3 cell = floor(point);
	vec3 share = smoothstep(0.0, 1.0, point - cell);
	float sum = 0.0;
	for (int i = 0; i < 8; i++) {
		vec3 corner = vec3(ivec3(i & 1, (i >> 1) & 1, i >> 2));
		vec3 weights = mix(1.0 - share, share, corner);
		sum += random(cell + corner) * weights.x * weights.y * weights.z;
	}
	return sum;
}

// 0 below the edge and 1 above it, blurred over one pixel.
float above(float edge, float value) {
	return clamp((value - edge) / max(fwidth(value), 1e-6) + 0.5, 0.0, 1.0);
}

void vertex() {
	outward = VERTEX;
}

void fragment() {
	vec3 point = normalize(outward) + float(pattern) * 7.3;
	float height = 0.62 * noise(point * 1.7) + 0.27 * noise(point * 4.1) + 0.11 * noise(point * 9.7);
	// The player starts at the north pole, so that is dry.
	height += 0.25 * smoothstep(0.85, 1.0, outward.y);
	height -= mix(-0.1, 1.1, sea_level);
	// Patches of about a metre show a walker that the ground is going by.
	float patches = above(0.55, noise(normalize(outward) * radius * 1.1));

	vec3 sea = sea_color * mix(1.0, 1.5, above(-0.04, height)) * (1.0 + 0.08 * patches);
	vec3 meadow = land_color * mix(1.0, 0.72, above(0.12, height)) * (1.0 - 0.14 * patches);
	float dry = above(0.0, height);
	ALBEDO = mix(sea, mix(SAND, meadow, above(0.02, height)), dry);
	ROUGHNESS = mix(0.45, 1.0, dry);
	// The glow keeps the night side from going black.
	EMISSION = 0.12 * ALBEDO + 0.3 * AIR * pow(1.0 - clamp(dot(NORMAL, VIEW), 0.0, 1.0), 5.0);
}
