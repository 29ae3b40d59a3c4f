//! What a link says about a server.

use std::net::Ipv6Addr;
use std::str::FromStr;
use std::time::Duration;

use tilewire_channel::Fingerprint;

const MAX_HASHES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    /// As a URL has it: in lower case, and an IPv6 address in brackets.
    pub(crate) host: String,
    pub(crate) port: u16,
    /// The server's short-lived certificates, if it has none from an authority.
    pub(crate) hashes: Vec<Fingerprint>,
    /// When the last of those ends, since 1970.
    pub(crate) until: Option<Duration>,
    /// Whether the server has a certificate from an authority.
    pub(crate) has_tls: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum AddressError {
    #[error("this names no server. Use HOST:PORT, or the whole link that the server printed")]
    NoServer,
    #[error("the link is damaged or cut short at \"{0}=\". Copy the whole link again")]
    Damaged(&'static str),
    #[error(
        "a browser cannot check the fingerprint in this address. Use the link that the server \
         printed after \"play in a browser\""
    )]
    Native,
}

/// The value of `key` in a link, or in the fragment of one.
pub(crate) fn field<'a>(link: &'a str, key: &str) -> Option<&'a str> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    (fragment.split('&')).find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

impl FromStr for Address {
    type Err = AddressError;

    /// Takes a whole link, its fragment, or `HOST:PORT`.
    fn from_str(text: &str) -> Result<Self, AddressError> {
        let link = &unescape(text.trim());
        let (host, port) = match (field(link, "join"), link.split_once('#')) {
            (Some(server), _) => parse_server(server).ok_or(AddressError::Damaged("join"))?,
            (None, Some((_, key))) if key.parse::<Fingerprint>().is_ok() => {
                return Err(AddressError::Native);
            }
            (None, _) => parse_server(link).ok_or(AddressError::NoServer)?,
        };
        let hashes = field(link, "hashes").map_or(Some(Vec::new()), parse_hashes);
        let until = field(link, "until").map(str::parse).transpose();
        Ok(Self {
            host,
            port,
            hashes: hashes.ok_or(AddressError::Damaged("hashes"))?,
            until: (until.map_err(|_| AddressError::Damaged("until"))?).map(Duration::from_secs),
            has_tls: field(link, "tls") == Some("1"),
        })
    }
}

/// Mail and chat programs escape a link's punctuation.
fn unescape(link: &str) -> String {
    let escapes = [("%2c", ","), ("%3a", ":"), ("%5b", "["), ("%5d", "]")];
    let replace = |link: String, (escape, mark)| link.replace(escape, mark);
    escapes.into_iter().fold(link.to_ascii_lowercase(), replace)
}

fn parse_server(text: &str) -> Option<(String, u16)> {
    let (host, port) = text.rsplit_once(':')?;
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_');
    let host = match host.strip_prefix('[') {
        Some(ip) => format!("[{}]", ip.strip_suffix(']')?.parse::<Ipv6Addr>().ok()?),
        None if !host.is_empty() && host.chars().all(is_in_name) => host.into(),
        None => return None,
    };
    Some((host, port.parse().ok().filter(|&port| port != 0)?))
}

fn parse_hashes(list: &str) -> Option<Vec<Fingerprint>> {
    let hashes: Option<Vec<_>> = list.split(',').map(|hash| hash.parse().ok()).collect();
    hashes.filter(|hashes| hashes.len() <= MAX_HASHES)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Address, AddressError> {
        text.parse()
    }

    #[test]
    fn a_link_its_fragment_and_an_escaped_copy_name_one_server() {
        let (a, b) = ("aa".repeat(32), "bb".repeat(32));
        let expected = Ok(Address {
            host: "[2001:db8::1]".into(),
            port: 7777,
            hashes: [[0xaa; 32], [0xbb; 32]].map(Fingerprint::from_bytes).into(),
            until: Some(Duration::from_secs(9)),
            has_tls: false,
        });
        let fragment = format!("name=Zoë&join=[2001:DB8:0::1]:7777&hashes={a},{b}&until=9");
        let escaped = (fragment.replace(',', "%2C").replace(':', "%3A"))
            .replace('[', "%5B")
            .replace(']', "%5d");
        let link = format!(" https://example.org/?join=other:1#{fragment}\n");
        for text in [&link, &format!("#{fragment}"), &fragment, &escaped] {
            assert_eq!(parse(text), expected, "{text}");
        }
    }

    #[test]
    fn a_bare_address_is_a_link_that_says_nothing_more() {
        assert_eq!(parse("Example.org:80"), parse("#join=example.org:80"));
        assert!(!parse("example.org:80").unwrap().has_tls);
        assert!(parse("#join=example.org:80&tls=1").unwrap().has_tls);
    }

    #[test]
    fn a_bad_link_names_its_bad_part() {
        let hash = "aa".repeat(32);
        for text in ["", "example.org", "http://example.org:80/", "a:0", "::1:80"] {
            assert_eq!(parse(text), Err(AddressError::NoServer), "{text}");
        }
        for (text, part) in [
            ("#join=a:65536", "join"),
            ("#join=a@b:1", "join"),
            ("#join=a/?name=b:1", "join"),
            ("#join=a:1&hashes=", "hashes"),
            (&format!("#join=a:1&hashes={hash},aa"), "hashes"),
            (
                &format!("#join=a:1&hashes={}", [&*hash; 9].join(",")),
                "hashes",
            ),
            ("#join=a:1&until=soon", "until"),
        ] {
            assert_eq!(parse(text), Err(AddressError::Damaged(part)), "{text}");
        }
        assert_eq!(parse(&format!("a:1#{hash}")), Err(AddressError::Native));
    }
}
