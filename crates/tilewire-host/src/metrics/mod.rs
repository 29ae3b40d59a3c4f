//! Prometheus metrics.
//!
//! A sampler asks the server for its status once a second, and writes a page. Scrapers only read
//! the latest page. So however many or slow they are, the tick does the same work.

#![expect(
    clippy::disallowed_methods,
    reason = "the age of a page reaches no world"
)]

mod endpoint;
mod page;

use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::Scope;
use std::time::Duration;

use tilewire::{Game, Host, Server, TickTime};

use self::endpoint::Endpoint;
use self::page::TickHistograms;
use crate::error::HostError;

const SAMPLE_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Metrics {
    endpoint: Endpoint,
    /// The tick only queues its times, so that it shares no lock with the sampler.
    ticks: (Sender<TickTime>, Receiver<TickTime>),
}

impl Metrics {
    /// Listens on `HOST:PORT`, or with only a port on loopback, for the rest of the process.
    pub(crate) fn bind(address: &str) -> Result<Self, HostError> {
        let address = match address.parse::<u16>() {
            Ok(port) => format!("127.0.0.1:{port}"),
            Err(_) => address.to_owned(),
        };
        let endpoint = Endpoint::bind(&address);
        Ok(Self {
            endpoint: endpoint.map_err(|error| HostError::Metrics { address, error })?,
            ticks: mpsc::channel(),
        })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.endpoint.address
    }

    pub(crate) fn watch<G: Game>(&self, server: &mut Server<G>) {
        let ticks = self.ticks.0.clone();
        server.watch_ticks(move |time| ticks.send(*time).unwrap_or_default());
        let page = page::write(&server.status(), &TickHistograms::new());
        self.endpoint.publish(page);
    }

    /// Keeps the page fresh, until the sender is dropped or the server stops.
    pub(crate) fn sample<'scope, G: Game>(
        self,
        host: &'scope Host<G>,
        scope: &'scope Scope<'scope, '_>,
    ) -> Sender<()> {
        let (keep_going, end) = mpsc::channel();
        scope.spawn(move || {
            let histograms = TickHistograms::new();
            while end.recv_timeout(SAMPLE_INTERVAL) == Err(RecvTimeoutError::Timeout)
                && let Ok(status) = host.status()
            {
                (self.ticks.1.try_iter()).for_each(|time| histograms.observe(&time));
                self.endpoint.publish(page::write(&status, &histograms));
            }
        });
        keep_going
    }
}
