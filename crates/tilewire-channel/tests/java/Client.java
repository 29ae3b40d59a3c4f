import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * A client that follows docs/protocol.md and uses nothing but the JDK. It logs in, prints what the
 * server says, and sends every packet that it does not know back.
 *
 * <p>Usage: java Client.java PORT PROTOCOL USERNAME
 */
public final class Client {
    private static final int CONTROL = 0, LOGIN = 1, CONNECTION_APPROVED = 3, TILE_SET = 33;
    private static final int CLOSE = 0, PING = 1, PONG = 2, FRAGMENT = 3;
    private static final int MAX_PAYLOAD = 65_533, MAX_FRAGMENT_DATA = 65_526;

    private final DataInputStream in;
    private final DataOutputStream out;
    private final ByteArrayOutputStream fragments = new ByteArrayOutputStream();
    private boolean closed;

    private Client(Socket socket) throws IOException {
        in = new DataInputStream(socket.getInputStream());
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    public static void main(String[] args) throws IOException {
        try (Socket socket = new Socket(InetAddress.getByName("127.0.0.1"), Integer.parseInt(args[0]))) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(30_000);
            Client client = new Client(socket);
            client.logIn(Integer.parseInt(args[1]), args[2]);
            while (!client.closed) {
                client.out.flush();
                client.readFrame();
            }
        }
    }

    private void logIn(int protocol, String username) throws IOException {
        byte[] name = username.getBytes(StandardCharsets.UTF_8);
        writeHeader(LOGIN, 4 + 2 + name.length);
        out.writeInt(protocol);
        out.writeShort(name.length);
        out.write(name);
    }

    private void readFrame() throws IOException {
        byte[] payload = new byte[in.readUnsignedShort() - 2];
        int id = in.readUnsignedShort();
        in.readFully(payload);
        handle(id, ByteBuffer.wrap(payload));
    }

    private void handle(int id, ByteBuffer payload) throws IOException {
        if (id == CONTROL) {
            handleControl(payload);
        } else if (id == CONNECTION_APPROVED) {
            System.out.println("approved " + payload.getInt());
        } else if (id == TILE_SET) {
            System.out.println("tile " + payload.getInt() + " " + payload.getInt() + " " + payload.getInt());
        } else {
            System.out.println("packet " + id + " of " + payload.remaining() + " bytes");
            send(id, payload.array());
        }
    }

    private void handleControl(ByteBuffer payload) throws IOException {
        int kind = Byte.toUnsignedInt(payload.get());
        if (kind == CLOSE) {
            int code = Short.toUnsignedInt(payload.getShort());
            byte[] text = new byte[Short.toUnsignedInt(payload.getShort())];
            payload.get(text);
            String printable = new String(text, StandardCharsets.UTF_8).replaceAll("\\p{Cc}", "?");
            System.out.println("closed " + code + " " + printable);
            closed = true;
        } else if (kind == PING) {
            writeHeader(CONTROL, 1 + payload.remaining());
            out.writeByte(PONG);
            out.write(payload.array(), payload.position(), payload.remaining());
        } else if (kind == FRAGMENT) {
            int id = Short.toUnsignedInt(payload.getShort());
            int total = payload.getInt();
            fragments.write(payload.array(), payload.position(), payload.remaining());
            if (fragments.size() == total) {
                handle(id, ByteBuffer.wrap(fragments.toByteArray()));
                fragments.reset();
            }
        }
    }

    private void send(int id, byte[] payload) throws IOException {
        if (payload.length <= MAX_PAYLOAD) {
            writeHeader(id, payload.length);
            out.write(payload);
            return;
        }
        for (int start = 0; start < payload.length; start += MAX_FRAGMENT_DATA) {
            int count = Math.min(MAX_FRAGMENT_DATA, payload.length - start);
            writeHeader(CONTROL, 7 + count);
            out.writeByte(FRAGMENT);
            out.writeShort(id);
            out.writeInt(payload.length);
            out.write(payload, start, count);
        }
    }

    private void writeHeader(int id, int payloadBytes) throws IOException {
        out.writeShort(2 + payloadBytes);
        out.writeShort(id);
    }
}
