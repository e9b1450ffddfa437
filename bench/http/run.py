#!/usr/bin/env python3
"""Compares pak-http with a rust-embed handler and ServeDir on loopback, as a Markdown table.

Usage: bench/http/run.py ASSET_FOLDER

Needs Linux and wrk. After the build it takes about two and a half minutes.
"""

import contextlib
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
ROUNDS = 5
SECONDS = 2
SMALL = 16 << 10
LARGE = 1 << 20
SERVERS = {
    "embedded": "pak-http, embedded",
    "rust-embed": "rust-embed handler",
    "overrides": "pak-http, embedded under an override folder",
    "pack": "pak-http, pack file",
    "loose": "pak-http, loose folder",
    "serve-dir": "tower-http `ServeDir`",
}


class Run(NamedTuple):
    requests: int
    bytes: int
    seconds: float
    failed: int
    cpu_seconds: float
    peak_memory: int


class Server:
    def __init__(self, process):
        self.proc = Path(f"/proc/{process.pid}")
        self.port = int(process.stdout.readline())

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
                client.request("GET", url)
                if client.getresponse().read() != path.read_bytes():
                    sys.exit(f"{url} was not served as it is on disk")

    def load(self, url_list):
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout", "10s"]
        command += ["-s", HERE / "requests.lua", f"http://127.0.0.1:{self.port}", "--", url_list]
        cpu_before, peak = self.cpu_seconds(), 0
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            while wrk.poll() is None:
                peak = max(peak, self.memory())
                time.sleep(0.05)
            requests, size, micros, failed = map(int, wrk.stdout.readlines()[-1].split())
        return Run(requests, size, micros / 1e6, failed, self.cpu_seconds() - cpu_before, peak)


@contextlib.contextmanager
def started(name, scratch):
    command = [HERE / "target/release/bench-http", name, scratch]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def workloads(folder):
    """The small and the large files, less those that need the decoding that one server lacks."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    random.Random(1).shuffle(paths)
    files = [(f"/{path.relative_to(folder)}", path) for path in paths]
    files = [(url, path) for url, path in files if quote(url) == url]
    small = [(url, path) for url, path in files if path.stat().st_size <= SMALL]
    large = [(url, path) for url, path in files if path.stat().st_size >= LARGE]
    if not (small and large):
        sys.exit(f"{folder} needs a file of at most 16 KiB and one of at least 1 MiB")
    return {"small": small, "large": large}


def measure(loads):
    """Servers take turns within each round, so that a busy spell falls on all of them."""
    runs = {name: {load: [] for load in loads} for name in SERVERS}
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        servers = {name: stack.enter_context(started(name, scratch)) for name in SERVERS}
        for load, files in loads.items():
            url_list = Path(scratch, load)
            url_list.write_text("".join(f"{url}\n" for url, _ in files))
            for server in servers.values():
                server.check(files)
            for _ in range(ROUNDS):
                for name, server in servers.items():
                    runs[name][load].append(server.load(url_list))
    return runs


def row(title, small, large):
    def median(runs, figure):
        return statistics.median(map(figure, runs))

    def memory(runs):
        return f"{runs[0].peak_memory / 2**20:.0f}, {runs[-1].peak_memory / 2**20:.0f}"

    cells = [
        title,
        f"{median(small, lambda run: run.requests / run.seconds):,.0f}",
        f"{median(small, lambda run: run.cpu_seconds / run.requests * 1e6):.1f}",
        memory(small),
        f"{median(large, lambda run: run.bytes / run.seconds / 2**20):,.0f}",
        f"{median(large, lambda run: run.cpu_seconds / run.bytes * 2**20 * 1e6):.0f}",
        memory(large),
        str(sum(run.failed for run in small + large)),
    ]
    return f"| {' | '.join(cells)} |"


def main():
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir() or not shutil.which("wrk"):
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    loads = workloads(folder)
    build = ["cargo", "build", "--release", "--target-dir", "target"]
    subprocess.run(build, cwd=HERE, env={**os.environ, "BENCH_ASSETS": str(folder)}, check=True)
    runs = measure(loads)

    print(f"{len(loads['small']):,} small files, {len(loads['large']):,} large files\n")
    print(
        "| Server | Small: requests/s | CPU µs/request | Memory, MiB "
        "| Large: MiB/s | CPU µs/MiB | Memory, MiB | Failed |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, title in SERVERS.items():
        print(row(title, **runs[name]))


if __name__ == "__main__":
    main()
