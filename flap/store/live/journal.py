"""A driver's side: it holds its name, keeps its record and its log, and hears a request to stop."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from flap.errors import InputError
from flap.store import mirror, runs
from flap.store.folders import SharedFolder
from flap.store.live.claims import SECONDS_TO_EXPIRE, Claim, Holder, repeating, stop_request
from flap.store.live.records import OWN, OWN_LOG, RECORD, Ending, Kind, Record, Step, write_record
from flap.store.locations import shown
from flap.store.space import needs

_SECONDS_BETWEEN_SAVES = 2


class Journal:
    """Any thread may call it. Only the log's local file is written at once."""

    def __init__(self, folder: Path, kind: Kind, claim: Claim, stopping: threading.Event) -> None:
        self.folder, self.stopping = folder, stopping
        self.stop_request = stop_request(claim.path)
        self._claim = claim
        self._record = Record(kind, claim.path.name, socket.gethostname(), round(time.time(), 1))
        self._stages: dict[str, Step] = {}
        self._saved: Record | None = None
        self._saved_at = 0.0
        self._has_new_lines = self._is_asked_to_stop = False

    def set(self, step: Step) -> None:
        self._stages[step.stage] = step

    def drop(self, stage: str) -> None:
        self._stages.pop(stage, None)

    def log(self, text: str) -> None:
        now, path = time.strftime("%Y-%m-%d %H:%M:%SZ", time.gmtime()), self.folder / OWN_LOG
        with suppress(OSError), path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{now}  {text}\n")
        self._has_new_lines = True

    def check_claim(self, *, renew: bool = True) -> None:
        """Refuse to write in a folder that has become another driver's."""
        if renew:
            self._claim.renew()
        if rival := self._claim.taken_by:
            raise InputError(
                f"{shown(self.folder)}: {rival.who} took it over while this process was silent"
            )

    def end(self, state: Ending, reason: str | None = None) -> None:
        """What the record will say once the journal is closed."""
        reason = reason and reason.encode(errors="replace").decode()
        self._record = replace(self._record, state=state, reason=reason)

    def beat(self) -> None:
        if not self._claim.renew(only_if_due=True):
            self.stopping.set()
            SharedFolder(self.stop_request.parent).write(self.stop_request.name, "")  # For trials.
        elif not self._is_asked_to_stop and mirror.is_file(self.stop_request):
            self._is_asked_to_stop = True
            self.log("It was asked to stop.")
            self.stopping.set()
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        if self._claim.taken_by:
            return
        self._saved_at = time.monotonic()
        if self._has_new_lines:  # First, so that whoever sees the end has the whole log.
            self._has_new_lines = False
            try:
                mirror.push(self.folder / OWN_LOG)
            except (InputError, OSError):
                self._has_new_lines = True
        record = replace(self._record, stages=tuple(self._stages.copy().values()))
        if self._is_asked_to_stop and record.state == "running":
            record = replace(record, state="stopping")
        if record != self._saved:
            write_record(self.folder, record)
            self._saved = record

    def close(self) -> None:
        with suppress(InputError, OSError):  # Storage may be what failed.
            self.save()
            if self._record.state == "finished" and not self._claim.taken_by:
                needs.end_reservations(self.folder)


@contextmanager
def journal_of(
    folder: Path, kind: Kind, stopping: threading.Event, say: Callable[[str], None]
) -> Iterator[Journal]:
    """Hold a run's or a sweep's folder. It is refused if a live driver has it."""

    def on_wait(holder: Holder) -> None:
        say(f"{holder.who} had this name: waiting up to {SECONDS_TO_EXPIRE:.0f} s for a sign of it")

    claim = Claim(folder.parent, folder.name)
    with ExitStack() as stack:
        stack.callback(claim.release)
        if holder := claim.take(on_wait):
            raise InputError(
                f"{shown(folder)} is being run by {holder.who}."
                " Wait for it, end it with `flap stop`, or choose another --name."
            )
        with repeating(lambda: claim.renew(only_if_due=True)):
            needs.wait_for_pruning(folder.parent, claim.path)
            _prepare(folder)
        journal = Journal(folder, kind, claim, stopping)
        journal.log(f"The {kind} begins, on {socket.gethostname()}.")
        journal.save()
        stack.callback(journal.close)
        stack.enter_context(repeating(journal.beat))
        stack.enter_context(runs.logs_kept(folder))
        yield journal


def _prepare(folder: Path) -> None:
    folders = [OWN, needs.RESERVED, runs.TENSORBOARD]
    SharedFolder(folder).remove_misfits([RECORD, OWN_LOG, runs.LOG], folders)
    needs.reserve_if_unrecorded(folder)
    (folder / OWN).mkdir(parents=True, exist_ok=True)
    mirror.pull_if_longer(folder / OWN_LOG)
