package toolcall

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"lua-agent-builder/lib/host"
)

func TestARecordIsFoundByItsIDOrItsText(t *testing.T) {
	env := host.Env{"HOME=" + t.TempDir()}
	save := func(id, dir string) {
		if err := Save(env, Call{Session: "../s", ID: id, Command: "make"}, Record{Runs: []Run{{Dir: dir}}}); err != nil {
			t.Fatal(err)
		}
	}
	save("../1", "first")
	save("2", "second")
	for _, c := range []struct {
		call Call
		want string
	}{
		{Call{Session: "../s", Command: "make"}, "second"},
		{Call{Session: "../s", ID: "../1", Command: "rewritten make"}, "first"},
		{Call{Session: "../s", ID: "3", Command: "make"}, ""},
		{Call{Session: "../s", Command: "make "}, ""},
		{Call{Session: "other", Command: "make"}, ""},
	} {
		if record, found := Find(env, c.call); found != (c.want != "") || found && record.Runs[0].Dir != c.want {
			t.Errorf("%+v: found %+v, want %q", c.call, record, c.want)
		}
	}
}

func TestANewSessionSweepsThoseThatHaveEnded(t *testing.T) {
	env := host.Env{"HOME=" + t.TempDir()}
	ended, recent := Call{Session: "ended"}, Call{Session: "recent"}
	if err := errors.Join(
		Save(env, ended, Record{}), Save(env, recent, Record{}),
		os.Chtimes(filepath.Join(recordsDir(env), Hash("ended")), time.Time{}, time.Now().Add(-2*keepRecords)),
		Save(env, Call{Session: "new"}, Record{}),
	); err != nil {
		t.Fatal(err)
	}
	_, keptEnded := Find(env, ended)
	if _, keptRecent := Find(env, recent); keptEnded || !keptRecent {
		t.Errorf("kept the ended one: %v; the recent one: %v", keptEnded, keptRecent)
	}
}
