package dev.tallygate.redis;

import java.util.ArrayDeque;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The commands for one hash slot, or for the whole of a single server. When idle it sends at once; what arrives while
 * a call is in flight leaves together when that lands, or as soon as there is enough for a call of its own.
 */
final class Lane {
    // With this many, a call costs the server little more for each than a full one, and it need not sit idle while the
    // reply before it is dealt with.
    private static final int WORTH_A_CALL = 32;

    final int hashSlot;
    private final Keys keys;
    private final BiConsumer<Batch, Lane> sender;
    private final ArrayDeque<Command> waiting = new ArrayDeque<>(2);
    private int inFlight;
    // One thread sends at a time, so that commands reach the server in the order that they came.
    private boolean sending;
    // What the connection's own thread writes overtakes what others have queued for it. So it sends only when idle.
    private @Nullable Thread replyThread;

    Lane(int hashSlot, Keys keys, BiConsumer<Batch, Lane> sender) {
        this.hashSlot = hashSlot;
        this.keys = keys;
        this.sender = sender;
    }

    void submit(Command command) {
        synchronized (this) {
            waiting.add(command);
            if (!startSending()) {
                return;
            }
        }
        send();
    }

    /** A batch has been answered, or has failed. */
    void landed() {
        synchronized (this) {
            inFlight--;
            replyThread = Thread.currentThread();
            if (!startSending()) {
                return;
            }
        }
        send();
    }

    private boolean startSending() {
        boolean starts = !sending && isDue();
        sending |= starts;
        return starts;
    }

    private boolean isDue() {
        if (inFlight == 0) {
            return !waiting.isEmpty();
        }
        return waiting.size() >= (inFlight == 1 ? WORTH_A_CALL : Batch.MAX_COMMANDS)
                && !Thread.currentThread().equals(replyThread);
    }

    private void send() {
        for (Batch batch = nextBatch(); batch != null; batch = nextBatch()) {
            sender.accept(batch, this);
        }
    }

    private synchronized @Nullable Batch nextBatch() {
        sending = isDue();
        if (!sending) {
            return null;
        }
        inFlight++;
        Batch batch = new Batch(keys);
        while (!waiting.isEmpty() && !batch.isFull()) {
            batch.add(waiting.remove());
        }
        return batch;
    }
}
