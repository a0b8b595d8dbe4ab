package dataset

import (
	"io"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// maxMembershipPairs limits images times classes, the width of a user's row.
const maxMembershipPairs = 100_000_000

// Memberships holds how far each user puts each image in each property class.
// Ids are in natural order (u2 before u10).
type Memberships struct {
	Users, Images, Classes []string
	// Cells has a row for each user, and the column class*len(Images) + image.
	// Its values lie in [0, 1].
	Cells *algos.Sparse
	// Summary says in one line what was read.
	Summary string
}

// ReadMemberships reads the columns user, image, class and value. A value is a
// number from 0 to 1, a hole, or a word, which means what terms says that it
// means to that user. terms may be nil.
func ReadMemberships(path string, terms *Terms, format Format) (*Memberships, error) {
	columns := []delimited.Column{userColumn, imageColumn, classColumn, valueColumn}
	return delimited.Read(path, format.options(columnsFlag, columns...), func(r *delimited.Reader) (*Memberships, error) {
		at := placeColumns(r, terms, columns)
		var users, images, classes idSet
		var cells entries
		var class []int32 // of each entry
		for r.Next() {
			user, image, c := users.read(r, at[0]), images.read(r, at[1]), classes.readWord(r, at[2])
			if x, ok := terms.read(r, at[3], users.names[user]); ok {
				cells.add(r, user, image, float32(x))
				class = append(class, c)
			}
		}
		if r.Err() != nil || cells.count == 0 {
			return nil, r.ErrorAt(0, -1, "found no memberships")
		}
		m := &Memberships{}
		var userRank, imageRank, classRank []int32
		m.Users, userRank = users.sorted()
		m.Images, imageRank = images.sorted()
		m.Classes, classRank = classes.sorted()
		n := len(m.Images)
		if n*len(m.Classes) > maxMembershipPairs {
			return nil, r.ErrorAt(0, -1, "%s in %s are more than the limit of %s",
				delimited.Count(n, "image"), delimited.Count(len(m.Classes), "class"), delimited.Count(maxMembershipPairs, "pair"))
		}
		for c := range cells.all {
			c.row, c.col, class = userRank[c.row], classRank[class[0]]*int32(n)+imageRank[c.col], class[1:]
		}
		var twice *repeat
		m.Cells, twice = cells.sparse(len(m.Users), n*len(m.Classes), "")
		if twice != nil {
			return nil, r.ErrorAt(twice.second, -1, "user %.40q already put image %.40q in class %.40q on %s; keep one of the two",
				m.Users[twice.row], m.Images[int(twice.col)%n], m.Classes[int(twice.col)/n], r.Where(twice.first))
		}
		m.Summary = r.Describe("%s, %s, %s, %s, %s", delimited.Count(len(m.Users), "user"), delimited.Count(n, "image"),
			delimited.Count(len(m.Classes), "class"), delimited.Count(cells.count, "membership"), shareMissing(cells.count, m.Cells.Rows, m.Cells.Cols))
		return m, nil
	})
}

// Write writes the memberships as numbers.
func (m *Memberships) Write(w io.Writer) error {
	out := delimited.NewWriter(w)
	out.Header("user", "image", "class", "value")
	for i, user := range m.Users {
		index, value := m.Cells.Row(i)
		for k, col := range index {
			out.Text(user)
			out.Text(m.Images[int(col)%len(m.Images)])
			out.Text(m.Classes[int(col)/len(m.Images)])
			out.Float32(value[k])
			out.End()
		}
	}
	return out.Flush()
}
