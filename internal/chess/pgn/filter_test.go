package pgn

import "testing"

func TestFilter(t *testing.T) {
	tags := ParseHeader(nil, []byte(`[White "Al \"B\""] [WhiteElo "2400"] [BlackElo ""] [Date "2019.03.07"] [EventDate "2019.??.??"] [UTCDate "????.??.??"]`))
	for want, filters := range map[bool][]string{
		true: {
			"", "WhiteElo>=2400", " WhiteElo <= 2400 ; WhiteElo>999;", `White=Al "B"`, "White!=Al", "BlackElo=", "Missing>1",
			"whiteelo>=2400", `WHITE=al "b"`, `White!="x,WhiteElo>1"`, "White!=Carlsen, Magnus",
			"Date>2019.03.06", "Date<2019-10-01", "Date>=2019", "Date<=2019", "Date<=2019.03",
			"EventDate>=2019.01.01", "EventDate<2020.01.01", "EventDate<=2019.12.31", "EventDate>2018",
		},
		false: {
			"whiteelo>2400", "WhiteElo>2400", "WhiteElo<2400", "WhiteElo=2400;White=Al", "BlackElo>=0", "BlackElo<0", "White>1",
			"Date>2019", "Date<2019.3.7", "WhiteElo!=2400", "UTCDate<2030", "EventDate>=2019.06.01", "EventDate<2019.06.01",
		},
	} {
		for _, text := range filters {
			if filter, err := ParseFilter(text, false); err != nil || (filter.Failed(tags) == "") != want {
				t.Errorf("%q: want %v; the error is %v", text, want, err)
			}
		}
	}
	if filter, _ := ParseFilter("WhiteElo>1;Missing!=1", true); filter.Failed(tags) != "Missing!=1" {
		t.Errorf("with tags required, the failed term is %q", filter.Failed(tags))
	}
	for _, text := range []string{"WhiteElo", ">=2400", "WhiteElo=>2400", "WhiteElo==2400", "WhiteElo>high", "WhiteElo>", "WhiteElo>1,BlackElo>1", "White Elo>1", "Event!=x,WhiteElo>=2400", "Event=x and Date>2019"} {
		if _, err := ParseFilter(text, false); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
