package dev.tallygate.acceptance.support;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicReference;

/** A clock that moves only when a test moves it. Thread-safe. */
public final class TestClock implements InstantSource {
    // A midnight, where slices begin, so that no result depends on when the test runs.
    private static final Instant START = Instant.parse("2031-03-10T00:00:00Z");

    private final AtomicReference<Instant> now = new AtomicReference<>(START);

    @Override
    public Instant instant() {
        return now.get();
    }

    public void set(Instant instant) {
        now.set(instant);
    }

    /** Sets the clock to this long after its start. */
    public void setElapsed(Duration elapsed) {
        set(START.plus(elapsed));
    }

    public void advance(Duration duration) {
        now.updateAndGet(instant -> instant.plus(duration));
    }

    public void advanceSeconds(long seconds) {
        advance(Duration.ofSeconds(seconds));
    }
}
