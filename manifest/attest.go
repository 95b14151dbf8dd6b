package manifest

// This file exports a chain as an in-toto Statement v1 with SLSA Provenance v1.

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const (
	builderID = "https://github.com/kingmaker/kingmaker"
	buildType = builderID + "/blob/main/docs/formats.md#attestations-v1"
)

type statement struct {
	Type          string       `json:"_type"`
	Subject       []descriptor `json:"subject"`
	PredicateType string       `json:"predicateType"`
	Predicate     struct {
		BuildDefinition buildDefinition `json:"buildDefinition"`
		RunDetails      runDetails      `json:"runDetails"`
	} `json:"predicate"`
}

type buildDefinition struct {
	BuildType          string `json:"buildType"`
	ExternalParameters struct {
		Stage  string           `json:"stage"`
		Params map[string]Value `json:"params"`
	} `json:"externalParameters"`
	InternalParameters struct {
		Stages []attestedStage `json:"stages"`
	} `json:"internalParameters"`
	ResolvedDependencies []descriptor `json:"resolvedDependencies"`
}

type attestedStage struct {
	Stage  string           `json:"stage"`
	Key    Digest           `json:"key"`
	Params map[string]Value `json:"params"`
	Code   Code             `json:"code"`
	Engine *Engine          `json:"engine,omitempty"`
	// Inputs holds the names of resolved dependencies.
	Inputs []string `json:"inputs"`
}

type runDetails struct {
	Builder struct {
		ID      string            `json:"id"`
		Version map[string]string `json:"version"`
	} `json:"builder"`
	Metadata struct {
		InvocationID string    `json:"invocationId"`
		StartedOn    time.Time `json:"startedOn"`
		FinishedOn   time.Time `json:"finishedOn"`
	} `json:"metadata"`
}

type descriptor struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256,omitempty"`
		XXH3   Digest `json:"xxh3_128"`
	} `json:"digest"`
	Annotations struct {
		MadeBy   string `json:"made_by,omitempty"`
		Observed bool   `json:"observed,omitempty"`
	} `json:"annotations,omitzero"`
}

// Attest returns the provenance of an output, or of a folder of them, as JSON.
//
// Manifests hold no SHA-256, so each file is read again. content, which may be
// nil, supplies the bytes of inputs that are no longer on disk or never were.
// Inputs whose bytes are nowhere have only their xxh3 digest, and are listed in unread.
func (c *Chain) Attest(ctx context.Context, file string, content func(Input) ([]byte, bool)) (text []byte, unread []string, err error) {
	link, err := c.Follow(file)
	if err != nil {
		return nil, nil, err
	}
	s := statement{Type: "https://in-toto.io/Statement/v1", PredicateType: "https://slsa.dev/provenance/v1"}
	subjects := link.Outputs
	if out, single := link.OutputAt(file); single {
		subjects = []Output{out}
	}
	for _, out := range subjects {
		if out.Path == "" {
			continue
		}
		subject := describe(ctx, link, out.Path, out.File)
		if subject.Digest.SHA256 == "" {
			return nil, nil, cmp.Or(ctx.Err(), fmt.Errorf("%s is missing or was modified, so its manifest does not describe it; build %s again", out.Path, link.Stage))
		}
		s.Subject = append(s.Subject, subject)
	}
	a := attester{content: content, definition: &s.Predicate.BuildDefinition, seen: map[*Link]bool{}, listed: map[string]bool{}}
	a.definition.BuildType, a.definition.ResolvedDependencies = buildType, []descriptor{}
	a.definition.ExternalParameters.Stage, a.definition.ExternalParameters.Params = link.Stage, link.Params
	if err := a.add(ctx, c, link); err != nil {
		return nil, nil, err
	}
	run := &s.Predicate.RunDetails
	run.Builder.ID, run.Builder.Version = builderID, map[string]string{"kingmaker": link.Kingmaker}
	run.Metadata.InvocationID, run.Metadata.StartedOn = link.Key.String(), link.Started
	run.Metadata.FinishedOn = link.Started.Add(time.Duration(link.Seconds * float64(time.Second))).Round(time.Millisecond)
	text, err = json.MarshalIndent(s, "", "  ")
	return append(text, '\n'), a.unread, err
}

// describe gives a SHA-256 only if the bytes on disk are those that the manifest means.
func describe(ctx context.Context, l *Link, name string, file File) descriptor {
	d := descriptor{Name: name}
	d.Digest.XXH3 = file.Digest
	sha := sha256.New()
	if sum, err := digest.OfFile(ctx, l.Abs(file.Path), sha); err == nil && sum == file.Digest {
		d.Digest.SHA256 = hex.EncodeToString(sha.Sum(nil))
	}
	return d
}

type attester struct {
	content    func(Input) ([]byte, bool)
	definition *buildDefinition
	seen       map[*Link]bool
	listed     map[string]bool
	unread     []string
}

func (a *attester) add(ctx context.Context, c *Chain, l *Link) error {
	if a.seen[l] {
		return nil
	}
	a.seen[l] = true
	if l.ComputeKey() != l.Key {
		return fmt.Errorf("the manifest of %s was modified; build that stage again", l.Stage)
	}
	stage := attestedStage{l.Stage, l.Key, l.Params, l.Code, l.Engine, []string{}}
	for i, in := range l.Inputs {
		maker, err := c.Maker(l, i)
		if err == nil && maker != nil {
			err = a.add(ctx, c, maker)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		stage.Inputs = append(stage.Inputs, a.addInput(ctx, l, in))
	}
	for _, in := range l.Observed.inputs() {
		stage.Inputs = append(stage.Inputs, a.addInput(ctx, l, in))
	}
	a.definition.InternalParameters.Stages = append(a.definition.InternalParameters.Stages, stage)
	return nil
}

func (a *attester) addInput(ctx context.Context, l *Link, in Input) string {
	name := cmp.Or(in.Path, in.Name, in.Stage+"#"+in.Role)
	if id := name + in.Digest.String(); !a.listed[id] {
		a.listed[id] = true
		d := describe(ctx, l, name, in.File)
		d.Annotations.Observed = in.Observed
		d.Annotations.MadeBy = in.Stage
		if d.Digest.SHA256 == "" && a.content != nil {
			if data, ok := a.content(in); ok && digest.Of(data) == in.Digest {
				d.Digest.SHA256 = fmt.Sprintf("%x", sha256.Sum256(data))
			}
		}
		if d.Digest.SHA256 == "" && (!in.Observed || !in.Embedded) {
			a.unread = append(a.unread, name)
		}
		a.definition.ResolvedDependencies = append(a.definition.ResolvedDependencies, d)
	}
	return name
}
