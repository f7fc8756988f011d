# Encrypted values, under both versions of hiera.yaml.
. "${LIB:?}/prelude.sh"
env=$CODE/environments/production
make_keys() { openssl req -x509 -newkey rsa:2048 -nodes -subj "/CN=$1" -keyout "$1.key" -out "$1.pem" 2>/dev/null; }
seal() { printf '%s' "$1" | openssl smime -encrypt -binary -aes256 -outform DER "${2:-site}.pem" | base64 -w0; }
make_keys site
make_keys other
put data/secrets.eyaml <<EOF
plain: "text on %{kernel}"
inline: ENC[PKCS7,$(seal 'pässword')]
within: "user:ENC[PKCS7,$(seal a)]@ENC[$(seal '%{kernel}')]"
nested: {list: ["ENC[PKCS7,$(seal 1)]", 2]}
folded: >
$(echo "ENC[PKCS7,$(seal 'two
lines
')]" | fold -w 60 | sed 's/^/  /')
foreign: ENC[PKCS7,$(seal x other)]
damaged: ENC[PKCS7,AAAA]
all: ["%{alias('plain')}", "%{alias('inline')}", "%{alias('within')}", "%{alias('nested')}", "%{alias('folded')}"]
EOF
put $env/hiera.yaml <<'EOF'
version: 5
hierarchy:
  - name: secrets
    lookup_key: eyaml_lookup_key
    path: /srv/t/data/secrets.eyaml
    options: { pkcs7_private_key: /srv/t/site.key, pkcs7_public_key: /srv/t/site.pem }
EOF
try puppet lookup all --render-as json
try puppet lookup foreign
try puppet lookup damaged
rm $env/hiera.yaml
put /etc/puppet/hiera.yaml <<'EOF'
:backends: [eyaml]
:hierarchy: [secrets]
:eyaml:
  :datadir: /srv/t/data
  :pkcs7_private_key_env_var: SITE_KEY
  :pkcs7_public_key: /srv/t/site.pem
EOF
try puppet lookup plain --render-as s
SITE_KEY=$(cat site.key)
export SITE_KEY
try puppet lookup inline --render-as s
try hiera within kernel=Linux
