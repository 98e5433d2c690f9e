"""Work on a second core, where one rank is converted alone. The libraries that do it release Python's lock."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tracelake.machine import allowance

_Item = TypeVar("_Item")
# Enough to even out the pace of the two threads. Each item may take 10 MB.
_ITEMS_AHEAD = 3


def _has_spare_core() -> bool:
    return allowance().threads > 1


def ahead(items: Generator[_Item, None, None]) -> Iterator[_Item]:
    """The same items, none of them None, with the next ones being made while the caller works on this one."""
    if not _has_spare_core():
        yield from items
        return
    try:
        with ThreadPoolExecutor(1) as thread:
            coming = deque(thread.submit(next, items, None) for _ in range(_ITEMS_AHEAD))
            while (item := coming.popleft().result()) is not None:
                coming.append(thread.submit(next, items, None))
                yield item
    finally:
        items.close()


def behind(work: Callable[[], None]) -> Callable[[], None]:
    """Starts the work. Gives a function that waits for it, and raises what it raised."""
    if not _has_spare_core():
        work()
        return lambda: None
    thread = ThreadPoolExecutor(1)
    done = thread.submit(work)
    thread.shutdown(wait=False)
    return done.result
