"""Run a command, and print its status, output, time and peak resident memory as JSON.

Linux counts a parent's peak in its child's, so the parent has to be this small process.
"""

import json
import resource
import subprocess
import sys
import time


def main() -> None:
    start = time.perf_counter()
    process = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=False)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    gigabytes = peak / (2**30 if sys.platform == "darwin" else 2**20)
    answer = {"status": process.returncode, "output": process.stdout}
    print(json.dumps(answer | {"seconds": seconds, "gigabytes": gigabytes}))


if __name__ == "__main__":
    main()
