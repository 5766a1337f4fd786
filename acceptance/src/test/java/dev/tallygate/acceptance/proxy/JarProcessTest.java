package dev.tallygate.acceptance.proxy;

import static dev.tallygate.acceptance.proxy.Wire.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tallygate.acceptance.proxy.RawUpstream.Received;
import java.net.ConnectException;
import org.junit.jupiter.api.Test;

/** What only a process of its own can show: a signal. */
class JarProcessTest extends JarFixture {
    @Test
    void sigtermLetsARequestFinish() throws Exception {
        start();
        Wire busy = connect().send(request("POST /slow", Callers.key(1)));
        Received slow = upstream.next();
        Wire idle = connect();
        assertServesAnotherCaller(idle);

        ProcessHandle.of(process.pid()).orElseThrow().destroy();

        assertThat(idle.untilClosed()).isEmpty();
        assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
        slow.ok("done");
        assertThat(busy.answer().body()).isEqualTo("done");
        busy.close();
        idle.close();
        assertThat(Background.result(Background.call(process::awaitExit))).isZero();
    }
}
