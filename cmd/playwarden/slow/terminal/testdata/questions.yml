- hosts: all
  gather_facts: false
  vars_prompt:
    - {name: colour, prompt: Colour, default: red, private: false}
    - {name: token, prompt: Token, confirm: true}
  tasks:
    - name: Wait
      shell: until [ -e {{ inventory_hostname }} ]; do sleep 0.1; done
    - {name: Ask, pause: {prompt: Name}, register: who}
    - {name: Ask in secret, pause: {prompt: PIN, echo: false}, register: pin}
    - name: Check
      assert:
        that:
          - fixed | default(false)
          - colour == 'red' and token == 'hush hush' and who.user_input == 'Zoë' and pin.user_input == '90210'
      debugger: on_failed
