package pluginbuild

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const sdkFolder = "sdk"

// sourceEndings are those of the files in the SDKs for other languages than Go, each of which has a folder in sdk.
var sourceEndings = []string{".rs", ".toml", ".c", ".h", ".zig", ".ts"}

// packSDKs returns the archive that index.SDKFile describes. The same sources always give the same bytes.
func packSDKs(repository fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	pack := func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"target", "node_modules", "testdata", ".zig-cache"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || packedName(file) == "":
			return nil
		}
		content, err := fs.ReadFile(repository, file)
		if err != nil {
			return err
		}
		w, err := archive.CreateHeader(&zip.FileHeader{Name: packedName(file), Method: zip.Store})
		if err == nil {
			_, err = w.Write(content)
		}
		return err
	}
	for _, folder := range []string{"abi", sdkFolder} {
		if err := fs.WalkDir(repository, folder, pack); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

// packedName returns the name in the archive for a file of the repository, or "" if it has no place there.
func packedName(file string) string {
	switch ending := path.Ext(file); {
	case ending == ".go" && !strings.HasSuffix(file, "_test.go"):
		return "go/" + file
	case slices.Contains(sourceEndings, ending):
		return strings.TrimPrefix(file, sdkFolder+"/")
	}
	return ""
}
