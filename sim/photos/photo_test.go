package photos

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
	"github.com/cbirlab/cbirlab/sim/internal/filetest"
)

var (
	flagBounds  = image.Rect(0, 0, 64, 32)
	flagColours = color.Palette{color.RGBA{200, 30, 30, 255}, color.RGBA{30, 60, 200, 255}, color.RGBA{250, 250, 250, 255}, color.RGBA{A: 255}}
)

// paintFlag draws the picture that the files in testdata/photos show, which
// Pillow saved. It looks different in each of the eight orientations.
func paintFlag(img draw.Image) image.Image {
	for i, r := range []image.Rectangle{flagBounds, image.Rect(32, 0, 64, 16), image.Rect(32, 16, 48, 32), image.Rect(48, 16, 64, 32)} {
		draw.Draw(img, r, image.NewUniform(flagColours[i]), image.Point{}, draw.Src)
	}
	return img
}

// photoBytes encodes img in the format that name ends with.
func photoBytes(t testing.TB, name string, img image.Image) []byte {
	var b bytes.Buffer
	err := map[string]func(io.Writer, image.Image) error{
		".png": png.Encode, ".bmp": bmp.Encode,
		".jpg": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
		".gif": func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
		".tif": func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) },
	}[strings.ToLower(filepath.Ext(name))](&b, img)
	if err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// photoFolder makes a folder of the given files.
func photoFolder(t testing.TB, files map[string][]byte) string {
	dir := filepath.Join(t.TempDir(), "photos")
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestPhotosOfEveryKindAreUprightAndInColour(t *testing.T) {
	faint := paintFlag(image.NewNRGBA(flagBounds)).(*image.NRGBA)
	for i := 3; i < len(faint.Pix); i += 4 {
		faint.Pix[i] = uint8(i / 4)
	}
	plain, paletted, deep := paintFlag(image.NewRGBA(flagBounds)), paintFlag(image.NewPaletted(flagBounds, flagColours)), paintFlag(image.NewRGBA64(flagBounds))
	files := map[string][]byte{}
	for name, img := range map[string]image.Image{"a.JPG": plain, "a.png": plain, "a.bmp": plain, "a.tif": plain,
		"palette.png": paletted, "palette.gif": paletted, "16.png": deep, "16.tif": deep, "alpha.png": faint} {
		files[name] = photoBytes(t, name, img)
	}
	files["misnamed.jpg"] = files["a.png"]
	made, _ := filepath.Glob(filepath.Join(photoFolder(t, files), "*"))
	fixtures, _ := filepath.Glob("testdata/photos/*")
	if len(made) != 10 || len(fixtures) != 15 {
		t.Fatal("photos are missing:", made, fixtures)
	}
	want := features.MeasureImage(plain)
	for _, path := range append(made, fixtures...) {
		img, err := ReadPhoto(path)
		if err != nil || img.Bounds() != flagBounds {
			t.Errorf("%s: error %v, or not 64 by 32", path, err)
			continue
		}
		if !slices.Contains([]string{"a.JPG", "cmyk.jpg", "progressive.jpg", "exif6.jpg", "lossy.webp", "alpha.webp"}, filepath.Base(path)) {
			if got := features.MeasureImage(img); got != want {
				t.Errorf("%s: got %v, want %v", path, got, want)
			}
			continue
		}
		for i, p := range []image.Point{{8, 8}, {56, 8}, {40, 24}, {56, 24}} {
			at := img.At(p.X, p.Y)
			if withAlpha, ok := at.(color.NYCbCrA); ok {
				at = withAlpha.YCbCr
			}
			got, want := color.RGBAModel.Convert(at).(color.RGBA), flagColours[i].(color.RGBA)
			if math.Abs(float64(got.R)-float64(want.R))+math.Abs(float64(got.G)-float64(want.G))+math.Abs(float64(got.B)-float64(want.B)) > 9 {
				t.Errorf("%s at %v: got %v, want %v", path, p, got, want)
			}
		}
	}
}

// Pillow saved the flag in black and white, with each way of coding a fax.
func TestFaxesAreNotInverted(t *testing.T) {
	paths, _ := filepath.Glob("testdata/fax/*")
	if len(paths) != 4 {
		t.Fatal("photos are missing:", paths)
	}
	for _, path := range paths {
		img, err := ReadPhoto(path)
		if err != nil || img.At(8, 8) != (color.Gray{0}) || img.At(40, 24) != (color.Gray{255}) {
			t.Errorf("%s: error %v, or black and white are swapped", path, err)
		}
	}
	_, err := ReadPhoto("testdata/reversed-bits.tif")
	filetest.WantError(t, "reversed bits", err, "the bits are stored in reverse")
}

func TestASmallFrameLiesOnItsCanvas(t *testing.T) {
	frame := image.NewPaletted(image.Rect(2, 1, 3, 2), flagColours)
	frame.Pix[0] = 1
	var b bytes.Buffer
	if err := gif.EncodeAll(&b, &gif.GIF{Image: []*image.Paletted{frame}, Delay: []int{0}, Config: image.Config{Width: 4, Height: 3}}); err != nil {
		t.Fatal(err)
	}
	img, err := ReadPhoto(filetest.Saved(t, b.String()))
	if err != nil || img.Bounds() != image.Rect(0, 0, 4, 3) || img.At(0, 0) != flagColours[0] || img.At(2, 1) != flagColours[1] {
		t.Errorf("got %v and %v", img, err)
	}
}

func FuzzMetadata(f *testing.F) {
	paths, _ := filepath.Glob("testdata/photos/[mt]*")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range []string{"png", "webp"} {
			if _, at, _ := exifChunk(bytes.NewReader(data), format).Outer(); at > int64(len(data)) {
				t.Errorf("the EXIF of a %s starts at %d of %d bytes", format, at, len(data))
			}
		}
		if at, _ := transparencyFlags(bytes.NewReader(data)); at > 0 && data[at-2] != 0xf9 {
			t.Errorf("there is no graphic control block at %d", at)
		}
	})
}

func TestBadPhotosAreNamed(t *testing.T) {
	img := paintFlag(image.NewPaletted(flagBounds, flagColours))
	huge := photoBytes(t, ".gif", img)
	binary.LittleEndian.PutUint32(huge[6:], 20_000<<16|20_000)
	files := map[string][]byte{"empty.jpg": nil, "page.png": []byte("<html>Not found</html>"), "huge.gif": huge}
	want := map[string]string{"empty.jpg": "is not a JPEG", "page.png": "is not a JPEG", "huge.gif": "has 20000 by 20000 pixels"}
	for _, name := range []string{"cut.jpg", "cut.png", "cut.gif", "cut.tif", "cut.bmp"} {
		whole := photoBytes(t, name, img)
		files[name], want[name] = whole[:len(whole)-20], "is cut short"
	}
	dir := photoFolder(t, files)
	for name := range files {
		_, err := ReadPhoto(filepath.Join(dir, name))
		filetest.WantError(t, name, err, name+" "+want[name])
	}
	files["good/a.png"] = photoBytes(t, ".png", img)
	dir = photoFolder(t, files)
	if os.Symlink("gone", filepath.Join(dir, "link.jpg")) == nil { // where the system allows it
		want["link.jpg"] = ""
	}
	folder, _ := FindPhotos(dir)
	raw, err := folder.Measure(t.Context(), 8, nil)
	for name := range want {
		filetest.WantError(t, dir, err, name)
	}
	if len(raw) != 1 || len(folder.Paths) != 1 || !slices.Equal(folder.Subfolders, []string{"good"}) || folder.Subfolder[0] != 0 {
		t.Errorf("the good photo was not measured alone: %v, %+v", raw, folder)
	}
}

func TestPhotoFolder(t *testing.T) {
	flag, dot := photoBytes(t, ".png", paintFlag(image.NewGray16(flagBounds))), photoBytes(t, ".jpg", image.NewGray(image.Rect(0, 0, 1, 1)))
	dir := photoFolder(t, map[string][]byte{
		"sea/10.JPG": dot, "sea/9.png": flag, "hills/2019/a.png": flag, "loose.jpeg": dot, "sea/notes.txt": nil, "sea/a.heic": nil, "sea/b.HEIC": nil,
		".DS_Store": nil, "sea/Thumbs.db": nil, "sea/._9.png": nil, "__MACOSX/sea/9.png": nil, ".cache/a.png": nil,
	})
	_ = os.Symlink(dir, filepath.Join(dir, "sea", "loop")) // where the system allows it
	folder, err := FindPhotos(dir)
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.ToSlash(dir)
	want := &PhotoFolder{
		Paths:     []string{root + "/hills/2019/a.png", root + "/loose.jpeg", root + "/sea/9.png", root + "/sea/10.JPG"},
		Subfolder: []int{0, 1, 2, 2}, Subfolders: []string{"hills", "photos", "sea"},
		Summary: dir + ": 4 photos in 3 folders; skipped other files: 2 .heic, 1 .txt",
	}
	if diff := cmp.Diff(want, folder, cmpopts.IgnoreUnexported(PhotoFolder{})); diff != "" {
		t.Fatal(diff)
	}
	var done atomic.Int32
	one, err1 := folder.Measure(t.Context(), 1, nil)
	many, err8 := folder.Measure(t.Context(), 8, func() { done.Add(1) })
	if err1 != nil || err8 != nil || !slices.Equal(one, many) || done.Load() != 4 || one[1] != (features.RawFeatures{1}) {
		t.Fatalf("got %v (%v), %v (%v) and %d steps", one, err1, many, err8, done.Load())
	}
	var text strings.Builder
	table := folder.Table(one, features.DefaultColourFloor)
	_ = table.Write(&text)
	again, err := dataset.ReadImageTable(filetest.Saved(t, text.String()), dataset.Format{})
	if diff := cmp.Diff(table, again, cmpopts.IgnoreFields(dataset.ImageTable{}, "Summary")); err != nil || diff != "" {
		t.Errorf("the table does not read back: %v %s", err, diff)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := folder.Measure(ctx, 1, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a cancel", err)
	}
}

func ExampleFindPhotos() {
	folder, _ := FindPhotos("testdata/photos")
	raw, _ := folder.Measure(context.Background(), 2, nil)
	table := folder.Table(raw, features.DefaultColourFloor)
	fmt.Println(table.Summary)
	fmt.Println(table.Images[2], table.Features[3], raw[2][3])
	// Output:
	// testdata/photos: 15 photos in 1 folder
	// testdata/photos/exif2.png red 0.5
}

func BenchmarkMeasurePhotos(b *testing.B) {
	for _, size := range []struct{ photos, width, height int }{{100, 384, 256}, {2, 4000, 3000}} {
		b.Run(fmt.Sprintf("%dx%dx%d", size.photos, size.width, size.height), func(b *testing.B) {
			img := image.NewRGBA(image.Rect(0, 0, size.width, size.height))
			for i, rng := 0, sim.Stream(1, 0, "photo"); i < len(img.Pix); i++ {
				img.Pix[i] = uint8(i%img.Stride/(8+i%4) + rng.IntN(40))
			}
			files, data := map[string][]byte{}, photoBytes(b, ".jpg", img)
			for _, name := range dataset.NumberedIDs("", size.photos) {
				files[name+".jpg"] = data
			}
			folder, _ := FindPhotos(photoFolder(b, files))
			for b.Loop() {
				if _, err := folder.Measure(b.Context(), 1, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
