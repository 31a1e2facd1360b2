package engine

import (
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestBatchGivesEachTransferItsOwnOutcome(t *testing.T) {
	for name, r := range map[string]*ring{"io_uring, where allowed": newRing(), "plain calls": nil} {
		t.Run(name, func(t *testing.T) {
			defer r.close()
			pair := func() [2]int {
				fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _, _ = unix.Close(fds[0]), unix.Close(fds[1]) })
				return fds
			}
			open, silent, ended := pair(), pair(), pair()
			if err := unix.Shutdown(ended[1], unix.SHUT_RDWR); err != nil {
				t.Fatal(err)
			}
			expect := func(got transfer, data string, errno syscall.Errno) {
				t.Helper()
				if string(got.data[:got.n]) != data || got.errno != errno {
					t.Fatalf("got %q and errno %d, want %q and %d", got.data[:got.n], got.errno, data, errno)
				}
			}
			for range 3 * batchSize { // so that both queues wrap
				out := []transfer{{fd: ended[0], data: []byte("lost")}, {fd: open[0], data: []byte("ping")}}
				in := []transfer{{fd: silent[0], data: make([]byte, 9)}, {fd: open[1], data: make([]byte, 9)}, {fd: ended[0], data: make([]byte, 9)}}
				if err := r.run(sending, out); err != nil {
					t.Fatal(err)
				}
				if err := r.run(receiving, in); err != nil {
					t.Fatal(err)
				}
				expect(out[0], "", unix.EPIPE)
				expect(out[1], "ping", 0)
				expect(in[0], "", unix.EAGAIN)
				expect(in[1], "ping", 0)
				expect(in[2], "", 0)
			}
		})
	}
}
