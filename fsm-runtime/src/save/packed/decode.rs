//! Unpacking a value. Its type may have changed since: what fits is converted, and the rest is an error.

use alloc::{string::String, vec::Vec};

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Error as _, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::{Error, MAX_DEPTH, Packed, tag};

/// Unpacks the values of one [`Encoder`](super::Encoder), in their order.
#[derive(Default)]
pub(crate) struct Decoder {
    names: Vec<String>,
}

impl Decoder {
    pub fn unpack<T: DeserializeOwned>(&mut self, packed: Packed<'_>) -> Result<T, Error> {
        let mut input = Input { bytes: &packed.0, at: 0, names: &mut self.names, depth: 0 };
        let value = T::deserialize(&mut input)?;
        if input.at == input.bytes.len() { Ok(value) } else { Err(damaged()) }
    }
}

fn damaged() -> Error {
    Error::custom("a packed value is damaged")
}

/// It lends its text and bytes, since a type that owns its data may still read it through a `&str`.
struct Input<'de> {
    bytes: &'de [u8],
    at: usize,
    names: &'de mut Vec<String>,
    depth: u32,
}

fn text(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|_| damaged())
}

impl<'de> Input<'de> {
    fn peek(&self) -> Result<u8, Error> {
        self.bytes.get(self.at).copied().ok_or_else(damaged)
    }

    fn byte(&mut self) -> Result<u8, Error> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn eat(&mut self, tag: u8) -> bool {
        let is_next = self.bytes.get(self.at) == Some(&tag);
        self.at += usize::from(is_next);
        is_next
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let array = *self.bytes[self.at..].first_chunk().ok_or_else(damaged)?;
        self.at += N;
        Ok(array)
    }

    fn number<T: TryFrom<u128>>(&mut self) -> Result<T, Error> {
        let mut number = 0;
        for shift in (0..u128::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u128::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return number.try_into().map_err(|_| damaged());
            }
        }
        Err(damaged())
    }

    /// The bytes that follow a length.
    fn sized(&mut self) -> Result<&'de [u8], Error> {
        let len: usize = self.number()?;
        let bytes = self.bytes[self.at..].get(..len).ok_or_else(damaged)?;
        self.at += len;
        Ok(bytes)
    }

    /// The name that follows its tag.
    fn name(&mut self, tag: u8) -> Result<&str, Error> {
        let age = match tag {
            tag::NAME => {
                let name = text(self.sized()?)?;
                self.names.push(name.into());
                0
            }
            tag::OLD_NAME => self.number()?,
            tag::RECENT_NAME..tag::SMALL => usize::from(tag - tag::RECENT_NAME),
            _ => return Err(damaged()),
        };
        self.names.iter().nth_back(age).map(String::as_str).ok_or_else(damaged)
    }

    fn inner<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Error::too_deep());
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// Takes the `END` of a list or map, which the type must have read to there.
    fn close<T>(&mut self, value: T) -> Result<T, Error> {
        self.peek()?;
        if self.eat(tag::END) { Ok(value) } else { Err(Error::custom("a value has more elements than its type")) }
    }

    fn next<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if self.peek()? == tag::END { Ok(None) } else { self.inner(|input| seed.deserialize(input)).map(Some) }
    }

    fn scalar<V: Visitor<'de>>(&mut self, tag: u8, visitor: V) -> Result<V::Value, Error> {
        match tag {
            tag::NONE => visitor.visit_none(),
            tag::UNIT => visitor.visit_unit(),
            tag::FALSE | tag::TRUE => visitor.visit_bool(tag == tag::TRUE),
            tag::SMALL.. => visitor.visit_u64((tag - tag::SMALL).into()),
            tag::UNSIGNED => match self.number::<u128>()? {
                number if number <= u64::MAX.into() => visitor.visit_u64(number as u64),
                number => visitor.visit_u128(number),
            },
            tag::NEGATIVE => match !self.number::<i128>()? {
                number if number >= i64::MIN.into() => visitor.visit_i64(number as i64),
                number => visitor.visit_i128(number),
            },
            tag::F32 => visitor.visit_f32(f32::from_le_bytes(self.array()?)),
            tag::F64 => visitor.visit_f64(f64::from_le_bytes(self.array()?)),
            tag::TEXT => visitor.visit_borrowed_str(text(self.sized()?)?),
            tag::BYTES => visitor.visit_borrowed_bytes(self.sized()?),
            _ => visitor.visit_str(self.name(tag)?),
        }
    }
}

/// A value that was optional is read as one that is not, if it was there.
macro_rules! required {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value, Error> {
            self.eat(tag::SOME);
            self.deserialize_any(visitor)
        }
    )*};
}

type Name = &'static str;

impl<'de> Deserializer<'de> for &mut Input<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.byte()? {
            tag::SOME => self.inner(|input| visitor.visit_some(input)),
            tag::LIST => visitor.visit_seq(&mut *self).and_then(|value| self.close(value)),
            tag::MAP => visitor.visit_map(&mut *self).and_then(|value| self.close(value)),
            tag::VARIANT => visitor.visit_map(Variant { input: self, has_key: true }),
            tag => self.scalar(tag, visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.eat(tag::NONE) {
            return visitor.visit_none();
        }
        self.eat(tag::SOME);
        self.inner(|input| visitor.visit_some(input))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Result<V::Value, Error> {
        self.inner(|input| visitor.visit_newtype_struct(input))
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: Name, _: &[Name], visitor: V) -> Result<V::Value, Error> {
        self.eat(tag::SOME);
        match self.byte()? {
            tag::VARIANT => visitor.visit_enum(MapAccessDeserializer::new(Variant { input: self, has_key: true })),
            tag @ tag::NAME..tag::SMALL => visitor.visit_enum(StrDeserializer::new(self.name(tag)?)),
            tag::TEXT => visitor.visit_enum(StrDeserializer::new(text(self.sized()?)?)),
            _ => Err(Error::invalid_type(Unexpected::Other("a value that is no variant"), &visitor)),
        }
    }

    /// Serde would make a number that is too large infinite.
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.eat(tag::SOME);
        if !self.eat(tag::F64) {
            return self.deserialize_any(visitor);
        }
        match f64::from_le_bytes(self.array()?) {
            wide if wide.is_finite() == (wide as f32).is_finite() => visitor.visit_f64(wide),
            wide => Err(Error::invalid_value(Unexpected::Float(wide), &visitor)),
        }
    }

    required! {
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f64() deserialize_bool() deserialize_char() deserialize_str() deserialize_string()
        deserialize_bytes() deserialize_byte_buf() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_unit_struct(Name) deserialize_tuple(usize) deserialize_tuple_struct(Name, usize)
        deserialize_struct(Name, &'static [Name])
    }

    forward_to_deserialize_any!(identifier ignored_any);
}

impl<'de> SeqAccess<'de> for Input<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next(seed)
    }
}

impl<'de> MapAccess<'de> for Input<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.next(seed)?.ok_or_else(damaged)
    }
}

/// A variant with fields, as a map of one entry.
struct Variant<'a, 'de> {
    input: &'a mut Input<'de>,
    has_key: bool,
}

impl<'de> MapAccess<'de> for Variant<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if core::mem::take(&mut self.has_key) { self.input.next(seed) } else { Ok(None) }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.input.next_value_seed(seed)
    }
}
