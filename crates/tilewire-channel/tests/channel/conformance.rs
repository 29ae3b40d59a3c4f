use tilewire_channel::conformance::run;
use tilewire_channel::{
    Channel, Conditioned, Conditions, Limits, ListenOptions, Listener, TcpChannel, TcpListener,
    local_pair_with,
};

use crate::harness::{eventually, ms};

fn tcp_pair(limits: Limits) -> (Box<dyn Channel + Send>, TcpChannel) {
    let options = ListenOptions::new().limits(limits);
    let mut listener = TcpListener::bind_with("127.0.0.1:0", options).unwrap();
    let client = TcpChannel::connect_with(listener.local_addr(), limits);
    (eventually(|| listener.accept()), client)
}

fn conditioned<C: Channel>(channel: C) -> Conditioned<C> {
    let conditions = Conditions::new().latency(ms(1)).jitter(ms(1));
    Conditioned::new(
        channel,
        conditions.bytes_per_second(200_000_000).stalls(100, ms(3)),
    )
}

#[test]
fn local() {
    run(local_pair_with);
}

#[test]
fn tcp() {
    run(tcp_pair);
}

#[test]
fn conditioned_local() {
    run(|limits| {
        let (server, client) = local_pair_with(limits);
        (server, conditioned(client))
    });
}

#[test]
fn lossy_local_with_datagrams() {
    run(|limits| {
        let (server, client) = local_pair_with(limits);
        let conditions = Conditions::new()
            .loss(0.05)
            .duplicates(0.1)
            .bytes_per_second(200_000_000);
        (
            server,
            Conditioned::new(client.with_datagrams(), conditions),
        )
    });
}

#[test]
fn conditioned_tcp() {
    run(|limits| {
        let (server, client) = tcp_pair(limits);
        (conditioned(server), client)
    });
}

#[test]
fn conditioned_twice_at_one_end_and_once_at_the_other() {
    run(|limits| {
        let (server, client) = local_pair_with(limits);
        let perfect = Conditioned::new(server, Conditions::new());
        (perfect, conditioned(conditioned(client)))
    });
}

#[test]
#[should_panic(expected = "TooLarge")]
fn a_transport_that_ignores_its_limits_fails() {
    run(|_| local_pair_with(Limits::client().max_message_bytes(1000)));
}
