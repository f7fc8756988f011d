# frozen_string_literal: true

# usage: kill_runs.rb SEED COUNT COMMAND...
# Each round asks for the other of two generations of the files in out/ and of editors.pp, kills the run, checks,
# and runs again. It must have a process namespace to itself.
random = Random.new(Integer(ARGV.shift))
count = Integer(ARGV.shift)
SOURCES = { 1 => random.bytes(300_000), 2 => random.bytes(200_000) }.freeze
SOURCES.each { |generation, bytes| File.binwrite("source-#{generation}", bytes) }

def clock = Process.clock_gettime(Process::CLOCK_MONOTONIC)

def processes
  Dir['/proc/[0-9]*/stat'].select do |path|
    !File.read(path).match?(/\) Z /)
  rescue SystemCallError
    false
  end
end

# Yields the output once the run has compiled, and returns the run's status once its orphans have ended too.
def run(generation)
  ours = processes
  IO.popen({ 'FACTER_generation' => generation.to_s }, ARGV) do |output|
    output.gets
    yield output
    output.read
  end
  deadline = clock + 60
  sleep 0.002 until (processes - ours).empty? || clock > deadline
  Process.last_status
end

def edited
  texts = %w[line linked ini concat host augeas].to_h { |name| [name, File.read("edited/#{name}")] }
  texts.merge('cron' => File.read('/var/spool/cron/crontabs/root')).transform_values do |text|
    text.gsub(/^# (HEADER|\(|DO NOT).*\n/, '')
  end
end

def loaded = Dir['loaded/*'].to_h { |path| [File.basename(path), File.read(path).to_i] }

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

# The generation of each edited file. `wholes` has their texts in each.
def edited_generations(wholes)
  edited.to_h do |name, text|
    [name, wholes.keys.find { |generation| wholes[generation][name] == text } || abort("#{name} is not whole")]
  end
end

# Returns the seconds from the compile to each line of output.
def converge(generation)
  times = nil
  status = run(generation) { |output| times = clock.then { |start| output.each_line.map { clock - start } } }
  abort 'a run failed' unless [0, 2].include?(status.exitstatus)
  abort 'the next run did not converge' unless generations == [generation]
  abort "a refresh was lost: #{loaded}" unless loaded.values == [generation] * 7
  left = Dir['{out,edited,var/state,var/public}/{.bunraku-*,*.augnew*}', 'var/state/{pending_refreshes,overwrites}/*']
  abort "temporary files were left: #{left}" unless left.empty?
  times
end

wholes = {}
times = [1, 2, 1, 2].map { |generation| converge(generation).tap { wholes[generation] = edited } }.last
abort 'comments were lost' unless wholes[1].each_value.all? { |text| text.include?(File.read('comments')) }
gaps = [0, *times].each_cons(2).map { |earlier, later| later - earlier }
halfway = owing = 0
count.times do |round|
  generation = 1 + (round % 2)
  run(generation) do |output|
    # Counting lines spreads the kills over the resources, however busy the machine is.
    lines = random.rand(gaps.size)
    lines.times { output.gets }
    sleep(random.rand * gaps[lines])
    Process.kill(:KILL, output.pid)
  end
  found = edited_generations(wholes)
  halfway += 1 if (generations | found.values).size > 1
  owing += 1 if found != loaded
  converge(generation)
  abort 'an edit was not made' unless edited == wholes[generation]
end
puts "#{count} runs were killed, #{halfway} between the first change and the last, #{owing} with a refresh due"
abort 'too few runs were killed halfway to show anything' if [halfway, owing].min < count / 20
