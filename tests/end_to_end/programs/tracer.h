// Samples a program after every single instruction, into a perf.data stream on standard output.
// So a test meets every prologue, epilogue and stub, and needs no right to run perf. x86-64 only.
#pragma once

extern "C" {

// Traces the calling thread, or signal handler, from here on.
void trace_on();
void trace_off();

// Writes the capture.
void trace_finish();
}
