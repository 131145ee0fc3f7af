package statements

import (
	"context"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

var debug = &Statement{
	Spec: spec("debug", "Show a message or a value",
		abi.Option{Name: "msg", Type: abi.TypeRaw, Description: "What to show."},
		abi.Option{Name: "var", Type: abi.TypeRaw, Description: "An expression to show, without braces."},
		abi.Option{Name: "verbosity", Type: abi.TypeInt, Description: "How many -v it takes to be shown."}),
	traits: action.Traits{Local: true, Terse: true, Lazy: []string{"var", "msg"}},
	run:    runDebug,
}

func runDebug(_ context.Context, c *call) (action.Outcome, error) {
	message, hasMessage := c.Args.Get("msg")
	kept, err := c.Templar.Keep(message)
	if err == nil {
		message, err = c.Templar.Resolve(kept)
	}
	if err != nil {
		return action.Outcome{}, err
	}
	hasMessage = hasMessage && message != value.Omit
	expression := c.Args.Value("var")
	if hasMessage && expression != nil {
		return action.Outcome{}, diag.Errorf(c.Pos, "debug takes msg or var, not both")
	}
	if level, _ := c.Args.Value("verbosity").(int); level > c.Env.Verbosity {
		return action.Outcome{Values: value.MapOf("skipped_reason", "Verbosity threshold not met.", "skipped", true)}, nil
	}
	if expression != nil && expression != "" {
		return showVariable(c, expression)
	}
	if !hasMessage {
		message = "Hello world!"
	}
	return action.Outcome{Values: value.MapOf("msg", message), Kept: keptAs("msg", kept), Show: true}, nil
}

func showVariable(c *call, expression any) (action.Outcome, error) {
	pos := c.Args.ValuePos("var").Or(c.Pos)
	name, err := c.Templar.Resolve(expression)
	if err != nil {
		return action.Outcome{}, err
	}
	if _, ok := name.(string); !ok {
		return action.Outcome{}, diag.Errorf(pos, "var must be an expression as text, not %s", value.TypeName(name)).
			WithHint("leave out the braces, or use msg")
	}
	v, err := c.Templar.Expression(expression, pos)
	if err != nil && !templar.IsUndefined(err) {
		return action.Outcome{}, err
	} else if err != nil {
		v = &value.Undefined{Reason: diag.At(pos, err).Msg}
	}
	return action.Outcome{Values: value.MapOf(name, showable(v)), Show: true}, nil
}

// showable returns a value as plain data, with a note in place of each part that could not be worked out.
func showable(v any) any {
	if undefined, ok := v.(*value.Undefined); ok {
		return "<< error 1 - " + diag.At(diag.Pos{}, undefined).Msg + " >>"
	}
	if m, ok := value.AsMap(v); ok {
		shown := value.NewMap(m.Len())
		for key, item := range m.All() {
			if item != value.Omit {
				shown.Set(key, showable(item))
			}
		}
		return shown
	}
	items, ok := value.Seq(v)
	if iterable, isIterable := v.(value.Iterable); isIterable {
		items, ok = iterable.Items(), true
	}
	if !ok {
		return v
	}
	shown := value.NewList()
	for _, item := range items {
		if item != value.Omit {
			shown.Append(showable(item))
		}
	}
	return shown
}

var fail = &Statement{
	Spec:   spec("fail", "Fail with a message", abi.Option{Name: "msg", Type: abi.TypeRaw, Description: "Why."}),
	traits: action.Traits{Local: true},
	run: func(_ context.Context, c *call) (action.Outcome, error) {
		if message, ok := c.Args.Get("msg"); ok {
			return failure(message), nil
		}
		return failure("Failed as requested from task"), nil
	},
}

var assert = &Statement{
	Spec: spec("assert", "Fail unless conditions hold",
		abi.Option{Name: "that", Type: abi.TypeRaw, Description: "A condition, or a list of them."},
		abi.Option{Name: "fail_msg", Aliases: []string{"msg"}, Type: abi.TypeRaw, Description: "The message if one does not hold."},
		abi.Option{Name: "success_msg", Type: abi.TypeRaw, Description: "The message if all hold."},
		abi.Option{Name: "quiet", Type: abi.TypeBool, Description: "Leave the message out of the output."}),
	traits: action.Traits{Local: true, Lazy: []string{"that"}},
	run:    runAssert,
}

func runAssert(_ context.Context, c *call) (action.Outcome, error) {
	that, pos := c.Args.Value("that"), c.Args.ValuePos("that").Or(c.Pos)
	if that == nil {
		return action.Outcome{}, diag.Errorf(c.Pos, `assert needs the parameter "that"`)
	}
	conditions, ok := that.(*value.List)
	if !ok {
		conditions = conditionsIn(c.Templar, that)
	}
	message := func(name, fallback string) any {
		if given := c.Args.Value(name); given != nil {
			return given
		}
		return fallback
	}
	for i, condition := range conditions.Items {
		holds, err := c.Templar.Condition(condition, conditions.Pos(i).Or(pos))
		if err != nil {
			return action.Outcome{}, err
		}
		if text, ok := value.Source(condition); ok {
			condition = text
		}
		if !holds {
			values := value.MapOf("failed", true, "evaluated_to", false, "assertion", condition, "msg", message("fail_msg", "Assertion failed"))
			return action.Outcome{Values: values, Show: !c.flag("quiet")}, nil
		}
	}
	values := value.MapOf("changed", false, "msg", message("success_msg", "All assertions passed"))
	return action.Outcome{Values: values, Show: !c.flag("quiet")}, nil
}

// conditionsIn returns the list that a template gives, or else the one condition.
func conditionsIn(t *templar.Templar, that any) *value.List {
	if list, ok := t.ResolveLoose(that).(*value.List); ok {
		return list
	}
	return value.NewList(that)
}
