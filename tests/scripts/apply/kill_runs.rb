# frozen_string_literal: true

# usage: kill_runs.rb SEED COUNT COMMAND...
# Each round asks for the other of two generations of the files in out/, kills the run, checks, and runs again.
random = Random.new(Integer(ARGV.shift))
count = Integer(ARGV.shift)
SOURCES = { 1 => random.bytes(300_000), 2 => random.bytes(200_000) }.freeze
SOURCES.each { |generation, bytes| File.binwrite("source-#{generation}", bytes) }

def clock = Process.clock_gettime(Process::CLOCK_MONOTONIC)

# Yields the process once it has compiled, and returns its status.
def run(generation)
  IO.popen({ 'FACTER_generation' => generation.to_s }, ARGV) do |output|
    output.gets
    yield output.pid
    output.read
  end
  Process.last_status
end

def generation_of(path)
  return Integer(File.readlink(path)[-1]) if File.symlink?(path)

  bytes = File.binread(path)
  SOURCES.key(bytes) || { "1\n" => 1, "2\n" => 2 }[bytes] || abort("#{path} is neither old nor new")
end

def generations
  Dir.children('out').map { |name| "out/#{name}" }.each do |path|
    abort "#{path} is open to others" unless File.symlink?(path) || File.stat(path).mode.nobits?(0o077)
  end
  Dir['out/*.old'].each { |path| generation_of(path) }
  found = Dir['out/*'].grep_v(/\.old\z/).map { |path| generation_of(path) }
  abort 'a file is missing' unless found.size == 13
  found.uniq
end

# Returns the seconds from the compile to the end.
def converge(generation)
  started = nil
  abort 'a run failed' unless [0, 2].include?(run(generation) { started = clock }.exitstatus)
  seconds = clock - started
  abort 'the next run did not converge' unless generations == [generation]
  abort 'a temporary file was left' unless Dir['{out,var/state,var/public}/.bunraku-*'].empty?
  seconds
end

duration = [1, 2, 1, 2].map { |generation| converge(generation) }.min
halfway = Array.new(count) { |round| 1 + (round % 2) }.count do |generation|
  run(generation) do |pid|
    sleep(random.rand * duration)
    Process.kill(:KILL, pid)
  end
  (generations.size > 1).tap { converge(generation) }
end
puts "#{count} runs were killed, #{halfway} of them between the first change and the last"
abort 'too few runs were killed halfway to show anything' if halfway < count / 20
