package dev.tallygate.live;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tallygate.identity.Identifier;
import dev.tallygate.live.LivePolicy.Loaded;
import dev.tallygate.load.PolicyDocument;
import dev.tallygate.load.PolicyException;
import dev.tallygate.policy.IdentitySettings;
import dev.tallygate.policy.Policy;
import dev.tallygate.threads.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the policy and the keys file again once they have changed and come to rest, all on one thread. It polls, since
 * notifications miss swapped links and network mounts.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The scheduled tasks end with their thread.
public final class Reloader implements AutoCloseable {
    static final int QUIET_POLLS = 5;
    private static final Duration POLL = Duration.ofMillis(200);
    // Longer than a token waits for its issuer's keys.
    private static final Duration RETIREMENT = Duration.ofMinutes(1);
    private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

    private final LivePolicy live;
    private final InstantSource clock;
    private final Path policyFile;
    private final ScheduledExecutorService thread = Threads.scheduler("tallygate-reload");
    private final Set<Identifier> retiring = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean requested = new AtomicBoolean();

    // The keys file that the policy's file names, even if that policy was not taken.
    private @Nullable Path namedKeys;
    // Null while the keys in use are what a file with mistakes has left of an earlier one.
    private @Nullable FileStamp keysInUse;
    private Map<Path, FileStamp> seen;
    private Map<Path, FileStamp> tried = Map.of();
    private int quietPolls;
    private Consumer<Boolean> counter = applied -> {};

    /** @throws PolicyException if a file that the policy names cannot be used */
    public Reloader(Policy policy, InstantSource clock) {
        this.clock = clock;
        policyFile = policy.source().file();
        keysInUse = FileStamp.of(policy.identity().keys());
        live = new LivePolicy(
                new Loaded(PolicyDocument.of(policy), Identifier.open(policy.identity(), clock), clock.instant()));
        seen = stamps();
    }

    public LivePolicy live() {
        return live;
    }

    /** Call it before starting. The counter is told whether each reload was applied. */
    public void countWith(Consumer<Boolean> counter) {
        this.counter = counter;
    }

    public void start() {
        thread.scheduleWithFixedDelay(this::poll, POLL.toMillis(), POLL.toMillis(), MILLISECONDS);
    }

    /** Reads the files at once, for a caller who knows that they are whole. */
    public CompletableFuture<ReloadStatus> reload() {
        return CompletableFuture.supplyAsync(
                () -> {
                    attempt(true, false);
                    return live.status();
                },
                thread);
    }

    /** Reads the files as soon as they are at rest, whether or not they seem to have changed. */
    public void request() {
        requested.set(true);
    }

    void poll() {
        Map<Path, FileStamp> now = stamps();
        quietPolls = now.equals(seen) ? Math.min(QUIET_POLLS, quietPolls + 1) : 0;
        seen = now;
        if (quietPolls == QUIET_POLLS && (requested.get() || !now.equals(tried))) {
            boolean forced = requested.getAndSet(false);
            if (!attempt(forced, true) && forced) {
                request();
            }
        }
    }

    /** False if the files turned out to be still changing, in which case nothing is taken or reported. */
    private boolean attempt(boolean forced, boolean mustBeAtRest) {
        Map<Path, FileStamp> before = new HashMap<>(mustBeAtRest ? seen : stamps());
        PolicyDocument running = live.loaded().document();
        String error = null;
        try {
            PolicyDocument next = running.reread();
            namedKeys = next.policy().identity().keys();
            if (namedKeys != null && !before.containsKey(namedKeys)) {
                FileStamp stamp = FileStamp.of(namedKeys);
                before.put(namedKeys, stamp);
                if (mustBeAtRest && stamp.wasWrittenWithin(POLL.multipliedBy(QUIET_POLLS))) {
                    return false;
                }
            }
            take(next, forced, before);
        } catch (RuntimeException | OutOfMemoryError e) {
            // Anything that escaped would end the schedule without a word.
            error = describe(e);
            takeKeysAlone(running, before);
        }
        if (!areUnchanged(before)) {
            return false;
        }
        before.keySet().retainAll(stamps().keySet());
        tried = before;
        if (error != null && (forced || !error.equals(live.status().error()))) {
            counter.accept(false);
            LOG.error("Not reloaded, so the last good policy stays in use:\n{}", error);
        }
        live.setError(error);
        return true;
    }

    /** A mistake in the policy must not keep a revoked key working. */
    private void takeKeysAlone(PolicyDocument running, Map<Path, FileStamp> before) {
        try {
            take(running, false, before);
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.debug("The keys file cannot be used either: {}", describe(e));
            revokeKeys(before);
        }
    }

    /** Nor must a mistake in another key's row. */
    private void revokeKeys(Map<Path, FileStamp> before) {
        Loaded old = live.loaded();
        try {
            Identifier fewer = old.identifier().withoutRevokedKeys();
            if (fewer != null && areUnchanged(before)) {
                live.use(new Loaded(old.document(), fewer, old.at()));
                keysInUse = null;
                LOG.warn(
                        "{} is not taken, but the keys that it no longer names are revoked. Such keys: {}",
                        old.document().policy().identity().keys(),
                        old.identifier().keyCount() - fewer.keyCount());
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("Keys that have left the keys file could not be revoked: {}", describe(e));
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void take(PolicyDocument document, boolean forced, Map<Path, FileStamp> before) {
        Loaded old = live.loaded();
        IdentitySettings identity = document.policy().identity();
        FileStamp keys = FileStamp.of(identity.keys());
        boolean readsKeys = forced
                || !keys.equals(keysInUse)
                || !identity.equals(old.document().policy().identity());
        if (!readsKeys && document == old.document()) {
            return;
        }
        Identifier identifier = readsKeys ? old.identifier().reopen(identity, clock) : old.identifier();
        try {
            if (areUnchanged(before)) {
                live.use(new Loaded(document, identifier, clock.instant()));
                keysInUse = keys;
                counter.accept(true);
                report(document, document != old.document() || forced, readsKeys);
            }
        } finally {
            if (!identifier.sharesThreadsWith(old.identifier())) {
                retire(live.identifier() == identifier ? old.identifier() : identifier);
            }
        }
    }

    private void report(PolicyDocument document, boolean policyRead, boolean keysRead) {
        Path keys = document.policy().identity().keys();
        if (policyRead) {
            LOG.info("Reloaded {}", policyFile);
            document.needsRestart()
                    .forEach(key -> LOG.warn("{}: {} needs a restart, and keeps its old value", policyFile, key));
        }
        if (keysRead && keys != null) {
            LOG.info("Reloaded {}", keys);
            if (live.identifier().keyCount() == 0) {
                LOG.warn("{} has no keys, so any that it had are revoked", keys);
            }
        }
    }

    /** Requests under way may still be using it. */
    private void retire(Identifier identifier) {
        retiring.add(identifier);
        thread.schedule(
                () -> {
                    retiring.remove(identifier);
                    identifier.close();
                },
                RETIREMENT.toMillis(),
                MILLISECONDS);
    }

    private Map<Path, FileStamp> stamps() {
        Policy policy = live.policy();
        Map<Path, FileStamp> stamps = new HashMap<>();
        for (Path file : new Path[] {
            policy.source().isOnDisk() ? policyFile : null, policy.identity().keys(), namedKeys
        }) {
            if (file != null) {
                stamps.computeIfAbsent(file, FileStamp::of);
            }
        }
        return stamps;
    }

    private static boolean areUnchanged(Map<Path, FileStamp> stamps) {
        return stamps.entrySet().stream()
                .allMatch(stamp -> FileStamp.of(stamp.getKey()).equals(stamp.getValue()));
    }

    private static String describe(Throwable failure) {
        return failure instanceof PolicyException ? String.valueOf(failure.getMessage()) : failure.toString();
    }

    @Override
    public void close() {
        thread.shutdownNow();
        retiring.forEach(Identifier::close);
        live.identifier().close();
    }
}
