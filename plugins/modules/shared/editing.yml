# The options of package textfile, besides those in attributes.yml and writing.yml.
- name: path
  type: path
  required: true
  aliases: [dest, destfile, name]
  description: The file to edit. A link is followed.
- name: encoding
  default: utf-8
  description: The file's character set. A file that is not valid in it is left alone, and the task fails.
