package value

import (
	"runtime"
	"strings"
	"sync"
	"unsafe"
	"weak"
)

// Ansible remembers which strings came out of an inline vault: to_yaml writes those encrypted again, and the test
// vault_encrypted finds them. A type for such strings would burden every use of a string, so they are recognised by
// where their bytes lie instead. A mark lasts as long as its string, and an equal string does not have it.
var marks sync.Map // from the address of the bytes to a *mark

type mark struct {
	bytes      weak.Pointer[byte]
	size       int
	ciphertext string
}

// Decrypted returns a copy of plain, marked as the content of a vault.
func Decrypted(plain, ciphertext string) string {
	if plain == "" {
		return ""
	}
	const ownAllocation = 16 // the runtime packs anything smaller together with others
	data := append(make([]byte, 0, max(len(plain), ownAllocation)), plain...)
	address, m := uintptr(unsafe.Pointer(&data[0])), &mark{weak.Make(&data[0]), len(data), ciphertext}
	marks.Store(address, m)
	runtime.AddCleanup(&data[0], func(m *mark) { marks.CompareAndDelete(address, m) }, m)
	return unsafe.String(&data[0], len(data))
}

// Ciphertext returns the vault that v came from, if it is a string that Decrypted returned.
func Ciphertext(v any) (string, bool) {
	text, _ := v.(string)
	first := unsafe.StringData(text)
	found, _ := marks.Load(uintptr(unsafe.Pointer(first)))
	if m, ok := found.(*mark); ok && m.size == len(text) && m.bytes.Value() == first {
		return m.ciphertext, true
	}
	return "", false
}

// Unmarked returns text without a vault's mark. An operation on strings needs it wherever Go might hand back its
// operand, as trimming or adding an empty string does.
func Unmarked(text string) string {
	if _, marked := Ciphertext(text); marked {
		return strings.Clone(text)
	}
	return text
}
