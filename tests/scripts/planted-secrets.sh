#!/bin/bash
# Plants marked secrets, and finds them only where docs/security.md says that they are.
# shellcheck source=tests/scripts/rollout/launch.sh
. "$(dirname "$0")/rollout/launch.sh"
export IN_THROWAWAY=1 PYTHONPATH=$scripts/agent:$scripts/rollout:$scripts/query
launch ../secrets/planted_secrets.py "$@"
