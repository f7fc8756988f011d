# `puppet module list` with missing, unsuitable and circular dependencies, across folders.
. "${LIB:?}/prelude.sh"
module() { echo "{\"name\": \"acme/$2\", \"version\": \"$3\", \"author\": \"a\", \"license\": \"MIT\", \"source\": \"\", \"dependencies\": [$4]}" | put "$1/$2/metadata.json"; }
module one app 1.0.0 '{"name": "acme-web"}, {"name": "acme/gone", "version_requirement": "1.x"}, {"name": "acme/db"}'
module one web 1.2.0 '{"name": "acme/base", "version_requirement": ">= 3.0.0"}'
module one base 2.1.0 '{"name": "acme/web"}'
module two db 0.3.1
try puppet module list --color=false --modulepath /srv/t/one:/srv/t/absent:/srv/t/two
try puppet module list --color=false --modulepath /srv/t/one:/srv/t/two --tree
