package plugin_test

import (
	"bytes"
	"context"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// startUp does what each run does first: it starts the default strategy and callback.
func startUp(b *testing.B, cacheDir string) {
	registry := plugin.NewRegistry(plugin.Options{CacheDir: cacheDir})
	defer registry.Close()
	var plugins []*plugin.Plugin
	for kind, name := range map[abi.Kind]string{abi.KindStrategy: "linear", abi.KindCallback: "default"} {
		p, ok := registry.Find(kind, name)
		if !ok {
			b.Fatalf("there is no %s %s", kind, name)
		}
		p.Warm()
		plugins = append(plugins, p)
	}
	for _, p := range plugins {
		inst, err := p.Start(b.Context(), sandbox.Imports{})
		if err != nil {
			b.Fatal(err)
		}
		inst.Close()
	}
}

func BenchmarkStartUpCold(b *testing.B) {
	for b.Loop() {
		startUp(b, b.TempDir())
	}
}

func BenchmarkStartUpWarm(b *testing.B) {
	cacheDir := b.TempDir()
	startUp(b, cacheDir)
	for b.Loop() {
		startUp(b, cacheDir)
	}
}

func BenchmarkModuleCall(b *testing.B) {
	registry := plugin.NewRegistry(plugin.Options{CacheDir: b.TempDir()})
	defer registry.Close()
	p, _ := registry.Find(abi.KindModule, "command")
	imports := sandbox.Imports{Call: func(context.Context, []byte) ([]byte, error) {
		return []byte(`{"replies":[{"exit":{"code":0,"stdout":"aGkK"}}]}`), nil
	}}
	call := func() {
		inst, err := p.Start(b.Context(), imports)
		if err != nil {
			b.Fatal(err)
		}
		defer inst.Close()
		result, err := inst.Call(b.Context(), []byte(`{"plugin":"ansible.builtin.command","args":{"cmd":"echo hi"}}`))
		if err != nil || !bytes.Contains(result, []byte(`"rc":0`)) {
			b.Fatalf("result %s, error %v", result, err)
		}
	}
	call()
	for b.Loop() {
		call()
	}
}
