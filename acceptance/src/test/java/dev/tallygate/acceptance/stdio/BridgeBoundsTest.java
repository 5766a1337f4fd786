package dev.tallygate.acceptance.stdio;

import static dev.tallygate.acceptance.stdio.BridgeTest.send;
import static dev.tallygate.acceptance.support.MockUpstream.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.support.MockUpstream;
import dev.tallygate.acceptance.support.MockUpstream.Responder;
import dev.tallygate.acceptance.support.Rpc;
import dev.tallygate.stdio.Bridge;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class BridgeBoundsTest {
    private static final int LINE = 4 << 20;
    private static final int ANSWER = 8 << 20;
    private static final String CALL = "\"method\":\"tools/call\",\"params\"";
    private static final String RESULT = "\"result\"";
    private static final Responder SILENCE = (request, exchange) -> new CountDownLatch(1).await();

    private final MockUpstream server = MockUpstream.start();
    private final BlockingQueue<String> host = new LinkedBlockingQueue<>();
    private final Bridge bridge = new Bridge(server.uri(), List.of(), line -> host.add(new String(line, UTF_8)));

    @AfterEach
    void stop() {
        bridge.close();
        server.close();
    }

    @Test
    void aLineJustOverTheBoundIsRefusedByItsIdAndTheNextIsSent() throws Exception {
        server.respondWith(json(200, Rpc.result(2, "{}")));

        send(bridge, sized(CALL, 1, LINE + 1) + "\n" + sized(CALL, 2, LINE) + "\n");

        assertThat(host.take()).contains("\"id\":1", "413", "not sent", "4 MiB");
        assertThat(host.take()).isEqualTo(Rpc.result(2, "{}"));
        assertThat(server.received()).map(request -> request.bytes().length).containsExactly(LINE);
    }

    @Test
    void theServerIsToldOfAResponseThatWasTooLarge() throws Exception {
        server.respondWith(json(202, ""));

        send(bridge, sized(RESULT, 5, 2 * LINE));
        bridge.answered().get();

        assertThat(server.last().body()).contains("\"id\":5", "413");
        assertThat(host).isEmpty();
    }

    @Test
    void oneRequestTooManyIsRefusedAndAResponseIsStillSent() throws Exception {
        CountDownLatch responded = new CountDownLatch(1);
        server.respondWith((request, exchange) -> {
            if (request.body().contains(RESULT)) {
                responded.countDown();
            }
            SILENCE.respond(request, exchange);
        });
        send(bridge, Rpc.initialize(1, "2025-11-25"));
        for (int id = 2; id <= 1280; id++) {
            send(bridge, Rpc.toolCall(id, "submit"));
        }
        assertThat(host).isEmpty();

        send(bridge, Rpc.toolCall(1281, "submit") + "\n" + Rpc.result(1, "{}"));

        assertThat(host).singleElement().asString().contains("\"id\":1281", "429", "not sent");
        responded.await();
    }

    @Test
    void whenLargeRequestsFillTheRoomOnlySmallOnesAreSent() throws Exception {
        server.respondWith((request, exchange) ->
                (request.bytes().length == LINE ? SILENCE : json(200, Rpc.result(6, "{}"))).respond(request, exchange));
        for (int id = 1; id <= 4; id++) {
            send(bridge, sized(CALL, id, LINE));
        }

        send(bridge, sized(CALL, 5, (16 << 10) + 1) + "\n" + sized(CALL, 6, 16 << 10));

        assertThat(host.take()).contains("\"id\":5", "429", "16 MiB");
        assertThat(host.take()).isEqualTo(Rpc.result(6, "{}"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAnswerJustOverTheBoundBecomesAnErrorAndOneAtItPasses(boolean asEvent) throws Exception {
        // An event's data ends in its line break.
        int largest = asEvent ? ANSWER - 1 : ANSWER;
        answerWith(sized(RESULT, 1, largest + 1), asEvent);
        send(bridge, Rpc.toolCall(1, "export"));
        assertThat(host.take()).hasSizeLessThan(1000).contains("\"id\":1", "8 MiB", "may have run");

        answerWith(sized(RESULT, 2, largest), asEvent);
        send(bridge, Rpc.toolCall(2, "export"));
        assertThat(host.take().length()).isEqualTo(largest);
    }

    @Test
    void anIdIsFoundAfterMoreValuesThanAreKept() throws Exception {
        String answer = "{\"result\":{\"rows\":[" + "{},".repeat(200_000) + "{}]},\"jsonrpc\":\"2.0\",\"id\":1}";
        answerWith(answer, false);

        send(bridge, Rpc.toolCall(1, "export"));
        bridge.answered().get();

        assertThat(host).map(answer::equals).containsExactly(true);
    }

    private void answerWith(String message, boolean asEvent) {
        server.respondWith(
                asEvent
                        ? MockUpstream.bytes(200, "text/event-stream", ("data:" + message + "\n\n").getBytes(UTF_8))
                        : json(200, message));
    }

    /** With its id last, as the official TypeScript SDK writes it. */
    private static String sized(String kind, int id, int bytes) {
        String start = "{" + kind + ":{\"padding\":\"";
        String end = "\"},\"jsonrpc\":\"2.0\",\"id\":" + id + "}";
        return start + "x".repeat(bytes - start.length() - end.length()) + end;
    }
}
