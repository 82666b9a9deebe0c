package chromium

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"hearth/chat"
)

// The bits of the modifier keys, as the protocol has them.
const (
	alt = 1 << iota
	control
	meta
	shift
)

// Key is a key, with the modifiers that are held down for it.
type Key struct {
	name, code, text  string
	number, modifiers int // number is Windows's, which pages see as keyCode
}

// Writes reports whether the key is a character, and not one that moves, confirms or deletes.
func (k Key) Writes() bool { return utf8.RuneCountInString(k.name) == 1 }

func (k Key) selectsAll() bool { return k.code == "KeyA" && k.modifiers&(control|meta) != 0 }

func enter() Key { return Key{name: "Enter", code: "Enter", text: "\r", number: 13} }

// KeysOf returns the keys that type a text.
func KeysOf(text string) (keys []Key) {
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		k := Key{name: string(r), text: string(r)}
		switch upper := unicode.ToUpper(r); {
		case r == '\n':
			k = enter()
		case r == ' ':
			k.code, k.number = "Space", ' '
		case r < utf8.RuneSelf && unicode.IsLetter(r):
			k.code, k.number = "Key"+string(upper), int(upper)
		case '0' <= r && r <= '9':
			k.code, k.number = "Digit"+string(r), int(r)
		}
		keys = append(keys, k)
	}
	return keys
}

// ParseKey reads a key such as Enter, a or Control+a. It refuses to paste, as all windows share one clipboard.
func ParseKey(text string) (Key, error) {
	unknown := chat.Problemf(chat.ErrInvalid, "That key is not known. Give one character, or Enter, Tab, Escape, Backspace, Delete, Space, "+
		"Home, End, PageUp, PageDown, ArrowUp, ArrowDown, ArrowLeft or ArrowRight, after any of Control+, Shift+, Alt+ and Meta+.")
	bits := map[string]int{"alt": alt, "control": control, "ctrl": control, "meta": meta, "cmd": meta, "shift": shift}
	modifiers := 0
	for {
		held, rest, _ := strings.Cut(text, "+")
		bit := bits[strings.ToLower(strings.TrimSpace(held))]
		if bit == 0 {
			break
		}
		modifiers, text = modifiers|bit, strings.TrimSpace(rest)
	}
	k, ok := named(text)
	if k.modifiers = modifiers; !ok {
		return k, unknown
	}
	if modifiers&^shift != 0 {
		if k.text = ""; k.code == "KeyV" {
			return k, chat.Problemf(chat.ErrForbidden, "The browser does not paste. Type the text instead.")
		}
	} else if modifiers == shift && k.Writes() {
		k.name, k.text = strings.ToUpper(k.name), strings.ToUpper(k.text)
	}
	return k, nil
}

func named(text string) (Key, bool) {
	if utf8.RuneCountInString(text) == 1 {
		return KeysOf(text)[0], true
	}
	switch text = strings.ToLower(strings.NewReplacer("_", "", " ", "").Replace(text)); text {
	case "enter", "return":
		return enter(), true
	case "space":
		return KeysOf(" ")[0], true
	case "esc":
		text = "escape"
	case "up", "down", "left", "right":
		text = "arrow" + text
	}
	for name, number := range map[string]int{
		"Backspace": 8, "Tab": 9, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46,
	} {
		if strings.ToLower(name) == text {
			return Key{name: name, code: name, number: number}, true
		}
	}
	return Key{}, false
}
