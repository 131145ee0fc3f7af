// Package scaffold makes the folder of a new plugin: working code, a manifest, test cases and a copy of the SDK.
package scaffold

import (
	"archive/zip"
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/quickjs"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin/index"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

// templates has a folder for each language, and the folder "any" for all of them. A file directly in one is for every
// kind of plugin, and one in its folder KIND for that kind. Names lose the ending .tmpl, which keeps tools from taking
// the files for this repository's own. In names and content, PLUGIN_NAME stands for the plugin's name,
// SCRIPT_ENDING for js or ts, and QUICKJS_VERSION for that of the npm package.
//
//go:embed all:templates
var templates embed.FS

// Languages lists those that New accepts.
var Languages = []string{"go", "rust", "c", "zig", "assemblyscript", "javascript", "typescript"}

// scriptEndings has the languages that share the SDK and the templates of JavaScript, whose types are inferred.
var scriptEndings = map[string]string{"javascript": "js", "typescript": "ts"}

var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

// New makes the folder dir, whose last part is the plugin's name. The folder appears whole or not at all.
func New(kind, language, dir string) error {
	dir = filepath.Clean(dir)
	name := filepath.Base(dir)
	if err := check(kind, language, name); err != nil {
		return err
	}
	if _, err := os.Lstat(dir); err == nil {
		return diag.Errorf(diag.In(dir), "this is there already").WithHint("choose another name, or move it away")
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".new-")
	if err != nil {
		return diag.Errorf(diag.In(dir), "cannot make this folder: %w", errors.Unwrap(err))
	}
	defer os.RemoveAll(scratch)
	draft := filepath.Join(scratch, name)
	ending, isScript := scriptEndings[language]
	if isScript {
		language = "javascript"
	}
	placeholders := strings.NewReplacer("PLUGIN_NAME", name, "SCRIPT_ENDING", ending, "QUICKJS_VERSION", quickjs.Version)
	if err := copySDK(language, filepath.Join(draft, pluginbuild.CarriedSDK)); err != nil {
		return err
	}
	for _, folder := range []string{"any", language} {
		if err := fillIn(path.Join("templates", folder), kind, draft, placeholders); err != nil {
			return err
		}
	}
	if isScript {
		// An editor then knows the options before the first build.
		if _, err := pluginbuild.DeclareOptions(draft); err != nil {
			return err
		}
	}
	return os.Rename(draft, dir)
}

func check(kind, language, name string) error {
	switch row := kinds.Of(abi.Kind(kind)); {
	case row == nil:
		return diag.Errorf(diag.Pos{}, "%q is not a kind of plugin", kind).
			WithHint("choose one of %s", strings.Join(kinds.Names(), ", ")).Suggest(kind, kinds.Names())
	case !slices.Contains(Languages, language):
		return diag.Errorf(diag.Pos{}, "there is no SDK for the language %q", language).
			WithHint("choose one of %s; for any other, see docs/abi.md", strings.Join(Languages, ", "))
	case !validName.MatchString(name):
		return diag.Errorf(diag.Pos{}, "a plugin cannot be named %q", name).WithHint("start with a letter, and go on with letters, digits and _")
	case row.Reserves(name):
		return diag.Errorf(diag.Pos{}, "the name %s belongs to the playbook language", name).WithHint("choose another")
	case row.InTemplates && strings.Contains(name, "-"):
		return diag.Errorf(diag.Pos{}, "a template cannot call a %s with a - in its name", kind).WithHint("name it %s", strings.ReplaceAll(name, "-", "_"))
	case row.OptionsAreVariables && strings.Contains(name, "-"):
		return diag.Errorf(diag.Pos{}, "a %s's options are variables that start with its name, so that cannot have a -", kind).
			WithHint("name it %s", strings.ReplaceAll(name, "-", "_"))
	}
	return nil
}

func copySDK(language, to string) error {
	file, err := builtin.Read(index.SDKFile)
	if err != nil {
		return diag.Errorf(diag.Pos{}, "this program was built without the SDKs").WithHint("run go generate ./... and build it again")
	}
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return err
	}
	sdk, err := fs.Sub(archive, language)
	if err != nil {
		return err
	}
	return os.CopyFS(to, sdk)
}

// fillIn writes the templates of one folder that are for a kind.
func fillIn(folder, kind, to string, placeholders *strings.Replacer) error {
	return fs.WalkDir(templates, folder, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		relative := strings.TrimPrefix(strings.TrimPrefix(file, folder+"/"), kind+"/")
		if first, _, _ := strings.Cut(relative, "/"); slices.Contains(kinds.Names(), first) {
			return nil
		}
		content, err := templates.ReadFile(file)
		if err != nil {
			return err
		}
		target := filepath.Join(to, placeholders.Replace(strings.TrimSuffix(relative, ".tmpl")))
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		return os.WriteFile(target, []byte(placeholders.Replace(string(content))), 0o666)
	})
}
