package dev.tallygate.acceptance.pace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.support.Answer;
import dev.tallygate.acceptance.support.Client;
import dev.tallygate.acceptance.support.MockUpstream;
import dev.tallygate.acceptance.support.MockUpstream.Responder;
import dev.tallygate.acceptance.support.Rpc;
import dev.tallygate.acceptance.support.TestClock;
import dev.tallygate.pace.Pacer;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AutoClose;
import tools.jackson.databind.node.StringNode;

/** A pacer whose time moves only when the test moves it. */
abstract class PacerFixture {
    static final String REFUSAL = """
            {"error":{"code":"RATE_LIMITED","message":"Slow down.","details":{"scope":"write","retry_after_seconds":10}}}""";

    final TestClock clock = new TestClock();
    private final Instant began = clock.instant();

    @AutoClose
    final MockUpstream server = MockUpstream.start();

    @AutoClose
    Pacer pacer;

    Client client;

    void pace(URI origin) {
        pace(Pacer.builder(origin).maxWait(Duration.ofMinutes(1)));
    }

    void pace(Pacer.Builder builder) {
        pacer = builder.ticker(() -> elapsed().toNanos()).start();
        client = Client.of(URI.create("http://127.0.0.1:" + pacer.address().getPort()));
    }

    Duration elapsed() {
        return Duration.between(began, clock.instant());
    }

    /** The server gives these answers in turn, and then succeeds. */
    void answerWith(Responder... first) {
        Queue<Responder> script = new ConcurrentLinkedQueue<>(List.of(first));
        server.respondWith((request, exchange) -> {
            Responder next = script.poll();
            (next == null ? MockUpstream.success() : next).respond(request, exchange);
        });
    }

    CompletableFuture<Answer> call(int id, String tool) {
        return client.postAsync("/mcp", Rpc.toolCall(id, tool));
    }

    /** Returns once the call has joined the end of the line. */
    CompletableFuture<Answer> waitingCall(int id, String tool) {
        int before = pacer.waiting();
        CompletableFuture<Answer> answer = call(id, tool);
        awaitWaiting(before + 1);
        return answer;
    }

    /** Any request has the pacer look at the time, so this shows who waits on after it has moved. */
    int waitingAfter(Duration duration) {
        clock.advance(duration);
        client.get("/elsewhere");
        return pacer.waiting();
    }

    long posts() {
        return server.received().stream()
                .filter(request -> request.method().equals("POST"))
                .count();
    }

    void awaitWaiting(int count) {
        await(() -> pacer.waiting() == count);
    }

    static void await(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Client.PATIENCE);
            LockSupport.parkNanos(2_000_000);
        }
    }

    static Answer result(CompletableFuture<Answer> answer) {
        return answer.orTimeout(Client.PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    static String toolResult(int id, boolean isError, String text) {
        return Rpc.result(id, """
                {"isError":%s,"content":[{"type":"text","text":%s}]}""".formatted(isError, StringNode.valueOf(text)));
    }
}
