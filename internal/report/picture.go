package report

import (
	"bytes"
	"html/template"

	"golang.org/x/sync/errgroup"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/figure"
)

// pageColumns is the most columns of numbers that fit across A4 paper.
const pageColumns = 8

// picture is a figure within a page. It is drawn a second time for a phone's narrow screen.
type picture struct {
	*figure.Figure
	Wide      template.URL
	Narrow    template.Srcset
	Tables    []figure.Grid
	TableKey  string
	Downloads []download

	files []file
}

// newPicture draws the figure in every format.
func newPicture(f *figure.Figure) (*picture, error) {
	formats := f.Formats()
	p := &picture{Figure: f, Downloads: make([]download, len(formats)), files: make([]file, len(formats))}
	var group errgroup.Group
	for i, format := range formats {
		group.Go(func() error {
			var content bytes.Buffer
			err := format.Write(f, &content)
			p.Downloads[i] = newDownload(f.Name+format.Extension, format.Label, content.Bytes())
			p.files[i] = bytesFile(f.Name+format.Extension, content.Bytes())
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	p.Wide = p.Downloads[0].URL
	if f.Width() > config.ColumnWidth {
		p.Narrow = template.Srcset(newDownload(".svg", "", []byte(f.AtWidth(config.ColumnWidth).SVG())).URL)
	}
	grids, remark := f.Grids()
	for _, g := range grids {
		p.Tables = append(p.Tables, g.AtMostColumns(pageColumns)...)
	}
	if grids != nil {
		p.TableKey = f.NumberKey() + " " + remark
	}
	return p, nil
}

// paperTable is a figure.Table within a page.
type paperTable struct {
	Caption   string
	HTML      template.HTML
	Downloads []download
}

func newPaperTable(t *figure.Table) (shown paperTable, files []file) {
	shown = paperTable{Caption: t.Caption, HTML: template.HTML(t.HTML())}
	for _, format := range figure.TableFormats {
		content := []byte(format.Text(t))
		shown.Downloads = append(shown.Downloads, newDownload(t.Name+format.Extension, format.Label, content))
		files = append(files, bytesFile(t.Name+format.Extension, content))
	}
	return shown, files
}
