// These tests leave and re-enter functions in each way that Go has, inside loops of each shape.
package flows

import (
	"fmt"
	"iter"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// churn makes its caller resume: after a switch of goroutine, on a stack that has moved, or after a collection.
func churn(n int) int {
	switch n % 3 {
	case 0:
		runtime.Gosched()
	case 1:
		deep(n % 200)
	default:
		if n%50 == 2 {
			runtime.GC()
		}
	}
	return n
}

func deep(n int) int {
	var frame [64]int
	if frame[n%64] = n; n == 0 {
		return 0
	}
	return deep(n-1) + frame[n%64]
}

func plain(n int) int { return n }

func nested(f func(int) int) (sum int) {
outer:
	for i := range 12 {
		for j := 0; ; j++ {
			switch {
			case f(j) > i:
				continue outer
			case i == 10:
				break outer
			}
			for k := j; k > 0; k /= 2 {
				sum = sum*3%1000003 + f(i*j+k)
			}
		}
	}
	return sum
}

// tangled has loops with two ways in, which overlap.
func tangled(f func(int) int) (sum int) {
	n := 0
	if f(1) == 1 {
		goto middle
	}
top:
	sum += f(n)
second:
	sum ^= f(n + 1)
middle:
	if n++; n%3 == 0 {
		goto top
	}
	if sum += f(2 * n); n < 100 {
		goto second
	}
	return sum
}

func recovered(f func(int) int) (sum int) {
	for i := range 30 {
		func() {
			defer func() { sum += f(len(fmt.Sprint(recover()))) }()
			for j := range 2 {
				defer func() { sum += f(j) }()
			}
			var nothing *int
			switch list := []int{1}; f(i) % 4 {
			case 0:
				sum += *nothing
			case 1:
				sum += list[i]
			case 2:
				panic(i)
			}
		}()
	}
	return sum
}

func concurrent(f func(int) int) (sum int) {
	values, done := make(chan int), make(chan bool)
	for worker := range 5 {
		go func() {
			defer func() { done <- true }()
			next, stop := iter.Pull(slices.Values([]int{1, 2, 3, 40}))
			defer stop()
			for n, ok := next(); ok; n, ok = next() {
				values <- f(n * worker)
			}
			runtime.Goexit()
		}()
	}
	for left := 5; left > 0; {
		select {
		case n := <-values:
			sum += f(n)
		case <-done:
			left--
		}
	}
	return sum
}

func TestFlows(t *testing.T) {
	for i, test := range []struct {
		flow func(func(int) int) int
		want int
	}{{nested, 945303}, {tangled, 8118}, {recovered, 1002}, {concurrent, 460}} {
		for _, f := range []func(int) int{plain, churn} {
			got := make(chan int)
			go func() { got <- test.flow(f) }() // A new goroutine has a small stack.
			if sum := <-got; sum != test.want {
				t.Errorf("flow %d gave %d, want %d", i, sum, test.want)
			}
		}
	}
}

//go:noinline
func dereference(a, b, c *int, list []int, lines *[4]int) int {
	_, _, line, _ := runtime.Caller(0)
	*lines = [4]int{line + 2, line + 3, line + 4, line + 5}
	sum := churn(*a)
	sum += churn(*b)
	sum += churn(*c)
	return sum + list[2]
}

// The checks of one function share a call, and each must still be known by its own line.
func TestEachFailedCheckHasItsLine(t *testing.T) {
	for failing := range 4 {
		var lines [4]int
		pointers := []*int{new(int), new(int), new(int), nil}
		pointers[failing] = nil
		func() {
			defer func() {
				want := fmt.Sprintf("flows_test.go:%d ", lines[failing])
				if fault, stack := recover(), string(debug.Stack()); fault == nil || !strings.Contains(stack, want) {
					t.Errorf("got %v, and no %s in\n%s", fault, want, stack)
				}
			}()
			dereference(pointers[0], pointers[1], pointers[2], nil, &lines)
		}()
	}
}
