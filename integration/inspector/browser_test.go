//go:build integration

package inspector

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// patience turns one wait that would hang into a failure.
const patience = 90 * time.Second

var closeBrowser = func() {}

var browser = sync.OnceValues(func() (context.Context, error) {
	// Root, as in a container, has no sandbox. The browser opens only the tests' own servers.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.DisableGPU, chromedp.StartTimeout(patience))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	closeBrowser = stop
	ctx, _ = chromedp.NewContext(ctx)
	return ctx, chromedp.Do(ctx)
})

// tab is a browser tab with cookies of its own. A script's error in it, or a breach of
// the content security policy, fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T) tab {
	t.Helper()
	ctx, err := browser()
	if err != nil {
		t.Fatalf("start Chromium: %v; install it with ./test.sh or: apt-get install chromium", err)
	}
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithNewBrowserContext())
	te.OK(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		watching.Wait()
		closeTab()
	})
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && !strings.HasPrefix(message.Text, "Failed to load resource") { // a status such as 404, which pages use
				t.Errorf("the console says: %v", message)
			}
		}
	})
	te.Must(chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	return tab{t, ctx}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	te.OK(b.t, chromedp.Do(ctx, steps...))
}

func (b tab) visit(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

// await waits, also across a change of page, until a JavaScript expression is true.
func (b tab) await(expression string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	var shown string
	for tick := time.Tick(30 * time.Millisecond); ; {
		answer, _ := chromedp.Run(ctx, chromedp.Evaluate[string](
			`document.readyState === "complete" && (`+expression+`) ? "yes" : location + "\n" + document.body.innerText`))
		if answer == "yes" {
			return
		} else if answer != "" {
			shown = answer
		}
		select {
		case <-tick:
		case <-ctx.Done():
			b.t.Fatalf("gave up waiting for %s on %.2000s", expression, shown)
		}
	}
}

func quoted(text string) string { return string(te.Must(json.Marshal(text))) }

// sees waits until the page shows each phrase.
func (b tab) sees(phrases ...string) {
	b.t.Helper()
	for _, phrase := range phrases {
		b.await(`document.body.innerText.replace(/\s+/g, " ").includes(` + quoted(phrase) + `)`)
	}
}

func value[T any](b tab, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression))
	te.OK(b.t, err)
	return result
}

// texts returns the text of each element that a selector picks.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	return value[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%s)].map((e) => e.textContent)`, quoted(selector)))
}

// click uses the mouse, so the element must be visible and uncovered.
func (b tab) click(selector string) {
	b.t.Helper()
	element := `document.querySelector(` + quoted(selector) + `)`
	b.await(element + `?.checkVisibility()`)
	at := value[[2]float64](b, `{
		`+element+`.scrollIntoView({block: "nearest"});
		const box = `+element+`.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// follow clicks, and waits for the next page.
func (b tab) follow(selector string) {
	b.t.Helper()
	b.leave(func() { b.click(selector) })
}

func (b tab) leave(how func()) {
	b.t.Helper()
	b.await(`window.leaving = true`)
	how()
	b.await(`!window.leaving`)
}

func (b tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// shortcut presses a key as a keyboard does, so that the page can keep it from being typed.
func (b tab) shortcut(key string) {
	b.t.Helper()
	te.Must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key}))
}

func (b tab) enter(field, text string) {
	b.t.Helper()
	b.click(`[name="` + field + `"]`)
	b.press(text)
}
