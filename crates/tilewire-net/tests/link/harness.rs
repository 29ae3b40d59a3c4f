use std::net::SocketAddr;
use std::thread;
use std::time::Duration;

use tilewire_channel::driver::now;
use tilewire_channel::{Channel, Disconnect, Frame, Limits, ListenOptions, Listener, PacketId};
use tilewire_net::{ConnectOptions, SecureChannel, SecureListener, ServerKey};

/// Far more than any wait needs, so that only a real fault runs out of it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) type Accepted = Box<dyn Channel + Send>;

pub(crate) fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = now() + PATIENCE;
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(now() < deadline, "gave up waiting");
        thread::sleep(Duration::from_millis(1));
    }
}

pub(crate) fn listen(options: ListenOptions) -> SecureListener {
    SecureListener::bind_with("127.0.0.1:0", &ServerKey::generate(), options).unwrap()
}

pub(crate) fn accept(listener: &mut SecureListener) -> Accepted {
    eventually(|| listener.accept())
}

pub(crate) fn patient() -> ConnectOptions {
    ConnectOptions::new().limits(Limits::client().connect_timeout(PATIENCE))
}

pub(crate) fn connect(address: SocketAddr, udp: bool) -> SecureChannel {
    SecureChannel::connect_with(address, patient().udp(udp))
}

pub(crate) fn message(payload: &[u8]) -> Frame<'_> {
    Frame::new(PacketId::new(9), payload)
}

pub(crate) fn send(channel: &mut dyn Channel, payload: &[u8]) {
    channel.send(message(payload)).unwrap();
    channel.flush();
}

/// The payload of a channel's next message, or its reason.
pub(crate) fn receive(channel: &mut dyn Channel) -> Result<Vec<u8>, Disconnect> {
    eventually(|| Some(channel.receive().transpose()?.map(|m| m.payload.to_vec())))
}

pub(crate) fn talk(a: &mut dyn Channel, b: &mut dyn Channel) {
    send(a, b"there");
    assert_eq!(receive(b).unwrap(), b"there");
    send(b, b"and back");
    assert_eq!(receive(a).unwrap(), b"and back");
}
