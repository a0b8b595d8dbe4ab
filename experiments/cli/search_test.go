package cli

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// inProcess runs a command line in this process and returns what it printed.
func inProcess(tb testing.TB, args ...string) (stdout, stderr string) {
	tb.Helper()
	var out, messages bytes.Buffer
	if code := execute(tb.Context(), args, &out, &messages); code != 0 {
		tb.Fatalf("%v: exit %d: %s", args, code, &messages)
	}
	return out.String(), messages.String()
}

func writeForSearch(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestFromPhotoFoldersToAPageAndAStudy(t *testing.T) {
	t.Chdir(t.TempDir())
	paint := func(path string, c color.Color, rows int) {
		photo, file := image.NewRGBA(image.Rect(0, 0, 8, 20)), new(bytes.Buffer)
		draw.Draw(photo, image.Rect(0, 0, 8, rows), image.NewUniform(c), image.Point{}, draw.Src)
		if err := png.Encode(file, photo); err != nil {
			t.Fatal(err)
		}
		writeForSearch(t, path, file.Bytes())
	}
	red, blue := color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}
	for rows := 12; rows <= 18; rows++ {
		paint(fmt.Sprintf("photos/red/%d.png", rows), red, rows)
		paint(fmt.Sprintf("photos/blue/%d.png", rows), blue, rows)
	}
	paint("new.png", blue, 19)
	table, _ := inProcess(t, "features", "photos")
	writeForSearch(t, "table.csv", []byte(table))
	writeForSearch(t, "trace.csv", []byte("query,image\n1,photos/red/12.png\n1,photos/red/18.png\n"))

	known, _ := filepath.Abs("photos/red/12.png")
	found, _ := inProcess(t, "search", "new.png", known, "--table=table.csv", "--trace=trace.csv", "--top=3", "--html=page.html")
	if strings.Count(found, "new.png,photos/blue/") != 3 || !strings.Contains(found, "12.png,photos/red/18.png,red,") {
		t.Errorf("found:\n%s", found)
	}
	if page, _ := os.ReadFile("page.html"); bytes.Count(page, []byte(`<img src="data:image/jpeg;base64,`)) != 8 {
		t.Errorf("the page does not hold 8 thumbnails:\n%s", page)
	}

	// Ids may be absolute, whether or not the photos are still there.
	absolute, _ := filepath.Abs("photos")
	for _, root := range []string{filepath.ToSlash(absolute), filepath.ToSlash(absolute) + "-moved"} {
		writeForSearch(t, "pages/table.csv", []byte(strings.ReplaceAll(table, "\nphotos/", "\n"+root+"/")))
		inProcess(t, "search", root+"/red/12.png", "--table=pages/table.csv", "--photos=photos", "--ranker=l1", "--top=3", "--html=pages/found.html")
		page, _ := os.ReadFile("pages/found.html")
		for text, want := range map[string]int{`<a href="../photos/red/`: 4, "<b>l1</b>. A score is " + html.EscapeString(retrieval.Ranker("l1").Info().Score): 1, root: 0} {
			if got := strings.Count(string(page), text); got != want {
				t.Errorf("the page has %q %d times, want %d", text, got, want)
			}
		}
	}

	writeForSearch(t, "photos.toml", []byte("study='mmm'\nrepeats=1\ndata.photos='photos'\nsweep.data.colour_floor=[0,0.2]\n"))
	if _, messages := inProcess(t, "run", "photos.toml", "--out=out"); strings.Count(messages, "14 photos") != 1 {
		t.Errorf("the photos should be read once:\n%s", messages)
	}
	// Each query has six relevant photos, and a scope of 20 takes in all.
	if rows, _ := os.ReadFile("out/trials.csv"); bytes.Count(rows, []byte(",20,all,serial_accuracy,30\n")) != 4 {
		t.Errorf("trials:\n%s", rows)
	}
}

// BenchmarkImageCommands times whole commands, from reading the files on.
func BenchmarkImageCommands(b *testing.B) {
	for _, images := range []int{18_700, 187_000} {
		b.Run(fmt.Sprint(images), func(b *testing.B) {
			dir := b.TempDir()
			inProcess(b, "generate", "shyu-fig1", "--out", dir, "--set", fmt.Sprint("data.images=", images),
				"--set", fmt.Sprint("data.databases=", images/1550), "--set", fmt.Sprint("data.train_queries=", images*3/40))
			files := []string{"--table", filepath.Join(dir, "table.csv"), "--trace", filepath.Join(dir, "trace.csv")}
			for name, args := range map[string][]string{
				"partition":  {"partition"},
				"search1":    {"search", "img1"},
				"search1000": append([]string{"search"}, dataset.NumberedIDs("img", 1000)...),
			} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						inProcess(b, append(args, files...)...)
					}
				})
			}
		})
	}
}
