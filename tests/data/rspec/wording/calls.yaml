---
w::one: 'ArgumentError: ''w::one'' expects between 1 and 2 arguments, got none'
w::one, 1: 'ArgumentError: ''w::one'' parameter ''text'' expects a String value, got Integer'
w::one, '': 'ArgumentError: ''w::one'' parameter ''text'' expects a String[1] value, got String'
w::one, null: 'ArgumentError: ''w::one'' parameter ''text'' expects a String value, got Undef'
w::one, ab, a: 'ArgumentError: ''w::one'' parameter ''count'' expects an Integer value, got String'
w::one, 1, a: 'ArgumentError: ''w::one'' parameter ''text'' expects a String value, got Integer'
w::one, a, 1, 2: 'ArgumentError: ''w::one'' expects between 1 and 2 arguments, got 3'
w::one, a: 'Puppet::Pops::Types::TypeAssertionError: value returned from function ''one'' has wrong type, expects a String[2] value, got String'
w::none, 1: 'ArgumentError: ''w::none'' expects no arguments, got 1'
w::bare: 'ArgumentError: ''w::bare'' expects between 1 and 2 arguments, got none'
w::bare, 1, 2, 3: 'ArgumentError: ''w::bare'' expects between 1 and 2 arguments, got 3'
w::many: 'ArgumentError: ''w::many'' expects at least 1 argument, got none'
w::many, 1: |-
  ArgumentError: The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: parameter 'items' expects an Array value, got Integer
    (Hash entries, Integer numbers*)
      rejected: parameter 'entries' expects a Hash value, got Integer
    (String text, String other, Callable[1, 1] block)
      rejected: expects 2 arguments, got 1
w::many, [1]: |-
  ArgumentError: The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: parameter 'items' index 0 expects a String value, got Integer
    (Hash entries, Integer numbers*)
      rejected: parameter 'entries' expects a Hash value, got Tuple
    (String text, String other, Callable[1, 1] block)
      rejected: expects 2 arguments, got 1
w::many, [1, 2]: |-
  ArgumentError: The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: parameter 'items' index 0 expects a String value, got Integer
      rejected: parameter 'items' index 1 expects a String value, got Integer
    (Hash entries, Integer numbers*)
      rejected: parameter 'entries' expects a Hash value, got Tuple
    (String text, String other, Callable[1, 1] block)
      rejected: expects 2 arguments, got 1
w::many, [a], 1: |-
  ArgumentError: The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: parameter 'flag' expects a Boolean value, got Integer
    (Hash entries, Integer numbers*)
      rejected: parameter 'entries' expects a Hash value, got Tuple
    (String text, String other, Callable[1, 1] block)
      rejected: parameter 'text' expects a String value, got Tuple
w::many, {}, 1, a: |-
  ArgumentError: The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: expects between 1 and 2 arguments, got 3
    (Hash entries, Integer numbers*)
      rejected: parameter 'numbers' expects an Integer value, got String
    (String text, String other, Callable[1, 1] block)
      rejected: expects 2 arguments, got 3
w::many, a, b: |-
  ArgumentError: The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: parameter 'items' expects an Array value, got String
    (Hash entries, Integer numbers*)
      rejected: parameter 'entries' expects a Hash value, got String
    (String text, String other, Callable[1, 1] block)
      rejected: expects a block
w::many, a, b, c: |-
  ArgumentError: The function 'w::many' was called with arguments it does not accept. It expects one of:
    (Array[String] items, Boolean flag?)
      rejected: expects between 1 and 2 arguments, got 3
    (Hash entries, Integer numbers*)
      rejected: parameter 'entries' expects a Hash value, got String
    (String text, String other, Callable[1, 1] block)
      rejected: expects 2 arguments, got 3
w::either: 'ArgumentError: ''w::either'' expects 1 argument, got none'
w::either, 1: 'ArgumentError: ''w::either'' parameter ''value'' expects a value of type String or Array, got Integer'
w::either, [1]: |-
  ArgumentError: The function 'w::either' was called with arguments it does not accept. It expects one of:
    (String value)
      rejected: parameter 'value' expects a String value, got Tuple
    (Array[String] value)
      rejected: parameter 'value' index 0 expects a String value, got Integer
w::either, a, b: 'ArgumentError: ''w::either'' expects 1 argument, got 2'
w::counted: 'ArgumentError: ''w::counted'' expects at least 1 argument, got none'
w::counted, 1: |-
  ArgumentError: The function 'w::counted' was called with arguments it does not accept. It expects one of:
    (String first)
      rejected: parameter 'first' expects a String value, got Integer
    (Integer one, Integer two, Integer more+)
      rejected: expects at least 3 arguments, got 1
w::counted, 1, 2: 'ArgumentError: ''w::counted'' expects at least 1 argument, got 2'
w::counted, 1, 2, 3, a: |-
  ArgumentError: The function 'w::counted' was called with arguments it does not accept. It expects one of:
    (String first)
      rejected: expects 1 argument, got 4
    (Integer one, Integer two, Integer more+)
      rejected: parameter 'more' expects an Integer value, got String
w::yielding, 1: 'ArgumentError: ''w::yielding'' expects a block'
w::yielding: 'ArgumentError: ''w::yielding'' expects 1 argument, got none'
w::twice: 'ArgumentError: ''w::twice'' expects between 1 and 2 arguments, got none'
w::twice, a: 'ArgumentError: ''w::twice'' parameter ''number'' expects an Integer value, got String'
w::twice, a, 1: 'ArgumentError: ''w::twice'' parameter ''number'' expects an Integer value, got String'
w::twice, 1, 1: 'ArgumentError: ''w::twice'' parameter ''unit'' expects a value of type Undef or String, got Integer'
w::twice, 1, a, 2: 'ArgumentError: ''w::twice'' expects between 1 and 2 arguments, got 3'
w::twice, -1: 'Puppet::Pops::Types::TypeAssertionError: value returned from w::twice has wrong type, expects an Integer[0] value, got Integer[-2, -2]'
w::all: 'ArgumentError: ''w::all'' expects at least 1 argument, got none'
w::all, a, 1, b: 'ArgumentError: ''w::all'' parameter ''rest'' expects an Integer value, got String'
w::refuse, reason: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, no: reason (file: /w/functions/refuse.pp, line, column)'
w::nothing: 'Puppet::PreformattedError: Evaluation Error: Unknown variable: ''absent''. (file: /w/functions/nothing.pp, line, column)'
w::outer, 1: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, ''w::one'' parameter ''text'' expects a String value, got Integer (file: /w/functions/outer.pp, line, column)'
w::outer, a: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, value returned from function ''one'' has wrong type, expects a String[2] value, got String (file: /w/functions/outer.pp, line, column)'
w::relay, lookup, absent: 'Puppet::DataBinding::LookupError: Function lookup() did not find a value for the name ''absent'''
w::raising, ArgumentError: 'ArgumentError: raised'
w::raising, Puppet::ParseError: 'Puppet::ParseError: raised'
w::calling, fail, inside: 'Puppet::ParseError: inside'
w::calling, w::one, 1: 'ArgumentError: ''w::one'' parameter ''text'' expects a String value, got Integer'
w::calling, w::refuse, reason: 'Puppet::PreformattedError: Evaluation Error: Error while evaluating a Function Call, no: reason (file: /w/functions/refuse.pp, line, column)'
w::calling, lookup, absent: 'Puppet::DataBinding::LookupError: Function lookup() did not find a value for the name ''absent'''
w::calling, assert_type, String, 1: 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Integer'
w::calling, include, absent: 'Puppet::Error: Could not find class ::absent for foo.example.com'
w::calling, template, w/gone.erb: 'Puppet::ParseError: Could not find template ''w/gone.erb'''
w::calling, template, w/raises.erb: |
  Puppet::ParseError: Failed to parse template w/raises.erb:
    Filepath: /w/templates/raises.erb
    Line: 2
    Detail: inside
w::calling, epp, w/typed.epp: 'Puppet::ParseError: lambda: expects a value for parameter ''text'''
w::calling, epp, w/gone.epp: 'Puppet::ParseError: Could not find template ''w/gone.epp'''
w::calling, file, w/absent: 'Puppet::ParseError: Could not find any files from w/absent'
'w::calling, create_resources, absent, {a: {}}': 'ArgumentError: Unknown resource type: ''absent'''
'w::calling, create_resources, notify, {a: {other: 1}}': no error
w::asserting, String, 1: 'Puppet::Pops::Types::TypeAssertionError: the value has wrong type, expects a String value, got Integer'
w::asserting, 'Array[String]', [1, 2]: |-
  Puppet::Pops::Types::TypeAssertionError:  the value has wrong type, index 0 expects a String value, got Integer
    the value has wrong type, index 1 expects a String value, got Integer
w_exact, 1: 'ArgumentError: w_exact(): Wrong number of arguments given (1 for 2)'
w_exact, 1, 2, 3: 'ArgumentError: w_exact(): Wrong number of arguments given (3 for 2)'
w_least, 1: 'ArgumentError: w_least(): Wrong number of arguments given (1 for minimum 2)'
w_raises: 'Puppet::ParseError: raised'
lookup, absent: 'Puppet::DataBinding::LookupError: Function lookup() did not find a value for the name ''absent'''
fail, plain: 'Puppet::ParseError: plain'
assert_type, String, 1: 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Integer'
w::list, [1, 2]: |-
  ArgumentError: 'w::list' expects (Array[String] items)
    rejected: parameter 'items' index 0 expects a String value, got Integer
    rejected: parameter 'items' index 1 expects a String value, got Integer
