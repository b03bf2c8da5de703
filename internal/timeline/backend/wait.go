package backend

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	probeInterval = 50 * time.Millisecond
	// probeLimit is long because a development server may compile a page before it answers.
	probeLimit = 30 * time.Second
)

var prober = &http.Client{
	// Nothing is read from the answer, and a development server's certificate is seldom one that is trusted.
	Transport:     &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// WaitFor returns once an http or https address answers with a status below 500, or a tcp one accepts a
// connection. It gives up when ctx ends, with the last error, or as soon as hopeless returns one.
func WaitFor(ctx context.Context, address *url.URL, hopeless func() error) error {
	var last error
	for {
		err := probe(ctx, address)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if err := hopeless(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return last
		case <-time.After(probeInterval):
		}
	}
}

func probe(ctx context.Context, address *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	if address.Scheme == "tcp" {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address.Host)
		if err != nil {
			return err
		}
		return connection.Close()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	response, err := prober.Do(request)
	if err != nil {
		return errors.Unwrap(err) // the caller names the address
	}
	_ = response.Body.Close()
	if response.StatusCode >= 500 && response.StatusCode != http.StatusNotImplemented {
		return errors.New("it answered " + response.Status)
	}
	return nil
}
