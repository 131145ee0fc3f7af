name: webhook
kind: callback
version: 1.0.0
summary: Post failures and totals to a chat's incoming webhook
example: |
  playwarden plugin add callback_plugins/webhook/webhook.wasm --grant network:hooks.example.com:443,env:WEBHOOK_URL
  ANSIBLE_CALLBACKS_ENABLED=webhook WEBHOOK_URL=https://hooks.example.com/T0KEN playwarden playbook site.yml
capabilities: [network]
options:
  - name: url
    description: Where to post.
    required: true
    secret: true
    env: [WEBHOOK_URL]
    config: [callback_webhook.url]
callback:
  needs_enabled: true
  events: [task_start, result, recap]
