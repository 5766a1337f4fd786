package dev.tallygate.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/** Standard output, for a result that is often saved to a file. */
final class Output {
    private Output() {}

    /** Flushes it. A writer keeps its failures to itself, so a full disk would otherwise pass for success. */
    static void finish(PrintWriter out) {
        if (out.checkError()) {
            throw new UncheckedIOException("the output could not be written in full", new IOException());
        }
    }
}
