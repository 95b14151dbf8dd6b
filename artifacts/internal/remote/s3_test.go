package remote

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// Presigning shows where a request would go, and sends none.
func TestAnAmazonEndpointKeepsItsRegion(t *testing.T) {
	useKeys(t, "id", "secret")
	t.Setenv("AWS_REGION", "us-west-2")
	s := Settings{Remote: "s3://chess", Endpoint: "https://s3.eu-west-1.amazonaws.com"}
	b, err := openS3(s)
	if err != nil {
		t.Fatal(err)
	}
	address, err := b.client.PresignedGetObject(t.Context(), b.name, "a", time.Minute, nil)
	if err != nil || address.Host != "chess.s3.eu-west-1.amazonaws.com" {
		t.Errorf("requests go to %v, %v", address, err)
	}
	s.Region = "us-west-2"
	_, err = openS3(s)
	wantError(t, err, "is in eu-west-1")
}

func TestASkewedClockIsNotBlamedOnTheKeys(t *testing.T) {
	useKeys(t, "id", "secret")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "<Error><Code>RequestTimeTooSkewed</Code><Message>too large</Message></Error>")
	}))
	defer server.Close()
	_, err := open(t, Settings{Remote: "s3://chess", Endpoint: server.URL}).Get(t.Context(), "a")
	wantError(t, err, "set the clock")
}
