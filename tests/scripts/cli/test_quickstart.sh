#!/bin/sh
# The example of `./dev demo` converges. Under root it runs as `nobody`, to show that it needs no privileges.
# needs: throwaway-if-root
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
open_project
as_user env -i BUNRAKU_INSTALLED_PUPPET= PATH=/usr/bin:/bin "$project/examples/quickstart/demo" "$program" >log 2>&1 || fail 'the demo failed'
