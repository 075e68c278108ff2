# From the repository's root: docker build -f deploy/Dockerfile -t traintail .
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
WORKDIR /source
COPY requirements.txt ./
RUN python -m venv --without-pip /opt/traintail \
 && pip --python /opt/traintail/bin/python install --no-cache-dir --only-binary :all: -r requirements.txt
COPY pyproject.toml setup.py README.md LICENSE ./
COPY sidecar sidecar
RUN pip --python /opt/traintail/bin/python install --no-cache-dir --no-deps . \
 && /opt/traintail/bin/python -P -m traintail.compiled

FROM ${BASE}
LABEL org.opencontainers.image.title="traintail" org.opencontainers.image.licenses="MIT"
RUN install -d -o 65532 -g 65532 /var/lib/traintail
COPY --from=build /opt/traintail /opt/traintail
# Everything is written below /var/lib/traintail, so that the root filesystem can be read-only.
ENV PATH=/opt/traintail/bin:$PATH \
    XDG_STATE_HOME=/var/lib XDG_CACHE_HOME=/var/lib/traintail/cache SQLITE_TMPDIR=/var/lib/traintail
# A number, so that the kubelet can tell that it is not root.
USER 65532:65532
EXPOSE 9877
ENTRYPOINT ["traintail"]
CMD ["--help"]
