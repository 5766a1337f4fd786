"""A program that listens on loopback, and what it costs."""
import math
import os
import re
import resource
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from .machine import LOOPBACK

START_SECONDS = 90
SHOWN_WARNINGS = 5
LISTENERS_SHARE = 0.75  # Of the descriptors. Past it, Tallygate closes connections.
SPARE_SOCKETS = 200


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Server:
    port: int
    group: int
    launched: float

    def cpu_seconds(self) -> float:
        # The id is clock_getcpuclockid(3)'s. That clock counts nanoseconds, where /proc counts hundredths.
        return sum(time.clock_gettime(~pid << 3 | 2) for pid in self._processes())

    def peak_resident_mib(self) -> float:
        return self._status("VmHWM:") / 1024

    def threads(self) -> int:
        return self._status("Threads:")

    def _status(self, label: str) -> int:
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in self._processes())
        return sum(int(status.partition(label)[2].split()[0]) for status in statuses)

    def _processes(self) -> Iterator[int]:
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(ProcessLookupError):
                if os.getpgid(int(entry.name)) == self.group:
                    yield int(entry.name)


def sockets_within(descriptors: int) -> int:
    return int(descriptors * LISTENERS_SHARE) - SPARE_SOCKETS


def raise_descriptor_limit(sockets: int) -> int:
    wanted = math.ceil((sockets + SPARE_SOCKETS) / LISTENERS_SHARE)
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    if hard < wanted:
        with suppress(ValueError):  # Only a privileged process may.
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, wanted))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(command: Command, cores: str, log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs a command in a process group of its own, all of which ends with the block."""
    with log.open("wb") as output:
        process = subprocess.Popen(["taskset", "-c", cores, *command.words], env={**os.environ, **command.environment},
                                   start_new_session=True, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def serving(command: Command, cores: str, port: int, folder: Path) -> Iterator[Server]:
    log = folder / f"{port}.log"
    launched = time.monotonic()
    with running(command, cores, log) as process:
        while not _listens(port):
            if process.poll() is not None or time.monotonic() > launched + START_SECONDS:
                raise SystemExit(f"bench/run: {command.words[0]} did not start\n{log.read_text()}")
            time.sleep(0.01)
        yield Server(port, process.pid, launched)
    # Such as a gateway that lost Redis and decided alone, which no status shows.
    for warning in re.findall(r".*\b(?:WARN|ERROR)\b.*", log.read_text())[:SHOWN_WARNINGS]:
        print(f"{command.words[0]} logged: {warning}", file=sys.stderr)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
