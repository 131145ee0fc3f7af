name: community.general.alternatives
kind: module
summary: Install, select or remove an alternative with update-alternatives
example: |
  - community.general.alternatives: {name: editor, path: /usr/bin/vim.basic}
capabilities: [read, execute]
options:
  - {name: name, required: true, description: "The name that the alternatives share, such as editor."}
  - {name: path, type: path, description: The program that this alternative is.}
  - {name: family, description: "The alternative's family, on Red Hat and its kin. It can select one in place of path."}
  - {name: link, type: path, description: "The link that leads to the choice. Debian needs it for a new name, and Red Hat for each new alternative."}
  - {name: priority, type: int, description: The highest wins in automatic mode. A new alternative has 50.}
  - name: state
    default: selected
    choices: [present, selected, auto, absent]
    description: All but absent install the alternative. Then selected chooses it, and auto leaves the choice to the priorities.
  - name: subcommands
    aliases: [slaves]
    type: list
    elements: dict
    description: Other links that switch with this one.
    options:
      - {name: name, required: true, description: The name of the other link's alternatives.}
      - {name: path, type: path, required: true, description: Where it leads for this alternative.}
      - {name: link, type: path, required: true, description: The other link.}
required_one_of: [[path, family]]
module:
  edits: [/etc/alternatives]
  check_mode: true
  diff_mode: true
