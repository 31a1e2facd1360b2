package ring

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Size is the most transfers that are made together.
const Size = 32

// Direction is how to ask the kernel for a send or a receive.
type Direction struct {
	call   uintptr
	opcode uint8 // of io_uring
}

// The directions.
var (
	Sending   = Direction{unix.SYS_SENDTO, 26}
	Receiving = Direction{unix.SYS_RECVFROM, 27}
)

const transferFlags = unix.MSG_DONTWAIT | unix.MSG_NOSIGNAL

// Transfer is one send or receive, which never waits, and its outcome.
type Transfer struct {
	FD    int
	Data  []byte
	N     int
	Errno syscall.Errno
}

// Run does not tell Go's scheduler of the call, which also skips the file layer
// that read and write go through.
func (t *Transfer) Run(d Direction) {
	n, _, errno := unix.RawSyscall6(d.call, uintptr(t.FD), uintptr(unsafe.Pointer(unsafe.SliceData(t.Data))), uintptr(len(t.Data)), transferFlags, 0, 0)
	t.N, t.Errno = max(int(n), 0), errno
}

// Ring is an io_uring, used only to make many transfers in one system call. None
// is ever left in flight, so it is tied to no thread and holds on to no buffer.
type Ring struct {
	fd                   int
	queues, entries      []byte // shared with the kernel
	submitted            *atomic.Uint32
	completed, collected *atomic.Uint32
	submissions          *[Size]submission
	completions          *[2 * Size]completion
}

// ringParams, submission and completion are io_uring_params, io_uring_sqe and
// io_uring_cqe in linux/io_uring.h.
type ringParams struct {
	_     [2]uint32
	flags uint32
	_     [7]uint32
	sq    struct {
		_, tail uint32
		_       [8]uint32
	}
	cq struct {
		head, tail, _, _, _, entries uint32
		_                            [4]uint32
	}
}

type submission struct {
	opcode        uint8
	_             [3]byte
	fd            int32
	_             uint64
	address       uint64
	length, flags uint32
	tag           uint64
	_             [3]uint64
}

type completion struct {
	tag    uint64
	result int32
	_      uint32
}

// New returns nil where the kernel is older than 6.6 or forbids io_uring, as
// containers often do. A nil ring makes a system call for each transfer.
func New() *Ring {
	const submitAll, noIndexArray, entriesOffset = 1 << 7, 1 << 16, 0x10000000
	params := ringParams{flags: submitAll | noIndexArray}
	fd, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, Size, uintptr(unsafe.Pointer(&params)), 0)
	if errno != 0 {
		return nil
	}
	r := &Ring{fd: int(fd)}
	const access = unix.PROT_READ | unix.PROT_WRITE
	var errs [2]error
	r.queues, errs[0] = unix.Mmap(r.fd, 0, int(params.cq.entries)+int(unsafe.Sizeof(*r.completions)), access, unix.MAP_SHARED)
	r.entries, errs[1] = unix.Mmap(r.fd, entriesOffset, int(unsafe.Sizeof(*r.submissions)), access, unix.MAP_SHARED)
	if errors.Join(errs[:]...) != nil {
		r.Close()
		return nil
	}
	counter := func(offset uint32) *atomic.Uint32 { return (*atomic.Uint32)(unsafe.Pointer(&r.queues[offset])) }
	r.submitted, r.completed, r.collected = counter(params.sq.tail), counter(params.cq.tail), counter(params.cq.head)
	r.submissions = (*[Size]submission)(unsafe.Pointer(&r.entries[0]))
	r.completions = (*[2 * Size]completion)(unsafe.Pointer(&r.queues[params.cq.entries]))
	return r
}

// Run makes up to Size transfers. After an error the ring is of no more use.
func (r *Ring) Run(d Direction, batch []Transfer) error {
	if r == nil || len(batch) < 2 {
		for i := range batch {
			batch[i].Run(d)
		}
		return nil
	}
	first := r.submitted.Load()
	end := first + uint32(len(batch))
	for i, t := range batch {
		r.submissions[(first+uint32(i))%Size] = submission{
			opcode:  d.opcode,
			fd:      int32(t.FD),
			address: uint64(uintptr(unsafe.Pointer(unsafe.SliceData(t.Data)))),
			length:  uint32(len(t.Data)),
			flags:   transferFlags,
			tag:     uint64(i),
		}
	}
	r.submitted.Store(end)
	for r.completed.Load() != end {
		const awaitCompletions = 1
		_, _, errno := unix.RawSyscall6(unix.SYS_IO_URING_ENTER, uintptr(r.fd), uintptr(len(batch)), uintptr(len(batch)), awaitCompletions, 0, 0)
		if errno != 0 && errno != unix.EINTR {
			return os.NewSyscallError("io_uring_enter", errno)
		}
	}
	for at := first; at != end; at++ {
		c := r.completions[at%(2*Size)]
		batch[c.tag].N, batch[c.tag].Errno = int(max(c.result, 0)), syscall.Errno(max(-c.result, 0))
	}
	r.collected.Store(end)
	return nil
}

// Close frees the ring, which may be nil.
func (r *Ring) Close() {
	if r != nil {
		_ = unix.Munmap(r.queues)
		_ = unix.Munmap(r.entries)
		_ = unix.Close(r.fd)
	}
}
