"""The exception tree. Each class has the stable `code` and HTTP `status` of its problem document."""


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
