package main

// These tests are of the systems that Kingmaker is not developed on. Each script in
// testdata/systems gives the same commands to this machine's binary, in the folder
// $HERE, and to another system's under an emulator, in the folder $THERE.
//
//	both ARGS...       runs kingmaker in each folder, and expects the same standard output
//	share FILE...      copies files into each folder
//	same               expects the same outputs in each folder
//	await GLOB [TEXT]  waits for a file, or for one that holds some text
//
// `exec $EMULATOR $OTHER` runs the other binary alone.

import (
	"bytes"
	"cmp"
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

var systems = flag.Bool("systems", false, "test the binaries for Windows and Arm, under Wine and QEMU")

const mingw = "x86_64-w64-mingw32-gcc"

// An emulated system can run its build of Kingmaker on this machine.
type emulated struct {
	emulator, kingmaker, squire string
	// compiler builds the engines that it runs.
	compiler string
	env      []string
}

func TestOtherSystems(t *testing.T) {
	if !*systems {
		t.Skip("only -systems builds Kingmaker for other systems and runs it there")
	}
	native := buildFor(t, "kingmaker")
	t.Run("windows", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		if err := os.CopyFS(dir, engine.Squire()); err != nil {
			t.Fatal(err)
		}
		output(t, "make", "-C", dir, "CC="+testkit.Program(t, mingw), "CFLAGS=-Werror", "EXE=squire.exe", "KING_DEFECT_DUMP=1")
		windows := emulated{testkit.Program(t, "wine"), buildFor(t, "kingmaker.exe", "GOOS=windows"), filepath.Join(dir, "squire.exe"), mingw, startWine(t)}
		windows.compare(t, native, "data", "engines", "improve", "killed", "at_once", "held_open")
	})
	t.Run("arm64", func(t *testing.T) {
		t.Parallel()
		// The programs that it starts are this machine's, and the scripts must not have them watched. Under
		// QEMU the watcher's helper cannot be started, and a child that fails to start may hang there.
		arm := emulated{testkit.Program(t, "qemu-aarch64"), buildFor(t, "kingmaker", "GOARCH=arm64"), enginetest.SquireDump(t), "cc", nil}
		arm.compare(t, native, "data", "engines", "improve", "tune")
	})
	t.Run("rounding", trainsAlikeOnArm)
	for _, platform := range []string{"darwin/arm64", "freebsd/amd64"} {
		t.Run(strings.Replace(platform, "/", "-", 1), func(t *testing.T) {
			t.Parallel()
			checkTypes(t, platform)
		})
	}
}

// A product that is fused into a sum, or math.Exp, changes about one rounding in a billion.
// That is enough for a long training to give another net, and too rare for a short one to show.
func trainsAlikeOnArm(t *testing.T) {
	cmd := exec.Command("env", "GOARCH=arm64", "go", "build", "-gcflags=-S", "./internal/net/trainer", "./recipes/internal/netdata")
	assembly, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(assembly, []byte("FMULS")) {
		t.Fatalf("no assembly came: %v\n%s", err, assembly)
	}
	for _, line := range regexp.MustCompile(`\(\S+\)\s+(FN?M(ADD|SUB)|CALL\s+math\.(arch)?(Exp|Log|log)).*`).FindAllString(string(assembly), -1) {
		if !strings.Contains(line, "trainer/measure.go") && !strings.Contains(line, "gonum") { // These only report, to six digits.
			t.Errorf("this rounds otherwise than on x86-64: %s", line)
		}
	}
}

func buildFor(t *testing.T, name string, platform ...string) string {
	binary := filepath.Join(t.TempDir(), name)
	output(t, "env", append(platform, "go", "build", "-o", binary, ".")...)
	return binary
}

// startWine makes a prefix whose server ends with the test, and returns the variables that lead to it.
func startWine(t *testing.T) []string {
	home := t.TempDir()
	prefix := filepath.Join(home, "prefix")
	env := []string{
		"HOME=" + home, "TMPDIR=" + home, "WINEPREFIX=" + prefix, "WINEDEBUG=-all", "LC_ALL=C.UTF-8",
		// Wine would download Mono and Gecko, and look for this machine's printers, devices and desktop.
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winspool.drv,winebus.sys,wineusb.sys=",
		"DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + filepath.Join(home, "none"), "CUPS_SERVER=" + filepath.Join(home, "none"),
	}
	// No pipes are given, as Wine's services would keep them open.
	run := func(program string, args ...string) error {
		cmd := exec.Command(testkit.Program(t, program), args...)
		cmd.Env = append(env, "PATH="+os.Getenv("PATH"))
		return cmd.Run()
	}
	check := func(doing string, err error) {
		if err != nil {
			t.Fatalf("%s: %v", doing, err)
		}
	}
	check("making Wine's prefix", os.Mkdir(prefix, 0o777))
	check("starting wineserver", run("wineserver", "-p600")) // Should the test be killed, it ends after so many idle seconds.
	t.Cleanup(func() {
		check("ending wineserver", run("wineserver", "-k"))
		check("waiting for wineserver", run("wineserver", "-w"))
	})
	check("wineboot", run("wine", "wineboot", "--init"))

	// Go needs a library that Wine 8 lacks, for a function that it has under another name.
	library := filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		exports := filepath.Join(home, "exports.def")
		check("listing exports", os.WriteFile(exports, []byte("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n"), 0o666))
		output(t, mingw, "-shared", "-o", library, exports)
	}
	return env
}

func (e emulated) compare(t *testing.T, native string, scripts ...string) {
	for i, name := range scripts {
		scripts[i] = filepath.Join("testdata", "systems", name+".txtar")
	}
	squire := enginetest.SquireDump(t)
	testscript.Run(t, testscript.Params{
		Files: scripts,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"both": both, "share": share, "same": same, "await": await},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, e.env...)
			env.Vars = append(env.Vars, "ROOT="+testkit.Root(), "NATIVE="+native, "EMULATOR="+e.emulator, "OTHER="+e.kingmaker, "HERE="+here, "THERE="+there)
			env.Setenv("OTHER_CC", e.compiler)
			for folder, program := range map[string]string{here: squire, there: e.squire} {
				dir := filepath.Join(env.WorkDir, folder)
				if err := os.Mkdir(dir, 0o777); err != nil {
					return err
				}
				output(t, "cp", program, filepath.Join(dir, "squire.exe"))
			}
			return nil
		},
	})
}

// Windows' users have spaces and accents in their paths.
const here, there = "here", "là bas"

// measured matches the times and speeds that are printed, which differ from run to run.
var measured = regexp.MustCompile(`engine time .*|  speed .*|; the candidate is [\d.]+ times \w+`)

func both(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec(ts.Getenv("NATIVE"), append([]string{"-C", here}, args...)...))
	printed := func() string { return measured.ReplaceAllString(ts.ReadFile("stdout"), "") }
	want := printed()
	ts.Check(ts.Exec(ts.Getenv("EMULATOR"), append([]string{ts.Getenv("OTHER"), "-C", there}, args...)...))
	if printed() != want {
		ts.Fatalf("the two printed different things")
	}
}

func share(ts *testscript.TestScript, _ bool, files []string) {
	for _, folder := range []string{here, there} {
		ts.Check(ts.Exec("cp", slices.Concat([]string{"-R"}, files, []string{folder})...))
	}
}

func same(ts *testscript.TestScript, _ bool, _ []string) {
	want, got := outputsIn(ts, here), outputsIn(ts, there)
	if len(want) == 0 {
		ts.Fatalf("there are no outputs")
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		if want[name] != got[name] {
			ts.Fatalf("out/%s has %s here, and %s there", name, cmp.Or(want[name], "no file"), cmp.Or(got[name], "no file"))
		}
	}
}

// outputsIn describes each output. Manifests say when they were written, and so need only be there.
func outputsIn(ts *testscript.TestScript, workspace string) map[string]string {
	out, files := ts.MkAbs(filepath.Join(workspace, "out")), map[string]string{}
	ts.Check(fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		if strings.HasSuffix(name, "manifest.json") {
			files[name] = "a file"
		} else if err == nil && !entry.IsDir() {
			files[name] = "the digest " + digest.OfString(ts.ReadFile(filepath.Join(out, name))).String()
		}
		return err
	}))
	return files
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	holds := func(file string) bool {
		text, _ := os.ReadFile(file)
		return bytes.Contains(text, []byte(strings.Join(args[1:], " ")))
	}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if files, _ := filepath.Glob(ts.MkAbs(args[0])); slices.ContainsFunc(files, holds) {
			return
		}
	}
	ts.Fatalf("it never came")
}
