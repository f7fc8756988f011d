# shellcheck shell=sh
# Makes the files that editors.pp edits, with comments that it must keep. `linked` has a second name.
mkdir -p edited loaded
seq 100 | awk '{ printf "# %0120d\n", $1 }' >comments
for name in line linked ini host augeas; do cp comments "edited/$name"; done
ln edited/linked edited/linked-too
crontab comments
