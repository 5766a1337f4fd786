"""What a caller costs each store, worked out to ten million callers: the tables of docs/stores.md."""
import re

from . import jmh, report
from .track import Options
from .workspace import workspace

MILLION = 1_000_000
CALLS_A_SECOND = 10 * MILLION / 600
PLACES = {"heap": "Heap, folder or memory", "file": "The folder's file", "redis": "Redis (`MEMORY USAGE`)"}


def run(_: Options) -> None:
    jmh.build()
    with workspace() as space:
        printed = jmh.run_main(space, "dev.tallygate.bench.Sizes")
    figures = {name: int(value) for name, value in re.findall(r"^([a-z-]+) (\d+)$", printed, re.MULTILINE)}
    report.heading("Sizing")
    report.table(["", "Light", "Steady", "1 million light", "10 million light", "10 million steady"],
                 ([label, *_bytes(figures[f"{place}-light"], figures[f"{place}-steady"])]
                  for place, label in PLACES.items()))
    write, load = figures["write-nanos"] / 1e9, figures["load-nanos"] / 1e9
    report.table(["CPU, among a million callers", "µs a caller", "At 10 million, each calling once in ten minutes"], [
        ["Changing a caller and writing it to the folder", write * 1e6,
         f"{report.figure(write * CALLS_A_SECOND)} of a core"],
        ["Loading the folder at start", load * 1e6, f"{report.figure(load * 10 * MILLION)} s"],
    ])


def _bytes(light: int, steady: int) -> list[str]:
    totals = light * MILLION, light * 10 * MILLION, steady * 10 * MILLION
    return [f"{light:,} B", f"{steady:,} B", *(f"{report.figure(total / 1e9)} GB" for total in totals)]
