use std::task::Waker;
use std::time::Duration;

use tilewire_channel::{Channel, Disconnect, Ending, Frame, Limits, Privacy, Protocol};
use tilewire_channel::{SendError, SendOptions, Stats};

use crate::link::Link;
use crate::plan::{Abilities, Plan};
use crate::{dial, page};

/// How a [`WebChannel`] connects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConnectOptions {
    limits: Limits,
    udp: bool,
}

impl Default for ConnectOptions {
    fn default() -> Self {
        Self {
            limits: Limits::client(),
            udp: true,
        }
    }
}

impl ConnectOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The limits of the connection. Default: [`Limits::client`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Whether WebTransport is tried. Without it the link is a WebSocket, and has no datagrams.
    /// Default: `true`.
    #[must_use]
    pub fn udp(self, udp: bool) -> Self {
        Self { udp, ..self }
    }
}

/// A page's end of a link: WebTransport, or else `wss`, or else plain `ws`.
///
/// The browser's events drive it, so it answers pings while the tab is hidden. What arrives
/// meanwhile waits to be received, up to [`Limits::max_queued_bytes`]; more ends the link as too
/// slow. Dropping the channel closes it with [`Disconnect::Quit`].
#[derive(Debug)]
pub struct WebChannel {
    link: Link,
    payload: Vec<u8>,
}

impl WebChannel {
    /// Starts to connect, and returns at once. The address is the link that a server printed, the
    /// part of it from `#` on, or `HOST:PORT`.
    ///
    /// Sends are queued until a link is made. The privacy is [`Privacy::Pending`] until then, unless
    /// plain `ws` is the only choice. If none can be made, `receive` gives [`Disconnect::Refused`]
    /// with advice for the player.
    pub fn connect(address: impl ToString) -> Self {
        Self::connect_with(address, ConnectOptions::new())
    }

    /// [`connect`](Self::connect) with other options.
    pub fn connect_with(address: impl ToString, options: ConnectOptions) -> Self {
        let link = Link::new(options.limits);
        let abilities = Abilities {
            has_webtransport: options.udp && page::global("WebTransport").is_function(),
            // The origin of a worker that was made from a blob says so too; its protocol does not.
            is_https: page::location("origin").starts_with("https:"),
        };
        match address.to_string().parse() {
            Ok(address) => {
                let plan = Plan::new(address, abilities);
                link.lock().privacy = plan.privacy();
                wasm_bindgen_futures::spawn_local(dial::run(plan, link.clone()));
            }
            Err(error) => {
                (link.lock().protocol).abort(Ending::BadAddress(format!("{error}")).into())
            }
        }
        Self {
            link,
            payload: Vec::new(),
        }
    }

    /// Makes a change that the driver acts on, as soon as the page's present callback returns.
    fn drive(&self, change: impl FnOnce(&mut Protocol)) {
        let mut state = self.link.lock();
        change(&mut state.protocol);
        state.driver.wake_by_ref();
    }
}

impl Channel for WebChannel {
    fn send_with(&mut self, message: Frame<'_>, options: SendOptions) -> Result<(), SendError> {
        let sent = self.link.lock().protocol.send_with(message, options);
        if let Err(SendError::QueueFull { .. }) = sent {
            self.flush();
        }
        sent
    }

    fn max_unreliable_bytes(&self) -> Option<usize> {
        self.link.lock().protocol.max_unreliable_bytes()
    }

    fn flush(&mut self) {
        self.drive(Protocol::flush);
    }

    fn poll(&mut self, _now: Duration) {}

    fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
        Ok(self.receive_with()?.map(|(message, _)| message))
    }

    fn receive_with(&mut self) -> Result<Option<(Frame<'_>, SendOptions)>, Disconnect> {
        let mut state = self.link.lock();
        if !state.protocol.wants_input() {
            state.driver.wake_by_ref();
        }
        let Some((message, options)) = state.protocol.receive_with()? else {
            self.payload.clear();
            self.payload.shrink_to(Frame::MAX_PAYLOAD_BYTES);
            return Ok(None);
        };
        message.payload.clone_into(&mut self.payload);
        Ok(Some((Frame::new(message.id, &self.payload), options)))
    }

    fn queued_bytes(&self) -> usize {
        self.link.lock().protocol.queued_bytes()
    }

    fn close(&mut self, reason: Disconnect) {
        self.drive(|protocol| protocol.close(reason));
    }

    fn is_finished(&self) -> bool {
        self.link.lock().protocol.is_finished()
    }

    fn stats(&self) -> Stats {
        let state = self.link.lock();
        let mut stats = state.protocol.stats();
        stats.link = state.kind;
        stats
    }

    fn limits(&self) -> Limits {
        *self.link.lock().protocol.limits()
    }

    fn relay_pings(&mut self) {
        self.link.lock().protocol.relay_pings();
    }

    fn set_waker(&mut self, waker: &Waker) {
        self.link.lock().game.clone_from(waker);
    }

    fn privacy(&self) -> Privacy {
        self.link.lock().privacy
    }
}

impl Drop for WebChannel {
    fn drop(&mut self) {
        self.close(Disconnect::Quit);
    }
}

const _: fn(WebChannel) -> Box<dyn Channel + Send + Sync> = |channel| Box::new(channel);
