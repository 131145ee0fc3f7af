package accounts

import (
	"errors"
	"strings"
)

const secondsInDay = 24 * 60 * 60

type passwordArgs struct {
	Password       *string  `json:"password"`
	UpdatePassword string   `json:"update_password"`
	Lock           *bool    `json:"password_lock"`
	Expires        *float64 `json:"expires"`
	MinDays        *int     `json:"password_expire_min"`
	MaxDays        *int     `json:"password_expire_max"`
	WarnDays       *int     `json:"password_expire_warn"`
	InactiveDays   *int     `json:"password_expire_account_disable"`
}

func (u *user) checkPassword() error {
	switch {
	case u.Password == nil:
	case strings.ContainsAny(*u.Password, ":\n"):
		return errors.New("password cannot hold a colon or a line break: give a hash, as the filter password_hash makes it")
	case !looksHashed(*u.Password):
		u.result.Warn("the password of %s does not look like a hash, so nobody can log in with it: use the filter password_hash", u.Name)
	}
	return nil
}

// hashLengths holds the length of the last part of a hash, by its scheme.
var hashLengths = map[string]int{"1": 22, "5": 43, "6": 86}

// looksHashed also accepts the texts that stand for no password.
func looksHashed(text string) bool {
	if strings.Trim(text, "*!") == "" {
		return true
	}
	parts := strings.Split(text, "$")
	if len(parts) < 3 {
		return false
	}
	sum := parts[len(parts)-1]
	length, known := hashLengths[parts[1]]
	return (!known || len(sum) == length) && !strings.ContainsFunc(sum, func(r rune) bool {
		return (r < '.' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z') && r != '='
	})
}

func (u *user) hash() string {
	if u.shadow != nil && len(u.entry.text(fieldPassword)) <= 1 {
		return u.shadow.text(fieldPassword)
	}
	return u.entry.text(fieldPassword)
}

// storeHash gives the hash to chpasswd as input, where other users cannot see it. The chpasswd of newer systems
// refuses what is no hash, such as the !! and the stars that lock an account, and usermod still takes those.
func (u *user) storeHash(hash string) error {
	err := u.feed(u.Name+":"+hash+"\n", "chpasswd", "-e")
	if err != nil && strings.Contains(err.Error(), "invalid password hash") {
		return u.run("usermod", "-p", hash, u.Name)
	}
	return err
}

func (u *user) setPassword() error {
	current, lock := u.hash(), u.Lock != nil && *u.Lock
	if u.Password != nil {
		wanted := *u.Password
		if u.created || u.UpdatePassword == "always" && strings.TrimLeft(current, "!") != strings.TrimLeft(wanted, "!") {
			if lock {
				wanted = "!" + wanted
			}
			return u.storeHash(wanted)
		}
	}
	switch {
	case u.Lock == nil || u.created || lock == strings.HasPrefix(current, "!"):
		return nil
	case lock:
		return u.run(u.family.pick("usermod", "lusermod", "passwd"), u.family.pick("-L", "-L", "-l"), u.Name)
	case strings.TrimLeft(current, "!") == "":
		u.result.Warn("%s stays locked, since it would otherwise need no password to log in", u.Name)
		return nil
	}
	return u.run(u.family.pick("usermod", "lusermod", "passwd"), u.family.pick("-U", "-U", "-u"), u.Name)
}

func (u *user) setAging() error {
	var expiry *int
	if u.Expires != nil {
		if expiry = new(-1); *u.Expires >= 0 {
			*expiry = int(*u.Expires / secondsInDay)
		}
	}
	cmd := command{u.family.pick("chage", "lchage", "chage")}
	for _, each := range []struct {
		option string
		field  int
		wanted *int
	}{
		{"-E", fieldExpiry, expiry}, {"-I", fieldInactiveDays, u.InactiveDays},
		{"-m", fieldMinDays, u.MinDays}, {"-M", fieldMaxDays, u.MaxDays}, {"-W", fieldWarnDays, u.WarnDays},
	} {
		if each.wanted != nil && (u.shadow == nil || *each.wanted != u.shadow.number(each.field)) {
			cmd.number(each.option, each.wanted)
		}
	}
	if len(cmd) == 1 {
		return nil
	}
	return u.run(append(cmd, u.Name)...)
}
