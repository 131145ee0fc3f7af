name: community.general.htpasswd
kind: module
summary: Set or remove a user in a web server's password file
description: >-
  The target needs no passlib. A user whose hash fits the password is left alone, whatever its scheme.
example: |
  - community.general.htpasswd:
      path: /etc/nginx/passwords
      name: ann
      password: "{{ ann_password }}"
      mode: "0640"
capabilities: [read, write]
options:
  - {name: path, type: path, aliases: [dest, destfile], required: true, description: The password file.}
  - {name: name, aliases: [username], required: true, description: The user.}
  - {name: password, secret: true, description: The password. A new user needs one.}
  - name: hash_scheme
    aliases: [crypt_scheme]
    default: apr_md5_crypt
    choices: [apr_md5_crypt, bcrypt, des_crypt, ldap_sha1, md5_crypt, plaintext, sha256_crypt, sha512_crypt]
    description: How a new password is stored.
  - {name: state, default: present, choices: [absent, present], description: Whether the user is in the file.}
  - {name: create, type: bool, default: true, description: Create a missing file and its folders. Otherwise the task fails.}
  - include: ../../shared/attributes.yml
module:
  varies: {}
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  returns:
    - {name: msg, description: What was done.}
