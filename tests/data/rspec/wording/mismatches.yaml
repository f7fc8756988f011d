---
'"String[1]", ""': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String[1] value, got String'
'"String[1]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Integer'
'"String[1]", null': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Undef'
'"String[1]", {}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Hash'
'"String[1]", {a: 1}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Struct'
'"String[1]", []': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Array'
'"String[1]", [1]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Tuple'
'"Integer[1]", 0': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects an Integer[1] value, got Integer[0, 0]'
'"Integer[1]", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects an Integer value, got String'
'"Integer[1]", 1.5': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects an Integer value, got Float'
'"Float[0.0, 1.0]", 1.5': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Float[0.0, 1.0] value, got Float[1.5, 1.5]'
'"Float[0.0, 1.0]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Float value, got Integer'
'"Data", {1: 2}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Data value, got Hash'
'"NotUndef", null': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a NotUndef value, got Undef'
'"NotUndef[String]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a String value, got Integer'
'"Sensitive[String]", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Sensitive[String] value, got String'
'"Enum[a, b]", c': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for Enum[''a'', ''b''], got ''c'''
'"Enum[a, b]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for Enum[''a'', ''b''], got Integer'
'"Pattern[/^a/, /^b/]", c': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for Pattern[/^a/, /^b/], got ''c'''
'"Pattern[/^a/, /^b/]", [c]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for Pattern[/^a/, /^b/], got Tuple'
'"Optional[String[1]]", ""': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Undef or String[1], got String'
'"Optional[String[1]]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Undef or String, got Integer'
'"Optional[Enum[a]]", b': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects an undef value or a match for Enum[''a''], got ''b'''
'"Optional[Enum[a]]", true': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects an undef value or a match for Enum[''a''], got Boolean'
'"Optional[Array[String]]", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Undef or Array, got String'
'"Optional[Array[String]]", [1]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): index 0 expects a String value, got Integer'
'"Optional[Variant[String, Array[String]]]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Undef, String, or Array, got Integer'
'"Optional[Variant[String, Array[String]]]", [1]': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): variant 0 expects an Undef value, got Tuple
    assert_type(): variant 1 expects a String value, got Tuple
    assert_type(): variant 2 index 0 expects a String value, got Integer
'"Optional[Variant[Enum[a], Pattern[/^b/]]]", c': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Undef, Enum[''a''], or Pattern[/^b/], got String'
'"Optional[Variant[Enum[a], Pattern[/^b/]]]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Undef, Enum, or Pattern, got Integer'
'"Array[String, 1]", []': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects size to be at least 1, got 0'
'"Array[String, 1]", [1, a, 2]': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): index 0 expects a String value, got Integer
    assert_type(): index 2 expects a String value, got Integer
'"Array[String, 0, 1]", [a, b]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects size to be at most 1, got 2'
'"Array[String, 2, 3]", [a]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects size to be between 2 and 3, got 1'
'"Array[Array[String]]", [[1], a]': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): index 0 index 0 expects a String value, got Integer
    assert_type(): index 1 expects an Array value, got String
'"Tuple[String, Integer]", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Tuple value, got String'
'"Tuple[String, Integer]", [a]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects size to be 2, got 1'
'"Tuple[String, Integer]", [1, 1]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): index 0 expects a String value, got Integer'
'"Tuple[String, Integer, 1, 4]", [a, b, c]': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): index 1 expects an Integer value, got String
    assert_type(): index 1 expects an Integer value, got String
'"Hash[String, String]", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Hash value, got String'
'"Hash[String, String]", {a: 1}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): entry ''a'' expects a String value, got Integer'
'"Hash[String, String]", {1: 2}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Hash[String, String] value, got Hash[Integer[1, 1], Integer[2, 2]]'
'"Hash[Enum[b], Integer, 1, 1]", {}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects size to be 1, got 0'
'"Hash[Enum[b], Integer, 1, 1]", {a: a}': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): key of entry 'a' expects a match for Enum['b'], got 'a'
    assert_type(): entry 'a' expects an Integer value, got String
'"Struct[{a => String, Optional[b] => Integer}]", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Struct value, got String'
'"Struct[{a => String, Optional[b] => Integer}]", {}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects size to be between 1 and 2, got 0'
'"Struct[{a => String, Optional[b] => Integer}]", {a: 1}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): entry ''a'' expects a String value, got Integer'
'"Struct[{a => String, Optional[b] => Integer}]", {b: 1, c: 1}': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): expects a value for key 'a'
    assert_type(): unrecognized key 'c'
'"Struct[{a => String, Optional[b] => Integer}]", {1: 2}': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a Struct[{''a'' => String, Optional[''b''] => Integer}] value, got Hash[Integer[1, 1], Integer[2, 2]]'
'"Variant[String, Integer]", true': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type String or Integer, got Boolean'
'"Variant[String[1], Integer[1], Boolean]", 0': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type String[1], Integer[1], or Boolean, got Integer[0, 0]'
'"Variant[String[1], Integer[1], Boolean]", []': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type String, Integer, or Boolean, got Array'
'"Variant[Undef, Enum[a]]", b': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects an undef value or a match for Enum[''a''], got ''b'''
'"Variant[Enum[a], Enum[b]]", c': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for Enum[''a'', ''b''], got ''c'''
'"Variant[Enum[a], Boolean]", c': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for Variant[Enum[''a''], Boolean], got ''c'''
'"Variant[Boolean, Enum[a]]", c': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Boolean or Enum[''a''], got String'
'"Variant[Integer[1, 2], Integer[7, 9]]", 5': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Integer[1, 2] or Integer[7, 9], got Integer[5, 5]'
'"Variant[Integer[1, 2], Integer[7, 9]]", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects an Integer value, got String'
'"Variant[Array[String, 2, 2], String]", [a]': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): variant 0 expects size to be 2, got 1
    assert_type(): variant 1 expects a String value, got Tuple
'"Variant[Array[String, 2, 2], String]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Array or String, got Integer'
'"Variant[Array[String, 3, 3], Array[Boolean, 4]]", [a]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects size to be at least 3, got 1'
'"Variant[Array[String], Array[Boolean]]", [1]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): index 0 expects a value of type String or Boolean, got Integer'
'"Variant[Array[String], Array[Boolean]]", [a, 1]': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): variant 0 index 1 expects a String value, got Integer
    assert_type(): variant 1 index 0 expects a Boolean value, got String
    assert_type(): variant 1 index 1 expects a Boolean value, got Integer
'"Variant[Struct[{a => String}], Struct[{b => String}]]", {a: 1}': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): variant 0 entry 'a' expects a String value, got Integer
    assert_type(): variant 1 expects a value for key 'b'
    assert_type(): variant 1 unrecognized key 'a'
'"Variant[Sensitive[String], String, Deferred]", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Sensitive[String], String, or Deferred, got Integer'
'"W::Mode", x': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for W::Mode = Enum[''off'', ''on''], got ''x'''
'"W::Mode", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for W::Mode = Enum[''off'', ''on''], got Integer'
'"W::Port", 0': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a W::Port = Integer[1, 9] value, got Integer[0, 0]'
'"W::Port", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a W::Port = Integer[1, 9] value, got String'
'"W::Again", 0': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a W::Port = Integer[1, 9] value, got Integer[0, 0]'
'"W::Path", x': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a W::Path = Variant[W::Mode = Enum[''off'', ''on''], Pattern[/^a/]] value, got String'
'"W::Maybe", x': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for W::Maybe = Optional[Enum[''a'']], got ''x'''
'"W::Words", 1': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a W::Words = Variant[String, Array[String, 1]] value, got Integer'
'"W::Words", []': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): variant 0 expects a String value, got Array
    assert_type(): variant 1 expects size to be at least 1, got 0
'"W::Tree", {a: {b: 1}}': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): entry 'a' variant 0 expects a String value, got Struct
    assert_type(): entry 'a' variant 1 entry 'b' expects a value of type String or W::Tree = Hash[String, Variant[String, W::Tree]], got Integer
'"Optional[W::Mode]", x': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for W::Mode = Enum[''off'', ''on''], got ''x'''
'"Optional[W::Port]", 0': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a W::Port = Integer[1, 9] value, got Integer[0, 0]'
'"Array[W::Path]", x': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects an Array value, got String'
'"Array[W::Path]", [x]': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): index 0 expects a W::Path = Variant[W::Mode = Enum[''off'', ''on''], Pattern[/^a/]] value, got String'
'"Variant[W::Port, Boolean]", 0': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type W::Port = Integer[1, 9] or Boolean, got Integer[0, 0]'
'"Variant[W::Port, Boolean]", a': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type W::Port = Integer[1, 9] or Boolean, got String'
'"Variant[W::Mode, W::Path]", x': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a match for Variant[W::Mode = Enum[''off'', ''on''], W::Path = Variant[W::Mode = Enum[''off'', ''on''], Pattern[/^a/]]], got ''x'''
'"Optional[Variant[W::Port, W::Words]]", true': 'Puppet::Pops::Types::TypeAssertionError: assert_type(): expects a value of type Undef, W::Port = Integer[1, 9], or W::Words = Variant[String, Array[String, 1]], got Boolean'
'"Optional[Variant[W::Port, W::Words]]", [1]': |-
  Puppet::Pops::Types::TypeAssertionError:  assert_type(): variant 0 expects an Undef value, got Tuple
    assert_type(): variant 1 expects a W::Port = Integer[1, 9] value, got Tuple
    assert_type(): variant 2 variant 0 expects a String value, got Tuple
    assert_type(): variant 2 variant 1 index 0 expects a String value, got Integer
