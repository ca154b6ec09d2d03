"""One exception for each kind of error."""


class Error(RuntimeError):
    """Any failure to compile or to launch."""


class BadInputError(Error):
    """The text, a code object, a name, a size or an argument is wrong."""


class UnsupportedError(Error):
    """The input may be valid, but uses something that this compiler or this GPU lacks."""


class OverLimitError(Error):
    """The input is too large for this compiler or this GPU."""


class InternalError(Error):
    """This library has a bug."""


class UnavailableError(Error):
    """ROCm is not installed, or there is no such GPU."""


class OutOfMemoryError(Error):
    """The device has too little memory."""


class TrapError(Error):
    """A kernel trapped."""


class FaultError(Error):
    """A kernel did something illegal, such as an access outside its buffers."""


class TimedOutError(Error):
    """A kernel passed its time-out or its instruction limit."""


class DriverError(Error):
    """ROCm reported a failure."""
