"""A Tilewire client on aioquic, written from docs/link.md, docs/protocol.md and docs/login.md.

    client.py HOST:PORT#FINGERPRINT PROTOCOL GAME NAME PASSWORD SECRET

It logs in with the password, claims the name with the secret (64 hexadecimal digits), sends the game's
packet 300 in datagrams until it comes back, and quits.
"""

import asyncio
import hashlib
import hmac
import ssl
import struct
import sys

from aioquic.asyncio import QuicConnectionProtocol, connect
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.events import ConnectionTerminated, DatagramFrameReceived, StreamDataReceived
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding

CONTROL, LOGIN, HELLO, APPROVED, CHALLENGE, CREDENTIALS = range(6)
CLOSE, PING, PONG = range(3)
ENGINE_VERSION = 2
ECHO = 300
STREAM = 0


class Closed(Exception):
    pass


def string(text):
    data = text.encode()
    return struct.pack(">H", len(data)) + data


class Link(QuicConnectionProtocol):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.unread = b""
        self.messages = asyncio.Queue()

    def fingerprint(self):
        # aioquic has no public way to the certificate.
        certificate = self._quic.tls._peer_certificate
        return hashlib.sha256(certificate.public_bytes(Encoding.DER)).digest()

    def send(self, packet, payload, is_last=False):
        frame = struct.pack(">HH", 2 + len(payload), packet) + payload
        self._quic.send_stream_data(STREAM, frame, end_stream=is_last)
        self.transmit()

    async def repeat_datagram(self, packet, payload):
        while True:
            self._quic.send_datagram_frame(struct.pack(">H", packet) + payload)
            self.transmit()
            await asyncio.sleep(0.1)

    def quic_event_received(self, event):
        if isinstance(event, StreamDataReceived):
            self.unread += event.data
            while len(self.unread) >= (end := 2 + int.from_bytes(self.unread[:2], "big")):
                frame, self.unread = self.unread[2:end], self.unread[end:]
                self.handle(int.from_bytes(frame[:2], "big"), frame[2:])
        elif isinstance(event, DatagramFrameReceived):
            self.messages.put_nowait((int.from_bytes(event.data[:2], "big"), event.data[2:]))
        elif isinstance(event, ConnectionTerminated):
            self.messages.put_nowait(Closed("the connection has ended"))

    def handle(self, packet, payload):
        if packet != CONTROL:
            self.messages.put_nowait((packet, payload))
        elif payload[0] == PING:
            self.send(CONTROL, bytes([PONG]) + payload[1:])
        elif payload[0] == CLOSE:
            code = int.from_bytes(payload[1:3], "big")
            self.messages.put_nowait(Closed(f"closed with code {code}: {payload[5:].decode()!r}"))

    async def expect(self, packet):
        """Skips the messages before that packet."""
        while not isinstance(message := await self.messages.get(), Closed):
            if message[0] == packet:
                return message[1]
        raise message


def credentials(nonce, fingerprint, name, password, secret):
    transcript = b"tilewire login 2" + nonce + b"\x01" + fingerprint + name.encode()
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(secret))
    claim = b"\x01" + key.public_key().public_bytes_raw()
    no_old_signatures = b"\x00"
    proof = claim + key.sign(transcript + claim) + no_old_signatures
    return b"\x01" + hmac.digest(password.encode(), transcript, "sha256") + b"\x01" + proof


async def visit(target, protocol, game, name, password, secret):
    address, expected = target.split("#")
    host, port = address.rsplit(":", 1)
    configuration = QuicConfiguration(
        alpn_protocols=["tilewire/1"], verify_mode=ssl.CERT_NONE, max_datagram_frame_size=1200
    )
    async with connect(host, int(port), configuration=configuration, create_protocol=Link) as link:
        fingerprint = link.fingerprint()
        if fingerprint.hex() != expected:
            raise Closed(f"the server has another key: {fingerprint.hex()}")
        link.send(HELLO, struct.pack(">H", ENGINE_VERSION) + string(game) + b"\x01")
        link.send(LOGIN, struct.pack(">i", int(protocol)) + string(name))
        nonce = (await link.expect(CHALLENGE))[:32]
        link.send(CREDENTIALS, credentials(nonce, fingerprint, name, password, secret))
        (player,) = struct.unpack(">i", await link.expect(APPROVED))
        print(f"logged in as player {player}")

        repeating = asyncio.create_task(link.repeat_datagram(ECHO, b"hi"))
        print(f"got back {await link.expect(ECHO)}")
        repeating.cancel()
        link.send(CONTROL, struct.pack(">BH", CLOSE, 0) + string("quit"), is_last=True)
        await link.wait_closed()


if __name__ == "__main__":
    try:
        asyncio.run(asyncio.wait_for(visit(*sys.argv[1:]), timeout=60))
    except Closed as reason:
        sys.exit(str(reason))
