# It only prints, so it needs no connection to the hosts.
- name: NTP clients
  hosts: ntp_hosts
  gather_facts: false
  tasks:
    - name: Show the pool
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} takes the time from {{ ntp_pool }}"
