package filters

import (
	"cmp"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/project/passhash"
)

func (o Options) secretFilters() table {
	const vaultID = "filter_default"
	return table{
		"password_hash": define(passwordHash, "hashtype salt salt_size rounds ident", "sha512", nil, nil, nil, nil),
		"vault":         define(encrypt, "secret salt vault_id wrap_object", nil, vaultID, false),
		"unvault":       o.withEffects(func(o Options) jinja.Func { return takingMarks(define(o.decrypt, "secret vault_id", vaultID)) }),
	}
}

func passwordHash(a *args) (any, error) {
	o := passhash.Options{Scheme: a.str(1), Salt: a.optionalText(2), SaltSize: a.integerOr(3, 0), Ident: a.optionalText(5)}
	if a.given(4) {
		var ok bool
		o.Rounds, ok = value.Int(a.values[4])
		a.expect(ok, 4, "an integer")
	}
	return passhash.Hash(a.data(0), o)
}

func encrypt(a *args) (any, error) {
	data, err := vault.Encrypt([]byte(a.data(0)), []byte(a.data(1)), a.str(3), []byte(a.optionalText(2)))
	if a.truth(4) {
		return value.Vaulted{Text: a.data(0), Ciphertext: string(data)}, err
	}
	return string(data), err
}

func (o Options) decrypt(a *args) (any, error) {
	opened, _ := a.values[0].(value.Vaulted)
	data := []byte(cmp.Or(opened.Ciphertext, a.data(0)))
	var keyring vault.Keyring
	if keyring.Add(a.str(2), []byte(a.data(1))); !vault.IsVault(data) {
		return string(data), nil
	}
	plain, err := keyring.Decrypt(data)
	o.Vaulted.AddDocument(plain)
	return string(plain), err
}
