name: http_secret
kind: lookup
summary: Get secrets from an HTTP store
description: >-
  Each term is a secret's path under the store's URL. The store takes a bearer token, and answers with a JSON object.
  What the lookup returns is masked in all output.
capabilities: [network]
options:
  - {name: url, required: true, env: [SECRET_STORE_URL], description: The store.}
  - {name: token, required: true, secret: true, env: [SECRET_STORE_TOKEN], description: The bearer token.}
  - {name: field, default: value, description: The key of the answer that holds the secret.}
example: |
  # playwarden plugin add lookup_plugins/http_secret/http_secret.wasm \
  #   --grant network:store.example.com:443,env:SECRET_STORE_URL,env:SECRET_STORE_TOKEN
  - copy:
      dest: /etc/app/db_password
      content: "{{ lookup('http_secret', 'app/db', field='password') }}"
      mode: "0600"
