package retrieval

// Search ranks the images of the given databases for one query, and builds the
// ranker if this is its first.
func (m *MMM) Search(q ImageQuery, databases []int, o SearchOptions) ([]Hit, error) {
	built, ok := m.built.Load(o)
	if !ok {
		searcher, err := m.Build(o)
		if err != nil {
			return nil, err
		}
		built, _ = m.built.LoadOrStore(o, searcher)
	}
	q.Databases = databases
	hits, err := built.(*Searcher).Search([]ImageQuery{q}, o.Top)
	if err != nil {
		return nil, err
	}
	return hits[0], nil
}
