require 'spec_helper'

{
  'bigtop::zookeeper::server' => %w[zookeeper-server zookeeper],
  'bigtop::hdfs::namenode' => %w[hadoop-hdfs-namenode hdfs],
  'bigtop::hdfs::secondarynamenode' => %w[hadoop-hdfs-secondarynamenode hdfs],
  'bigtop::hdfs::datanode' => %w[hadoop-hdfs-datanode hdfs],
  'bigtop::hbase::master' => %w[hbase-master hbase],
  'bigtop::hbase::regionserver' => %w[hbase-regionserver hbase]
}.each do |name, (service, user)|
  describe name do
    on_supported_os.each do |os, os_facts|
      context "on #{os}" do
        let(:facts) { os_facts }
        let(:java) { os.start_with?('rocky') ? 'java-17-openjdk-headless' : 'default-jre-headless' }
        let(:unit) { "/etc/systemd/system/#{service}.service" }

        it { is_expected.to compile.with_all_deps }
        it { is_expected.to contain_package(java) }
        it { is_expected.to contain_service(service).with(ensure: 'running', enable: true) }
        it { is_expected.to contain_file(unit).with_content(/^User=#{user}$/).that_notifies("Service[#{service}]") }
        it { is_expected.to contain_file("/var/log/bigtop/#{service}").with_owner(user) }

        context 'with a larger heap' do
          let(:params) { { heap: '8g' } }

          it { is_expected.to contain_file("/etc/bigtop/#{service}/run").with_content(/-Xmx8g/) }
          it { is_expected.to contain_file("/etc/bigtop/#{service}/run").that_notifies("Service[#{service}]") }
        end

        context 'without systemd' do
          let(:facts) { os_facts.merge(bigtop_service_manager: 'init') }

          it { is_expected.to contain_file("/etc/init.d/#{service}").with_mode('0755') }
          it { is_expected.not_to contain_file(unit) }
        end
      end
    end
  end
end
