"""Who may call `/v1`, and as which tenant."""

import hmac
import ipaddress
import re
from hashlib import sha256
from urllib.parse import urlsplit

from starlette.types import Scope

from slotstream.errors import Forbidden, InvalidSettings, Unauthorized
from slotstream.settings import Settings
from slotstream.tracking.core import DEFAULT_TENANT

_ENTRY = re.compile(r"(?:([\w.-]+):)?([!-9;-~][!-~]*)", re.ASCII)


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._keys = _read_keys(settings.api_keys.get_secret_value())
        self._on_loopback = settings.on_loopback
        self._hosts = {"localhost", *(host.strip().lower() for host in settings.allowed_hosts.split(","))}
        self._safe_host = b"localhost"
        if not (self._keys or settings.on_loopback or settings.allow_no_keys):
            raise InvalidSettings(
                f"Listening on {settings.host} without keys would open every session to the network."
                " Set SLOTSTREAM_API_KEYS, or pass --allow-no-keys if something else guards this port."
            )

    @property
    def has_keys(self) -> bool:
        return bool(self._keys)

    def admit(self, scope: Scope) -> str:
        """The caller's tenant."""
        headers: dict[bytes, bytes] = dict(scope["headers"])
        if self._keys:
            scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
            return self.tenant_of(key.strip() if scheme.lower() == b"bearer" else b"")
        host, origin = headers.get(b"host", b"localhost"), headers.get(b"origin")
        if origin is not None and origin.partition(b"://")[2].lower() != host.lower():
            raise Forbidden(
                "Without keys, only this server's own pages may call it. Set SLOTSTREAM_API_KEYS."
            )
        # A site can point its own name at this machine, and its pages then count as this server's.
        if (self._on_loopback or origin is not None) and host != self._safe_host:
            if not self._is_own(host.decode("latin-1")):
                raise Forbidden(
                    "Without keys, this server answers only to localhost and to IP addresses."
                    " Add the name to --allowed-hosts, or set SLOTSTREAM_API_KEYS."
                )
            self._safe_host = host
        return DEFAULT_TENANT

    def tenant_of(self, key: bytes) -> str:
        # Digests all have one length, and every one is compared, so the time taken tells nothing.
        offered = sha256(key).digest()
        tenants = [tenant for digest, tenant in self._keys.items() if hmac.compare_digest(digest, offered)]
        if not tenants:
            raise Unauthorized(
                "This key is not valid." if key else "Send a key, as `Authorization: Bearer <key>`."
            )
        return tenants[0]

    def _is_own(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or "?"
            return name in self._hosts or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


def _read_keys(text: str) -> dict[bytes, str]:
    keys: dict[bytes, str] = {}
    for number, entry in enumerate(filter(None, map(str.strip, text.split(","))), 1):
        match = _ENTRY.fullmatch(entry)
        if not match or (match[1] is None and ":" in entry):
            raise InvalidSettings(
                f"SLOTSTREAM_API_KEYS: entry {number} is not `key` or `tenant:key`. A key is ASCII without"
                " spaces, and a tenant's name has letters, digits, `_`, `.` and `-`."
            )
        tenant = match[1] or DEFAULT_TENANT
        if keys.setdefault(sha256(match[2].encode()).digest(), tenant) != tenant:
            raise InvalidSettings(f"SLOTSTREAM_API_KEYS: entry {number} gives another tenant's key.")
    if text and not keys:
        raise InvalidSettings("SLOTSTREAM_API_KEYS is set, but holds no key.")
    return keys
