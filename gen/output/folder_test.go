package output

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"kiln/runtime/data/datatest"
)

func version(text string) map[string][]byte {
	return map[string][]byte{"a": []byte(text + "\n"), "sub/b": []byte(text + "\n")}
}

func (f Folder) mustHold(t *testing.T, files map[string][]byte) {
	t.Helper()
	if outdated := f.Outdated(files); len(outdated) > 0 {
		t.Errorf("%v are not as expected", outdated)
	}
}

func TestOnlyUneditedOutputIsReplaced(t *testing.T) {
	f := Folder{Dir: filepath.Join(t.TempDir(), "new")}
	must(t, f.Update(version("1"), nil), os.WriteFile(f.Path("a"), []byte("1\r\n"), 0o644), f.Update(version("2"), nil))
	f.mustHold(t, version("2"))

	must(t, os.WriteFile(f.Path("sub/b"), []byte("edited"), 0o644), os.WriteFile(f.Path("c"), []byte("mine"), 0o644))
	datatest.Refused(t, f.Update(version("3"), nil), "sub/b", "changed after kiln wrote it")
	datatest.Refused(t, f.Update(nil, []string{"sub/b"}), "sub/b", "changed after kiln wrote it")
	datatest.Refused(t, f.Update(map[string][]byte{"c": []byte("3")}, nil), "no record of writing")
	f.Inputs = []string{f.Path("a")}
	datatest.Refused(t, f.Update(version("3"), nil), "would overwrite an input")
	f.mustHold(t, map[string][]byte{"a": []byte("2\n"), "sub/b": []byte("edited"), "c": []byte("mine")})
}

func TestTwoCommandsShareAFolder(t *testing.T) {
	f := Folder{Dir: t.TempDir()}
	for _, text := range []string{"1", "2"} {
		must(t, f.Update(version(text), nil), f.Update(map[string][]byte{"other": []byte(text)}, nil))
	}
	f.mustHold(t, version("2"))
}

func TestAnUpdateThatIsCutShortDoesNotBlockTheNext(t *testing.T) {
	f, whole := Folder{Dir: t.TempDir()}, Folder{Dir: t.TempDir()}
	// A link to nowhere cannot be written, which ends the update between its two files.
	must(t, f.Update(version("1"), nil), os.Remove(f.Path("sub/b")), os.Symlink("nowhere", f.Path("sub/b")))
	datatest.Refused(t, f.Update(version("2"), nil), "cannot write")
	f.mustHold(t, map[string][]byte{"a": []byte("2\n")})
	must(t, os.Remove(f.Path("sub/b")), os.WriteFile(f.Path("sub/.tmp-b~123"), nil, 0o644))

	must(t, f.Update(version("3"), nil), whole.Update(version("3"), nil))
	f.mustHold(t, version("3"))
	got, _ := readLedger(f.Path(LedgerFile))
	want, _ := readLedger(whole.Path(LedgerFile))
	if entries, _ := os.ReadDir(f.Path("sub")); len(entries) != 1 || !reflect.DeepEqual(got, want) {
		t.Errorf("left %v, and the ledger %v", entries, got)
	}
}

func TestSomeoneElsesLedgerIsKept(t *testing.T) {
	f := Folder{Dir: datatest.Folder(t, map[string][]byte{LedgerFile: []byte("mine")})}
	datatest.Refused(t, f.Update(version("1"), nil), "kiln did not write this file")
}
