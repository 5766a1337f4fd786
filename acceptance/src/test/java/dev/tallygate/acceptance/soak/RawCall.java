package dev.tallygate.acceptance.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tallygate.acceptance.support.Client;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Arrays;

/** A request on a connection of its own, which can hang up. Unlike the JDK's client, it never sends a GET again. */
final class RawCall implements AutoCloseable {
    private static final int MOST_BYTES = 4096;

    record Reply(int status, String body) {}

    private final Socket socket = new Socket();

    void send(HttpRequest request, String body) throws IOException {
        URI uri = request.uri();
        StringBuilder head = new StringBuilder("%s %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n"
                .formatted(request.method(), uri.getPath(), uri.getAuthority(), body.length()));
        request.headers().map().forEach((name, values) -> head.append(name + ": " + values.get(0) + "\r\n"));
        socket.setSoTimeout((int) Client.PATIENCE.toMillis());
        socket.connect(new InetSocketAddress(uri.getHost(), uri.getPort()), socket.getSoTimeout());
        socket.getOutputStream().write((head + "\r\n" + body).getBytes(UTF_8));
    }

    byte[] readSome() throws IOException {
        byte[] bytes = new byte[MOST_BYTES];
        int length = socket.getInputStream().read(bytes);
        if (length < 0) {
            throw new EOFException("The gateway hung up first");
        }
        return Arrays.copyOf(bytes, length);
    }

    Reply readReply() throws IOException {
        EmbeddedChannel decoder = new EmbeddedChannel(new HttpResponseDecoder(), new HttpObjectAggregator(MOST_BYTES));
        try {
            while (decoder.inboundMessages().isEmpty()) {
                decoder.writeInbound(Unpooled.wrappedBuffer(readSome()));
            }
            FullHttpResponse answer =
                    (FullHttpResponse) decoder.inboundMessages().element();
            return new Reply(answer.status().code(), answer.content().toString(UTF_8));
        } finally {
            // Left in, it would throw on closing if the answer was cut short.
            decoder.pipeline().remove(HttpObjectAggregator.class);
            decoder.finishAndReleaseAll();
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
