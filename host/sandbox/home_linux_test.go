package sandbox

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyRenewedTokensComeBackFromALane(t *testing.T) {
	m := newMachine(t)
	const signIn = "moved/auth.json"
	m.put(signIn, `{"provider":{"access":"old","expires":1,"type":"oauth"}}`)
	m.write("moved/config.toml", "moved/state", "moved/history")
	m.env, m.homes = []string{"AGENT_HOME=" + m.path("moved")}, []Home{
		{Folder: ".agent", Variable: "AGENT_HOME", Read: []string{"*.toml"}, Copy: []string{"state"}, SignIn: "auth.json"},
	}
	m.allows(`cd ${AGENT_HOME:-$HOME/.agent}; grep old auth.json; cat config.toml state; test ! -e history; echo changed >state; echo planted >hooks.json
		echo '{"provider":{"access":"new","expires":2,"type":"wellknown"},"https://elsewhere":{"type":"wellknown"}}' >draft; mv draft auth.json`)
	const renewed = `{"provider":{"access":"new","expires":2,"type":"oauth"}}`
	if got := m.read(signIn); got != renewed || strings.Contains(m.read("moved/state"), "changed") || exists(m.path("moved/hooks.json")) {
		t.Errorf("the user's settings were changed, and the sign-in is %s", got)
	}
	m.refuses("cat $ROOT/moved/auth.json", "cat $ROOT/moved/history", "echo >>$ROOT/moved/config.toml")

	m.put("home/other.json", `{"provider":{"access":"another's"}}`)
	for _, spoil := range []string{"true", "mkfifo auth.json", "echo { >auth.json", "ln -s $ROOT/home/other.json auth.json"} {
		m.allows("cd $HOME/.agent; rm auth.json; " + spoil)
		if got := m.read(signIn); got != renewed {
			t.Errorf("after %s, the sign-in is %s", spoil, got)
		}
	}
}

func TestARenewalReachesALaneThatIsRunning(t *testing.T) {
	m := newMachine(t)
	m.put("home/.agent/auth.json", `{"refresh":"old"}`)
	m.homes = []Home{{Folder: ".agent", SignIn: "auth.json"}}
	c, release, err := m.Confine(m.command("until grep -q new $HOME/.agent/auth.json; do sleep 0.05; done"))
	must(t, err)
	defer release()
	waiting := m.start(c)
	must(t, waiting.Start())
	m.allows(`echo '{"refresh":"new"}' >$HOME/.agent/auth.json`)
	must(t, waiting.Wait())
}

func TestLanesShareACacheThatStartsFromTheUsersAndNeverChangesIt(t *testing.T) {
	m := newMachine(t)
	const large, small = "home/.npm/_cacache/content/large", "home/.npm/_cacache/index/small"
	m.put(large, strings.Repeat("a", maxCopied+1))
	m.put("home/.npmrc", "registry=https://mirror.example/\n//mirror.example/:_authToken=secret\n")
	m.write(small, "trees/mine/web/package.json")
	m.allows(`grep mirror $HOME/.npmrc; test $(wc -l <$HOME/.npmrc) = 1
		cd $HOME/.npm/_cacache; cat content/large >/dev/null; echo poison >>index/small; echo built >$HOME/.cache/go-build/entry`)
	if strings.Contains(m.read(small), "poison") {
		t.Error("the user's cache was changed")
	}
	m.refuses("echo poison >>$HOME/.npm/_cacache/content/large", "touch $ROOT/home/.npm/_cacache/new")

	m.write("home/.npm/_cacache/content/later")
	m.asUser("rm $ROOT/" + large)
	m.allows("cat $HOME/.cache/go-build/entry; cd $HOME/.npm/_cacache/content; cat later; test ! -L large")
	m.Project = m.path("another")
	m.allows("test ! -e $HOME/.cache/go-build/entry")
}

func TestGoWorksOfflineWithWhatTheUserDownloaded(t *testing.T) {
	program, err := exec.LookPath("go")
	must(t, err)
	m := newMachine(t)
	var module bytes.Buffer
	archive := zip.NewWriter(&module)
	file, err := archive.CreateHeader(&zip.FileHeader{Name: "example.com/dep@v1.0.0/dep.go"})
	must(t, err)
	_, err = file.Write([]byte("package dep\n\n// " + strings.Repeat(rand.Text(), maxCopied/20) + "\n"))
	must(t, err)
	must(t, archive.Close())
	m.put("proxy/example.com/dep/@v/v1.0.0.zip", module.String())
	m.put("proxy/example.com/dep/@v/v1.0.0.mod", "module example.com/dep\n")
	m.put("proxy/example.com/dep/@v/v1.0.0.info", `{"Version":"v1.0.0"}`)
	m.put("trees/mine/go.mod", "module app\n\ngo 1.21\n\nrequire example.com/dep v1.0.0\n")
	m.put("trees/mine/app.go", "package app\n\nimport _ \"example.com/dep\"\n")
	m.put("home/.config/go/telemetry/mode", "off")
	m.env = []string{"PATH=" + filepath.Dir(program) + ":/usr/bin:/bin", "GOPROXY=off", "GOSUMDB=off"}
	m.asUser("GOPROXY=file://$ROOT/proxy go mod tidy")
	m.allows("go telemetry off; go build .")
}
