package dev.tallygate.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow.Subscription;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Collects an answer's text, and hangs up on one that is too long, or for which there is no room. Thread-safe. */
final class BoundedBody implements BodySubscriber<String> {
    private static final int MAX_KIB = 256;

    private final Semaphore room;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final CompletableFuture<String> text = new CompletableFuture<>();
    private @Nullable Subscription subscription;
    private boolean released;

    /** @param room the bytes that all answers share */
    BoundedBody(Semaphore room) {
        this.room = room;
    }

    /** Gives the room back, however the exchange ended. To be called once. */
    synchronized void release() {
        released = true;
        room.release(bytes.size());
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        this.subscription = subscription;
        subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(List<ByteBuffer> pieces) {
        try {
            for (ByteBuffer piece : pieces) {
                add(piece);
            }
        } catch (Fetch.Failure e) {
            text.completeExceptionally(e);
            requireNonNull(subscription).cancel();
        }
    }

    private synchronized void add(ByteBuffer piece) throws Fetch.Failure {
        if (bytes.size() + piece.remaining() > MAX_KIB << 10) {
            throw new Fetch.Failure("its answer is longer than " + MAX_KIB + " KiB");
        }
        if (released || !room.tryAcquire(piece.remaining())) {
            throw new Fetch.Failure("too many long answers are arriving at once");
        }
        byte[] copy = new byte[piece.remaining()];
        piece.get(copy);
        bytes.writeBytes(copy);
    }

    @Override
    public void onError(Throwable failure) {
        text.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
        text.complete(bytes.toString(UTF_8));
    }

    @Override
    public CompletionStage<String> getBody() {
        return text;
    }
}
