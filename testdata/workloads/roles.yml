# Five public roles by Jeff Geerling, which are not in this repository. They install and start their services.
- hosts: all
  vars:
    haproxy_frontend_port: 8080 # nginx has port 80.
  roles:
    - geerlingguy.nginx
    - geerlingguy.redis
    - geerlingguy.memcached
    - geerlingguy.haproxy
    - geerlingguy.postfix
