#!/bin/sh
# modules/bigtop gives the same catalog from each source of data, and in Puppet.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
# shellcheck source=tests/scripts/bigtop/fixtures.sh
. "$here/fixtures.sh"
prepare_bigtop

has() { grep -F -- "$1" ours | grep -qF -- "$2" || fail "$1 lacks: $2"; }
same_as_puppet --compat 7
has 'File[/var/lib/bigtop/zookeeper/myid] content' '"2\n"'
has 'zoo.cfg] content' 'server.3=zk3.example.com:2888:3888'
has 'hadoop-hdfs-datanode/core-site.xml] content' 'hdfs://head.example.com:8020/'
has 'hadoop-hdfs-secondarynamenode/core-site.xml] content' 'hdfs://nn.example.com:8020/'
has 'hadoop-hdfs-namenode/hdfs-site.xml] content' '<value>a&lt;b &amp; c=d</value>'
has 'hbase-master/hbase-site.xml] content' '<value>hdfs://head.example.com:8020/hbase</value>'
has 'hbase-client/hbase-site.xml] content' '<value>zk1.example.com,foo.example.com,zk3.example.com</value>'
has 'hbase-regionserver.service] content' 'User=hbase'
has 'Package[zookeeper] ensure' installed

{ echo "\$extlookup_datadir = '$fixtures' \$extlookup_precedence = [data]"; cat "$fixtures/cluster.pp"; } >csv.pp
our_catalog --manifest csv.pp >from-csv
diff ours from-csv >log || fail 'CSV files give another catalog'

mkdir -p inventory/nodes inventory/classes
{ echo parameters:; sed 's/^/  /' "$fixtures/data.yaml"; } >inventory/nodes/foo.example.com.yml
our_catalog --manifest "$fixtures/cluster.pp" --node_terminus inventory --inventory inventory >from-inventory
diff ours from-inventory >log || fail 'the inventory gives another catalog'

for class in zookeeper::server hdfs::namenode hdfs::secondarynamenode hdfs::datanode hdfs::client hbase::master \
  hbase::regionserver hbase::client; do
  our_catalog -e "include bigtop::$class include bigtop::$class" | grep -q '/run\] content' || fail "$class has no launcher"
done

refused() {
  exits 1 "$program" compile foo.example.com --facts "$facts" --confdir "$T/conf" --codedir "$T/code" \
    --modulepath "$project/modules" -e "$1"
  said "$2"
}
refused "class { 'bigtop::zookeeper::server': zookeeper_ensemble => [a, b, c] }" 'this node among them'
refused "class { 'bigtop::zookeeper::server': zookeeper_ensemble => [a, a, foo] }" 'each member once'
refused "class { 'bigtop::hdfs::datanode': hdfs_namenode_uri => 'nn:8020' }" 'must be like hdfs://'
