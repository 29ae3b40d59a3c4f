use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex};
use std::task::Waker;

use mio::Token;
use mio::net::{TcpListener, TcpStream};

use super::ListenOptions;
use super::connection::SharedConnection;
use crate::lock::lock;
use crate::{Disconnect, Limits};

/// How many more sockets than `max_connections` may be busy saying why they were closed.
const EXTRA_CLOSING: usize = 256;
/// The same for `max_per_address`, or one address could use up the process's descriptors.
const EXTRA_CLOSING_PER_ADDRESS: usize = 16;

/// The network thread's half of a listener: the socket, and who may come in.
pub(super) struct Acceptor {
    // Dropped before `arrivals`, whose end tells the listener that the port is free.
    pub(super) socket: TcpListener,
    arrivals: SyncSender<SharedConnection>,
    owner: Arc<Mutex<Owner>>,
    options: ListenOptions,
    admitted: BTreeMap<Token, IpAddr>,
    /// Keeps a run of failed accepts to one line in the log.
    is_failing: bool,
}

/// What the listener tells its network thread.
#[derive(Debug, Default)]
pub(super) struct Owner {
    pub(super) waker: Option<Waker>,
    pub(super) has_unbound: bool,
}

impl Acceptor {
    pub(super) fn new(
        socket: TcpListener,
        arrivals: SyncSender<SharedConnection>,
        owner: Arc<Mutex<Owner>>,
        options: ListenOptions,
    ) -> Self {
        Self {
            socket,
            arrivals,
            owner,
            options,
            admitted: BTreeMap::new(),
            is_failing: false,
        }
    }

    pub(super) fn limits(&self) -> Limits {
        self.options.limits
    }

    pub(super) fn backlog(&self) -> usize {
        self.options.backlog.into()
    }

    /// The oldest of the `closing` sockets that are too many, now that one from `ip` is among them.
    pub(super) fn surplus(&self, closing: &BTreeMap<Token, IpAddr>, ip: IpAddr) -> Option<Token> {
        let cap = self.options.max_per_address;
        let cap = cap.saturating_add(EXTRA_CLOSING_PER_ADDRESS);
        if !self.is_exempt(ip) && count_from(ip, closing) > cap {
            closing.keys().copied().find(|token| closing[token] == ip)
        } else if closing.len() > self.options.max_connections.saturating_add(EXTRA_CLOSING) {
            closing.keys().copied().next()
        } else {
            None
        }
    }

    pub(super) fn is_unbound(&self) -> bool {
        lock(&self.owner).has_unbound
    }

    pub(super) fn accept(&mut self) -> io::Result<Option<(TcpStream, SocketAddr)>> {
        loop {
            match self.socket.accept() {
                Ok((stream, mut address)) => {
                    address.set_ip(address.ip().to_canonical());
                    self.is_failing = false;
                    return Ok(Some((stream, address)));
                }
                Err(error) => match error.kind() {
                    ErrorKind::WouldBlock => return Ok(None),
                    ErrorKind::Interrupted | ErrorKind::ConnectionAborted => {}
                    _ => {
                        if !std::mem::replace(&mut self.is_failing, true) {
                            log::warn!("cannot accept connections for now: {error}");
                        }
                        return Err(error);
                    }
                },
            }
        }
    }

    /// Hands a new connection to the listener, or closes it with the cap that it would pass.
    pub(super) fn admit(&mut self, token: Token, ip: IpAddr, connection: &SharedConnection) {
        let handed_over = self.check_caps(ip).and_then(|()| {
            let sent = self.arrivals.try_send(Arc::clone(connection));
            sent.map_err(|_| Disconnect::ServerFull)
        });
        if let Err(reason) = handed_over {
            return lock(connection).protocol.close(reason);
        }
        self.admitted.insert(token, ip);
        let waker = lock(&self.owner).waker.clone();
        if let Some(waker) = waker {
            waker.wake();
        }
    }

    pub(super) fn release(&mut self, token: Token) {
        self.admitted.remove(&token);
    }

    fn check_caps(&self, ip: IpAddr) -> Result<(), Disconnect> {
        if self.admitted.len() >= self.options.max_connections {
            return Err(Disconnect::ServerFull);
        }
        let cap = self.options.max_per_address;
        if !self.is_exempt(ip) && count_from(ip, &self.admitted) >= cap {
            let cause = format!("too many connections from {ip}: the limit is {cap}");
            return Err(Disconnect::Refused(cause));
        }
        Ok(())
    }

    fn is_exempt(&self, ip: IpAddr) -> bool {
        self.options.exempt_loopback && ip.is_loopback()
    }
}

fn count_from(ip: IpAddr, sockets: &BTreeMap<Token, IpAddr>) -> usize {
    sockets.values().filter(|&&other| other == ip).count()
}
