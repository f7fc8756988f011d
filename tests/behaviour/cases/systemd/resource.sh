# `resource service` lists units and changes one.
# host: systemd
. "${LIB:?}/prelude.sh"
. "$LIB/systemd.sh"
for kind in disabled enabled enabled-runtime masked masked-runtime linked static indirect generated alias-of-enabled \
  template instance-enabled timer sysv-enabled; do
  make_unit $kind "a-$kind"
done
systemctl daemon-reload
systemctl start a-enabled a-static
try puppet resource service
for name in a-static a-masked a-indirect a-timer.timer nowhere; do try puppet resource service $name; done
try puppet resource service a-disabled ensure=running enable=true --color=false
