name: ansible.posix.firewalld
kind: module
summary: Change a zone of firewalld
description: >-
  A task enables or disables one thing in a zone, or else creates or deletes the zone. It runs firewall-cmd, or
  firewall-offline-cmd while firewalld is stopped.
example: |
  - ansible.posix.firewalld: {service: https, state: enabled, permanent: true, immediate: true}
capabilities: [execute]
options:
  - {name: state, required: true, choices: [absent, disabled, enabled, present], description: present and absent are only for a zone or its target.}
  - {name: zone, description: The zone. Without one it is firewalld's default.}
  - {name: permanent, type: bool, default: false, description: Change the configuration on disk.}
  - {name: immediate, type: bool, default: false, description: Change the one in force. That is always so without permanent.}
  - {name: offline, type: bool, default: false, description: Pass over immediate if firewalld is not running.}
  - {name: timeout, type: int, default: 0, description: How many seconds an addition stays in force. Sources and interfaces have no limit.}
  - {name: service, description: A service that firewalld knows.}
  - {name: port, description: "A port or a range with its protocol, such as 8000-8010/tcp."}
  - {name: protocol, description: A whole protocol.}
  - {name: rich_rule, description: A rule in firewalld's rich language.}
  - {name: source, description: An address or network that belongs to the zone.}
  - {name: interface, description: An interface that belongs to the zone. It leaves any other.}
  - {name: icmp_block, description: A type of ICMP message to block.}
  - {name: icmp_block_inversion, type: bool, description: Block all other types instead.}
  - {name: forward, type: bool, description: Forward packets within the zone.}
  - {name: masquerade, type: bool, description: Give forwarded packets this host's address.}
  - {name: target, choices: [default, ACCEPT, DROP, "%%REJECT%%"], description: What becomes of packets that no rule decides.}
  - name: port_forward
    type: list
    elements: dict
    description: One port to forward.
    options:
      - {name: port, required: true, description: The port that packets come to.}
      - {name: proto, required: true, choices: [udp, tcp], description: Their protocol.}
      - {name: toport, required: true, description: The port that they go to.}
      - {name: toaddr, description: "The address that they go to, if it is not this host's."}
mutually_exclusive:
  - [service, port, protocol, rich_rule, source, interface, icmp_block, icmp_block_inversion, forward, masquerade, target, port_forward]
module:
  edits: [/etc/firewalld]
  check_mode: true
