package pull

import (
	"encoding/json"
	"fmt"
)

// Checkout says how the repository is fetched.
type Checkout struct {
	// Module is git, subversion, hg or bzr.
	Module             string
	URL, Dir, Revision string
	Full, Clean        bool
	// These are for Git, and the others refuse them.
	KeyFile                                      string
	AcceptHostKey, VerifyCommit, TrackSubmodules bool
}

// shortNames has the name of each system's own folder in a checkout, without its dot.
var shortNames = map[string]string{"git": "git", "subversion": "svn", "hg": "hg", "bzr": "bzr"}

// arguments returns the module's, as JSON, so that no URL or path can be taken for more than one.
func (c Checkout) arguments() (string, error) {
	if shortNames[c.Module] == "" {
		return "", fmt.Errorf("--module-name is git, subversion, hg or bzr, not %q", c.Module)
	}
	if c.Module != "git" && (c.AcceptHostKey || c.VerifyCommit || c.TrackSubmodules) {
		return "", fmt.Errorf("--accept-host-key, --verify-commit and --track-subs are for git, not for %s", c.Module)
	}
	args := map[string]any{"name": c.URL, "dest": c.Dir, "force": c.Clean}
	set := func(key string, v any, wanted bool) {
		if wanted {
			args[key] = v
		}
	}
	set("version", c.Revision, c.Revision != "") // Every one of the modules takes that name.
	set("export", true, c.Module == "subversion" && !c.Full)
	set("depth", 1, c.Module == "git" && !c.Full)
	set("key_file", c.KeyFile, c.Module == "git" && c.KeyFile != "")
	set("accept_hostkey", true, c.AcceptHostKey)
	set("verify_commit", true, c.VerifyCommit)
	set("track_submodules", true, c.TrackSubmodules)
	text, err := json.Marshal(args)
	return string(text), err
}
