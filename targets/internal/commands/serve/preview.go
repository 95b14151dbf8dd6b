package serve

// This file reads the first rows of an output, and finds the position in each.

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A previewRow has no FEN if it holds no position.
type previewRow struct {
	FEN  string `json:"fen,omitempty"`
	Text string `json:"text"`
}

const (
	previewBoards = 6
	previewLines  = 12
	longestRow    = 300
)

// preview gives what it can. A file that it cannot read still has its place in the list.
func preview(file string) []previewRow {
	content, err := unpack.Open(unpack.Path(file))
	if err != nil {
		return nil
	}
	head, _ := io.ReadAll(io.LimitReader(content, 16<<10))
	_ = content.Close()
	switch {
	case bytes.IndexByte(head, 0) >= 0:
		return previewRecords(file)
	case strings.Contains(filepath.Base(file), ".pgn"):
		return previewGames(file)
	}
	return previewText(unpack.String(head))
}

func previewText(head string) (rows []previewRow) {
	boards := 0
	fenInRow := regexp.MustCompile(`(?:[1-8pnbrqkPNBRQK]{1,8}/){7}[1-8pnbrqkPNBRQK]{1,8}(?: [wb] \S+ [-a-h][36]?)?`)
	for line := range strings.Lines(head) {
		row := previewRow{fenInRow.FindString(line), strings.TrimRight(line, "\r\n")}
		if len(row.Text) > longestRow {
			row.Text = strings.ToValidUTF8(row.Text[:longestRow], "") + "…"
		}
		if row.FEN != "" {
			boards++
		}
		rows = append(rows, row)
		if boards == previewBoards || len(rows) == previewLines {
			break
		}
	}
	return rows
}

func previewGames(file string) (rows []previewRow) {
	for line, err := range openings.Read(unpack.Path(file)) {
		if err != nil || line.Fault != "" || line.Game == nil || len(rows) == previewBoards {
			break
		}
		tags := map[string]string{"White": "?", "Black": "?"}
		for _, tag := range line.Game.Tags {
			tags[string(tag.Name)] = tag.Value()
		}
		rows = append(rows, previewRow{line.End.FEN(), fmt.Sprintf("%s – %s, %s, after %d plies", tags["White"], tags["Black"], line.Game.Result, len(line.Moves))})
	}
	return rows
}

func previewRecords(file string) (rows []previewRow) {
	reader, err := records.Open(unpack.Path(file), records.Auto)
	if err != nil {
		return nil
	}
	defer func() { _ = reader.Close() }()
	for record := new(records.Record); len(rows) < previewBoards && reader.Next(record) == nil; {
		text := fmt.Sprintf("%s | %d", record.Position.FEN(), record.Score)
		if points, known := record.Points(); record.Result == records.Fraction {
			text += fmt.Sprintf(" | %v", points)
		} else if known {
			text += fmt.Sprintf(" | %.1f", points)
		}
		rows = append(rows, previewRow{record.Position.FEN(), text})
	}
	return rows
}
