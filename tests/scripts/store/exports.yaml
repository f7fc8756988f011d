# Exported resources. exports.json has what Puppet with PuppetDB made of each case; ./record writes it.
shared: |
  define member($port = 80, $roles = [], $extra = undef, $live = true) { notify { "member ${title} on ${port}": } }
  define wrapper() { @@notify { "wrapped ${title}": message => $title } }

exporters:
  a.example.com: |
    class web {
      Notify { withpath => true }
      @@notify { 'a': message => 'Hello', tag => ['Web', 'blue'] }
      @@member { 'a': roles => ['db', 'web'], extra => { 'k' => 1 } }
      wrapper { 'a': }
    }
    include web
    @@file { 'motd of a': path => '/srv/a', content => 'a', mode => '0644' }
    @@file { '/srv/slash/': ensure => directory }
    @@exec { 'run a': command => '/bin/true a', require => [Notify['two'], Notify['one']] }
    @@package { 'tool': name => 'tool-a' }
    @@group { 'staff a': name => 'staffa', alias => 'crew', noop => true }
    @@user { 'twice': comment => 'a' }
    @notify { 'virtual': }
    notify { 'plain': }
  b.example.com: |
    @@notify { 'b': message => 'hello', tag => 'web' }
    @@member { 'b': port => 8080, roles => 'db', live => false }
    @@member { 'b2': port => '8080', extra => 1.5 }
    create_resources('@@notify', { 'created' => { 'message' => 'by a function' } })
    @@notify { 'collected at home': tag => 'home' }
    Notify <<| tag == 'home' |>> { message => 'overridden at home' }
    @@notify { 'realized at home': tag => 'realized' }
    realize Notify['realized at home']
    @@user { 'twice': comment => 'b' }

cases:
  everything of a type: Notify <<| |>>
  nothing matches: Notify <<| title == 'none' |>>
  by title: Notify <<| title == 'a' |>>
  a title's case counts: Notify <<| title == 'A' |>>
  by tag in any case: Notify <<| tag == 'WEB' |>>
  by the tag of a container: Notify <<| tag == 'wrapper' |>>
  without a tag: Notify <<| tag != 'web' |>>
  a parameter's case counts: Notify <<| message == 'hello' |>>
  unequal includes unset: Notify <<| message != 'hello' |>>
  by a default of the exporter: Notify <<| withpath == true |>>
  and or: Notify <<| (tag == 'web' and title != 'a') or title == 'created' or title == 'wrapped a' |>>
  a defined type: Member <<| |>>
  a number is not its text: Member <<| port == 8080 |>>
  a text is not its number: Member <<| port == '8080' |>>
  a default of the type is not exported: Member <<| port == 80 |>>
  by a float: Member <<| extra == 1.5 |>>
  by false: Member <<| live == false |>>
  a list is compared whole: Member <<| roles == 'db' |>>
  by a whole list: |
    $roles = ['db', 'web']
    Member <<| roles == $roles |>>
  equal to undef: Member <<| extra == undef |>>
  unequal to undef: Member <<| extra != undef |>>
  the name is not the title: Member <<| name == 'a' |>>
  names become aliases: |
    File <<| |>>
    Group <<| |>>
    Package <<| |>>
  references: |
    notify { ['one', 'two']: }
    Exec <<| |>>
  a reference to what is not here: Exec <<| |>>
  overrides: |
    Notify <<| tag == 'web' |>> { message => 'replaced', tag +> 'more' }
  defaults and tags of the collector: |
    class here { File { owner => 'root', mode => '0600' } File <<| title == 'motd of a' |>> }
    include here
  arrows: |
    notify { ['first', 'last']: }
    Notify['first'] -> Member <<| |>> ~> Notify['last']
  a second collector passes it by: |
    notify { 'last': }
    Notify <<| tag == 'web' |>>
    Notify <<| title == 'a' |>> { message => 'second' } -> Notify['last']
  a local collector sees it: |
    Notify <<| title == 'a' |>>
    Notify <| title == 'a' |> { message => 'local' }
  a later override: |
    Notify <<| title == 'b' |>>
    Notify['b'] { withpath => true }
  its own exports too: |
    @@notify { 'own': tag => 'web' }
    @@notify { 'own but not collected': }
    @notify { 'own virtual': tag => 'web' }
    Notify <<| tag == 'web' |>>
  its own are matched as local ones are: |
    @@member { 'own': roles => ['DB', 'x'] }
    Member <<| roles == 'db' |>>
  its own from a defined type: |
    wrapper { 'own': }
    Notify <<| tag == 'wrapper' |>>
  exported by two nodes: User <<| |>>
  only one of the two: User <<| comment == 'b' |>>
  declared here too: |
    notify { 'a': }
    Notify <<| title == 'a' |>>
  exported here too: |
    @@notify { 'a': }
    Notify <<| title == 'a' |>>
  named here too: |
    file { '/srv/a': }
    File <<| title == 'motd of a' |>>
