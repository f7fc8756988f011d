version: 5
hierarchy:
  - name: By operating system family
    path: os/%{facts.os.family}.yaml
  - name: For every node
    path: common.yaml
