"""The toolkit's arithmetic against Python's exact fractions, decimals and other libraries."""

import binascii
import ctypes
import decimal
import itertools
import math
import random
import subprocess
import zlib
from fractions import Fraction

import mpmath
import pytest

from harness import BUILD

mpmath.mp.prec = 128


def half_away(value):
    with decimal.localcontext(prec=99):
        exact = decimal.Decimal(value.numerator) / value.denominator
        return int(exact.to_integral_value(decimal.ROUND_HALF_UP))


def half_up(value):
    return math.floor(value + Fraction(1, 2))


ROUNDINGS = [math.floor, math.ceil, math.trunc, half_up, half_away, round]


def calculate(name, pairs):
    lines = "".join(f"{name} {a % 2**64} {b % 2**64}\n" for a, b in pairs)
    program = BUILD / "test/sim/toolkit/calculator"
    output = subprocess.run([program], input=lines, capture_output=True, text=True, check=True)
    results = [list(map(int, line.split())) for line in output.stdout.splitlines()]
    assert len(results) == len(pairs)
    return results


def draws(name, seed, count):
    return calculate(name, [(seed, count)])[0]


class Register:
    def __init__(self, name):
        self.bits = int(name[1:])
        self.low = -(2 ** (self.bits - 1)) if name[0] == "i" else 0
        self.high = self.low + 2**self.bits - 1

    def wrap(self, value):
        return (value - self.low) % 2**self.bits + self.low

    def saturate(self, value):
        return max(self.low, min(value, self.high))

    def pairs(self):
        """The edges with each other, then random numbers of every size."""
        edges = {self.wrap(n) for n in (self.low, self.low + 1, self.high, -3, -2, -1, 0, 1, 2, 3)}
        edges.add(self.high // 2 + 1)
        rng = random.Random(self.bits)
        numbers = [rng.randint(self.low, self.high) >> rng.randrange(self.bits) for _ in range(600)]
        return [*itertools.product(edges, edges), *zip(numbers[::2], numbers[1::2])]


@pytest.mark.parametrize("name", ["i8", "u16", "i64", "u64"])
def test_integers(name):
    register = Register(name)
    for (a, b), results in zip(register.pairs(), calculate(name, register.pairs())):
        exact = [a + b, a - b, a * b]
        expected = [*map(register.wrap, exact), *map(register.saturate, exact)]
        expected += [a % b] if b > 0 else []
        expected += [register.wrap(rounding(Fraction(a, b))) for rounding in ROUNDINGS if b]
        assert results == expected, (a, b)


@pytest.mark.parametrize("name, overflow", [
    ("i5.7", "saturate"), ("i24.8", "wrap"), ("i32.16", "wrap"), ("u32.31", "wrap"),
    ("i64.63", "saturate"), ("u64.32", "saturate"),
])
def test_fixed_point(name, overflow):
    width, shift = name.split(".")
    register, one = Register(width), 2 ** int(shift)
    fit = getattr(register, overflow)
    for (a, b), results in zip(register.pairs(), calculate(name, register.pairs())):
        exact = [a + b, a - b, -a, abs(a), a * b // one, a * b, a * one]
        expected = [register.low, register.high, *map(fit, exact)]
        for rounding in ROUNDINGS:
            expected += [fit(rounding(Fraction(a * b, one))), rounding(Fraction(a, one))]
            expected += [Register("i20").wrap(rounding(Fraction(a * 2**9, one)))]
            expected += [fit(rounding(Fraction(a * one, b)))] if b else []
        expected += [fit(int(Fraction(a * one, b))), fit(int(Fraction(a, b)))] if b else []
        expected += [fit(math.isqrt(a * one))] if a >= 0 else []
        assert results == expected, (a, b)


def test_ratios():
    assert calculate("ratio", [(1, 4), (-1, 3), (7, -2)]) == [[0x4000], [-0x5555], [-0x38000]]


def test_square_roots():
    pairs = Register("u64").pairs() + [(2**31, 2**31)]
    pairs += [(n * n + offset, n) for n in (3, 2**31, 2**32 - 1) for offset in (-1, 0)]
    low = Register("i32").wrap
    expected = [[math.isqrt(a), math.isqrt(low(a) ** 2 + low(b) ** 2)] for a, b in pairs]
    assert calculate("roots", pairs) == expected


@pytest.mark.parametrize("bits", [8, 13, 32])
def test_angles_and_trigonometry(bits):
    turn = 2**bits
    pairs = Register("i64").pairs() + [(n * turn // 256, n % 7 - 3) for n in range(256)]
    for (y, x), results in zip(pairs, calculate(f"angle{bits}", pairs)):
        raw = y % turn
        sine, cosine, fine_sine, *rest = results
        halves = mpmath.mpf(raw) * 2 / turn
        assert sine == mpmath.nint(mpmath.sinpi(halves) * 2**16), raw
        assert cosine == min(mpmath.nint(mpmath.cospi(halves) * 2**15), 2**15 - 1), raw
        assert abs(fine_sine - mpmath.sinpi(halves) * 2**62) <= 4, raw
        assert rest == [
            int(mpmath.nint(mpmath.atan2(y, x) / (2 * mpmath.pi) * turn)) % turn,
            Register(f"i{bits}").wrap(raw),
            half_up(Fraction(raw * 360, turn)) % 360,
            half_up(Fraction(x * turn, 360)) % turn,
            (raw - x) % turn,
            raw * x % turn,
            half_up(Fraction(raw * 2**11, turn)) % 2**11,
        ], (y, x)


def test_presets_give_their_well_known_first_numbers():
    assert draws("msvc", 1, 5) == [41, 18467, 6334, 26500, 19169]
    assert draws("borland", 1, 5) == [346, 130, 10982, 1090, 11656]
    assert draws("ansi", 1, 5) == [16838, 5758, 10113, 17515, 31051]
    # From the seeds in Marsaglia's "Xorshift RNGs".
    assert draws("xorshift32", 2463534242, 1) == [723471715]
    assert draws("xorshift64", 88172645463325252, 1) == [8748534153485358512]


def test_lcg_parameters():
    # The C++ standard requires this of minstd_rand0.
    assert draws("minstd", 1, 10000)[-1] == 1043618065
    libc = ctypes.CDLL(None)
    libc.srand48(731)
    assert draws("rand48", 731 << 16 | 0x330E, 100) == [libc.lrand48() for _ in range(100)]


def test_galois_registers_are_crcs_of_zeros():
    assert draws("crc32", 0x1234567, 800)[-1] == zlib.crc32(bytes(100), ~0x1234567) ^ 0xFFFFFFFF
    assert draws("crc16", 0xACE1, 800)[-1] == binascii.crc_hqx(bytes(100), 0xACE1)


@pytest.mark.parametrize("name, bits", [("right15", 15), ("left7", 7), ("xorshift16", 16)])
def test_primitive_polynomials_visit_every_state_but_zero(name, bits):
    assert sorted(draws(name, 1, 2**bits - 1)) == list(range(1, 2**bits))


def test_fibonacci_registers_shift_the_stated_way():
    assert draws("right15", 1, 2) == [0x4000, 0x2000]
    assert draws("left7", 0x20, 2) == [0x41, 0x03]


def test_a_table_starts_again_at_its_end():
    assert draws("table", 0, 4) == [20, 30, 10, 20]
    assert draws("table", 5, 2) == [10, 20]
