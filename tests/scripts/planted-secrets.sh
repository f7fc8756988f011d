#!/bin/bash
# Plants marked secrets, and finds them only where docs/security.md says that they are.
# shellcheck source=tests/scripts/rollout/launch.sh
. "$(dirname "$0")/rollout/launch.sh"
here=$(cd "$(dirname "$0")" && pwd)
export IN_THROWAWAY=1 PYTHONPATH=$here/agent:$here/rollout
launch ../secrets/planted_secrets.py "$@"
