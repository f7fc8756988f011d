#!/bin/sh
# shellcheck source=tests/scripts/agent/launch.sh
. "$(dirname "$0")/agent/launch.sh"
launch scripts/agent/agent_trust.py "$@"
