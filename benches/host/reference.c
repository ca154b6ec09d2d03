// Evaluates a math function in the C library's `long double`, as the judge of ours.
//
// Reads pairs of doubles, x and y. Writes each result as three doubles, `(high + low) * 2^exponent`,
// which loses neither its extra precision nor its range. The command line defines CALL.

#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdio.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference must be more precise than f64");

int main(void) {
  for (double pair[2]; fread(pair, sizeof pair, 1, stdin) == 1;) {
    long double x = pair[0], y = pair[1];
    int exponent = 0;
    long double mantissa = frexpl(CALL, &exponent);
    double high = mantissa, result[3] = {high, mantissa - high, exponent};
    fwrite(result, sizeof result, 1, stdout);
  }
}
