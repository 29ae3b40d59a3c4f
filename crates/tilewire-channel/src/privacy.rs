use std::fmt;
use std::str::FromStr;

/// Who can read what a channel carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Privacy {
    /// Anyone on the path can read and change it.
    #[default]
    Open,
    /// The link will be encrypted, but its handshake is not done. The waker announces the change.
    Pending,
    /// Only the two ends can, though no certificate says who the server is: a local channel, or a
    /// transport that vouches for its peers itself.
    Private,
    /// The link is encrypted. At both ends this is the fingerprint of the server's certificate.
    Certified(Fingerprint),
}

impl Privacy {
    /// Whether credentials may travel on the link.
    pub fn is_private(self) -> bool {
        matches!(self, Self::Private | Self::Certified(_))
    }
}

/// Names a server: the SHA-256 hash of its certificate. As text it is 64 hexadecimal digits.
///
/// ```
/// use tilewire_channel::Fingerprint;
///
/// let fingerprint = Fingerprint::from_bytes([0x0a; 32]);
/// assert_eq!(fingerprint.to_string(), "0a".repeat(32));
/// assert_eq!("0A".repeat(32).parse(), Ok(fingerprint));
/// assert!("+a".repeat(32).parse::<Fingerprint>().is_err());
/// assert!("0a".repeat(33).parse::<Fingerprint>().is_err());
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint([u8; 32]);

/// The text is not a [`Fingerprint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a fingerprint is 64 hexadecimal digits")]
#[non_exhaustive]
pub struct ParseFingerprintError;

impl Fingerprint {
    /// The fingerprint that is this hash.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The hash.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

impl FromStr for Fingerprint {
    type Err = ParseFingerprintError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() != 64 {
            return Err(ParseFingerprintError);
        }
        let mut bytes = [0; 32];
        for (index, digit) in text.chars().enumerate() {
            let digit = digit.to_digit(16).ok_or(ParseFingerprintError)?;
            bytes[index / 2] = bytes[index / 2] << 4 | digit as u8;
        }
        Ok(Self(bytes))
    }
}
