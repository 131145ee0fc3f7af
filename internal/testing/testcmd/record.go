package testcmd

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const recordedFrom = "2.20."

// CheckReference stops a test that would record answers from another version of ansible-core. An empty program, which
// records nothing, passes.
func CheckReference(t testing.TB, program string) {
	t.Helper()
	if program == "" {
		return
	}
	version, err := exec.Command(program, "--version").Output()
	if !strings.Contains(string(version), "[core "+recordedFrom) {
		t.Fatalf("answers are recorded from ansible-core %sx, and %s is %.40q (%v)", recordedFrom, program, version, err)
	}
}

// WriteJSON stores recorded answers, one value on each line.
func WriteJSON(path string, answers any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(answers); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}

// ReadJSON reads what WriteJSON stored.
func ReadJSON(path string, answers any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, answers)
}
