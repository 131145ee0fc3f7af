- name: all values keep their types, and keys their order
  value: &value
    z: [null, true, false, 0, -7, 1.0, 1.5, -2.5e-10, 1.0e+300, 9007199254740993, 123456789012345678901234567890, "1"]
    a: [{}, [], "", "{{ 1 + 1 }}"]
    "quote\"d": {"": [[["deep"]]], "é": "\\ \" \n \r \t \b \f \x01 \x7f / < > & \u2028 \U0001F600"}
  expect: {value: *value}

- name: so do those that JSON has no form for
  value: &tagged
    - {"!date": "2024-02-29"}
    - {"!datetime": "2024-02-29T12:00:00.250000+01:00"}
    - {"!timedelta": 1500000}
    - {"!float": -inf}
    - {"!bytes": AP8=}
    - {"!text": /w==}
    - {"!pairs": [[80, http], ["80", text], [null, [1]]]}
  expect: {value: *tagged}

- {name: null is a value, value: null, expect: {value: null}}
- {name: so is false, value: false, expect: {value: false}}
