#!/usr/bin/env bash
# Writes the images' lock files from pyproject.toml. Needs uv. Pass --upgrade to move every pin.
set -euo pipefail
cd "$(dirname "$0")/../.."

lock() {
  uv pip compile --quiet --no-annotate --python-version 3.13 --python-platform x86_64-manylinux_2_36 \
    --only-binary :all: --custom-compile-command deploy/image/lock.sh pyproject.toml "$@"
}

lock --extra cuda --output-file deploy/image/cuda.txt "$@"
# The CPU wheel of ONNX Runtime is a tenth the size, and exists for Arm too.
echo onnxruntime | lock - --excludes <(echo onnxruntime-gpu) --output-file deploy/image/cpu.txt "$@"
