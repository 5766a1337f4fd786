package dev.tallygate.meter;

import dev.tallygate.caller.Caller;
import dev.tallygate.refusal.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a request's body once, however often it is wanted, and keeps it for as long as it is being scanned. */
final class BodyReading {
    private final Carrier carrier;
    private final Body body;
    private boolean isRead;
    private boolean isBeingScanned;
    private @Nullable Refusal refusal;

    BodyReading(Carrier carrier, Caller caller) {
        this.carrier = carrier;
        this.body = carrier.body(caller);
    }

    /** Runs the next step once the body is whole, or is {@link #refusal refused}. */
    void read(Runnable next) {
        if (isRead) {
            next.run();
            return;
        }
        isRead = true;
        body.read(next, why -> {
            refusal = why;
            next.run();
        });
    }

    void putBackPast(int bytes, Runnable onPutBack) {
        body.putBackPast(bytes, () -> {
            isRead = false;
            onPutBack.run();
        });
    }

    @Nullable
    Refusal refusal() {
        return refusal;
    }

    /** A request that ends meanwhile has no next step. */
    <T> void scan(Function<Body, CompletableFuture<T>> scanner, Consumer<T> next) {
        isBeingScanned = true;
        carrier.after(scanner.apply(body), found -> {
            isBeingScanned = false;
            if (carrier.hasEnded()) {
                body.release();
            } else {
                next.accept(found);
            }
        });
    }

    boolean isLost() {
        return body.isLost();
    }

    void release() {
        if (!isBeingScanned) {
            body.release();
        }
    }
}
