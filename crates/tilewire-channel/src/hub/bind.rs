use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

use crate::{Hub, ListenOptions, TcpListener};

impl Hub {
    /// Opens the hub to the network, as [`TcpListener::bind`] does, and returns the address with its
    /// real port. A hub may be bound to several addresses.
    pub fn bind(&mut self, address: impl ToSocketAddrs) -> io::Result<SocketAddr> {
        self.bind_with(address, ListenOptions::new())
    }

    /// [`bind`](Self::bind) with other caps and limits.
    pub fn bind_with(
        &mut self,
        address: impl ToSocketAddrs,
        options: ListenOptions,
    ) -> io::Result<SocketAddr> {
        let listener = TcpListener::bind_with(address, options)?;
        let bound = listener.local_addr();
        self.attach(listener);
        Ok(bound)
    }

    /// Drops every listener that has a network address. The ports are free on return, and those
    /// who are connected stay.
    pub fn unbind(&mut self) {
        self.accept();
        self.listeners
            .retain(|_, listener| listener.local_addr().is_none());
    }
}
