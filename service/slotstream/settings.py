"""The server's settings. Each is a `serve` option and a `SLOTSTREAM_*` environment variable."""

import ipaddress
from typing import Self

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from slotstream.errors import InvalidSettings
from slotstream.files import UserPath
from slotstream.inference.engine import Device
from slotstream.messages import MAX_TTL
from slotstream.tracking.catalog import DEFAULT_MODEL
from slotstream.tracking.core import DEFAULT_TTL


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SLOTSTREAM_", env_ignore_empty=True)

    host: str = Field("127.0.0.1", description="the address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="the port to listen on")
    workers: int = Field(1, ge=1, description="processes to serve with; one for each core")
    redis_url: SecretStr | None = Field(None, description="keep sessions in Redis, not in the embedded store")
    data_dir: UserPath = Field(user_data_path("slotstream"), description="the embedded store's folder")
    ttl_seconds: int = Field(
        DEFAULT_TTL, ge=1, le=MAX_TTL, description="a session's life after its last change"
    )
    models: UserPath | None = Field(None, description="also serve each bundle under this folder, by its name")
    default_model: str = Field(
        DEFAULT_MODEL, description="for sessions that name none: a name or a bundle folder"
    )
    values_file: UserPath | None = Field(
        None, description="YAML or JSON that adds values and synonyms to models"
    )
    device: Device = Field("auto", description="where the models run")
    allow_no_keys: bool = Field(False, description="listen beyond loopback without SLOTSTREAM_API_KEYS")
    allowed_hosts: str = Field("", description="without keys: more host names to answer to, with commas")
    max_batch: int = Field(64, ge=1, description="the most requests in one batch")
    max_queue: int = Field(1024, ge=1, description="the most waiting requests; more get 503")
    store_timeout: float = Field(1.0, gt=0, description="seconds that the store may take to answer")
    stream_idle_seconds: float = Field(300, gt=0, description="close a socket that is silent for this long")
    drain_delay: int = Field(0, ge=0, description="seconds to go on accepting requests after SIGTERM")
    drain_seconds: int = Field(20, ge=1, description="seconds that requests then get to finish")
    # Not an option, since every user of a machine can read a command line.
    api_keys: SecretStr = SecretStr("")

    @classmethod
    def load(cls, **options: object) -> Self:
        """Options win over the environment."""
        try:
            return cls(**options)  # type: ignore[arg-type]
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            raise InvalidSettings(f"{flag(name)} or SLOTSTREAM_{name.upper()}: {fault['msg']}.") from None

    @property
    def on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
