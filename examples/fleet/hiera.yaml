version: 5
hierarchy:
  - name: Node
    path: nodes/%{trusted.certname}.yaml
  - name: Role
    path: role/%{role}.yaml
  - name: Site
    path: site/%{facts.site}.yaml
  - name: Operating system
    path: os/%{facts.os.family}.yaml
  - name: Common
    path: common.yaml
