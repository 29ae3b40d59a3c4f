use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

/// The addresses that count as one in a limit: an IPv4 address, or an IPv6 /64, which is what one
/// subscriber gets.
///
/// ```
/// use tilewire_channel::AddressGroup;
///
/// let group = |ip: &str| AddressGroup::of(ip.parse().unwrap());
/// assert_eq!(group("2001:db8::1"), group("2001:db8::ffff:2"));
/// assert_ne!(group("2001:db8::1"), group("2001:db8:0:1::1"));
/// assert_eq!(group("2001:db8::1").to_string(), "2001:db8::/64");
/// assert_eq!(group("::ffff:192.0.2.1").to_string(), "192.0.2.1");
/// assert!(group("::1").is_loopback() && !group("::2").is_loopback());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressGroup(IpAddr);

impl AddressGroup {
    /// The group of `ip`. An IPv4 address that is mapped into IPv6 counts as that IPv4 address.
    pub fn of(ip: IpAddr) -> Self {
        match ip.to_canonical() {
            IpAddr::V6(ip) if !ip.is_loopback() => {
                Self(Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into())
            }
            ip => Self(ip),
        }
    }

    /// Whether it is this machine's own.
    pub fn is_loopback(self) -> bool {
        self.0.is_loopback()
    }
}

impl fmt::Display for AddressGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            IpAddr::V6(ip) if !ip.is_loopback() => write!(f, "{ip}/64"),
            ip => ip.fmt(f),
        }
    }
}
