# From the checkout's root: docker build --file deploy/Dockerfile --tag dutchbook .
FROM python:3.11-slim-bookworm

# pg_dump must be as new as the server. Bookworm's is 15, as is the server in compose.yaml.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /var/lib/dutchbook dutchbook \
    && chmod 700 /var/lib/dutchbook

WORKDIR /opt/dutchbook
COPY requirements.txt requirements-dev.txt ./
RUN pip install --no-cache-dir --no-deps --requirement requirements.txt
COPY . .
# For a language model or embeddings, build with: --build-arg EXTRAS=postgres,models
ARG EXTRAS=postgres
# requirements-dev.txt is where the extras' versions are pinned.
RUN pip install --no-cache-dir --constraint requirements-dev.txt ".[${EXTRAS}]"

USER dutchbook
WORKDIR /var/lib/dutchbook
ENV DUTCHBOOK_HOME=/var/lib/dutchbook PYTHONUNBUFFERED=1
VOLUME /var/lib/dutchbook
EXPOSE 8000
ENTRYPOINT ["dutchbook"]
CMD ["up", "--host", "0.0.0.0"]
