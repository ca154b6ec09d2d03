"""Derives the math library's constants: `python3 derive.py > constants.rs`. Needs mpmath.

Each polynomial is the shortest whose weighted least-squares fit on Chebyshev nodes, which is close
to the minimax fit, leaves an error well under the format's rounding error. Coefficients are rounded
to the format one at a time, and the rest are fitted again to make up for it.
"""

import functools
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]

Real = Any
SINGLE, DOUBLE = 24, 53
NODES = 120


@dataclass(frozen=True)
class Fit:
    """A polynomial that approximates `target`, where an error counts `weight` times."""

    name: str
    meaning: str
    interval: tuple[float, float]
    target: Callable[[Real], Real]
    weight: Callable[[Real], Real]
    error_in_ulp: float = 0.12


def rounded(value: Real, bits: int, direction: str = "n") -> Real:
    return mp.fadd(value, 0, prec=bits, rounding=direction)


@functools.cache
def sample(fit: Fit) -> list[tuple[Real, Real, Real]]:
    """Each node, with its weight and its target."""
    low, high = fit.interval
    nodes = [
        low + (high - low) * mp.sinpi((node + 0.5) / mp.mpf(2 * NODES)) ** 2
        for node in range(NODES)
    ]
    return [(node, fit.weight(node), fit.target(node)) for node in nodes]


def solve(fit: Fit, bits: int, terms: int) -> tuple[list[Real], Real]:
    """Returns the coefficients, lowest first, and their worst weighted error."""
    columns = [[weight * node**power for node, weight, _ in sample(fit)] for power in range(terms)]
    residual = [weight * target for _, weight, target in sample(fit)]
    gram = mp.matrix([[mp.fdot(left, right) for left in columns] for right in columns])
    coefficients = []
    for power in range(terms):
        moments = mp.matrix([mp.fdot(column, residual) for column in columns[power:]])
        coefficient = rounded(mp.lu_solve(gram[power:, power:], moments)[0], bits)
        coefficients.append(coefficient)
        residual = [
            rest - coefficient * term for rest, term in zip(residual, columns[power], strict=True)
        ]
    return coefficients, max(map(abs, residual))


def shortest(fit: Fit, bits: int) -> list[Real]:
    for terms in range(2, 40):
        coefficients, error = solve(fit, bits, terms)
        if error < fit.error_in_ulp * mp.ldexp(1, 1 - bits):
            return coefficients
    raise ValueError(f"no polynomial is good enough for {fit.name}")


def odd(name: str, function: Callable[[Real], Real], limit: float) -> Fit:
    return Fit(
        name.upper(),
        f"`{name}(x) = x + x³ P(x²)` for `|x| ≤ {limit}`",
        (0, limit**2),
        lambda square: (function(mp.sqrt(square)) / mp.sqrt(square) - 1) / square,
        lambda square: square * mp.sqrt(square) / function(mp.sqrt(square)),
    )


def split(value: Real, bits: int, parts: int, direction: str) -> list[Real]:
    """Numbers of the format whose sum is `value`, largest first."""
    pieces: list[Real] = []
    for _ in range(parts):
        pieces.append(rounded(value - sum(pieces), bits, "n" if pieces else direction))
    return pieces


def print_table(name: str, meaning: str, single: list[Real], double: list[Real]) -> None:
    print(f"\n/// {meaning}.\npub const {name}: Table = Table {{")
    single_bits = [f"{struct.unpack('I', struct.pack('f', value))[0]:#010x}," for value in single]
    double_bits = [f"{struct.unpack('Q', struct.pack('d', value))[0]:#018x}," for value in double]
    for field, words, per_line in ("single", single_bits, 7), ("double", double_bits, 4):
        print(f"    {field}: &[")
        print_rows(words, per_line, "        ")
        print("    ],")
    print("};")


def print_rows(words: list[str], per_line: int, indent: str) -> None:
    for start in range(0, len(words), per_line):
        print(indent + " ".join(words[start : start + per_line]))


def relative(
    name: str, meaning: str, interval: tuple[float, float], target: Callable[[Real], Real]
) -> Fit:
    """A polynomial that is the whole result. Rounding its first coefficient costs up to 0.5 ULP."""
    return Fit(name, meaning, interval, target, lambda x: 1 / target(x), error_in_ulp=0.7)


def absolute(
    name: str, meaning: str, interval: tuple[float, float], target: Callable[[Real], Real]
) -> Fit:
    return Fit(name, meaning, interval, target, lambda _: 1, error_in_ulp=0.4)


def erfcx(x: Real) -> Real:
    return mp.exp(x * x) * mp.erfc(x)


@functools.cache
def erfinv_factor(depth: Real) -> Real:
    """`erfinv(x) / x`, where `1 - x² = e^-depth`."""
    x = mp.sqrt(-mp.expm1(-depth))
    log_of_tail = -depth - mp.log1p(x)
    return mp.findroot(lambda root: mp.log(mp.erfc(root)) - log_of_tail, mp.sqrt(depth)) / x


def special_fits() -> list[Fit]:
    def flat_erfcx(q: Real) -> Real:
        x = 4 * (1 + q) / (1 - q)
        return (1 + 2 * x) * erfcx(x) - 1

    def far_erfinv(x: Real) -> Real:
        root = (8 / (x + 2.5)) ** 2
        return erfinv_factor(root**2) / root - 1

    factor = "`erfinv(x) = x F`, where `1 - x² = e^-w` and"
    return [
        absolute("ERFCX", "`(1 + 2x) erfcx(x) = 1 + P((x - 4) / (x + 4))`", (-1, 1), flat_erfcx),
        relative("ERFINV", f"{factor} `F = P(w - 3.125)` for `w ≤ 6.25`", (-3.125, 3.125),
                 lambda x: erfinv_factor(x + 3.125)),
        relative("ERFINV_TAIL", f"{factor} `F = P(√w - 3.25)` for `w ≤ 16`", (-0.75, 0.75),
                 lambda x: erfinv_factor((x + 3.25) ** 2)),
        absolute("ERFINV_FAR", f"{factor} `F = √w (1 + P(8 / ∜w - 2.5))`", (-0.98, 1.5),
                 far_erfinv),
        Fit("INVERSE_FACTORIAL", "`1 / x! = 1 + x P(x)` for `|x| ≤ 0.5`", (-0.5, 0.5),
            lambda x: (mp.rgamma(1 + x) - 1) / x, lambda _: 1, error_in_ulp=0.3),
        absolute("STIRLING", "`ln x! = (x + ½) ln x - x + P(1 / x)` for `x ≥ 8`", (0, 1 / 8),
                 lambda z: mp.loggamma(1 / z + 1) + (1 / z + 0.5) * mp.log(z) + 1 / z),
    ]  # fmt: skip


def bessel_fits(n: int) -> list[Fit]:
    def series(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
        return lambda square: function(mp.sqrt(square)) / mp.sqrt(square) ** n

    def regular_y(x: Real) -> Real:
        return mp.bessely(n, x) - 2 / mp.pi * (mp.log(x) * mp.besselj(n, x) - n / x)

    def envelope(inverted: Real) -> Real:
        x = 8 / (inverted + 1)
        return mp.hankel1(n, x) * mp.sqrt(x) * mp.expj(n * mp.pi / 2 - x)

    def far_i(inverted: Real) -> Real:
        x = 16 / (inverted + 1)
        return mp.besseli(n, x) * mp.sqrt(x) / mp.exp(x)

    p, pole = ("x P(x²)", " - 2 / πx") if n else ("P(x²)", "")
    wave = f"`J{n} + i Y{n} = M(8 / x - 1) e^i(x{' - π/2' * n} + P(8 / x - 1)) / √x` for `x ≥ 4`"
    return [
        absolute(f"J{n}", f"`J{n}(x) = {p}` for `x ≤ 4`", (0, 16),
                 series(lambda x: mp.besselj(n, x))),
        absolute(f"Y{n}", f"`Y{n}(x) = 2/π J{n}(x) ln x{pole} + {p}` for `x ≤ 4`", (0, 16),
                 series(regular_y)),
        absolute(f"MODULUS{n}", f"`M` in {wave}", (-1, 1), lambda x: abs(envelope(x))),
        absolute(f"PHASE{n}", f"`P` in {wave}", (-1, 1), lambda x: mp.arg(envelope(x))),
        relative(f"I{n}", f"`I{n}(x) = {p}` for `x ≤ 8`", (0, 64),
                 series(lambda x: mp.besseli(n, x))),
        relative(f"I{n}_FAR", f"`I{n}(x) = P(16 / x - 1) e^x / √x` for `x ≥ 8`", (-1, 1), far_i),
    ]  # fmt: skip


def fits() -> list[Fit]:
    return [
        Fit("EXP2", "`2^x = 1 + x P(x)` for `|x| ≤ 0.501`", (-0.501, 0.501),
            lambda x: (2**x - 1) / x, lambda x: abs(x) / 2**x),
        Fit("EXPM1", "`e^x - 1 = x + x² P(x)` for `|x| ≤ 0.35`", (-0.35, 0.35),
            lambda x: (mp.expm1(x) - x) / x**2, lambda x: abs(x**2 / mp.expm1(x))),
        # `pow` multiplies this error by as much as the largest exponent.
        Fit("ATANH", "`2 atanh(x) = 2x + x³ (2/3 + x² P(x²))` for `|x| ≤ 0.172`", (0, 0.172**2),
            lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2 - 2 * z / 3) / z**2,
            lambda z: z**2 / 2, error_in_ulp=0.001),
        odd("sin", mp.sin, 0.81),
        Fit("COS", "`cos(x) = 1 + x² P(x²)` for `|x| ≤ 0.81`", (0, 0.81**2),
            lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, lambda z: z / mp.cos(mp.sqrt(z))),
        odd("asin", mp.asin, 0.5),
        odd("atan", mp.atan, 1),
        odd("sinh", mp.sinh, 1),
        odd("tanh", mp.tanh, 0.625),
        Fit("ERF", "`erf(x) = x + x P(x²)` for `|x| ≤ 1`", (0, 1),
            lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
            lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)), error_in_ulp=0.5),
        Fit("ERF_TAIL", "`erf(1 + x) = 1 - 2^P(x)` for `0 ≤ x ≤ 5`", (0, 5),
            lambda x: mp.log(mp.erfc(1 + x), 2),
            lambda x: max(mp.erfc(1 + x), 1e-9 * mp.exp(-4 * x)), error_in_ulp=0.5),
    ]  # fmt: skip


def main() -> None:
    mp.mp.prec = 400
    print(
        "//! The bits of constants and of coefficients, lowest power first. Written by `derive.py`."
    )
    print("\nuse super::formula::Table;")
    # Where the first part is rounded down, both are positive, so ∞ times them is no NaN.
    for name, meaning, value, parts, direction in [
        ("LN_2", "ln 2", mp.ln2, 2, "d"),
        ("LOG2_E", "log₂ e", 1 / mp.ln2, 2, "n"),
        ("LOG2_10", "log₂ 10", mp.ln10 / mp.ln2, 2, "n"),
        ("LOG10_2", "log₁₀ 2", mp.ln2 / mp.ln10, 2, "d"),
        ("LOG10_E", "log₁₀ e", 1 / mp.ln10, 2, "n"),
        ("TWO_THIRDS", "2/3", mp.mpf(2) / 3, 2, "n"),
        ("HALF_PI", "π/2", mp.pi / 2, 3, "n"),
        ("INVERSE_PI", "1/π", 1 / mp.pi, 2, "d"),
    ]:
        single, double = (split(value, bits, parts, direction) for bits in (SINGLE, DOUBLE))
        print_table(name, f"{meaning} as a sum", single, double)
    for fit in fits() + special_fits() + bessel_fits(0) + bessel_fits(1):
        print_table(fit.name, fit.meaning, shortest(fit, SINGLE), shortest(fit, DOUBLE))
    with mp.workprec(1400):
        words = [f"{int(mp.ldexp(2 / mp.pi, 64 * word)) % 2**64:#018x}," for word in range(20)]
    print("\n/// 2/π in words of 64 bits, from its whole part on.")
    print("pub const TWO_OVER_PI: [u64; 20] = [")
    print_rows(words, 4, "    ")
    print("];")


if __name__ == "__main__":
    main()
