// Reading the study's CSV files, ours or a user's.

package study

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/data/csvtable"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A Table is a CSV file of kings, being read from top to bottom.
type Table struct {
	Columns []string

	name   string
	reader *csvtable.Reader

	fen, label, color, game, ply, total int // column numbers, or -1
}

// Read opens the one file with the given role, and passes it to use.
func Read(files recipe.Files, role string, use func(*Table) error) error {
	inputs := files.Inputs(role)
	if len(inputs) != 1 {
		return fmt.Errorf("king.%s must name one file, but it names %d", role, len(inputs))
	}
	return ReadFile(inputs[0], use)
}

// ReadFile passes the table in a file, which may be compressed, to use.
func ReadFile(file unpack.Source, use func(*Table) error) error {
	text, err := unpack.OpenText(file)
	if err != nil {
		return err
	}
	defer func() { _ = text.Close() }()
	return Scan(file.Name(), text, use)
}

// Scan passes the table in text to use. name is for messages.
func Scan(name string, text io.Reader, use func(*Table) error) error {
	hasColumns := func(h csvtable.Header) bool { return h.Find(FEN) >= 0 && h.Find(Label) >= 0 }
	reader, err := csvtable.Open(text, hasColumns)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	} else if reader == nil {
		return fmt.Errorf("%s:1: the table needs a header with the columns %s and %s", name, FEN, Label)
	}
	t := &Table{name: name, reader: reader}
	if err := t.readHeader(); err != nil {
		return err
	}
	return use(t)
}

func (t *Table) readHeader() error {
	names, line := t.reader.Names, t.reader.Line
	for names[len(names)-1] == "" { // A separator at the end of the line makes these.
		names = names[:len(names)-1]
	}
	t.reader.Names = names
	// The names of features are the engine's, and keep their case unless the whole header has lost its own.
	inCapitals := !slices.ContainsFunc(names, func(name string) bool { return name != strings.ToUpper(name) })
	for _, name := range names {
		if plain := strings.ReplaceAll(strings.ToLower(name), " ", "_"); Describes(plain) || inCapitals {
			name = plain
		}
		if name != "" && slices.Contains(t.Columns, name) {
			return t.Errorf(line, "two columns are named %q", name)
		}
		t.Columns = append(t.Columns, name)
	}
	t.fen, t.label, t.color = t.Index(FEN), t.Index(Label), t.Index(Color)
	t.game, t.ply, t.total = t.Index(GameID), t.Index(Ply), t.Index(TotalPlies)
	if t.fen < 0 || t.label < 0 {
		return t.Errorf(line, "the header must have the columns %s and %s", FEN, Label)
	} else if i := t.Index(""); i >= 0 {
		return t.Errorf(line, "column %d has no name: name it, or remove it if it only numbers the rows", i+1)
	}
	return nil
}

// Each calls visit with every row that has not been read yet.
func (t *Table) Each(visit func(*Table, *Row) error) error {
	var row Row
	for {
		cells, line, err := t.reader.Read()
		bad, isBad := errors.AsType[*csvtable.RowError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case isBad:
			return t.Errorf(line, "%w", bad.Err)
		case err != nil:
			return fmt.Errorf("%s: %w", t.name, err)
		}
		row = Row{Cells: cells, Line: line}
		if err := t.describe(&row); err != nil {
			return err
		}
		if err := visit(t, &row); err != nil {
			return err
		}
	}
}

// describe fills in a row from its cells.
func (t *Table) describe(row *Row) (err error) {
	if len(row.Cells) != len(t.Columns) {
		return t.Errorf(row.Line, "the row has %d cells, but the header has %d", len(row.Cells), len(t.Columns))
	}
	row.FEN = row.Cells[t.fen]
	row.Game = row.FEN
	if t.game >= 0 && row.Cells[t.game] != "" {
		row.Game = row.Cells[t.game]
	}
	label, ok := t.Parse(row.Cells[t.label])
	if !ok || label != 0 && label != 1 {
		return t.Errorf(row.Line, "%s is %q, but must be 1 (mated) or 0 (control)", Label, row.Cells[t.label])
	}
	row.Mated = label == 1

	_, afterBoard, _ := strings.Cut(row.FEN, " ")
	side, _, _ := strings.Cut(strings.TrimSpace(afterBoard), " ")
	if t.color >= 0 {
		side = row.Cells[t.color]
	}
	switch strings.ToLower(side) {
	case "w", "white":
	case "b", "black":
		row.Black = true
	default:
		return t.Errorf(row.Line, "the defender is %q, but must be w or b", side)
	}
	if row.Ply, err = t.plies(row, t.ply); err != nil {
		return err
	}
	row.TotalPlies, err = t.plies(row, t.total)
	return err
}

func (t *Table) plies(row *Row, column int) (int, error) {
	if t.ply < 0 || t.total < 0 {
		return -1, nil
	}
	n, ok := t.Parse(row.Cells[column])
	if !ok || n < 0 || n > math.MaxInt32 || n != math.Trunc(n) {
		return 0, t.Errorf(row.Line, "%s is %q, which is not a count of half-moves", t.Columns[column], row.Cells[column])
	}
	return int(n), nil
}

// Parse reads a cell as a finite number.
func (t *Table) Parse(cell string) (float64, bool) {
	if len(cell) == 1 && cell[0]-'0' < 10 { // nearly every cell of a dump
		return float64(cell[0] - '0'), true
	}
	if t.reader.Separator == ';' { // A spreadsheet writes semicolons because it has a decimal comma.
		cell = strings.Replace(cell, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(cell, 64)
	// The bound keeps sums of squares finite, and NaN fails it.
	return value, err == nil && math.Abs(value) < 1e100
}

// Plain returns a row's cells as they are to be written to a comma-separated file.
func (t *Table) Plain(row *Row) []string {
	for i, cell := range row.Cells {
		if t.reader.Separator == ';' && strings.Contains(cell, ",") {
			if _, ok := t.Parse(cell); ok {
				row.Cells[i] = strings.Replace(cell, ",", ".", 1)
			}
		}
	}
	return row.Cells
}

// Number returns the cell of a row that has to be a number.
func (t *Table) Number(row *Row, column int) (float64, error) {
	value, ok := t.Parse(row.Cells[column])
	if !ok {
		return 0, t.Errorf(row.Line, "%s is %q, which is not a number", t.Columns[column], row.Cells[column])
	}
	return value, nil
}

// Numbers appends a row's numbers in the given columns to dst.
func (t *Table) Numbers(dst []float64, row *Row, columns []int) ([]float64, error) {
	for _, column := range columns {
		value, err := t.Number(row, column)
		if err != nil {
			return nil, err
		}
		dst = append(dst, value)
	}
	return dst, nil
}

// Index returns the number of the named column, or -1.
func (t *Table) Index(name string) int {
	if i := slices.Index(t.Columns, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Columns, func(column string) bool { return strings.EqualFold(column, name) })
}

// Find returns the numbers of the columns that the setting key names.
func (t *Table) Find(key string, names ...string) ([]int, error) {
	columns := make([]int, len(names))
	for i, name := range names {
		columns[i] = t.Index(name)
		if columns[i] < 0 {
			return nil, fmt.Errorf("king.%s names %q, which is no column of %s%s", key, name, t.name, suggest.Hint(name, t.Columns))
		}
	}
	return columns, nil
}

// Name returns the file's name, for messages.
func (t *Table) Name() string { return t.name }

// Errorf returns an error that names the file and a line in it.
func (t *Table) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", t.name, line, fmt.Errorf(format, args...))
}
