#!/bin/sh
# A command that a module's Ruby runs sets $?, lets other threads run, and can be cut short by Timeout.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p code/modules/m/lib/puppet/functions
mkfifo meeting
echo fed >input
cat >code/modules/m/lib/puppet/functions/probe.rb <<'END'
require 'timeout'
Puppet::Functions.create_function(:probe) do
  def run(...) = Puppet::Util::Execution.execute(...)

  def probe
    failed = run('echo $0; echo hidden >&2; exit 3', failonfail: false)
    answers = { status: [failed.strip, failed.exitstatus, $?.exitstatus] }
    answers[:killed] = [run('kill $$', failonfail: false).exitstatus, $?.termsig]
    answers[:missing] = [run(['/no/such', 'x'], failonfail: false).exitstatus, $?.exitstatus, run('', {}).exitstatus]
    answers[:options] = run('cat; pwd; echo $A', stdinfile: 'input', cwd: '/', custom_environment: { A: 1 }).split
    answers[:bytes] = run(['printf', "\xFF"]).bytes
    # Neither command ends until the other has started.
    answers[:threads] = ['cat meeting', 'echo met >meeting'].map { |line| Thread.new { run(line).strip } }.map(&:value)
    begin
      Timeout.timeout(1) { run('sleep 600') }
    rescue Timeout::Error
      answers[:timeout] = true
    end
    answers[:fact] = Facter::Core::Execution.execute('sleep 600', timeout: 1, on_fail: 'slow')
    answers.map { |name, answer| "#{name}=#{answer.inspect}" }.join(' ')
  end
end
END
echo 'notice(probe())' >site.pp
apply 0
said 'status=["sh", 3, 3]' 'killed=[nil, 15]' 'missing=[1, 1, 1]' 'options=["fed", "/", "1"]' 'bytes=[255]' \
  'threads=["met", ""]' 'timeout=true' 'fact="slow"'
