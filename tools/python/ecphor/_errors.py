"""The library's failures. An unknown id is a KeyError, and a failing file an OSError."""


class Error(ValueError):
    """Bad input. The call has changed nothing."""


class EmptyError(Error):
    """There is nothing to retrieve from."""


class FullError(Error):
    """There is no room, and nothing is evicted unasked."""


class BusyError(Error):
    """The store's file is open elsewhere, in this process or another."""
