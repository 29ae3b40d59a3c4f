use tilewire_channel::conformance::run;
use tilewire_channel::{Conditioned, Conditions, Limits, ListenOptions, TcpChannel};
use tilewire_net::{ConnectOptions, SecureChannel};

use crate::harness::{Accepted, PATIENCE, accept, listen};
use crate::relay::{Relay, Route};

fn pair(limits: Limits, udp: bool) -> (Accepted, SecureChannel) {
    let limits = limits.connect_timeout(PATIENCE);
    let mut listener = listen(ListenOptions::new().limits(limits));
    let client = SecureChannel::connect_with(
        listener.local_addr(),
        ConnectOptions::new().limits(limits).udp(udp),
    );
    (accept(&mut listener), client)
}

#[test]
fn quic() {
    run(|limits| pair(limits, true));
}

#[test]
fn tls() {
    run(|limits| pair(limits, false));
}

#[test]
fn plain() {
    run(|limits| {
        let mut listener = listen(ListenOptions::new().limits(limits));
        let client = TcpChannel::connect_with(listener.local_addr(), limits);
        (accept(&mut listener), client)
    });
}

#[test]
fn conditioned_quic() {
    run(|limits| {
        let (server, client) = pair(limits, true);
        (
            server,
            Conditioned::new(client, Conditions::new().loss(0.02)),
        )
    });
}

#[test]
fn quic_that_loses_packets() {
    let mut relays = Vec::new();
    run(|limits| {
        let mut listener = listen(ListenOptions::new().limits(limits));
        let relay = Relay::start(
            listener.local_addr(),
            Route {
                udp_loss: 0.02,
                tcp: false,
            },
        );
        let client =
            SecureChannel::connect_with(relay.address, ConnectOptions::new().limits(limits));
        relays = vec![relay];
        (accept(&mut listener), client)
    });
}
