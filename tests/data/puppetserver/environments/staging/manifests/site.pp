notify { 'seen':
  message => {
    environment => $server_facts['environment'],
    classified  => getvar('classified'),
    colour      => $facts['colour'],
    facts       => $facts.keys.sort,
    trusted     => $trusted,
  },
}
if $facts['logs'] {
  debug('At debug')
  info('At info')
  notice('At notice')
  warning('At warning')
  err('At err')
}
if $facts['fails'] {
  fail('On purpose')
}
if $facts['rich'] {
  notify { 'secret': message => Sensitive('hunter2') }
  notify { 'rich': message => [Deferred('upcase', ['a']), /b/, Sensitive('c')], require => Notify['secret'] }
}
