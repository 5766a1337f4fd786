"""How near to the shortest possible time the official TypeScript client finishes a job through `tallygate pace`."""
import json
import subprocess
import time
from statistics import median
from typing import Any
from urllib.request import ProxyHandler, build_opener

from . import report
from .machine import ALL_CORES, LAUNCHER, LOOPBACK, ROOT
from .server import Command, free_port
from .workspace import Workspace, workspace

NODE = ROOT / "acceptance/node"
BUDGET = 30
RUNS = 3 * BUDGET
POLL_PAUSE_SECONDS = 0.1


def run(window_seconds: int) -> None:
    if not (NODE / "node_modules").is_dir():
        raise SystemExit("bench/run: first run: npm ci --prefix acceptance/node")
    shortest = 2 * window_seconds  # The first third goes at once.
    with workspace() as space:
        jobs = {transport: _job(space, transport, window_seconds) for transport in ("stdio", "listen")}
    report.heading(f"{RUNS} runs through pace, on a budget of {BUDGET} per {window_seconds} s")
    report.table(["Transport", "Seconds", "Shortest possible", "Polls", "Median poll, ms", "First poll, ms",
                  "Slowest of the rest, ms"],
                 ([transport, f"{seconds:.2f}", shortest, len(polls), 1000 * median(polls), 1000 * polls[0],
                   1000 * max(polls[1:])]
                  for transport, (seconds, polls) in jobs.items()))
    report.targets([report.Target(f"Over the shortest time, {transport}", 100 * (seconds / shortest - 1),
                                  "%", "≤", must=10) for transport, (seconds, _) in jobs.items()])


def _job(space: Workspace, transport: str, window_seconds: int) -> tuple[float, list[float]]:
    """The seconds that the job took, and those of each poll meanwhile."""
    server, gateway = free_port(), free_port()
    space.start(Command(["node", NODE / "servers/runs.js"], {"PORT": str(server)}), ALL_CORES, server)
    policy = space.write(f"{gateway}.yaml", json.dumps(_policy(gateway, server, window_seconds)))
    space.start(Command([LAUNCHER, "run", policy]), ALL_CORES, gateway)
    with subprocess.Popen(["taskset", "-c", ALL_CORES, "node", NODE / "clients/paced.js"], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        _ask(client, "connect", transport=transport, token="unread",
             pace=[str(LAUNCHER), "pace", f"http://{LOOPBACK}:{gateway}/mcp", "--max-wait", f"{3 * window_seconds}s"])
        polls: list[float] = []
        started = time.monotonic()
        _ask(client, "submit", count=RUNS)
        progress = {"finished": 0, "errors": []}
        while progress["finished"] != RUNS:
            time.sleep(POLL_PAUSE_SECONDS)
            asked = time.monotonic()
            progress = _ask(client, "poll", count=1)
            polls.append(time.monotonic() - asked)
        seconds = time.monotonic() - started
    with build_opener(ProxyHandler({})).open(f"http://{LOOPBACK}:{server}/runs") as made:
        if progress["errors"] or sorted(json.load(made)) != list(range(1, RUNS + 1)):
            raise SystemExit(f"bench/run: over {transport}, a run failed or was made twice: {progress['errors']}")
    return seconds, polls


def _policy(port: int, upstream: int, window_seconds: int) -> dict[str, Any]:
    return {
        "listen": port, "upstream": f"http://{LOOPBACK}:{upstream}", "mcp": {"path": "/mcp"},
        "budgets": {"write": {"per": "ip", "limit": f"{BUDGET}/{window_seconds}s"},
                    "read": {"per": "ip", "limit": "40 x write"}},
        "spends": {"mcp_request": ["read"]},
        "operations": {"create_run": {"tool": "runs_create", "spends": ["write"]}},
    }


def _ask(client: "subprocess.Popen[str]", command: str, **params: object) -> Any:
    assert client.stdin and client.stdout
    print(json.dumps({"command": command, "params": params}), file=client.stdin, flush=True)
    answer = json.loads(client.stdout.readline())
    if "failure" in answer:
        raise SystemExit(f"bench/run: the client's {command} failed: {answer['failure']}")
    return answer.get("result")
