package observe

import "golang.org/x/sys/unix"

const canRestartCalls = true

// restartCall makes the call that a signal has interrupted start again after the handler, if wanted agrees.
func restartCall(thread int, wanted func(thread uint32, number int32, args [3]uint64) bool) {
	// These are the kernel's ERESTARTSYS, which SA_RESTART decides on, and ERESTARTNOINTR.
	const restartIfAsked, restartAlways = 512, 513
	var regs unix.PtraceRegs
	if unix.PtraceGetRegs(thread, &regs) != nil || -regs.Rax != restartIfAsked {
		return
	}
	if wanted(uint32(thread), int32(regs.Orig_rax), [3]uint64{regs.Rdi, regs.Rsi, regs.Rdx}) {
		regs.Rax -= restartAlways - restartIfAsked
		_ = unix.PtraceSetRegs(thread, &regs) // It may have been killed.
	}
}
