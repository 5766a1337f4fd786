package dev.tallygate.redis;

import dev.tallygate.policy.Rate;
import dev.tallygate.store.Charge;
import dev.tallygate.store.Reading;
import dev.tallygate.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads or resets one budget of one account. Nothing local stands in for the store: it is answered, or it fails. */
final class InspectCommand extends Command {
    static final int READ = 4;
    static final int RESET = 5;

    final CompletableFuture<List<Reading>> readings = new CompletableFuture<>();
    private final int code;
    private final Charge charge;

    /** @param charge for a reset, one with no rates */
    InspectCommand(int code, Charge charge, int hashSlot, long deadline) {
        super(hashSlot, deadline);
        this.code = code;
        this.charge = charge;
    }

    static StoreException unanswered() {
        return new StoreException("the store is not answering, and only it has the cluster's usage", null);
    }

    @Override
    void writeTo(Batch batch) {
        batch.number(code).charge(charge);
    }

    @Override
    void done(long storeTime, Numbers reply) {
        if (reply.next() == UNKNOWN_FORMAT) {
            readings.completeExceptionally(
                    new StoreException("this caller's usage is stored in a newer format: upgrade", null));
            return;
        }
        List<Reading> read = new ArrayList<>();
        for (Rate rate : charge.rates()) {
            read.add(new Reading(charge, rate, storeTime, reply.next(), reply.next(), 0, false));
        }
        readings.complete(read);
    }

    @Override
    void failed(boolean mayHaveRun) {
        readings.completeExceptionally(unanswered());
    }
}
