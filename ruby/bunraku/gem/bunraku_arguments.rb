# frozen_string_literal: true

# RUBYOPT loads this into the `gem` program when its arguments hold a secret. They are on descriptor 3, where other
# users cannot read them, after the values that RUBYOPT and RUBYLIB had. A NUL byte ends each.
if ARGV.last == '--arguments-on-descriptor-3'
  input = IO.for_fd(3)
  options, libraries, *arguments = input.each_line("\0", chomp: true).to_a
  input.close
  { 'RUBYOPT' => options, 'RUBYLIB' => libraries }.each { |name, value| ENV[name] = value.empty? ? nil : value }
  ARGV[-1, 1] = arguments
end
