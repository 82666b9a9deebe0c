# The sandbox's "browser" template: a screen, a window manager and a browser for
# the desktop tools. Hearth runs it read-only, under any user, with no network.
FROM docker.io/library/debian:stable-slim

RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      chromium fonts-dejavu-core fonts-liberation openbox python3 xdotool xterm xvfb \
 && rm -rf /var/lib/apt/lists/*

# Chromium's own sandbox needs rights that the container does not have.
RUN echo 'export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox --disable-dev-shm-usage --no-first-run"' >/etc/chromium.d/hearth
