profile::web::connections: 768
profile::web::sites:
  api: {backend: 8001}
  blog: {backend: 8002}
  docs: {backend: 8003}
  shop: {backend: 8004}
  status: {backend: 8005}
  www: {backend: 8006}
profile::base::sysctl:
  net.core.somaxconn: 4096
