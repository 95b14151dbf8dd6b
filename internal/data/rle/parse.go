// Reading a line of the text.

package rle

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
)

// Parse reads one line, with or without its line ending. It checks the form of
// the line, not whether the features make a possible position.
func Parse(line []byte) (Row, error) {
	var row Row
	features, label, found := bytes.Cut(bytes.TrimSpace(line), []byte{','})
	if !found {
		return Row{}, errors.New("no comma and label follow the features")
	}
	if err := row.Planes.parse(features); err != nil {
		return Row{}, err
	}
	var err error
	if row.Label, err = ParseLabel(label); err != nil {
		return Row{}, err
	}
	return row, nil
}

// ParseLabel reads a number from 0 to 1.
func ParseLabel(text []byte) (float32, error) {
	label, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 32)
	if err == nil && label >= 0 && label <= 1 {
		return float32(label), nil
	}
	return 0, fmt.Errorf("the label %.24q is not a number from 0 to 1", text)
}

var errTooMany = fmt.Errorf("the runs add up to more than %d features", Features)

func (p *Planes) parse(text []byte) error {
	next, zeros := 0, 0
	for column, c := range text {
		switch {
		case c == 'X':
			next += zeros
			if next >= Features {
				return errTooMany
			}
			p[next/64] |= 1 << (next % 64)
			next, zeros = next+1, 0
		case c >= '0' && c <= '9':
			zeros = 10*zeros + int(c-'0')
			if next+zeros > Features {
				return errTooMany
			}
		default:
			return fmt.Errorf("column %d has %q, where run-length text has a digit or X", column+1, c)
		}
	}
	if next+zeros != Features {
		return fmt.Errorf("the runs add up to %d features, not %d", next+zeros, Features)
	}
	return nil
}
