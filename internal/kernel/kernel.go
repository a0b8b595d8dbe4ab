// Package kernel holds the vector routines under the algorithms.
//
// Each has AVX-512 and AVX2 versions, written by the program in gen, and a
// portable version in Go; [Product] and [Overlap] also have one for NEON. All
// give the same bits: a product is one chain of fused multiply-adds in a fixed order, and a
// sum across lanes always keeps [Lanes] partial sums. A conversion around a product,
// as in float32(a*b), keeps the compiler from fusing it; package algos explains why.
//
// The best path that the processor has is chosen at start. The environment
// variable CBIRLAB_KERNEL (avx512, avx2, neon or portable) caps it.
package kernel

//go:generate go run -C gen .

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

// Lanes is the number of values that every path treats as one vector.
const Lanes = 16

// Pad rounds n up to a multiple of [Lanes].
func Pad(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

type path int

const (
	portable path = iota
	neon
	avx2
	avx512
)

var (
	names  = []string{"portable", "neon", "avx2", "avx512"}
	active = choose(os.Getenv("CBIRLAB_KERNEL"))
)

// Name returns the path in use.
func Name() string { return names[active] }

// choose returns the best path no higher than the one named, if one is.
func choose(limit string) path {
	p := avx512
	if i := slices.Index(names, strings.ToLower(limit)); i >= 0 {
		p = path(i)
	}
	for !p.supported() {
		p--
	}
	return p
}

func (p path) supported() bool {
	x := &cpu.X86
	switch p {
	case avx512:
		return avx2.supported() && x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW
	case avx2:
		return runtime.GOARCH == "amd64" && x.HasAVX2 && x.HasFMA
	case neon:
		return runtime.GOARCH == "arm64"
	}
	return true
}

// need stands in for the bounds checks that assembly does not make.
func need(ok bool) {
	if !ok {
		panic("kernel: arguments of the wrong size")
	}
}
