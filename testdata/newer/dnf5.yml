- {dnf5: "{{ step.0 }}", check_mode: true, register: check, ignore_errors: true}
- {dnf5: "{{ step.0 }}", register: real, ignore_errors: true}
- {shell: "rpm -qa --qf '%{NAME}-%{VERSION}\\n' | sort | xargs", register: installed}
- assert:
    that: [outcome == step.1, check is changed == real is changed, installed.stdout == step.2]
    fail_msg: "{{ step }} gave {{ outcome }}, in check mode changed={{ check is changed }}, and left {{ installed.stdout }}"
  vars: {outcome: "{{ 'failed' if real is failed else 'changed' if real is changed else 'ok' }}"}
