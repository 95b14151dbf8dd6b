// Reading the study's CSV files, ours or a user's.

package study

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// maxLine bounds the memory that a file with no line breaks can take.
const maxLine = 1 << 20

// A Table is a CSV file of kings, being read from top to bottom.
type Table struct {
	Columns []string

	name   string
	reader *csv.Reader
	limit  *io.LimitedReader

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
	t := &Table{name: name, limit: &io.LimitedReader{R: text, N: maxLine}}
	buffered := bufio.NewReaderSize(t.limit, 64<<10)
	start, _ := buffered.Peek(4096) // A short file is no error, and any other shows again on reading.
	t.reader = csv.NewReader(buffered)
	t.reader.Comma = separator(start)
	t.reader.FieldsPerRecord = -1
	t.reader.ReuseRecord = true
	if err := t.readHeader(); err != nil {
		return err
	}
	return use(t)
}

// separator picks the commonest of the separators that spreadsheets write.
func separator(start []byte) rune {
	header, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	return rune(slices.MaxFunc([]byte(",;\t"), func(a, b byte) int {
		return bytes.Count(header, []byte{a}) - bytes.Count(header, []byte{b})
	}))
}

func (t *Table) readHeader() error {
	cells, line, err := t.record()
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty: it needs a header with the columns %s and %s", t.name, FEN, Label)
	} else if err != nil {
		return err
	}
	if strings.HasPrefix(cells[0], "sep=") { // Excel's hint, which separator has counted.
		return t.readHeader()
	}
	for _, name := range withoutBlankEnd(cells, 0) {
		if plain := strings.ReplaceAll(strings.ToLower(name), " ", "_"); Describes(plain) {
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
		return t.Errorf(line, "the first line must be a header with the columns %s and %s", FEN, Label)
	} else if i := t.Index(""); i >= 0 {
		return t.Errorf(line, "column %d has no name: name it, or remove it if it only numbers the rows", i+1)
	}
	return nil
}

// withoutBlankEnd drops the empty cells that a separator at the end of a line makes, but keeps the first few.
func withoutBlankEnd(cells []string, keep int) []string {
	for len(cells) > keep && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// record returns the trimmed cells of the next line that holds anything.
func (t *Table) record() (cells []string, line int, err error) {
	for {
		t.limit.N = maxLine
		cells, err = t.reader.Read()
		var bad *csv.ParseError
		switch {
		case t.limit.N == 0:
			return nil, 0, fmt.Errorf("%s has a line of over %d bytes: is it a CSV file?", t.name, maxLine)
		case errors.As(err, &bad):
			return nil, 0, t.Errorf(bad.StartLine, "%w", bad.Err)
		case err != nil:
			return nil, 0, fmt.Errorf("%s: %w", t.name, err)
		}
		blank := true
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
			blank = blank && cells[i] == ""
		}
		if !blank {
			line, _ = t.reader.FieldPos(0)
			return cells, line, nil
		}
	}
}

// Each calls visit with every row that has not been read yet.
func (t *Table) Each(visit func(*Table, *Row) error) error {
	var row Row
	for {
		cells, line, err := t.record()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		row = Row{Cells: withoutBlankEnd(cells, len(t.Columns)), Line: line}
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
	if t.reader.Comma == ';' { // A spreadsheet writes semicolons because it has a decimal comma.
		cell = strings.Replace(cell, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(cell, 64)
	// The bound keeps sums of squares finite, and NaN fails it.
	return value, err == nil && math.Abs(value) < 1e100
}

// Plain returns a row's cells as they are to be written to a comma-separated file.
func (t *Table) Plain(row *Row) []string {
	for i, cell := range row.Cells {
		if t.reader.Comma == ';' && strings.Contains(cell, ",") {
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
func (t *Table) Index(name string) int { return slices.Index(t.Columns, name) }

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
