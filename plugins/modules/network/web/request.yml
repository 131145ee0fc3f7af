# The options of an HTTP request that uri and get_url share.
- name: url_password
  aliases: [password]
  secret: true
  description: The password that goes with url_username.
- name: force_basic_auth
  type: bool
  default: false
  description: Send the credentials at once, without waiting for the server to ask.
- name: use_netrc
  type: bool
  default: true
  description: Take credentials from ~/.netrc, if the task names no user. They replace an Authorization header.
- name: use_gssapi
  type: bool
  default: false
  unsupported: Kerberos is not built in. Use the command module with curl --negotiate.
  description: Log in with Kerberos.
- name: headers
  type: dict
  description: More headers. Authorization and Cookie never follow a redirect to another server.
- name: unredirected_headers
  type: list
  elements: str
  default: []
  description: The headers that follow no redirect at all.
- name: http_agent
  default: ansible-httpget
  description: The User-Agent header.
- name: use_proxy
  type: bool
  default: true
  description: Use the proxy that http_proxy or https_proxy names in the task's environment.
- name: validate_certs
  type: bool
  default: true
  description: Check the server's certificate.
- name: client_cert
  type: path
  description: A PEM file on the target with the client's certificate, and perhaps its key.
- name: client_key
  type: path
  description: A PEM file on the target with the client's key.
- name: ciphers
  type: list
  elements: str
  description: The TLS 1.2 suites to offer, by name. An expression such as HIGH or !aNULL needs the program openssl on the target.
- name: decompress
  type: bool
  default: true
  description: Undo a Content-Encoding of gzip.
