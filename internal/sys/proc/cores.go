package proc

import (
	"errors"
	"io"
)

// Cores are processors that no other holder on this machine has.
type Cores struct {
	List   []int
	claims []io.Closer
}

// Close gives them back.
func (c *Cores) Close() (err error) {
	for _, claim := range c.claims {
		err = errors.Join(err, claim.Close())
	}
	c.List, c.claims = nil, nil
	return err
}
