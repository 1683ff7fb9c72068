"""relmine beside pyfim, rusket, mlxtend and fastapriori, on the same tables, with the answers compared."""

from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks import contenders
from benchmarks.inputs import lines_file
from benchmarks.timing import Timing, gibibytes, heading, measure, row


@dataclass(frozen=True)
class Job:
    name: str
    lines: str
    min_count: int
    max_length: int | None = None
    confidence: float | None = None


JOBS = (
    Job("retail", "retail", 9),
    Job("T10I4D100K", "T10I4D100K", 10),
    Job("mushroom", "mushroom", 407),
    Job("chess", "chess", 1598),
    Job("Complete Journey by category", "categories", 156),
    Job("Complete Journey by product, up to pairs", "products", 5, max_length=2),
    Job("retail, rules", "retail", 9, confidence=0.5),
    Job("Complete Journey by category, rules", "categories", 156, confidence=0.5),
    Job("100 million lines", "categories_100m", 52_989),
)
PEERS = {
    "pyfim": (contenders.pyfim, ["fpgrowth", "eclat"]),
    "rusket": (contenders.rusket_, ["fpgrowth", "eclat"]),
    "mlxtend": (contenders.mlxtend_, ["fpgrowth"]),
    "fastapriori": (contenders.fastapriori_, ["fast"]),
}


def run(options, jobs=JOBS):
    peers = {} if options.alone else PEERS
    heading("Workload", "Minimum count", "relmine", *peers, "Ratio", "Peak memory", "Fastest peer's")
    ratios = []
    for job in (job for job in jobs if options.only in job.name):
        path = lines_file(options.cache, job.lines)
        ours = measure(contenders.relmine_, path, job)
        theirs, fastest = [], Timing()
        for name, (contender, algorithms) in peers.items():
            if name == "fastapriori" and job.max_length != 2:
                theirs.append("")
                continue
            best = Timing()
            for algorithm in algorithms:
                timing = measure(contender, path, job, algorithm, patience=min(600, 2 + 3 * fastest.seconds))
                if timing.answer not in (None, ours.answer):
                    raise SystemExit(f"{job.name}: {name} found {timing.answer}, and relmine {ours.answer}")
                best, fastest = (min(each, timing, key=lambda t: t.seconds) for each in (best, fastest))
            theirs.append(best)
        ratios.append(fastest.seconds / ours.seconds)
        row(
            job.name,
            f"{job.min_count:,}",
            ours,
            *theirs,
            f"{ratios[-1]:.1f}×" if peers else "",
            gibibytes(ours),
            gibibytes(fastest) if peers else "",
        )
    if peers and ratios:
        print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.1f}×")
