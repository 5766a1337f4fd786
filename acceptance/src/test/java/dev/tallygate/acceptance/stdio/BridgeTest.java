package dev.tallygate.acceptance.stdio;

import static dev.tallygate.acceptance.support.MockUpstream.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.support.MockUpstream;
import dev.tallygate.acceptance.support.MockUpstream.Received;
import dev.tallygate.acceptance.support.MockUpstream.Responder;
import dev.tallygate.acceptance.support.Rpc;
import dev.tallygate.stdio.Bridge;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class BridgeTest {
    private static final String META = "\"_meta\":{\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\"}";
    private static final String CANCEL =
            "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":7}}";

    private record Arrival(Received request, CompletableFuture<Responder> answer) {
        Received answer(Responder responder) {
            answer.complete(responder);
            return request;
        }
    }

    private final MockUpstream server = MockUpstream.start();
    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> host = new LinkedBlockingQueue<>();
    private final Bridge bridge = new Bridge(server.uri(), List.of(), this::hear);

    @BeforeEach
    void letTheTestAnswer() {
        server.respondWith((request, exchange) -> {
            Arrival arrival = new Arrival(request, new CompletableFuture<>());
            arrivals.add(arrival);
            arrival.answer().get().respond(request, exchange);
        });
    }

    @AfterEach
    void stop() {
        server.respondWith(json(200, ""));
        bridge.close();
        server.close();
    }

    @Test
    void messagesPassUnchangedInTheSessionWhileAnEarlierCallIsOpen() throws Exception {
        shakeHands().answer(json(405, ""));
        send(bridge, Rpc.toolCall(2, "submit"));
        Arrival submit = arrivals.take();
        String poll = Rpc.toolCall("\"é\"", "poll", "{ \"n\": 1.50 }");

        Received sent = exchange(poll, json(200, Rpc.result("\"é\"", "{\n\"n\":1.50}")));

        assertThat(sent.body()).isEqualTo(poll);
        assertThat(sent.header("Mcp-Session-Id")).isEqualTo("s-1");
        assertThat(sent.header("MCP-Protocol-Version")).isEqualTo("2025-03-26");
        assertThat(host.take()).isEqualTo(Rpc.result("\"é\"", "{ \"n\":1.50}"));
        submit.answer(events("data: " + Rpc.result(2, "{\r\ndata:}")));
        assertThat(host.take()).isEqualTo(Rpc.result(2, "{ }"));
    }

    @Test
    void theGetStreamBringsServerRequestsAndIsReopenedWhereItEnded() throws Exception {
        shakeHands().answer(events(": hello\nretry: 1\nid: e-1\ndata: " + Rpc.request(1, "roots/list")));

        assertThat(host.take()).isEqualTo(Rpc.request(1, "roots/list"));
        assertThat(arrivals.take().request().header("Last-Event-ID")).isEqualTo("e-1");
        assertThat(exchange(Rpc.result(1, "{}"), json(202, "")).body()).isEqualTo(Rpc.result(1, "{}"));
        bridge.answered().get();
        assertThat(host).isEmpty();
    }

    @Test
    void anAnswerThatTheServerBreaksOffIsResumedAndNotPostedAgain() throws Exception {
        exchange(Rpc.toolCall(2, "submit"), events("id: e-1\nretry: 1\ndata:"));

        Received resumed = arrivals.take().answer(events("data: " + Rpc.result(2, "{}")));

        assertThat(resumed.method() + " " + resumed.header("Last-Event-ID")).isEqualTo("GET e-1");
        assertThat(host.take()).isEqualTo(Rpc.result(2, "{}"));
    }

    @Test
    void aSessionThatTheServerEndedIsStartedAgain() throws Exception {
        shakeHands().answer(json(405, ""));
        exchange(Rpc.toolCall(2, "submit"), json(404, ""));
        assertThat(host.take()).contains("\"id\":2", "did not run");

        send(bridge, Rpc.toolCall(3, "submit"));
        answerHandshake("s-2");

        for (int i = 0; i < 2; i++) {
            Received sent = arrivals.take().answer(json(200, Rpc.result(3, "{}")));
            assertThat(sent.header("Mcp-Session-Id")).isEqualTo("s-2");
        }
        assertThat(host.take()).isEqualTo(Rpc.result(3, "{}"));
    }

    @Test
    void aNewSessionThatWasRefusedIsAskedForAgain() throws Exception {
        shakeHands().answer(json(405, ""));
        Queue<Responder> handshakes = new ConcurrentLinkedQueue<>(List.of(
                json(200, "{\"jsonrpc\":\"2.0\",\"id\":1,\"error\":{\"code\":429,\"message\":\"Later.\"}}"),
                json(200, Rpc.result(1, "{\"protocolVersion\":\"2025-03-26\"}"), "Mcp-Session-Id", "s-2")));
        server.respondWith((request, exchange) -> {
            String session = request.header("Mcp-Session-Id");
            Responder inSession = "s-2".equals(session)
                    ? json(200, request.body().contains("submit") ? Rpc.result(4, "{}") : "")
                    : json(session == null ? 400 : 404, "");
            (request.body().contains("\"initialize\"") ? handshakes.remove() : inSession).respond(request, exchange);
        });

        for (int id = 2; id <= 3; id++) {
            send(bridge, Rpc.toolCall(id, "submit"));
            assertThat(host.take()).contains("\"id\":" + id, "did not run");
        }
        send(bridge, Rpc.toolCall(4, "submit"));

        assertThat(host.take()).isEqualTo(Rpc.result(4, "{}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            502 | <html>                                                       | 502    | HTTP 502
            401 | {"message":"Expired."}                                       | 401    | Expired.
            307 | ''                                                           | 307    | a redirect
            200 | <html>                                                       | -32603 | may have run
            400 | {"jsonrpc":"2.0","id":null,"error":{"code":-32022,"message":"No."}} | -32022 | No.
            404 | {"jsonrpc":"2.0","id":7,"error":{"code":-32601,"message":"No."}}    | -32601 | No.
            """)
    void aFailureBecomesOneErrorAndTheNextCallWorks(int status, String body, int code, String words) throws Exception {
        exchange(Rpc.toolCall(7, "submit"), json(status, body));
        bridge.answered().get();

        assertThat(host.take()).contains("\"id\":7", "\"code\":" + code, words);
        exchange(Rpc.toolCall(8, "poll"), json(200, Rpc.result(8, "{}")));
        assertThat(host.take()).isEqualTo(Rpc.result(8, "{}"));
    }

    @Test
    void aPageInAnswerToTheHandshakeCastsDoubtOnTheUrl() throws Exception {
        exchange(Rpc.request(1, "initialize"), json(200, "<html>"));

        assertThat(host.take()).contains("\"id\":1", "check that the URL").doesNotContain("may have run");
    }

    @Test
    void eachRequestOfAFailedBatchGetsAnError() throws Exception {
        exchange(
                Rpc.batch(Rpc.toolCall(1, "a"), Rpc.notification("b"), Rpc.toolCall(2, "c")), (request, dropped) -> {});

        assertThat(Rpc.parse(host.take()).findValuesAsString("id")).containsExactly("1", "2");
        assertThat(server.count()).isOne();
    }

    @Test
    void aLineThatIsNoMessageGetsAnErrorAndIsNotSent() throws Exception {
        send(bridge, "{\"jsonrpc\":");
        send(bridge, "[]");

        assertThat(host.take()).contains("\"id\":null", "-32700");
        assertThat(host.take()).contains("\"id\":null", "-32600");
        assertThat(server.count()).isZero();
    }

    @Test
    void a2026RequestMirrorsItsMethodNameAndMarkedArguments() throws Exception {
        exchange(Rpc.request(1, "tools/list", "{" + META + "}"), json(200, Rpc.result(1, """
                {"tools":[{"name":"é","inputSchema":{"properties":{"absent":{"x-mcp-header":"Absent"},
                "a/b":{"properties":{"n":{"x-mcp-header":"N"}}},"s":{"x-mcp-header":"S"}}}}]}""")));
        host.take();

        Received sent = exchange(
                Rpc.request(
                        2,
                        "tools/call",
                        "{\"name\":\"é\",\"arguments\":{\"a/b\":{\"n\":4},\"s\":\" x\"}," + META + "}"),
                json(202, ""));

        assertThat(List.of(
                        "MCP-Protocol-Version",
                        "Mcp-Method",
                        "Mcp-Name",
                        "Mcp-Param-N",
                        "Mcp-Param-S",
                        "Mcp-Param-Absent"))
                .map(sent::header)
                .containsExactly("2026-07-28", "tools/call", "=?base64?w6k=?=", "4", "=?base64?IHg=?=", null);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancellingHangsUpAndBefore2026AlsoTellsTheServer(boolean modern) throws Exception {
        try (var listener = new ServerSocket(0, 2, InetAddress.getLoopbackAddress());
                var direct =
                        new Bridge(URI.create("http://127.0.0.1:" + listener.getLocalPort()), List.of(), this::hear)) {
            send(direct, Rpc.request(7, "tools/call", modern ? "{" + META + "}" : "{}"));
            try (Socket call = listener.accept()) {
                call.setSoTimeout(20_000);
                assertThat(call.getInputStream().read()).isEqualTo('P');
                send(direct, CANCEL);
                assertThat(new String(call.getInputStream().readAllBytes(), UTF_8))
                        .doesNotContain(CANCEL);
            }
            if (!modern) {
                try (Socket notice = listener.accept()) {
                    assertThat(notice.getInputStream().read()).isEqualTo('P');
                }
            }
            direct.answered().get();
            assertThat(host).isEmpty();
        }
    }

    static void send(Bridge bridge, String lines) {
        try {
            bridge.sendAll(new ByteArrayInputStream(lines.getBytes(UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void hear(byte[] line) {
        host.add(new String(line, UTF_8));
    }

    /** Sends both messages at once, as a script would, and returns the GET that follows. */
    private Arrival shakeHands() throws InterruptedException {
        send(bridge, Rpc.initialize(1, "2025-11-25"));
        send(bridge, Rpc.notification("notifications/initialized"));
        answerHandshake("s-1");
        assertThat(host.take()).contains("2025-03-26");
        return arrivals.take();
    }

    private void answerHandshake(String session) throws InterruptedException {
        Received first = arrivals.take()
                .answer(json(200, Rpc.result(1, "{\"protocolVersion\":\"2025-03-26\"}"), "Mcp-Session-Id", session));
        assertThat(first.header("Mcp-Session-Id")).isNull();
        assertThat(arrivals.take().answer(json(202, "")).header("Mcp-Session-Id"))
                .isEqualTo(session);
    }

    private Received exchange(String line, Responder answer) throws InterruptedException {
        send(bridge, line);
        return arrivals.take().answer(answer);
    }

    private static Responder events(String event) {
        return MockUpstream.bytes(200, "text/event-stream", (event + "\n\n").getBytes(UTF_8));
    }
}
