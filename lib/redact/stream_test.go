package redact

import (
	"io"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func write(t rapid.TB, stream *Stream, text string) {
	t.Helper()
	if _, err := io.WriteString(stream, text); err != nil {
		t.Fatal(err)
	}
}

func TestAStreamGivesTheSameTextHoweverItIsSplit(t *testing.T) {
	for scope, patterns := range cases {
		for _, pattern := range patterns {
			text, want := marked(pattern)
			for _, size := range []int{1, 2, 7, 31, len(text)} {
				var got strings.Builder
				stream := NewStream(Redactor{}.In(scope), &got)
				for at := 0; at < len(text); at += size {
					write(t, stream, text[at:min(at+size, len(text))])
				}
				stream.Flush()
				// The words that open a private key pass before it is known to be one.
				opening := strings.NewReplacer("-----BEGIN RSA PRIVATE ", "", "-----BEGIN PRIVATE ", "")
				if opening.Replace(got.String()) != want {
					t.Errorf("in pieces of %d:\n got %q\nwant %q", size, &got, want)
				}
			}
		}
	}
}

func TestAPauseInsideASecretShowsNoTellingPartOfIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Repeat("ok\x00\xff ", rapid.IntRange(0, 300).Draw(t, "lines"))
		var got strings.Builder
		stream := NewStream(Redactor{}.With(token), &got)
		for text := before + token + " end"; text != ""; {
			size := rapid.IntRange(1, len(text)).Draw(t, "size")
			write(t, stream, text[:size])
			stream.Flush()
			text = text[size:]
		}
		shown, found := strings.CutSuffix(strings.TrimPrefix(got.String(), before), Mark+" end")
		if !found || len(shown) >= shortestPart || !strings.HasPrefix(token, shown) {
			t.Fatalf("got %q", strings.TrimPrefix(got.String(), before))
		}
	})
}

func TestOnlyTheLastWordWaits(t *testing.T) {
	for _, tc := range []struct {
		text, passed string
		wait         time.Duration
	}{
		{"a line\n", "a line\n", 0},
		{"Your name: ", "Your name: ", 0},
		{"50%\r", "50%\r", 0},
		{"Building...", "", wordWait},
		{"key " + token[:6], "key ", secretWait},
		{"open ses", "", secretWait},
	} {
		var got strings.Builder
		stream := NewStream(Redactor{}.With(token, "open sesame 42"), &got)
		before := time.Now()
		write(t, stream, tc.text)
		due := stream.Due()
		inTime := !due.Before(before.Add(tc.wait)) && !due.After(time.Now().Add(tc.wait))
		if got.String() != tc.passed || due.IsZero() != (tc.wait == 0) || tc.wait > 0 && !inTime {
			t.Errorf("%q: passed %q, and the rest is due in %v", tc.text, &got, due.Sub(before))
		}
	}
}

func TestARowOfDotsIsNotPutOffByEachNewOne(t *testing.T) {
	stream := NewStream(Redactor{}, io.Discard)
	write(t, stream, ".")
	due := stream.Due()
	if write(t, stream, "."); stream.Due() != due {
		t.Errorf("it is due %v later", stream.Due().Sub(due))
	}
}

func TestAStreamKeepsLittle(t *testing.T) {
	for _, start := range []string{"", signingSecretPrefix, "-----BEGIN PRIVATE " + "KEY-----"} {
		stream := NewStream(Redactor{}.With(token).In(Logs), io.Discard)
		write(t, stream, start)
		for range 64 {
			write(t, stream, strings.Repeat("aB3", 4000))
			if kept := len(stream.text); kept > longestSecret+longestWord {
				t.Fatalf("after %q it keeps %d bytes", start, kept)
			}
		}
	}
}
