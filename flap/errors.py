"""The errors that are a user's to fix. The command line prints them without a traceback."""


class InputError(Exception):
    """A file, a setting or a machine that can't be used. The message names the cause."""


class UnavailableError(InputError):
    """A service that a model needs has failed, which is no row's fault."""


class StageError(Exception):
    """A stage that failed while it ran. Earlier stages are intact."""


class StoppedError(StageError):
    """A run or a sweep that was asked to stop. The same command goes on with it."""
