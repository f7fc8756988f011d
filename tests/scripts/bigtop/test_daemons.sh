#!/bin/sh
# What modules/bigtop does to a machine: archives, the one format, ids, and which daemons a change restarts.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
settings="$settings --modulepath $project/modules"

install "$here/java" /srv/java
install -m 666 /dev/null /srv/formats
mkdir -p release/lib
echo jar >release/lib/a.jar
tar czf release.tar.gz release
digest=$(sha256sum <release.tar.gz | cut -d ' ' -f 1)

# site DIGEST ENSEMBLE DATANODE-HEAP REPLICAS
site() {
  cat >site.pp <<END
class { 'bigtop':
  java_package => '', java_command => '/srv/java', zookeeper_ensemble => [$2], hdfs_site => { 'dfs.replication' => $4 },
  zookeeper_archive => '$T/release.tar.gz', hadoop_archive => '$T/release.tar.gz', hadoop_sha256 => '$1',
}
include bigtop::zookeeper::server, bigtop::hdfs::namenode
class { 'bigtop::hdfs::datanode': heap => '$3' }
END
}
restarted() {
  [ "$(sed -n "s/.*Service\[\(.*\)\]: Triggered 'refresh'.*/\1/p" log | sort | xargs)" = "$1" ] ||
    fail "the restarts are not: $1"
}
owner() { stat -c %U "/proc/$(cat "/run/$1.pid")"; }

site "0$digest" 'a, foo' 1g 1
apply 6
said "digest is $digest"
missing /opt/bigtop/hadoop-* /run/hadoop-hdfs-namenode.pid
holds /var/lib/bigtop/zookeeper/myid 2

site "$digest" 'a, foo' 1g 1
touch /srv/format-fails
apply 6
said 'the disk is broken'
missing /run/hadoop-hdfs-namenode.pid
rm /srv/format-fails
apply 2
holds /opt/bigtop/hadoop-*/lib/a.jar jar
[ "$(owner zookeeper-server) $(owner hadoop-hdfs-namenode)" = 'zookeeper hdfs' ] || fail 'a daemon has the wrong user'
apply 0

site "$digest" 'a, foo' 2g 1
apply 2
restarted hadoop-hdfs-datanode
site "$digest" 'a, foo' 2g 3
apply 2
restarted 'hadoop-hdfs-datanode hadoop-hdfs-namenode'

# Neither a disk that is not mounted nor a reordered ensemble may cost data.
mv /var/lib/bigtop/namenode/current away
site "$digest" 'foo, a' 2g 3
apply 4
said 'was formatted before' 'the ensemble was reordered'
restarted ''
holds /var/lib/bigtop/zookeeper/myid 2
holds /srv/formats 'hdfs formats'
