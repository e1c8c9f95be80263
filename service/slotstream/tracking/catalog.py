"""The models on offer, each with its engine."""

import threading
from pathlib import Path

import msgspec

from slotstream.bundle import find_bundles, open_bundle
from slotstream.errors import InvalidFile, InvalidInput, UnknownModel
from slotstream.files import expanded, locate
from slotstream.inference.engine import Device, Engine
from slotstream.replies import ModelInfo
from slotstream.tracking.values_file import read_values_file

DEFAULT_MODEL = "restaurant"


class Catalog:
    """Loads a model at its first use. `default` is a name, or the folder of a bundle."""

    def __init__(
        self,
        default: str | Path = DEFAULT_MODEL,
        models: Path | None = None,
        device: Device = "auto",
        values_file: Path | None = None,
    ) -> None:
        self._folders = find_bundles(models)
        self.default = str(default)
        if self.default not in self._folders and (folder := expanded(default)).is_dir():
            self.default = folder.resolve().name
            self._folders[self.default] = folder
        self._device, self._values_file = device, values_file
        self._added = read_values_file(values_file) if values_file else {}
        if values_file and (strays := sorted(self._added.keys() - self._folders.keys())):
            raise InvalidFile(f"{locate(values_file, strays[:1])}: {self._unknown(strays[0])}")
        self._engines: dict[str, Engine] = {}
        self._loading = threading.Lock()
        self.engine(self.default)

    @property
    def names(self) -> list[str]:
        return sorted(self._folders)

    def engine(self, name: str) -> Engine:
        if name not in self._engines:
            with self._loading:
                if name not in self._engines:
                    self._engines[name] = self._load(name)
        return self._engines[name]

    def info(self, name: str) -> ModelInfo:
        engine = self.engine(name)
        manifest = engine.bundle.manifest
        return ModelInfo(
            name=name,
            default=name == self.default,
            fingerprint=engine.bundle.fingerprint,
            device=engine.device,
            schema=engine.schema.model_dump(mode="json"),
            scores=manifest.scores,
            capabilities=msgspec.structs.asdict(manifest.capabilities),
        )

    def _load(self, name: str) -> Engine:
        if name not in self._folders:
            raise self._unknown(name)
        bundle = open_bundle(self._folders[name])
        try:
            return Engine(bundle, self._device, self._added.get(name, {}))
        except InvalidInput as error:
            if self._values_file is None or name not in self._added:
                raise
            raise InvalidFile(f"{locate(self._values_file, [name])}: {error}") from None

    def _unknown(self, name: str) -> UnknownModel:
        return UnknownModel(f"There is no model {name[:60]!r}. The models are: {', '.join(self.names)}.")
