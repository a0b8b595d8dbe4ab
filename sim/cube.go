package sim

import (
	"fmt"
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/algos"
)

// MaxCubeCells is the most cells, users times cells per user, that a cube may have.
const MaxCubeCells = 500_000_000

// CubeOptions describes a cube of user profiles.
type CubeOptions struct {
	Clusters, UsersPerCluster int
	// A profile has Images times Classes cells. Cell j holds the membership of
	// image j mod Images in class j div Images.
	Images, Classes int
	// Spread is the most that a cell strays from its cluster's centre.
	Spread float64
}

// Check reports whether NewCube accepts the options.
func (o CubeOptions) Check() error {
	if min(o.Clusters, o.UsersPerCluster, o.Images, o.Classes) < 1 || !(o.Spread >= 0 && o.Spread <= 1) {
		return fmt.Errorf("a cube needs sizes of at least 1 and a spread from 0 to 1, not %+v", o)
	}
	if cells := float64(o.Clusters) * float64(o.UsersPerCluster) * float64(o.Images) * float64(o.Classes); cells > MaxCubeCells {
		return fmt.Errorf("the cube would have %.0f cells, and the limit is %d", cells, MaxCubeCells)
	}
	return nil
}

// Cube is a complete set of user profiles whose clusters are known.
type Cube struct {
	Cells  *algos.Matrix // one row for each user, from 0 to 1
	Labels []int         // each user's true cluster
}

// NewCube draws the profiles of Shahabi and Chen's experiments. Each cluster has
// a centre with cells uniform on [0, 1]. Its users, in consecutive rows, add
// noise uniform on ±Spread to each cell and clamp it to [0, 1].
//
// Each cluster has a random stream of its own, so a cube with more clusters or
// more users per cluster contains the smaller one.
func NewCube(o CubeOptions, rng *rand.Rand) (*Cube, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	users := o.Clusters * o.UsersPerCluster
	cube := &Cube{Cells: algos.NewMatrix(users, o.Images*o.Classes), Labels: make([]int, users)}
	centre := make([]float32, cube.Cells.Cols)
	spread := float32(o.Spread)
	for cluster := range o.Clusters {
		source := rand.NewPCG(rng.Uint64(), rng.Uint64())
		fillUniform(centre, source)
		for user := cluster * o.UsersPerCluster; user < (cluster+1)*o.UsersPerCluster; user++ {
			cube.Labels[user] = cluster
			row := cube.Cells.Row(user)
			fillUniform(row, source)
			for j, u := range row {
				row[j] = clampCell(centre[j] + float32(spread*(u+u-1)))
			}
		}
	}
	return cube, nil
}

// fillUniform fills cells with numbers uniform on [0, 1), two for each draw.
func fillUniform(cells []float32, source *rand.PCG) {
	for j := 0; j < len(cells); j += 2 {
		bits := source.Uint64()
		cells[j] = float32(int32(bits>>40)) / (1 << 24)
		if j+1 < len(cells) {
			cells[j+1] = float32(int32(bits&(1<<24-1))) / (1 << 24)
		}
	}
}

func clampCell(x float32) float32 { return min(max(x, 0), 1) }

// Noisy returns m plus Gaussian noise of standard deviation sigma, clamped to
// [0, 1]. Equal random sources give every sigma the same standard normal draws.
// If sigma is 0 it returns m itself.
func Noisy(m *algos.Matrix, sigma float64, rng *rand.Rand) *algos.Matrix {
	if sigma == 0 {
		return m
	}
	noisy := algos.NewMatrix(m.Rows, m.Cols)
	for i, x := range m.Data {
		noisy.Data[i] = clampCell(x + float32(sigma*rng.NormFloat64()))
	}
	return noisy
}
