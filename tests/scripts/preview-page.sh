#!/bin/sh
# The page of `diff --html`, in Chromium.
command -v chromium >/dev/null || { echo 'skipped: this needs chromium'; exit 77; }
BUNRAKU=$(realpath "$1") exec /usr/bin/python3 -B "$(dirname "$0")/preview/preview_page_test.py"
