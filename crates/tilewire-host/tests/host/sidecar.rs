//! A stand-in for the Agones sidecar, on a free loopback port.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::time::Duration;

use socket2::{Domain, Socket, Type};
use tiny_http::{Method, Request, Response, Server};

use crate::process::PATIENCE;

/// A sidecar that has its port, and refuses connections until it is [started](Self::start).
pub(crate) struct Starting(Socket);

impl Starting {
    pub(crate) fn new() -> Self {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        let any_port = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        socket.bind(&any_port.into()).unwrap();
        Self(socket)
    }

    pub(crate) fn port(&self) -> u16 {
        self.0.local_addr().unwrap().as_socket().unwrap().port()
    }

    pub(crate) fn start(self) -> Sidecar {
        self.0.listen(8).unwrap();
        Sidecar(Server::from_listener(TcpListener::from(self.0), None).unwrap())
    }
}

pub(crate) struct Sidecar(Server);

impl Sidecar {
    /// The next call, if one comes in time. It must have the form that Agones documents.
    pub(crate) fn call_within(&self, time: Duration) -> Option<Request> {
        let mut call = self.0.recv_timeout(time).unwrap()?;
        let body = std::io::read_to_string(call.as_reader()).unwrap();
        let mut headers = call.headers().iter();
        let kind = headers.find(|header| header.field.equiv("Content-Type"));
        assert_eq!(
            (call.method(), kind.unwrap().value.as_str(), &*body),
            (&Method::Post, "application/json", "{}")
        );
        Some(call)
    }

    /// The next call, which must be to `path`. Health reports before another call are passed over.
    pub(crate) fn expect(&self, path: &str) -> Request {
        loop {
            let call = self.call_within(PATIENCE).expect(path);
            if call.url() == path {
                return call;
            }
            assert_eq!(call.url(), "/health", "while waiting for {path}");
            assert_ne!(path, "/ready", "health came first");
            answer(call, 200);
        }
    }

    /// Whether the calls cease for three of the server's intervals, but for one under way.
    pub(crate) fn falls_silent(&self) -> bool {
        let next = || self.call_within(Duration::from_secs(3));
        (0..3).any(|_| next().map(|call| answer(call, 200)).is_none())
    }
}

pub(crate) fn answer(call: Request, status: u16) {
    let response = Response::from_string("{}").with_status_code(status);
    // The server may have given up on this call.
    call.respond(response).ok();
}
