# Every setting's default, but for those that name the program or its own folders, and those that are ours alone.
. "${LIB:?}/prelude.sh"
quiet puppet config print
grep -vE -e '^(basemodulepath|modulepath|vendormoduledir|http_user_agent) =' \
  -e '^(catalog|classes)_allowlist =' \
  -e '^(compat(_implementation)?|batch_packages|inventory|store|silent_after|(report|node|node_purge|auto_renewal_cert)_ttl) =' \
  -e '^(console_token_ttl|query_(http_port|timeout)|server_console) =' \
  -e '^cloud_(facts|metadata_url|user_data) =' \
  -e '^(access_log|auth_config|bindaddress|ca|root_ca_name|query_allowlist|command_allowlist|ca_refresh_interval|hostcert_renewal_interval) =' \
  -e '^(allow_(auth|auto|subject)|code_(content|id)_|compile_|server_(queue|request|run|worker)|git_timeout|hide_keys|portable_build|preview_cache|ruby_cache)' "$LOG/out"
printf 'server_list = a:1,b\nhttp_extra_headers = a:b\ncolor = FALSE\n[agent]\nmasterport = 1\n' | put /etc/puppet/puppet.conf
try puppet config print server_list http_extra_headers color ca_port --section agent
try puppet config print no_such_setting
try puppet config print server noop --render-as json
try puppet apply --configprint ssldir
try puppet config set runinterval soon
try puppet --version
