"""A trained model on disk: a manifest, and the files whose checksums it holds."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from pydantic import ValidationError

import slotstream_models
from slotstream.errors import BundleError, UnknownModel
from slotstream.schema import Schema
from slotstream.text.vectors import Vectors

FORMAT = 1
SHIPPED = Path(slotstream_models.__file__).parent
MANIFEST = "manifest.json"
SCHEMA = "schema.json"
VOCABULARY = "vocabulary.txt"
ENCODER = "encoder.onnx"
TRACKER = "tracker.onnx"
# Only where the schema has text slots.
TAGGER = "tagger.onnx"


class Capabilities(msgspec.Struct, frozen=True):
    extend_prefix: bool = True
    edit_belief: bool = True
    new_values: bool = True


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    # File name -> SHA-256.
    files: dict[str, str]
    # The one of `files` that holds the subword table. The shipped bundles share theirs.
    vectors: str
    # The tracker graph's recurrent inputs and their shapes for one session. It returns each as `next_<name>`.
    state: dict[str, tuple[int, ...]]
    # The values that each slot scores without a mention, and whether slots can copy from each other.
    closed_values: dict[str, tuple[str, ...]]
    copies: bool
    # Fitted on dev. Above one, reported probabilities are softer than the network's own.
    temperature: float = 1.0
    capabilities: Capabilities = Capabilities()
    # How it was trained, and what it scored. For people only.
    training: dict[str, Any] = {}
    scores: dict[str, Any] = {}


class _Header(msgspec.Struct):
    format: int


@dataclass(frozen=True)
class Bundle:
    name: str
    folder: Path
    manifest: Manifest
    schema: Schema
    vocabulary: tuple[str, ...]
    vectors: Vectors

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr(sorted(self.manifest.files.items())).encode()).hexdigest()[:16]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find_bundles(models_dir: Path | None = None) -> dict[str, Path]:
    """A bundle under `models_dir` replaces a shipped one of the same name."""
    folders = [path.parent for path in sorted(SHIPPED.glob(f"*/{MANIFEST}"))]
    if models_dir is not None:
        if (models_dir / MANIFEST).is_file():
            raise BundleError(f"{models_dir} is a bundle itself; name the folder that holds it")
        if not models_dir.is_dir():
            raise BundleError(f"{models_dir} is not a folder")
        # Any of a bundle's own files marks one, so that a lost manifest is reported and not passed over.
        folders += sorted(
            {path.parent for name in (MANIFEST, TRACKER) for path in models_dir.glob(f"*/{name}")}
        )
    return {folder.name: folder for folder in folders if not folder.name.startswith(".")}


def open_bundle(name_or_folder: str | Path) -> Bundle:
    """A string is a shipped model's name if there is such a model, and otherwise a folder."""
    shipped = find_bundles()
    folder = shipped.get(name_or_folder) if isinstance(name_or_folder, str) else None
    folder = folder or Path(name_or_folder).absolute()
    if not folder.is_dir():
        raise UnknownModel(
            f"{str(name_or_folder)!r} is neither a bundle folder nor one of: {', '.join(shipped)}"
        )
    if not any((folder / name).exists() for name in (MANIFEST, TRACKER)):
        raise BundleError(f"{folder} is not a bundle; name the folder that `slotstream train --out` wrote")
    try:
        return _read(folder)
    except msgspec.DecodeError as error:
        raise BundleError(f"the bundle in {folder} is damaged: {MANIFEST}: {error}") from error
    except (OSError, ValidationError) as error:
        raise BundleError(f"the bundle in {folder} is damaged: {error}") from error


def _read(folder: Path) -> Bundle:
    text = (folder / MANIFEST).read_bytes()
    if (found := msgspec.json.decode(text, type=_Header).format) != FORMAT:
        raise BundleError(
            f"the bundle in {folder} has format {found}, and this slotstream reads format {FORMAT}; upgrade it"
        )
    manifest = msgspec.json.decode(text, type=Manifest)
    names = (SCHEMA, VOCABULARY, ENCODER, TRACKER, manifest.vectors, *manifest.files)
    paths = {name: folder / name for name in names}
    if not paths[manifest.vectors].exists() and (SHIPPED / manifest.vectors).exists():
        paths[manifest.vectors] = SHIPPED / manifest.vectors
    for name, path in paths.items():
        if checksum(path) != manifest.files.get(name):
            raise BundleError(f"the bundle in {folder} is damaged: {name} does not match its checksum")
    return Bundle(
        name=folder.name,
        folder=folder,
        manifest=manifest,
        schema=Schema.model_validate_json(paths[SCHEMA].read_bytes()),
        vocabulary=tuple(paths[VOCABULARY].read_text(encoding="utf-8").split()),
        vectors=_shared_vectors(paths[manifest.vectors], manifest.files[manifest.vectors]),
    )


@cache
def _shared_vectors(path: Path, _checksum: str) -> Vectors:
    return Vectors.load(path)
