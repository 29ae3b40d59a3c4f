//! The parts of a URL that say where a page or a server is.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

/// A machine, as a URL names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Host {
    Ip(IpAddr),
    /// In lower case.
    Name(String),
}

/// Where a page comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    scheme: String,
    pub(super) host: Host,
    /// `None` for the scheme's own.
    port: Option<u16>,
}

impl Host {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        if let Some(inner) = text.strip_prefix('[') {
            let ip: Ipv6Addr = inner.strip_suffix(']')?.parse().ok()?;
            Some(Self::Ip(ip.into()))
        } else if let Ok(ip) = text.parse() {
            Some(Self::Ip(ip))
        } else {
            let is_name = (1..=253).contains(&text.len()) && text.bytes().all(is_in_name);
            is_name.then(|| Self::Name(text.to_ascii_lowercase()))
        }
    }

    /// `HOST` or `HOST:PORT`.
    pub(super) fn with_port(text: &str) -> Option<(Self, Option<u16>)> {
        if let Some(host) = Self::parse(text) {
            return Some((host, None));
        }
        let (host, port) = text.rsplit_once(':')?;
        Some((Self::parse(host)?, Some(port.parse().ok()?)))
    }

    pub(super) fn is_loopback(&self) -> bool {
        match self {
            Self::Ip(ip) => ip.is_loopback(),
            Self::Name(name) => name == "localhost",
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ip(IpAddr::V6(ip)) => write!(f, "[{ip}]"),
            Self::Ip(ip) => ip.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl Origin {
    /// The origin of any URL.
    pub(crate) fn parse(url: &str) -> Option<Self> {
        let (scheme, rest) = url.split_once("://")?;
        let (host, port) = Host::with_port(rest.split(['/', '?', '#']).next()?)?;
        let scheme = scheme.to_ascii_lowercase();
        let port = port.filter(|&port| !matches!((&*scheme, port), ("http", 80) | ("https", 443)));
        Some(Self { scheme, host, port })
    }
}

#[test]
fn a_page_s_url_stands_for_its_origin() {
    let origin = |url| Origin::parse(url).unwrap();
    assert_eq!(
        origin("HTTPS://Me.Example:443/game/#x"),
        origin("https://me.example")
    );
    assert_eq!(origin("http://[0:0::1]:80"), origin("http://[::1]"));
    assert_ne!(origin("http://me.example"), origin("https://me.example"));
    assert_ne!(origin("http://a:1"), origin("http://a:2"));
    for url in ["null", "me.example", "http://", "http://a@b", "http://a:x"] {
        assert_eq!(Origin::parse(url), None, "{url}");
    }
}
