package remote

// This file is the cache in an S3 bucket.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	connectTime = 5 * time.Second
	answerTime  = 30 * time.Second
	// transferTime bounds one file, most of which are a megabyte or two.
	transferTime = 10 * time.Minute
)

type bucket struct {
	client       minio.Core
	name, prefix string
	keys         keys
}

func parseBucket(remote string) (name, prefix string, err error) {
	rest, ok := strings.CutPrefix(remote, "s3://")
	name, prefix, _ = strings.Cut(rest, "/")
	switch {
	case !ok:
		return "", "", errors.New("remote must be a folder or s3://BUCKET/PREFIX; the address of a server goes in endpoint")
	case strings.Contains(rest, "@"):
		return "", "", fmt.Errorf("remote %w", errInlineSecret)
	case s3utils.CheckValidBucketName(name) != nil || strings.Contains(name, ":"):
		return "", "", errors.New("remote must name a valid bucket, as in s3://BUCKET/PREFIX; the address of a server goes in endpoint")
	}
	prefix = path.Clean("/" + prefix)[1:]
	if prefix != "" {
		prefix += "/"
	}
	return name, prefix, nil
}

func openS3(s Settings) (_ *bucket, err error) {
	b := &bucket{}
	if b.name, b.prefix, err = parseBucket(s.Remote); err != nil {
		return nil, err
	}
	address := cmp.Or(s.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	if address == "" {
		return nil, errors.New("it has no endpoint; set cache.endpoint, such as https://s3.eu-west-1.amazonaws.com")
	}
	endpoint, err := parseEndpoint(address)
	if err != nil {
		return nil, err
	}
	if b.keys, err = findKeys(); err != nil {
		return nil, err
	}
	// For Amazon the client makes the host from the region, so the endpoint's own must win.
	region := s3utils.GetRegionFromURL(*endpoint)
	if s.Region != "" && region != "" && s.Region != region && s3utils.IsAmazonEndpoint(*endpoint) {
		return nil, fmt.Errorf("cache.region is %s, but the endpoint %s is in %s; change or remove one", s.Region, endpoint.Host, region)
	}
	transport, err := minio.DefaultTransport(endpoint.Scheme == "https")
	if err != nil {
		return nil, err
	}
	transport.DialContext, transport.ResponseHeaderTimeout = (&net.Dialer{Timeout: connectTime}).DialContext, answerTime
	b.client.Client, err = minio.New(endpoint.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(b.keys.id, b.keys.secret, b.keys.token),
		Secure: endpoint.Scheme == "https", Transport: transport, MaxRetries: 1,
		Region: cmp.Or(s.Region, region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1"),
	})
	if err == nil {
		b.client.SetS3EnableDualstack(strings.Contains(endpoint.Host, ".dualstack.")) // Firewalls know the host that was named.
	}
	return b, err
}

func (b *bucket) Get(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	body, info, _, err := b.client.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if err != nil {
		return nil, b.explain(err)
	}
	defer func() { _ = body.Close() }()
	if info.Size > largest {
		return nil, ErrNotFound
	}
	data, err := io.ReadAll(io.LimitReader(body, largest))
	return data, b.explain(err)
}

func (b *bucket) Put(ctx context.Context, name string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	// Not every server takes a body that is signed in chunks. Its MD5 guards it instead.
	options := minio.PutObjectOptions{DisableContentSha256: true, DisableMultipart: true, SendContentMd5: true}
	_, err := b.client.Client.PutObject(ctx, b.name, b.prefix+name, bytes.NewReader(data), int64(len(data)), options)
	return b.explain(err)
}

func (b *bucket) List(ctx context.Context, folder string) (map[string]int64, error) {
	sizes := map[string]int64{}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + folder + "/", Recursive: true}) {
		if err := b.explain(object.Err); errors.Is(err, ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		sizes[strings.TrimPrefix(object.Key, b.prefix)] = object.Size
	}
	return sizes, ctx.Err()
}

// credentialCodes are those with which servers refuse credentials under another status than 401 or 403.
var credentialCodes = []string{"ExpiredToken", "InvalidToken", "InvalidAccessKeyId", "SignatureDoesNotMatch", "MissingFields", "UnsupportedAlgorithm"}

// explain puts the library's errors in a user's words, with no key in them.
func (b *bucket) explain(err error) error {
	var request *url.Error
	answer := minio.ToErrorResponse(err)
	switch status := answer.StatusCode; {
	case err == nil:
		return nil
	case errors.As(err, &request):
		return fmt.Errorf("%s cannot be reached: %w", b.client.EndpointURL(), request.Err)
	case status == 0:
		return errors.New(b.keys.hide(err.Error()))
	case answer.Code == minio.NoSuchKey:
		return ErrNotFound
	case answer.Code == minio.NoSuchBucket:
		return lasting{fmt.Errorf("%s has no bucket %s; create it first", b.client.EndpointURL(), b.name)}
	case answer.Code == "RequestTimeTooSkewed":
		return lasting{fmt.Errorf("%s finds this machine's clock, which says %s, too far from its own; set the clock",
			b.client.EndpointURL(), time.Now().UTC().Format("2006-01-02 15:04 UTC"))}
	case status == http.StatusUnauthorized || status == http.StatusForbidden || slices.Contains(credentialCodes, answer.Code):
		return lasting{b.keys.refusal(answer.Code)}
	}
	err = fmt.Errorf("%s answered %.200s", b.client.EndpointURL(), b.keys.hide(answer.Code+": "+answer.Message))
	if status := answer.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests && answer.Code != "RequestTimeout" {
		return lasting{err}
	}
	return err
}
