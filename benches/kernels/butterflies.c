// The butterflies of a 256-point Stockham Fourier transform, with twiddle factors from a table.
//
// @launch grid 4 block 128
// @arg twiddles f32[256] random -0.7 0.7
// @arg signals f32[2048] random -1 1 within 1e-5 (fusing)
#include "gpu.h"

enum { POINTS = 256, HALF = POINTS / 2 };
typedef f32 Complex __attribute__((ext_vector_type(2)));

KERNEL(HALF) butterflies(IN(Complex) twiddles, OUT(Complex) signals) {
  SHARED Complex points[POINTS];
  u32 self = local_id(X), base = group_id(X) * POINTS;
  Complex even = signals[base + self], odd = signals[base + self + HALF];
  for (u32 span = 1; span < POINTS; span *= 2) {
    u32 phase = self % span, target = (self - phase) * 2 + phase;
    Complex twiddle = twiddles[phase * (HALF / span)];
    Complex turned = {odd.x * twiddle.x - odd.y * twiddle.y, odd.x * twiddle.y + odd.y * twiddle.x};
    barrier();
    points[target] = even + turned;
    points[target + span] = even - turned;
    barrier();
    even = points[self];
    odd = points[self + HALF];
  }
  signals[base + self] = even;
  signals[base + self + HALF] = odd;
}
