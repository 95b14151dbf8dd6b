package clustertest

// This file starts an S3 server.

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// What the S3 server knows.
const (
	Bucket    = "chess"
	AccessKey = "TESTACCESSKEY"
	SecretKey = "test-secret-key"
)

// An S3 is a running `rclone serve s3`.
type S3 struct {
	Endpoint string
	// Dir holds the bucket's objects as plain files, which a test may change before it calls Settle.
	Dir string
}

// StartS3 starts a server with one empty bucket.
func StartS3(t testing.TB) S3 {
	t.Helper()
	root, address := t.TempDir(), fmt.Sprintf("127.0.0.1:%d", FreePorts(t, 1)[0])
	server := S3{Endpoint: "http://" + address, Dir: filepath.Join(root, Bucket)}
	check(t, os.Mkdir(server.Dir, 0o777))
	rclone := startDaemon(t, []string{"HOME=" + t.TempDir()}, "rclone", "serve", "s3", "--config", os.DevNull,
		"--addr", address, "--auth-key", AccessKey+","+SecretKey, "--dir-cache-time", listingAge.String(), root)
	await(t, listening(address), rclone)
	return server
}

// listingAge is how long the server remembers a folder. With none, it spins.
const listingAge = 250 * time.Millisecond

// Settle waits until the server sees the changes made in Dir.
func (S3) Settle() { time.Sleep(listingAge + listingAge/5) }
