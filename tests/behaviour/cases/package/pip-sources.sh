# The real pip, with packages from git and from files, and what `latest` means to it.
. "${LIB:?}/prelude.sh"
. "$LIB/packages.sh"
. "$LIB/pip.sh"
export GIT_AUTHOR_DATE='2020-01-01T00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00Z'
# repository NAME VERSION...: a commit and a tag for each version, of a project whose build only copies a wheel.
repository() {
  name=$1
  shift
  git init -q -b main "git/$name"
  printf '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n' >"git/$name/pyproject.toml"
  printf '%s\n' 'import os, shutil' 'def build_wheel(directory, *others, **named):' \
    '    return os.path.basename(shutil.copy(open("wheel").read().strip(), directory))' \
    'build_editable = build_wheel' >"git/$name/backend.py"
  count=0
  for version; do
    wheels built "$(echo "$name" | tr - _)" "$version"
    echo /srv/t/built/"$(echo "$name" | tr - _)-$version"-*.whl >"git/$name/wheel"
    git -C "git/$name" add .
    git -C "git/$name" -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m "$version"
    git -C "git/$name" -c user.name=A -c user.email=a@example.com tag -a -m "$version" "v$((count += 1))"
  done
}
for name in removed tagged editable commit followed unsourced; do repository $name 1.0 2.0; done
repository moved 1.0 1.0
wheels built file 1.0
wheels index outdated 1.0 2.0
wheels index prerelease 1.0 2.0rc1
wheels index ahead 1.0
wheels built ahead 2.0
pip install -q --no-index --no-build-isolation git+file:///srv/t/git/removed git+file:///srv/t/git/moved@v1 \
  git+file:///srv/t/git/commit@v1 git+file:///srv/t/git/followed@v1 git+file:///srv/t/git/unsourced \
  -e 'git+file:///srv/t/git/editable#egg=editable' file:///srv/t/built/file-1.0-py3-none-any.whl >&2
pip install -q --no-index --find-links index --find-links built outdated==1.0 prerelease==1.0 ahead >&2
manifest <<END
package {
  default: provider => pip3, install_options => ['--no-index', '--no-build-isolation', '--find-links=/srv/t/index'];
  ['removed', 'file', 'editable']: ensure => absent;
  'tagged': ensure => 'v1', source => 'git+file:///srv/t/git/tagged';
  'moved': ensure => 'main', source => 'git+file:///srv/t/git/moved';
  'commit': ensure => '$(git -C git/commit rev-parse main)', source => 'git+file:///srv/t/git/commit';
  'followed': ensure => latest, source => 'git+file:///srv/t/git/followed';
  'unsourced': ensure => '2.0';
  ['outdated', 'prerelease', 'ahead']: ensure => latest;
}
END
converge pips

# departs: Puppet still has changes to make in its second run.
# - exit 2 2
# + exit 2 0
# departs: Puppet reports an upgrade in every run that pip does not make.
# - ahead run 1: ensure: ensure changed '2.0' to '1.0'
# - ahead run 2: ensure: ensure changed '2.0' to '1.0'
# departs from 7: Puppet installs the package in every run.
# - commit run 1: ensure: created
# - commit run 2: ensure: created
# + commit run 1: ensure: ensure changed 'f035a47f0ecfb8c8a19b7d06eb6e96bffe86d554' to 'f2e4bdbbbe64234076be43d6ff78fd0bf8fb04c7'
# departs: Puppet does not see the package, and leaves it.
# - editable has a checkout
# - file has file:///srv/t/built/file-1.0-py3-none-any.whl
# + editable run 1: ensure: removed
# + file run 1: ensure: removed
# departs from 7: Puppet installs the package in every run.
# - followed run 1: ensure: created
# - followed run 2: ensure: created
# + followed run 1: ensure: ensure changed '263d87e92310571c888a2965667c9f83b5d5075b' to 'caf81654db0c2592a39831dc50725451d2596bba'
# departs from 7: Puppet installs the package in every run.
# - moved run 1: ensure: created
# - moved run 2: ensure: created
# - moved has git+file:///srv/t/git/moved@e5aca44a7e2bf16605b34fb725189e20cbab9754
# + moved run 1: ensure: ensure changed 'e5aca44a7e2bf16605b34fb725189e20cbab9754' to 'main'
# + moved has git+file:///srv/t/git/moved@7121fca0faaeb6bbcbe27c04124bb4dd6a58a9a5
# departs: Puppet reports an upgrade in every run that pip does not make.
# - prerelease run 1: ensure: ensure changed '1.0' to '2.0rc1'
# - prerelease run 2: ensure: ensure changed '1.0' to '2.0rc1'
# departs from 7: Puppet does not see the package, and leaves it.
# - removed has git+file:///srv/t/git/removed@9381afeacc215aef1d82c29b1cf2bd05b88891fe
# + removed run 1: ensure: removed
# departs from 7: Puppet installs the package in every run.
# - tagged run 2: ensure: created
# departs from 7: Puppet installs the package in every run.
# - unsourced run 1: ensure: created
# - unsourced run 2: ensure: created
# departs from 8: Puppet installs the package in every run.
# - followed run 1: ensure: ensure changed '263d87e92310571c888a2965667c9f83b5d5075b' to 'none'
# - followed run 2: ensure: ensure changed 'caf81654db0c2592a39831dc50725451d2596bba' to 'none'
# + followed run 1: ensure: ensure changed '263d87e92310571c888a2965667c9f83b5d5075b' to 'caf81654db0c2592a39831dc50725451d2596bba'
# departs from 8: Puppet installs the package in every run.
# - moved run 2: ensure: ensure changed 'e5aca44a7e2bf16605b34fb725189e20cbab9754' to 'main'
# - moved has git+file:///srv/t/git/moved@e5aca44a7e2bf16605b34fb725189e20cbab9754
# + moved has git+file:///srv/t/git/moved@7121fca0faaeb6bbcbe27c04124bb4dd6a58a9a5
# departs from 8: Puppet installs the package in every run.
# - tagged run 2: ensure: ensure changed 'eadab1da5025ae25122b1ec4158e1932de9342b2' to 'v1'
# departs from 8: Puppet installs the package in every run.
# - unsourced run 1: ensure: ensure changed '3a036c0de27e971b48a1b200865bf9d1c30e07a1' to '2.0'
# - unsourced run 2: ensure: ensure changed '3a036c0de27e971b48a1b200865bf9d1c30e07a1' to '2.0'
