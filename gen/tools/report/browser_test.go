//go:build tools

package report

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// inspect lists what is wrong with the page as the browser has laid it out.
const inspect = `(hostile, dark) => {
	const faults = [];
	const all = selector => [...document.querySelectorAll(selector)];
	const light = colour => {
		const [r, g, b] = colour.match(/[\d.]+/g).map(c => (c / 255) ** 2.2);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const paper = light(getComputedStyle(document.body).backgroundColor);
	const legible = (selector, property, least) => {
		if (!all(selector).length) faults.push("nothing matches " + selector);
		for (const element of all(selector)) {
			const ratio = light(getComputedStyle(element)[property]) / paper;
			if (Math.max(ratio, 1 / ratio) < least) faults.push("too faint: " + element.outerHTML.slice(0, 200));
		}
	};
	if (dark !== paper < 0.5) faults.push("the theme is not followed");
	legible("h1, h2, h3, p, small, dt, dd, th, td, .keys span", "color", 4.5);
	legible("svg text", "fill", 4.5);
	legible('.chart [style*="stroke:"], .network .edge', "stroke", 3);

	if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
	for (const img of all("img")) if (!img.naturalWidth) faults.push("broken image: " + img.alt);
	for (const ground of all(".chart image")) if (ground.getAttribute("preserveAspectRatio") !== "none") faults.push("a backdrop does not fill its axes");
	for (const entry of performance.getEntriesByType("resource")) faults.push("fetched " + entry.name);
	for (const element of all("[src], [href], image")) {
		const address = element.src || element.href.baseVal || element.href;
		if (!address.startsWith("data:")) faults.push("refers to " + address);
	}
	if (all("script, [onerror]").length || !document.body.textContent.includes(hostile)) faults.push("a name became markup");
	return faults;
}`

func TestThePageIsLegibleAndSelfContainedInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	allocator, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
	})...)
	defer cancel()
	tab, cancel := chromedp.NewContext(allocator)
	defer cancel()

	for name, run := range map[string]*Run{"pictures": picturesRun(t), "one neuron": neuronRun(t)} {
		path := write(t, filepath.Join(t.TempDir(), "report.html"), must(run.render(startOracle)))
		for theme, width := range map[string]int64{"light": 1280, "dark": 400} {
			if err := chromedp.Do(tab, chromedp.EmulateViewport(width, 800), chromedp.Navigate("file://"+path)); err != nil {
				t.Fatal(err)
			}
			must(chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
			}))
			call := fmt.Sprintf("(%s)(%q, %t)", inspect, hostile, theme == "dark")
			for _, fault := range must(chromedp.Run(tab, chromedp.Evaluate[[]string](call))) {
				t.Errorf("%s, %s: %s", name, theme, fault)
			}
		}
	}
}
