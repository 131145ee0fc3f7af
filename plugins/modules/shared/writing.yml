# The options of package filewrite, besides those in attributes.yml.
- name: backup
  type: bool
  default: false
  description: Keep the old file beside the new one, with the time in its name.
- name: validate
  description: A command that must accept the new content before it is put in place. %s stands for its file. No shell is used.
