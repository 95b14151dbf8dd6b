package targets_test

// This file edits random projects at random, and compares Kingmaker's results with those of a build by hand.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

// A project is an engine's tree and a chain of stages. Every value in it reaches the last output by some route.
type project struct {
	*testing.T
	random *rand.Rand
	// root holds the workspace ws, and the folder outside.
	root string
	env  map[string]string
	// edits each change one value.
	edits map[string]func(value string)

	makefile, source string
	// commands are the stages' scripts. Each reads the output before it as $1.
	commands []string
}

func TestRandomProjectsEqualBuildsByHand(t *testing.T) {
	needWatching(t)
	for _, program := range []string{"make", "cc", "git"} {
		testkit.Program(t, program)
	}
	t.Parallel()
	seeds := uint64(3)
	if testkit.InCI() && !testing.Short() {
		seeds = 16
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, seed)
			p.compare("the start")
			names := slices.Sorted(maps.Keys(p.edits))
			p.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
			for _, name := range names {
				if p.random.IntN(4) == 0 {
					p.shell("ws/src", "make -s") // It leaves its products in the tree.
				}
				// Few values make some edits a return to a stored result.
				p.edits[name](strconv.Itoa(1 + p.random.IntN(3)))
				p.compare("editing " + name)
			}
		})
	}
}

func newProject(t *testing.T, seed uint64) *project {
	p := &project{T: t, random: rand.New(rand.NewPCG(seed, 13)), root: t.TempDir(), env: map[string]string{}, edits: map[string]func(string){}}
	inBuild := []func(name string){p.ownHeader, p.outsideHeader, p.linkedHeader, p.resolvedLink, p.generatedHeader, p.ignoredMakefile, p.makeVariable, p.stageHeader}
	inStage := []func(name string) string{p.outsideFile, p.optionalFile, p.listedFolder, p.movingLink, p.wrapper, p.shellVariable}
	for i, choice := range p.random.Perm(len(inBuild))[:4] {
		inBuild[choice](fmt.Sprint("B", i))
	}
	config := "[engines.mine]\ndir = 'src'\n"
	if p.edits["stage header"] != nil {
		config += "[stages.header]\ncmd = ['cp', '{input}', '{output}']\ninputs = ['made.in']\noutputs = ['src/made.h']\n"
	}
	input, choices := "engine:mine", p.random.Perm(len(inStage))
	for i := range 2 {
		command := `cat "$1"; ` + inStage[choices[2*i]](fmt.Sprint("S", 2*i)) + "; " + inStage[choices[2*i+1]](fmt.Sprint("S", 2*i+1))
		p.commands = append(p.commands, command)
		config += fmt.Sprintf("[stages.s%d]\ncmd = ['sh', '-c', %q, 'sh', '{input}']\ninputs = [%q]\noutputs = ['out/s%[1]d/last.txt']\n", i, "("+command+") > {output}", input)
		input = fmt.Sprintf([]string{"s%d", "out/s%d/last.txt", "out/s%d/*.txt", "out/s%d"}[p.random.IntN(4)], i)
	}
	p.write("ws/kingmaker.toml", config)
	p.write("ws/src/main.c", p.source)
	p.write("ws/src/.gitignore", "*.mk\n")
	p.write("ws/src/Makefile", "mine: main.c\n\t$(CC) -E -P $(FLAGS) main.c > $@\n"+p.makefile)
	p.shell("ws/src", "git init -q")
	for _, name := range slices.Sorted(maps.Keys(p.edits)) {
		p.edits[name]("1")
	}
	return p
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.root, name) }

func (p *project) write(name, text string) {
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	p.check(os.WriteFile(p.path(name), []byte(text), 0o777))
}

func (p *project) link(name, target string) {
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	p.check(os.RemoveAll(p.path(name)))
	p.check(os.Symlink(p.path(target), p.path(name)))
}

// valueIn makes a file editable. A value of 3 removes one that is optional.
func (p *project) valueIn(what, name, format string, optional bool) {
	p.edits[what] = func(value string) {
		p.write(name, fmt.Sprintf(format, value))
		if optional && value == "3" {
			p.check(os.Remove(p.path(name)))
		}
	}
}

func (p *project) variable(what, name string) {
	p.edits[what] = func(value string) {
		p.env[name] = value
		if value == "3" {
			delete(p.env, name)
		}
	}
}

func (p *project) include(name string) { p.source += "#include \"" + name + "\"\n" }

func (p *project) ownHeader(name string) {
	p.include(name + ".h")
	p.valueIn("own header", "ws/src/"+name+".h", name+" %s\n", false)
}

func (p *project) outsideHeader(name string) {
	p.include(name + ".h")
	p.makefile += "FLAGS += -I" + p.path("outside/first") + " -I" + p.path("outside/second") + "\n"
	p.valueIn("outside header", "outside/second/"+name+".h", name+" %s\n", false)
	p.valueIn("header that hides it", "outside/first/"+name+".h", name+" hidden by %s\n", true)
}

func (p *project) linkedHeader(name string) {
	p.include(name + ".h")
	p.link("ws/src/"+name+".h", "outside/"+name)
	p.valueIn("linked header", "outside/"+name, name+" %s\n", false)
}

func (p *project) resolvedLink(name string) {
	p.include(name + ".h")
	p.makefile += "FLAGS += -I$(realpath " + p.path("outside/"+name) + ")\n"
	p.edits["resolved link"] = func(value string) {
		p.write("outside/"+name+"-"+value+"/"+name+".h", name+" "+value+"\n")
		p.link("outside/"+name, "outside/"+name+"-"+value)
	}
}

func (p *project) generatedHeader(name string) {
	p.include("generated.h")
	p.makefile += "mine: generated.h\ngenerated.h: generated.in\n\tcp generated.in $@\n"
	p.valueIn("generator's input", "ws/src/generated.in", name+" %s\n", false)
}

func (p *project) ignoredMakefile(name string) {
	p.source += name + "\n"
	p.makefile += "-include local.mk\n"
	p.valueIn("ignored makefile", "ws/src/local.mk", "FLAGS += -D"+name+"=%s\n", true)
}

func (p *project) makeVariable(name string) {
	p.source += name + "\n"
	p.makefile += fmt.Sprintf("CHOICE ?= 0\nFLAGS += -D%s=$(CHOICE)\n", name)
	p.variable("make's variable", "CHOICE")
}

func (p *project) stageHeader(name string) {
	p.include("made.h")
	p.valueIn("stage header", "ws/made.in", name+" %s\n", false)
}

func (p *project) outsideFile(name string) string {
	p.valueIn("outside file", "outside/"+name, name+" %s\n", false)
	return "(cd " + p.path("outside") + " && cat " + name + ")"
}

func (p *project) optionalFile(name string) string {
	p.valueIn("optional file", "outside/"+name, name+" %s\n", true)
	return fmt.Sprintf("if test -f %s; then cat %[1]s; fi", p.path("outside/"+name))
}

func (p *project) listedFolder(name string) string {
	p.write("outside/"+name+"/always", "")
	p.valueIn("listed file", "outside/"+name+"/sometimes", name+" %s\n", true)
	return "cat " + p.path("outside/"+name) + "/*"
}

func (p *project) movingLink(name string) string {
	p.edits["link"] = func(value string) {
		p.write("outside/"+name+"-"+value+"/file", name+" "+value+"\n")
		p.link("outside/"+name, "outside/"+name+"-"+value)
	}
	return "cat $(readlink -f " + p.path("outside/"+name) + ")/file"
}

func (p *project) wrapper(name string) string {
	p.write("outside/bin/wrapper", "#!/bin/sh\nexec \"$(dirname \"$0\")/wrapped\"\n")
	p.valueIn("wrapped program", "outside/bin/wrapped", "#!/bin/sh\necho "+name+" %s\n", false)
	return "wrapper"
}

func (p *project) shellVariable(name string) string {
	p.write("outside/"+name+".sh", "echo "+name+" $SETTING\n")
	p.variable("script's variable", "SETTING")
	return "sh " + p.path("outside/"+name+".sh")
}

func (p *project) shell(dir, script string) string {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.path(dir), append(os.Environ(), "PATH="+p.path("outside/bin")+":"+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0")
	for name, value := range p.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// compare also requires that the build leaves nothing to do.
func (p *project) compare(after string) {
	said := p.shell("ws", "kingmaker s1; kingmaker status --check s1")
	got, err := os.ReadFile(p.path("ws/out/s1/last.txt"))
	p.check(err)
	byHand := []string{"rm -rf hand; cp -R ws/src hand; cd hand; rm -f mine generated.h", "test ! -f ../ws/made.in || cp ../ws/made.in made.h", "make -s; mv mine last"}
	for _, command := range p.commands {
		byHand = append(byHand, "set last; ("+command+") > next; mv next last")
	}
	if want := p.shell(".", strings.Join(append(byHand, "cat last"), "\n")); string(got) != want {
		p.Fatalf("after %s, Kingmaker has\n%s\nand a build by hand\n%s\nit said:\n%s", after, got, want, said)
	}
}
