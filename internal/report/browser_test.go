package report

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/store"
)

var keep = flag.String("keep", "", "save what the browser shows in this `folder`, to look at")

// wideReport returns a report with tables too wide for a phone and for paper, copied away from its folder.
func wideReport(t *testing.T) (path string, labels []string) {
	var names []string
	var methods strings.Builder
	for i := range 14 {
		names, labels = append(names, fmt.Sprintf("'m%d'", i)), append(labels, fmt.Sprintf("Factorisation%02d", i))
		fmt.Fprintf(&methods, "method.m%d = { base = 'a', label = %q }\n", i, labels[i])
	}
	r := write(t, t.TempDir(), results(t, "repeats = 3\nsweep.data.size = [1, 2, 3]\nmethods = ['a', 'b', "+strings.Join(names, ", ")+"]\n"+
		methods.String()+fmt.Sprintf(claimText, "H1", "B errs more")))
	path = filepath.Join(t.TempDir(), "mailed.html")
	if err := os.WriteFile(path, []byte(read(t, r.Dir, store.PageFile)), 0o666); err != nil {
		t.Fatal(err)
	}
	return path, labels
}

func kept(t *testing.T, name string, content []byte) []byte {
	if *keep != "" {
		if err := os.WriteFile(filepath.Join(*keep, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return content
}

func (b *browser) screenshot(name string) image.Image {
	picture, err := png.Decode(bytes.NewReader(kept(b.t, name, b.data("Page.captureScreenshot", object{"captureBeyondViewport": true}))))
	if err != nil {
		b.t.Fatal(err)
	}
	return picture
}

// shareLight returns the share of an area that is light.
func shareLight(picture image.Image, area image.Rectangle) float64 {
	size, light := area.Size(), 0
	for y := range size.Y {
		for x := range size.X {
			if color.GrayModel.Convert(picture.At(area.Min.X+x, area.Min.Y+y)).(color.Gray).Y > 128 {
				light++
			}
		}
	}
	return float64(light) / float64(size.X*size.Y)
}

func TestPagesInABrowser(t *testing.T) {
	b := startBrowser(t)
	report, labels := wideReport(t)
	index := filepath.Join(smallIndex(t), IndexFile)
	// none fails the test if the JavaScript condition is true of any of the selected elements.
	none := func(t *testing.T, selector, condition, fault string) {
		t.Helper()
		got := b.text(fmt.Sprintf(`{ const all = [...document.querySelectorAll(%q)]
			all.length ? all.filter(e => %s).map(e => e.outerHTML.slice(0, 80)).join("\n") : "nothing is selected" }`, selector, condition))
		if got != "" {
			t.Errorf("%s: %s", fault, got)
		}
	}

	t.Run("alone on a phone", func(t *testing.T) {
		b.t = t
		for _, page := range []string{index, report} {
			b.open(page, 390, "light")
			b.text(`document.querySelectorAll("details").forEach(d => d.open = true); ""`)
			none(t, "html", "e.scrollWidth > 390", "the page scrolls sideways")
			none(t, "img", "!e.naturalWidth || e.width < 300", "a figure is missing or small")
		}
		none(t, "a", `e.hash ? !document.querySelector(e.hash) : !(e.download && e.protocol == "data:")`, "a link is dead")
		if b.text(`String([...document.querySelectorAll(".scroll")].some(e => e.scrollWidth > e.clientWidth + 200))`) != "true" {
			t.Fatal("no table is wide enough to test")
		}
		b.screenshot("phone.png")
		none(t, ".scroll", `!getComputedStyle(e).backgroundImage.includes("gradient")`, "nothing shows that a table scrolls")
		b.text(`document.querySelectorAll(".scroll").forEach(e => e.scrollLeft = 9999); ""`)
		none(t, "tr > :first-child span", "e.getBoundingClientRect().left < 16", "a row's label scrolled away")
		b.screenshot("phone-scrolled.png")
	})

	t.Run("dark mode", func(t *testing.T) {
		b.t = t
		for name, page := range map[string]string{"report": report, "index": index} {
			b.open(page, 900, "dark")
			var figure image.Rectangle
			box := b.text(`{ const r = document.querySelector("img").getBoundingClientRect(); [r.left, r.top, r.right, r.bottom].map(Math.round).join(" ") }`)
			if _, err := fmt.Sscan(box, &figure.Min.X, &figure.Min.Y, &figure.Max.X, &figure.Max.Y); err != nil {
				t.Fatal(err)
			}
			picture := b.screenshot(name + "-dark.png")
			for part, area := range map[string]image.Rectangle{"page": picture.Bounds(), "figure": figure} {
				// Only text and lines are light, but they must be.
				if share := shareLight(picture, area); share > 0.2 || share < 0.002 {
					t.Errorf("%.1f%% of the dark %s's %s is light", 100*share, name, part)
				}
			}
		}
		b.open(report, 900, "light")
		picture := b.screenshot("report-light.png")
		if share := shareLight(picture, picture.Bounds()); share < 0.8 {
			t.Errorf("only %.1f%% of the light report is light", 100*share)
		}
	})

	t.Run("printed", func(t *testing.T) {
		b.t = t
		if _, err := exec.LookPath("pdftotext"); err != nil {
			t.Skip("this needs pdftotext")
		}
		b.open(report, 900, "dark")
		cells := b.text(`[...document.querySelectorAll("td")].map(e => e.textContent).join(" ")`)
		cmd := exec.Command("pdftotext", "-raw", "-", "-")
		cmd.Stdin = bytes.NewReader(kept(t, "report.pdf", b.data("Page.printToPDF", object{"paperWidth": 8.27, "paperHeight": 11.69})))
		printed, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		// Every number of every table is there, in folded and in wide ones too.
		count := map[string]int{}
		for word := range strings.FieldsSeq(string(printed)) {
			count[word]++
		}
		for word := range strings.FieldsSeq(cells) {
			count[word]--
			if count[word] == -1 {
				t.Errorf("the print has %q less often than the tables do", word)
			}
		}
		mustContain(t, string(printed), append(labels, "B errs more", `study = "toy"`, "cbirlab run")...)
		headings := strings.Split(b.text(`[...document.querySelectorAll("h2, h3, .fold > summary")].map(e => e.textContent).join("\n")`), "\n")
		for sheet := range strings.SplitSeq(string(printed), "\f") {
			for _, heading := range headings {
				if strings.HasSuffix(strings.TrimSpace(sheet), "\n"+heading) {
					t.Errorf("the heading %q is the last line of a sheet", heading)
				}
			}
		}
	})
}
