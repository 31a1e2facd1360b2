package ring

import (
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestBatchGivesEachTransferItsOwnOutcome(t *testing.T) {
	for name, r := range map[string]*Ring{"io_uring, where allowed": New(), "plain calls": nil} {
		t.Run(name, func(t *testing.T) {
			defer r.Close()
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
			expect := func(got Transfer, data string, errno syscall.Errno) {
				t.Helper()
				if string(got.Data[:got.N]) != data || got.Errno != errno {
					t.Fatalf("got %q and errno %d, want %q and %d", got.Data[:got.N], got.Errno, data, errno)
				}
			}
			for range 3 * Size { // so that both queues wrap
				out := []Transfer{{FD: ended[0], Data: []byte("lost")}, {FD: open[0], Data: []byte("ping")}}
				in := []Transfer{{FD: silent[0], Data: make([]byte, 9)}, {FD: open[1], Data: make([]byte, 9)}, {FD: ended[0], Data: make([]byte, 9)}}
				if err := r.Run(Sending, out); err != nil {
					t.Fatal(err)
				}
				if err := r.Run(Receiving, in); err != nil {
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
