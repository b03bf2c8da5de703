package tree

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// exactDigits is how many digits a number keeps in JavaScript. A longer one is a card or an id.
const exactDigits = 15

// DecodeLegacy converts a file that a spreadsheet saved in a code page, and returns the name of the
// one that it took it for. It leaves UTF-8 alone and returns "".
func (f *File) DecodeLegacy() string {
	if utf8.ValidString(f.Text) {
		return ""
	}
	name, decoder := "Windows-1252", charmap.Windows1252.NewDecoder()
	if mostlyPaired(f.Text) {
		name, decoder = "GBK", simplifiedchinese.GBK.NewDecoder()
	}
	text, err := decoder.String(f.Text)
	if err != nil || strings.ContainsRune(text, utf8.RuneError) {
		return ""
	}
	f.Text = text
	return name
}

// mostlyPaired tells Chinese, whose bytes above ASCII come in twos, from accents among plain letters.
func mostlyPaired(text string) bool {
	pairs, lone := 0, 0
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] < utf8.RuneSelf:
		case i+1 < len(text) && text[i+1] >= utf8.RuneSelf:
			pairs++
			i++
		default:
			lone++
		}
	}
	return pairs > 4*lone
}

// ParseCSV reads a table as a list of mappings, by the names in its header. The cells of a column are
// numbers, or booleans, only if all of them are.
func ParseCSV(file *File) (*Node, Problems) {
	if problem := file.checkEncoding(); problem != nil {
		return nil, Problems{problem}
	}
	records, problem := readRecords(file)
	if problem != nil {
		return nil, Problems{problem}
	}
	// A title above the table has one cell, where the header under it has several.
	if header := slices.IndexFunc(records, func(cells []*Node) bool { return filled(cells) > 1 }); header > 0 && len(records) > header+1 {
		records = records[header:]
	}
	if len(records) < 2 {
		return nil, Problems{file.Problem(1, 1, "there is no row under the header")}
	}
	return tabulate(records[0], records[1:])
}

func filled(cells []*Node) int {
	count := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell.Text) != "" {
			count++
		}
	}
	return count
}

func readRecords(file *File) ([][]*Node, *Problem) {
	text, separator := file.Text, rune(0)
	// Excel's own way to name the separator. The line stays, empty, so that the others keep their numbers.
	if first, rest, _ := strings.Cut(text, "\n"); len(first) == len("sep=;") && strings.HasPrefix(first, "sep=") {
		text, separator = "\n"+rest, rune(first[len("sep=")])
	} else {
		separator = separatorOf(text)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, isPadded(text, separator)
	var records [][]*Node
	for {
		record, err := reader.Read()
		if err == io.EOF {
			return records, nil
		}
		if err != nil {
			line, column := 1, 1
			if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
				line, column, err = syntax.Line, syntax.Column, syntax.Err
			}
			return nil, file.Problem(line, column, "invalid CSV: %v", err).Hint(`put the cell in quotes, and write a quote inside it as ""`)
		}
		cells := make([]*Node, len(record))
		for i, cell := range record {
			line, column := reader.FieldPos(i)
			cells[i] = &Node{Text: cell, File: file, Line: line, Column: column}
		}
		if filled(cells) > 0 {
			records = append(records, cells)
		}
	}
}

// isPadded reports whether the header has a space after each separator, as people type it. Otherwise
// a space that starts a cell is data.
func isPadded(text string, separator rune) bool {
	header, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	return separator != '\t' && strings.Contains(header, string(separator)+" ")
}

// separatorOf picks the separator that gives the most rows the same number of cells, two or more.
func separatorOf(text string) rune {
	const sampled = 50
	best, bestRows, bestCells := ',', 0, 0
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
		rows := map[int]int{}
		for range sampled {
			record, err := reader.Read()
			if err != nil {
				break
			}
			cells := len(record)
			rows[cells]++
			if cells > 1 && rows[cells] > 1 && (rows[cells] > bestRows || rows[cells] == bestRows && cells > bestCells) {
				best, bestRows, bestCells = separator, rows[cells], cells
			}
		}
	}
	return best
}

func tabulate(header []*Node, records [][]*Node) (*Node, Problems) {
	var problems Problems
	for i, name := range header {
		name.Text = strings.TrimSpace(name.Text)
		if name.Text != "" && slices.ContainsFunc(header[:i], func(earlier *Node) bool { return earlier.Text == name.Text }) {
			problems = append(problems, name.Problem("there are two columns named %q", name.Text))
		}
	}
	table := header[0].Beside(List, "")
	for _, cells := range records {
		row := cells[0].Beside(Map, "")
		for i := range max(len(header), len(cells)) {
			cell := cells[len(cells)-1].Beside(String, "")
			if i < len(cells) {
				cell = cells[i]
			}
			if i < len(header) && header[i].Text != "" {
				row.Pairs = append(row.Pairs, Pair{header[i], cell})
			} else if strings.TrimSpace(cell.Text) != "" {
				problems = append(problems, cell.Problem("this cell has no name in the header").Hint("put quotes around a cell that holds the separator"))
			}
		}
		table.Items = append(table.Items, row)
	}
	for column := range table.Items[0].Pairs {
		typeColumn(table.Items, column)
	}
	return table, problems
}

func typeColumn(rows []*Node, column int) {
	kind := plainKind(rows[0].Pairs[column].Value.Text)
	for _, row := range rows {
		text := row.Pairs[column].Value.Text
		if kind == Null || plainKind(text) != kind || len(text) > exactDigits {
			return
		}
	}
	for _, row := range rows {
		row.Pairs[column].Value.Kind = kind
	}
}
