#!/bin/sh
# Compares our trees with those that Debian's r10k makes.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
command -v r10k >/dev/null || { echo 'skipped: this needs r10k'; exit 77; }
needs_root "$@"
cd "$scripts/deploy"
BUNRAKU=$program exec python3 -B -m unittest compare_with_r10k.LikeR10k
