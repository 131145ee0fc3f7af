package value

import "testing"

func TestALaterValueIsMadeOnceAndOnlyIfRead(t *testing.T) {
	made := 0
	m := MapOf("a", 1)
	m.SetLater("b", func() any {
		made++
		return NewList(2)
	})
	copied := NewMap(0)
	copied.Update(m.Clone())
	if FindUndefined(copied) != nil || !copied.Has("b") || copied.Value("a") != 1 || made != 0 {
		t.Fatalf("it was made %d times before it was read", made)
	}
	want := MapOf("a", 1, "b", NewList(2))
	data, _ := AppendJSON(nil, m, JSONOptions{})
	wantData, _ := AppendJSON(nil, want, JSONOptions{})
	if string(data) != string(wantData) || Str(m) != Str(want) || !Equal(copied, want) || !Equal(want, DeepCopy(m)) || made != 1 {
		t.Errorf("%s was made %d times", data, made)
	}
}
