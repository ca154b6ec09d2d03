// Renders a scene of distance functions with shadows. Hits are all or nothing, so nothing may fuse unasked.
//
// @launch grid 2,2 block 8,8
// @arg size i32 16
// @arg steps i32 40
// @arg pixels u32[256] zero
#include "gpu.h"
#pragma clang fp contract(off)

typedef struct { f32 x, y, z; } Vector;

INLINE f32 dot(Vector left, Vector right) { return fma(left.x, right.x, fma(left.y, right.y, left.z * right.z)); }
INLINE f32 length(Vector vector) { return sqrt(dot(vector, vector)); }
INLINE f32 saturate(f32 value) { return fmin(fmax(value, 0.0f), 1.0f); }

INLINE Vector along(Vector start, Vector direction, f32 distance) {
  return (Vector){fma(direction.x, distance, start.x), fma(direction.y, distance, start.y),
                  fma(direction.z, distance, start.z)};
}

INLINE Vector normalise(Vector vector) {
  f32 scale = 1 / length(vector);
  return (Vector){vector.x * scale, vector.y * scale, vector.z * scale};
}

INLINE f32 blend(f32 first, f32 second) {
  f32 overlap = fmax(0.4f - abs(first - second), 0.0f);
  return fmin(first, second) - overlap * overlap * 0.625f;
}

INLINE f32 scene(Vector at) {
  f32 ball = length((Vector){at.x + 0.7f, at.y, at.z}) - 0.8f;
  Vector outside = {fmax(abs(at.x - 0.8f) - 0.5f, 0.0f), fmax(abs(at.y) - 0.7f, 0.0f), fmax(abs(at.z) - 0.5f, 0.0f)};
  f32 box = length(outside) - 0.1f;
  f32 from_rim = sqrt(fma(at.x, at.x, at.z * at.z)) - 1.8f;
  f32 ring = sqrt(fma(from_rim, from_rim, at.y * at.y)) - 0.15f;
  return fmin(fmin(blend(ball, box), ring), at.y + 1);
}

INLINE f32 shadow(Vector at, Vector light, i32 steps) {
  f32 lit = 1, travelled = 0.05f;
  for (i32 step = 0; step < steps && travelled < 5; step++) {
    f32 clearance = scene(along(at, light, travelled));
    if (clearance < 0.001f) return 0;
    lit = fmin(lit, 8 * clearance / travelled);
    travelled += clearance;
  }
  return lit;
}

INLINE u32 shade(Vector at, i32 steps) {
  const Vector light = {0.48f, 0.8f, -0.36f};
  f32 here = scene(at);
  Vector normal = normalise((Vector){scene((Vector){at.x + 0.01f, at.y, at.z}) - here,
                                     scene((Vector){at.x, at.y + 0.01f, at.z}) - here,
                                     scene((Vector){at.x, at.y, at.z + 0.01f}) - here});
  f32 brightness = fma(saturate(dot(normal, light)) * shadow(at, light, steps), 0.9f, 0.1f);
  f32 red = at.y < -0.99f && ((i32)floor(at.x) + (i32)floor(at.z)) & 1 ? 90 : 255;
  return (u32)(red * brightness) | (u32)(220 * brightness) << 8 | (u32)(180 * brightness) << 16;
}

KERNEL(64) ray_march(i32 size, i32 steps, OUT(u32) pixels) {
  const Vector eye = {0, 0.8f, -4};
  i32 x = global_id(X), y = global_id(Y);
  Vector direction = normalise((Vector){(f32)x / size - 0.5f, 0.3f - (f32)y / size, 1});
  u32 colour = 0xffc080;
  f32 travelled = 0;
  for (i32 step = 0; step < steps && travelled < 20; step++) {
    Vector at = along(eye, direction, travelled);
    f32 clearance = scene(at);
    if (clearance < 0.005f) {
      colour = shade(at, steps);
      break;
    }
    travelled += clearance;
  }
  pixels[y * size + x] = colour;
}
