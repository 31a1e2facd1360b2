package persistence

import (
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("rdb", func() {
	It("holds all data as of SAVE", func(c *Client) {
		c = launch(c)
		fill(c)
		c.GivenLines("SAVE", "SET later 1")
		c = c.Server().Restart()
		expectFilled(c)
		Expect(c.Do("EXISTS", "later")).To(BeInt(0))
	})

	It("holds the instant of BGSAVE, whatever is written meanwhile", func(c *Client) {
		c = launch(c, "--rdb-key-save-delay", "1000")
		fill(c)
		c.GivenLines("BGSAVE", "RPUSH list later", "APPEND string later", "DEL hash", "XACK stream group 1-1", "FLUSHDB")
		c.AwaitInfo("persistence", "rdb_bgsave_in_progress", BeInt(0))
		expectFilled(c.Server().Restart())
	})

	It("is written on SIGTERM only if there is a save point", func(c *Client) {
		c = launch(c, "--save", "3600", "1")
		c.Given("SET", "key", "saved")
		c.Server().Stop()
		c = c.Server().Restart("--save", "")
		c.Given("SET", "key", "unsaved")
		c.Server().Stop()
		Expect(c.Server().Restart().Do("GET", "key")).To(BeBulk("saved"))
	})

	It("does not bring back a key that expired meanwhile", func(c *Client) {
		c = launch(c)
		c.GivenLines("SET key value PX 30", "SAVE")
		c.Sleep(40 * time.Millisecond)
		Expect(c.Server().Restart().Do("DBSIZE")).To(BeInt(0))
	})

	It("stops the start if a byte has changed", func(c *Client) {
		c = launch(c)
		c.GivenLines("SET key value", "SAVE")
		path := filepath.Join(c.Server().Dir(), "dump.rdb")
		content, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		content[len(content)-len("e\xffchecksum")] ^= 1
		Expect(os.WriteFile(path, content, 0o600)).To(Succeed())
		c.Server().ExpectNoRestart()
	})

	It("is read back by DEBUG RELOAD", func(c *Client) {
		c = launch(c, debugging(c)...)
		fill(c)
		Expect(c.Do("DEBUG", "RELOAD")).To(BeOK())
		expectFilled(c)
	})
}, RESP2Only)

func debugging(c *Client) []string {
	if c.Is(Redis62) {
		return nil
	}
	return []string{"--enable-debug-command", "local"}
}
