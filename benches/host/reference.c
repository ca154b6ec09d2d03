// Evaluates a math function in the C library's `long double`, as the judge of ours.
//
// Reads pairs of doubles, x and y. Writes each result as three doubles, `(high + low) * 2^exponent`,
// which loses neither its extra precision nor its range. The command line defines CALL.

#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdio.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference must be more precise than f64");

// What the C library lacks, by methods that share nothing with the compiler's.
typedef long double Real;

static Real positive_zero(Real x) { return x == 0 ? 0 : x; }

static Real our_sinpil(Real x) {
  int half_turns;
  Real rest = remquol(fabsl(x), 1, &half_turns);
  Real sine = positive_zero(sinl(M_PIl * (half_turns & 1 ? -rest : rest)));
  return signbit(x) ? -sine : sine;
}

static Real our_cospil(Real x) {
  Real turn = fabsl(remainderl(x, 2));
  return positive_zero(turn < 0.25 ? cosl(M_PIl * turn) : our_sinpil(0.5 - turn));
}

/* Judged only here: the libm crate gives a number for a large negative argument. */
static Real our_acoshl(Real x) { return acoshl(x); }
static Real our_tanpil(Real x) { return our_sinpil(x) / our_cospil(x); }
static Real our_asinpil(Real x) { return asinl(x) / M_PIl; }
static Real our_acospil(Real x) { return acosl(x) / M_PIl; }
static Real our_atanpil(Real x) { return atanl(x) / M_PIl; }
static Real our_atan2pil(Real y, Real x) { return atan2l(y, x) / M_PIl; }
static Real our_pownl(Real x, Real n) { return powl(x, n); }
static Real our_powrl(Real x, Real y) { return isnan(y * logl(x)) ? NAN : powl(fabsl(x), y); }

static Real our_rootnl(Real x, Real n) {
  if (fmodl(n, 2) != 0) return copysignl(powl(fabsl(x), 1 / n), x);
  return n == 0 || x < 0 ? NAN : powl(fabsl(x), 1 / n);
}

static Real our_quotientl(Real x, Real y) {
  Real low = fmodl(fabsl(x), 128 * fabsl(y)), rest = remainderl(low, y);
  Real count = isnan(rest) || isinf(y) ? 0 : fmodl(roundl((low - rest) / fabsl(y)), 128);
  return signbit(x) != signbit(y) ? -count : count;
}

static Real our_erfcxl(Real x) {
  if (x < -100) return INFINITY;
  if (x < 100) return expl(x * x) * (1 + fmal(x, x, -x * x)) * erfcl(x);
  Real sum = 0, term = 1 / (x * sqrtl(M_PIl));
  for (int k = 1; k < 20; k += 2) sum += term, term *= -k / (2 * x * x);
  return sum;
}

static Real our_ncdfl(Real x) {
  if (x > -1 || x < -100) return erfcl(-x * M_SQRT1_2l) / 2;
  return our_erfcxl(-x * M_SQRT1_2l) * expl(-x * x / 2) * (1 - fmal(x, x, -x * x) / 2) / 2;
}

// The `x` at which erf is `value` and erfc is `tail`, by Newton's method on the smaller of them.
static Real invert(Real value, Real tail) {
  if (!(tail > 0)) return tail == 0 ? INFINITY : NAN;
  Real x = tail < 0.5 ? sqrtl(-logl(tail)) : value;
  for (int step = 0; step < 8; step++)
    x += (tail < 0.5 ? logl(erfcl(x) / tail) * erfcl(x) : value - erfl(x)) * expl(x * x) / M_2_SQRTPIl;
  return x;
}

static Real our_erfinvl(Real x) { return copysignl(invert(fabsl(x), 1 - fabsl(x)), x); }
static Real our_erfcinvl(Real y) { return y > 1 ? -invert(y - 1, 2 - y) : invert(1 - y, y); }
static Real our_ncdfinvl(Real p) { return positive_zero(-M_SQRT2l * our_erfcinvl(2 * p)); }

static Real modified_bessel(int order, Real x) {
  if (fabsl(x) > 1000) return order ? x * INFINITY : INFINITY;
  Real term = order ? x / 2 : 1, sum = term;
  for (int k = 1; fabsl(term) > 1e-22 * fabsl(sum); k++) sum += term *= x * x / 4 / k / (k + order);
  return isnan(x) ? x : sum;
}

static Real our_i0l(Real x) { return modified_bessel(0, x); }
static Real our_i1l(Real x) { return modified_bessel(1, x); }

int main(void) {
  for (double pair[2]; fread(pair, sizeof pair, 1, stdin) == 1;) {
    long double x = pair[0], y = pair[1];
    int exponent = 0;
    long double mantissa = frexpl(CALL, &exponent);
    double high = mantissa, result[3] = {high, mantissa - high, exponent};
    fwrite(result, sizeof result, 1, stdout);
  }
}
