#!/bin/sh
# Puts gate and gate-server in ~/.local/bin, or in $GATE_BIN, and starts gate setup with this script's arguments.
# In a clone it builds them, which needs Go. In an unpacked release it copies them.
set -eu
from=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
bin=${GATE_BIN:-$HOME/.local/bin}

if [ ! -f "$from/gate-server" ] && ! command -v go >/dev/null; then
  echo "install.sh: building Gate needs Go; install it, or use one of Gate's packages" >&2
  exit 1
fi
mkdir -p -- "$bin"
bin=$(CDPATH='' cd -- "$bin" && pwd)

# Each program is renamed into place, so that a hook that starts meanwhile finds a whole one.
new=$(mktemp -d "$bin/.gate-XXXXXX")
trap 'rm -rf "$new"' EXIT
trap 'exit 130' INT TERM
if [ -f "$from/gate-server" ]; then
  cp "$from/gate" "$from/gate-server" "$new"
else
  echo "Building gate and gate-server. The first time takes a few minutes."
  CGO_ENABLED=0 go -C "$from" build -trimpath -o "$new" ./cmd/gate ./cmd/gate-server
fi
for program in "$new"/*; do
  cmp -s "$program" "$bin/${program##*/}" || mv -f "$program" "$bin"
done
rm -rf "$new"
echo "gate and gate-server are in $bin."

exec "$bin/gate" setup "$@"
