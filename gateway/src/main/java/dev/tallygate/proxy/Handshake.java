package dev.tallygate.proxy;

import dev.tallygate.caller.Peer;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ApplicationProtocolNegotiationHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;

/** A client's connection until TLS has been set up and has said which HTTP it speaks. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty's futures report through listeners.
final class Handshake extends ApplicationProtocolNegotiationHandler implements Client, Occupant {
    // A client that has stopped reading must not hold up the closing of its connection.
    private static final long GOODBYE_MILLIS = 500;

    private final Channel channel;
    private final Loop loop;
    private final Peer peer;
    private final long since;
    private final Room.Place place;

    private Handshake(Channel channel, Loop loop) {
        super(ApplicationProtocolNames.HTTP_1_1);
        this.channel = channel;
        this.loop = loop;
        this.peer = loop.peerOf(channel);
        this.since = loop.now();
        this.place = loop.room.admit(this, channel);
    }

    static void serve(Channel channel, Loop loop, SslContext context) {
        SslHandler tls = context.newHandler(channel.alloc());
        tls.setHandshakeTimeoutMillis(0);
        tls.setCloseNotifyFlushTimeoutMillis(GOODBYE_MILLIS);
        Handshake handshake = new Handshake(channel, loop);
        channel.pipeline().addLast(tls, handshake);
        loop.watch(handshake, channel);
        handshake.place.take();
    }

    @Override
    protected void configurePipeline(ChannelHandlerContext context, String protocol) {
        loop.clients.remove(this);
        place.leave();
        if (protocol.equals(ApplicationProtocolNames.HTTP_2)) {
            Http2Connection.serve(channel, loop);
        } else {
            Http1Connection.serve(channel, loop);
        }
    }

    @Override
    protected void handshakeFailure(ChannelHandlerContext context, Throwable cause) {
        channel.close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Client.report(cause);
        channel.close();
    }

    @Override
    public void drain() {
        channel.close();
    }

    @Override
    public void checkDeadline(long now) {
        if (now - since >= loop.settings.timeouts().request().toNanos()) {
            channel.close();
        }
    }

    @Override
    public Stage stage() {
        return Stage.IDLE;
    }

    @Override
    public Object owner() {
        return peer.client(null).ip();
    }

    @Override
    public long heldBytes() {
        return Footprint.TLS_HANDSHAKE;
    }

    @Override
    public void evict() {
        Client.drop(channel);
    }
}
