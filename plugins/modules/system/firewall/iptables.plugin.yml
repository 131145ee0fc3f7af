name: ansible.builtin.iptables
kind: module
summary: Add or remove a rule of the packet filter
description: >-
  It changes the rules that the kernel has now, and saves nothing for the next boot. A value that picks packets may
  start with ! to pick the others.
example: |
  - ansible.builtin.iptables:
      chain: INPUT
      protocol: tcp
      destination_port: 22
      ctstate: NEW
      jump: ACCEPT
capabilities: [execute]
options:
  - {name: table, default: filter, choices: [filter, nat, mangle, raw, security], description: The table.}
  - {name: chain, description: The chain. Only flush can do without one.}
  - {name: state, default: present, choices: [absent, present], description: Whether the chain has the rule.}
  - {name: action, default: append, choices: [append, insert], description: Whether a new rule goes last or first. An old one is not moved.}
  - {name: rule_num, description: "With insert, the new rule's place, counted from 1."}
  - {name: ip_version, default: ipv4, choices: [ipv4, ipv6, both], description: "Whether iptables, ip6tables or both are run."}
  - {name: flush, type: bool, default: false, description: "Only empty the chain, or the table. This always reports a change."}
  - {name: policy, choices: [ACCEPT, DROP, QUEUE, RETURN], description: Only set what a built-in chain does with the packets that no rule decides.}
  - {name: chain_management, type: bool, default: false, description: "Create a missing chain, or with absent and no rule delete it."}
  - {name: wait, description: How many seconds to wait for another program's lock on the tables.}
  - {name: numeric, type: bool, default: false, description: "Changes nothing, since addresses are never turned into names."}

  - {name: protocol, description: "The protocol, such as tcp."}
  - {name: source, description: The sender's address or network.}
  - {name: destination, description: The receiver's address or network.}
  - {name: src_range, description: "The sender's addresses, as FIRST-LAST."}
  - {name: dst_range, description: "The receiver's addresses, as FIRST-LAST."}
  - {name: source_port, description: "The sender's port, or FIRST:LAST."}
  - {name: destination_port, description: "The receiver's port, or FIRST:LAST."}
  - {name: destination_ports, type: list, elements: str, default: [], description: Several ports or ranges of the receiver.}
  - {name: in_interface, description: The interface that the packet came in by.}
  - {name: out_interface, description: The interface that it will leave by.}
  - {name: fragment, description: "With true, only the later fragments of a packet. With !, all but those."}
  - {name: match, type: list, elements: str, default: [], description: Extensions to load.}
  - {name: ctstate, type: list, elements: str, default: [], description: "States of the connection, such as NEW."}
  - {name: syn, default: ignore, choices: [ignore, match, negate], description: "Only packets that open a connection, or only the others."}
  - name: tcp_flags
    type: dict
    description: The TCP flags.
    options:
      - {name: flags, type: list, elements: str, description: Those to look at.}
      - {name: flags_set, type: list, elements: str, description: Those of them that must be set.}
    required_together: [[flags, flags_set]]
  - {name: icmp_type, description: "The type of ICMP message, by name or number."}
  - {name: match_set, description: A set that ipset made.}
  - {name: match_set_flags, choices: [src, dst, "src,dst", "dst,src", "dst,dst", "src,src"], description: Which ends are looked up in it.}
  - {name: limit, description: "The most packets on average, such as 5/minute."}
  - {name: limit_burst, description: How many pass before that limit applies.}
  - {name: uid_owner, description: The local user who sends.}
  - {name: gid_owner, description: The local group that sends.}
  - {name: comment, description: A comment. It is part of the rule.}

  - {name: jump, description: "The target, such as ACCEPT, or a chain."}
  - {name: goto, description: "A chain to go on in, without coming back."}
  - {name: reject_with, description: The answer to the sender. The target is then REJECT by default.}
  - {name: log_prefix, description: Text that starts each line of the log. The target is then LOG by default.}
  - name: log_level
    choices: ["0", "1", "2", "3", "4", "5", "6", "7", emerg, alert, crit, error, warning, notice, info, debug]
    description: The priority in the log. The target is then LOG by default.
  - {name: to_destination, description: The new receiver for DNAT.}
  - {name: to_source, description: The new sender for SNAT.}
  - {name: to_ports, description: The new ports for REDIRECT or MASQUERADE.}
  - {name: gateway, description: Where TEE sends its copies.}
  - {name: set_dscp_mark, description: The DSCP value to set. The target is then DSCP by default.}
  - {name: set_dscp_mark_class, description: "The same, by the name of its class."}
  - {name: set_counters, description: "The packets and bytes that a new rule starts with, with a space between."}
mutually_exclusive: [[set_dscp_mark, set_dscp_mark_class], [flush, policy]]
required_together: [[match_set, match_set_flags]]
required_if:
  - {option: jump, value: TEE, requires: [gateway]}
module:
  edits: [/run/xtables.lock]
  check_mode: true
  returns:
    - {name: rule, description: The rule as arguments of iptables.}
