package observe

// On arm64 the kernel has taken the call's result out of the registers before a tracer sees the signal.
const canRestartCalls = false

func restartCall(int, func(thread uint32, number int32, args [3]uint64) bool) {}
