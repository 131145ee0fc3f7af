- name: all succeed
  files: {first: "", second: "", third: ""}
  expect: {result: {codes: ["", "", ""]}}

- name: a failure stops the rest, unless it was a try
  files: {third: ""}
  expect: {result: {codes: [not_found, not_found, skipped]}}
