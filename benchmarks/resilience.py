"""Kill a build, or one of its workers, at random moments, and fill its disk. The rerun must give the same hashes.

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
from pathlib import Path

import psutil

from benchmarks.measuring import CAUSEWAY, WORK, measure
from benchmarks.synthetic import zipped_csv


def main(rounds, small_disk):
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
        build, moment = (
            psutil.Popen(command(out), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
            chance.uniform(0.4, 0.9) * seconds,
        )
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
    for room in (40, 150) if small_disk else ():
        out, ballast = small_disk / "build", small_disk / "ballast"
        shutil.rmtree(out, ignore_errors=True)
        with contextlib.suppress(OSError):
            ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free - room * 10**6))
        print(subprocess.run(command(out), capture_output=True, text=True).stderr.splitlines()[-1])
        ballast.unlink()
        rerun(out, f"a disk with {room} MB free")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 6, Path(sys.argv[2]) if sys.argv[2:] else None)
