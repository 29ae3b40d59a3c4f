# A dedicated server of an example game. From the repository's root:
#   docker build -f docs/agones/Dockerfile --build-arg GAME=tilewire-arena -t tilewire-arena .
FROM rust:1.94-slim-bookworm AS build
ARG GAME=tilewire-sandbox
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package "$GAME" --features agones \
    && cp "target/release/$GAME" /server

FROM debian:bookworm-slim
COPY --from=build /server /usr/local/bin/server
RUN install -d -o 1000 -g 1000 /data
USER 1000:1000
WORKDIR /data
# The user has no home folder, and what a server keeps by default belongs on the volume.
ENV TILEWIRE_DATA=/data
EXPOSE 7777/udp 7777/tcp
# With no shell in between, SIGTERM reaches the server, which then saves.
ENTRYPOINT ["server", "serve"]
