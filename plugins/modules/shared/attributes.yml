# The options of package attrs.
- name: mode
  type: raw
  description: >-
    The permissions, as quoted octal digits ('0644') or in chmod's symbolic form (u=rw,go=r). Without it a new file
    follows the umask and an old one keeps what it has.
- name: owner
  description: The owning user, by name or number.
- name: group
  description: The owning group, by name or number.
- name: seuser
  description: The user in the SELinux label. The value _default is refused on a labelled file.
- name: serole
  description: The role in the SELinux label. The value _default is refused on a labelled file.
- name: setype
  description: The type in the SELinux label. The value _default is refused on a labelled file.
- name: selevel
  description: The level in the SELinux label. The value _default is refused on a labelled file.
- name: attributes
  aliases: [attr]
  description: Flags as chattr takes them, such as +i. Without + or -, they replace the file's flags.
- name: unsafe_writes
  type: bool
  description: >-
    Write in place where the file cannot be replaced, as with a bind mount. Readers may then see half a file. It is off
    unless ANSIBLE_UNSAFE_WRITES is true in the target's environment.
