- name: defaults
  expect:
    result: {value: null, text: "", bytes: 0, next: 1, half: 0, not_flag: true, family: "", check: false, diffing: true, calls: 1}

- name: any JSON goes through unchanged
  args:
    value: &value
      - {}
      - []
      - ""
      - [null, true, false, 0, -7, 1.5, -2.5e-10, 1.0e+300, 9007199254740993, 123456789012345678901234567890]
      - {"quote\"d": {"": [[["deep"]]], "é": "\\ \" \n \r \t \b \f \x01 \x7f / < > & \u2028 \U0001F600"}}
  expect:
    result: {value: *value}

- name: text is read as UTF-8
  args: {text: "a\"\\\n\t\x01é€\U0001F600"}
  expect:
    result: {text: "a\"\\\n\t\x01é€\U0001F600", bytes: 15}

- name: numbers keep all 64 bits
  args: {count: 9007199254740992, ratio: 0.25, flag: true}
  expect:
    result: {next: 9007199254740993, half: 0.125, not_flag: false}

- name: negative numbers
  args: {count: -9007199254740994, ratio: -3.0e+40}
  expect:
    result: {next: -9007199254740993, half: -1.5e+40}

- name: facts come in and go out, with warnings
  facts: {os_family: Debian}
  expect:
    result: {family: Debian, ansible_facts: {probed: true}, warnings: [first, second]}

- name: an integer beyond 64 bits is an error
  args: {count: 100000000000000000000}
  expect:
    error: probe
