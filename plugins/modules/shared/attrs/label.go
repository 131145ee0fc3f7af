package attrs

import (
	"errors"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// LabelParts splits an SELinux label into user, role, type and, if it has one, level.
func LabelParts(label string) []string { return strings.SplitN(label, ":", 4) }

// label returns what the label old must become, or "" if it stays. A file without one is not under SELinux.
func (s *Setter) label(old string) (string, error) {
	if old == "" {
		return "", nil
	}
	parts := LabelParts(old)
	for i, part := range []string{s.args.SEUser, s.args.SERole, s.args.SEType, s.args.SELevel} {
		if part == "_default" {
			return "", errors.New("_default is not supported for seuser, serole, setype or selevel: name the value, or run restorecon")
		}
		if part != "" && i < len(parts) {
			parts[i] = part
		}
	}
	if label := strings.Join(parts, ":"); label != old {
		return label, nil
	}
	return "", nil
}

func (s *Setter) planLabel(p *Plan, file *abi.File) (err error) {
	if p.Context, err = s.label(file.Context); p.Context != "" {
		p.Note("secontext", LabelParts(file.Context), LabelParts(p.Context))
	}
	return err
}
