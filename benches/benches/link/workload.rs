use std::net::SocketAddr;
use std::time::Duration;

pub(crate) const CLIENTS: usize = 200;
pub(crate) const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);
pub(crate) const UPDATE: [u8; 200] = [7; 200];

pub(crate) trait Server {
    fn bind() -> (Self, SocketAddr)
    where
        Self: Sized;

    /// Receives every input, sends each client an update, and counts the inputs that confirm one.
    fn tick(&mut self) -> usize;

    fn clients(&self) -> usize;
}

pub(crate) trait Client {
    fn connect(server: SocketAddr, index: usize) -> Self;

    /// Counts the updates that have come.
    fn receive(&mut self) -> usize;

    fn send(&mut self, input: &[u8]);
}

pub(crate) fn input(confirms: bool) -> [u8; 20] {
    [confirms.into(); 20]
}

pub(crate) fn confirmations(bytes: &[u8]) -> usize {
    usize::from(bytes == input(true))
}
