# `make container` runs these steps without an engine. docs/reference/hosting.md has how to use the image.
FROM python:3.13-slim

COPY . /opt/source
RUN pip install --no-cache-dir --constraint /opt/source/constraints.txt "/opt/source[serve,postgres]" \
    && rm -r /opt/source

# Every kernel is in the image, for any processor of this kind, so a container compiles nothing.
ENV NUMBA_CACHE_DIR=/opt/kernels
RUN placings compile --portable && chmod -R a+rX /opt/kernels

# For a league file. A new volume takes this mode, so it suits whichever user the container has.
# For a folder of the host, mount the folder, which user 1000 must be able to write to. Never mount
# the file alone, since a served league keeps its newest matches in a second file beside it.
# The service also needs /tmp, for a scratch league on which it warms up and for uploaded sheets.
RUN mkdir -m 1777 /data
WORKDIR /data
USER 1000:1000

# The health check asks this port. For another, publish this one under it, and leave --port alone.
EXPOSE 8780
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m CMD ["python", "-c", \
    "import http.client, sys; service = http.client.HTTPConnection('127.0.0.1', 8780); service.request('GET', '/health'); sys.exit(service.getresponse().status != 200)"]
ENTRYPOINT ["placings"]
CMD ["service", "/data/game.league", "--host", "0.0.0.0", "--port", "8780"]
