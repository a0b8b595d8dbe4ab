package delimited

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/cbirlab/cbirlab/internal/machine"
)

// maxWorkbookBytes limits a workbook, unpacked. A full sheet of ten columns takes
// about a third of it.
const maxWorkbookBytes = 1 << 30

// openWorkbook reads the one visible sheet that holds a table. A cell gives the value
// that is stored, not the one that its number format shows.
func (r *Reader) openWorkbook(file *io.SectionReader) (err error) {
	defer guarded("xlsx", &err)
	if err := checkWorkbook(file); err != nil {
		return err
	}
	// With the two limits equal, nothing is unpacked into temporary files.
	book, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil {
		return fmt.Errorf("the xlsx file is damaged (%w)", err)
	}
	r.unit, r.release = "row", func() { _ = book.Close() } // it is only read
	var best []string
	bestRank := 1
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		switch rank := tableRank(sheetRows(book, name, file.Size())); {
		case rank > bestRank:
			best, bestRank = []string{name}, rank
		case rank == bestRank:
			best = append(best, name)
		}
	}
	switch {
	case len(best) == 0:
		return errors.New("the workbook has no visible sheet with anything in it")
	case len(best) > 1:
		return fmt.Errorf("the sheets %.200q could each be the table; hide the others, or save the one that you mean as CSV", best)
	case book.SheetCount > 1:
		r.Note("sheet %.40q", best[0])
	}
	r.next = sheetRows(book, best[0], file.Size())
	return nil
}

// tableRank tells a sheet of data from one of notes. It is 3 if several rows have
// two cells or more and some have numbers, 2 if they have text alone, 1 if there is
// less than that, and 0 for an empty sheet.
func tableRank(sheet rows) int {
	head, _, err := sample(sheet)
	if err != nil && !errors.Is(err, io.EOF) {
		return 3 // so that the fault is reported
	}
	wide := slices.DeleteFunc(slices.Clone(head), func(row Row) bool { return filled(row.Cells) < 2 })
	switch {
	case len(wide) < 2:
		return min(len(head), 1)
	case slices.ContainsFunc(wide, func(row Row) bool { return slices.ContainsFunc(row.Cells, IsNumber) }):
		return 3
	}
	return 2
}

// checkWorkbook refuses an archive that is no workbook, is too large or is
// damaged. excelize would take a sheet that breaks off for a shorter one.
func checkWorkbook(file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return fmt.Errorf("the zip or xlsx file is cut short or damaged (%w)", err)
	}
	has := func(ending string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, ending) })
	}
	switch {
	case has("workbook.xml"):
	case has("workbook.bin"):
		return notRead("a binary Excel workbook (.xlsb)")
	case has("content.xml"):
		return notRead("an OpenDocument file (.ods)")
	case has(".npy"):
		return notRead("an archive of NumPy arrays (.npz)")
	default:
		return notRead("a zip archive")
	}
	var unpacked, memory int64
	for _, part := range archive.File {
		size := int64(min(part.UncompressedSize64, maxFileBytes))
		// Sheets are held as they are. The other parts are decoded whole, and the
		// smallest element then takes many times the bytes of its XML.
		unpacked, memory = unpacked+size, memory+3*size
		if strings.HasSuffix(part.Name, ".xml") && !strings.Contains(part.Name, "worksheets/") {
			memory += 80 * size
		}
	}
	if unpacked > maxWorkbookBytes {
		return fmt.Errorf("the workbook unpacks to more than the limit of %d GiB; save it as CSV", maxWorkbookBytes>>30)
	}
	if err := checkSize(file.Size(), unpacked, 0); err != nil {
		return err
	}
	if err := machine.Require(float64(2*file.Size() + memory)); err != nil {
		return fmt.Errorf("the workbook %w; save it as CSV", err)
	}
	for _, part := range archive.File {
		content, err := part.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, content) // this checks its size and checksum
		}
		if err != nil {
			return fmt.Errorf("the xlsx file is damaged (%w)", err)
		}
	}
	return nil
}

func sheetRows(book *excelize.File, name string, packed int64) rows {
	sheet, failed := book.Rows(name)
	var line int
	var given int64
	return func() (row Row, err error) {
		defer guarded("xlsx", &err)
		for failed == nil && sheet.Next() {
			line++
			row.Line = line
			row.Cells, failed = sheet.Columns(excelize.Options{RawCellValue: true})
			if failed != nil {
				break
			}
			size := int64(len(row.Cells))
			for i, cell := range row.Cells {
				row.Cells[i], size = strings.TrimSpace(cell), size+int64(len(cell))
			}
			given += size
			if err := checkRow(packed, given, size); err != nil || filled(row.Cells) > 0 {
				return row, err
			}
		}
		if failed == nil {
			failed = cmp.Or(sheet.Error(), io.EOF)
		}
		return Row{Line: line}, failed
	}
}
