"""Trains in one child after another, and kills each: python killing.py DATA OUT KILLS

Children are forked, since importing torch anew for each would take a minute in all.
"""

import os
import random
import signal
import sys
import threading
from pathlib import Path

import torch
from toys import small

from otherwords.training import train

SETTINGS = small("seq2seq", steps=70) | {
    "training.checkpoint_every": 2,
    "training.validate_every": 10,
    "training.log_every": 1,
}


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def doomed(data, out, rng, mid_save):
    """It dies a random time into its first few updates, or with a checkpoint half written."""
    updates, write = rng.randint(1, 3), Path.write_bytes

    def torn(path, content):
        die(write(path, content[: rng.randrange(len(content))]))

    def watch(progress):
        nonlocal updates
        updates -= 1
        if updates == 0 and mid_save:
            Path.write_bytes = torn
        elif updates == 0:
            threading.Timer(rng.uniform(0, 0.02), die).start()
        elif updates == -2:  # or a quick machine could finish before its time was up
            die()

    train("seq2seq", data, out, settings=SETTINGS, resume=True, watch=watch)


if __name__ == "__main__":
    torch.set_num_threads(1)
    import torch._dynamo  # the optimiser would import it in every child

    for number in range(int(sys.argv[3])):
        if not (child := os.fork()):
            doomed(*sys.argv[1:3], random.Random(number), mid_save=number % 3 == 1)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
