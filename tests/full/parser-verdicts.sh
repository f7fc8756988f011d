#!/bin/sh
# Every manifest and template of Debian's modules, and damaged copies of them, must get Puppet's verdict and line.
exec python3 "$(dirname "$0")/parser-verdicts/compare.py" "$@"
