//! Which links to try, and what to tell the player when none works. A browser hides the cause of a
//! failed connection from the page, so the advice rests on what the link and the page say.

use std::time::Duration;

use sha2::{Digest, Sha256};
use tilewire_channel::{Fingerprint, Privacy};

use crate::address::Address;

/// What the browser lets this page do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Abilities {
    pub(crate) has_webtransport: bool,
    /// Such a page may not use plain `ws`.
    pub(crate) is_https: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Route {
    pub(crate) url: String,
    pub(crate) privacy: Privacy,
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) address: Address,
    pub(crate) webtransport: Option<Route>,
    pub(crate) websocket: Option<Route>,
    abilities: Abilities,
}

impl Plan {
    pub(crate) fn new(address: Address, abilities: Abilities) -> Self {
        let Address { host, port, .. } = &address;
        let hashes: Vec<_> = address.hashes.iter().map(ToString::to_string).collect();
        // The query says whom the page believes it has reached, and the server refuses if that is
        // not itself. A login signs the same, so another server cannot pass it on.
        let (key, value) = match hashes.is_empty() {
            true => ("name", host.clone()),
            false => ("hashes", hashes.join(",")),
        };
        let peer = Sha256::digest(format!("tilewire {key} {value}"));
        let encrypted = |scheme| Route {
            url: format!("{scheme}://{host}:{port}/tilewire?{key}={value}"),
            privacy: Privacy::Certified(Fingerprint::from_bytes(peer.into())),
        };
        let websocket = match address.has_tls || abilities.is_https {
            // Only WebTransport accepts a certificate by its hash.
            true => hashes.is_empty().then(|| encrypted("wss")),
            false => Some(Route {
                url: format!("ws://{host}:{port}/tilewire"),
                privacy: Privacy::Open,
            }),
        };
        Self {
            webtransport: abilities.has_webtransport.then(|| encrypted("https")),
            websocket,
            address,
            abilities,
        }
    }

    /// The privacy before any link is made.
    pub(crate) fn privacy(&self) -> Privacy {
        match (&self.webtransport, &self.websocket) {
            (None, Some(route)) if route.privacy == Privacy::Open => Privacy::Open,
            _ => Privacy::Pending,
        }
    }

    /// Whether age explains a failure of WebTransport, at the time `now` since 1970.
    pub(crate) fn has_expired(&self, now: Duration) -> bool {
        self.webtransport.is_some() && self.address.until.is_some_and(|until| now > until)
    }

    /// What to tell the player of a page at `origin` when no link could be made.
    pub(crate) fn advice(&self, now: Duration, origin: &str) -> String {
        let Address { host, port, .. } = &self.address;
        let unreachable = |forwarded| {
            format!(
                "cannot reach {host}:{port}. Check that the server runs, that its port is open for \
                 {forwarded}, and that it allows this page (--web-origin {origin})"
            )
        };
        let is_plain = self.address.hashes.is_empty() && !self.address.has_tls;
        match (&self.webtransport, &self.websocket) {
            _ if self.has_expired(now) => "this link has expired. Ask for a new one: the server \
                prints it. If it is new, check this computer's clock"
                .into(),
            (None, None) => "this server needs WebTransport, which this browser lacks. Use a \
                current Chrome, Edge or Firefox, or ask the server's operator for a certificate"
                .into(),
            _ if is_plain && self.abilities.is_https => format!(
                "an https page cannot join a plain server, and {host}:{port} shows no certificate \
                 that this browser trusts. If it runs, use the whole link that it printed"
            ),
            (_, None) => unreachable("UDP") + ". A link also ends when the server loses its key",
            _ if self.address.has_tls => {
                unreachable("TCP") + ". Its certificate must be one that this browser trusts"
            }
            _ => unreachable("TCP"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TLS: &str = "#join=example.org:1&tls=1";
    const BARE: &str = "example.org:1";

    fn with_hashes() -> String {
        let [a, b] = ["a", "b"].map(|digit| digit.repeat(64));
        format!("#join=example.org:1&hashes={a},{b}&until=100")
    }

    fn plan(link: &str, has_webtransport: bool, is_https: bool) -> Plan {
        let abilities = Abilities {
            has_webtransport,
            is_https,
        };
        Plan::new(link.parse().unwrap(), abilities)
    }

    #[test]
    fn plain_ws_is_tried_only_where_neither_the_link_nor_the_page_asks_for_tls() {
        let hashes = &*with_hashes();
        let wss = Some("wss://example.org:1/tilewire?name=example.org");
        let ws = Some("ws://example.org:1/tilewire");
        for (link, is_https, expected) in [
            (TLS, false, wss),
            (TLS, true, wss),
            (BARE, false, ws),
            (BARE, true, wss),
            (hashes, false, ws),
            (hashes, true, None),
        ] {
            let websocket = plan(link, true, is_https).websocket;
            assert_eq!(websocket.map(|route| route.url).as_deref(), expected);
        }
        assert_eq!(plan(hashes, false, false).privacy(), Privacy::Open);
        assert_eq!(plan(hashes, true, false).privacy(), Privacy::Pending);
        assert_eq!(plan(TLS, false, false).privacy(), Privacy::Pending);
    }

    #[test]
    fn a_login_is_bound_to_the_whole_list_of_hashes_or_to_the_name() {
        let privacy = |link| plan(link, true, true).webtransport.unwrap().privacy;
        let certified = |hash: &str| Privacy::Certified(hash.parse().unwrap());
        let of_list = "5a7b5fcbf8b36c06792407c16cdec8c550db01bcab0769a44859bb5cea2a4312";
        let of_name = "0d9828bca82c034eb691b76d0a90e71d85ea97b1cb7372ef1d909a670a59c999";
        let hashes = with_hashes();
        assert_eq!(privacy(&hashes), certified(of_list));
        assert_eq!(privacy(TLS), certified(of_name));
    }

    #[test]
    fn the_advice_fits_the_link_and_the_page() {
        let hashes = &*with_hashes();
        for (plan, now, expected) in [
            (plan(hashes, true, true), 101, "expired"),
            (plan(hashes, true, true), 100, "open for UDP"),
            (plan(hashes, false, true), 101, "needs WebTransport"),
            (plan(hashes, false, false), 101, "open for TCP"),
            (plan(BARE, true, true), 0, "an https page cannot"),
            (plan(TLS, true, true), 0, "--web-origin https://page"),
        ] {
            let advice = plan.advice(Duration::from_secs(now), "https://page");
            assert!(advice.contains(expected), "{advice}");
        }
    }
}
