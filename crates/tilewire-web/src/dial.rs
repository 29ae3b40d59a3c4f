//! The task that makes the best link of a plan, and then drives it.

use std::cell::Cell;
use std::future::pending;
use std::time::Duration;

use futures_lite::FutureExt;
use tilewire_channel::{Ending, LinkKind, Privacy};

use crate::link::Link;
use crate::page;
use crate::plan::Plan;
use crate::websocket::Socket;
use crate::webtransport::Session;

/// How long WebTransport has before `wss` is tried beside it. A handshake takes four round trips.
const HEAD_START: Duration = Duration::from_secs(1);
const STEP: Duration = Duration::from_millis(50);

enum Carrier {
    WebTransport(Session),
    WebSocket(Socket),
}

pub(crate) async fn run(plan: Plan, link: Link) {
    let timeout = link.lock().protocol.limits().get_connect_timeout();
    let Some((carrier, privacy)) = dial(&plan, timeout).await else {
        let advice = plan.advice(page::date(), &page::location("origin"));
        return link.report(|protocol| protocol.abort(Ending::Unreachable(advice).into()));
    };
    let carry = async {
        match carrier {
            Carrier::WebTransport(session) => {
                link.establish(LinkKind::WebTransport, privacy);
                session.carry(&link).await;
            }
            Carrier::WebSocket(socket) => {
                link.establish(LinkKind::WebSocket, privacy);
                socket.carry(&link).await;
            }
        }
    };
    carry.or(link.keep_time()).or(link.finished()).await;
    // The last write may be what finished it, and the game has not heard of that.
    link.report(|_| {});
}

/// The first link that opens. Dropping the other attempt closes it.
async fn dial(plan: &Plan, timeout: Duration) -> Option<(Carrier, Privacy)> {
    let no_webtransport = Cell::new(plan.webtransport.is_none());
    let no_websocket = Cell::new(plan.websocket.is_none());
    let webtransport = async {
        if let Some(route) = &plan.webtransport {
            match Session::open(&route.url, &plan.address.hashes).await {
                Ok(session) => return Some((Carrier::WebTransport(session), route.privacy)),
                Err(error) => log::warn!("no WebTransport: {}", page::describe(&error)),
            }
        }
        no_webtransport.set(true);
        pending().await
    };
    let websocket = async {
        if let Some(route) = &plan.websocket {
            // Plain `ws` costs the player their saved name, so it is a last resort.
            let is_private = route.privacy.is_private();
            let head_start = if is_private { HEAD_START } else { timeout };
            wait(head_start.min(timeout / 2), || no_webtransport.get()).await;
            // A new link is better than playing on as a guest.
            if !plan.has_expired(page::date())
                && let Ok(socket) = Socket::open(&route.url).await
            {
                return Some((Carrier::WebSocket(socket), route.privacy));
            }
        }
        no_websocket.set(true);
        pending().await
    };
    let give_up = async {
        wait(timeout, || no_webtransport.get() && no_websocket.get()).await;
        None
    };
    webtransport.or(websocket).or(give_up).await
}

/// Counts steps and not the clock: a page that is busy loading hears nothing of its connections,
/// and that time must not count against them.
async fn wait(mut duration: Duration, is_over: impl Fn() -> bool) {
    while !is_over() && !duration.is_zero() {
        page::sleep(STEP).await;
        duration = duration.saturating_sub(STEP);
    }
}
