#!/bin/bash
# shellcheck source=tests/scripts/rollout/launch.sh
. "$(dirname "$0")/rollout/launch.sh"
launch rollout_agents.py "$@"
