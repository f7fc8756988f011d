# frozen_string_literal: true

# usage: kill_runs.rb SEED COUNT COMMAND...
# Each round asks for the other of two generations of the files in out/ and of editors.pp, kills the run, checks,
# and runs again. It must have a process namespace to itself.
random = Random.new(Integer(ARGV.shift))
count = Integer(ARGV.shift)
# strace kills a run as it enters one of these calls, so a seed chooses the same moments however busy the machine is.
CALLS = '/^(openat|p?write|f(data)?sync|ftruncate|copy_file|fch(mod|own)|rename|(un|sym)?link|v?fork|clone)'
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

# Returns the run's status once its orphans have ended too. With options for strace, the run is traced.
def run(generation, *options)
  ours = processes
  # What the bucket already holds would change the number of calls.
  system('rm', '-rf', 'var/clientbucket') unless options.empty?
  tracer = options.empty? ? [] : ['strace', '-o', 'trace', '-E', 'ASAN_OPTIONS=detect_leaks=0', *options]
  system({ 'FACTER_generation' => generation.to_s }, *tracer, *ARGV, out: 'log')
  deadline = clock + Integer(ENV.fetch('TEST_TIMEOUT'))
  until (processes - ours).empty?
    abort 'an orphan does not end' if clock > deadline
    sleep 0.002
  end
  Process.last_status
end

# The traced calls that may change the machine, each as its name and its number among the calls of that name.
def kill_points
  counts = Hash.new(0)
  File.binread('trace').scan(/^(\w+)\((.*)/).filter_map do |name, arguments|
    counts[name] += 1
    [name, counts[name]] if !name.start_with?('openat') || arguments.match?(/O_WRONLY|O_RDWR/)
  end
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

def converge(generation, *options)
  status = run(generation, *options)
  abort 'a run failed' unless [0, 2].include?(status.exitstatus)
  abort 'the next run did not converge' unless generations == [generation]
  abort "a refresh was lost: #{loaded}" unless loaded.values == [generation] * 7
  left = Dir['{out,edited,var/state,var/public}/{.bunraku-*,*.augnew*}', 'var/state/{pending_refreshes,overwrites}/*']
  abort "temporary files were left: #{left}" unless left.empty?
end

wholes = {}
points = {}
[1, 2, 1, 2].each do |generation|
  converge(generation, '-e', "trace=#{CALLS}")
  wholes[generation] = edited
  points[generation] = kill_points
end
abort 'comments were lost' unless wholes[1].each_value.all? { |text| text.include?(File.read('comments')) }
halfway = owing = 0
count.times do |round|
  generation = 1 + (round % 2)
  name, number = points[generation].sample(random: random)
  status = run(generation, '-e', "trace=#{name}", '-e', "inject=#{name}:signal=KILL:when=#{number}")
  abort "the run was not killed at call #{number} of #{name}" unless status.termsig == Signal.list['KILL']
  found = edited_generations(wholes)
  halfway += 1 if (generations | found.values).size > 1
  owing += 1 if found != loaded
  converge(generation)
  abort 'an edit was not made' unless edited == wholes[generation]
end
puts "#{count} runs were killed, #{halfway} between the first change and the last, #{owing} with a refresh due"
abort 'too few runs were killed halfway to show anything' if [halfway, owing].min < count / 20
