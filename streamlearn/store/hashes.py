"""A set that keeps only hashes, in eight bytes each, for all the items of a journal."""

from array import array
from bisect import bisect_left
from collections.abc import Hashable, Iterable

BUCKETS = 251  # sorting needs a list of objects, so only a small part is sorted at a time


class Hashes:
    def __init__(self, values: Iterable[Hashable]) -> None:
        self._buckets = buckets = [array("q") for _ in range(BUCKETS)]
        for number in map(hash, values):
            buckets[number % BUCKETS].append(number)
        for index, bucket in enumerate(buckets):
            buckets[index] = array("q", sorted(bucket))

    def has(self, value: Hashable) -> bool:
        bucket = self._buckets[(number := hash(value)) % BUCKETS]
        at = bisect_left(bucket, number)
        return at < len(bucket) and bucket[at] == number
