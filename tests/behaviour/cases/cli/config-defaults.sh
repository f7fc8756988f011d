# Every setting's default, but for the few that name the program or its own folders.
. "${LIB:?}/prelude.sh"
quiet puppet config print
grep -vE '^(basemodulepath|modulepath|vendormoduledir|http_user_agent|compat|inventory|batch_packages|store|report_ttl|node_ttl|node_purge_ttl|silent_after) =' "$LOG/out"
printf 'server_list = a:1,b\nhttp_extra_headers = a:b\ncolor = FALSE\n[agent]\nmasterport = 1\n' | put /etc/puppet/puppet.conf
try puppet config print server_list http_extra_headers color ca_port --section agent
try puppet config print no_such_setting
try puppet config print server noop --render-as json
try puppet apply --configprint ssldir
try puppet config set runinterval soon
try puppet --version
