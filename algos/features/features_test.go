package features

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/internal/pixels"
)

func imageOfRGB(rows ...[][3]uint8) image.Image {
	img := image.NewNRGBA(image.Rect(0, 0, len(rows[0]), len(rows)))
	for y, row := range rows {
		for x, p := range row {
			img.SetNRGBA(x, y, color.NRGBA{p[0], p[1], p[2], uint8(40 * x)}) // alpha must not count
		}
	}
	return img
}

// The values come from NumPy and PyWavelets.
func TestImageFeaturesOfWorkedCases(t *testing.T) {
	var cases struct {
		Images []struct {
			RGB      [][][3]uint8
			Raw      []float64
			Features []float32
		}
		Edges struct {
			RGB  [][3]uint8
			Bins []int
		} `json:"colour_edges"`
	}
	data, err := os.ReadFile("../testdata/mmm.json")
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases.Images) == 0 || len(cases.Edges.RGB) == 0 {
		t.Fatal("no cases:", err)
	}
	for i, c := range cases.Images {
		raw := MeasureImage(imageOfRGB(c.RGB...))
		if diff := cmp.Diff(c.Features, raw.Normalised(DefaultColourFloor), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
			t.Errorf("image %d: %s", i, diff)
		}
		for f, x := range raw[:ImageColours] {
			if x < DefaultColourFloor {
				raw[f] = 0
			}
		}
		if diff := cmp.Diff(c.Raw, raw[:], cmpopts.EquateApprox(1e-9, 0)); diff != "" {
			t.Errorf("image %d: %s", i, diff)
		}
	}
	// One pixel is all of one bin, and has no texture.
	for i, p := range cases.Edges.RGB {
		var want RawFeatures
		want[cases.Edges.Bins[i]] = 1
		if got := MeasureImage(imageOfRGB([][3]uint8{p})); got != want {
			t.Errorf("%v: got %v, want bin %d", p, got, cases.Edges.Bins[i])
		}
	}
}

// Every hue that 8 bits can give, against the definition in degrees.
func TestColourBinOfEveryHue(t *testing.T) {
	starts := []float64{15, 45, 75, 105, 150, 195, 255, 285, 315, 345} // of bins 4 to 12, then of red
	bin := make([]uint8, 1)
	for c := 11; c < 256; c++ {
		most := max(c, 51)
		for step := range 6 * c {
			hi, lo, up, down := uint8(most), uint8(most-c), uint8(most-c+step%c), uint8(most-step%c)
			p := [][3]uint8{{hi, up, lo}, {down, hi, lo}, {lo, hi, up}, {lo, down, hi}, {up, lo, hi}, {hi, lo, down}}[step/c]
			want := uint8(3)
			for i, start := range starts {
				if float64(60*step) >= start*float64(c) {
					want = uint8(3 + (i+1)%10)
				}
			}
			if findColourBins(bin, []pixels.RGB{{R: p[0], G: p[1], B: p[2]}}); bin[0] != want {
				t.Fatalf("%v: got bin %d, want %d", p, bin[0], want)
			}
		}
	}
}

// Streaming keeps four rows, so every small height and width is a case. The
// check sums each coefficient directly, over the mirrored image.
func TestTextureOfEverySmallSize(t *testing.T) {
	low := [4]float64{tap0, tap1, tap2, tap3}
	high := [4]float64{-tap3, tap2, -tap1, tap0}
	random := rand.NewChaCha8([32]byte{})
	for size := range 81 {
		w, h := 1+size%9, 1+size/9
		img := image.NewGray(image.Rect(0, 0, w, h))
		_, _ = random.Read(img.Pix)
		var want []float64
		for _, band := range [][2][4]float64{{high, low}, {low, high}, {high, high}} {
			var sum, sizes, squares float64
			n := (w + 3) / 2 * ((h + 3) / 2)
			for k := range n {
				kx, ky, x := k%((w+3)/2), k/((w+3)/2), 0.0
				for j := range 16 {
					x += band[0][j/4] * band[1][j%4] * 4 / 255 * float64(img.GrayAt(mirrored(2*kx+1-j%4, w), mirrored(2*ky+1-j/4, h)).Y)
				}
				sum, sizes, squares = sum+x/float64(n), sizes+math.Abs(x)/float64(n), squares+x*x/float64(n)
			}
			want = append(want, sizes, squares-sum*sum)
		}
		got := MeasureImage(img)
		if diff := cmp.Diff(want, got[ImageColours:], cmpopts.EquateApprox(0, 1e-11)); diff != "" {
			t.Errorf("%d by %d: %s", w, h, diff)
		}
	}
}

func ExampleMeasureImage() {
	img := image.NewGray(image.Rect(0, 0, 8, 8))
	for i := range len(img.Pix) / 4 {
		img.Pix[i] = 255 // the top quarter
	}
	for i, x := range MeasureImage(img) {
		if x > 0 {
			fmt.Printf("%s %.2f\n", ImageFeatureNames()[i], x)
		}
	}
	// Output:
	// black 0.75
	// white 0.25
	// horizontal_mean 0.40
	// horizontal_variance 0.64
}

func BenchmarkMeasureImage(b *testing.B) {
	for _, r := range []image.Rectangle{image.Rect(0, 0, 384, 256), image.Rect(0, 0, 4000, 3000)} {
		img := image.NewYCbCr(r, image.YCbCrSubsampleRatio420)
		for _, plane := range [][]uint8{img.Y, img.Cb, img.Cr} {
			_, _ = rand.NewChaCha8([32]byte{}).Read(plane)
		}
		for _, orientation := range []int{1, 6} {
			b.Run(fmt.Sprintf("%dx%d/orientation=%d", r.Dx(), r.Dy(), orientation), func(b *testing.B) {
				for b.Loop() {
					MeasureImage(pixels.Upright(img, orientation))
				}
			})
		}
	}
}
