// The prices of European call and put options.
//
// @launch grid 4 block 256
// @arg count i32 1000
// @arg rate f32 0.02
// @arg volatility f32 0.3
// @arg prices f32[1000] random 5 30
// @arg strikes f32[1000] random 1 40
// @arg years f32[1000] random 0.25 10
// @arg calls f32[1000] zero within 5e-5 (fusing, approximate exp and log)
// @arg puts f32[1000] zero within 5e-5 (fusing, approximate exp and log)
#include "gpu.h"

// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
INLINE f32 normal_below(f32 deviation) {
  f32 t = 1 / (1 + 0.2316419f * abs(deviation));
  f32 series = t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
  f32 tail = 0.39894228f * exp(-0.5f * deviation * deviation) * series;
  return deviation > 0 ? 1 - tail : tail;
}

KERNEL(256)
black_scholes(i32 count, f32 rate, f32 volatility, IN(f32) prices, IN(f32) strikes, IN(f32) years, OUT(f32) calls,
              OUT(f32) puts) {
  i32 index = global_id(X);
  if (index >= count) return;
  f32 price = prices[index], strike = strikes[index], spread = volatility * sqrt(years[index]);
  f32 upper = (log(price / strike) + (rate + 0.5f * volatility * volatility) * years[index]) / spread;
  f32 delta = normal_below(upper), exercised = normal_below(upper - spread);
  f32 discounted = strike * exp(-rate * years[index]);
  calls[index] = price * delta - discounted * exercised;
  puts[index] = discounted * (1 - exercised) - price * (1 - delta);
}
