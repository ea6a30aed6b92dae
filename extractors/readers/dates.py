"""Whether a column of dates such as 01/02/2020 puts the day or the month first."""

from collections import deque
from collections.abc import Iterable, Iterator

from extractors.readers.items import Item
from extractors.readers.layouts import Layouts
from extractors.text.numerals import year_last_readings

MOST_WAITING = 20_000_000  # characters of rows held back until some date shows the order
ROW_OVERHEAD = 1000  # so that rows with no text count too


def _readings(item: Item, layouts: Layouts) -> tuple[str, dict[str, str]]:
    """The column of the row's date, and that date in each order in which it is one."""
    if isinstance(row := item.content, dict):
        for column in layouts.mapping(tuple(row)).get("date", ()):
            if isinstance(row[column], str) and (readings := year_last_readings(row[column].strip())):
                return column, readings
    return "", {}


def with_dates_settled(items: Iterable[Item], layouts: Layouts) -> Iterator[Item]:
    """In a column that shows no order, or both, an ambiguous date is left as it is, and so is not read."""
    orders: set[str] = set()
    waiting: deque[tuple[Item, str, dict[str, str]]] = deque()
    size = 0

    def settled(item: Item, column: str, readings: dict[str, str]) -> Item:
        if len(orders) == 1 and len(readings) == 2 and isinstance(item.content, dict):
            item.content[column] = readings[next(iter(orders))]
        return item

    try:
        for item in items:
            column, readings = _readings(item, layouts)
            if len(readings) == 1:
                orders.update(readings)
            if not waiting and len(readings) < 2:
                yield item
                continue
            waiting.append((item, column, readings))
            size += item.size + ROW_OVERHEAD
            while size > MOST_WAITING:
                size -= waiting[0][0].size + ROW_OVERHEAD
                yield settled(*waiting.popleft())
    except Exception:  # the rows before the damage are kept
        yield from (settled(*row) for row in waiting)
        raise
    yield from (settled(*row) for row in waiting)
