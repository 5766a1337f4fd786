"""Many SSE streams held open on one gateway, each of which then receives an event."""
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse

from . import report
from .calls import Call, connect, headers
from .contestants import TALLYGATE, Tallygate
from .machine import BENCH, GATEWAY_CORE, LOOPBACK
from .server import free_port, raise_descriptor_limit, sockets_within
from .setups import PEOPLE, Setup, key
from .track import Options
from .workspace import Workspace, workspace

STREAMS = 10_000
OPENED_AT_ONCE = 100
STREAMS_A_CONNECTION = 100  # The most that the gateway allows over HTTP/2.
HOLD = Call("GET", "/mcp?answer=hold&size=120", "")


@dataclass(frozen=True)
class Held:
    opened: int
    received: int
    delivery_seconds: float
    resident_mib: float


def run(options: Options) -> None:
    # The gateway inherits this limit. A stream takes two of its descriptors, or over HTTP/2 little more than one.
    limit = raise_descriptor_limit(sockets=2 * STREAMS)
    room = sockets_within(limit)
    counts = {False: min(STREAMS, room // 2), True: min(STREAMS, room - STREAMS // STREAMS_A_CONNECTION)}
    results = {(ours, http2): _hold(ours, count, http2) for ours in options.ours() for http2, count in counts.items()}
    report.heading("Open SSE streams")
    if counts[False] < STREAMS:
        print(f"This machine allows a process {limit:,} descriptors, which leaves room for {counts[False]:,} streams"
              " over HTTP/1.1. Over HTTP/2, clients' streams share descriptors.\n")
    report.table(["Gateway", "Clients speak", "Tried", "Held open", "Received the event", "Seconds to reach all",
                  "Peak resident MiB"],
                 ([ours.label, "HTTP/2 over TLS" if http2 else "HTTP/1.1", counts[http2], held.opened, held.received,
                   held.delivery_seconds, held.resident_mib] for (ours, http2), held in results.items()))
    most = max(results[TALLYGATE, http2].received for http2 in counts)
    missed = sum(count - results[TALLYGATE, http2].received for http2, count in counts.items())
    report.targets([report.Target("Streams that received the event, in the better run", most, "", "≥", must=STREAMS),
                    report.Target("Streams that missed it, in both runs", missed, "", "≤", must=0)])


def _hold(ours: Tallygate, count: int, http2: bool) -> Held:
    with workspace() as space, ExitStack() as cleanup:
        port = free_port()
        gateway = space.start(ours.command(space, Setup(tls=http2), port), GATEWAY_CORE, port)
        counts = _over_http2(space, port, count, cleanup) if http2 else _over_http1(port, count, cleanup)
        opened = next(counts, 0)
        started = time.monotonic()
        with closing(connect(space.upstream.port)) as upstream:
            upstream.request("POST", f"/?answer=release&size={count}")
            upstream.getresponse().read()
        received = next(counts, 0)
        held = Held(opened, received, time.monotonic() - started, gateway.peak_resident_mib())
    return held


def _over_http1(port: int, count: int, cleanup: ExitStack) -> Iterator[int]:
    """Yields how many streams are held, and then how many have received the event."""
    streams = _open(port, count, cleanup)
    yield len(streams)
    received = 0
    try:
        for stream in streams:
            received += _receives(stream, b"released")
    except (OSError, HTTPException) as error:
        print(f"a stream failed: {error!r}", file=sys.stderr)
    yield received


def _open(port: int, count: int, cleanup: ExitStack) -> list[HTTPResponse]:
    streams: list[HTTPResponse] = []
    try:
        for first in range(0, count, OPENED_AT_ONCE):
            numbers = range(first, min(count, first + OPENED_AT_ONCE))
            connections = [cleanup.enter_context(closing(connect(port))) for _ in numbers]
            for number, connection in zip(numbers, connections):
                HOLD.send(connection, key(number % PEOPLE))
            answers = (connection.getresponse() for connection in connections)
            streams.extend(answer for answer in answers if _receives(answer, b"held"))
    except (OSError, HTTPException) as error:
        print(f"a stream did not open: {error!r}", file=sys.stderr)
    return streams


def _over_http2(space: Workspace, port: int, count: int, cleanup: ExitStack) -> Iterator[int]:
    """Like _over_http1, through Node, since Python has no client for HTTP/2."""
    command = ["node", str(BENCH / "streams.mjs"), f"https://{LOOPBACK}:{port}{HOLD.path}", str(space.certificate),
               str(STREAMS_A_CONNECTION)]
    client = cleanup.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
    cleanup.callback(client.kill)
    assert client.stdin and client.stdout
    with client.stdin:
        json.dump([headers(key(number % PEOPLE)) for number in range(count)], client.stdin)
    return map(int, client.stdout)


def _receives(stream: HTTPResponse, data: bytes) -> bool:
    return any(line.startswith(b"data:") and data in line for line in stream)
