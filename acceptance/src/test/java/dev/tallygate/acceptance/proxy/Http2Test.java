package dev.tallygate.acceptance.proxy;

import static dev.tallygate.acceptance.proxy.Wire.chunk;
import static dev.tallygate.acceptance.proxy.Wire.response;
import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static io.netty.handler.codec.http2.Http2FrameTypes.WINDOW_UPDATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.proxy.Frames.Frame;
import dev.tallygate.acceptance.proxy.RawUpstream.Received;
import dev.tallygate.policy.Timeouts;
import io.netty.handler.codec.http2.Http2Error;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class Http2Test extends TlsFixture {
    private static final int HEADER_BYTES = 4096;

    private Frames client;

    @BeforeEach
    void connectByAlpn() throws Exception {
        startWithTls("bounds: { headers: " + HEADER_BYTES + " }");
        client = new Frames(connectWithTls("h2", "http/1.1"));
    }

    @Test
    void theJdksClientUploadsAndDownloadsMoreThanAWindow() throws Exception {
        String body = Mcp.toolCallOfSize(1 << 20);
        HttpRequest call = HttpRequest.newBuilder(
                        URI.create("https://localhost:" + gateway.address().getPort() + "/mcp"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        Future<HttpResponse<String>> pending = HttpClient.newBuilder()
                .sslContext(trusting(trust()))
                .build()
                .sendAsync(call, HttpResponse.BodyHandlers.ofString());

        Received received = upstream.next();
        received.ok(received.body());

        HttpResponse<String> answer = Background.result(pending);
        assertThat(answer.version()).isEqualTo(HttpClient.Version.HTTP_2);
        assertSameText(answer.body(), body);
    }

    @Test
    void theUpstreamGetsAnOrdinaryRequestAndTheClientOurHeaders() throws Exception {
        client.request("GET", "/a%2Fb?c=d", "cookie", "a=1", "cookie", "b=2", "x-forwarded-proto", "gopher");

        Received received = upstream.next();
        received.finish(
                response("200 OK", "Keep-Alive: timeout=5", "X-Theirs: Yes", CHUNKED) + chunk("hi") + chunk(""));

        assertThat(received.head().line()).isEqualTo("GET /a%2Fb?c=d HTTP/1.1");
        assertThat(received.head().fields())
                .containsExactlyInAnyOrder(
                        "Host: 127.0.0.1:" + upstream.port(),
                        "X-Forwarded-For: 127.0.0.1",
                        "X-Forwarded-Proto: https",
                        "X-Forwarded-Host: gateway.test",
                        "cookie: a=1; b=2");
        assertThat(client.expect(HEADERS).headers())
                .containsEntry("ratelimit-remaining", "9999")
                .containsEntry("ratelimit-policy", "\"calls\";q=10000;w=3600")
                .containsEntry("x-theirs", "Yes")
                .doesNotContainKeys("keep-alive", "transfer-encoding");
        assertThat(client.body()).isEqualTo("hi");
    }

    @Test
    void bothVersionsSpendOneBudgetAndARefusedHeadHasNoBody() throws Exception {
        Wire older = connectWithTls().send(Wire.request("GET /scarce"));
        upstream.next().ok("");
        assertThat(older.answer().status()).isEqualTo(200);

        client.request("GET", "/scarce");
        assertThat(client.expect(HEADERS).headers())
                .containsEntry(":status", "429")
                .containsKey("retry-after");
        assertThat(client.body()).contains("RATE_LIMITED");

        client.request("HEAD", "/scarce");
        assertThat(client.expect(HEADERS))
                .extracting(Frame::status, Frame::ends)
                .containsExactly("429", true);
    }

    @Test
    void aBodyOfUnknownLengthIsAskedForAndStreamsAndTrailersComeBack() throws Exception {
        int stream = client.begin("POST", "/files", "expect", "100-continue");
        assertThat(client.expect(HEADERS))
                .extracting(Frame::status, Frame::ends)
                .containsExactly("100", false);

        client.data(stream, "one", false);
        Received received = upstream.next();
        assertThat(received.wire().chunks(3)).isEqualTo("one");
        client.data(stream, "two", true);
        assertThat(received.body()).isEqualTo("two");

        received.finish(response("200 OK", CHUNKED) + chunk("stored") + "0\r\nChecksum: 7\r\n\r\n");
        assertThat(client.expect(HEADERS).status()).isEqualTo("200");
        assertThat(client.expect(DATA)).extracting(Frame::payload, Frame::ends).containsExactly("stored", false);
        assertThat(client.expect(HEADERS).headers()).containsEntry("checksum", "7");
    }

    @Test
    void anEventStreamDeliversEachEventAndOutlastsEveryTimeoutWhileOtherStreamsAreServed() throws Exception {
        Wire events = openEventStream("/events");

        ticker.advance(Duration.ofHours(1));
        assertServes();
        events.send(chunk("data: 1\n\n"));

        assertThat(client.expect(DATA).payload()).isEqualTo("data: 1\n\n");
    }

    @Test
    void anAnswerComesNoFasterThanTheClientAllows() throws Exception {
        int stream = client.request("GET", "/export");
        Flood flood = new Flood(upstream.next().wire().send(response("200 OK", Flood.CONTENT_LENGTH)));
        client.expect(HEADERS);
        flood.assertStalls();

        client.allow(0, Flood.BYTES);
        client.allow(stream, Flood.BYTES);

        int received = 0;
        while (received < Flood.BYTES) {
            received += client.expect(DATA).payload().length();
        }
        assertThat(received).isEqualTo(Flood.BYTES);
    }

    @Test
    void anUploadThatTheUpstreamDoesNotReadStallsAloneAndEndsWithItsConnection() throws Exception {
        int stream = client.begin("POST", "/files", "content-length", String.valueOf(Flood.BYTES));
        Wire server = upstream.next().wire();

        int sent = uploadUntilStalled(stream);

        assertThat(sent).isLessThan(Flood.BYTES);
        assertServes();
        client.wire().close();
        assertThat(server.untilClosed().length()).isLessThanOrEqualTo(sent);
    }

    @Test
    void aBodyInManyTinyFramesArrivesInOrder() throws Throwable {
        String body = IntStream.range(0, 100).mapToObj(Integer::toString).collect(Collectors.joining());
        assertServes();

        ticker.whileGatewayIsPaused(() -> {
            int stream = client.begin("POST", "/files");
            for (int i = 0; i < body.length(); i++) {
                client.data(stream, body.substring(i, i + 1), i == body.length() - 1);
            }
        });

        assertThat(upstream.next().body()).isEqualTo(body);
    }

    @Test
    void aResetIsAHangUpOfThatStreamAlone() throws Exception {
        int stream = client.request("GET", "/slow");
        Wire server = upstream.next().wire();

        client.reset(stream);

        assertThat(server.untilClosed()).isEmpty();
        assertServes();
    }

    @ParameterizedTest
    @ValueSource(strings = {CHUNKED, "Content-Length: 9"})
    void anAnswerCutShortIsReset(String framing) throws Exception {
        client.request("GET", "/export");
        Wire server = upstream.next().wire().send(response("200 OK", framing));
        assertThat(client.expect(HEADERS).status()).isEqualTo("200");

        server.close();

        assertThat(client.expect(RST_STREAM).error()).isEqualTo(Http2Error.INTERNAL_ERROR);
        assertServes();
    }

    static Stream<Arguments> requestsThatHttp1CannotCarry() {
        return Stream.of(
                Arguments.of("GET", "/a HTTP/1.1\r\nHost: a\r\n\r\nGET /scarce", "a", "b"),
                Arguments.of("GET", "/a b", "a", "b"),
                Arguments.of("GET /scarce", "/a", "a", "b"),
                Arguments.of("GET", "a", "a", "b"),
                Arguments.of("GET", "/a", "a", "b\r\n\r\nGET /scarce HTTP/1.1"),
                Arguments.of("GET", "/a", "a: b", "c"),
                Arguments.of("GET", "/a", "host", "other.test"),
                Arguments.of("GET", "/a", "transfer-encoding", "chunked"),
                Arguments.of("GET", "/a", "upgrade", "websocket"),
                Arguments.of("POST", "/a", "content-length", "5"),
                Arguments.of("POST", "/a", "content-length", "-1"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("requestsThatHttp1CannotCarry")
    void aMalformedRequestIsNotForwarded(String method, String path, String name, String value) throws Exception {
        client.request(method, path, name, value);

        Frame refusal;
        do {
            refusal = client.next();
        } while (refusal.stream() == 0);
        if (refusal.type() == HEADERS) {
            assertThat(refusal.status()).isEqualTo("400");
            client.body();
        } else {
            assertThat(refusal.error()).isEqualTo(Http2Error.PROTOCOL_ERROR);
        }
        assertServes();
    }

    @Test
    void nothingPastTheContentLengthReachesTheUpstream() throws Exception {
        int stream = client.begin("POST", "/files", "content-length", "2");
        Wire server = upstream.next().wire();

        client.data(stream, "okGET /scarce HTTP/1.1\r\n\r\n", true);

        assertThat(client.expect(RST_STREAM).error()).isEqualTo(Http2Error.PROTOCOL_ERROR);
        assertThat(server.untilClosed()).isEmpty();
    }

    @Test
    void headersPastTheBoundAreRefused() throws Exception {
        client.request("GET", "/a", "padding", "x".repeat(HEADER_BYTES));

        assertThat(client.expect(HEADERS).status()).isEqualTo("431");
    }

    @Test
    void theHundredAndFirstStreamIsRefused() throws Exception {
        for (int i = 0; i < 100; i++) {
            client.begin("POST", "/mcp", "content-type", "application/json");
        }

        int extra = client.request("GET", "/a");

        assertThat(client.expect(RST_STREAM))
                .extracting(Frame::stream, Frame::error)
                .containsExactly(extra, Http2Error.REFUSED_STREAM);
    }

    @Test
    void aFloodOfResetsEndsTheConnection() throws Exception {
        for (int i = 0; i <= 200; i++) {
            client.reset(client.begin("POST", "/mcp", "content-type", "application/json"));
        }

        assertThat(client.expect(GO_AWAY).error()).isEqualTo(Http2Error.ENHANCE_YOUR_CALM);
        client.wire().untilClosed();
    }

    @Test
    void aBodyThatNeverComesIsAnsweredAndThenItsStreamIsReset() throws Exception {
        client.begin("POST", "/mcp", "content-type", "application/json", "expect", "100-continue");
        assertThat(client.expect(HEADERS).status()).isEqualTo("100");

        ticker.advance(Timeouts.DEFAULT.request());
        assertThat(client.expect(HEADERS).status()).isEqualTo("408");
        client.body();

        ticker.advance(Timeouts.DEFAULT.request());
        client.expect(RST_STREAM);
    }

    @Test
    void anIdleConnectionIsToldToGoAway() throws Exception {
        assertServes();
        ticker.advance(Timeouts.DEFAULT.idle().minusSeconds(1));
        assertServes();

        ticker.advance(Timeouts.DEFAULT.idle());

        assertThat(client.expect(GO_AWAY).error()).isEqualTo(Http2Error.NO_ERROR);
        assertThat(client.wire().untilClosed()).isEmpty();
    }

    @Test
    void aDrainSaysGoAwayEndsListeningStreamsAndFinishesTheRest() throws Exception {
        openEventStream("/mcp");
        int last = client.request("POST", "/slow");
        Received slow = upstream.next();

        Future<?> draining = Background.call(Executors.callable(gateway::drain));

        Frame goAway = client.expect(GO_AWAY);
        assertThat(goAway.error()).isEqualTo(Http2Error.NO_ERROR);
        assertThat(goAway.number(0)).isEqualTo(last);
        assertThat(client.body()).isEmpty();
        slow.ok("done");
        assertThat(client.expect(HEADERS).status()).isEqualTo("200");
        assertThat(client.body()).isEqualTo("done");
        ticker.letGatewayCatchUp();
        assertThat(draining).isNotDone();
        ticker.skip(Duration.ofSeconds(2));
        Background.result(draining);
    }

    /** Sends as the stream's window allows, until a request that was sent after it is answered with no more allowed. */
    private int uploadUntilStalled(int stream) throws Exception {
        int sent = 0;
        int allowed = Frames.WINDOW;
        while (sent < allowed && sent < Flood.BYTES) {
            while (sent < allowed) {
                int size = Math.min(Frames.MAX_FRAME, allowed - sent);
                client.data(stream, "x".repeat(size), false);
                sent += size;
            }
            int marker = client.request("GET", "/.././refused");
            for (Frame frame = client.next(); frame.stream() != marker || !frame.ends(); frame = client.next()) {
                allowed += frame.type() == WINDOW_UPDATE && frame.stream() == stream ? frame.number(0) : 0;
            }
        }
        return sent;
    }

    private Wire openEventStream(String path) throws Exception {
        client.request("GET", path);
        Wire events = upstream.next().wire().send(response("200 OK", EVENT_STREAM, CHUNKED));
        assertThat(client.expect(HEADERS).status()).isEqualTo("200");
        return events;
    }

    private void assertServes() throws Exception {
        client.request("GET", "/probe");
        Received probe = upstream.next();
        assertThat(probe.head().target()).isEqualTo("/probe");
        probe.ok("probed");
        assertThat(client.expect(HEADERS).status()).isEqualTo("200");
        assertThat(client.body()).isEqualTo("probed");
    }
}
