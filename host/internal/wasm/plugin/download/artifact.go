package download

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/signature"
)

// In a registry, a plugin is an artifact with a layer for its file, and perhaps one for its signature.
const (
	artifactType  = "application/vnd.playwarden.plugin.v1"
	wasmType      = "application/wasm"
	signatureType = "application/vnd.playwarden.plugin.signature.v1+minisign"

	maxManifestSize = 4 << 20
)

// pull fetches a plugin from a registry, by the digest if one is given.
func pull(ctx context.Context, source, digest string) (*File, error) {
	repository, err := openRepository(ctx, source)
	if err != nil {
		return nil, err
	}
	f := &File{Source: source}
	if digest != "" {
		repository.Reference.Reference = digest
	}
	if err := f.readArtifact(ctx, repository); err != nil {
		return nil, explain(repository, err)
	}
	return f, nil
}

func (f *File) readArtifact(ctx context.Context, repository *remote.Repository) error {
	described, body, err := repository.FetchReference(ctx, repository.Reference.ReferenceOrDefault())
	if err != nil {
		return err
	}
	defer body.Close()
	if described.Size > maxManifestSize {
		return fmt.Errorf("its manifest has more than %d MiB", maxManifestSize>>20)
	}
	text, err := content.ReadAll(body, described)
	if err != nil {
		return err
	}
	var artifact ocispec.Manifest
	if err := json.Unmarshal(text, &artifact); err != nil {
		return fmt.Errorf("its manifest is malformed: %w", err)
	}
	f.Digest = described.Digest.String()
	files, signatures := layersOf(&artifact, wasmType, ".wasm"), layersOf(&artifact, signatureType, signature.Ending)
	if len(files) != 1 {
		return fmt.Errorf("it is no plugin: it holds %d Wasm files, and not one", len(files))
	}
	if f.Content, err = readLayer(ctx, repository, files[0], manifest.MaxFileSize); err != nil || len(signatures) == 0 {
		return err
	}
	f.Signature, err = readLayer(ctx, repository, signatures[0], signature.MaxSize)
	return err
}

// layersOf goes by a layer's title too, which is all that `oras push` says about a file by default.
func layersOf(artifact *ocispec.Manifest, mediaType, ending string) []ocispec.Descriptor {
	var layers []ocispec.Descriptor
	for _, layer := range artifact.Layers {
		if layer.MediaType == mediaType || strings.HasSuffix(layer.Annotations[ocispec.AnnotationTitle], ending) {
			layers = append(layers, layer)
		}
	}
	return layers
}

func readLayer(ctx context.Context, repository *remote.Repository, layer ocispec.Descriptor, limit int64) ([]byte, error) {
	if err := layer.Digest.Validate(); err != nil {
		return nil, fmt.Errorf("its manifest is malformed: %w", err)
	}
	if layer.Size > limit {
		return nil, fmt.Errorf("a layer has %d bytes, and may have %d", layer.Size, limit)
	}
	return content.FetchAll(ctx, repository.Blobs(), layer)
}

// Push stores a file under the tag of its Source, and sets its Digest. The same file always gets the same digest.
func Push(ctx context.Context, f *File, version string) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	repository, err := openRepository(ctx, f.Source)
	if err != nil {
		return err
	}
	if repository.Reference.ValidateReferenceAsDigest() == nil {
		return diag.Errorf(diag.In(f.Source), "a plugin is pushed to a tag, and not to a digest")
	}
	if err := f.writeArtifact(ctx, repository, version); err != nil {
		return explain(repository, err)
	}
	return nil
}

func (f *File) writeArtifact(ctx context.Context, repository *remote.Repository, version string) error {
	artifact := ocispec.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageManifest,
		ArtifactType: artifactType, Config: ocispec.DescriptorEmptyJSON,
	}
	if version != "" {
		artifact.Annotations = map[string]string{ocispec.AnnotationVersion: version}
	}
	if err := repository.Push(ctx, artifact.Config, bytes.NewReader(artifact.Config.Data)); err != nil {
		return err
	}
	for _, part := range []struct {
		mediaType, title string
		data             []byte
	}{{wasmType, Name(f.Source), f.Content}, {signatureType, Name(f.Source) + signature.Ending, f.Signature}} {
		if part.data == nil {
			continue
		}
		layer := content.NewDescriptorFromBytes(part.mediaType, part.data)
		layer.Annotations = map[string]string{ocispec.AnnotationTitle: part.title}
		if err := repository.Push(ctx, layer, bytes.NewReader(part.data)); err != nil {
			return err
		}
		artifact.Layers = append(artifact.Layers, layer)
	}
	text, err := json.Marshal(artifact)
	if err != nil {
		return err
	}
	described := content.NewDescriptorFromBytes(artifact.MediaType, text)
	f.Digest = described.Digest.String()
	return repository.PushReference(ctx, described, bytes.NewReader(text), repository.Reference.ReferenceOrDefault())
}
