// Escape times of the Mandelbrot set. They are chaotic, so nothing may fuse unasked.
//
// @launch grid 3,2 block 16,16
// @arg step f32 0.0625
// @arg limit i32 64
// @arg times i32[1536] zero
#include "gpu.h"
#pragma clang fp contract(off)

KERNEL(256) mandelbrot(f32 step, i32 limit, OUT(i32) times) {
  f32 start_real = global_id(X) * step - 2, start_imaginary = global_id(Y) * step - 1;
  f32 real = 0, imaginary = 0;
  i32 time = 0;
  for (; time < limit && fma(real, real, imaginary * imaginary) < 4; time++) {
    f32 next_real = fma(real, real, fma(-imaginary, imaginary, start_real));
    imaginary = fma(2 * real, imaginary, start_imaginary);
    real = next_real;
  }
  times[global_id(Y) * 48 + global_id(X)] = time;
}
