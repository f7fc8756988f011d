# Which source of a fact wins, the blocklist, and how `facter` and `puppet facts` print.
. "${LIB:?}/prelude.sh"
printf 'place=machine\nfile=a\n' | put /etc/facter/facts.d/a.txt
printf 'file: b\nmixed: {b: [], a: {}, c: [{z: 1, y: ~}], d: "q\\"t"}\nlist: [1, two]\n' | put /etc/facter/facts.d/b.yaml
printf 'place=first\nmodule=first\nsynced=first\n' | put $MODS/first/facts.d/a.txt
echo 'synced=synced' | put /var/cache/puppet/facts.d/a.txt
put $MODS/first/lib/facter/own.rb <<'EOF'
Facter.add(:kernel) { setcode { 'weightless' } }
Facter.add(:timezone) { confine kernel: 'Linux'; setcode { 'confined' } }
Facter.add(:file) { has_weight 10_001; setcode { 'heavy' } }
EOF
try facter mixed list file absent
try facter list
try facter --strict absent
try facter --no-external-facts place
quiet puppet facts place module synced kernel timezone file mixed.c absent puppetversion
data "$LOG/out" 'd.sort.to_h'
try puppet facts show os.family --value-only
quiet puppet facts find --environment production
data "$LOG/out" 'd["values"].slice("clientcert", "clientnoop", "agent_specified_environment", "osfamily", "dhcp_servers")'
for file in /etc/facter/facter.conf /etc/puppetlabs/facter/facter.conf; do
  sed -i 's/blocklist : \[/& "memory", "os.hardware", "kernelversion", "a.txt",/' $file
done
try facter memory memorysize os.hardware os.family kernelversion kernel place
