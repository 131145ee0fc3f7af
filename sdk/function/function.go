// Package function is the Go SDK for the plugins that are functions: filters, tests, lookups and inventory plugins.
//
//	type args struct{ Suffix string }
//
//	func shout(c *function.Call, text string, a args) (string, error) {
//		return strings.ToUpper(text) + a.Suffix, nil
//	}
//
//	func init() { function.Filter("shout", shout) }
//
// Values and arguments are decoded into the function's parameters by encoding/json, and one that does not fit fails the
// call. A field such as SSHKeyFile needs no tag to get ssh_key_file. A value or a term of the type any, and any *[Object]
// or json.RawMessage, keeps all types and the order of keys: see [Parse].
//
// A filter's or a test's global variables last while one template is rendered. Each call of a lookup or an inventory
// plugin runs in a fresh copy of the program.
package function

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/options"
)

// Call is one use of a plugin.
type Call struct {
	// Secret, if a filter or a lookup sets it, keeps each string and number in the result out of all output.
	Secret bool

	input    abi.FunctionCall
	warnings []string
}

// Warn adds a warning for the user.
func (c *Call) Warn(text string) { c.warnings = append(c.warnings, text) }

type key struct {
	kind abi.Kind
	name string
}

var handlers = map[key]func(*Call) (any, error){}

// Filter makes run the filter that the manifest calls name. Call it, like the three below, from an init function.
func Filter[V, A, R any](name string, run func(c *Call, value V, args A) (R, error)) {
	register(abi.KindFilter, name, func(c *Call, args A) (any, error) { return apply(c, c.input.Value, args, run) })
}

// Test makes run the test that the manifest calls name.
func Test[V, A any](name string, run func(c *Call, value V, args A) (bool, error)) {
	register(abi.KindTest, name, func(c *Call, args A) (any, error) { return apply(c, c.input.Value, args, run) })
}

// Lookup makes run the lookup that the manifest calls name. It usually returns one item for each term.
func Lookup[T, A, R any](name string, run func(c *Call, terms []T, args A) ([]R, error)) {
	register(abi.KindLookup, name, func(c *Call, args A) (any, error) {
		results, err := apply(c, c.input.Terms, args, run)
		items := make([]any, len(results))
		for i, result := range results {
			items[i] = result
		}
		return items, err
	})
}

// Inventory makes run the inventory plugin that the manifest calls name. It adds hosts and groups to the listing.
func Inventory[A any](name string, run func(c *Call, listing *Listing, args A) error) {
	register(abi.KindInventory, name, func(c *Call, args A) (any, error) {
		listing := new(Listing)
		err := run(c, listing, args)
		return new(Object).Set("hosts", listing.hosts).Set("groups", listing.groups), err
	})
}

func register[A any](kind abi.Kind, name string, run func(*Call, A) (any, error)) {
	if handlers[key{kind, name}] != nil {
		panic("function: the " + string(kind) + " " + name + " is registered twice")
	}
	var zero A
	_, _ = json.Marshal(zero) // This has encoding/json study the type now, so that no call pays for it.
	decodeArgs := options.Decoder[A]()
	handlers[key{kind, name}] = func(c *Call) (any, error) {
		var args A
		if err := decodeArgs(c.input.Args, &args); err != nil {
			return nil, fmt.Errorf("%s cannot use its arguments: %w", name, err)
		}
		return run(c, args)
	}
}

func apply[V, A, R any](c *Call, raw json.RawMessage, args A, run func(*Call, V, A) (R, error)) (result R, err error) {
	var value V
	if err := decode(raw, &value); err != nil {
		return result, fmt.Errorf("%s cannot use this value: %w", c.input.Plugin, err)
	}
	return run(c, value, args)
}

func init() { _, _ = json.Marshal([]any{abi.FunctionCall{}, abi.Request{}, abi.Response{}}) } // As in register.

// serve answers one call of an entry with an abi.FunctionResult.
func serve(kind abi.Kind, input []byte) []byte {
	c := new(Call)
	value, err := c.dispatch(kind, input)
	var output []byte
	if err == nil {
		output, err = appendValue([]byte(`{"value":`), value)
	}
	if err != nil {
		output, _ = appendValue([]byte(`{"error":`), err.Error()) // Strings can always be encoded.
	}
	if c.Secret {
		output = append(output, `,"secret":true`...)
	}
	if len(c.warnings) > 0 {
		output, _ = appendValue(append(output, `,"warnings":`...), c.warnings)
	}
	return append(output, '}')
}

func (c *Call) dispatch(kind abi.Kind, input []byte) (any, error) {
	if err := json.Unmarshal(input, &c.input); err != nil {
		return nil, fmt.Errorf("the %s cannot read its input: %w", kind, err)
	}
	run := handlers[key{kind, c.input.Plugin}]
	if run == nil {
		return nil, errors.New("the manifest names " + c.input.Plugin + ", but no " + string(kind) + " is registered under that name")
	}
	return run(c)
}
