// Stars and a nebula, with no horizon: the sky has to look right from any way up.
shader_type sky;

#include "noise.gdshaderinc"

uniform vec3 deep : source_color = vec3(0.05, 0.06, 0.17);
uniform vec3 warm : source_color = vec3(0.42, 0.2, 0.48);
uniform vec3 cool : source_color = vec3(0.1, 0.3, 0.5);

vec3 stars(vec3 direction, float cells, float size) {
	vec3 at = direction * cells;
	vec3 chance = scatter(floor(at));
	float away = length(fract(at) - 0.25 - 0.5 * chance);
	vec3 tint = mix(vec3(0.7, 0.85, 1.0), vec3(1.0, 0.88, 0.75), chance.y);
	return tint * (1.0 - smoothstep(0.0, size, away)) * (0.3 + chance.x);
}

void sky() {
	float cloud = swirl(EYEDIR * 2.2) + 0.3 * swirl(EYEDIR * 6.0);
	float across = dot(EYEDIR, vec3(0.5, 0.8, -0.1)) + 0.16 * cloud;
	vec3 color = mix(deep, cool, 0.8 * smoothstep(-0.8, 1.3, swirl(EYEDIR * 1.3 + 7.0)));
	color = mix(color, warm, exp(-9.0 * across * across) * (0.6 + 0.25 * cloud));
	COLOR = color + stars(EYEDIR, 28.0, 0.1) + 0.6 * stars(EYEDIR, 70.0, 0.15);
}
