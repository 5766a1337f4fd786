package dev.tallygate.acceptance.proxy;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A gateway that listens with TLS, and two certificates for localhost that its clients trust. */
abstract class TlsFixture extends ProxyFixture {
    static SelfSigned ec;
    static SelfSigned rsa;

    @TempDir
    Path folder;

    @BeforeAll
    static void makeCertificates(@TempDir Path first, @TempDir Path second) throws Exception {
        if (ec == null) {
            ec = new SelfSigned("localhost", "EC", first);
            rsa = new SelfSigned("localhost", "RSA", second);
        }
    }

    static void write(Path into, String certificate, String key) throws Exception {
        Files.createDirectories(into);
        Files.writeString(into.resolve("tls.crt"), certificate);
        Files.writeString(into.resolve("tls.key"), key);
    }

    static String tls(Path from) {
        return "tls: { certificate: '%s', key: '%s' }".formatted(from.resolve("tls.crt"), from.resolve("tls.key"));
    }

    final void startWithTls(String... settings) throws Exception {
        write(folder, ec.certificatePem(), ec.keyPem());
        start(tls(folder), String.join("\n", settings));
    }

    static TrustManagerFactory trust() throws Exception {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        trusted.setCertificateEntry("ec", ec.certificate());
        trusted.setCertificateEntry("rsa", rsa.certificate());
        TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        managers.init(trusted);
        return managers;
    }

    /** A new one each time, so that no session is resumed. */
    static SSLContext trusting(TrustManagerFactory managers) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, managers.getTrustManagers(), null);
        return context;
    }

    /** Connected, with the handshake still to come. */
    final SSLSocket socket(String... protocols) throws Exception {
        return socket(trust(), gateway.address(), protocols);
    }

    static SSLSocket socket(TrustManagerFactory trust, InetSocketAddress address, String... protocols)
            throws Exception {
        SSLSocket socket = (SSLSocket) trusting(trust).getSocketFactory().createSocket();
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setApplicationProtocols(protocols);
        socket.setSSLParameters(parameters);
        socket.setSoTimeout(Wire.PATIENCE_MILLIS);
        socket.connect(address);
        return socket;
    }

    final Wire connectWithTls(String... protocols) throws Exception {
        return closedAtTheEnd(new Wire(socket(protocols)));
    }
}
