package inventory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

const metaKey = "_meta"

func (s *source) readScript() error {
	if info, err := os.Stat(s.path); err != nil || info.Mode()&0o111 == 0 || !info.Mode().IsRegular() {
		return errOtherFormat
	}
	if s.Passed != nil && isProgram(s.path) {
		return errors.New("it is a program, and a check runs none")
	} else if s.Passed != nil {
		return errOtherFormat
	}
	listing, err := s.runScript("--list")
	if err != nil {
		return err
	}
	if err := s.addListing(listing); err != nil {
		return err
	}
	if meta, _ := listing.Value(metaKey).(*value.Map); meta.Has("hostvars") {
		return nil
	}
	for _, n := range s.listed {
		vars, err := s.runScript("--host", n.Name)
		if err != nil {
			return err
		}
		s.setVars(n.vars, vars)
	}
	return nil
}

// isProgram tells a script or a binary from a file that merely may be executed.
func isProgram(path string) bool {
	content := bounded.Head(path, 1<<16) // What cannot be read cannot be run as a script.
	return bytes.HasPrefix(content, []byte("#!")) || bytes.IndexByte(content, 0) >= 0
}

func (s *source) runScript(args ...string) (*value.Map, error) {
	var stderr bounded.Remarks
	cmd := exec.Command(s.path, args...)
	cmd.Stderr = &stderr
	output, err := bounded.Output(cmd)
	call, said := strings.Join(args, " "), strings.TrimSpace(stderr.String())
	switch {
	case errors.Is(err, syscall.ENOEXEC), errors.Is(err, syscall.EACCES):
		return nil, errOtherFormat
	case errors.Is(err, syscall.ENOENT):
		return nil, diag.Errorf(diag.Pos{}, "the script cannot be started").
			WithHint("the interpreter on its #! line must exist, and the line must not end in CRLF")
	case err != nil:
		return nil, fmt.Errorf("the script failed on %s: %w", call, errors.Join(err, nonEmpty(said)))
	case said != "" && config.InventoryScriptStderr.Get(s.Config):
		s.Warn.At(diag.In(s.path), "%s", said)
	}
	if args[0] == "--host" && len(bytes.TrimSpace(output)) == 0 {
		return value.NewMap(0), nil
	}
	if err := json.Unmarshal(output, &struct{}{}); err != nil {
		return nil, fmt.Errorf("the script's answer to %s is not a JSON object: %w", call, err)
	}
	answer, err := s.Loader.Parse(s.path+" "+call, output)
	object, _ := answer.(*value.Map)
	return object, err
}

func nonEmpty(message string) error {
	if message == "" {
		return nil
	}
	return errors.New(message)
}

// isListing reports whether a document is what a script or --list prints, rather than a YAML inventory.
func isListing(document *value.Map) bool {
	meta, _ := document.Value(metaKey).(*value.Map)
	return meta.Has("hostvars")
}

// addListing adds groups whose hosts and children are lists of plain names. It records the hosts in s.listed.
func (s *source) addListing(listing *value.Map) error {
	for name, body := range listing.Named() {
		if name == metaKey {
			continue
		}
		if err := s.listedGroup(name, body); err != nil {
			return diag.At(listing.KeyPos(name), fmt.Errorf("the group %s: %w", name, err))
		}
	}
	meta, ok := asMapping(listing.Value(metaKey))
	hostvars, valid := asMapping(meta.Value("hostvars"))
	if !ok || !valid {
		return errors.New("_meta and its hostvars must be objects")
	}
	seen, mentions := map[*node]bool{}, s.listed
	s.listed = nil
	for _, n := range mentions {
		if seen[n] {
			continue
		}
		seen[n], s.listed = true, append(s.listed, n)
		vars, ok := asMapping(hostvars.Value(n.Name))
		if !ok {
			return fmt.Errorf("the hostvars of %s must be an object", n.Name)
		}
		if vars != nil {
			s.setVars(n.vars, vars)
		}
	}
	return nil
}

func (s *source) listedGroup(name string, content any) error {
	gr, err := s.addGroup(name)
	if err != nil {
		return err
	}
	body, isObject := content.(*value.Map)
	if !isObject {
		body = value.MapOf("hosts", content)
	} else if body.Len() > 0 && !body.Has("hosts") && !body.Has("vars") && !body.Has("children") {
		s.Warn.Deprecated(diag.In(s.path), "%s has no hosts, vars or children, so it is read as one host and its variables", name)
		body = value.MapOf("hosts", value.NewList(name), "vars", body)
	}
	hosts, err := nameList(body, "hosts")
	if err != nil {
		return err
	}
	for _, host := range hosts {
		s.listed = append(s.listed, s.addHost(gr, host, 0, nil))
	}
	return s.addVarsAndChildren(gr, body)
}

// addVarsAndChildren reads a group's vars, and its children as a list of names.
func (s *source) addVarsAndChildren(gr *group, body *value.Map) error {
	if given, ok := body.Get("vars"); ok {
		vars, ok := given.(*value.Map)
		if !ok {
			return errors.New("vars must be a mapping")
		}
		if err := s.setGroupVars(gr, vars); err != nil {
			return err
		}
	}
	children, err := nameList(body, "children")
	if err != nil {
		return err
	}
	for _, name := range children {
		if _, err := s.addChild(gr, s.ensureGroup(s.groupName(name))); err != nil {
			return err
		}
	}
	return nil
}

// nameList returns the strings of the list under key, if there is one.
func nameList(body *value.Map, key string) ([]string, error) {
	items, ok := value.Seq(body.Value(key))
	if !ok && body.Has(key) {
		return nil, fmt.Errorf("%s must be a list of names", key)
	}
	names := make([]string, len(items))
	for i, item := range items {
		if names[i], _ = value.Source(item); names[i] == "" {
			return nil, fmt.Errorf("%s holds %s, which is not a name", key, value.Repr(item))
		}
	}
	return names, nil
}
