//! What counts as the local network: the IPv4 subnets that this machine has an address in.

use std::net::Ipv4Addr;

use if_addrs::IfAddr;

/// A wider subnet is a tunnel's way to route everything, and no LAN.
const MIN_PREFIX_BITS: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Network {
    pub(super) own: Ipv4Addr,
    pub(super) mask: Ipv4Addr,
}

impl Network {
    /// This machine's, as they are now. One that cannot list them is on none.
    pub(super) fn all() -> Vec<Self> {
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let networks = interfaces.into_iter().filter_map(|it| match it.addr {
            IfAddr::V4(address) => Some(Self {
                own: address.ip,
                mask: address.netmask,
            }),
            IfAddr::V6(_) => None,
        });
        let is_narrow = |it: &Self| it.mask.to_bits().leading_ones() >= MIN_PREFIX_BITS;
        networks.filter(is_narrow).collect()
    }

    pub(super) fn contains(&self, address: Ipv4Addr) -> bool {
        address & self.mask == self.own & self.mask
    }

    pub(super) fn broadcast(&self) -> Ipv4Addr {
        self.own | !self.mask
    }
}
