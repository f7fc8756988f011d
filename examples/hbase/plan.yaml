# Brings the cluster up in order. An open port proves little, so each stage waits for an answer.
stages:
  # No member is ready before a majority runs, so all start together.
  - name: zookeeper
    nodes: {class: cluster}
    classes: [bigtop::zookeeper::server]
    ready:
      tcp: 2181
      send: srvr
      expect: 'Mode: (leader|follower)'
      timeout: 5m

  - name: namenode
    nodes: {class: role.head}
    classes: [bigtop::hdfs::namenode, bigtop::hdfs::client]
    ready:
      http: http://%{node}:9870/jmx?qry=Hadoop:service=NameNode,name=NameNodeStatus
      expect: '"State" : "active"'
      timeout: 5m

  - name: datanodes
    nodes: {class: role.worker}
    classes: [bigtop::hdfs::datanode]
    ready:
      - http: http://head.example.com:9870/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState
        expect: '"NumLiveDataNodes" : 2,'
        once: true
        timeout: 5m
      - command: [/etc/bigtop/hdfs-client/run, org.apache.hadoop.hdfs.tools.DFSAdmin, -safemode, wait]
        from: head.example.com
        once: true
        timeout: 5m

  - name: checkpoints
    nodes: worker1.example.com
    classes: [bigtop::hdfs::secondarynamenode]
    ready:
      http: http://%{node}:9868/jmx?qry=Hadoop:service=SecondaryNameNode,name=SecondaryNameNodeInfo
      expect: LastCheckpointTime
      timeout: 5m

  # The master finishes starting only when a region server has joined, which the next stage checks.
  - name: master
    nodes: {class: role.head}
    classes: [bigtop::hbase::master, bigtop::hbase::client]
    ready:
      http: http://%{node}:16010/jmx?qry=Hadoop:service=HBase,name=Master,sub=AssignmentManager
      expect: ritCount
      timeout: 5m

  # One at a time, so that a changed setting never stops them all.
  - name: regionservers
    nodes: {class: role.worker}
    classes: [bigtop::hbase::regionserver]
    batch: 1
    ready:
      command: [/etc/bigtop/hbase-client/run, Probe, serving, '%{node}']
      from: head.example.com
      interval: 3s
      timeout: 10m
