name: community.general.ufw
kind: module
summary: Manage the firewall ufw
description: >-
  A task may have several of state, default, rule and logging, which are applied in that order. While the firewall is off,
  ufw shows neither its policies nor its logging, so default then reports no change, and logging always one.
example: |
  - community.general.ufw:
      rule: allow
      port: "22"
      proto: tcp
capabilities: [read, execute]
options:
  - {name: state, choices: [enabled, disabled, reloaded, reset], description: "Turn the firewall on or off, now and at boot; load it again; or restore the package's settings."}
  - {name: default, aliases: [policy], choices: [allow, deny, reject], description: What happens to packets that no rule matches.}
  - {name: logging, choices: ["on", "off", low, medium, high, full], description: How much is logged.}
  - {name: rule, choices: [allow, deny, limit, reject], description: What the rule does with the packets that it matches.}
  - {name: direction, choices: [in, incoming, out, outgoing, routed], description: "in or out for a rule, and one of the others for default."}
  - {name: delete, type: bool, default: false, description: Remove the rule.}
  - {name: route, type: bool, default: false, description: The rule is for forwarded packets.}
  - {name: insert, type: int, description: "The rule's number, counted from insert_relative_to. Past the last rule, it goes last."}
  - {name: insert_relative_to, default: zero, choices: [zero, first-ipv4, last-ipv4, first-ipv6, last-ipv6], description: The rule whose number is added to insert.}
  - {name: interface, aliases: [if], description: The interface in the given direction.}
  - {name: interface_in, aliases: [if_in], description: The interface that packets come in on.}
  - {name: interface_out, aliases: [if_out], description: The interface that packets leave on.}
  - {name: log, type: bool, default: false, description: Log the connections that the rule matches.}
  - {name: from_ip, aliases: [from, src], default: any, description: The source address or network.}
  - {name: from_port, description: "The source port, or a range such as 8000:8010."}
  - {name: to_ip, aliases: [dest, to], default: any, description: The destination address or network.}
  - {name: to_port, aliases: [port], description: "The destination port, or a range."}
  - {name: proto, aliases: [protocol], choices: [any, tcp, udp, ipv6, esp, ah, gre, igmp, vrrp], description: The protocol.}
  - {name: name, aliases: [app], description: "An application profile, in place of ports."}
  - {name: comment, description: A note on the rule.}
mutually_exclusive: [[name, proto, logging], [direction, interface_in], [direction, interface_out]]
required_one_of: [[state, default, rule, logging]]
required_by: {interface: [direction]}
module:
  edits: [/etc/ufw, /etc/default/ufw]
  check_mode: true
  returns:
    - {name: commands, description: The runs of ufw.}
    - {name: msg, description: The firewall's status afterwards.}
