package redact

import (
	"slices"
	"strings"
)

// foreignPasswords are the words that keys do not cover, since they are not in ASCII.
var foreignPasswords = strings.Fields("contraseña lösenord hasło şifre пароль 密码 密碼 パスワード 비밀번호")

// IsSecretField judges a field of a page by one of its names alone: its label, its id or a part of its selector.
func IsSecretField(name string) bool {
	k := keyOf(words(name))
	return k.kind.isCertain() || k.kind == digits || mentioned(name).kind == password ||
		slices.ContainsFunc(foreignPasswords, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}
