"""Reading a job's logs and stopping it, through storage, from any machine."""

import time
from collections.abc import Iterator
from pathlib import Path

from flap.errors import InputError
from flap.store import mirror, runs
from flap.store.folders import SharedFolder
from flap.store.live import claims
from flap.store.live.records import OWN_LOG
from flap.store.live.states import Status, find, status_of
from flap.store.locations import shown

_LINE_ENDS = (b"\n", b"\r")


def logs(run: str | Path, *, storage: str | Path = "runs", follow: bool = False) -> Iterator[str]:
    """Read the logs of a run or a sweep: Ray's, and then its own progress, notices and errors.

    Args:
        run: Its folder or URI, or its name in `storage`.
        storage: The folder or URI that holds runs and the stage cache.
        follow: Go on giving new lines until it ends.

    Returns:
        The lines. Those of Ray's log start with `ray | `.
    """
    return _lines(find(run, storage).folder, follow)


def stop(run: str | Path, *, storage: str | Path = "runs", wait: bool = True) -> Status:
    """Ask a run or a sweep to save a checkpoint and stop. Its own command goes on with it later.

    Args:
        run: Its folder or URI, or its name in `storage`.
        storage: The folder or URI that holds runs and the stage cache.
        wait: Return only once it has ended.

    Returns:
        Its status afterwards. One that had already ended is left as it was.
    """
    found = find(run, storage)
    folder = found.folder
    asked = {holder.path for holder in claims.holders(folder.parent, folder.name)}
    if not asked and found.state == "unfinished":
        raise InputError(
            f"{shown(folder)} keeps no record, as an earlier flap began it, so it can't be asked"
            " to stop. If it is still running, use Ctrl-C or `ray job stop`."
        )
    requests = [claims.stop_request(path).name for path in asked]
    shared = SharedFolder(folder.parent / claims.CLAIMS)
    for request in requests:
        shared.write(request, "")
    if wait:
        while asked & {holder.path for holder in claims.holders(folder.parent, folder.name)}:
            time.sleep(claims.SECONDS_BETWEEN_LOOKS / 2)
        # A driver that is only cut off must still find its request when it is back.
        shared.remove(*(claims.stop_request(p).name for p in asked if not mirror.is_file(p)))
    return status_of(folder) or found


def _lines(folder: Path, follow: bool) -> Iterator[str]:
    starts, read = {runs.LOG: "ray | ", OWN_LOG: ""}, {runs.LOG: 0, OWN_LOG: 0}
    while True:
        is_last = not (follow and (found := status_of(folder)) and found.is_live)
        for name, start in starts.items():
            new = mirror.read(folder / name, read[name]) or b""
            if not is_last:  # The rest of a line may be yet to come.
                new = new[: max(map(new.rfind, _LINE_ENDS)) + 1]
            read[name] += len(new)
            yield from (start + line.decode(errors="replace") for line in new.splitlines())
        if is_last:
            return
        time.sleep(claims.SECONDS_BETWEEN_LOOKS)
