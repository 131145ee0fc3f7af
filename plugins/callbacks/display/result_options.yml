- name: result_format
  description: How results are written.
  type: str
  default: json
  choices: [json, yaml]
  env: [ANSIBLE_CALLBACK_RESULT_FORMAT]
  config: [defaults.callback_result_format]
- name: pretty_results
  description: Put ease of reading first. JSON is then always indented, and YAML writes text of several lines as a block. It is on for YAML unless set.
  type: bool
  env: [ANSIBLE_CALLBACK_FORMAT_PRETTY]
  config: [defaults.callback_format_pretty]
- name: result_indentation
  description: The spaces for each level of a result.
  type: int
  default: 4
  env: [ANSIBLE_CALLBACK_RESULT_INDENTATION]
  config: [defaults.callback_result_indentation]
