package dev.tallygate.meter;

import dev.tallygate.classify.Bills;
import dev.tallygate.classify.Classifier;
import dev.tallygate.classify.DearerMethods;
import dev.tallygate.decide.Decider;
import dev.tallygate.identity.Identifier;
import dev.tallygate.observe.Observer;
import dev.tallygate.policy.Policy;
import dev.tallygate.store.Store;
import dev.tallygate.wire.Additions;
import dev.tallygate.wire.Renderer;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The parts that requests share under one policy. A request keeps the one that it began with. */
public final class Metering {
    final Policy policy;
    final Identifier identifier;
    final Classifier classifier;
    final DearerMethods dearerMethods;
    final Decider decider;
    final Renderer renderer;
    final Additions additions;
    final StatusDesk statusDesk;
    final BodyScanner scanner;
    final BufferSpace bufferSpace;

    final Cancellations cancellations;
    final Observer observer;
    final Store store;

    Metering(Policy policy, Identifier identifier, Store store, Observer observer, LongSupplier ticker) {
        this.policy = policy;
        this.identifier = identifier;
        this.store = store;
        this.observer = observer;
        classifier = new Classifier(policy);
        dearerMethods = new DearerMethods(policy);
        decider = new Decider(store, ticker);
        renderer = new Renderer(policy);
        additions = new Additions(policy.agents());
        statusDesk = new StatusDesk(policy, store, decider, renderer);
        scanner = new BodyScanner(policy.bounds());
        bufferSpace = new BufferSpace(policy.bounds());

        cancellations = new Cancellations();
    }

    /** The next one. Whatever remembers anything is carried over, so only the last need be closed. */
    Metering(Policy policy, Identifier identifier, Metering previous) {
        this.policy = policy;
        this.identifier = identifier;
        classifier = new Classifier(policy);
        dearerMethods = new DearerMethods(policy);
        renderer = new Renderer(policy);
        additions = new Additions(policy.agents());
        store = previous.store;
        observer = previous.observer;
        observer.follow(policy);
        decider = previous.decider;
        statusDesk = new StatusDesk(policy, store, decider, renderer);
        scanner = previous.scanner;
        bufferSpace = previous.bufferSpace;
        cancellations = previous.cancellations;
    }

    public Policy policy() {
        return policy;
    }

    public BufferSpace bufferSpace() {
        return bufferSpace;
    }

    /** Does work on this many bytes at once, or on another thread if they would hold up an event loop. */
    public <T> CompletableFuture<T> whereItFits(int length, Supplier<T> work) {
        return scanner.whereItFits(length, work);
    }

    public Bills bills() {
        return statusDesk.bills;
    }

    void close() {
        scanner.close();
        try (observer) {
            store.close();
        }
    }
}
