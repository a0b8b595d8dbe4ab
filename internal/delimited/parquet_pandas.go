package delimited

import (
	"encoding/json"

	"github.com/parquet-go/parquet-go"
)

// pandasIndex is the index of a table that pandas saved. pandas stores an index
// after the other columns, or not at all if it is a range of whole numbers.
type pandasIndex struct {
	columns []string

	// Name is "" unless the index is a range with a name. One without a name only
	// numbers the rows, and is left out.
	Name        string
	Start, Step int64
}

// readPandasIndex returns no index for a file of another writer.
func readPandasIndex(file *parquet.File) (index pandasIndex) {
	var metadata struct {
		Index []json.RawMessage `json:"index_columns"`
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &metadata) // an error leaves it empty
	for _, entry := range metadata.Index {
		var column string
		if err := json.Unmarshal(entry, &column); err == nil {
			index.columns = append(index.columns, column)
		} else {
			_ = json.Unmarshal(entry, &index) // as above
		}
	}
	return index
}
