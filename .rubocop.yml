# The Ruby here is an implementation of Puppet's plugin API, so names and signatures are not ours to choose.
AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false

Layout/LineLength:
  Max: 120

Metrics:
  Enabled: false
Metrics/MethodLength:
  Enabled: true
  Max: 35

Naming/AccessorMethodName:
  Enabled: false
Naming/FileName:
  Exclude: ['ruby/spec_helpers/**/*']
Naming/MethodParameterName:
  Enabled: false
Naming/PredicateName:
  Enabled: false
Naming/VariableNumber:
  Enabled: false
Lint/BooleanSymbol:
  Enabled: false
Style/OptionalBooleanParameter:
  Enabled: false

# Files that modules require by name may hold nothing of their own, and reopen modules that other files describe.
Style/ClassAndModuleChildren:
  Enabled: false
Style/Documentation:
  Enabled: false

# Modules change the strings that the API hands them, so each file decides.
Style/FrozenStringLiteralComment:
  Enabled: false
Style/HashSyntax:
  EnforcedShorthandSyntax: either
Style/FormatStringToken:
  Enabled: false
