package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// eachPath runs compute on every path that this processor has, each time with
// the same random numbers, and wants the bits that the portable path gives.
func eachPath(t *testing.T, compute func(rng *rand.Rand) []float32) {
	t.Helper()
	defer func(p path) { active = p }(active)
	var want []float32
	for active = portable; active <= avx512; active++ {
		if !active.supported() {
			continue
		}
		got := compute(rand.New(rand.NewPCG(1, 2)))
		if active == portable {
			want = got
		}
		if len(got) == 0 || len(got) != len(want) {
			t.Fatalf("%s: got %d values, want %d", Name(), len(got), len(want))
		}
		for i := range want {
			if math.Float32bits(got[i]) != math.Float32bits(want[i]) {
				t.Fatalf("%s: value %d is %v, want %v", Name(), i, got[i], want[i])
			}
		}
		t.Logf("%s: %d values agree", Name(), len(got))
	}
}

// noise returns n values of both signs and of several magnitudes.
func noise(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = (rng.Float32() - 0.5) * float32(int(1)<<rng.IntN(8))
	}
	return x
}

// picks returns n indices below limit, in any order and with repeats.
func picks(rng *rand.Rand, n, limit int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(rng.IntN(limit))
	}
	return rows
}

// pieces splits each float64 into float32 that together hold all its bits.
func pieces(values ...float64) (out []float32) {
	for _, x := range values {
		bits := math.Float64bits(x)
		out = append(out, float32(bits>>44), float32(bits>>22&(1<<22-1)), float32(bits&(1<<22-1)))
	}
	return out
}

func TestChoose(t *testing.T) {
	best := choose("")
	for p, name := range names {
		got := choose(name)
		if !got.supported() || got > path(p) || path(p).supported() && got != path(p) || got > best {
			t.Errorf("choose(%q) = %s", name, names[got])
		}
	}
}

func TestFMA(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// In the first three, rounding to float64 and then to float32 goes wrong.
	cases := [][]float32{
		{1 + 0x1p-12, 1 + 0x1p-12, 0x1p-80},
		{1 + 0x1p-23, 0x1p-24 - 0x1p-47, 1 + 0x1p-23},
		{0x1p-75 + 0x1p-98, 0x1p-75 - 0x1p-98, 0x1p-127 + 0x1p-149},
	}
	for range 5000 {
		cases = append(cases, noise(rng, 3))
	}
	exact := func(x float32) *big.Float { return new(big.Float).SetPrec(400).SetFloat64(float64(x)) }
	for _, c := range cases {
		sum := exact(c[0])
		want, _ := sum.Mul(sum, exact(c[1])).Add(sum, exact(c[2])).Float32()
		if got, emulated := fma(c[0], c[1], c[2]), emulateFMA(c[0], c[1], c[2]); got != want || emulated != want {
			t.Errorf("fma%x = %x, emulated %x, want %x", c, got, emulated, want)
		}
	}
}

// The tests return whole buffers, margins included, so a stray write shows.

func TestProduct(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (all []float32) {
		for _, depth := range []int{1, 2, 7, 33} {
			for _, k := range []int{1, 16, 17, 40, 64, 75} {
				for _, n := range []int{0, 1, 3, 5, 6, 7, 8, 9, 16, 19} {
					data, vectors, rows, stride := noise(rng, 11*depth), noise(rng, k*depth), picks(rng, n, 11), Pad(k)+3
					out := noise(rng, (n+8)*stride)
					Product(out, stride, data, rows, Pack(noise(rng, Pad(k)*depth), vectors, depth))
					for r, i := range rows {
						c := rng.IntN(k)
						want, aa, bb := momentsGo(data[int(i)*depth:][:depth], vectors[c*depth:])
						if got := float64(out[r*stride+c]); math.Abs(got-want) > 1e-6*math.Sqrt(aa*bb) {
							t.Fatalf("%s, depth %d, k %d: got %v, want %v", Name(), depth, k, got, want)
						}
					}
					all = append(all, out...)
				}
			}
		}
		return all
	})
}

func TestTranspose(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (all []float32) {
		for _, rows := range []int{1, 7, 8, 16, 27} {
			for _, cols := range []int{1, 8, 9, 24, 31} {
				src, dst := noise(rng, rows*(cols+1)), noise(rng, (cols+1)*(rows+2))
				Transpose(dst, rows+2, src, cols+1, rows, cols)
				for p := range rows * cols {
					if i, j := p/cols, p%cols; dst[j*(rows+2)+i] != src[i*(cols+1)+j] {
						t.Fatalf("%s, %d by %d: cell %d, %d is wrong", Name(), rows, cols, i, j)
					}
				}
				all = append(all, dst...)
			}
		}
		return all
	})
}

func TestSums(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (all []float32) {
		for n := range 70 {
			a, b, sum, mean := noise(rng, n), noise(rng, n), make([]float64, n+Lanes), noise(rng, n+Lanes)
			for j := range sum {
				sum[j] = rng.Float64()
			}
			Add(sum, a, 1)
			Add(sum, b, -0.3)
			Scale(mean[:n], sum, 1.0/3)
			all = append(append(append(all, mean...), pieces(sum...)...), pieces(Moments(a, b))...)
		}
		return all
	})
}

func TestNearest(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (all []float32) {
		for _, n := range []int{0, 16, 32, 80} {
			for _, k := range []int{1, 2, 7, 33} {
				// Affine clips about half the distances to 0, which makes ties.
				dist, scales, biases := noise(rng, k*n+Lanes), noise(rng, n), noise(rng, n)
				for c := range k {
					Affine(dist[c*n:][:n], dist[c*n:], scales, biases, rng.Float32(), 300*rng.Float32())
				}
				labels, best, second := picks(rng, n+Lanes, 9), noise(rng, n+Lanes), noise(rng, n+Lanes)
				Nearest(labels[:n], best, second, dist, k)
				var sums [Lanes]float32
				MinSums(&sums, scales, dist)
				all = append(all, best...)
				Closer(labels, best[:n], biases, 99)
				Closer(labels, best[:n], biases, 98)
				for _, part := range [][]float32{dist, best, second, sums[:]} {
					all = append(all, part...)
				}
				for _, label := range labels {
					all = append(all, float32(label))
				}
			}
		}
		return all
	})
}

func TestSparse(t *testing.T) {
	eachPath(t, func(rng *rand.Rand) (all []float32) {
		const depth, n = 23, 12
		s := Sparse{Start: []int{0}}
		for cells := range n {
			s.Index = append(s.Index, picks(rng, cells, depth)...)
			s.Start = append(s.Start, len(s.Index))
		}
		s.Value = noise(rng, len(s.Index))
		s.Value[3] = 0
		for _, k := range []int{1, 16, 37} {
			vectors, rows := noise(rng, k*depth), picks(rng, 41, n)
			for j := range vectors {
				vectors[j] = []float32{vectors[j], vectors[j], Hole(), 0}[rng.IntN(4)]
			}
			b, size := Pack(make([]float32, Pad(k)*depth), vectors, depth), (len(rows)+1)*Pad(k)
			out := noise(rng, 3*size)
			s.Product(out, rows, b)
			s.PartialCosine(out[size:], rows, b)
			s.PartialEuclidean(out[2*size:], rows, b, 7)
			all = append(all, out...)
		}
		return all
	})
}

func BenchmarkProduct(b *testing.B) {
	for _, s := range []struct{ n, depth, k int }{{180, 180, 6}, {300, 1500, 150}, {100000, 180, 64}, {20000, 1500, 32}} {
		b.Run(fmt.Sprintf("%dx%dx%d", s.n, s.depth, s.k), func(b *testing.B) {
			rng, rows, width := rand.New(rand.NewPCG(1, 2)), make([]int32, s.n), Pad(s.k)
			for i := range rows {
				rows[i] = int32(i)
			}
			data, out := noise(rng, s.n*s.depth), make([]float32, 48*width)
			panels := Pack(make([]float32, width*s.depth), noise(rng, s.k*s.depth), s.depth)
			for b.Loop() {
				for i := 0; i < s.n; i += 48 {
					Product(out, width, data, rows[i:min(i+48, s.n)], panels)
				}
			}
			b.ReportMetric(2*float64(s.n*s.depth*s.k)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}

func BenchmarkPartialCosine(b *testing.B) {
	for _, depth := range []int{180, 3700, 20000} {
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			const n, cells = 480, 100
			rng := rand.New(rand.NewPCG(1, 2))
			s, rows := Sparse{[]int{0}, picks(rng, n*cells, depth), noise(rng, n*cells)}, make([]int32, n)
			for i := range rows {
				rows[i], s.Start = int32(i), append(s.Start, (i+1)*cells)
			}
			out, panel := make([]float32, n*Lanes), Panels{depth, noise(rng, depth*Lanes)}
			for b.Loop() {
				s.PartialCosine(out, rows, panel)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n*cells), "ns/cell")
		})
	}
}
