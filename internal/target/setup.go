package target

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// setupPatience is for one step of a set-up, such as a script that writes millions of keys or their removal.
const setupPatience = 10 * time.Minute

// Patiently lends a connection to a node, without the guard, on which a reply may take minutes.
func (t *Target) Patiently(ctx context.Context, node string, use func(*resp.Conn) error) error {
	socket, err := t.DialAsTyped(ctx, Link{Node: node, Protocol: 2})
	if err != nil {
		return err
	}
	conn := resp.NewConn(resp.Bind(ctx, socket), setupPatience)
	defer conn.Close()
	return use(conn)
}

// SetUp sends commands one after the other, without the guard, until one fails. Its
// error begins with that command's name. In a cluster a command goes to its key's
// node, or to every primary if it is one such as SCRIPT LOAD or CONFIG SET.
func (t *Target) SetUp(ctx context.Context, commands [][]string, name func(i int) string) error {
	return t.Patiently(ctx, "", func(conn *resp.Conn) error {
		for i, words := range commands {
			if err := t.sendSetup(ctx, conn, words); err != nil {
				return fmt.Errorf("%s, %s: %w", name(i), resp.Word(words[0]), err)
			}
		}
		return nil
	})
}

func (t *Target) sendSetup(ctx context.Context, conn *resp.Conn, words []string) (err error) {
	nodes := t.Nodes()
	if !t.Cluster || !t.isForEveryNode(words) {
		reply, err := conn.Do(words...)
		redirect, isMoved := resp.ParseRedirect(reply.Text, t.Addr())
		if !reply.IsError() || !isMoved {
			return cmp.Or(err, reply.Err())
		}
		nodes = []string{redirect.Node}
	}
	for _, node := range nodes {
		err = cmp.Or(err, t.Patiently(ctx, node, func(other *resp.Conn) error {
			_, err := other.Must(words...)
			return err
		}))
	}
	return err
}

func (t *Target) isForEveryNode(words []string) bool {
	facts := catalog.Find(t.Profile(), words)
	if facts == nil {
		return false
	}
	container, _, _ := strings.Cut(facts.Name, "|")
	return slices.Contains([]string{"script", "function", "config", "acl", "module", "flushall", "flushdb"}, container)
}
