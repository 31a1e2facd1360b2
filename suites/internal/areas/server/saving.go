package server

import (
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func awaitSaved(c *Client) {
	c.AwaitInfo("persistence", "rdb_bgsave_in_progress", BeInt(0))
}

// slowSave starts a background save that outlasts the spec, on a server of its own.
func slowSave(c *Client) *Client {
	own := c.Launch("--rdb-key-save-delay", "60000000").Connect()
	own.GivenLines("MSET $key a $other b", "BGSAVE")
	return own
}

var _ = Describe("SAVE", func() {
	It("leaves no change unsaved", func(c *Client, key string) {
		c.Fill(AString, key)
		Expect(c.Do("SAVE")).To(BeOK())
		Expect(c.Info("persistence", "rdb_changes_since_last_save")).To(BeInt(0))
		Expect(c.Do("LASTSAVE")).To(BeIntAtLeast(c.Now().Unix() - 30))
		c.Given("INCR", key)
		Expect(c.Info("persistence", "rdb_changes_since_last_save")).To(BeInt(1))
	})
}, RESP2Only)

var _ = Describe("LASTSAVE", func() {
	It("replies the time that INFO gives", func(c *Client) {
		before := c.Info("persistence", "rdb_last_save_time").Int
		Expect(c.Do("LASTSAVE")).To(BeIntBetween(before, c.Info("persistence", "rdb_last_save_time").Int))
	})
})

var _ = Describe("BGSAVE", func() {
	Refuses("an unknown option", Nothing, BeSyntaxError(), "BGSAVE NOW")

	for _, option := range []string{"", " SCHEDULE"} {
		It("saves in the background"+option, func(c *Client, key string) {
			c.Fill(AString, key)
			Expect(c.Line("BGSAVE" + option)).To(BeStatus("Background saving started"))
			awaitSaved(c)
			Expect(c.Info("persistence", "rdb_last_bgsave_status")).To(BeBulk("ok"))
			Expect(c.Info("persistence", "rdb_changes_since_last_save")).To(BeInt(0))
		})
	}

	It("runs once at a time", func(c *Client) {
		own := slowSave(c)
		Expect(own.Info("persistence", "rdb_bgsave_in_progress")).To(BeInt(1))
		Expect(own.Do("BGSAVE")).To(BeError("ERR Background save already in progress"))
		Expect(own.Do("SAVE")).To(BeError("ERR Background save already in progress"))
	}, Launches)

	It("waits for a rewrite of the log only with SCHEDULE", func(c *Client) {
		own := c.Launch("--rdb-key-save-delay", "60000000").Connect()
		own.GivenLines("MSET $key a $other b", "BGREWRITEAOF")
		Expect(own.Do("BGSAVE")).To(BeErrorStarting("ERR Another child process is active"))
		Expect(own.Do("BGSAVE", "SCHEDULE")).To(BeStatus("Background saving scheduled"))
	}, Launches)

	It("stops with CANCEL", func(c *Client) {
		Expect(c.Do("BGSAVE", "CANCEL")).To(BeError("ERR Background saving is currently not in progress or scheduled"))
		own := slowSave(c)
		Expect(own.Do("BGSAVE", "CANCEL")).To(BeStatus("Background saving cancelled"))
		awaitSaved(own)
	}, Launches)
}, RESP2Only)

var _ = Describe("SHUTDOWN", func() {
	for _, way := range []struct {
		rule, savePoints, options string
		keeps                     int
	}{
		{"saves if there are save points", "3600 1", "", 1},
		{"does not save without save points", "", "", 0},
		{"saves all the same with SAVE", "", "SAVE", 1},
		{"does not save with NOSAVE", "3600 1", "NOSAVE", 0},
		{"takes NOW and FORCE", "3600 1", "NOW FORCE", 1},
		{"takes SAFE", "3600 1", "SAFE", 1},
	} {
		It(way.rule, func(c *Client, key string) {
			server := c.Launch()
			own := server.Connect()
			own.Given("CONFIG", "SET", "save", way.savePoints)
			own.Fill(AString, key)
			own.Post(own.Words("SHUTDOWN " + way.options)...)
			own.ExpectClosed()
			server.ExpectExit()
			Expect(server.Restart().Do("EXISTS", key)).To(BeInt(way.keeps))
		})
	}

	It("stays up if it cannot save, but not with FORCE", func(c *Client) {
		server := c.Launch()
		own := server.Connect()
		// No snapshot can be renamed over a directory.
		Expect(os.Mkdir(filepath.Join(server.Dir(), "dump.rdb"), 0o700)).To(Succeed())
		Expect(own.Line("SHUTDOWN SAVE")).To(BeError("ERR Errors trying to SHUTDOWN. Check logs."))
		own.Post("SHUTDOWN", "SAVE", "FORCE")
		own.ExpectClosed()
		server.ExpectExit()
	})

	It("stays up for FAILOVER outside a cluster", func(c *Client) {
		Expect(c.Launch().Connect().Line("SHUTDOWN FAILOVER")).To(BeError("ERR SHUTDOWN FAILOVER is only supported in cluster mode."))
	}, Only(Valkey91))

	It("stays up for a bad option, or if there is nothing to ABORT", func(c *Client) {
		own := c.Launch().Connect()
		Expect(own.Line("SHUTDOWN LATER")).To(BeSyntaxError())
		Expect(own.Line("SHUTDOWN SAVE NOSAVE")).To(BeSyntaxError())
		if c.Is(Since72) {
			Expect(own.Line("SHUTDOWN ABORT NOW")).To(BeSyntaxError())
			Expect(own.Line("SHUTDOWN ABORT")).To(BeError("ERR No shutdown in progress."))
		}
	})
}, RESP2Only, Launches)
