#!/bin/sh
# `resource package` gives a name that two package managers list to the system's own.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

mkdir bin
printf '#!/bin/sh\n' >bin/gem
printf '#!/bin/sh\necho bash==0.1\necho only-of-pip==0.2\n' >bin/pip3
chmod +x bin/*
PATH=$T/bin:$PATH "$BUNRAKU" resource package --vardir "$T/var" >listed

provider_of() { sed -n "/^package { '$1':/,/^}/s/ *provider *=> //p" listed; }
[ "$(provider_of bash)" = "'apt'," ] || fail "bash is shown with $(provider_of bash)"
[ "$(provider_of only-of-pip)" = "'pip3'," ] || fail "only-of-pip is shown with $(provider_of only-of-pip)"
