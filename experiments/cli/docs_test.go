package cli

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/experiments"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"([^\"]+)\")?\n(.*?)^```$")
	link      = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

// TestDocs follows each page in a folder of stand-ins for the reader's own files:
// it saves the blocks that have a title, and runs the sh blocks.
func TestDocs(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the whole manual")
	}
	t.Parallel()
	files := standIns(t)
	for _, page := range manualPages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(files)); err != nil {
				t.Fatal(err)
			}
			for _, block := range codeBlock.FindAllStringSubmatch(readPage(t, page), -1) {
				followBlock(t, dir, block[1], block[2], block[3])
			}
		})
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	prose := func(page string) string { return codeBlock.ReplaceAllString(readPage(t, page), "") }
	for _, page := range manualPages() {
		for _, found := range link.FindAllStringSubmatch(prose(page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			isAnchor := func(title []string) bool {
				return anchor == strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(prose(target), -1), isAnchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func manualPages() []string {
	pages, _ := filepath.Glob("../../docs/*.md")
	return append(pages, "../../README.md", "../../CHANGELOG.md")
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// standIns returns a folder with ratings.csv and held-out.csv, table.csv and
// trace.csv, and three folders of photos.
func standIns(t *testing.T) string {
	dir := t.TempDir()
	for i := range 60 {
		photo, file := image.NewRGBA(image.Rect(0, 0, 8, 70)), new(bytes.Buffer)
		shade := color.RGBA{R: uint8(120 * (i % 3)), B: 200, A: 255}
		draw.Draw(photo, image.Rect(0, 0, 8, 5+i), image.NewUniform(shade), image.Point{}, draw.Src)
		if err := jpeg.Encode(file, photo, nil); err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprintf("%s/%d.jpg", []string{"beach", "forest", "mountains"}[i%3], 100+i/3)
		writeForSearch(t, filepath.Join(dir, "photos", name), file.Bytes())
	}
	followBlock(t, dir, "sh", "", `
		cbirlab generate incomplete --set data.users_per_cluster=10 --set data.images=10 --out cube
		cbirlab generate incomplete --set data.ratings=cube/ratings.csv --out .
		cbirlab generate mmm --set data.images=600 --set data.train_queries=100 --out .`)
	return dir
}

func followBlock(t *testing.T, dir, language, title, body string) {
	if language == "python" && !installed["numpy"]() {
		t.Skip("the rest of the page needs python3 with NumPy")
	}
	if title != "" {
		if err := os.WriteFile(filepath.Join(dir, title), []byte(body), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if language == "sh" {
		cmd := exec.Command("sh", "-e", "-c", body)
		cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "XDG_CACHE_HOME="+filepath.Join(dir, ".cache"))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s%v\n%s", body, err, out)
		}
	}
}

func TestTheTutorialShowsTheExamples(t *testing.T) {
	page, _ := os.ReadFile("../../docs/ratings.md")
	for _, name := range []string{"als.py", "als.toml"} {
		text, err := os.ReadFile("../../examples/" + name)
		if err != nil || !strings.Contains(string(page), fmt.Sprintf("title=%q\n%s```", name, text)) {
			t.Errorf("docs/ratings.md does not show examples/%s as it is: %v", name, err)
		}
	}
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/keys.md"
	var b strings.Builder
	b.WriteString("# Keys, methods and metrics\n\nGenerated from the studies' declarations by `make generate`. `cbirlab list STUDY` prints the same.\n")
	studies := experiments.Studies()
	sections := reference(studies[0])
	first := slices.Concat(sections[:]...)
	for n, s := range studies {
		fmt.Fprintf(&b, "\n## %s\n\n%s.\n", s.Name, strings.ToUpper(s.About[:1])+s.About[1:])
		for _, section := range reference(s) {
			var shared []string
			b.WriteString("\n")
			for i, row := range section {
				repeated := n > 0 && i > 0 && slices.ContainsFunc(first, func(r []string) bool { return slices.Equal(r, row) })
				if i > 0 {
					row[0] = "`" + row[0] + "`"
				}
				if repeated {
					shared = append(shared, row[0])
					continue
				}
				fmt.Fprintf(&b, "| %s |\n", strings.NewReplacer("|", `\|`, "\t", " | ").Replace(strings.Join(row, "\t")))
				if i == 0 {
					fmt.Fprintf(&b, "|%s\n", strings.Repeat("---|", len(row)))
				}
			}
			if len(shared) > 0 {
				fmt.Fprintf(&b, "\nIt shares these with [`%s`](#%[1]s): %s.\n", studies[0].Name, strings.Join(shared, ", "))
			}
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(b.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(text), b.String()); diff != "" {
		t.Errorf("docs/keys.md is out of date; run make generate:\n%s", diff)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		if !strings.Contains(cmd.Example, "cbirlab "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}
