//go:build unix

package supervisor

import (
	"strings"
	"testing"

	"lua-agent-builder/lib/redact"
)

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { panic("broken") }

func TestOutputGoesOnAfterTheRedactionHasCrashed(t *testing.T) {
	var target strings.Builder
	f := newFilter(nil, &target, redact.Redactor{}, nil)
	f.stream = redact.NewStream(redact.Redactor{}, brokenWriter{})
	for _, piece := range []string{"first sec", "ond\n"} {
		if err := f.pass([]byte(piece)); err != nil {
			t.Fatal(err)
		}
	}
	if want := failureNotice + "first second\n"; target.String() != want {
		t.Errorf("got %q, want %q", &target, want)
	}
}
