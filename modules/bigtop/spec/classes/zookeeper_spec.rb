require 'spec_helper'

describe 'bigtop::zookeeper::server' do
  let(:facts) { { os: { family: 'Debian' } } }
  let(:params) { { zookeeper_ensemble: %w[a.example.com b.example.com c.example.com] } }

  context 'on the second member' do
    let(:node) { 'b.example.com' }

    it { is_expected.to contain_file('/var/lib/bigtop/zookeeper/myid').with(content: "2\n", replace: false) }
    it { is_expected.to contain_exec('refuse another ZooKeeper id').that_comes_before('Service[zookeeper-server]') }

    it 'lists every member' do
      verify_contents(catalogue, '/etc/bigtop/zookeeper-server/zoo.cfg',
                      ['server.1=a.example.com:2888:3888', 'server.3=c.example.com:2888:3888'])
    end
  end

  context 'on a node that is no member' do
    let(:node) { 'd.example.com' }

    it { is_expected.to compile.and_raise_error(/must name each member once/) }
  end
end
