#!/bin/sh
# The conformance cases against what Puppet answers today, which also shows a recording that has gone stale.
exec "$(dirname "$0")/../conformance/conform" live --product "$1"
