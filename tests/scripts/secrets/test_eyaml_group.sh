#!/bin/sh
# A member of its group who rewrites an eyaml file leaves it readable for that group, as the server may need.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
"$program" eyaml createkeys -q
"$program" eyaml encrypt -s secret -l key -o string >secrets.eyaml
chgrp -R daemon .
chmod -R g+rwX .
exits 0 setpriv --reuid=nobody --regid=nogroup --groups=daemon env HOME="$T" "$program" eyaml recrypt secrets.eyaml
[ "$(stat -c %G secrets.eyaml)" = daemon ] || fail 'the file has changed its group'
