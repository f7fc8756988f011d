# `puppet facts show` goes by the agent's section of puppet.conf, and `find` by the user's.
. "${LIB:?}/prelude.sh"
echo 'section=agent' | put /srv/agent/a.txt
echo 'section=user' | put /srv/user/a.txt
put /etc/puppet/puppet.conf <<'EOF'
[agent]
pluginfactdest = /srv/agent
[user]
pluginfactdest = /srv/user
EOF
try puppet facts show section
try puppet facts section
quiet puppet facts find
data "$LOG/out" 'd["values"]["section"]'
