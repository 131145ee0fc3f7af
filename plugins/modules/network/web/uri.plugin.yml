name: ansible.builtin.uri
kind: module
summary: Make an HTTP request from the target
description: >-
  Sends one request, and fails unless the status is one of status_code. A JSON response is parsed. Basic and digest
  authentication are understood.
example: |
  - ansible.builtin.uri:
      url: http://localhost:8080/api/users
      method: POST
      body: {name: ada}
      body_format: json
      status_code: [200, 201]
capabilities: [read, write, network, controller]
options:
  - name: url
    required: true
    description: An http:// or https:// address.
  - name: method
    default: GET
    description: The request's method.
  - name: body
    type: raw
    controller: {folder: files, unless: remote_src, key: filename}
    description: >-
      A string, or data for body_format to encode. In a multipart form, a field is a string, or a dict with filename,
      content, mime_type and multipart_encoding.
  - name: body_format
    default: raw
    choices: [raw, json, form-urlencoded, form-multipart]
    description: How the body is encoded, which also sets Content-Type.
  - name: src
    type: path
    controller: {folder: files, unless: remote_src}
    description: A file to send as the body.
  - name: remote_src
    type: bool
    default: false
    description: src, and the files of a multipart form, are on the target.
  - name: status_code
    type: list
    elements: int
    default: [200]
    description: The statuses that count as success. -1 stands for no response.
  - name: return_content
    type: bool
    default: false
    description: Return the body as content.
  - name: dest
    type: path
    description: >-
      A file or folder on the target to save the body in. If the file is there, only newer content is asked for.
  - name: force
    type: bool
    default: false
    description: Ask for fresh content, whatever dest or a cache has.
  - name: follow_redirects
    default: safe
    choices: [all, safe, urllib2, none, "yes", "no"]
    description: >-
      Which redirects to follow. safe is those of GET and HEAD, and urllib2 also those that turn a POST into a GET.
  - name: creates
    type: path
    description: Make no request if this path exists.
  - name: removes
    type: path
    description: Make no request unless this path exists.
  - name: timeout
    type: int
    default: 30
    description: How many seconds the server may stay silent.
  - name: url_username
    aliases: [user]
    description: The user, for basic or digest authentication.
  - name: ca_path
    type: path
    description: A PEM file on the target with the authorities to trust, in place of the system's.
  - name: unix_socket
    type: path
    description: A Unix socket to call in place of the URL's host.
  - include: request.yml
  - include: ../../shared/attributes.yml
mutually_exclusive:
  - [body, src]
module:
  edits: ["{dest}"]
  returns:
    - name: status
      description: >-
        The status, or -1 if there was no response. Each header is returned too, in lower case with underscores.
    - name: content
      description: The body, with return_content.
    - name: json
      description: The parsed body, if the server calls it JSON.
    - name: cookies
      description: The cookies that were set, as a dict. cookies_string has them in the form of a Cookie header.
    - name: url
      description: The address that answered.
    - name: redirected
      description: Whether a redirect was followed.
    - name: path
      description: The saved file, with dest.
    - name: elapsed
      description: The seconds that it took.
