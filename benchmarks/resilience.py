"""Kill a build, or one of its workers, at random moments, and fill its disk. The rerun must give the same hashes.
Then kill each kind of update to a case base, which must still open with its hand coding.

    python -m benchmarks.resilience [ROUNDS [SMALL_DISK]]

SMALL_DISK is a folder on a file system of about 200 MB, such as a tmpfs.
"""

import contextlib
import json
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.measuring import CAUSEWAY, WORK, measure
from benchmarks.synthetic import zipped_csv
from models.ipf.research import Researcher


def started(command):
    return psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def updates(rounds):
    source, extra = zipped_csv(WORK / "5000.zip", 5000, 7), zipped_csv(WORK / "100.zip", 100, 3, 1000)
    first, base, chance = WORK / "updates/first", WORK / "updates/base", random.Random(0)
    shutil.rmtree(first.parent, ignore_errors=True)
    measure(CAUSEWAY, "casebase", source, "--out", first)
    measure(CAUSEWAY, "cases", "code", first, "7-0", "--add", "正当防卫")
    kinds = {
        "cases add": [base, extra],
        "cases remove": [base, "7-1"],
        "cases code": [base, "7-1", "--add", "正当防卫"],
        "scheme add": [base, "催过款", "--side", "claimant", "--match", "催要"],
        "scheme retire": [base, "有借贷证明"],
        "scheme purge": [base, "有借贷证明"],
        "casebase": [source, extra, "--out", base],
    }

    def afresh():
        shutil.rmtree(base, ignore_errors=True)
        shutil.copytree(first, base)

    for kind, words in kinds.items():
        command, states = [CAUSEWAY, *kind.split(), *words], Counter()
        afresh()
        old, _, new = Researcher(base).elements(), measure(*command), Researcher(base).elements()
        for _ in range(rounds):
            afresh()
            generations = set(base.glob("generation-*"))
            update = started(command)
            # Most of a command's time goes in starting up, so the clock starts when it begins to write.
            while set(base.glob("generation-*")) <= generations and update.poll() is None:
                time.sleep(0.001)
            time.sleep(chance.expovariate(1 / 0.15))
            with contextlib.suppress(psutil.NoSuchProcess):
                update.kill()
            update.wait()
            researcher = Researcher(base)
            is_coded = any(element["name"] == "正当防卫" for element in researcher.case("7-0")["elements"])
            state = "old" if researcher.elements() == old else "new" if researcher.elements() == new else "MIXED"
            states[state if is_coded else "CODING LOST"] += 1
            measure(CAUSEWAY, "cases", "code", base, "7-2", "--add", "正当防卫")
        print(f"{kind} killed {rounds} times: {dict(states)}", flush=True)


def builds(rounds, small_disk):
    source, chance = zipped_csv(WORK / "12000.zip", 12_000, 5), random.Random(0)

    def command(out):
        return [CAUSEWAY, "build", "civil", str(source), "--only", "dataset", "--out", str(out)]

    def outcome(out):
        manifest = json.loads((out / "dataset/manifest.json").read_text())
        return manifest["content_hashes"], manifest["shards_reused"]

    def rerun(out, what):
        finished = sum(not path.name.startswith(".") for path in (out / ".causeway-cache/shards").glob("*"))
        measure(*command(out))
        hashes, reused = outcome(out)
        print(f"{what}: same hashes {hashes == expected}, {reused} of {finished} finished shards reused", flush=True)

    out = WORK / "killed"
    shutil.rmtree(out, ignore_errors=True)
    seconds, expected = measure(*command(out)).seconds, outcome(out)[0]
    for number in range(rounds):
        shutil.rmtree(out)
        build, moment = started(command(out)), chance.uniform(0.4, 0.9) * seconds
        time.sleep(moment)
        workers = [child for child in build.children() if "LokyProcess" in " ".join(child.cmdline())]
        if number % 2 and workers:
            workers[0].kill()
            print(
                f"a worker killed at {moment:.0f} s: exit {build.wait()}, same hashes {outcome(out)[0] == expected}",
                flush=True,
            )
        else:
            build.kill()
            time.sleep(1)
            rerun(out, f"the build killed at {moment:.0f} s")
    for room in (40, 110) if small_disk else ():
        out, ballast = small_disk / "build", small_disk / "ballast"
        shutil.rmtree(out, ignore_errors=True)
        ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free - room * 10**6))
        print(subprocess.run(command(out), capture_output=True, text=True).stderr, end="")
        ballast.unlink()
        rerun(out, f"a disk with {room} MB free")


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if sys.argv[1:] else 6
    builds(rounds, Path(sys.argv[2]) if sys.argv[2:] else None)
    updates(rounds)
