"""The few distributions that the statistics need. SciPy is too large to depend on for these."""

from functools import cache
from math import atan, comb, cos, pi, sin, sqrt
from statistics import NormalDist

NORMAL = NormalDist()
Z = NORMAL.inv_cdf(0.975)
_AS_NORMAL = 500  # degrees of freedom


def t_cdf(t: float, freedom: int) -> float:
    """Student's t, by its finite series (Abramowitz and Stegun, 26.7.3 and 26.7.4)."""
    if freedom > _AS_NORMAL:
        return NORMAL.cdf(t)
    angle, is_odd = atan(t / sqrt(freedom)), freedom % 2
    term, total = cos(angle) if is_odd else 1.0, 0.0
    cos_squared = cos(angle) ** 2
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= cos_squared * (power + 1) / (power + 2)
    within = 2 / pi * (angle + sin(angle) * total) if is_odd else sin(angle) * total
    return (1 + within) / 2


@cache
def t_quantile(freedom: int, probability: float = 0.975) -> float:
    if freedom > _AS_NORMAL:
        return NORMAL.inv_cdf(probability)
    low, high = 0.0, 4096.0
    while high - low > 1e-4:
        middle = (low + high) / 2
        low, high = (middle, high) if t_cdf(middle, freedom) < probability else (low, middle)
    return high


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p, from the pairs that passed on one side only."""
    pairs = only_a + only_b
    tail = sum(comb(pairs, k) for k in range(min(only_a, only_b) + 1))
    return min(1.0, 2 * tail / (1 << pairs))
