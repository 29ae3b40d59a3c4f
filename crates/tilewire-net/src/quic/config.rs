use std::sync::{Arc, LazyLock};
use std::time::Duration;

use quinn_proto::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn_proto::{AckFrequencyConfig, ClientConfig, Endpoint, ServerConfig, TransportConfig};

use super::congestion::Congestion;
use super::sizes::{CLIENT_WINDOW, SERVER_WINDOW, STRANGER_WINDOW};
use crate::crypto::CLIENT_CONFIG;

/// quinn is handed about one packet's datagrams at a time, so that the rest can expire.
const DATAGRAM_BUFFER_BYTES: usize = 1800;

pub(super) static CLIENT: LazyLock<ClientConfig> = LazyLock::new(|| {
    let crypto =
        QuicClientConfig::try_from(Arc::clone(&CLIENT_CONFIG)).expect("AES-128 is offered");
    // A server sends so often that nearly every ack can wait for a packet to ride in. A client's
    // stay prompt, since the server times a stream by them.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(3_u8.into());
    let mut transport = transport();
    transport
        .ack_frequency_config(Some(acks))
        .max_concurrent_bidi_streams(0_u8.into())
        .stream_receive_window(CLIENT_WINDOW.into());
    let mut config = ClientConfig::new(Arc::new(crypto));
    config.transport_config(Arc::new(transport));
    config
});

pub(crate) fn server(tls: Arc<rustls::ServerConfig>) -> Arc<ServerConfig> {
    server_with_streams(tls, 1, 0)
}

/// The streams are granted before the handshake says who the client is. The connection's window
/// bounds what a native client could send on those that nobody reads.
#[cfg(feature = "browsers")]
pub(crate) fn server_for_browsers(tls: Arc<rustls::ServerConfig>) -> Arc<ServerConfig> {
    use crate::web::http3::{BIDIRECTIONAL_STREAMS, UNIDIRECTIONAL_STREAMS};
    server_with_streams(tls, BIDIRECTIONAL_STREAMS, UNIDIRECTIONAL_STREAMS)
}

fn server_with_streams(
    tls: Arc<rustls::ServerConfig>,
    bidirectional: u8,
    unidirectional: u8,
) -> Arc<ServerConfig> {
    let crypto = QuicServerConfig::try_from(tls).expect("AES-128 is offered");
    let mut transport = transport();
    transport
        .max_concurrent_bidi_streams(bidirectional.into())
        .max_concurrent_uni_streams(unidirectional.into())
        .stream_receive_window(SERVER_WINDOW.into())
        .receive_window(STRANGER_WINDOW.into())
        .crypto_buffer_size(4096);
    let mut config = ServerConfig::with_crypto(Arc::new(crypto));
    config
        .transport_config(Arc::new(transport))
        .incoming_buffer_size(4096)
        .incoming_buffer_size_total(1 << 20);
    Arc::new(config)
}

pub(super) fn endpoint(server: Option<Arc<ServerConfig>>) -> Endpoint {
    Endpoint::new(Arc::default(), server, false, None)
}

fn transport() -> TransportConfig {
    let mut transport = TransportConfig::default();
    transport
        // The wire protocol keeps the deadlines, the same on every kind of link.
        .max_idle_timeout(None)
        .max_concurrent_uni_streams(0_u8.into())
        .initial_rtt(Duration::from_millis(100))
        .mtu_discovery_config(None)
        .datagram_receive_buffer_size(Some(64 * 1024))
        .datagram_send_buffer_size(DATAGRAM_BUFFER_BYTES)
        .congestion_controller_factory(Arc::new(Congestion::default()));
    transport
}
