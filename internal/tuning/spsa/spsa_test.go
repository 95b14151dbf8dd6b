package spsa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// The figures are c_k and R_k c_k for N = 4, worked out from the formulas apart from this code.
func TestAWorkedExample(t *testing.T) {
	run := New([]Variable{{Start: 100, Max: 200, CEnd: 4, REnd: 0.002}, {Integer: true, Start: 3, Max: 9, CEnd: 0.2, REnd: 0.05}}, 4)
	random := rand.New(rand.NewPCG(1, 1))
	for k, want := range []struct {
		c, gain, integerGain float64
		lead                 int
	}{
		{4.601167573, 0.0138570684, 0.0079698367, 3},
		{4.290066467, 0.0107437848, 0.0057614439, -5},
		{4.117928520, 0.0090756842, 0.0046716274, 0},
		{4.000000000, 0.0080000000, 0.0040000000, 2},
	} {
		before := [2]float64(run.Theta)
		trial := run.Next(random)
		run.Learn(trial, want.lead)
		delta, integerDelta := math.Copysign(1, trial.Plus[0]-trial.Minus[0]), trial.Plus[1]-trial.Minus[1]
		at := fmt.Sprint(" of iteration ", k+1)
		near(t, "the plus side"+at, trial.Plus[0], before[0]+delta*want.c, 1e-8)
		near(t, "the minus side"+at, trial.Minus[0], before[0]-delta*want.c, 1e-8)
		near(t, "the value"+at, run.Theta[0], before[0]+delta*want.gain*float64(want.lead), 1e-8)
		near(t, "the integer's gap"+at, math.Abs(integerDelta), 1, 0)
		near(t, "the integer"+at, run.Theta[1], before[1]+integerDelta*want.integerGain*float64(want.lead), 1e-8)
	}
}

func TestIntegersAreSentAsTheirValueOnAverage(t *testing.T) {
	run, random := New([]Variable{{Integer: true, Start: -2.3, Min: -9, Max: 9, CEnd: 0.1, REnd: 1}}, 1), rand.New(rand.NewPCG(2, 2))
	var sum, plusHigher float64
	for range 4000 {
		trial := run.Next(random)
		sum, plusHigher = sum+trial.Plus[0]+trial.Minus[0], plusHigher+max(trial.Plus[0]-trial.Minus[0], 0)
	}
	near(t, "the mean", sum/8000, -2.3, 0.03)
	near(t, "the share in which plus is the higher", plusHigher/4000, 0.5, 0.03)
}

func TestValuesKeepToTheirRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := float64(rapid.IntRange(-5, 5).Draw(t, "min"))
		v := Variable{Integer: rapid.Bool().Draw(t, "integer"), Start: low, Min: low, Max: low + 3, CEnd: rapid.Float64Range(0.01, 9).Draw(t, "c"), REnd: 1}
		leads := rapid.SliceOfN(rapid.IntRange(-16, 16), 1, 20).Draw(t, "leads")
		run, random := New([]Variable{v}, len(leads)), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for _, lead := range leads {
			trial := run.Next(random)
			run.Learn(trial, lead)
			for i, x := range []float64{run.Theta[0], trial.Plus[0], trial.Minus[0]} {
				if x < v.Min || x > v.Max || v.Integer && i > 0 && x != math.Floor(x) {
					t.Fatalf("got %v and %v", trial, run.Theta)
				}
			}
		}
	})
}

// Strength falls away from 70 in the first variable, and the others have no effect.
func TestItFindsTheBestValueAndKnowsWhatIsChance(t *testing.T) {
	variables := make([]Variable, 201)
	for i := range variables {
		variables[i] = Variable{Start: 20, Min: -500, Max: 500, CEnd: 10, REnd: 0.01}
	}
	run, random := New(variables, 1500), rand.New(rand.NewPCG(3, 3))
	for range 1500 {
		trial, lead := run.Next(random), 0
		minus, plus := trial.Minus[0]-70, trial.Plus[0]-70
		edge := (minus*minus - plus*plus) / 20000
		for range 16 {
			lead--
			if random.Float64() < 0.5+edge {
				lead += 2
			}
		}
		run.Learn(trial, lead)
	}
	near(t, "the value", run.Theta[0], 70, 12)
	var squares float64
	for i := 1; i < len(variables); i++ {
		squares += math.Pow((run.Theta[i]-20)/run.Wander(i), 2)
	}
	near(t, "the idle ones' spread, in units of chance", math.Sqrt(squares/200), 1, 0.15)
}

func TestLines(t *testing.T) {
	lines, err := ParseFile("p.txt", "\ufeff# margins\r\nLMR Base, float, 0.75, 0.0, 2.0, 0.05, 0.002\r\n\r\nrazor,456.0,0,900,45,2e-3\nM[2], int, , -5, 5, 1, 1")
	want := []Line{{"LMR Base", Float, new(0.75), 0, 2, 0.05, 0.002}, {"razor", "", new(456.0), 0, 900, 45, 0.002}, {"M[2]", Int, nil, -5, 5, 1, 1}}
	if err != nil || !reflect.DeepEqual(lines, want) {
		t.Errorf("got %+v, %v", lines, err)
	}
	for text, says := range map[string]string{
		"": "describes no parameter", "\na, int, 1, 0, 2, 1": "p.txt:2: \"a, int, 1, 0, 2, 1\" is not", "a 1 0 2 1 1": "is not", "name,min,max,c_end": "the header has no column r_end",
		"a, spin, 1, 0, 2, 1, 1": "must be int or float", "a, int, 1, 0, x, 1, 1": `the max "x"`, "a, int, NaN, 0, 2, 1, 1": "not a usable number",
		"a, int, 1, 2, 2, 1, 1": "below its max", "a, int, 3, 0, 2, 1, 1": "outside its range", "a, int, 1, 0, 2, 0, 1": "above 0",
	} {
		if _, err := ParseFile("p.txt", text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v, which should say %q", text, err, says)
		}
	}
}

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	want := []Line{{"Margin", Int, new(100.0), -5, 400, 10, 0.002}, {"Razor", Float, nil, 0, 2.5, 20, 0.002}}
	for _, text := range []string{
		"name\ttype\tvalue\tmin\tmax\tc_end\tr_end\nMargin\tint\t100\t-5\t400\t10\t0.002\nRazor\tfloat\t\t0\t2.5\t20\t0.002\n",
		"Margin;INT;100;−5;400;10;0,002\rRazor;Float;;0;2,5;20;0,002\r",
		"\"Margin\", \"int\", \"100\", -5, 400, 10, 0.002,\n,,,,,,\nRazor,\tfloat,\t,\t0,\t2.5,\t20,\t0.002\n",
		"Margins of 2026\nsep=,\n```\nMargin,int,100,-5,400,10,0.002\nRazor,float,,0,2.5,20,0.002\nTotal,,100,-5,402.5,30,0.004\n```\n",
		"Search margins\n\nName,Min,Max,Start,Type,R_end,C_end,Note\nMargin,-5,400,100,int,0.002,10,\"new, untried\"\nRazor,0,2.5,,float,2e-3,20\n",
	} {
		if lines, err := ParseFile("p.txt", text); err != nil || !reflect.DeepEqual(lines, want) {
			t.Errorf("%q gives %+v, %v", text, lines, err)
		}
	}
	_, err := ParseFile("p.txt", "a;int;1;0;2;1;1\rb;int;100;0;1,500;10;0,002")
	if err == nil || !strings.Contains(err.Error(), `p.txt:2: b has the max "1,500", which may have a decimal comma or one for thousands`) {
		t.Errorf("an ambiguous comma gives %v", err)
	}
}

func TestVariables(t *testing.T) {
	const wide = math.MaxInt32
	margins := func() *params.Set {
		set := &params.Set{Kind: params.Tables}
		for i, value := range []float64{100, -20, 0} {
			set.Parameters = append(set.Parameters, params.Parameter{Table: "M", Index: i, Value: value, Min: -128, Max: 127, File: "s.c", Line: 3})
		}
		return set
	}
	options := func() *params.Set {
		return &params.Set{Kind: params.Options, Parameters: []params.Parameter{
			{Table: "Spin", Scalar: true, Value: 30, Min: 10, Max: 90}, {Table: "Loose", Scalar: true, Value: 30, Min: -99999, Max: 99999},
			{Table: "Text", Scalar: true, Value: 1, Min: -wide, Max: wide},
		}}
	}
	for _, c := range []struct {
		set        *params.Set
		line, want string
	}{
		{margins(), "", "[{true 100 0 127 6.35 0.5} {true -20 -40 0 2 0.5} {true 0 -40 40 4 0.5}] 0"},
		{margins(), "M[2], int, 0, -4.5, 9, 1, 0.1", "{true 0 -4 9 1 0.1}] 0"},
		{margins(), "M, , -50, 100, 5, 0.1", "[{true 100 -50 100 5 0.1} {true -20 -50 100 5 0.1} {true 0 -50 100 5 0.1}] 0"},
		{margins(), "M[0], int, 90, 0, 120, 5, 0.1", "M[0] starts from 100, as s.c:3 has it"},
		{margins(), "M[0], int, 100, 0, 200, 5, 0.1", "M[0] is kept from 0 to 127"},
		{margins(), "M[0], int, 10, 0, 50, 5, 0.1", "M[0] is 100, outside its range of 0 to 50"},
		{margins(), "M[0], float, 100, 0, 120, 5, 0.1", "its type must be int"},
		{margins(), "M[3], int, 0, 0, 1, 1, 1", `"M[3]" is not among the parameters`},
		{options(), "", "[{true 30 10 90 4 0.5} {true 30 0 60 3 0.5} {true 1 0 2 0.1 0.5}] 0"},
		{options(), "spin, int, 50, 20, 80, 3, 0.1", "[{true 50 20 80 3 0.1} "},
		{options(), "Text, float, 0.8, 0, 2, 0.005, 0.1", "{false 0.8 0 2 0.005 0.1}] 5"},
		{options(), "Spin, float, 50, 20, 80, 3, 0.1", "its type must be int"},
		{options(), "Spin, int, 5, 0, 80, 3, 0.1", "the engine allows only 10 to 90"},
		{&params.Set{Kind: params.Options, Parameters: []params.Parameter{{Table: "Threads", Scalar: true, Value: 1, Min: 1, Max: 1}}}, "", "Threads can only be 1"},
	} {
		lines, _ := ParseFile("", c.line)
		var said string
		variables, err := Variables(c.set, lines, 0.5, func(format string, args ...any) { said += fmt.Sprintf(format, args...) })
		said += fmt.Sprint(variables, " ", c.set.Parameters[len(c.set.Parameters)-1].Decimals, " ", err)
		if !strings.Contains(said, c.want) {
			t.Errorf("%q gives %s, want %s", c.line, said, c.want)
		}
	}
}

func FuzzParseFile(f *testing.F) {
	f.Add("a, int, 1, 0, 2, 1, 0.002\nb,,0,1,1,1")
	f.Add("title\rname;min;max;c_end;r_end\r\"a\";0;2,5;1;1")
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := ParseFile("p.txt", text)
		for _, l := range lines {
			if err == nil && !(l.Min < l.Max && l.CEnd > 0 && l.REnd > 0) {
				t.Errorf("%+v was accepted", l)
			}
		}
	})
}
