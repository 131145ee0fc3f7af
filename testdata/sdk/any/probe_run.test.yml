- name: arguments arrive as they are
  args: {argv: [printf, "%s|", "a b", "$HOME", "", "é\""]}
  expect:
    result: {code: 0, out: "a b|$HOME||é\"|", err: ""}

- name: a failure keeps the result's other keys
  args: {argv: [sh, -c, "echo why >&2; exit 3"]}
  expect:
    error: the program failed
    result: {code: 3, out: "", err: "why\n"}

- name: a signal is a negative code
  args: {argv: [sh, -c, "kill -9 $$"]}
  expect: {error: the program failed, result: {code: -9}}

- name: a program that cannot start is an error
  args: {argv: [./missing]}
  expect: {error: missing}

- name: a stand-in answers for a program
  args: {argv: [no-such-program, --status]}
  exec:
    - {argv: [no-such-program, --status], runs: [first], code: 3, stdout: stopped, stderr: é}
  expect: {error: the program failed, result: {code: 3, out: stopped, err: é}}

- name: a program that the case does not list is not run
  args: {argv: [touch, made]}
  exec: []
  expect: {error: does not list under exec, files: {made: null}}
