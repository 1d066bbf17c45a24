"""A process that computes trials for a sweep in another: a line of JSON in, and one out."""

import base64
import json
import os
import signal
import sys
import threading
import time

from . import _errors, _native
from ._library import Library


def main() -> None:
    # The sweep hears Ctrl-C, and ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_outlive_no_parent, args=(os.getppid(),), daemon=True).start()
    # What a method prints or reads must stay out of the exchange.
    tasks, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    pickles = json.loads(tasks.readline())
    library = Library({file: base64.b64decode(data) for file, data in pickles.items()})
    runner = _native.TaskRunner(library)
    print("{}", file=replies)
    for number, task in enumerate(tasks, 1):
        try:
            records, raised = runner.answer(task)
            # What a method changes here would be lost, so the sweep's own process runs it again.
            if not raised and number.bit_count() == 1 and (effects := library.side_effects()):
                raise _native.Error(effects[0])
            reply: object = {"records": records, "raised": raised and _errors.pack(raised)}
        except Exception as cause:
            reply = {"refusal": str(cause)}
        print(json.dumps(reply), file=replies)


def _outlive_no_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
