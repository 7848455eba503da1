//! Values of the user's own types, as bytes that record their field names, variant names and kinds of number.
//!
//! Postcard, bincode and MessagePack go by position, and so would misread a value whose type an update has changed.
//! Text formats name things, but lose some values: JSON has no infinity, and TOML no `None`.

mod decode;
mod encode;

use alloc::{borrow::Cow, string::String, string::ToString, vec::Vec};
use core::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

pub(crate) use decode::Decoder;
pub(crate) use encode::Encoder;

/// The first byte of a value. These are part of the save format.
mod tag {
    pub const NONE: u8 = 0;
    /// A value follows.
    pub const SOME: u8 = 1;
    pub const UNIT: u8 = 2;
    pub const FALSE: u8 = 3;
    pub const TRUE: u8 = 4;
    /// A LEB128 number follows.
    pub const UNSIGNED: u8 = 5;
    /// The complement of the number follows.
    pub const NEGATIVE: u8 = 6;
    pub const F32: u8 = 7;
    pub const F64: u8 = 8;
    /// A length and that many bytes follow.
    pub const TEXT: u8 = 9;
    pub const BYTES: u8 = 10;
    /// Values follow, up to an `END`.
    pub const LIST: u8 = 11;
    /// Keys and values follow, up to an `END`.
    pub const MAP: u8 = 12;
    pub const END: u8 = 13;
    /// A name and a value follow. A variant with no fields is only its name.
    pub const VARIANT: u8 = 14;
    /// The first use of a field's or variant's name, as for `TEXT`.
    pub const NAME: u8 = 15;
    /// A later use. The number of names that have been given since its first follows.
    pub const OLD_NAME: u8 = 16;
    /// The same, with the number added to the tag.
    pub const RECENT_NAME: u8 = 32;
    /// A number below 128, added to the tag.
    pub const SMALL: u8 = 128;
}

/// How deeply a value may nest, so that a damaged save cannot overflow the stack.
const MAX_DEPTH: u32 = 256;

/// How a text format spells the most common packed value.
const NONE_TEXT: &str = "none";

/// Why a value cannot be packed or unpacked.
#[derive(Debug)]
pub(crate) struct Error(String);

impl Error {
    fn too_deep() -> Self {
        Self(alloc::format!("a value is nested more than {MAX_DEPTH} levels deep"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl ser::StdError for Error {}

impl ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

/// One packed value: bytes in a binary format, and hexadecimal digits in a text format.
pub(crate) struct Packed<'a>(Cow<'a, [u8]>);

impl Serialize for Packed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_bytes(&self.0);
        } else if *self.0 == [tag::NONE] {
            return serializer.serialize_str(NONE_TEXT);
        }
        let digits = self.0.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        serializer.serialize_str(&digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>())
    }
}

impl<'de> Deserialize<'de> for Packed<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde's buffer for tagged enums and flattened fields claims to be text, whatever format filled it.
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(PackedVisitor)
        } else {
            // Ciborium refuses to lend more than 4 KiB.
            deserializer.deserialize_byte_buf(PackedVisitor)
        }
        .map(Self)
    }
}

struct PackedVisitor;

impl<'de> Visitor<'de> for PackedVisitor {
    type Value = Cow<'de, [u8]>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a packed value, as bytes or hexadecimal digits")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(bytes.to_vec().into())
    }

    fn visit_byte_buf<E>(self, bytes: Vec<u8>) -> Result<Self::Value, E> {
        Ok(bytes.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        if text == NONE_TEXT {
            return Ok(Cow::Borrowed(&[tag::NONE]));
        }
        let digit = |digit: &u8| char::from(*digit).to_digit(16);
        let bytes = text.as_bytes().chunks(2).map(|pair| Some((digit(&pair[0])? << 4 | digit(pair.get(1)?)?) as u8));
        bytes.collect::<Option<_>>().ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
