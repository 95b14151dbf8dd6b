package declare

// This file lists the constants that could be tuned.

import (
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/tuning/csource"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
)

// A listedConstant is one line of tune --list.
type listedConstant struct {
	File string `json:"file"`
	Name string `json:"name"`
	Line int    `json:"line"`
	Size int    `json:"size"`
	// Rigid says why it cannot vary.
	Rigid string `json:"rigid,omitempty"`
}

func listConstants(ctx context.Context, c *call.Call) (bool, error) {
	if !c.On("list") {
		return false, nil
	}
	p, err := c.NewPlan()
	if err != nil {
		return true, err
	}
	s, _ := tuneTable.Named(p.Config, c.Instance())
	e, err := engineconfig.FindTunable(p, &s.What)
	if err != nil {
		return true, call.Usage(err)
	} else if e.Path != "" {
		return true, call.Usagef("%s is a ready-made program, with no sources to list; give them as its dir", s.What.Engine)
	}
	sources, err := e.CSources(ctx, p)
	if err != nil {
		return true, err
	}
	program, list := csource.Parse(sources), []listedConstant{}
	for _, constant := range program.Constants {
		listed := listedConstant{File: constant.File, Name: constant.Name, Line: constant.Line, Size: len(constant.Literals)}
		listed.Rigid = program.Rigidity(constant)
		list = append(list, listed)
	}
	return true, c.Emit(struct {
		Constants []listedConstant `json:"constants"`
	}{list}, func() {
		if len(list) == 0 {
			c.Printf("%s has no C or C++ constants with integers in them; tune its options, or a file that it loads.\n", terminal.Clean(s.What.Engine))
			return
		}
		w := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(w, "table\tline\tsize")
		for _, l := range list {
			_, _ = fmt.Fprintf(w, "%s\t%d\t%d", terminal.Clean(l.File+":"+l.Name), l.Line, l.Size)
			if l.Rigid != "" {
				_, _ = fmt.Fprintf(w, "  (cannot vary: %s)", terminal.Clean(l.Rigid))
			}
			_, _ = fmt.Fprintln(w)
		}
		_ = w.Flush()
	})
}
