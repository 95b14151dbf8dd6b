package migrate

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

// The wanted values are from a manifest that commit 9378f52 wrote.
func TestADraftAsItWasWithEarlierSecrets(t *testing.T) {
	params := struct{ Cmd []string }{[]string{"--token=hush03", "http://localhost:8080/x", "https://me:hush04@h/"}}
	draft := &manifest.Manifest{
		Params:   map[string]manifest.Value{"cmd": manifest.Value(settings.Flatten("", params)["cmd"])},
		Observed: &manifest.Observed{Variables: map[string]string{"SSHPASS": secret.Variable("SSHPASS", "hush06"), "API_TOKEN": secret.Variable("API_TOKEN", "hush07")}},
	}
	then := withQuickSecrets(draft, nil)
	const cmd = `["--token=hidden:493b59f79c8733c230e38e1e0aeb5fd4","http://localhost:hidden:12a8f134beaf253dd8b3fce73bc999e7",` +
		`"https://me:hidden:37553947169a8e352278f97bf63d1f3bh/"]`
	variables := map[string]string{"SSHPASS": "hush06", "API_TOKEN": "hidden:ab89a1842af24034f37536441472a1b0"}
	if then.Params["cmd"] != cmd || !maps.Equal(then.Observed.Variables, variables) {
		t.Errorf("got %s and %v", then.Params["cmd"], then.Observed.Variables)
	}
	if !showsSecrets(then, nil) || showsSecrets(draft, nil) {
		t.Error("only the earlier manifest shows a value of the environment's")
	}
}

func TestAnEarlierShardLosesItsSecrets(t *testing.T) {
	const args = `{"seed":18446744073709551615,"sides":[{"engine":{"role":"engine","args":["--pin","hush01","--password=hush02","-q"],` +
		`"env":{"SSHPASS":"hush03"},"options":{"Hash":"16","Pin":"hush04"},"startup":["token=hush05"]}}]}`
	cleaned := string(withoutSecrets(json.RawMessage(args), []string{"pin"}))
	if strings.Contains(cleaned, "hush") || strings.Count(secret.Reveal(cleaned), "hush") != 5 ||
		!strings.Contains(cleaned, `"Hash":"16"`) || !strings.Contains(cleaned, "18446744073709551615") {
		t.Errorf("got %s", cleaned)
	}
}
