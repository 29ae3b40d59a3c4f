use std::io;
#[cfg(feature = "browsers")]
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use quinn_proto::{
    Connection, ConnectionError, ConnectionEvent, Dir, Event, StreamEvent, StreamId, Transmit,
    VarInt, WriteError,
};
use tilewire_channel::driver::Next;
use tilewire_channel::{Loss, Privacy, Protocol};

use super::congestion::Congestion;
use super::datagrams::{self, DatagramQueue};
use super::pacer::StreamPacer;
use super::sizes::SERVER_WINDOW;
#[cfg(feature = "browsers")]
use crate::web::{http3, http3::WebTransport, site::Site};

/// What a stranger may send in all. quinn keeps whole packets for the sake of one byte in them.
const MAX_STRANGER_BYTES: usize = 32 * 1024;
const LOSS_INTERVAL: Duration = Duration::from_millis(250);

/// One QUIC connection under one [`Protocol`], with no socket and no clock.
///
/// Give it each [packet](Self::handle_packet), then let it [`read`](Self::read), and
/// [`write`](Self::write), which says when to come back.
#[derive(Debug)]
pub(super) struct Session {
    pub(super) connection: Connection,
    /// The one stream, once the client has opened it.
    stream: Option<StreamId>,
    is_readable: bool,
    has_ended_stream: bool,
    /// The bytes that have come from a peer that the server has not admitted. `None` once it has.
    stranger_bytes: Option<usize>,
    datagrams: DatagramQueue,
    pacer: StreamPacer,
    loss: LossMeter,
    /// What comes before each datagram, and the code that QUIC closes with.
    datagram_prefix: &'static [u8],
    close_code: u32,
    /// Kept until the handshake says whether the peer is a browser.
    #[cfg(feature = "browsers")]
    site: Option<Arc<Site>>,
    #[cfg(feature = "browsers")]
    browser: Option<Box<WebTransport>>,
}

#[derive(Debug)]
struct LossMeter {
    loss: Loss,
    due: Instant,
    sent: u64,
    lost: u64,
}

impl Session {
    pub(super) fn new(connection: Connection, now: Instant) -> Self {
        Self {
            stranger_bytes: connection.side().is_server().then_some(0),
            connection,
            stream: None,
            is_readable: false,
            has_ended_stream: false,
            datagrams: DatagramQueue::default(),
            pacer: StreamPacer::new(now),
            loss: LossMeter {
                loss: Loss::default(),
                due: now,
                sent: 0,
                lost: 0,
            },
            datagram_prefix: &[],
            close_code: 0,
            #[cfg(feature = "browsers")]
            site: None,
            #[cfg(feature = "browsers")]
            browser: None,
        }
    }

    /// Speaks WebTransport if the peer asks for it, and there is a site.
    #[cfg(feature = "browsers")]
    pub(super) fn with_site(self, site: Option<Arc<Site>>) -> Self {
        Self { site, ..self }
    }

    /// How private the link is, if it is a browser's.
    pub(super) fn browser_privacy(&self) -> Option<Privacy> {
        #[cfg(feature = "browsers")]
        if let Some(browser) = &self.browser {
            return browser.link().map(|(_, privacy)| privacy);
        }
        None
    }

    /// Whether the handshake is done and the stream is open.
    pub(super) fn is_established(&self) -> bool {
        self.stream.is_some()
    }

    pub(super) fn loss(&self) -> Loss {
        self.loss.loss
    }

    pub(super) fn handle_packet(&mut self, packet: ConnectionEvent, bytes: usize) {
        if let Some(total) = &mut self.stranger_bytes {
            *total = total.saturating_add(bytes);
        }
        if self
            .stranger_bytes
            .is_none_or(|total| total <= MAX_STRANGER_BYTES)
        {
            self.connection.handle_event(packet);
        }
    }

    /// Acts on the timers and on what has come, as far as that needs no protocol.
    pub(super) fn advance(&mut self, now: Instant) -> io::Result<()> {
        if self.connection.poll_timeout().is_some_and(|due| due <= now) {
            self.connection.handle_timeout(now);
        }
        while let Some(event) = self.connection.poll() {
            #[cfg(feature = "browsers")]
            if self.is_for_browser(&event)? {
                continue;
            }
            match event {
                Event::Connected if self.connection.side().is_client() => {
                    let stream = self.connection.streams().open(Dir::Bi);
                    self.stream = Some(
                        stream.ok_or_else(|| io::Error::other("the server allows no stream"))?,
                    );
                }
                Event::Stream(StreamEvent::Opened { .. }) => {
                    self.stream = self
                        .stream
                        .or_else(|| self.connection.streams().accept(Dir::Bi));
                    self.is_readable = true;
                }
                Event::Stream(StreamEvent::Readable { .. }) => self.is_readable = true,
                Event::ConnectionLost {
                    reason: ConnectionError::ApplicationClosed(_),
                } => {
                    return Err(io::Error::other("the other end went away"));
                }
                Event::ConnectionLost { reason } => return Err(io::Error::other(reason)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Deals with an event if it is about HTTP/3, and says so.
    #[cfg(feature = "browsers")]
    fn is_for_browser(&mut self, event: &Event) -> io::Result<bool> {
        if let Event::Connected = event
            && let Some(site) = self.site.take()
            && let Some(browser) = WebTransport::start(site, &mut self.connection)?
        {
            self.browser = Some(Box::new(browser));
            (self.datagram_prefix, self.close_code) = (http3::DATAGRAM_PREFIX, http3::NO_ERROR);
        }
        let Some(browser) = &mut self.browser else {
            return Ok(false);
        };
        match event {
            Event::Stream(StreamEvent::Readable { id }) if Some(*id) == self.stream => Ok(false),
            Event::Stream(StreamEvent::Opened { .. } | StreamEvent::Readable { .. }) => {
                let advanced = browser.advance(&mut self.connection);
                self.stream = browser.link().map(|(stream, _)| stream);
                self.is_readable = true;
                advanced.map(|()| true)
            }
            _ => Ok(false),
        }
    }

    pub(super) fn read(&mut self, protocol: &mut Protocol, now: Instant) -> io::Result<Next> {
        self.advance(now)?;
        if !self.is_established() {
            return Ok(Next::Wait);
        }
        if protocol.max_unreliable_bytes().is_none() {
            protocol.set_max_unreliable_bytes(datagrams::max_payload_bytes(
                &mut self.connection,
                self.datagram_prefix,
            ));
        }
        if self.stranger_bytes.is_some() && protocol.input_allowance() == usize::MAX {
            self.stranger_bytes = None;
            self.connection.set_receive_window(SERVER_WINDOW.into());
        }
        self.loss.update(&self.connection, now);
        // The stream goes first, so that a datagram does not overtake what was sent before it in
        // the same flush. Behind a close frame it is dropped, as it may be.
        let next = self.read_stream(
            protocol,
            protocol.limits().get_read_budget_bytes(),
            Protocol::input_room,
        )?;
        while let Some(datagram) = self.connection.datagrams().recv() {
            if let Some(message) = datagram
                .strip_prefix(self.datagram_prefix)
                .and_then(datagrams::parse)
            {
                protocol.feed_datagram(message);
            }
        }
        Ok(next)
    }

    /// Reads all that came before the connection was lost, since the reason may be in it.
    pub(super) fn salvage(&mut self, protocol: &mut Protocol) {
        self.is_readable = true;
        self.read_stream(protocol, usize::MAX, Protocol::input_allowance)
            .ok();
    }

    /// Hands `send` every packet that may leave now.
    pub(super) fn write(
        &mut self,
        protocol: &mut Protocol,
        now: Instant,
        buffer: &mut Vec<u8>,
        mut send: impl FnMut(&Transmit, &[u8]),
    ) -> io::Result<Next> {
        while let Some(message) = protocol.take_datagram() {
            self.datagrams.push(self.datagram_prefix, message, now);
        }
        let next = self.write_stream(protocol, now)?;
        self.transmit(now, buffer, &mut send);
        Ok(next.min(self.connection.poll_timeout().into()))
    }

    /// Hands `send` what quinn has to send, with the datagrams that fit.
    pub(super) fn transmit(
        &mut self,
        now: Instant,
        buffer: &mut Vec<u8>,
        mut send: impl FnMut(&Transmit, &[u8]),
    ) {
        loop {
            let fed = self.datagrams.feed(&mut self.connection, now);
            self.pacer.count_datagram(fed, now);
            buffer.clear();
            match self.connection.poll_transmit(now, 1, buffer) {
                Some(transmit) => send(&transmit, &buffer[..transmit.size]),
                None => return,
            }
        }
    }

    /// Ends the connection at once. The reason, if there is one, has travelled on the stream.
    pub(super) fn close(
        &mut self,
        now: Instant,
        buffer: &mut Vec<u8>,
        mut send: impl FnMut(&Transmit, &[u8]),
    ) {
        if !self.connection.is_closed() {
            self.connection
                .close(now, VarInt::from_u32(self.close_code), Bytes::new());
        }
        // Twice, since nobody stays to repeat it.
        self.transmit(now, buffer, |transmit, packet| {
            (0..2).for_each(|_| send(transmit, packet))
        });
    }

    fn read_stream(
        &mut self,
        protocol: &mut Protocol,
        mut budget: usize,
        room: fn(&Protocol) -> usize,
    ) -> io::Result<Next> {
        let Some(id) = self.stream.filter(|_| self.is_readable) else {
            return Ok(Next::Wait);
        };
        let mut stream = self.connection.recv_stream(id);
        let Ok(mut chunks) = stream.read(true) else {
            // Its end has been read already.
            self.is_readable = false;
            return Ok(Next::Wait);
        };
        while self.is_readable && room(protocol) > 0 {
            if budget == 0 {
                return Ok(Next::Again);
            }
            match chunks.next(budget.min(room(protocol))) {
                Ok(Some(chunk)) => {
                    budget -= chunk.bytes.len();
                    protocol.feed(&chunk.bytes);
                }
                Ok(None) => {
                    self.is_readable = false;
                    protocol.feed_end();
                }
                Err(quinn_proto::ReadError::Blocked) => self.is_readable = false,
                Err(error) => return Err(io::Error::other(error)),
            }
        }
        Ok(Next::Wait)
    }

    fn write_stream(&mut self, protocol: &mut Protocol, now: Instant) -> io::Result<Next> {
        let Some(id) = self.stream else {
            return Ok(Next::Wait);
        };
        if !protocol.outgoing().is_empty() {
            let share = self
                .pacer
                .share(self.stream_window(), self.connection.rtt(), now);
            self.connection.set_send_window(share.window_bytes);
            while !protocol.outgoing().is_empty() {
                let room = match self.pacer.room(share, now) {
                    Ok(room) => room.min(protocol.outgoing().len()),
                    Err(later) => return Ok(Next::At(later)),
                };
                match self
                    .connection
                    .send_stream(id)
                    .write(&protocol.outgoing()[..room])
                {
                    Ok(count) => {
                        protocol.consume_outgoing(count);
                        self.pacer.count_written(count, share, now);
                    }
                    // The packet that makes room brings a turn.
                    Err(WriteError::Blocked) => return Ok(Next::Wait),
                    Err(error) => return Err(io::Error::other(error)),
                }
            }
        }
        if protocol.is_closed() && !std::mem::replace(&mut self.has_ended_stream, true) {
            self.connection
                .send_stream(id)
                .finish()
                .map_err(io::Error::other)?;
        }
        Ok(Next::Wait)
    }

    fn stream_window(&self) -> u64 {
        let controller = self.connection.congestion_state().clone_box().into_any();
        let congestion = controller
            .downcast::<Congestion>()
            .expect("every connection is configured with it");
        congestion.stream_window() as u64
    }
}

impl LossMeter {
    /// quinn gives only totals, so the losses of an interval are spread evenly over its packets.
    fn update(&mut self, connection: &Connection, now: Instant) {
        if now < self.due {
            return;
        }
        let path = connection.stats().path;
        let lost = path.lost_packets - self.lost;
        let sent = (path.sent_packets - self.sent).max(lost);
        for packet in 0..sent {
            self.loss
                .record((packet + 1) * lost / sent > packet * lost / sent);
        }
        (self.due, self.sent, self.lost) =
            (now + LOSS_INTERVAL, path.sent_packets, path.lost_packets);
    }
}
