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
