# docker build --target cpu -t slotstream:cpu .
# docker build --target cuda -t slotstream:cuda .

FROM python:3.13-slim-trixie AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
ENV PATH=/opt/slotstream/bin:$PATH

FROM base AS wheel
COPY pyproject.toml README.md LICENSE NOTICE /build/source/
COPY service /build/source/service
COPY training /build/source/training
COPY models /build/source/models
RUN python -m pip wheel --no-deps --wheel-dir /build/wheel /build/source

# Dependencies get a layer of their own, so that a change of code or models does not ship them again.
FROM base AS runtime
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin slotstream \
    && install --directory --owner slotstream /var/lib/slotstream
RUN python -m venv /opt/slotstream
# Listening beyond loopback makes the server insist on SLOTSTREAM_API_KEYS.
ENV SLOTSTREAM_HOST=0.0.0.0 SLOTSTREAM_PORT=8000 SLOTSTREAM_DATA_DIR=/var/lib/slotstream
# NumPy would start a thread for each of the host's cores, whatever the container's share.
ENV OMP_NUM_THREADS=1 PYTHONUNBUFFERED=1
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', os.environ['SLOTSTREAM_PORT']); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["slotstream"]
CMD ["serve"]

# CUDA and cuDNN come as wheels, and the NVIDIA container runtime adds the driver.
FROM runtime AS cuda
COPY deploy/image/cuda.txt /opt/slotstream/lock.txt
RUN python -m pip install --no-deps --only-binary :all: --requirement /opt/slotstream/lock.txt
RUN --mount=from=wheel,source=/build/wheel,target=/mnt/wheel python -m pip install --no-deps /mnt/wheel/*.whl
ENV SLOTSTREAM_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001

# Last, so that it is the default target.
FROM runtime AS cpu
COPY deploy/image/cpu.txt /opt/slotstream/lock.txt
RUN python -m pip install --no-deps --only-binary :all: --requirement /opt/slotstream/lock.txt
RUN --mount=from=wheel,source=/build/wheel,target=/mnt/wheel python -m pip install --no-deps /mnt/wheel/*.whl
ENV SLOTSTREAM_DEVICE=cpu
USER 10001
