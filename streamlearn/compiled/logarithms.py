"""Natural logarithms as integers, in units of 1 / NAT.

They are computed with integers alone, so sums and ties come out the same on every machine,
whatever its floating point and its C library.
"""

import cython

from .vector import Done, Vector

NAT = cython.declare(cython.int, 1 << 16)
FINE = cython.declare(cython.int, 58)  # binary places of a logarithm before it is rounded


@cython.final
@cython.cclass
class LogGamma:
    """For each n, the logarithm of the product of n factors: 1/d, 1 + 1/d, 2 + 1/d and so on.

    That is log Gamma(n + 1/d) less a constant. With d = 1 it is log n!.
    """

    denominator: cython.int
    sums: Vector
    next_log: cython.longlong  # of the next factor, to FINE places

    def __init__(self, denominator: int) -> None:
        self.denominator = denominator
        self.sums = Vector(cython.sizeof(cython.longlong))
        for number in range(1, denominator):
            self.next_log -= log_step(number, 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def prepare(self, most: cython.longlong) -> Done:
        """Make `of` good up to `most`."""
        shift: cython.int = FINE - 16
        while self.sums.count <= most:
            n: cython.longlong = self.sums.push()
            sums = cython.cast(cython.p_longlong, self.sums.data)
            sums[n] = sums[n - 1] + ((self.next_log >> (shift - 1)) + 1 >> 1)
            self.next_log += log_step((n - 1) * self.denominator + 1, self.denominator)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def of(self, n: cython.int) -> cython.longlong:
        return cython.cast(cython.p_longlong, self.sums.data)[n]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rise(self, n: cython.int, more: cython.int) -> cython.longlong:
        return self.of(n + more) - self.of(n)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def log_step(number: cython.longlong, step: cython.longlong) -> cython.longlong:
    """log(number + step) - log(number), to FINE places, by the series of the inverse tanh."""
    middle: cython.longlong = 2 * number + step
    power: cython.longlong = ((step << (FINE + 1)) + middle // 2) // middle
    total: cython.longlong = 0
    odd: cython.longlong = 1
    while power:
        total += (power + odd // 2) // odd
        power = power * step // middle * step // middle
        odd += 2
    return total
