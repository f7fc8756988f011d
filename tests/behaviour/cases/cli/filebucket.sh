# `puppet filebucket` on a local bucket.
. "${LIB:?}/prelude.sh"
echo first >file
first=$(sha256sum <file | cut -c1-64)
try puppet filebucket --local backup /srv/t/file
echo second >file
try puppet filebucket --local get "$first"
quiet puppet filebucket --local diff "$first" /srv/t/file
tail -n +3 "$LOG/out"
quiet puppet filebucket --local list
cut -d ' ' -f 1,4 "$LOG/out"
try puppet filebucket --local restore /srv/t/file "$first"
show file
try puppet filebucket --bucket /srv/empty get "$first"
