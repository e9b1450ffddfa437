#!/usr/bin/env python3
"""Compares pak-http with rust-embed, memory-serve and ServeDir on loopback, as Markdown tables.

Usage: bench/http/run.py ASSET_FOLDER [--build-only]

Needs Linux and wrk. After the build it takes about three minutes.
"""

import contextlib
import gzip
import http.client
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

HERE = Path(__file__).resolve().parent
CONNECTIONS = 256
SECONDS = 1
SMALL = 16 << 10
LARGE = 1 << 20
# As a browser does, so that looking for compressed siblings is part of the cost.
BROWSER = "gzip, deflate, br, zstd"


class Entrant(NamedTuple):
    title: str
    server: str
    rounds: int
    accepts: str = BROWSER


EMBEDDED = Entrant("pak-http, embedded", "embedded", 11)
RUST_EMBED = Entrant("rust-embed handler", "rust-embed", 11)
MEMORY_SERVE = Entrant("memory-serve", "memory-serve", 11)
OVERRIDES = Entrant("pak-http, embedded under an override folder", "overrides", 11)
PACK = Entrant("pak-http, pack file", "pack", 11)
PLAIN = [
    EMBEDDED,
    RUST_EMBED,
    MEMORY_SERVE,
    OVERRIDES,
    PACK,
    Entrant("pak-http, loose folder", "loose", 3),
    Entrant("tower-http `ServeDir`", "serve-dir", 3),
]

AS_STORED = Entrant("pak-http, sent as stored", "embedded", 3)
DECODED = Entrant("pak-http, decoded for a client without gzip", "embedded", 3, "identity")
RUST_EMBED_DECODED = Entrant("rust-embed handler, which always decodes", "rust-embed", 3)
COMPRESSED = [AS_STORED, DECODED, RUST_EMBED_DECODED]


class Run(NamedTuple):
    requests: int
    bytes: int
    seconds: float
    failed: int
    cpu_seconds: float
    peak_memory: int

    def requests_per_second(self):
        return self.requests / self.seconds

    def mib_per_second(self):
        return self.bytes / self.seconds / 2**20


class Server:
    def __init__(self, process, accepts):
        self.proc = Path(f"/proc/{process.pid}")
        self.port = int(process.stdout.readline())
        self.accepts = accepts

    def cpu_seconds(self):
        user, system = (self.proc / "stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def memory(self):
        """Anonymous memory: the executable's pages are the system's to drop, like its file cache."""
        return int((self.proc / "status").read_text().split("RssAnon:")[1].split()[0]) << 10

    def check(self, files):
        """Compares what is served with the disk, which also warms every cache."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as client:
            for url, path in files:
                client.request("GET", url, headers={"Accept-Encoding": self.accepts})
                response = client.getresponse()
                decode = gzip.decompress if response.getheader("Content-Encoding") else bytes
                if decode(response.read()) != path.read_bytes():
                    sys.exit(f"{url} was not served as it is on disk")

    def load(self, url_list):
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout", "10s"]
        command += ["-s", HERE / "requests.lua", f"http://127.0.0.1:{self.port}"]
        command += ["--", url_list, self.accepts]
        cpu_before, peak = self.cpu_seconds(), 0
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            while wrk.poll() is None:
                peak = max(peak, self.memory())
                time.sleep(0.05)
            requests, size, micros, failed = map(int, wrk.stdout.readlines()[-1].split())
        run = Run(requests, size, micros / 1e6, failed, self.cpu_seconds() - cpu_before, peak)
        self.wait_until_idle()
        return run

    def wait_until_idle(self):
        """Work left over from one server's turn would count against the next."""
        before = None
        while before != (before := self.cpu_seconds()):
            time.sleep(0.03)


def build(folder, name, features):
    # rust-embed compresses only a folder that is named relative to the package.
    env = {**os.environ, "BENCH_ASSETS": os.path.relpath(folder, HERE)}
    command = ["cargo", "build", "--release", "--target-dir", "target", "--features", features]
    subprocess.run(command, cwd=HERE, env=env, check=True)
    return shutil.copy(HERE / "target/release/bench-http", HERE / "target" / name)


@contextlib.contextmanager
def started(program, entrant, scratch):
    with subprocess.Popen([program, entrant.server, scratch], cwd=HERE, stdout=subprocess.PIPE) as process:
        try:
            yield Server(process, entrant.accepts)
        finally:
            process.kill()


def workloads(folder):
    """The small files, the large ones and all. Names that need percent-decoding are left out, as
    the rust-embed handler does none."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    random.Random(1).shuffle(paths)
    files = [(f"/{path.relative_to(folder)}", path) for path in paths]
    files = [(url, path) for url, path in files if quote(url) == url]
    small = [(url, path) for url, path in files if path.stat().st_size <= SMALL]
    large = [(url, path) for url, path in files if path.stat().st_size >= LARGE]
    if not (small and large):
        sys.exit(f"{folder} needs a file of at most 16 KiB and one of at least 1 MiB")
    return {"small": small, "large": large, "all": files}


def measure(program, entrants, loads):
    """Servers take turns in a new order each round, so that a busy spell falls on all of them."""
    runs = {entrant: {load: [] for load in loads} for entrant in entrants}
    order = random.Random(1)
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        servers = {entrant: stack.enter_context(started(program, entrant, scratch)) for entrant in entrants}
        for load, files in loads.items():
            url_list = Path(scratch, load)
            url_list.write_text("".join(f"{url}\n" for url, _ in files))
            for server in servers.values():
                server.check(files)
            for turn in range(max(entrant.rounds for entrant in entrants)):
                for entrant in order.sample(entrants, len(entrants)):
                    if turn < entrant.rounds:
                        runs[entrant][load].append(servers[entrant].load(url_list))
    return runs


def rate(load):
    """Few large files are completed within a round, so they go by bytes."""
    return Run.mib_per_second if load == "large" else Run.requests_per_second


def cells(load, runs):
    units = (lambda run: run.bytes / 2**20) if load == "large" else (lambda run: run.requests)
    return [
        f"{statistics.median(map(rate(load), runs)):,.0f}",
        f"{statistics.median(run.cpu_seconds / units(run) * 1e6 for run in runs):,.1f}",
        f"{runs[0].peak_memory / 2**20:.0f}, {runs[-1].peak_memory / 2**20:.0f}",
    ]


def report(runs, pairs):
    """A table, then for each pair the ratio of their rates within a round."""
    loads = list(runs[pairs[0][0]])
    headings = ["Server"]
    for load in loads:
        units, unit = ("MiB", "MiB") if load == "large" else ("requests", "request")
        headings += [f"{load.title()}: {units}/s", f"CPU µs/{unit}", "Memory, MiB"]
    print(f"\n| {' | '.join(headings)} | Failed |\n|---|{'--:|' * len(headings)}")
    for entrant, by_load in runs.items():
        row = [cell for load in loads for cell in cells(load, by_load[load])]
        failed = sum(run.failed for load in loads for run in by_load[load])
        print(f"| {entrant.title} | {' | '.join(row)} | {failed} |")

    print(f"\n| Rate of | over | {' | '.join(f'{load.title()}: median (range)' for load in loads)} |")
    print(f"|---|---|{'--:|' * len(loads)}")
    for ours, other in pairs:
        row = []
        for load in loads:
            ratios = [rate(load)(a) / rate(load)(b) for a, b in zip(runs[ours][load], runs[other][load])]
            row.append(f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")
        print(f"| {ours.title} | {other.title} | {' | '.join(row)} |", flush=True)


def main():
    arguments = [argument for argument in sys.argv[1:] if argument != "--build-only"]
    if len(arguments) != 1 or not Path(arguments[0]).is_dir() or not shutil.which("wrk"):
        sys.exit(__doc__)
    folder = Path(arguments[0]).resolve()
    loads = workloads(folder)
    plain, compressed = build(folder, "plain", ""), build(folder, "compressed", "compressed")
    if "--build-only" in sys.argv:
        return

    print(", ".join(f"{load}: {len(files):,} files" for load, files in loads.items()))
    runs = measure(plain, PLAIN, {load: loads[load] for load in ["small", "large"]})
    report(runs, [(EMBEDDED, RUST_EMBED), (EMBEDDED, MEMORY_SERVE), (OVERRIDES, EMBEDDED), (PACK, EMBEDDED)])
    print("\nEmbedded with deflate:")
    runs = measure(compressed, COMPRESSED, {load: loads[load] for load in ["small", "all"]})
    report(runs, [(AS_STORED, RUST_EMBED_DECODED), (DECODED, RUST_EMBED_DECODED)])


if __name__ == "__main__":
    main()
