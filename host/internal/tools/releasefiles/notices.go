package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// shipped lists the programs in a release, for each platform. The agent and the plugins are inside the command.
var shipped = map[string][]string{
	"linux/amd64":  {"./cmd/playwarden", "./host/internal/target/agent/..."},
	"darwin/arm64": {"./cmd/playwarden"},
	"wasip1/wasm":  {"./plugins/..."},
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents|attrib)[^.]*(\.txt|\.md)?$`)

// addNotices gathers the licences of Go and of each module that is linked in, since they ask to go with binaries.
func (f files) addNotices() error {
	goroot, err := goTool(nil, "env", "GOROOT")
	if err != nil {
		return err
	}
	folders := map[string]string{"Go's runtime and standard library": strings.TrimSpace(goroot)}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	for platform, packages := range shipped {
		goos, goarch, _ := strings.Cut(platform, "/")
		listed, err := goTool([]string{"GOOS=" + goos, "GOARCH=" + goarch}, append([]string{"list", "-deps", "-f", format}, packages...)...)
		if err != nil {
			return err
		}
		for line := range strings.Lines(listed) {
			name, dir, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			folders[name] = dir
		}
	}
	text := bytes.NewBufferString("Playwarden's binary contains the following works of others, under these terms.\n")
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if err := appendNotices(text, name, folders[name]); err != nil {
			return err
		}
	}
	f["THIRD-PARTY-NOTICES.txt"] = text.Bytes()
	return nil
}

func appendNotices(text *bytes.Buffer, name, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !noticeName.MatchString(e.Name()) })
	if len(entries) == 0 {
		return fmt.Errorf("%s has no licence file in %s", name, dir)
	}
	for _, entry := range entries {
		notice, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(text, "\n======== %s: %s\n\n%s\n", name, entry.Name(), bytes.TrimSpace(notice))
	}
	return nil
}

func goTool(env []string, args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(output), nil
}
