package dev.tallygate.acceptance.soak;

import java.util.Locale;

/** What a call does, and its method at the REST door. */
enum Kind {
    /** Spends a budget that is counted locally while Redis is down. */
    WRITE("PUT"),
    /** Spends a budget that refuses while Redis is down. */
    CHARGE("POST"),
    /** Holds a slot, and is answered with JSON. */
    SEARCH("GET"),
    /** Holds a slot, and is answered with an event stream. */
    STREAM("POST"),
    /** A GET at either door that is answered with an event stream, and so gives up any slot as that begins. */
    LISTEN("GET"),
    /** Starts a job. */
    SUBMIT("POST"),
    /** Learns that a job is over. */
    POLL("GET");

    final String method;

    Kind(String method) {
        this.method = method;
    }

    String operation() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean streams() {
        return this == STREAM || this == LISTEN;
    }
}
