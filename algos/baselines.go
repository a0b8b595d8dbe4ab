package algos

// Mean is the baseline that puts every row in one cluster, and so predicts each
// cell by its column's mean. It does not use o.K.
func Mean(x *Sparse, o ClusterOptions) (*Fit, error) {
	return Oracle(x, make([]int, x.Rows), o)
}

// biasPrior is the number of imagined cells that pull each term of Bias to zero.
const biasPrior = 5

// Bias is the baseline of recommender systems. It clusters as [Mean] does, but
// predicts item(j) + offset(i), where g is the mean of all observed cells and
//
//	item(j)   = g + Σ(x − g) / (count + 5)    over column j
//	offset(i) = Σ(x − item) / (count + 5)     over row i
func Bias(x *Sparse, o ClusterOptions) (*Fit, error) {
	fit, err := Mean(x, o)
	if err != nil {
		return nil, err
	}
	item, offset := biasTerms(x)
	fit.Estimate = func(i, j int) float32 { return float32(item[j] + offset[i]) }
	terms := make([]float32, x.Cols) // a user's offset does not change the order of the items
	for j, term := range item {
		terms[j] = float32(term)
	}
	fit.Rank = func(out []float32, stride int, users []int32) {
		for r := range users {
			copy(out[r*stride:], terms)
		}
	}
	return fit, nil
}

func biasTerms(x *Sparse) (item, offset []float64) {
	g, _ := x.moments()
	item, count := make([]float64, x.Cols), make([]float64, x.Cols)
	for p, j := range x.Index {
		item[j] += float64(x.Value[p]) - g
		count[j]++
	}
	for j := range item {
		item[j] = g + item[j]/(count[j]+biasPrior)
	}
	offset = make([]float64, x.Rows)
	for i := range offset {
		index, value := x.Row(i)
		for p, j := range index {
			offset[i] += float64(value[p]) - item[j]
		}
		offset[i] /= float64(len(index) + biasPrior)
	}
	return item, offset
}
