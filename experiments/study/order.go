package study

// Reordered returns the items in the given order: item order[i] comes i-th. It
// returns nil for nil items. A study's Shuffle uses it in both directions.
func Reordered[T any](items []T, order []int) []T {
	if items == nil {
		return nil
	}
	reordered := make([]T, len(order))
	for i, from := range order {
		reordered[i] = items[from]
	}
	return reordered
}
