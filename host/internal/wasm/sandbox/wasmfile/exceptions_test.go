package wasmfile_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"

	w "github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

// wazero cannot say what a program with exceptions should do. So each piece of one is made along with a model in Go.

// state is a function's local 0, and the global that sums up what has run.
type state struct {
	local int32
	trace *int32
	// caught has the exception of each active handler, by its block.
	caught map[*block]exception
}

type exception struct {
	tag   int
	value int32
}

// exit is how a piece ended early: by a branch to a block, or by an exception. A delegated one has both, and is not
// caught before it gets to that block.
type exit struct {
	to     *block
	thrown *exception
}

type block struct{ void, handler bool }

type piece struct {
	code w.Code
	run  func(*state) exit
}

func join(pieces ...piece) piece {
	var code w.Code
	for _, p := range pieces {
		code = append(code, p.code...)
	}
	return piece{code, func(s *state) exit {
		for _, p := range pieces {
			if e := p.run(s); e != (exit{}) {
				return e
			}
		}
		return exit{}
	}}
}

// leave is what the end of a block does.
func (b *block) leave(e exit) exit {
	if e.to == b {
		e.to = nil
	}
	return e
}

// thrower makes functions that take an i32 and return nothing, and that call only earlier ones.
type thrower struct {
	*rand.Rand
	functions []piece
	// blocks has the enclosing blocks, the innermost first.
	blocks []*block
}

// within makes a few statements inside more blocks, the innermost first.
func (g thrower) within(depth int, blocks ...*block) piece {
	g.blocks = slices.Concat(blocks, g.blocks)
	return join(g.mark(), g.statement(depth-1), g.statement(depth-1), g.mark())
}

func (g thrower) mark() piece {
	n := g.Int32()
	code := w.Seq(w.Local(0), w.Const(n), w.Add, w.SetLocal(0), w.Global(0), w.Const(31), w.Mul, w.Local(0), w.Add, w.SetGlobal(0))
	return piece{code, func(s *state) exit {
		s.local += n
		*s.trace = *s.trace*31 + s.local
		return exit{}
	}}
}

func (g thrower) statement(depth int) piece {
	if depth <= 0 {
		return g.sometimes()
	}
	return []func(int) piece{g.tryTable, g.cleanup, g.try, g.delegate}[g.IntN(4)](depth)
}

// sometimes jumps if a bit of the local is set.
func (g thrower) sometimes() piece {
	b, bit := &block{void: true}, int32(1)<<g.IntN(8)
	g.blocks = slices.Concat([]*block{b}, g.blocks)
	jump := g.jump()
	return piece{w.Seq(w.Local(0), w.Const(bit), w.And, w.If(jump.code)), func(s *state) exit {
		if s.local&bit == 0 {
			return exit{}
		}
		return b.leave(jump.run(s))
	}}
}

func (g thrower) jump() piece {
	label, tag := g.IntN(len(g.blocks)), g.IntN(2)
	target := g.blocks[label]
	switch choice := g.IntN(5); {
	case choice < 2 && len(g.functions) > 0:
		return g.call()
	case choice < 4 && target.handler:
		return piece{w.Rethrow(label), func(s *state) exit { return exit{thrown: new(s.caught[target])} }}
	case choice == 4 && target.void:
		table := w.Seq(w.Const(0), w.Code{0x0e, 1, byte(label), 0})
		code := []w.Code{w.Br(label), w.Seq(w.Const(1), w.Op(0x0d, label)), table}[g.IntN(3)]
		return piece{code, func(*state) exit { return exit{to: target} }}
	}
	// Tag 1 has a second value, so that a reference to it must be stored.
	code := w.Seq(w.Local(0), slices.Repeat(w.Const(1), tag), w.Throw(tag))
	return piece{code, func(s *state) exit { return exit{thrown: &exception{tag, s.local}} }}
}

func (g thrower) call() piece {
	index, form := g.IntN(len(g.functions)), g.IntN(4)
	callee, caller := g.functions[index], g.blocks[len(g.blocks)-1]
	indirect := w.Seq(w.Const(int32(index)), w.Op(0x11, index), w.Code{0})
	code := []w.Code{w.Call(index), indirect, w.TailCall(index), w.TailCallIndirect(index)}[form]
	return piece{w.Seq(w.Local(0), code), func(s *state) exit {
		e := callee.run(&state{s.local, s.trace, map[*block]exception{}})
		if form >= 2 {
			e.to = caller
		}
		return e
	}}
}

// takeValue moves the first value of a caught exception to the local.
func takeValue(tag int) w.Code { return w.Seq(slices.Repeat(w.Drop, tag), w.SetLocal(0)) }

// tryTable catches tag 0 for its value, and may catch the rest by a branch to any block.
func (g thrower) tryTable(depth int) piece {
	table, result := &block{void: true}, &block{}
	clauses, label := []w.Code{w.Catch(0, 0)}, g.IntN(len(g.blocks))
	others := g.blocks[label]
	if others.void {
		clauses = append(clauses, w.CatchAll(label+1))
	}
	body := g.within(depth, table, result)
	return piece{w.Seq(w.Block(w.I32, w.TryTable(clauses, body.code), w.Local(0)), takeValue(0)), func(s *state) exit {
		e := table.leave(body.run(s))
		switch {
		case e.to != nil || e.thrown == nil:
		case e.thrown.tag == 0:
			s.local = e.thrown.value
			return exit{}
		case others.void:
			return exit{to: others}
		}
		return result.leave(e)
	}}
}

// cleanup runs statements while it holds an exnref on the stack, and throws that again.
func (g thrower) cleanup(depth int) piece {
	table, result, done := &block{void: true}, &block{}, &block{void: true}
	body, after := g.within(depth, table, result, done), g.within(depth, done)
	code := w.Block(w.Void, w.Block(w.ExnRef, w.TryTable([]w.Code{w.CatchAllRef(0)}, body.code), w.Br(1)), after.code, w.ThrowRef)
	return piece{code, func(s *state) exit {
		e := table.leave(body.run(s))
		if e.to == nil && e.thrown != nil {
			if later := after.run(s); later != (exit{}) {
				e = later
			}
		}
		return done.leave(result.leave(e))
	}}
}

func (g thrower) try(depth int) piece {
	try, handler := &block{void: true}, &block{void: true, handler: true}
	tag, catchesAll := g.IntN(2), g.IntN(2) == 0
	body, onTag, onAny := g.within(depth, try), g.within(depth, handler), g.within(depth, handler)
	code := w.Seq(body.code, w.On(tag), takeValue(tag), onTag.code)
	if catchesAll {
		code = w.Seq(code, w.OnAny, onAny.code)
	}
	return piece{w.Try(code), func(s *state) exit {
		e := try.leave(body.run(s))
		if e.to != nil || e.thrown == nil {
			return e
		}
		s.caught[handler] = *e.thrown
		if e.thrown.tag == tag {
			s.local = e.thrown.value
			e = onTag.run(s)
		} else if catchesAll {
			e = onAny.run(s)
		}
		return handler.leave(e)
	}}
}

func (g thrower) delegate(depth int) piece {
	try, label := &block{void: true}, g.IntN(len(g.blocks))
	body, target := g.within(depth, try), g.blocks[label]
	return piece{w.Delegate(label, body.code), func(s *state) exit {
		e := try.leave(body.run(s))
		if e.to == nil && e.thrown != nil {
			e.to = target
		}
		return e
	}}
}

// throwingProgram returns a file whose "run" gives the trace, and the model of that.
func throwingProgram(seed uint64) (file []byte, model func(input int32, trace *int32)) {
	g := thrower{Rand: rand.New(rand.NewPCG(seed, 2))}
	f := w.File{Pages: 1, Globals: 1, Tags: []w.Code{{w.I32}, {w.I32, w.I32}}}
	for range 3 {
		function := &block{void: true}
		body := g.within(1+g.IntN(3), function)
		g.functions = append(g.functions, piece{run: func(s *state) exit { return function.leave(body.run(s)) }})
		f.Funcs = append(f.Funcs, w.Func{Params: 1, Code: body.code})
	}
	run := w.Seq(w.Try(w.Local(0), w.Call(2), w.OnAny, w.Global(0), w.Const(1), w.Add, w.SetGlobal(0)), w.Global(0))
	f.Funcs = append(f.Funcs, w.Func{Name: "run", Params: 1, Results: 1, Code: run})
	return f.Bytes(), func(input int32, trace *int32) {
		if e := g.functions[2].run(&state{input, trace, map[*block]exception{}}); e.thrown != nil {
			*trace++
		}
	}
}

func checkThrowing(t *testing.T, r wazero.Runtime, seed uint64) {
	const calls = 100
	file, model := throwingProgram(seed)
	var trace int32
	var results []uint32
	for input := range int32(calls) {
		model(input, &trace)
		results = append(results, uint32(trace))
	}
	rewritten, err := rewrite(file)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	got, err := outcome(t.Context(), r, rewritten, calls)
	if want := fmt.Sprint(results); err != nil || got.results != want {
		t.Fatalf("seed %d: got %s, %v; want %s", seed, got.results, err, want)
	}
}

func TestExceptionsGoWhereTheyShould(t *testing.T) {
	r := newRuntime(t, wazero.NewRuntimeConfig(), func() {})
	for seed := range uint64(100) {
		checkThrowing(t, r, seed)
	}
}

func FuzzExceptions(f *testing.F) {
	f.Add(uint64(1000))
	f.Fuzz(func(t *testing.T, seed uint64) {
		checkThrowing(t, newRuntime(t, wazero.NewRuntimeConfig(), func() {}), seed)
	})
}
