#!/bin/sh
# Managed by Puppet. Formats the NameNode unless it ever was: a second format loses every file in HDFS.
#
# usage: format-once check|format FOLDER...
set -eu

# Kept apart from the data, so that a disk that is not mounted is not taken for a new one.
record=/var/lib/bigtop/namenode-formatted
action=$1
shift

formatted() {
  for folder; do [ ! -s "$folder/current/VERSION" ] || return 0; done
  return 1
}

if [ "$action" = check ]; then
  [ -e $record ] && formatted "$@"
  exit
fi

if ! formatted "$@"; then
  if [ -e $record ]; then
    echo "This NameNode was formatted before, but none of these holds its data: $*" >&2
    echo "Restore or mount it. To start again with an empty HDFS, remove $record" >&2
    exit 1
  fi
  # Without -force, Hadoop itself refuses a folder that holds anything.
  runuser -u hdfs -- "$(dirname "$0")/run" org.apache.hadoop.hdfs.server.namenode.NameNode -format -nonInteractive
  formatted "$@" || { echo "The format left no current/VERSION in: $*" >&2; exit 1; }
fi
date >$record
sync
