"""The exception tree. Each class has the stable `code` and HTTP `status` of its problem document."""

import logging
import traceback


class SlotstreamError(Exception):
    code = "internal_error"
    status = 500


class InvalidInput(SlotstreamError):
    code = "invalid_input"
    status = 422


class TooLarge(InvalidInput):
    code = "too_large"
    status = 413


class UnknownSlot(InvalidInput):
    code = "unknown_slot"


class UnknownValue(InvalidInput):
    code = "unknown_value"


class Unsupported(InvalidInput):
    """The model's manifest says that it cannot do this."""

    code = "unsupported_by_model"


class InvalidFile(InvalidInput):
    """A schema, dialogue or values file; the message names the file and the cause."""

    code = "invalid_file"


class UnknownModel(SlotstreamError):
    code = "unknown_model"
    status = 404


class BundleError(SlotstreamError):
    code = "bad_bundle"


class DeviceError(SlotstreamError):
    code = "device_unavailable"


class InvalidJson(InvalidInput):
    code = "invalid_json"
    status = 400


class InvalidSettings(InvalidInput):
    code = "invalid_settings"


class Unauthorized(SlotstreamError):
    code = "unauthorized"
    status = 401


class Forbidden(SlotstreamError):
    """A web page of another site called a server that has no keys."""

    code = "forbidden_origin"
    status = 403


class SessionNotFound(SlotstreamError):
    code = "session_not_found"
    status = 404


class Conflict(SlotstreamError):
    """The request does not fit the session as it stands."""

    code = "conflict"
    status = 409


class TurnMismatch(Conflict):
    code = "turn_mismatch"


class ModelMismatch(Conflict):
    code = "model_mismatch"


class IdReused(Conflict):
    code = "id_reused"


class NothingToUndo(Conflict):
    code = "nothing_to_undo"


class CorruptSession(SlotstreamError):
    code = "corrupt_session"


class Unavailable(SlotstreamError):
    """Passing trouble. The request may or may not have applied, so send it again with the same id."""

    code = "unavailable"
    status = 503


class StoreUnavailable(Unavailable):
    code = "store_unavailable"


class StoreStalled(StoreUnavailable):
    """The store used up its whole time limit."""


class Overloaded(Unavailable):
    code = "overloaded"


def error_for(code: str, base: type[SlotstreamError] = SlotstreamError) -> type[SlotstreamError] | None:
    """The class that a problem document's `code` stands for."""
    if base.code == code:
        return base
    return next(filter(None, (error_for(code, child) for child in base.__subclasses__())), None)


def as_problem(error: Exception) -> SlotstreamError:
    """Any other error is a bug. It is logged by type and place alone, as its message may quote a user."""
    if isinstance(error, SlotstreamError):
        return error
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("slotstream").error("Unexpected %s\n%s", type(error).__name__, place)
    problem = SlotstreamError(f"Unexpected {type(error).__name__}. This is a bug; the log has its place.")
    problem.__cause__ = error
    return problem
