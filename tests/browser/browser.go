// Package browser drives the console in a real Chromium, with real clicks and keys.
package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"docket/tests/harness"
	"docket/tests/pgtest"
)

const patience = 45 * time.Second

// One Chromium serves every test, each of which has cookies of its own.
var shared struct {
	sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func launch(program string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, quit := chromedp.NewContext(allocator)
	shared.ctx, shared.stop, shared.err = ctx, func() { quit(); release() }, chromedp.Do(ctx)
}

// Close ends Chromium, if a test started it.
func Close() {
	if shared.stop != nil {
		shared.stop()
	}
}

// A Tab is a page of the console. It fails its test on any exception, and on any breach of the content security policy.
type Tab struct {
	t    testing.TB
	ctx  context.Context
	base string
}

// Open returns a tab that is not signed in, and shows nothing yet.
func Open(t testing.TB, url string) *Tab {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("DOCKET_TEST_CHROMIUM"), "chromium"))
	if err != nil {
		pgtest.Lacking(t, "chromium is not installed")
	}
	if shared.Do(func() { launch(program) }); shared.err != nil {
		t.Fatal(shared.err)
	}
	ctx, cancel := chromedp.NewContext(shared.ctx, chromedp.WithNewBrowserContext())
	tab := &Tab{t, ctx, url}
	tab.check(chromedp.Do(ctx))
	tab.resize(1280, 800)
	_, err = chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	tab.check(err)
	_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `
		confirm = () => true;
		addEventListener("securitypolicyviolation", (e) => reportError(new Error("the policy stopped " + e.violatedDirective + " " + e.blockedURI)));`})
	tab.check(err)

	var watching sync.WaitGroup
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for m, err := range messages {
			if err == nil && m.Exception != nil {
				t.Errorf("the page threw: %s", m.Text)
			}
		}
	})
	t.Cleanup(func() { cancel(); watching.Wait() })
	return tab
}

// SignIn returns a tab that has signed in with a client's token, and shows a path.
func SignIn(as *harness.Client, path string) *Tab {
	as.T.Helper()
	tab := Open(as.T, as.URL)
	tab.Go("/sign-in?next=" + strings.NewReplacer("&", "%26", "#", "%23").Replace(path))
	tab.Fill("[name=token]", as.Token)
	tab.Click("button")
	tab.Wait(`document.querySelector(".rail") && document.readyState == "complete"`)
	return tab
}

func (tab *Tab) check(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

func (tab *Tab) do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	tab.check(chromedp.Do(ctx, steps...))
}

// Go loads a path.
func (tab *Tab) Go(path string) {
	tab.t.Helper()
	tab.do(chromedp.Navigate(tab.base + path))
}

// Reload loads the page again.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.do(chromedp.Reload())
}

// script quotes each argument as JSON.
func script(format string, args ...any) string {
	for i, arg := range args {
		quoted, _ := json.Marshal(arg)
		args[i] = quoted
	}
	return fmt.Sprintf(format, args...)
}

// Eval returns the value of an expression, in which each %s stands for an argument.
func (tab *Tab) Eval(format string, args ...any) harness.JSON {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[any]("Promise.resolve("+script(format, args...)+").then((v) => ({v}))", chromedp.EvalAwaitPromise))
	tab.check(err)
	return harness.JSON{Value: value}.At("v")
}

// Wait waits, across any navigation, until an expression is true.
func (tab *Tab) Wait(format string, args ...any) {
	tab.t.Helper()
	expression := "!!(" + script(format, args...) + ")"
	for tick, deadline := time.Tick(25*time.Millisecond), time.Now().Add(patience); ; {
		done, err := chromedp.Run(tab.ctx, chromedp.Evaluate[bool](expression))
		if done {
			return
		}
		if (<-tick).After(deadline) {
			tab.t.Fatalf("gave up waiting for %s (%v) at %v:\n%.3000s", expression, err, tab.Eval("location.href"), tab.Text("body"))
		}
	}
}

// Text returns what the first element that matches shows.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	text, _ := tab.Eval(`document.querySelector(%s)?.innerText`, selector).Value.(string)
	return text
}

// See waits until some element that matches shows a text.
func (tab *Tab) See(selector, text string) {
	tab.t.Helper()
	tab.Wait(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && e.innerText.includes(%s))`, selector, text)
}

// Gone waits until nothing that matches is shown.
func (tab *Tab) Gone(selector string) {
	tab.t.Helper()
	tab.Wait(`![...document.querySelectorAll(%s)].some((e) => e.checkVisibility())`, selector)
}

// Live waits until the page's websocket is open.
func (tab *Tab) Live() {
	tab.t.Helper()
	tab.Wait(`"live" in document.body.dataset`)
}

// Click clicks the first element that matches and is shown, with the mouse, once nothing covers it. Given a text, the element must show it.
func (tab *Tab) Click(selector string, text ...string) {
	tab.t.Helper()
	tab.Wait(`(() => {
		const e = [...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && !e.disabled && e.innerText.includes(%s));
		if (!e || document.readyState != "complete" || document.body.matches(".loading, .settling")) return false;
		e.scrollIntoView({block: "center", inline: "center"});
		const box = e.getClientRects()[0];
		window.aim = {x: box.x + box.width / 2, y: box.y + box.height / 2};
		return e.contains(document.elementFromPoint(aim.x, aim.y));
	})()`, selector, cmp.Or(text...))
	aim := tab.Eval("aim")
	tab.do(chromedp.MouseClickXY(float64(aim.Int("x")), float64(aim.Int("y"))))
}

// Fill replaces what a field holds, as typing would. For a select, the text is an option's value.
func (tab *Tab) Fill(selector, text string) {
	tab.t.Helper()
	tab.Wait(`(() => {
		const e = [...document.querySelectorAll(%s)].find((e) => e.checkVisibility());
		if (!e || document.readyState != "complete") return false;
		e.focus();
		if (e.matches("select, [type=range]")) {
			e.value = %s;
			for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
		} else e.select();
		return true;
	})()`, selector, text)
	if tab.Eval(`!document.activeElement.matches("select, [type=range]")`).Value == true {
		_, err := chromedp.Call(tab.ctx, input.InsertText, input.InsertTextParams{Text: text})
		tab.check(err)
	}
}

// Press types keys into whatever has the focus. Package kb of chromedp names the special ones.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.do(chromedp.KeyEvent(keys))
}

func (tab *Tab) resize(width, height int64) { tab.do(chromedp.EmulateViewport(width, height)) }

// Look fails the test if the page is wider than a phone. If DOCKET_TEST_SHOTS names a folder, it saves
// pictures there: of a desktop in the light and in the dark, and of a phone.
func (tab *Tab) Look(name string) {
	tab.t.Helper()
	folder := os.Getenv("DOCKET_TEST_SHOTS")
	shoot := func(suffix, scheme string) {
		if folder == "" {
			return
		}
		_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		tab.check(err)
		action := chromedp.FullScreenshot(100)
		if tab.Eval("document.documentElement.scrollHeight > 3000").Value == true {
			action = chromedp.CaptureScreenshot()
		}
		picture, err := chromedp.Run(tab.ctx, action)
		tab.check(err)
		tab.check(os.MkdirAll(folder, 0o755))
		tab.check(os.WriteFile(filepath.Join(folder, name+suffix+".png"), picture, 0o644))
	}
	shoot("-dark", "dark")
	shoot("", "light")
	tab.resize(390, 800)
	if excess := tab.Eval("({by: document.documentElement.scrollWidth - innerWidth})").Int("by"); excess > 0 {
		tab.t.Errorf("%s is %d pixels wider than a phone", name, excess)
	}
	shoot("-phone", "light")
	tab.resize(1280, 800)
	tab.Eval(`new Promise((laidOut) => requestAnimationFrame(() => requestAnimationFrame(laidOut)))`)
}
