"""The router's accuracy and speed: python -m tests.benchmarks.reason_router"""

import time
from collections import Counter
from pathlib import Path

from tests.benchmarks.reason_report import share
from thoughtls.strategies.reason.router import is_word_problem, route


def labelled():
    for line in Path(__file__).with_name("reason_routes.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            style = line.strip("[]")
        elif line and not line.startswith("#"):
            yield line, style


def main():
    seconds, outcomes = [], Counter()
    for question, style in labelled():
        started = time.perf_counter()
        chosen = route(question, about_code=not is_word_problem(question))
        seconds.append(time.perf_counter() - started)
        outcomes[style, chosen] += 1
    right = sum(count for (style, chosen), count in outcomes.items() if style == chosen)
    print(f"{right} of {len(seconds)} right: {share(right, len(seconds))}")
    for (style, chosen), count in sorted(outcomes.items()):
        print(f"  {style} routed to {chosen}: {count}")
    print(f"first call {seconds[0] * 1000:.1f} ms, slowest other {max(seconds[1:]) * 1000:.2f} ms")


if __name__ == "__main__":
    main()
