# `{owner = ..., group = ..., mode = ...}` after a path in puppet.conf.
. "${LIB:?}/prelude.sh"
groupadd -g 4100 keeper
useradd -u 4100 -g keeper keeper
mkdir old kept
chmod 777 old kept
put /etc/puppet/puppet.conf <<'EOF'
[main]
user = keeper
group = keeper
logdir = /srv/t/log {owner = service, group = service, mode = 750}
rundir = /srv/t/old { mode=0600,owner=root, group = root }
statedir = /srv/t/state {mode = 700, owner = service}
lastrunfile = /srv/t/summary.yaml {mode = 644}
lastrunreport = /srv/t/report.yaml {mode = 600}
[user]
statedir = /srv/t/state {mode = 711}
[agent]
publicdir = /srv/t/kept {mode = 700}
EOF
show_modes() { stat -c '%n %a %U' log old kept state summary.yaml report.yaml; stat -c '%n %G' log old; }
puppet apply --noop -e '' >/dev/null 2>&1
show_modes
chmod 777 log
puppet apply --no-manage_internal_file_permissions -e '' >/dev/null 2>&1
stat -c '%n %a' log
puppet apply -e '' >/dev/null 2>&1
show_modes
puppet config print logdir
printf '[main]\nlogdir = /srv/t/log {owner = keeper}\n' >/etc/puppet/puppet.conf
puppet apply -e '' >/dev/null 2>&1
echo "another owner: $?"
