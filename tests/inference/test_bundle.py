import json
import shutil

import pytest

from slotstream.bundle import FORMAT, MANIFEST, SHIPPED, find_bundles, open_bundle
from slotstream.errors import BundleError, UnknownModel


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "restaurant", tmp_path / "mine")


def test_a_copied_bundle_is_found_and_is_the_same_model(folder):
    assert find_bundles(folder.parent)["mine"] == folder
    assert (open_bundle(folder).name, open_bundle(folder).fingerprint) == (
        "mine",
        open_bundle("restaurant").fingerprint,
    )


@pytest.mark.parametrize("name", ["encoder.onnx", "tracker.onnx", "schema.json", "vocabulary.txt", MANIFEST])
@pytest.mark.parametrize("missing", [False, True])
def test_a_damaged_bundle_is_refused_by_name(folder, name, missing):
    path = folder / name
    path.unlink() if missing else path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(BundleError, match=f"mine is damaged.*{name}"):
        open_bundle(find_bundles(folder.parent)["mine"])


def test_a_bundles_own_vectors_are_checked(folder):
    (folder / "english.npz").write_bytes(b"not a table")
    with pytest.raises(BundleError, match=r"english\.npz"):
        open_bundle(folder)


def test_a_newer_bundle_is_refused_whatever_else_changed(folder):
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT + 1, "files": 7}))
    with pytest.raises(BundleError, match=f"mine has format {FORMAT + 1}.*upgrade"):
        open_bundle(folder)


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(UnknownModel, match="restaurant"):
        open_bundle("bistro")


def test_a_folder_of_something_else_is_not_called_damaged(tmp_path):
    with pytest.raises(BundleError, match="is not a bundle"):
        open_bundle(tmp_path)


def test_a_bundle_given_as_the_models_folder_is_explained(folder):
    with pytest.raises(BundleError, match="folder that holds it"):
        find_bundles(folder)
