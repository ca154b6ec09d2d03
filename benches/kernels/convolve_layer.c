// A 3 x 3 convolution layer with padding, whose shape is known only at run time.
//
// @launch grid 3 block 256
// @arg outputs i32 6
// @arg inputs i32 5
// @arg width i32 12
// @arg height i32 10
// @arg image f32[600] random -1 1
// @arg weights f32[270] random -1 1
// @arg result f32[720] zero within 1e-5 (fusing)
#include "gpu.h"

KERNEL(256)
convolve_layer(i32 outputs, i32 inputs, i32 width, i32 height, IN(f32) image, IN(f32) weights, OUT(f32) result) {
  i32 index = global_id(X), x = index % width, y = index / width % height, output = index / width / height;
  if (output >= outputs) return;
  f32 sum = 0;
  for (i32 input = 0; input < inputs; input++)
    for (i32 tap = 0; tap < 9; tap++) {
      i32 column = x + tap % 3 - 1, row = y + tap / 3 - 1;
      if (column >= 0 && column < width && row >= 0 && row < height)
        sum += image[(input * height + row) * width + column] * weights[(output * inputs + input) * 9 + tap];
    }
  result[index] = sum;
}
