package jobs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func newFile(name string, lines int) string {
	return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n%s", name, lines, strings.Repeat("+x\n", lines))
}

func TestADiffSaysWhatHappenedToEachFileAndLine(t *testing.T) {
	d := readDiff([]byte(`diff --git "a/caf\303\251.go" "b/caf\303\251.go"
index 1111111..2222222 100644
--- "a/caf\303\251.go"
+++ "b/caf\303\251.go"
@@ -7,3 +7,3 @@ func price() {
 	keep()
-	return net(total)
--- a comment
+	return gross(total)
+`+strings.Repeat("é", maxLineRunes+1)+`
diff --git a/old.sh b/new.sh
old mode 100644
new mode 100755
similarity index 100%
rename from old.sh
rename to new.sh
diff --git a/logo.png b/logo.png
deleted file mode 100644
index 1111111..0000000
Binary files a/logo.png and /dev/null differ
`), "")
	var got []string
	for _, f := range d.files {
		got = append(got, f.path+": "+f.note)
		for _, h := range f.hunks {
			for _, l := range h.lines {
				got = append(got, fmt.Sprintf("%d %d [%s] %s", l.old, l.new, l.text[1], l.note))
			}
		}
	}
	want := []string{"café.go: ", "7 7 [] ", "8 0 [net] ", "9 0 [] ", "0 8 [gross] ", "0 9 [] and 1 more character", "new.sh: renamed from old.sh, executable", "logo.png: deleted, binary"}
	if !slices.Equal(got, want) || d.unread {
		t.Errorf("got %q, unread: %t", got, d.unread)
	}
}

func TestAHugeDiffIsCutAndSaysByHowMuch(t *testing.T) {
	text := newFile("lock", 5000)
	for i := range maxFiles + 10 {
		text += newFile(fmt.Sprint("file", i), 20)
	}
	d, shown := readDiff([]byte(text), ""), 0
	for _, f := range d.files {
		shown += int(f.added) - f.omitted
	}
	if shown != maxPageLines || len(d.files) != maxFiles || d.count != maxFiles+11 || d.files[0].omitted != 5000-maxFileLines || d.files[1].omitted != 0 {
		t.Errorf("%d lines of %d files of %d are shown", shown, len(d.files), d.count)
	}
	if alone := readDiff([]byte(text), "lock").files; len(alone) != 1 || alone[0].omitted != 5000-maxPageLines {
		t.Errorf("a file that is shown alone comes as %d files", len(alone))
	}
	for _, broken := range []string{text[:len(text)-9], "no diff\n"} {
		if !readDiff([]byte(broken), "").unread {
			t.Errorf("%.20q passes for a whole diff", broken)
		}
	}
}
