//! The links that an operator hands out.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use tilewire_channel::Fingerprint;

use super::host::Host;

/// A machine that runs containers has dozens of networks.
const MAX_NETWORKS: usize = 4;

pub(super) struct Endpoint {
    pub(super) host: Host,
    pub(super) port: u16,
}

impl Endpoint {
    /// `short_lived` is the hashes and their end, for a server with no certificate from an authority.
    pub(super) fn link(
        &self,
        has_page: bool,
        short_lived: Option<([Fingerprint; 2], Duration)>,
    ) -> String {
        let Self { host, port } = self;
        let page = match short_lived {
            _ if !has_page => "PAGE".into(),
            Some(_) => format!("http://{host}:{port}/"),
            None if *port == 443 => format!("https://{host}/"),
            None => format!("https://{host}:{port}/"),
        };
        let trust = match short_lived {
            Some(([this, next], until)) => {
                format!("hashes={this},{next}&until={}", until.as_secs())
            }
            None => "tls=1".into(),
        };
        format!("{page}#join={host}:{port}&{trust}")
    }
}

/// The addresses at which a socket that is bound to `ip` can be reached, loopback first.
pub(super) fn local_hosts(ip: IpAddr) -> Vec<Host> {
    if !ip.is_unspecified() {
        return vec![Host::Ip(ip.to_canonical())];
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let networks = interfaces
        .iter()
        .filter(|it| it.ip().is_ipv4() && it.is_oper_up())
        .filter(|it| !it.is_loopback() && !it.is_link_local())
        .map(if_addrs::Interface::ip);
    let loopback = std::iter::once(Ipv4Addr::LOCALHOST.into());
    (loopback.chain(networks.take(MAX_NETWORKS)).map(Host::Ip)).collect()
}
