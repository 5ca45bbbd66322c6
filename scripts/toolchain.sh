#!/bin/sh
# Installs the programs in toolchain.txt into .toolchain/env. This is shell because it runs before there is a Node.
set -eu
cd "$(dirname "$0")/.."
home=$PWD/.toolchain
cmp -s scripts/toolchain.txt "$home/installed" && exit 0
mkdir -p "$home"

fetch_micromamba() {
  release=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0
  case "$(uname -sm)" in
    'Linux x86_64') file=micromamba-linux-64 sum=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
    'Linux aarch64') file=micromamba-linux-aarch64 sum=$(curl -fsSL "$release/$file.sha256" | cut -c1-64) ;;
    *) echo "No micromamba is pinned for $(uname -sm). Put micromamba, mamba or conda on PATH." >&2; exit 1 ;;
  esac
  curl -fsSL -o "$home/download" "$release/$file" ||
    { echo "Could not download $release/$file. Put micromamba, mamba or conda on PATH." >&2; exit 1; }
  echo "$sum  $home/download" | sha256sum -c --status ||
    { echo "The checksum of $release/$file is not $sum, so it was not run." >&2; exit 1; }
  chmod +x "$home/download"
  mv "$home/download" "$home/micromamba"
}

client=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ -z "$client" ]; then
  [ -x "$home/micromamba" ] || fetch_micromamba
  client=$home/micromamba
  export MAMBA_ROOT_PREFIX="$home/mamba"
fi

echo "Installing Node, pnpm, etcd and Kubernetes into .toolchain" >&2
rm -rf "$home/env"
"$client" create --quiet --yes --prefix "$home/env" --override-channels --channel conda-forge --file scripts/toolchain.txt >&2
cp scripts/toolchain.txt "$home/installed"
