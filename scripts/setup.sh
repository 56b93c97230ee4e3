#!/usr/bin/env bash
# Installs what is missing of Python 3.11+, a virtual environment, Redis and Chromium. Safe to repeat.
# It needs no root and never asks for a password: what the system cannot install goes into .tools/.
set -euo pipefail
cd "$(dirname "$0")/.."

VENV=$PWD/.venv
TOOLS=$PWD/.tools
LOCK=requirements.lock
TORCH=$(grep -o '^torch==[0-9.]*' $LOCK)
TORCH_INDEX=${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }
give_up() {
  printf '\nCould not install %s. Run this, then try again:\n\n    %s\n\n' "$1" "$2" >&2
  exit 1
}

# The command that installs a package here. Arguments: its names for apt, dnf and Homebrew.
system_command() {
  if [ "$(uname)" = Darwin ]; then echo "brew install $3"
  elif has dnf; then echo "sudo dnf install -y $2"
  else echo "sudo apt-get install -y $1"
  fi
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else has sudo && sudo -n true 2>/dev/null && sudo -n "$@"; fi
}

# shellcheck disable=SC2086 # a name may be several packages
from_system() {
  if has apt-get; then
    as_root apt-get update -qq &&
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $1 >/dev/null
  elif has dnf; then as_root dnf install -qy $2
  else has brew && brew install $3
  fi
}

# Arguments: a folder in .tools/, and a package.
from_conda_forge() {
  local tool
  for tool in micromamba mamba conda; do
    if has "$tool"; then
      "$tool" create -qy -p "$TOOLS/$1" --override-channels -c conda-forge "$2" >&2 && return
    fi
  done
  [ -x "$VENV/bin/python" ] && "$VENV/bin/python" -m pip install -q --target "$TOOLS/rattler" py-rattler &&
    PYTHONPATH=$TOOLS/rattler "$VENV/bin/python" scripts/conda_forge.py "$TOOLS/$1" "$2"
}

# Unpacks Debian packages, and those that they lack, without root. Arguments: the packages, and the program.
# shellcheck disable=SC2086
from_debian_archive() {
  has apt-get && has dpkg-deb || return 1
  local root=$TOOLS/debian packages archive
  local apt=(apt-get -qq -o "Dir::State::Lists=$root/lists" -o "Dir::Cache=$root/cache" -o Debug::NoLocking=1)
  mkdir -p "$root/lists/partial" "$root/cache/archives/partial"
  "${apt[@]}" update 2>/dev/null || return 1
  packages=$("${apt[@]}" install -s --no-install-recommends $1 | awk '/^Inst /{print $2}') || return 1
  (cd "$root/cache" && "${apt[@]}" download $1 $packages) || return 1
  for archive in "$root"/cache/*.deb; do dpkg-deb -x "$archive" "$root" && rm "$archive"; done
  [ -x "$root/$2" ] || return 1
  local multiarch=lib/$(uname -m)-linux-gnu launcher=$VENV/bin/${2##*/}
  cat >"$launcher" <<EOF
#!/bin/sh
export LD_LIBRARY_PATH="$root/usr/$multiarch:$root/$multiarch:$root/usr/$multiarch/pulseaudio"
exec "$root/$2" "\$@"
EOF
  chmod +x "$launcher"
}

make_venv() {
  local python
  for python in "${PYTHON:-}" python3 python3.11 python3.12 python3.13 python3.14 "$TOOLS/python/bin/python"; do
    if "$python" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$python" -m venv --clear "$VENV" && return
    fi
  done
  return 1
}

need_python() {
  "$VENV/bin/python" -m pip --version >/dev/null 2>&1 && return
  say "Making a virtual environment"
  make_venv && return
  say "Installing Python"
  from_conda_forge python python=3.12 && make_venv && return
  has uv && uv python install 3.12 && PYTHON=$(uv python find 3.12) make_venv && return
  from_system "python3 python3-venv" python3.12 python@3.12 && make_venv && return
  from_system python3.11-venv python3.11 python@3.11 && make_venv && return
  give_up "Python 3.11 or later" "$(system_command "python3 python3-venv" python3.12 python@3.12)"
}

need_packages() {
  local stamp pip=("$VENV/bin/python" -m pip install -q --disable-pip-version-check)
  stamp="$PWD $(cat pyproject.toml $LOCK | cksum)"
  [ "$(cat "$VENV/.installed" 2>/dev/null)" = "$stamp" ] && return
  say "Installing PyTorch and Usher's other Python packages"
  # PyPI's Linux build brings gigabytes of CUDA with it, so the CPU build is tried first.
  "${pip[@]}" --retries 1 --timeout 10 --no-deps --index-url "$TORCH_INDEX" "$TORCH" 2>/dev/null || true
  # As constraints, the lock's CUDA packages come only with a build that needs them.
  "${pip[@]}" -c $LOCK -e '.[dev]' ||
    give_up "the Python packages" ".venv/bin/python -m pip install -c $LOCK -e '.[dev]'"
  echo "$stamp" >"$VENV/.installed"
}

redis_runs() { PATH=$PATH:$VENV/bin redis-server --version >/dev/null 2>&1 || has valkey-server; }

need_redis() {
  [ -n "${USHER_REDIS_URL:-}" ] || redis_runs && return
  say "Installing Redis"
  from_system redis-server redis redis && redis_runs && return
  from_conda_forge redis redis-server && ln -sf "$TOOLS/redis/bin/redis-server" "$VENV/bin/" && redis_runs && return
  from_debian_archive "redis-server redis-tools" usr/bin/redis-server && redis_runs && return
  give_up Redis "$(system_command redis-server redis redis)"
}

chromium_launches() {
  "$VENV/bin/python" -c 'from worker.direct import working_chromium; working_chromium()' 2>/dev/null
}

need_chromium() {
  chromium_launches && return
  say "Installing Chromium"
  local playwright=("$VENV/bin/python" -m playwright)
  if "${playwright[@]}" install --only-shell chromium >/dev/null 2>&1; then
    chromium_launches && return
    as_root "${playwright[@]}" install-deps chromium-headless-shell && chromium_launches && return
  fi
  from_system "chromium-headless-shell fonts-liberation" chromium "--cask google-chrome" && chromium_launches && return
  from_system "chromium fonts-liberation" chromium "--cask chromium" && chromium_launches && return
  from_debian_archive "chromium-headless-shell chromium-common" usr/lib/chromium/chromium-headless-shell &&
    chromium_launches && return
  give_up Chromium ".venv/bin/python -m playwright install --with-deps --only-shell chromium"
}

need_python
need_packages
need_redis
need_chromium
