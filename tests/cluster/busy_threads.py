"""A program that is interrupted while its threads keep calling an actor, as stages do."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from flap.runtime.cluster import connect


def keep_calling(actor):
    while True:
        with suppress(Exception):
            actor.hear.remote()
        time.sleep(0.0005)


class Listener:
    def hear(self):
        pass


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), connect("local", Path("ray.log")):
        import ray

        actor = ray.remote(Listener).remote()
        ray.get(actor.hear.remote())
        for _ in range(3):
            threading.Thread(target=keep_calling, args=[actor], daemon=True).start()
        time.sleep(1)
        raise KeyboardInterrupt
    print("still here")
