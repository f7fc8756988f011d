#!/bin/sh
# What `cmake --install` makes works away from the checkout, and after it has been moved.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

cmake --install "${program%/bin/*}" --prefix "$T/first" >log 2>&1 || fail 'the install failed'
# Hide what an installed program might take from the checkout.
mount -t tmpfs tmpfs "$project/ruby"
mount --bind /dev/null "${program%/bin/*}/lib/bunraku/bunraku-ruby.so"
quickstart() { "$1/share/bunraku/examples/quickstart/demo" "$1/bin/bunraku" >log 2>&1 || fail "no quickstart in $1"; }
quickstart "$T/first"

first/bin/bunraku compile --confdir conf -e \
  'notify { inline_template("bytecode: <%= Bunraku::Bytecode.read(Bunraku::Bytecode::TREE + %q(puppet.rb)).class %>"): }' \
  >log 2>&1
said 'bytecode: RubyVM::InstructionSequence'

mv first 'moved here'
prefix="$T/moved here"
program=$prefix/bin/bunraku
quickstart "$prefix"

# Without Ruby, the whole of $facts can be read, less the vendored modules' facts.
mv "$prefix/lib/bunraku/bunraku-ruby.so" plugin
# shellcheck disable=SC2016  # This is Puppet code.
{
  "$program" compile --confdir conf -e 'notify { "has kernel: ${"kernel" in $facts.keys}": }' >log 2>&1
  said 'has kernel: true' "the vendored modules' facts are left out"
  ! "$program" compile --confdir conf -e 'notify { $facts[root_home]: }' >log 2>&1 || fail 'a Ruby fact needs no Ruby'
  said 'apt install ruby'
}
mv plugin "$prefix/lib/bunraku/bunraku-ruby.so"

links=$prefix/lib/bunraku/links
{ ls -m "$prefix/bin"; ls -m "$links"; "$links/puppet" --version; "$links/facter" kernel; } >log
holds log 'bunraku
eyaml, facter, hiera, puppet, r10k, reclass
7.23.0
Linux'

commands=$("$program" help | sed -n '/^Commands:/,/^$/s/^  \([a-z0-9]*\) .*/\1/p')
[ "$(echo "$commands" | wc -l)" -gt 30 ] || fail 'help lists too few commands'
for command in $commands; do
  "$program" "$command" --help >log
  grep -A1 '^Example:' log | grep -q "bunraku $command" || fail "the help of $command has no example"
  groff -man -ww -z "$prefix/share/man/man1/bunraku-$command.1" >log 2>&1 || fail "$command has no man page"
  holds log ''
done
MANWIDTH=200 man -M "$prefix/share/man" bunraku-apply >log
said 'bunraku apply -e CODE' '--detailed-exitcodes' EXAMPLES

# completes 'TYPED WORDS' OFFERED. zsh's builtins work only at a prompt, so its `compadd` is a stand-in.
completes() {
  bash -c '. "$1"; read -ra COMP_WORDS <<<"$2"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _bunraku; echo "${COMPREPLY[*]}"' \
    bash "$prefix/share/bash-completion/completions/bunraku" "$1" >log
  holds log "$2"
  zsh -fc 'words=(${=2}) CURRENT=$#words PREFIX=$words[-1] offered=()
    compadd() { offered+=(${(M)@[2,-1]:#$PREFIX*}) }
    completer() { . $1 }
    completer $1; print -- $offered' zsh "$prefix/share/zsh/site-functions/_bunraku" "$1" >log
  holds log "$2"
}
completes 'bunraku ro' rollout
completes 'bunraku ca cl' clean
completes 'bunraku filebucket res' restore
completes 'bunraku apply --detailed' --detailed-exitcodes
completes 'bunraku apply --hiera_c' --hiera_config
completes 'bunraku facter --hiera_c' ''
completes 'bunraku help loo' lookup
