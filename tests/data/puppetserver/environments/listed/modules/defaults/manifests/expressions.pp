class defaults::expressions (
  $variable = $defaults::word,
  $absolute = $::fqdn,
  $indexed = $facts['os']['family'],
  $interpolated = "${variable}/etc",
  $ends_in_expression = "/etc/${facts['os']['name']}",
  $bare_variable = "é $variable",
  $only_variable = "${variable}",
  $nested_quotes = "a ${join(["b", 'c'], ",")} d",
  $parenthesized = (1),
  $sum = 1 + 2 * 3,
  $grouped = (1 + 2) * (3 + 4),
  $negated = !$variable,
  $both = $variable and $absolute,
  $matches = $variable =~ /a/,
  $call = lookup('a', String, first, 'b'),
  $no_arguments = fqdn_rand(),
  $method = $variable.upcase,
  $method_with_arguments = $variable.split(','),
  $chain = $variable.split(',').join(' ').strip,
  $lambda = [1].map |$i, $v| { $v },
  $call_with_lambda = with(1) |$v| { $v },
  $converted = Sensitive('secret'),
  $converted_with_parameters = Array[String](['a']),
  $reference = File['/a', '/b'],
  $selector = $variable ? {
    'a'     => 1,
    default => 2,
  },
  $conditional = if $variable { 1 } else { 2 },
  $without_else = unless $variable { 1 },
  $cases = case $variable { 'a', 'b': { 1 } default: { 2 } },
  $splat = [*$variable],
  $heredoc = @(END),
    Plain, text.
    | END
  $heredoc_with_variable = @("END"/L),
    With ${variable}.
    |- END
  $after = 1
) {}
