"""The time that `bin/tallygate replay` takes over a long log of each format, from launch to report."""
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from pathlib import Path
from statistics import median

from . import report
from .machine import ALL_CORES, LAUNCHER
from .track import Options

LINES = 1_000_000
CALLERS = 20_000
START = datetime(2027, 1, 4, 9, tzinfo=timezone.utc)
BETWEEN_LINES = timedelta(hours=1) / LINES
POLICY = """
identity: { keys: keys.csv, default_plan: free }
budgets:
  write: { per: [person], limit: { free: 15/hour, pro: 300/hour } }
  read: { per: [person], limit: 40 x write }
spends: { reads: [read], writes: [write] }
operations:
  create_run: { route: POST /v1/runs, tool: runs_create }
  get_run: { route: "GET /v1/runs/{id}", tool: runs_get }
"""

Format = Callable[[int, datetime, int], str]


def run(options: Options) -> None:
    report.heading(f"Replaying {LINES:,} lines from {CALLERS:,} callers")
    with tempfile.TemporaryDirectory(prefix="tallygate-replay-") as name:
        Path(name, "policy.yaml").write_text(POLICY)
        report.table(["Log", "Seconds", "Slowest", "Refused"],
                     (_row(label, line, Path(name), options.rounds)
                      for label, line in (("Decision log", _decision), ("Access log", _access))))


def _row(label: str, line: Format, folder: Path, rounds: int) -> list[str | float]:
    callers = random.Random(1)
    with (folder / "log").open("w") as log:
        log.writelines(line(n, START + n * BETWEEN_LINES, callers.randrange(CALLERS)) + "\n" for n in range(LINES))
    seconds = []
    for _ in range(rounds):
        launched = time.monotonic()
        printed = subprocess.check_output(
            ["taskset", "-c", ALL_CORES, str(LAUNCHER), "replay", "policy.yaml", "log", "--json"], cwd=folder)
        seconds.append(time.monotonic() - launched)
        total = json.loads(printed)["total"]
        if total["requests"] != LINES:
            raise SystemExit(f"bench/run: only {total['requests']:,} lines were replayed")
    return [label, median(seconds), max(seconds), total["refused"]]


def _decision(n: int, at: datetime, caller: int) -> str:
    method, path, tool, operation = _call(n)
    door = {"door": "rest", "method": method, "path": path} if n % 2 else {
        "door": "mcp", "method": "POST", "path": "/mcp", "tool": tool}
    return json.dumps({
        "time": at.isoformat(timespec="milliseconds").replace("+00:00", "Z"), "outcome": "admitted",
        "caller": {"ip": _address(caller), "person": f"person-{caller}", "plan": "free"}, "identified": True,
        **door, "operation": operation}, separators=(",", ":"))


def _access(n: int, at: datetime, caller: int) -> str:
    method, path, _, _ = _call(n)
    return f'{_address(caller)} - - [{at:%d/%b/%Y:%H:%M:%S %z}] "{method} {path} HTTP/1.1" 200 512 "-" "curl/8.5.0"'


def _call(n: int) -> tuple[str, str, str, str]:
    """A method, a path, a tool and an operation. Every third call writes."""
    if n % 3 == 0:
        return "POST", "/v1/runs", "runs_create", "create_run"
    return "GET", f"/v1/runs/{n}", "runs_get", "get_run"


def _address(caller: int) -> str:
    return f"10.0.{caller >> 8}.{caller & 255}"
