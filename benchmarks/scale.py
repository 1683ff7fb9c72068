"""Ten times the lines, and 100 million of them under a memory limit. The input is the demo shop."""

import zlib

from benchmarks.inputs import shop_file
from benchmarks.timing import gibibytes, heading, measure, row

ORDERS = {"1 million": 200_000, "10 million": 2_000_000, "100 million": 20_100_000}


def run(options):
    heading("Command", "Lines", "Memory limit", "Time", "Against a tenth of the lines", "Peak memory")
    for command in ("rules", "discover"):
        smaller = None
        for lines in ORDERS if options.only in command else []:
            path = shop_file(options.cache, ORDERS[lines])
            free = measure(mining, path, command, None)
            row(
                command,
                lines,
                "",
                free,
                f"{free.seconds / smaller.seconds:.1f}×" if smaller else "",
                gibibytes(free),
            )
            smaller = free
            if lines == "100 million":
                limited = measure(mining, path, command, "2GiB")
                if limited.answer != free.answer:
                    raise SystemExit("the memory limit changed the answer")
                row(command, lines, "2 GiB", limited, "", gibibytes(limited))


def mining(path, command, memory_limit):
    import relmine

    shop = relmine.connect(path, attributes=["age", "weekday", "daypart"], memory_limit=memory_limit)
    limits = {"min_support": 0.002, "min_confidence": 0.3} if command == "rules" else {}
    # Parts add up the test's single-precision sums in another order, which moves a finding's sixth digit.
    digits = 4 if command == "discover" else 17
    return lambda: getattr(shop, command)(**limits), lambda found: _checksum(found, digits)


def _checksum(found, digits):
    values = [
        f"{value:.{digits}g}" if isinstance(value, float) else value
        for each in found
        for value in each.values()
    ]
    return zlib.crc32(repr(values).encode())
