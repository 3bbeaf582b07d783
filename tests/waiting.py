import time

import psutil


def eventually(holds, seconds=10):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, "Timed out"
        time.sleep(0.01)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def children(process, module):
    running = [each for each in process.children() if not has_ended(each)]
    return [each for each in running if module in " ".join(each.cmdline())]
