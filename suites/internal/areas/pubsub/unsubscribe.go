package pubsub

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// describeLastMessages declares that the confirmation is the end of a subscription's messages.
func (f flavour) describeLastMessages() {
	const burst = 20

	for _, way := range []struct{ how, line string }{{"by name", f.unsubscribe + " $key"}, {"without a name", f.unsubscribe}} {
		It("confirms after the unread messages and before none, "+way.how, func(c *Client, key string) {
			listener := f.listen(c, key)
			c.Given(f.publish, key, "early")
			listener.Send(c.Words(way.line)...)
			Expect(listener.Receive()).To(f.beMessage(key, "early"))
			Expect(listener.Receive()).To(f.beUnsubscribed(BeBulk(key), 0))
			Expect(c.Do(f.publish, key, "late")).To(BeInt(0))
			Expect(listener.Poll()).To(BeSilent())
		})
	}

	It("lets through just the messages that were counted, when it races with them", func(c *Client, key string) {
		listener := f.listen(c, key)
		for i := range burst {
			if i == burst/2 {
				listener.Send(f.unsubscribe, key)
			}
			c.Send(f.publish, key, Itoa(i))
		}
		for i := range burst {
			count := c.Receive()
			if Expect(count).To(BeIntBetween(0, 1)); count.Int == 1 {
				Expect(listener.Receive()).To(f.beMessage(key, Itoa(i)))
			}
		}
		Expect(listener.Receive()).To(f.beUnsubscribed(BeBulk(key), 0))
	})
}
