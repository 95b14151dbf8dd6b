package engineio

import (
	"strings"
	"testing"
)

func TestNodeCounts(t *testing.T) {
	for text, want := range map[string]int64{
		"Total time (ms) : 4599\nNodes searched  : 3467381\nNodes/second    : 753942":     3467381,
		"info depth 13 nodes 30922 nps 1145\nTime  : 6322ms\nNodes : 5132900\nNPS   : 81": 5132900,
		"[# 50] 8 nodes 9 nps\nOVERALL: 1234 ms 4711 nodes 3817 nps":                      4711,
		"info string 4711 nodes, 12 nps":                                                  4711,
		"time 100 nodes 2000 nps 20000":                                                   2000,
		"1111111 nodes 2 s 500000 nps":                                                    1111111,
		"Bench: 4,812,330 nodes 2,100,000 nps":                                            4812330,
		"Nodes: 4'812'330, NPS: 2'100'000":                                                4812330,
		"searched 99 nodes in 2 s":                                                        99,
		"info depth 5 seldepth 7 nodes 2000 nps 5\nbestmove e2e4":                         0,
		"telluser piece-description file 'bench'  not found":                              0,
	} {
		if got := nodeCount(strings.Split(text, "\n")); got != want {
			t.Errorf("%q gives %d, want %d", text, got, want)
		}
	}
}
