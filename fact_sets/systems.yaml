# What sets each system apart from machine.yaml. An entry adds to the one of `bases` that it names, and that to the machine.
# The release files are model-written samples, cut down to the lines that facts come from.
bases:
  debian:
    files:
      /proc/filesystems: "\text2\n\text3\n\text4\n\tvfat"
      /proc/self/mounts: |
        /dev/sda1 / ext4 rw,relatime,errors=remount-ro 0 0
        udev /dev devtmpfs rw,nosuid,relatime,mode=755 0 0
        tmpfs /dev/shm tmpfs rw,nosuid,nodev 0 0
        tmpfs /run tmpfs rw,nosuid,nodev,noexec,relatime,mode=755 0 0
      /run/udev/data/b8:1: |
        E:ID_FS_TYPE=ext4
        E:ID_FS_UUID=00000000-0000-4000-8000-000000000001
        E:ID_PART_ENTRY_TYPE=0x83
        E:ID_PART_ENTRY_UUID=0000000a-01
    programs:
      lsb_release: ""
  redhat:
    files:
      /etc/selinux/config: |
        SELINUX=enforcing
        SELINUXTYPE=targeted
      /sys/fs/selinux/enforce: "1"
      /sys/fs/selinux/policyvers: "33"

systems:
  debian-11:
    base: debian
    kernel: 5.10.0-35-amd64
    files:
      /etc/debian_version: "11.11"
      /etc/os-release: |
        NAME="Debian GNU/Linux"
        ID=debian
        VERSION_ID="11"
        VERSION_CODENAME=bullseye
        PRETTY_NAME="Debian GNU/Linux 11 (bullseye)"
    programs: {uname: unknown}
  debian-12:
    base: debian
    kernel: 6.1.0-40-amd64
    files:
      /etc/debian_version: "12.12"
      /etc/os-release: |
        NAME="Debian GNU/Linux"
        ID=debian
        VERSION_ID="12"
        VERSION_CODENAME=bookworm
        PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"
    programs: {uname: unknown}
  debian-13:
    base: debian
    kernel: 6.12.48+deb13-amd64
    files:
      /etc/debian_version: "13.1"
      /etc/os-release: |
        NAME="Debian GNU/Linux"
        ID=debian
        VERSION_ID="13"
        VERSION_CODENAME=trixie
        PRETTY_NAME="Debian GNU/Linux 13 (trixie)"
    programs: {uname: unknown}
  ubuntu-20.04:
    base: debian
    kernel: 5.4.0-216-generic
    files:
      /etc/os-release: |
        NAME="Ubuntu"
        ID=ubuntu
        ID_LIKE=debian
        VERSION_ID="20.04"
        VERSION_CODENAME=focal
        PRETTY_NAME="Ubuntu 20.04.6 LTS"
  ubuntu-22.04:
    base: debian
    kernel: 5.15.0-157-generic
    files:
      /etc/os-release: |
        NAME="Ubuntu"
        ID=ubuntu
        ID_LIKE=debian
        VERSION_ID="22.04"
        VERSION_CODENAME=jammy
        PRETTY_NAME="Ubuntu 22.04.5 LTS"
  ubuntu-24.04:
    base: debian
    kernel: 6.8.0-85-generic
    files:
      /etc/os-release: |
        NAME="Ubuntu"
        ID=ubuntu
        ID_LIKE=debian
        VERSION_ID="24.04"
        VERSION_CODENAME=noble
        PRETTY_NAME="Ubuntu 24.04.3 LTS"
  redhat-8:
    base: redhat
    kernel: 4.18.0-553.el8_10.x86_64
    files:
      /etc/redhat-release: "Red Hat Enterprise Linux release 8.10 (Ootpa)"
      /etc/os-release: |
        NAME="Red Hat Enterprise Linux"
        ID="rhel"
        ID_LIKE="fedora"
        VERSION_ID="8.10"
  redhat-9:
    base: redhat
    kernel: 5.14.0-570.12.1.el9_6.x86_64
    files:
      /etc/redhat-release: "Red Hat Enterprise Linux release 9.6 (Plow)"
      /etc/os-release: |
        NAME="Red Hat Enterprise Linux"
        ID="rhel"
        ID_LIKE="fedora"
        VERSION_ID="9.6"
  redhat-10:
    base: redhat
    kernel: 6.12.0-55.9.1.el10_0.x86_64
    files:
      /etc/redhat-release: "Red Hat Enterprise Linux release 10.0 (Coughlan)"
      /etc/os-release: |
        NAME="Red Hat Enterprise Linux"
        ID="rhel"
        ID_LIKE="fedora"
        VERSION_ID="10.0"
    programs: {uname: unknown}
  rocky-8:
    base: redhat
    kernel: 4.18.0-553.el8_10.x86_64
    files:
      /etc/redhat-release: "Rocky Linux release 8.10 (Green Obsidian)"
      /etc/os-release: |
        NAME="Rocky Linux"
        ID="rocky"
        ID_LIKE="rhel centos fedora"
        VERSION_ID="8.10"
  rocky-9:
    base: redhat
    kernel: 5.14.0-570.12.1.el9_6.x86_64
    files:
      /etc/redhat-release: "Rocky Linux release 9.6 (Blue Onyx)"
      /etc/os-release: |
        NAME="Rocky Linux"
        ID="rocky"
        ID_LIKE="rhel centos fedora"
        VERSION_ID="9.6"
  rocky-10:
    base: redhat
    kernel: 6.12.0-55.9.1.el10_0.x86_64
    files:
      /etc/redhat-release: "Rocky Linux release 10.0 (Red Quartz)"
      /etc/os-release: |
        NAME="Rocky Linux"
        ID="rocky"
        ID_LIKE="rhel centos fedora"
        VERSION_ID="10.0"
    programs: {uname: unknown}
  almalinux-8:
    base: redhat
    kernel: 4.18.0-553.el8_10.x86_64
    files:
      /etc/redhat-release: "AlmaLinux release 8.10 (Cerulean Leopard)"
      /etc/os-release: |
        NAME="AlmaLinux"
        ID="almalinux"
        ID_LIKE="rhel centos fedora"
        VERSION_ID="8.10"
  almalinux-9:
    base: redhat
    kernel: 5.14.0-570.12.1.el9_6.x86_64
    files:
      /etc/redhat-release: "AlmaLinux release 9.6 (Sage Margay)"
      /etc/os-release: |
        NAME="AlmaLinux"
        ID="almalinux"
        ID_LIKE="rhel centos fedora"
        VERSION_ID="9.6"
  almalinux-10:
    base: redhat
    kernel: 6.12.0-55.9.1.el10_0.x86_64
    files:
      /etc/redhat-release: "AlmaLinux release 10.0 (Purple Lion)"
      /etc/os-release: |
        NAME="AlmaLinux"
        ID="almalinux"
        ID_LIKE="rhel centos fedora"
        VERSION_ID="10.0"
    programs: {uname: unknown}
  oraclelinux-8:
    base: redhat
    kernel: 5.15.0-206.153.7.el8uek.x86_64
    files:
      /etc/oracle-release: "Oracle Linux Server release 8.10"
      /etc/redhat-release: "Red Hat Enterprise Linux release 8.10 (Ootpa)"
      /etc/os-release: |
        NAME="Oracle Linux Server"
        ID="ol"
        ID_LIKE="fedora"
        VERSION_ID="8.10"
        PRETTY_NAME="Oracle Linux Server 8.10"
  oraclelinux-9:
    base: redhat
    kernel: 5.15.0-308.179.6.el9uek.x86_64
    files:
      /etc/oracle-release: "Oracle Linux Server release 9.6"
      /etc/redhat-release: "Red Hat Enterprise Linux release 9.6 (Plow)"
      /etc/os-release: |
        NAME="Oracle Linux Server"
        ID="ol"
        ID_LIKE="fedora"
        VERSION_ID="9.6"
        PRETTY_NAME="Oracle Linux Server 9.6"
  oraclelinux-10:
    base: redhat
    kernel: 6.12.0-100.28.2.el10uek.x86_64
    files:
      /etc/oracle-release: "Oracle Linux Server release 10.0"
      /etc/redhat-release: "Red Hat Enterprise Linux release 10.0 (CentOS Stream)"
      /etc/os-release: |
        NAME="Oracle Linux Server"
        ID="ol"
        ID_LIKE="fedora"
        VERSION_ID="10.0"
        PRETTY_NAME="Oracle Linux Server 10.0"
    programs: {uname: unknown}
  centos-8:
    base: redhat
    kernel: 4.18.0-553.el8.x86_64
    files:
      /etc/redhat-release: "CentOS Stream release 8"
      /etc/os-release: |
        NAME="CentOS Stream"
        ID="centos"
        ID_LIKE="rhel fedora"
        VERSION_ID="8"
  centos-9:
    base: redhat
    kernel: 5.14.0-620.el9.x86_64
    files:
      /etc/redhat-release: "CentOS Stream release 9"
      /etc/os-release: |
        NAME="CentOS Stream"
        ID="centos"
        ID_LIKE="rhel fedora"
        VERSION_ID="9"
  centos-10:
    base: redhat
    kernel: 6.12.0-135.el10.x86_64
    files:
      /etc/redhat-release: "CentOS Stream release 10 (Coughlan)"
      /etc/os-release: |
        NAME="CentOS Stream"
        ID="centos"
        ID_LIKE="rhel fedora"
        VERSION_ID="10"
    programs: {uname: unknown}
  amazon-2023:
    base: redhat
    kernel: 6.1.150-174.273.amzn2023.x86_64
    files:
      /etc/system-release: "Amazon Linux release 2023.8.20250915 (Amazon Linux)"
      /etc/os-release: |
        NAME="Amazon Linux"
        ID="amzn"
        ID_LIKE="fedora"
        VERSION_ID="2023"
      /etc/selinux/config: |
        SELINUX=permissive
        SELINUXTYPE=targeted
      /sys/fs/selinux/enforce: "0"
  sles-15:
    kernel: 6.4.0-150600.21-default
    files:
      /etc/os-release: |
        NAME="SLES"
        ID="sles"
        ID_LIKE="suse"
        VERSION_ID="15.6"
        PRETTY_NAME="SUSE Linux Enterprise Server 15 SP6"
  archlinux:
    kernel: 6.16.8-arch3-1
    files:
      /etc/arch-release: ""
      /etc/os-release: |
        NAME="Arch Linux"
        ID=arch
        PRETTY_NAME="Arch Linux"
    programs:
      uname: unknown
      lsb_release: |
        LSB Version: n/a
        Distributor ID: Arch
        Description: Arch Linux
        Release: rolling
        Codename: n/a
