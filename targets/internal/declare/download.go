package declare

// This file is the target download.

import (
	"errors"

	"github.com/kingmaker/kingmaker/recipes/download"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type downloadSettings struct {
	Addresses []string `key:"addresses" help:"The https addresses to fetch: by default all that other tables give in place of files."`
}

var downloadTable = plan.NewTable[downloadSettings](plan.DownloadTarget)

// Download is the target download.
var Download = call.Target{
	Name: plan.DownloadTarget, Table: downloadTable, InAll: plan.Configured,
	Args: "[ADDRESS...]", Prepare: argumentsAs("addresses"), Declare: declareDownloads,
	Summary: "Fetch the inputs that are given by address; with --force, ask their servers again",
	Example: "kingmaker download --force",
}

func declareDownloads(d *plan.Declaration) error {
	addresses := downloadTable.Of(d).Addresses
	if len(addresses) == 0 {
		addresses = d.Plan.Addresses()
	}
	if len(addresses) == 0 {
		return errors.New("no input is given by address; name one, as in `kingmaker download https://HOST/games.pgn.zst`")
	}
	for _, address := range addresses {
		if !download.IsAddress(address) {
			return d.KeyError("addresses", errors.New("each must start with https://"))
		}
		in, err := d.Download(address)
		if err != nil {
			return d.KeyError("addresses", err)
		}
		d.Include(in.Stage)
	}
	return nil
}
