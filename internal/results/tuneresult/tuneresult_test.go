package tuneresult

import "testing"

func TestTablesOfOneNameInTwoFilesStayApart(t *testing.T) {
	var tune Tune
	for _, file := range []string{"a.c", "b.c", "a.c"} {
		var p Parameter
		p.File, p.Table = file, "PST"
		tune.Parameters = append(tune.Parameters, p)
	}
	tables := tune.Tables()
	if len(tables) != 2 || len(tables[0]) != 2 || tables[1][0].File != "b.c" {
		t.Errorf("got %+v", tables)
	}
}

// Processors differ in the last digits of a sum, and the file must not.
func TestShortenDropsTheLastDigits(t *testing.T) {
	a, b := 0.1234567812, 0.1234567834
	Shorten(&a, nil, &b)
	if a != 0.12345678 || b != a {
		t.Errorf("got %v and %v", a, b)
	}
}
