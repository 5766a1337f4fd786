package dev.tallygate.acceptance.pace;

import static dev.tallygate.acceptance.support.MockUpstream.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.tallygate.acceptance.support.Answer;
import dev.tallygate.acceptance.support.Client;
import dev.tallygate.acceptance.support.MockUpstream;
import dev.tallygate.acceptance.support.MockUpstream.Responder;
import dev.tallygate.acceptance.support.Rpc;
import dev.tallygate.pace.Pacer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.StringNode;

class PacedRefusalsTest extends PacerFixture {
    private static final String BARE = "{\"code\":\"RATE_LIMITED\",\"message\":\"Slow down.\"}";
    private static final String PROGRESS = "data: " + Rpc.notification("notifications/progress") + "\n\n";

    @BeforeEach
    void paceTheMock() {
        pace(server.uri());
    }

    private static Responder events(String text) {
        return MockUpstream.bytes(200, "text/event-stream", text.getBytes(UTF_8));
    }

    private static Responder failed(String text) {
        return json(200, toolResult(1, true, text));
    }

    private static Responder refusalAnd(String text) {
        return json(200, Rpc.result(1, """
                {"isError":true,"content":[{"type":"text","text":%s},{"type":"text","text":%s}]}""".formatted(StringNode.valueOf(REFUSAL), StringNode.valueOf(text))));
    }

    static Stream<Named<Responder>> refusalsForTenSeconds() {
        return Stream.of(
                named("429", json(429, REFUSAL)),
                named("bare 429", json(429, BARE, "Retry-After", "10")),
                named("429 with a reset", json(429, "no", "RateLimit-Remaining", "0", "RateLimit-Reset", "10")),
                named("429 with a long page", json(429, "x".repeat(100_000), "Retry-After", "10")),
                named("result", failed(REFUSAL)),
                named("result with a warning", refusalAnd("{\"warning\":{\"code\":\"BUDGET_LOW\"}}")),
                named("bare result", failed("{\"retry_after_seconds\":10}")),
                named("full queue", failed("{\"error\":{\"code\":\"QUEUE_FULL\",\"retry_after_seconds\":10}}")),
                named("no slot", failed("{\"code\":\"CONCURRENCY_LIMITED\",\"retry_after_seconds\":10}")),
                named("event", events("id: 0\ndata:\n\n: hi\n\ndata: " + toolResult(1, true, REFUSAL) + "\r\n\r\n")));
    }

    @ParameterizedTest
    @MethodSource("refusalsForTenSeconds")
    void waitsTheStatedTimeAndAtMostAFiftiethMore(Responder refusal) {
        answerWith(refusal);
        CompletableFuture<Answer> answer = waitingCall(1, "submit");

        assertThat(waitingAfter(ofMillis(9999))).isOne();
        clock.advance(ofMillis(201));

        result(answer).isSuccess();
        assertThat(posts()).isEqualTo(2);
        assertThat(server.last().body()).isEqualTo(Rpc.toolCall(1, "submit"));
    }

    static Stream<Named<Responder>> whatMayHaveRun() {
        return Stream.of(
                named("a success that quotes", json(200, toolResult(1, false, REFUSAL))),
                named("a failure that quotes", failed("The log says " + REFUSAL)),
                named("a refusal and more", failed(REFUSAL + " after 3 rows")),
                named("a refusal and another item", refusalAnd("3 rows were written")),
                named("another code", failed("{\"code\":\"TIMEOUT\",\"retry_after_seconds\":1}")),
                named("a wait and more", failed("{\"done\":3,\"retry_after_seconds\":1}")),
                named("another id", json(200, toolResult(2, true, REFUSAL))),
                named("after progress", events(PROGRESS + "data: " + toolResult(1, true, REFUSAL) + "\n\n")),
                named("a stream to resume", events("id: 7\ndata:\n\n")),
                named("503", json(503, REFUSAL, "Retry-After", "1")),
                named("a redirect", json(307, "", "Location", "/moved")));
    }

    @ParameterizedTest
    @MethodSource("whatMayHaveRun")
    void passesOnWhatIsNoRefusal(Responder responder) {
        server.respondWith(responder);

        Answer paced = client.callTool("submit");

        assertThat(server.count()).isOne();
        Answer direct = Client.of(server.uri()).callTool("submit");
        assertThat(paced.hasStatus(direct.status()).body()).isEqualTo(direct.body());
    }

    @Test
    void neverSendsAgainAfterALostConnection() {
        answerWith((request, exchange) -> {});

        Answer answer = client.callTool("submit").hasError(502, "UPSTREAM_UNAVAILABLE");

        assertThat(answer.body()).contains(server.uri().getAuthority());
        assertThat(server.count()).isOne();
    }

    @Test
    void passesOnABatchOfWhichPartRan() {
        String mixed = Rpc.batch(toolResult(1, true, REFUSAL), toolResult(2, false, "done"));
        answerWith(json(200, mixed), json(429, mixed));
        String batch = Rpc.batch(Rpc.toolCall(1, "submit"), Rpc.toolCall(2, "submit"));

        assertThat(List.of(client.mcp(batch).body(), client.mcp(batch).body())).containsOnly(mixed);
    }

    static Stream<Named<Responder>> partsThatRanUnderA429() {
        String refused = toolResult(1, true, REFUSAL);
        String events = "data: " + refused + "\n\ndata: " + toolResult(2, false, "done") + "\n\n";
        return Stream.of(
                named("a long result", json(429, Rpc.batch(refused, toolResult(2, false, "x".repeat(200_000))))),
                named("events", MockUpstream.bytes(429, "text/event-stream", events.getBytes(UTF_8))));
    }

    @ParameterizedTest
    @MethodSource("partsThatRanUnderA429")
    void neverSendsABatchAgainWhose429MayHoldAResult(Responder responder) {
        answerWith(responder);

        CompletableFuture<Answer> answer =
                client.postAsync("/mcp", Rpc.batch(Rpc.toolCall(1, "submit"), Rpc.toolCall(2, "submit")));
        await(() -> answer.isDone() || pacer.waiting() > 0);

        assertThat(pacer.waiting()).isZero();
        result(answer).hasStatus(429);
    }

    @Test
    void byDefaultACallWaitsNoLongerThanLeavesItTimeToRunWithinAClientsMinute() {
        pacer.close();
        pace(Pacer.builder(server.uri()));
        answerWith(json(429, BARE, "Retry-After", "51"), json(429, BARE, "Retry-After", "50"));

        assertThat(client.callTool("export").hasStatus(200).secondsToWait()).isEqualTo(51);
        assertThat(waitingCall(2, "submit")).isNotDone();
    }

    @Test
    void waitsUntilADate() {
        String date = DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
                .format(ZonedDateTime.now(ZoneOffset.UTC).plusSeconds(55));
        answerWith(json(429, BARE, "Retry-After", date));
        CompletableFuture<Answer> answer = waitingCall(1, "submit");

        assertThat(waitingAfter(ofSeconds(20))).isOne();
        clock.advanceSeconds(37);

        result(answer).isSuccess();
    }

    @Test
    void backsOffWhenNoTimeIsStatedAndGivesUpWithAToolResult() {
        Responder refusal = json(429, BARE);
        server.respondWith((request, exchange) ->
                (request.method().equals("POST") ? refusal : MockUpstream.success()).respond(request, exchange));
        CompletableFuture<Answer> answer = waitingCall(1, "submit");

        for (long millis : List.of(250L, 375L, 562L)) {
            long sent = posts();
            assertThat(waitingAfter(ofMillis(millis - 1))).isOne();
            assertThat(posts()).isEqualTo(sent);
            clock.advance(ofMillis(2 + millis / 50));
            await(() -> posts() == sent + 1 && pacer.waiting() == 1);
        }
        clock.advanceSeconds(60);

        assertThat(result(answer).hasStatus(200).error().get("message").asString())
                .startsWith("Slow down. The request did not run.");
    }

    @Test
    void holdsAnotherToolThatIsKnownToSpendTheSameScope() {
        answerWith(json(200, toolResult(1, false, "done"), "RateLimit", "\"write\";a=5;w=10"), json(429, REFUSAL));
        client.callTool("resubmit").isSuccess();
        List<CompletableFuture<Answer>> answers = List.of(waitingCall(2, "submit"), waitingCall(3, "resubmit"));

        assertThat(posts()).isEqualTo(2);
        clock.advanceSeconds(11);
        answers.forEach(answer -> result(answer).isSuccess());
    }

    @Test
    void savesARefusalByReadingWhatRemains() {
        answerWith(json(200, "{}", "RateLimit-Remaining", "0", "RateLimit-Reset", "3600"));
        client.post("/runs/1/start").isSuccess();

        assertThat(client.post("/runs/2/start").hasError(429, "RATE_LIMITED").retryAfter())
                .isEqualTo(3600);
        assertThat(posts()).isOne();

        clock.advanceSeconds(61);
        client.post("/runs/3/start").isSuccess();
    }

    @Test
    void sendsOneWaiterFirstSoThatARefusalStopsTheRest() {
        answerWith(json(429, REFUSAL), json(429, REFUSAL));
        List<CompletableFuture<Answer>> answers =
                List.of(waitingCall(1, "submit"), waitingCall(2, "submit"), waitingCall(3, "submit"));

        clock.advanceSeconds(11);
        await(() -> posts() == 2 && pacer.waiting() == 3);
        clock.advanceSeconds(11);

        answers.forEach(answer -> result(answer).isSuccess());
        assertThat(server.received())
                .extracting(request -> Rpc.parse(request.body()).get("id").intValue())
                .containsExactly(1, 1, 1, 2, 3);
    }

    @Test
    void aSlowAnswerDoesNotHoldUpTheLine() {
        answerWith(json(429, REFUSAL), (request, exchange) -> new CountDownLatch(1).await());
        CompletableFuture<Answer> slow = waitingCall(1, "submit");
        CompletableFuture<Answer> next = waitingCall(2, "submit");
        clock.advanceSeconds(11);
        await(() -> posts() == 2);

        clock.advance(ofMillis(250));

        result(next).isSuccess();
        assertThat(slow).isNotDone();
    }

    @Test
    void neverSendsACallThatWasCancelledOrWhoseClientHungUp() throws IOException {
        answerWith(json(429, REFUSAL));
        CompletableFuture<Answer> kept = waitingCall(1, "submit");
        CompletableFuture<Answer> cancelled = waitingCall(2, "submit");
        try (Socket socket = send("localhost", Rpc.toolCall(3, "submit"))) {
            awaitWaiting(3);
            socket.shutdownOutput();
        }
        awaitWaiting(2);
        String cancellation =
                "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":%d}}";
        client.withHeader("Mcp-Session-Id", "another")
                .mcp(cancellation.formatted(1))
                .hasStatus(202);
        client.mcp(cancellation.formatted(2)).hasStatus(202);
        assertThat(result(cancelled).body()).isEmpty();

        clock.advanceSeconds(11);
        result(kept).isSuccess();
        result(call(4, "submit")).isSuccess();

        assertThat(server.received())
                .filteredOn(request -> request.body().contains("submit"))
                .extracting(request -> Rpc.parse(request.body()).get("id").intValue())
                .containsExactly(1, 1, 4);
    }

    @Test
    void streamsFromTheFirstMessageThatIsNoRefusal() throws Exception {
        answerWith((request, exchange) -> {
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(PROGRESS.getBytes(UTF_8));
            exchange.getResponseBody().flush();
            new CountDownLatch(1).await();
        });
        BodyPublisher call = BodyPublishers.ofString(Rpc.toolCall(1, "submit"));

        try (InputStream stream = Client.HTTP
                .send(client.request("POST", "/mcp", call), BodyHandlers.ofInputStream())
                .body()) {
            assertThat(stream.readNBytes(PROGRESS.length())).asString(UTF_8).isEqualTo(PROGRESS);
        }
    }

    @Test
    void streamsABodyPastTheBoundWholeAndOnlyOnce() {
        byte[] body = new byte[5 << 20];
        new Random(1).nextBytes(body);
        server.respondWith(json(429, REFUSAL));

        for (BodyPublisher publisher : List.of(
                BodyPublishers.ofByteArray(body), BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))) {
            client.send("POST", "/files", publisher).hasStatus(429);
            assertThat(server.last().bytes()).isEqualTo(body);
        }
        assertThat(server.count()).isEqualTo(2);
    }

    @Test
    void passesCredentialsOnAndSaysNothingOfTheClient() {
        client.withBearer("secret-1").get("/runs?page=2").isSuccess();

        assertThat(server.last().target()).isEqualTo("/runs?page=2");
        assertThat(server.last().header("Authorization")).isEqualTo("Bearer secret-1");
        assertThat(server.last().header("Host")).isEqualTo(server.uri().getAuthority());
        assertThat(server.last().headers().keySet())
                .noneMatch(name -> name.toLowerCase(Locale.ROOT).contains("forwarded"));
    }

    @Test
    void refusesAForeignHostOrOrigin() throws IOException {
        client.withHeader("Origin", "https://site.example").get("/runs").hasError(403, "ORIGIN_NOT_ALLOWED");
        try (Socket socket = send("site.example", "{}")) {
            assertThat(socket.getInputStream().readNBytes(12)).asString(UTF_8).isEqualTo("HTTP/1.1 403");
        }
        assertThat(server.count()).isZero();

        client.withHeader("Origin", "http://localhost:3000").get("/runs").isSuccess();
    }

    private Socket send(String host, String body) throws IOException {
        Socket socket = new Socket(pacer.address().getAddress(), pacer.address().getPort());
        String request =
                "POST /mcp HTTP/1.1\r\nHost: " + host + "\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }
}
