package firewall

import "errors"

// zoneSettings are the parameters that say what to enable or disable in a zone of firewalld. A task has at most one.
type zoneSettings struct {
	Service       *string `json:"service"`
	Port          *string `json:"port"`
	Protocol      *string `json:"protocol"`
	RichRule      *string `json:"rich_rule"`
	Source        *string `json:"source"`
	Interface     *string `json:"interface"`
	ICMPBlock     *string `json:"icmp_block"`
	ICMPInversion *bool   `json:"icmp_block_inversion"`
	Forward       *bool   `json:"forward"`
	Masquerade    *bool   `json:"masquerade"`
	PortForward   []struct {
		Port   string `json:"port"`
		Proto  string `json:"proto"`
		ToPort string `json:"toport"`
		ToAddr string `json:"toaddr"`
	} `json:"port_forward"`
}

// A zoneSetting is one of them, in the words of firewall-cmd.
type zoneSetting struct {
	kind, value string
	// inverted says that a switch was given as false, so that enabling it turns it off.
	inverted bool
}

func (s *zoneSetting) option(verb string) string {
	if s.value == "" {
		return "--" + verb + "-" + s.kind
	}
	return "--" + verb + "-" + s.kind + "=" + s.value
}

func (z *zoneSettings) setting() (*zoneSetting, error) {
	for kind, value := range map[string]*string{
		"service": z.Service, "port": z.Port, "protocol": z.Protocol, "rich-rule": z.RichRule, "source": z.Source,
		"interface": z.Interface, "icmp-block": z.ICMPBlock,
	} {
		if value != nil && *value == "" {
			return nil, errors.New("the " + kind + " is empty")
		} else if value != nil {
			return &zoneSetting{kind: kind, value: *value}, nil
		}
	}
	for kind, on := range map[string]*bool{"icmp-block-inversion": z.ICMPInversion, "forward": z.Forward, "masquerade": z.Masquerade} {
		if on != nil {
			return &zoneSetting{kind: kind, inverted: !*on}, nil
		}
	}
	if z.PortForward == nil {
		return nil, nil
	} else if len(z.PortForward) != 1 {
		return nil, errors.New("port_forward takes one entry: loop over the task for more")
	}
	forward := z.PortForward[0]
	value := "port=" + forward.Port + ":proto=" + forward.Proto + ":toport=" + forward.ToPort
	if forward.ToAddr != "" {
		value += ":toaddr=" + forward.ToAddr
	}
	return &zoneSetting{kind: "forward-port", value: value}, nil
}
