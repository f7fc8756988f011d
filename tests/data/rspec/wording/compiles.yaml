---
'class { ''w'': text => 1 }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[W]: parameter ''text'' expects a String value, got Integer (line, column) on node'
'class { ''w'': text => 1, count => 0, mode => ''x'' }': |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[W]:
    parameter 'text' expects a String value, got Integer
    parameter 'count' expects an Integer[1] value, got Integer[0, 0]
    parameter 'mode' expects a match for W::Mode = Enum['off', 'on'], got 'x' (line, column) on node
'class { ''w'': other => 1 }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[W]: has no parameter named ''other'' (line, column) on node'
'class { ''w'': other => 1, another => 2, text => 1 }': |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[W]:
    has no parameter named 'other'
    has no parameter named 'another'
    parameter 'text' expects a String value, got Integer (line, column) on node
'class { ''w'': text => Deferred(''w::twice'', [1]) }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[W]: parameter ''text'' expects a String value, got Integer (line, column) on node'
include w::needy: |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Class[W::Needy]:
    expects a value for parameter 'first'
    expects a value for parameter 'second'
    expects a value for parameter 'third' (line, column) on node
'class { ''w::needy'': first => 1, second => undef, third => undef }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[W::Needy]: parameter ''first'' expects a String value, got Integer (line, column) on node'
'class { ''w::needy'': first => undef, second => 1, third => ''a'' }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[W::Needy]: parameter ''first'' expects a String value, got Undef (line, column) on node'
'class c(Array[String] $a) {} class { ''c'': a => [1, 2] }': |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[C]:
    parameter 'a' index 0 expects a String value, got Integer
    parameter 'a' index 1 expects a String value, got Integer (line, column) on node
'class c(Struct[{a => String, b => String}] $a) {} class { ''c'': a => {a => ''x'', c => 1} }': |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[C]:
    parameter 'a' expects a value for key 'b'
    parameter 'a' unrecognized key 'c' (line, column) on node
'class c(Variant[String, Array[String, 2]] $a) {} class { ''c'': a => [''x''] }': |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[C]:
    parameter 'a' variant 0 expects a String value, got Tuple
    parameter 'a' variant 1 expects size to be at least 2, got 1 (line, column) on node
'class c(Optional[Variant[String, Integer]] $a) {} class { ''c'': a => true }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[C]: parameter ''a'' expects a value of type Undef, String, or Integer, got Boolean (line, column) on node'
'class c(Optional[Enum[a]] $a) {} class { ''c'': a => ''b'' }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[C]: parameter ''a'' expects an undef value or a match for Enum[''a''], got ''b'' (line, column) on node'
'class c(Variant[Undef, Enum[a], Boolean] $a) {} class { ''c'': a => ''b'' }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Class[C]: parameter ''a'' expects a value of type Undef, Enum[''a''], or Boolean, got String (line, column) on node'
class c(String $a = 1) {} include c: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Class[C]: parameter ''a'' expects a String value, got Integer (line, column) on node'
class c(String $a = undef) {} include c: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Class[C]: parameter ''a'' expects a String value, got Undef (line, column) on node'
class c($a = fail('default')) {} include c: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, default (line, column) on node'
class c(Absent::Type $a = 1) {} include c: 'Puppet::PreformattedError: Evaluation Error: Resource type not found: Absent::Type (line, column) on node'
class c(Array[Absent] $a = [1]) {} include c: 'Puppet::PreformattedError: Evaluation Error: Resource type not found: Absent (line, column) on node'
class c inherits w::needy {} include c: |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Class[W::Needy]:
    expects a value for parameter 'first'
    expects a value for parameter 'second'
    expects a value for parameter 'third' (line, column) on node
'w::thing { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, W::Thing[a]: expects a value for parameter ''text'' (line) on node'
'w::thing { ''a'': text => 1 }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, W::Thing[a]: parameter ''text'' expects a String value, got Integer (line) on node'
'w::thing { ''a'': text => 1, count => ''x'' }': |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, W::Thing[a]:
    parameter 'text' expects a String value, got Integer
    parameter 'count' expects an Integer value, got String (line) on node
'w::thing { ''a'': text => ''a'', other => 1 }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, W::Thing[a]: has no parameter named ''other'' (line) on node'
'w::thing { ''a'': other => 1 }': |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, W::Thing[a]:
    has no parameter named 'other'
    expects a value for parameter 'text' (line) on node
create_resources('absent', {a => {}}): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Unknown resource type: ''absent'' (line, column) on node'
create_resources('class', {absent => {}}): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find declared class absent (line, column) on node'
'define d() { fail(''inside'') } d { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Evaluation Error: Error while evaluating a Function Call, inside (line, column) (line) on node'
'define d() { class { ''w'': text => 1 } } d { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Evaluation Error: Error while evaluating a Resource Statement, Class[W]: parameter ''text'' expects a String value, got Integer (line, column) (line) on node'
'define d() { notify { ''n'': } } d { [''a'', ''b'']: }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Evaluation Error: Error while evaluating a Resource Statement, Duplicate declaration: Notify[n] is already declared at (line); cannot redeclare (line) (line, column) (line) on node'
'define d() { $a = $absent } d { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Evaluation Error: Unknown variable: ''absent''. (line, column) (line) on node'
'define d() { file { ''/a'': other => 1 } } d { ''a'': }': 'Puppet::Error: no parameter named ''other'' (line) on File[/a] (line) on node'
'define d($a = fail(''default'')) { } d { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Evaluation Error: Error while evaluating a Function Call, default (line, column) (line) on node'
'class c { fail(''inside'') } class { ''c'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, inside (line, column) on node'
'file { ''/a'': other => 1 }': 'Puppet::Error: no parameter named ''other'' (line) on File[/a] (line) on node'
'File { other => 1 } file { ''/a'': }': 'Puppet::Error: no parameter named ''other'' (line) on File[/a] (line) on node'
'file { ''/a'': } File[''/a''] { other => 1 }': 'Puppet::Error: no parameter named ''other'' (line) on File[/a] (line) on node'
'gadget { ''a'': other => 1 }': 'Puppet::Error: no parameter named ''other'' (line) on Gadget[a] (line) on node'
fail('plain'): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, plain (line, column) on node'
fail('two', 'words'): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, two words (line, column) on node'
fail(): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call,  (line, column) on node'
"$absent": 'Puppet::PreformattedError: Evaluation Error: Unknown variable: ''absent''. (line, column) on node'
"$w::absent": 'Puppet::PreformattedError: Evaluation Error: Unknown variable: ''w::absent''. (line, column) on node'
include w $a = $w::absent: 'Puppet::PreformattedError: Evaluation Error: Unknown variable: ''w::absent''. (line, column) on node'
"$a = 1 $a = 2": 'Puppet::PreformattedError: Evaluation Error: Cannot reassign variable ''$a'' (line, column) on node'
"$facts = 1": 'Puppet::PreformattedError: Evaluation Error: Attempt to assign to a reserved variable name: ''$facts'' (line, column) on node'
include absent: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find class ::absent for node.example.com (line, column) on node'
include absent::inner: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find class ::absent::inner for node.example.com (line, column) on node'
contain absent: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find class ::absent for node.example.com (line, column) on node'
require absent: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find class ::absent for node.example.com (line, column) on node'
'class { ''absent'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Could not find declared class absent (line, column) on node'
include '': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Cannot use empty string as a class name (line, column) on node'
include(undef): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Cannot use undef as a class name (line, column) on node'
'absent { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Unknown resource type: ''absent'' (line, column) on node'
'absent::inner { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Unknown resource type: ''absent::inner'' (line, column) on node'
Absent { a => 1 }: 'Puppet::PreformattedError: Evaluation Error: Resource type not found: Absent (line, column) on node'
"$a = Absent['a']": 'Puppet::PreformattedError: Evaluation Error: Resource type not found: Absent (line, column) on node'
"$a = 1 =~ Absent::Type": 'Puppet::PreformattedError: Evaluation Error: Resource type not found: Absent::Type (line, column) on node'
absent(): 'Puppet::PreformattedError: Evaluation Error: Unknown function: ''absent''. (line, column) on node'
"$a = absent::inner(1)": 'Puppet::PreformattedError: Evaluation Error: Unknown function: ''absent::inner''. (line, column) on node'
include w::broken: 'Puppet::ParseErrorWithIssue: Syntax error at ''}'' (file: /w/manifests/broken.pp, line, column) on node'
'notify { ''a'': } notify { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Duplicate declaration: Notify[a] is already declared at (line); cannot redeclare (line) (line, column) on node'
'include w class { ''w'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Duplicate declaration: Class[W] is already declared; cannot redeclare (line) (line, column) on node'
'class { ''w'': } class { ''w'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Duplicate declaration: Class[W] is already declared at (line); cannot redeclare (line) (line, column) on node'
'file { ''a'': path => ''/a'' } file { ''b'': path => ''/a'' }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Cannot alias File[b] to ["/a"] at (line); resource ["File", "/a"] already declared (line) (line, column) on node'
'file { ''/a'': } file { ''/a/'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Cannot alias File[/a/] to ["/a"] at (line); resource ["File", "/a"] already declared (line) (line, column) on node'
'notify { ''a'': alias => ''c'' } notify { ''b'': alias => ''c'' }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Cannot alias Notify[b] to "c" at (line); resource ["Notify", "c"] already declared (line) (line, column) on node'
'package { ''a'': name => ''c'' } package { ''b'': name => ''c'' }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Cannot alias Package[b] to [nil, "c", nil] at (line); resource ["Package", nil, "c", nil] already declared (line) (line, column) on node'
'notify { ''a'': require => File[''/a''] }': 'Puppet::Error: Could not find resource ''File[/a]'' in parameter ''require'' (line) on node'
'notify { ''a'': before => Class[''absent''] }': 'Puppet::Error: Could not find resource ''Class[Absent]'' in parameter ''before'' (line) on node'
'notify { ''a'': require => ''words'' }': 'Puppet::Error: No title provided and "words" is not a valid resource reference (line) on node'
'notify { ''a'': } -> File[''/a'']': 'Puppet::Error: Could not find resource ''File[/a]'' for relationship from ''Notify[a]'' on node'
'File[''/a''] ~> notify { ''a'': }': 'Puppet::Error: Could not find resource ''File[/a]'' for relationship on ''Notify[a]'' on node'
'notify { ''a'': } -> 1': 'Puppet::PreformattedError: Evaluation Error: Illegal relationship operand, can not form a relationship with an Integer. A Catalog type is required. (line, column) on node'
realize(File['/a']): 'Puppet::Error: Failed to realize virtual resources File[/a] on node'
File['/a'] { owner => 'a' }: 'Puppet::Error: Could not find resource(s) File[/a] for overriding on node'
'class c { file { ''/a'': } } include c File[''/a''] { owner => ''b'' }': 'Puppet::Error: Only subclasses can override parameters (line) on node'
File { owner => 'a' } File { owner => 'b' }: 'Puppet::Error: Default already defined for File { owner }; cannot redefine (line) on node'
"$a = File['/a']['owner']": 'Puppet::PreformattedError: Evaluation Error: Resource not found: File[''/a''] (line, column) on node'
'file { ''/a'': } $a = File[''/a''][''other'']': 'Puppet::PreformattedError: Evaluation Error: The resource File[''/a''] does not have a parameter called ''other'' (line, column) on node'
'notify { '''': }': 'Puppet::PreformattedError: Evaluation Error: Empty string title at 0. Title strings must have a length greater than zero. (line, column) on node'
'notify { [''a'', '''']: }': 'Puppet::PreformattedError: Evaluation Error: Empty string title at 1. Title strings must have a length greater than zero. (line, column) on node'
'notify { undef: }': 'Puppet::PreformattedError: Evaluation Error: Missing title. The title expression resulted in undef (line, column) on node'
"$a = undef notify { $a: }": 'Puppet::PreformattedError: Evaluation Error: Missing title. The title expression resulted in undef (line, column) on node'
'notify { [''a'', undef]: }': 'Puppet::PreformattedError: Evaluation Error: Missing title at index 1. The title expression resulted in an undef title (line, column) on node'
"$a = 1 notify { $a: }": 'Puppet::PreformattedError: Evaluation Error: Illegal title type at index 0. Expected String, got Integer (line, column) on node'
'notify { [''a'', {}]: }': 'Puppet::PreformattedError: Evaluation Error: Illegal title type at index 1. Expected String, got Hash[0, 0] (line, column) on node'
'notify { [''a'', ''a'']: }': 'Puppet::PreformattedError: Evaluation Error: The title ''a'' has already been used in this resource expression (line, column) on node'
'notify { ''a'': * => 1 }': 'Puppet::PreformattedError: Evaluation Error: Expected value of type Hash, got Integer (line, column) on node'
'notify { ''a'': message => 1, * => {message => 2} }': 'Puppet::PreformattedError: Evaluation Error: The attribute ''message'' has already been set (line, column) on node'
'notify { ''a'': tag => ''a b'' }': 'Puppet::Error: Invalid tag ''a b'' (line) on node'
'notify { ''a'': stage => ''main'' }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Only classes can set ''stage''; normal resources like Notify[a] cannot change run stage (line, column) on node'
'class { ''w'': stage => ''absent'' }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Could not find stage absent specified by Class[W] (line, column) on node'
"$a = lookup('absent')": 'Puppet::DataBinding::LookupError: Function lookup() did not find a value for the name ''absent'' on node'
"$a = lookup(['absent', 'gone'])": 'Puppet::DataBinding::LookupError: Function lookup() did not find a value for any of the names [''absent'', ''gone''] on node'
"$a = hiera('absent')": 'Puppet::DataBinding::LookupError: Function lookup() did not find a value for the name ''absent'' on node'
"$a = lookup('absent', Integer, undef, 'a')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Default value has wrong type, expects an Integer value, got String (line, column) on node'
"$a = lookup('k', {value_type => Integer, override => {k => 'a'}})": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Value found for key ''k'' in override hash has wrong type, expects an Integer value, got String (line, column) on node'
"$a = lookup('k', {value_type => Integer, default_values_hash => {k => 'a'}})": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Value found for key ''k'' in default values hash has wrong type, expects an Integer value, got String (line, column) on node'
"$a = assert_type(String, 1)": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, assert_type(): expects a String value, got Integer (line, column) on node'
"$a = assert_type(Array[String], [1, 2])": |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call,  assert_type(): index 0 expects a String value, got Integer
    assert_type(): index 1 expects a String value, got Integer (line, column) on node
"$a = epp('w/typed.epp')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, lambda: expects a value for parameter ''text'' (line, column) on node'
"$a = epp('w/typed.epp', {text => 1})": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, lambda: parameter ''text'' expects a String value, got Integer (line, column) on node'
"$a = epp('w/typed.epp', {text => 1, count => 'a', other => 1})": |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, lambda:
    has no parameter named 'other'
    parameter 'text' expects a String value, got Integer
    parameter 'count' expects an Integer value, got String (line, column) on node
"$a = epp('w/typed.epp', {text => 'a', other => 1})": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, lambda: has no parameter named ''other'' (line, column) on node'
"$a = epp('w/typed.epp', {text => undef})": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, lambda: parameter ''text'' expects a String value, got Undef (line, column) on node'
"$a = inline_epp('<% |String $a| %>', {a => 1})": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, lambda: parameter ''a'' expects a String value, got Integer (line, column) on node'
"$a = epp('w/fails.epp')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, inside (file: /w/templates/fails.epp, line, column) on node'
"$a = epp('w/absent.epp')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find template ''w/absent.epp'' (line, column) on node'
"$a = epp('w/gone')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find template ''w/gone.epp'' (line, column) on node'
"$a = template('w/gone.erb')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find template ''w/gone.erb'' (line, column) on node'
"$a = template('w/raises.erb')": |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Failed to parse template w/raises.erb:
    Filepath: /w/templates/raises.erb
    Line: 2
    Detail: inside
   (line, column) on node
"$a = template('w/bare.erb')": |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Failed to parse template w/bare.erb:
    Filepath: /w/templates/bare.erb
    Line: 2
    Detail: inside
   (line, column) on node
$a = inline_template('<% raise "inside" %>'): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Failed to parse inline template: inside (line, column) on node'
"$a = file('w/absent')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find any files from w/absent (line, column) on node'
"$a = file('w/absent', '/absent')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Could not find any files from w/absent, /absent (line, column) on node'
"[1].each |String $a| { }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Method call, block parameter ''a'' expects a String value, got Integer (line, column) on node'
"[1].each |$a, $b, $c| { }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Method call, ''each'' block expects between 1 and 2 arguments, got 3 (line, column) on node'
with(1) |$a, $b| { }: 'Puppet::PreformattedError: Evaluation Error: Parameter $b is required but no value was given (line, column) on node'
with(1, 2) |String $a, String $b| { }: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, block parameter ''a'' expects a String value, got Integer (line, column) on node'
with(1, 'a') |Integer *$a| { }: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, block parameter ''a'' expects an Integer value, got String (line, column) on node'
"$a = with(1) |$a| >> String { $a }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, value returned from lambda has wrong type, expects a String value, got Integer (line, column) on node'
"$a = w::twice('a')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::twice'' parameter ''number'' expects an Integer value, got String (line, column) on node'
"$a = w::twice(-1)": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, value returned from w::twice has wrong type, expects an Integer[0] value, got Integer[-2, -2] (line, column) on node'
"$a = w::twice()": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::twice'' expects between 1 and 2 arguments, got none (line, column) on node'
"$a = w::twice(1) |$b| { }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::twice'' does not expect a block (line, column) on node'
"$a = w::refuse('reason')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, no: reason (file: /w/functions/refuse.pp, line, column) on node'
"$a = w::one(1)": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::one'' parameter ''text'' expects a String value, got Integer (line, column) on node'
"$a = w::one('a')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, value returned from function ''one'' has wrong type, expects a String[2] value, got String (line, column) on node'
"$a = w::one('ab') |$b| { }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::one'' does not expect a block (line, column) on node'
"$a = w::many(1)": |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: parameter 'items' expects an Array value, got Integer
    (Hash entries, Integer numbers*)
      rejected: parameter 'entries' expects a Hash value, got Integer
    (String text, String other, Callable[1, 1] block)
      rejected: expects 2 arguments, got 1 (line, column) on node
"$a = w::many('a', 'b')": |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: parameter 'items' expects an Array value, got String
    (Hash entries, Integer numbers*)
      rejected: parameter 'entries' expects a Hash value, got String
    (String text, String other, Callable[1, 1] block)
      rejected: expects a block (line, column) on node
"$a = w::many('a', 'b') |$x, $y| { }": |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: does not expect a block
    (Hash entries, Integer numbers*)
      rejected: does not expect a block
    (String text, String other, Callable[1, 1] block)
      rejected: block expects 1 argument, got 2 (line, column) on node
"$a = w::yielding(1) || { }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::yielding'' block expects between 1 and 2 arguments, got none (line, column) on node'
"$a = w::yielding(1) |$x, $y, $z| { }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::yielding'' block expects between 1 and 2 arguments, got 3 (line, column) on node'
"$a = w::raising('ArgumentError')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, raised (line, column) on node'
"$a = w::raising('Puppet::Error')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, raised (line, column) on node'
"$a = w::raising('Puppet::ParseError')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, raised (line, column) on node'
"$a = w::raising('Puppet::ParseError', '/a.pp', 3)": 'Puppet::Error: raised (file: /a.pp, line) on node'
"$a = w::raising('Puppet::PreformattedError')": 'Puppet::PreformattedError: raised on node'
"$a = w::calling('fail', 'inside')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, inside (line, column) on node'
"$a = w::calling('w::one', 1)": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::one'' parameter ''text'' expects a String value, got Integer (line, column) on node'
"$a = w::calling('w::refuse', 'reason')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, no: reason (file: /w/functions/refuse.pp, line, column) on node'
"$a = w_exact(1)": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, w_exact(): Wrong number of arguments given (1 for 2) (line, column) on node'
"$a = w_least(1)": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, w_least(): Wrong number of arguments given (1 for minimum 2) (line, column) on node'
w_raises(): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, raised (line, column) on node'
"$a = versioncmp(1, '1')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''versioncmp'' parameter ''a'' expects a String value, got Integer (line, column) on node'
"$a = versioncmp(undef, '1')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''versioncmp'' parameter ''a'' expects a String value, got Undef (line, column) on node'
"$a = Integer('a')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''new'' The string ''a'' cannot be converted to Integer (line, column) on node'
"$a = Boolean('a')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''new_boolean'' The string ''a'' cannot be converted to Boolean (line, column) on node'
"$a = Numeric('a')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''new_numeric'' The string ''a'' cannot be converted to Numeric (line, column) on node'
"$a = Float('a')": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''new_float'' The string ''a'' cannot be converted to Float (line, column) on node'
"$a = dig({a => 1}, a, b)": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, The given data does not contain a Collection at ["a"], got ''Integer[1, 1]'' (line, column) on node'
"$a = 1 + 'a'": 'Puppet::PreformattedError: Evaluation Error: The value ''a'' cannot be converted to Numeric. (line, column) on node'
"$a = '1' + 1": 'Puppet::PreformattedError: Evaluation Error: The string ''1'' was automatically coerced to the numerical value 1 (line, column) on node'
"$a = undef + 1": 'Puppet::PreformattedError: Evaluation Error: The value '''' cannot be converted to Numeric. (line, column) on node'
"$a = 1 + undef": 'Puppet::PreformattedError: Evaluation Error: The value '''' cannot be converted to Numeric. (line, column) on node'
"$a = true * 2": 'Puppet::PreformattedError: Evaluation Error: The value ''true'' cannot be converted to Numeric. (line, column) on node'
"$a = [1] * 2": 'Puppet::PreformattedError: Evaluation Error: The value ''[1]'' cannot be converted to Numeric. (line, column) on node'
"$a = {} * 2": 'Puppet::PreformattedError: Evaluation Error: The value ''{}'' cannot be converted to Numeric. (line, column) on node'
"$a = 1.5 % 2": 'Puppet::PreformattedError: Evaluation Error: Operator ''%'' is not applicable to a Float. (line, column) on node'
"$a = 1 + []": 'Puppet::PreformattedError: Evaluation Error: The value ''[]'' cannot be converted to Numeric. (line, column) on node'
"$a = {} + 1": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a ''+'' expression, Can only append Array or Hash to a Hash (line, column) on node'
"$a = {} + undef": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a ''+'' expression, Can only append Array or Hash to a Hash (line, column) on node'
"$a = -true": 'Puppet::PreformattedError: Evaluation Error: The value ''true'' cannot be converted to Numeric. (line, column) on node'
"$a = 1 / 0": 'Puppet::PreformattedError: Evaluation Error: Division by 0 (line, column) on node'
"$a = 1 < 'a'": 'Puppet::PreformattedError: Evaluation Error: Comparison of: Integer < String, is not possible. Caused by ''A Numeric is not comparable to non Numeric''. (line, column) on node'
"$a = undef > 1": 'Puppet::PreformattedError: Evaluation Error: Comparison of: Undef Value > Integer, is not possible. Caused by ''Only Strings, Numbers, Timespans, Timestamps, and Versions are comparable''. (line, column) on node'
"$a = [] >= []": 'Puppet::PreformattedError: Evaluation Error: Comparison of: Array >= Array, is not possible. Caused by ''Only Strings, Numbers, Timespans, Timestamps, and Versions are comparable''. (line, column) on node'
"$a = 1 =~ /a/": 'Puppet::PreformattedError: Evaluation Error: Left match operand must result in a String value. Got an Integer. (line, column) on node'
"$a = undef =~ /a/": 'Puppet::PreformattedError: Evaluation Error: Left match operand must result in a String value. Got an Undef Value. (line, column) on node'
"$a = 'a' =~ 1": 'Puppet::PreformattedError: Evaluation Error: Can not convert right match operand to a regular expression. Caused by ''no implicit conversion of Integer into String''. (line, column) on node'
"$a = undef[1]": 'Puppet::PreformattedError: Evaluation Error: Operator ''[]'' is not applicable to an Undef Value. (line, column) on node'
"$b = undef $a = $b['a']": 'Puppet::PreformattedError: Evaluation Error: Operator ''[]'' is not applicable to an Undef Value. (line, column) on node'
"$a = true['a']": 'Puppet::PreformattedError: Evaluation Error: Operator ''[]'' is not applicable to a Boolean. (line, column) on node'
"$a = [1]['a']": 'Puppet::PreformattedError: Evaluation Error: The value ''a'' cannot be converted to Numeric. (line, column) on node'
"$a = 'abc'['a']": 'Puppet::PreformattedError: Evaluation Error: A substring operation does not accept a String as a character index. Expected an Integer (line, column) on node'
"$a = [1][1, 2, 3]": 'Puppet::PreformattedError: Evaluation Error: Array supports [] with one or two arguments. Got 3 (line, column) on node'
"$a = 1 ? { 2 => 3 }": 'Puppet::PreformattedError: Evaluation Error: No matching entry for selector parameter with value ''1'' (line, column) on node'
"$a = undef ? { 2 => 3 }": 'Puppet::PreformattedError: Evaluation Error: No matching entry for selector parameter with value '''' (line, column) on node'
"[$a, $b] = [1]": 'Puppet::PreformattedError: Evaluation Error: Mismatched number of assignable entries and values, expected 2, got 1 (line, column) on node'
"[$a, $b] = {a => 1}": 'Puppet::PreformattedError: Evaluation Error: No value for required key ''b'' in assignment to variables from hash (line, column) on node'
"$a = Class[undef]": no error
"$a = File[undef]": no error
'define d() { $a = lookup(''absent'') } d { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Function lookup() did not find a value for the name ''absent'' (line) on node'
'define d() { include w::broken } d { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, Syntax error at ''}'' (file: /w/manifests/broken.pp, line, column) (line) on node'
'define d() { w::thing { ''b'': } } d { ''a'': }': 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Resource Statement, W::Thing[b]: expects a value for parameter ''text'' (line) on node'
"$a = lookup('w::word', Integer)": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Found value has wrong type, expects an Integer value, got String (line, column) on node'
"$a = lookup('absent', Integer) |$key| { 'a' }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Value returned from default block has wrong type, expects an Integer value, got String (line, column) on node'
"$a = 'a' < 1": 'Puppet::PreformattedError: Evaluation Error: Comparison of: String < Integer, is not possible. Caused by ''A String is not comparable to a non String''. (line, column) on node'
"$a = w::list([1, 2])": |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, 'w::list' expects (Array[String] items)
    rejected: parameter 'items' index 0 expects a String value, got Integer
    rejected: parameter 'items' index 1 expects a String value, got Integer (line, column) on node
"$a = w::fallback()": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::fallback'' parameter ''text'' expects a String value, got Integer (line, column) on node'
$a = inline_template('<% scope.call_function("w::refuse", ["reason"]) %>'): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Failed to parse inline template: Evaluation Error: Error while evaluating a Function Call, no: reason (file: /w/functions/refuse.pp, line, column) (line, column) on node'
type Yes = Integer type Upper = Integer $a = assert_type(Variant[Array[Yes], Array[Upper, 2]], ['a']): |-
  Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call,  assert_type(): variant 0 index 0 expects an Yes = Integer value, got String
    assert_type(): variant 1 expects size to be at least 2, got 1 (line, column) on node
type Upper = Integer $a = assert_type(Upper, 'a'): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, assert_type(): expects an Upper = Integer value, got String (line, column) on node'
$a = inline_template('<% scope.call_function("fail", ["inside"]) %>'): 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, Failed to parse inline template: inside (line, column) on node'
"$a = [1][undef]": 'Puppet::PreformattedError: Evaluation Error: The value '''' cannot be converted to Numeric. (line, column) on node'
"$a = w::sorting({}) || { }": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::sorting'' block expects between 1 and 2 arguments, got none (line, column) on node'
"$a = w::sorting({})": 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::sorting'' expects a block (line, column) on node'
