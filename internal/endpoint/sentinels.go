package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// sentinelSuffix makes a scheme that of a primary which sentinels name.
const sentinelSuffix = "+sentinel"

// Sentinels are asked where a primary is.
type Sentinels struct {
	Addrs []string
	// Group is the name under which they know it.
	Group string
	// answered is the one that did so last, and is asked first.
	answered atomic.Int64
}

// parseSentinels reads what follows the scheme: [LOGIN@]HOST[:PORT],.../NAME[/DB].
func parseSentinels(scheme, rest string, options Endpoint) (e Endpoint, name string, err error) {
	at := strings.LastIndex(rest, "@") + 1
	login, place := rest[:at], rest[at:]
	hosts, path, _ := strings.Cut(place, "/")
	group, db, _ := strings.Cut(path, "/")
	if group, err = url.PathUnescape(group); err != nil || group == "" || strings.Contains(group, "?") || scheme == "unix" {
		return Endpoint{}, "", fmt.Errorf("%s is not a target: write redis+sentinel://HOST:PORT,HOST:PORT/NAME, with a name that SENTINEL MASTERS lists", resp.Word(hosts))
	}
	sentinels := &Sentinels{Group: group}
	for host := range strings.SplitSeq(hosts, ",") {
		if _, _, err := net.SplitHostPort(host); err != nil {
			host += ":26379"
		}
		if e, _, err = Parse(scheme+"://"+login+host+"/"+db, options); err != nil {
			return Endpoint{}, "", err
		}
		sentinels.Addrs = append(sentinels.Addrs, e.Addr)
	}
	e.Sentinels = sentinels
	shown := e
	shown.Addr = strings.Join(sentinels.Addrs, ",") + "/" + url.PathEscape(group)
	return e, shown.url(scheme + sentinelSuffix), nil
}

// Primary returns the server's address, which sentinels are asked for if there are any.
func (e *Endpoint) Primary(ctx context.Context) (string, error) {
	s := e.Sentinels
	if s == nil {
		return e.Addr, nil
	}
	var failure error
	first := int(s.answered.Load())
	for i := range s.Addrs {
		at := (first + i) % len(s.Addrs)
		primary, err := e.askSentinel(ctx, s.Addrs[at])
		if err == nil {
			s.answered.Store(int64(at))
			return primary, nil
		}
		failure = cmp.Or(failure, fmt.Errorf("the sentinel at %s: %s", s.Addrs[at], cmp.Or(e.Hint(err), err.Error())))
	}
	return "", failure
}

func (e *Endpoint) askSentinel(ctx context.Context, addr string) (string, error) {
	if len(e.Sentinels.Addrs) > 1 {
		// One that hangs must leave time to ask the next.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	socket, err := e.socket(ctx, addr)
	if err != nil {
		return "", err
	}
	conn := resp.NewConn(resp.Bind(ctx, socket), e.Timeout)
	defer conn.Close()
	question := []string{"SENTINEL", "GET-MASTER-ADDR-BY-NAME", e.Sentinels.Group}
	reply, err := conn.Must(question...)
	// Most sentinels have no password, and refuse one.
	if refusal, isRefusal := errors.AsType[resp.ServerError](err); isRefusal && refusal.Code() == "NOAUTH" && e.Auth() != nil {
		if _, err = conn.Must(e.Auth()...); err == nil {
			reply, err = conn.Must(question...)
		}
	}
	if err != nil || len(reply.Items) != 2 {
		return "", cmp.Or(err, fmt.Errorf("it knows no primary named %s", resp.Word(e.Sentinels.Group)))
	}
	return net.JoinHostPort(reply.Items[0].Text, reply.Items[1].Text), nil
}
