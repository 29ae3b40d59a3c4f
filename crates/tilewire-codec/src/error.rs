use std::fmt;

use crate::packet::PacketId;

/// Why a value could not be encoded, and where.
pub type EncodeError = Error<EncodeErrorKind>;

/// Why a value could not be decoded, and where.
pub type DecodeError = Error<DecodeErrorKind>;

/// A cause, with the packet and the field in which it arose: `Login.username: text is not UTF-8`.
///
/// It is the size of a pointer, and its text never holds text from the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error<Kind>(Box<Details<Kind>>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details<Kind> {
    kind: Kind,
    packet: Option<&'static str>,
    field: String,
}

impl<Kind> Error<Kind> {
    /// The cause.
    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// The name of the packet or, for a value on its own, of its outermost type.
    pub fn packet(&self) -> Option<&'static str> {
        self.0.packet
    }

    /// The path from the packet to the field, such as `entities.position`.
    pub fn field(&self) -> Option<&str> {
        Some(self.0.field.as_str()).filter(|path| !path.is_empty())
    }

    /// Records that the error arose in `field` of the type named `owner`.
    #[cold]
    #[must_use]
    pub fn in_field(mut self, owner: &'static str, field: &'static str) -> Self {
        let path = &mut self.0.field;
        if !path.is_empty() {
            path.insert(0, '.');
        }
        path.insert_str(0, field);
        self.in_packet(owner)
    }

    /// Records that the error arose in the packet, or the type, called `name`.
    #[cold]
    #[must_use]
    pub fn in_packet(mut self, name: &'static str) -> Self {
        self.0.packet = Some(name);
        self
    }
}

impl EncodeError {
    /// Refuses a value, in a hand-written [`Encode`](crate::Encode).
    #[cold]
    pub fn invalid(reason: impl fmt::Display) -> Self {
        EncodeErrorKind::Invalid(reason.to_string()).into()
    }
}

impl DecodeError {
    /// Refuses a value, in a hand-written [`Decode`](crate::Decode).
    ///
    /// The reason reaches logs, so quote any text from the input with `{:?}`.
    #[cold]
    pub fn invalid(reason: impl fmt::Display) -> Self {
        DecodeErrorKind::Invalid(reason.to_string()).into()
    }
}

impl<Kind> From<Kind> for Error<Kind> {
    #[cold]
    #[inline(never)]
    fn from(kind: Kind) -> Self {
        Self(Box::new(Details {
            kind,
            packet: None,
            field: String::new(),
        }))
    }
}

impl<Kind: fmt::Display> fmt::Display for Error<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.packet(), self.field()) {
            (Some(packet), Some(field)) => write!(f, "{packet}.{field}: {}", self.kind()),
            (Some(packet), None) => write!(f, "{packet}: {}", self.kind()),
            (None, _) => self.kind().fmt(f),
        }
    }
}

impl<Kind: std::error::Error> std::error::Error for Error<Kind> {}

/// The cause of an [`EncodeError`]. Encoding the same value again fails in the same way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeErrorKind {
    /// A string or a frame's payload has more bytes than its length can count.
    #[error("too long: {bytes} bytes, and the limit is {max}")]
    TooLong {
        /// Its size.
        bytes: usize,
        /// The largest size that fits.
        max: usize,
    },
    /// Boxes and collections lie too deep inside one another.
    #[error("nested too deeply")]
    TooDeep,
    /// The value was refused, for this reason.
    #[error("{0}")]
    Invalid(String),
}

/// The cause of a [`DecodeError`]. Decoding the same bytes again fails in the same way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeErrorKind {
    /// The bytes ended inside a value.
    #[error("truncated: needs {needed} bytes, has {left}")]
    Truncated {
        /// The size of what was being read.
        needed: usize,
        /// The bytes that were left.
        left: usize,
    },
    /// This many bytes followed the end of the value.
    #[error("bytes left over: {0}")]
    LeftOver(usize),
    /// No packet of the set has this id.
    #[error("unknown packet id {0}")]
    UnknownId(PacketId),
    /// No variant of the enum has this tag.
    #[error("unknown variant {0}")]
    UnknownVariant(u64),
    /// A string's bytes are not UTF-8.
    #[error("text is not UTF-8")]
    BadUtf8,
    /// A `bool`, or the first byte of an `Option`, is this byte instead of 0 or 1.
    #[error("bad bool: {0} is neither 0 nor 1")]
    BadBool(u8),
    /// A varint is too large for its type, or has more bytes than its value needs.
    #[error("varint is out of range or padded")]
    BadVarint,
    /// A collection declares more elements than the bytes after its count could hold.
    #[error("too long: {count} elements cannot fit in {left} bytes")]
    TooLong {
        /// The declared count.
        count: u64,
        /// The bytes that were left.
        left: usize,
    },
    /// Boxes and collections lie too deep inside one another.
    #[error("nested too deeply")]
    TooDeep,
    /// The value would pass the reader's [memory limit](crate::Reader::with_max_allocated_bytes).
    #[error("too large in memory: needs {needed} more bytes, and the limit leaves {left}")]
    TooMuchMemory {
        /// The size of the allocation that was refused.
        needed: usize,
        /// What was left of the limit.
        left: usize,
    },
    /// The value was refused, for this reason.
    #[error("{0}")]
    Invalid(String),
    /// A float is NaN or an infinity, and [only finite ones](crate::decode_finite) were asked for.
    #[error("not a finite number")]
    NotFinite,
}

/// Why a stream of bytes is not a stream of frames. The stream cannot be used further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The frame declares this length, 0 or 1.
    #[error("frame length {0} leaves no room for a packet id")]
    TooShort(u16),
    /// The stream ended this many bytes into a frame.
    #[error("truncated: the stream ended {0} bytes into a frame")]
    Truncated(usize),
}
