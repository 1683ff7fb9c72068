"""These loops grow a tree. A cell of a histogram holds each class's count or, for a numeric target, (count, Σy, Σy²)."""

from functools import partial

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.mining.jit import Loop

ENTROPY = 0
GINI = 1
VARIANCE = 2

# These are the columns that `best_splits` writes.
GAIN = 0
SPLIT_ENTROPY = 1
CHOICES = 2
LAST_LEFT = 3
FIRST_RIGHT = 4
MISSING_GOES_RIGHT = 5


@Loop
def fill(cells: Ints, starts: Ints, target: Floats, is_number: bool, rows: Ints, histogram: Floats) -> None:
    """Add the targets of these rows to the histogram, where feature f of row r has the cell `starts[f] + cells[r, f]`."""
    width = np.uint64(histogram.shape[1])
    flat = histogram.reshape(-1)
    for row in rows:
        own = cells[np.uint32(row)]
        y = target[np.uint32(row)]
        if is_number:
            for feature in range(len(own)):
                at = (np.uint64(starts[feature]) + np.uint64(own[feature])) * width
                flat[at] += 1
                flat[at + np.uint64(1)] += y
                flat[at + np.uint64(2)] += y * y
        else:
            for feature in range(len(own)):
                flat[(np.uint64(starts[feature]) + np.uint64(own[feature])) * width + np.uint64(y)] += 1


@Loop
def partition(cells: Ints, feature: int, child_of: Ints, rows: Ints, places: Ints, out: Ints) -> None:
    """Copy the rows to `out` by child, in order. Bin b goes to `child_of[b]`, and child c's rows start at `places[c]`."""
    for row in rows:
        child = child_of[cells[np.uint32(row), feature]]
        out[places[child]] = row
        places[child] += 1


@partial(Loop, allocates=True)
def best_splits(
    histogram: Floats,
    starts: Ints,
    is_number: Flags,
    criterion: int,
    least: int,
    rare: int,
    x_log_x: Floats,
    out: Floats,
) -> None:
    """Write to `out[f]` the split of feature f that lowers the rows' summed impurity most.

    Feature f has the cells `histogram[starts[f]:starts[f + 1]]`, the last for missing values, and `x_log_x[n]` is n log n.
    Each side of a threshold needs `least` rows. Categories with fewer than `rare` rows join the largest.
    """
    width = histogram.shape[1]

    def size(cell: Floats) -> float:
        return cell[0] if criterion == VARIANCE else cell.sum()

    def impurity(cell: Floats, count: float) -> float:
        if criterion == VARIANCE:
            return cell[2] - cell[1] * cell[1] / count
        total = x_log_x[np.uint32(count)] if criterion == ENTROPY else count
        for index in range(width):
            total -= (
                x_log_x[np.uint32(cell[index])] if criterion == ENTROPY else cell[index] * cell[index] / count
            )
        return total

    whole = histogram[starts[0] : starts[1]].sum(axis=0)
    left = np.zeros(width)
    right = np.zeros(width)
    n = size(whole)
    before = impurity(whole, n)
    out[:] = 0
    for feature in range(len(is_number)):
        own = histogram[starts[feature] : starts[feature + 1]]
        found = out[feature]
        if not is_number[feature]:
            gain = before
            spread = x_log_x[int(n)]
            largest = 0
            left[:] = 0
            for place in range(len(own)):
                largest = place if size(own[place]) > size(own[largest]) else largest
            for place in range(len(own)):
                count = size(own[place])
                if count < rare or place == largest:
                    left += own[place]
                else:
                    gain -= impurity(own[place], count)
                    spread -= x_log_x[int(count)]
                    found[CHOICES] += 1
            found[GAIN] = gain - impurity(left, size(left))
            found[SPLIT_ENTROPY] = spread - x_log_x[int(size(left))]
            continue
        for missing_goes_right in range(2 if size(own[-1]) else 1):
            left[:] = own[-1]
            left *= 1 - missing_goes_right
            count = size(left)
            previous = -1
            for place in range(len(own) - 1):
                added = size(own[place])
                if not added:
                    continue
                if previous >= 0 and least <= count <= n - least:
                    for index in range(width):
                        right[index] = whole[index] - left[index]
                    gain = before - impurity(left, count) - impurity(right, n - count)
                    found[CHOICES] += 1
                    if gain > found[GAIN] + 1e-9:
                        found[GAIN] = gain
                        found[LAST_LEFT] = previous
                        found[FIRST_RIGHT] = place
                        found[SPLIT_ENTROPY] = x_log_x[int(n)] - x_log_x[int(count)] - x_log_x[int(n - count)]
                        found[MISSING_GOES_RIGHT] = missing_goes_right if size(own[-1]) else 2 * count < n
                for index in range(width):
                    left[index] += own[place, index]
                count += added
                previous = place
