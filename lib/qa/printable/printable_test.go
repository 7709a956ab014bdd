package printable

import "testing"

func TestLine(t *testing.T) {
	if got, want := Line(" a\r\n\x1b[2Jb\u202e\u2028c\xff 👩\u200d🔧 "), "a [2Jb c\uFFFD 👩\u200d🔧"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClip(t *testing.T) {
	for text, want := range map[string]string{"": "", "äöü": "äöü", "äöüß": "äöü…"} {
		if got := Clip(text, 3); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
