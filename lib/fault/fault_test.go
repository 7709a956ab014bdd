package fault_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/fault"
)

func TestEveryErrorTakesTheOneShape(t *testing.T) {
	type shape struct {
		Code          fault.Code
		Message, Hint string
		Exit          int
	}
	busy := fault.New(fault.Busy, "the log is locked").Try("Wait.")
	for err, want := range map[error]shape{
		errors.New("no space"):            {"FAILED", "no space", "", 1},
		busy:                              {"BUSY", "the log is locked", "Wait.", 1},
		fmt.Errorf("saving: %w", busy):    {"BUSY", "saving: the log is locked", "Wait.", 1},
		fault.New(fault.Usage, "give -m"): {"USAGE", "give -m", "", 2},
		fault.New("NO_RUN", "x").Misuse(): {"NO_RUN", "x", "", 2},
	} {
		got := fault.Of(err)
		if diff := cmp.Diff(want, shape{got.Code, got.Message, got.Hint, got.Exit}); diff != "" {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
	if got, want := busy.Error(), "the log is locked. Wait."; got != want {
		t.Errorf("in other text it is %q, want %q", got, want)
	}
	if code := fault.CodeOf(nil); code != "" {
		t.Errorf("no error has the code %q", code)
	}
}

func TestTheCauseCanBeFound(t *testing.T) {
	for _, err := range []error{
		fault.New(fault.BadFile, "reading: %w", fs.ErrNotExist),
		fault.New(fault.BadFile, "it is gone").Because(fs.ErrNotExist),
		fault.Of(fs.ErrNotExist),
	} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v hides its cause", err)
		}
	}
}
