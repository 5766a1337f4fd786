package dev.tallygate.redis;

import dev.tallygate.policy.StoreSettings;
import dev.tallygate.store.StoreException;
import dev.tallygate.threads.Threads;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a working link to the store: it watches the one in use, and replaces it when a shard is down. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // The scheduled tasks end with their threads.
final class Connection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final long HEARTBEAT_MILLIS = 500;
    private static final Pattern NOT_ALLOWED =
            Pattern.compile("WRONGPASS|NOAUTH|NOPERM|\\bACL\\b|\\bAUTH\\b|DB index|SELECT is not allowed");

    final Deadlines deadlines;
    private final StoreSettings.Redis settings;
    private final Keys keys;
    private final StoreClock clock;
    private final Dialer dialer;
    // Dialling blocks, and must not hold up the deadlines.
    private final ScheduledExecutorService timer = Threads.scheduler("tallygate-redis-timer");
    private final ScheduledExecutorService heart = Threads.scheduler("tallygate-redis-heartbeat");
    private final Set<Link> open = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Link link;
    private final AtomicLong generation = new AtomicLong();
    private volatile @Nullable Subscription subscription;
    private boolean reportedDown;

    Connection(StoreSettings.Redis settings, Keys keys, StoreClock clock) {
        this.settings = settings;
        this.keys = keys;
        this.clock = clock;
        deadlines = new Deadlines(settings.timeout());
        dialer = new Dialer(settings);
    }

    /**
     * Tries once to connect, and goes on trying in the background.
     *
     * @param afterEachBeat runs on the heartbeat's thread
     * @throws StoreException if the store is there and will not have us
     */
    void start(Runnable afterEachBeat) {
        timer.scheduleWithFixedDelay(this::tick, 0, deadlines.tickMillis(), TimeUnit.MILLISECONDS);
        Throwable failure = replaceLink();
        if (failure != null && causes(failure).anyMatch(Connection::isOurMistake)) {
            close();
            throw new StoreException("cannot use the store at " + settings + ": " + describe(failure), null);
        }
        report(failure);
        heart.scheduleWithFixedDelay(
                () -> {
                    try {
                        beat();
                        afterEachBeat.run();
                        keepSubscribed();
                    } catch (RuntimeException e) {
                        // Anything that escaped would end the schedule, and with it all reconnecting.
                        LOG.error("The heartbeat of the store failed unexpectedly", e);
                    }
                },
                HEARTBEAT_MILLIS,
                HEARTBEAT_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    /** Opens the subscription in the background, and keeps it open. */
    void subscribe(Subscription wanted) {
        subscription = wanted;
        heart.execute(this::keepSubscribed);
    }

    private void keepSubscribed() {
        Link current = link;
        Subscription wanted = subscription;
        if (wanted != null && current != null && current.servesAny()) {
            wanted.keepOpen(dialer, current);
        }
    }

    /** Changes with the link. A new one may lead to a server that has lost the latest writes. */
    long generation() {
        return generation.get();
    }

    boolean isAvailable() {
        Link current = link;
        return current != null && current.failure().isEmpty();
    }

    boolean isCluster() {
        Link current = link;
        return current != null && current.isCluster();
    }

    boolean servesAny() {
        Link current = link;
        return current != null && current.servesAny();
    }

    boolean serves(int hashSlot) {
        Link current = link;
        return current != null && current.serves(hashSlot);
    }

    /** The server to ask about a hash slot outside the script, or null while its shard is down. */
    @Nullable
    Server serverOf(int hashSlot) {
        Link current = link;
        return current != null && current.serves(hashSlot) && current.server.isOpen(hashSlot) ? current.server : null;
    }

    void submit(Command command) {
        Link current = link;
        if (current == null || deadlines.hasPassed(command.deadline)) {
            command.failed(false);
        } else {
            current.submit(command);
        }
    }

    private void tick() {
        long tick = deadlines.tick();
        open.forEach(each -> each.failOverdue(tick));
    }

    private void beat() {
        Link current = link;
        // A link that was replaced at least a beat ago gets no more commands.
        open.stream().filter(each -> each != current && each.isIdle()).forEach(this::discard);
        if (current != null && current.failure().isEmpty()) {
            current.probe(deadlines.forRequest());
            return;
        }
        if (current != null) {
            current.failure().ifPresent(this::report);
        }
        report(replaceLink());
    }

    /** Returns why the store is not wholly up, if it is not. */
    private @Nullable Throwable replaceLink() {
        try {
            Link fresh = new Link(dialer.dial(), keys, clock);
            open.add(fresh);
            fresh.probe(deadlines.after(dialer.patience())).join();
            link = fresh;
            generation.incrementAndGet();
            return fresh.failure().orElse(null);
        } catch (RuntimeException e) {
            return e;
        }
    }

    private void discard(Link old) {
        open.remove(old);
        old.close();
    }

    private void report(@Nullable Throwable failure) {
        if (failure != null && !reportedDown) {
            LOG.warn("The store at {} is unavailable, so on_store_failure applies: {}", settings, describe(failure));
        } else if (failure == null && reportedDown) {
            LOG.info("The store at {} is back", settings);
        }
        reportedDown = failure != null;
    }

    private static boolean isOurMistake(Throwable cause) {
        return cause instanceof CertificateException
                || NOT_ALLOWED.matcher(String.valueOf(cause.getMessage())).find();
    }

    static String describe(Throwable failure) {
        Throwable root = causes(failure).reduce(failure, (outer, inner) -> inner);
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName())
                .replaceAll("://\\S*@", "://")
                .replaceAll("\\s+", " ");
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }

    /** Lets what has been submitted land first, since refunds are not waited for by anyone else. */
    @Override
    public void close() {
        heart.shutdownNow();
        Link last = link;
        if (last != null && !timer.isShutdown()) {
            last.probe(deadlines.forRequest()).join();
        }
        link = null;
        open.forEach(this::discard);
        timer.shutdownNow();
        dialer.close();
    }
}
