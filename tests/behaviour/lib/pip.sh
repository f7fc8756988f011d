# A virtual environment whose pip is the first in PATH. It is Debian's, run from its wheel, or else the one in $PIP_WHEEL.
/usr/bin/python3 -m venv --without-pip venv
/usr/bin/python3 -m zipfile -e "${PIP_WHEEL:-$(echo /usr/share/python-wheels/pip-*.whl)}" venv/lib/python3*/site-packages
printf '#!/bin/sh\nexec /srv/t/venv/bin/python -m pip "$@"\n' | put venv/bin/pip 755
ln -s pip venv/bin/pip3
PATH=/srv/t/venv/bin:$PATH
export PIP_CONFIG_FILE=/dev/null PIP_DISABLE_PIP_VERSION_CHECK=1

# wheels DIRECTORY NAME VERSION...: build empty wheels.
wheels() (
  directory=$PWD/$1 name=$2
  shift 2
  mkdir -p "$directory"
  cd "$LOG" || exit
  for version; do
    info=$name-$version.dist-info
    printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "$name" "$version" | put "$info/METADATA"
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' | put "$info/WHEEL"
    : >"$info/RECORD"
    /usr/bin/python3 -m zipfile -c "$directory/$name-$version-py3-none-any.whl" "$info"
  done
)

pips() { pip freeze | sed -E '/^#/d; s/==| @ / has /; s/^-e .*editable.*/editable has a checkout/'; }
